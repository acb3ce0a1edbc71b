#include "toolchain/vendors.h"

#include <dlfcn.h>
#include <limits.h>
#include <string.h>

static const struct {
    const sw_gpu_driver *driver;
    const sw_compiler_ops *toolchain;
} vendors[SW_HIP + 1] = {
    [SW_CPU] = { NULL, &sw_cc_toolchain },
#ifdef SW_WITH_CUDA
    [SW_CUDA] = { &sw_cuda_driver, &sw_nvrtc_toolchain },
#endif
#ifdef SW_WITH_HIP
    [SW_HIP] = { &sw_hip_driver, &sw_hiprtc_toolchain },
#endif
};

static sw_status not_built(sw_backend backend, sw_diag *diag)
{
    return sw_fail(diag, SW_ERR_UNSUPPORTED,
                   "this scopewise was built without %s; install them and build again",
                   backend == SW_CUDA ? "the CUDA Toolkit's headers" : "HIP's headers");
}

sw_status sw_gpu_open(sw_backend backend, unsigned index, sw_gpu **out, sw_diag *diag)
{
    *out = NULL;
    if (backend == SW_CPU)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the cpu back end is not a GPU");
    return vendors[backend].driver ? vendors[backend].driver->open(index, out, diag)
                                   : not_built(backend, diag);
}

void sw_gpu_close(sw_gpu *gpu)
{
    if (gpu)
        gpu->driver->close(gpu);
}

sw_status sw_toolchain_find(sw_backend backend, const sw_compiler_ops **out, sw_diag *diag)
{
    *out = vendors[backend].toolchain;
    return *out ? SW_OK : not_built(backend, diag);
}

static void *open_library(const char *name, const char *const *folders)
{
    void *library = dlopen(name, RTLD_NOW);
    for (; !library && folders && *folders; folders++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", *folders, name);
        library = dlopen(path, RTLD_NOW);
    }
    return library;
}

sw_status sw_library_load(const char *what, const char *const *names, const char *const *folders,
                          const sw_symbol *symbols, size_t symbol_count, sw_diag *diag)
{
    void *library = NULL;
    for (const char *const *name = names; *name && !library; name++)
        library = open_library(*name, folders);
    if (!library)
        library = dlopen(names[0], RTLD_NOW); /* again, for the message about the usual name */
    if (!library)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s is not installed (%s)", what, dlerror());
    for (size_t i = 0; i < symbol_count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s is too old: it lacks %s", what, symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return SW_OK;
}
