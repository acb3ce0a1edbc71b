#include "toolchain/compiler.h"

#include "base/cache.h"
#include "base/flatten.h"
#include "toolchain/filter.h"
#include "toolchain/program.h"
#include "toolchain/rtc.h"

#include <ctype.h>
#include <string.h>
#include <sys/utsname.h>

sw_status sw_compiler_open(sw_compiler *compiler, sw_backend backend, const char *arch, bool to_ptx,
                           sw_diag *diag)
{
    *compiler = (sw_compiler){ .to_ptx = to_ptx };
    snprintf(compiler->arch, sizeof compiler->arch, "%s", arch);
    SW_TRY(sw_toolkit_open(&compiler->toolkit, backend, diag));
    SW_TRY(sw_toolkit_check_arch(&compiler->toolkit, arch, diag));
    if (backend == SW_HIP && compiler->toolkit.has_ptx && !sw_arch_sm(arch))
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "this scopewise was built for HIP's NVIDIA platform");
    if (backend == SW_HIP && !compiler->toolkit.has_ptx && to_ptx)
        return sw_fail(diag, SW_ERR_INPUT, "--jit hands PTX to the driver, and AMD has no PTX");
    return SW_OK;
}

sw_status sw_compiler_open_for(sw_compiler *compiler, const sw_device_info *device, bool to_ptx,
                               sw_diag *diag)
{
    SW_TRY(sw_compiler_open(compiler, device->backend, device->arch, to_ptx, diag));
    const sw_toolkit *toolkit = &compiler->toolkit;
    unsigned runs = device->cuda_release, needed = to_ptx ? toolkit->release : toolkit->release / 100 * 100;
    if (!runs ||
        runs >= needed) /* machine code loads on any driver of its major release, and PTX on no older one */
        return SW_OK;
    return sw_fail(diag, SW_ERR_SYSTEM,
                   "the NVIDIA driver, %s, runs CUDA up to %u.%u, and so cannot load the %s of %s, of "
                   "%.500s. Update the driver, or install CUDA %u.%u (from conda-forge, cuda-nvrtc=%u.%u is "
                   "enough to run) and name its folder with --toolkit",
                   device->driver, runs / 100, runs % 100, to_ptx ? "PTX" : "code", toolkit->version,
                   toolkit->place.root, runs / 100, runs % 100, runs / 100, runs % 100);
}

sw_status sw_compile_uncached(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    SW_TRY((*compiler->toolkit.program ? sw_program_compile : sw_rtc_compile)(compiler, source, image, diag));
    return sw_text_status(image, diag);
}

static sw_status compile_flat(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    /* Part of the key: change one when that compiler's fixed options change. */
    static const char *const options[] = { [SW_CPU] = "-std=gnu11 -O2 -fno-strict-aliasing -shared -fPIC",
                                           [SW_CUDA] = "-minimal -no-cache",
                                           [SW_HIP] = "-O3" };
    const sw_toolkit *toolkit = &compiler->toolkit;
    if (*toolkit->program && toolkit->backend != SW_CPU) /* one under audit may change and keep its version */
        return sw_compile_uncached(compiler, source, image, diag);
    sw_hash key = sw_hash_start();
    sw_hash_string(&key, toolkit->version);
    sw_hash_string(&key, compiler->arch);
    struct utsname host; /* machines of two kinds may share a home folder, and their cc one version */
    if (toolkit->backend == SW_CPU && uname(&host) == 0)
        sw_hash_string(&key, host.machine);
    sw_hash_string(&key, compiler->to_ptx ? "ptx" : compiler->with_ptx ? "both" : "machine code");
    sw_hash_string(&key, options[toolkit->backend]);
    sw_hash_bytes(&key, &toolkit->stamp, sizeof toolkit->stamp);
    for (size_t i = 0; i < SW_COMPILER_FLAGS && *compiler->flags[i]; i++)
        sw_hash_string(&key, compiler->flags[i]);
    sw_hash_string(&key, source);
    if (sw_cache_get("kernels", key, image))
        return SW_OK;
    SW_TRY((compiler->delegate ? compiler->delegate : sw_compile_uncached)(compiler, source, image, diag));
    sw_cache_put("kernels", key, image);
    sw_cache_prune("kernels", image->size);
    return SW_OK;
}

/* Only a target such as sm_90a has tensormap.replace (PTX ISA, "Target ISA Notes" of that instruction). */
static bool needs_specific_arch(const sw_compiler *compiler, const char *source)
{
    return sw_arch_sm(compiler->arch) >= 90 && isdigit((unsigned char)strchr(compiler->arch, '\0')[-1]) &&
           (strstr(source, "tensormap.replace") || strstr(source, "kernel/tensor_map.h"));
}

sw_status sw_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    sw_compiler specific;
    if (needs_specific_arch(compiler, source)) {
        specific = *compiler;
        snprintf(specific.arch, sizeof specific.arch, "%.60sa", compiler->arch);
        compiler = &specific;
    }
    if (*compiler->toolkit.filter)
        return sw_filter_compile(compiler, source, image, diag);
    sw_text flat = { 0 };
    sw_source_flatten(source, &flat);
    sw_status status = sw_text_status(&flat, diag);
    if (status == SW_OK)
        status = compile_flat(compiler, sw_text_string(&flat), image, diag);
    sw_text_close(&flat);
    return status;
}
