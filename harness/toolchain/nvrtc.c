#include "toolchain/library.h"
#include "toolchain/rtc.h"

#include <dlfcn.h>
#include <libgen.h>

/* NVRTC asks the loader for this by name, and not every build of it knows to look beside itself. The loader
 * answers with a library that it already has. */
static void load_builtins(const sw_toolkit *toolkit, const sw_rtc_api *api)
{
    int major = 0, minor = 0;
    char pattern[64], path[SW_PATH_BYTES];
    sw_toolkit_place place = toolkit->place;
    api->version(&major, &minor);
    snprintf(pattern, sizeof pattern, "libnvrtc-builtins.so.%d.%d{,.*}", major, minor);
    if (sw_locate_below(dirname(place.library), pattern, path))
        (void)dlopen(path, RTLD_NOW);
}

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
    load_builtins(toolkit, api);
    return SW_OK;
}
