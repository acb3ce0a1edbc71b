#include "toolchain/hip_api.h"
#include "toolchain/rtc.h"

sw_status sw_hiprtc_load(sw_rtc_api *api, sw_diag *diag)
{
    const char *const names[] = { "libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so", NULL };
    sw_rtc_output *code = SW_HIP_ON_NVIDIA ? &api->ptx : &api->code; /* there it is NVRTC, and stops at PTX */
    /* clang-format off */
    const sw_symbol symbols[] = {
        SW_HIP_SYMBOL(api->version, hiprtcVersion)            SW_HIP_SYMBOL(api->error, hiprtcGetErrorString)
        SW_HIP_SYMBOL(api->create, hiprtcCreateProgram)       SW_HIP_SYMBOL(api->destroy, hiprtcDestroyProgram)
        SW_HIP_SYMBOL(api->compile, hiprtcCompileProgram)
        SW_HIP_SYMBOL(api->log.size, hiprtcGetProgramLogSize) SW_HIP_SYMBOL(api->log.bytes, hiprtcGetProgramLog)
        SW_HIP_SYMBOL(code->size, hiprtcGetCodeSize)          SW_HIP_SYMBOL(code->bytes, hiprtcGetCode)
    };
    /* clang-format on */
    return sw_hip_load("hipRTC, from ROCm 6 or later,", names, symbols, SW_COUNT(symbols), diag);
}
