#include "codegen/device_info.h"

#include "base/diag.h"

#include <stdlib.h>
#include <string.h>

static const char *const backend_names[] = { [SW_CPU] = "cpu", [SW_CUDA] = "cuda", [SW_HIP] = "hip" };

const char *sw_backend_name(sw_backend backend)
{
    return backend_names[backend];
}

bool sw_backend_find(const char *name, sw_backend *out)
{
    for (size_t i = 0; i < SW_COUNT(backend_names); i++) {
        if (strcmp(name, backend_names[i]) == 0) {
            *out = (sw_backend)i;
            return true;
        }
    }
    return false;
}

unsigned sw_arch_sm(const char *arch)
{
    return strncmp(arch, "sm_", 3) == 0 ? (unsigned)strtoul(arch + 3, NULL, 10) : 0;
}

bool sw_managed_is_atomic(const sw_device_info *info)
{
    bool is_amd = info->backend == SW_HIP && !sw_arch_sm(info->arch);
    return info->concurrent_managed && (!is_amd || info->native_host_atomics);
}
