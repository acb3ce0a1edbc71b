#include "toolchain/library.h"
#include "toolchain/rtc.h"

sw_status sw_nvrtc_load(sw_toolkit *toolkit, sw_rtc_api *api, sw_diag *diag)
{
    const sw_symbol symbols[] = {
        { "nvrtcVersion", &api->version },           { "nvrtcGetErrorString", &api->error },
        { "nvrtcCreateProgram", &api->create },      { "nvrtcCompileProgram", &api->compile },
        { "nvrtcDestroyProgram", &api->destroy },    { "nvrtcGetProgramLogSize", &api->log.size },
        { "nvrtcGetProgramLog", &api->log.bytes },   { "nvrtcGetPTXSize", &api->ptx.size },
        { "nvrtcGetPTX", &api->ptx.bytes },          { "nvrtcGetCUBINSize", &api->code.size },
        { "nvrtcGetCUBIN", &api->code.bytes },       { "nvrtcGetNumSupportedArchs", &api->target_count },
        { "nvrtcGetSupportedArchs", &api->targets },
    };
    if (!*toolkit->place.library)
        SW_TRY(sw_locate_compiler(SW_CUDA, &toolkit->place, diag));
    SW_TRY(sw_library_load("NVRTC", toolkit->place.library, symbols, SW_COUNT(symbols), diag));
    int major = 0, minor = 0;
    char builtins[64];
    api->version(&major, &minor);
    snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d{,.*}", major, minor);
    sw_library_load_beside(toolkit->place.library, builtins);
    return SW_OK;
}
