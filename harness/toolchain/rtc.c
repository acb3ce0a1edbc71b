#include "toolchain/rtc.h"

#include "toolchain/filter.h"
#include "toolchain/library.h"

#include <stdlib.h>
#include <string.h>

static sw_status (*const loaders[SW_HIP + 1])(sw_toolkit *toolkit, sw_rtc_api *api, sw_diag *diag) = {
    [SW_CPU] = NULL,
#ifdef SW_WITH_CUDA
    [SW_CUDA] = sw_nvrtc_load,
#endif
#ifdef SW_WITH_HIP
    [SW_HIP] = sw_hiprtc_load,
#endif
};

static sw_rtc_api apis[SW_HIP + 1];

sw_status sw_backend_not_built(sw_backend backend, sw_diag *diag)
{
    return sw_fail(diag, SW_ERR_UNSUPPORTED,
                   "this scopewise was built without %s; install them and build again",
                   backend == SW_CUDA ? "the CUDA Toolkit's headers" : "HIP's headers");
}

static int fetch(void *program, sw_rtc_output output, sw_text *out)
{
    size_t size = 0;
    int result = output.size(program, &size);
    char *bytes = result == 0 && size ? malloc(size + 1) : NULL;
    out->failed |= size && !bytes;
    if (bytes && (result = output.bytes(program, bytes)) == 0)
        sw_text_append(out, bytes, size);
    free(bytes);
    return result;
}

sw_status sw_rtc_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    const sw_toolkit *toolkit = &compiler->toolkit;
    const sw_rtc_api *api = &apis[toolkit->backend];
    bool cuda = toolkit->backend == SW_CUDA, to_ptx = compiler->to_ptx || (toolkit->has_ptx && !cuda);
    char arch[96], include[sizeof toolkit->headers + 2];
    if (to_ptx)
        snprintf(arch, sizeof arch, "-arch=compute_%s",
                 compiler->arch + (*compiler->arch ? strlen("sm_") : 0));
    else
        snprintf(arch, sizeof arch, "%s=%s", cuda ? "-arch" : "--offload-arch", compiler->arch);
    snprintf(include, sizeof include, "-I%s", toolkit->headers);
    const char *const wanted[] = {
        *compiler->arch ? arch : "",
        *toolkit->headers ? include : "",
        toolkit->has_ptx ? "-w" : "-O3", /* warnings would push an error out of the message */
        toolkit->has_ptx && toolkit->release >= 1204 ? "-minimal" : "",  /* fewer declarations to parse */
        toolkit->has_ptx && toolkit->release >= 1209 ? "-no-cache" : "", /* its own cache starts the driver */
        compiler->flags[0],
        compiler->flags[1],
    };
    const char *options[SW_COUNT(wanted)];
    int count = 0;
    for (size_t i = 0; i < SW_COUNT(wanted); i++)
        if (*wanted[i])
            options[count++] = wanted[i];

    void *program = NULL;
    int result = api->create(&program, source, cuda ? "kernel.cu" : "kernel.hip", 0, NULL, NULL);
    if (result != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "%s cannot start: %s", toolkit->version, api->error(result));
    result = api->compile(program, count, options);
    if (result == 0 && (to_ptx || compiler->with_ptx))
        result = fetch(program, api->ptx, image);
    if (result == 0 && !to_ptx)
        result = fetch(program, api->code, image);
    if (result != 0) {
        sw_text log = { 0 };
        fetch(program, api->log, &log);
        sw_diag_set(diag, "%s: %.800s", api->error(result), sw_text_string(&log));
        sw_text_close(&log);
    }
    api->destroy(&program);
    return result == 0 ? SW_OK : SW_ERR_SYSTEM;
}

sw_status sw_rtc_load(sw_toolkit *toolkit, sw_diag *diag)
{
    sw_backend backend = toolkit->backend;
    return loaders[backend] ? loaders[backend](toolkit, &apis[backend], diag)
                            : sw_backend_not_built(backend, diag);
}

/* nvrtcVersion has no patch level, but the top of any PTX does. */
static sw_status describe_nvrtc(sw_toolkit *toolkit, const sw_rtc_api *api, sw_diag *diag)
{
    int count = 0, targets[64];
    if (api->target_count(&count) == 0 && count > 0 && count <= (int)SW_COUNT(targets) &&
        api->targets(targets) == 0) {
        toolkit->oldest_sm = (unsigned)targets[0]; /* they are sorted */
        toolkit->newest_sm = (unsigned)targets[count - 1];
    }
    sw_text ptx = { 0 };
    sw_status status = sw_rtc_compile(&(sw_compiler){ .toolkit = *toolkit, .to_ptx = true }, "", &ptx, diag);
    const char *mark = strstr(sw_text_string(&ptx), ", V");
    if (mark)
        snprintf(toolkit->version, sizeof toolkit->version, "NVRTC %.*s",
                 (int)strspn(mark + 3, "0123456789."), mark + 3);
    sw_text_close(&ptx);
    if (status != SW_OK)
        sw_diag_set(diag, "%.400s cannot compile an empty file: %.500s", toolkit->place.library,
                    diag->message);
    return status;
}

sw_status sw_rtc_open(sw_toolkit *toolkit, sw_diag *diag)
{
    const sw_rtc_api *api = &apis[toolkit->backend];
    const char *name = sw_rtc_name(toolkit->backend);
    int major = 0, minor = 0;
    SW_TRY(sw_rtc_load(toolkit, diag));
    if (api->version(&major, &minor) != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "%s does not report its version", name);
    toolkit->release = (unsigned)(100 * major + minor);
    toolkit->has_ptx = api->ptx.size;
    bool over_nvrtc = toolkit->backend == SW_HIP && toolkit->has_ptx;
    snprintf(toolkit->version, sizeof toolkit->version,
             over_nvrtc ? "%s over NVRTC %d.%d, then the driver's JIT" : "%s %d.%d", name, major, minor);
    if (toolkit->backend == SW_CUDA) {
        SW_TRY(describe_nvrtc(toolkit, api, diag));
        return sw_filter_open(toolkit, diag);
    }
    char release[64]; /* hiprtcVersion gives only the interface's version */
    sw_library_release(&api->version, "libhiprtc.so.", release, sizeof release);
    if (*release)
        snprintf(toolkit->version, sizeof toolkit->version, "hipRTC %s", release);
    return SW_OK;
}
