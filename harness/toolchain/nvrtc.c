#include "toolchain/library.h"
#include "toolchain/rtc.h"

#include <limits.h>
#include <stdlib.h>

sw_status sw_nvrtc_load(sw_rtc_api *api, sw_diag *diag)
{
    const char *home = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    char chosen[PATH_MAX];
    snprintf(chosen, sizeof chosen, "%s/lib64", home ? home : "/usr/local/cuda");
    const char *const names[] = { "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so", NULL };
    const char *const folders[] = { chosen, SW_CUDA_LIBRARY_DIR, NULL };
    const sw_symbol symbols[] = {
        { "nvrtcVersion", &api->version },         { "nvrtcGetErrorString", &api->error },
        { "nvrtcCreateProgram", &api->create },    { "nvrtcCompileProgram", &api->compile },
        { "nvrtcDestroyProgram", &api->destroy },  { "nvrtcGetProgramLogSize", &api->log.size },
        { "nvrtcGetProgramLog", &api->log.bytes }, { "nvrtcGetPTXSize", &api->ptx.size },
        { "nvrtcGetPTX", &api->ptx.bytes },        { "nvrtcGetCUBINSize", &api->code.size },
        { "nvrtcGetCUBIN", &api->code.bytes },
    };
    return sw_library_load("NVRTC, from the CUDA Toolkit,", names, folders, symbols, SW_COUNT(symbols), diag);
}
