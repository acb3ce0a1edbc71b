/* hipRTC behind toolchain/compiler.h. On HIP's NVIDIA platform it is NVRTC, and stops at PTX. */
#include "toolchain/hip_api.h"

#include <dlfcn.h>
#include <string.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                   \
    X(hiprtcVersion) X(hiprtcGetErrorString) X(hiprtcCreateProgram) X(hiprtcDestroyProgram)            \
    X(hiprtcCompileProgram) X(hiprtcGetProgramLogSize) X(hiprtcGetProgramLog) X(hiprtcGetCodeSize)     \
    X(hiprtcGetCode)
/* clang-format on */

static struct {
    FUNCTIONS(SW_HIP_SLOT)
} api;

/* hiprtcVersion gives only the interface's version. The release is in the library's file name. */
static void read_release(sw_compiler *compiler)
{
    void *function;
    memcpy(&function, &api.hiprtcVersion, sizeof function);
    Dl_info info;
    char *path = dladdr(function, &info) ? realpath(info.dli_fname, NULL) : NULL;
    const char *suffix = path ? strstr(path, "libhiprtc.so.") : NULL;
    if (suffix)
        snprintf(compiler->version, sizeof compiler->version, "hipRTC %s", suffix + strlen("libhiprtc.so."));
    free(path);
}

static sw_status hiprtc_open(sw_compiler *compiler, sw_diag *diag)
{
    const char *const names[] = { "libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so", NULL };
    const sw_symbol symbols[] = { FUNCTIONS(SW_HIP_SYMBOL) };
    int major = 0, minor = 0;
    SW_TRY(sw_hip_load("hipRTC, from ROCm 6 or later,", names, symbols, SW_COUNT(symbols), diag));
    if (api.hiprtcVersion(&major, &minor) != HIPRTC_SUCCESS)
        return sw_fail(diag, SW_ERR_SYSTEM, "hipRTC does not report its version");
    compiler->release = (unsigned)(100 * major + minor);
    snprintf(compiler->version, sizeof compiler->version,
             SW_HIP_ON_NVIDIA ? "hipRTC over NVRTC %d.%d, then the driver's JIT" : "hipRTC %d.%d", major,
             minor);
    if (SW_HIP_ON_NVIDIA)
        return sw_arch_sm(compiler->arch)
                   ? SW_OK
                   : sw_fail(diag, SW_ERR_UNSUPPORTED, "this scopewise was built for HIP's NVIDIA platform");
    read_release(compiler);
    return compiler->to_ptx ? sw_fail(diag, SW_ERR_INPUT, "--jit hands PTX to the driver, and AMD has no PTX")
                            : SW_OK;
}

static hiprtcResult take(hiprtcProgram program, hiprtcResult (*get_size)(hiprtcProgram, size_t *),
                         hiprtcResult (*get)(hiprtcProgram, char *), sw_text *out)
{
    size_t size = 0;
    hiprtcResult result = get_size(program, &size);
    if (result != HIPRTC_SUCCESS || !size)
        return result;
    char *bytes = malloc(size + 1);
    result = bytes ? get(program, bytes) : HIPRTC_ERROR_OUT_OF_MEMORY;
    if (result == HIPRTC_SUCCESS)
        sw_text_append(out, bytes, size);
    free(bytes);
    return result;
}

static sw_status hiprtc_compile(const sw_compiler *compiler, const char *source, sw_text *image,
                                sw_diag *diag)
{
    char arch[96];
    const char *options[3 + SW_COMPILER_FLAGS] = { arch };
    int count = 1;
    if (SW_HIP_ON_NVIDIA) {
        snprintf(arch, sizeof arch, "-arch=compute_%u", sw_arch_sm(compiler->arch));
        if (compiler->release >= 1209) { /* as in cuda_compiler.c */
            options[count++] = "-minimal";
            options[count++] = "-no-cache";
        }
    } else {
        snprintf(arch, sizeof arch, "--offload-arch=%s", compiler->arch);
        options[count++] = "-O3";
    }
    for (size_t i = 0; i < SW_COMPILER_FLAGS && *compiler->flags[i]; i++)
        options[count++] = compiler->flags[i];

    hiprtcProgram program = NULL;
    hiprtcResult result = api.hiprtcCreateProgram(&program, source, "kernel.hip", 0, NULL, NULL);
    if (result != HIPRTC_SUCCESS)
        return sw_fail(diag, SW_ERR_SYSTEM, "hipRTC cannot start: %s", api.hiprtcGetErrorString(result));
    result = api.hiprtcCompileProgram(program, count, options);
    if (result == HIPRTC_SUCCESS)
        result = take(program, api.hiprtcGetCodeSize, api.hiprtcGetCode, image);
    if (result != HIPRTC_SUCCESS) {
        sw_text log = { 0 };
        take(program, api.hiprtcGetProgramLogSize, api.hiprtcGetProgramLog, &log);
        sw_diag_set(diag, "%s: %.800s", api.hiprtcGetErrorString(result), sw_text_string(&log));
        sw_text_close(&log);
    }
    api.hiprtcDestroyProgram(&program);
    return result == HIPRTC_SUCCESS ? SW_OK : SW_ERR_SYSTEM;
}

const sw_compiler_ops sw_hiprtc_toolchain = { hiprtc_open, hiprtc_compile, "-O3" };
