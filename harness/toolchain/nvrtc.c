/* NVRTC behind toolchain/compiler.h. */
#include "toolchain/vendors.h"

#include <limits.h>
#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcCreateProgram) X(nvrtcDestroyProgram) \
    X(nvrtcCompileProgram) X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) \
    X(nvrtcGetPTX) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
/* clang-format on */
#define AS_SLOT(function) SW_SYMBOL_SLOT(function);
#define AS_SYMBOL(function) SW_SYMBOL(api, function),

static struct {
    FUNCTIONS(AS_SLOT)
} api;

static sw_status load_library(sw_diag *diag)
{
    const char *home = getenv("CUDA_HOME") ? getenv("CUDA_HOME") : getenv("CUDA_PATH");
    char chosen[PATH_MAX];
    snprintf(chosen, sizeof chosen, "%s/lib64", home ? home : "/usr/local/cuda");
    const char *const names[] = { "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so", NULL };
    const char *const folders[] = { chosen, SW_CUDA_LIBRARY_DIR, NULL };
    const sw_symbol symbols[] = { FUNCTIONS(AS_SYMBOL) };
    return sw_library_load("NVRTC, from the CUDA Toolkit,", names, folders, symbols, SW_COUNT(symbols), diag);
}

/* nvrtcVersion has no patch level, so the compiler is asked what it writes at the top of PTX. */
static void read_full_version(sw_compiler *compiler)
{
    sw_compiler probe = *compiler;
    probe.to_ptx = true;
    sw_text ptx = { 0 };
    sw_diag ignored;
    if (sw_nvrtc_toolchain.compile(&probe, "", &ptx, &ignored) == SW_OK) {
        const char *mark = strstr(sw_text_string(&ptx), ", V");
        if (mark)
            snprintf(compiler->version, sizeof compiler->version, "NVRTC %.*s",
                     (int)strspn(mark + 3, "0123456789."), mark + 3);
    }
    sw_text_close(&ptx);
}

static sw_status nvrtc_open(sw_compiler *compiler, sw_diag *diag)
{
    int major = 0, minor = 0;
    SW_TRY(load_library(diag));
    if (api.nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
        return sw_fail(diag, SW_ERR_SYSTEM, "NVRTC does not report its version");
    compiler->release = (unsigned)(100 * major + minor);
    snprintf(compiler->version, sizeof compiler->version, "NVRTC %d.%d", major, minor);
    read_full_version(compiler);
    return SW_OK;
}

static nvrtcResult take(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                        nvrtcResult (*get)(nvrtcProgram, char *), sw_text *out)
{
    size_t size = 0;
    nvrtcResult result = get_size(program, &size);
    if (result != NVRTC_SUCCESS)
        return result;
    char *bytes = malloc(size + 1);
    result = bytes ? get(program, bytes) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (result == NVRTC_SUCCESS)
        sw_text_append(out, bytes, size);
    free(bytes);
    return result;
}

static sw_status nvrtc_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    char arch[96];
    if (compiler->to_ptx)
        snprintf(arch, sizeof arch, "-arch=compute_%u", sw_arch_sm(compiler->arch));
    else
        snprintf(arch, sizeof arch, "-arch=%s", compiler->arch);
    char include[sizeof compiler->headers + 2];
    snprintf(include, sizeof include, "-I%s", compiler->headers);
    const char *options[4] = { arch, include };
    int count = *compiler->headers ? 2 : 1;
    if (compiler->release >= 1204)
        options[count++] = "-minimal"; /* no texture and runtime declarations to parse */
    if (compiler->release >= 1209)
        options[count++] = "-no-cache"; /* else NVRTC starts the driver, to keep a cache of its own */

    nvrtcProgram program = NULL;
    nvrtcResult result = api.nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL);
    if (result == NVRTC_SUCCESS)
        result = api.nvrtcCompileProgram(program, count, options);
    if (result == NVRTC_SUCCESS && (compiler->to_ptx || compiler->with_ptx))
        result = take(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX, image);
    if (result == NVRTC_SUCCESS && !compiler->to_ptx)
        result = take(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN, image);
    if (result != NVRTC_SUCCESS) {
        sw_text log = { 0 };
        take(program, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog, &log);
        sw_diag_set(diag, "%s: %.800s", api.nvrtcGetErrorString(result), sw_text_string(&log));
        sw_text_close(&log);
    }
    api.nvrtcDestroyProgram(&program);
    return result == NVRTC_SUCCESS ? SW_OK : SW_ERR_SYSTEM;
}

const sw_compiler_ops sw_nvrtc_toolchain = { nvrtc_open, nvrtc_compile, "-minimal -no-cache" };
