#include "toolchain/hip_api.h"
#include "toolchain/rtc.h"

sw_status sw_hiprtc_load(sw_toolkit *toolkit, sw_rtc_api *api, sw_diag *diag)
{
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
    if (SW_HIP_ON_NVIDIA)
        return *sw_toolkit_chosen()
                   ? sw_fail(diag, SW_ERR_UNSUPPORTED, "this scopewise is linked with its hipRTC")
                   : SW_OK;
    if (!*toolkit->place.library)
        SW_TRY(sw_locate_compiler(SW_HIP, &toolkit->place, diag));
    sw_library_load_beside(toolkit->place.library, "libamd_comgr.so.[0-9]*"); /* the compiler proper */
    return sw_library_load("hipRTC", toolkit->place.library, symbols, SW_COUNT(symbols), diag);
}
