#include "cli/hardware.h"

#include "campaign/campaign.h"
#include "toolchain/compiler.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static sw_status describe(sw_hardware *hardware, bool jit, sw_diag *diag)
{
    const sw_device_info *info = &hardware->device->info;
    sw_compiler compiler;
    SW_TRY(sw_compiler_open_for(&compiler, info, jit, diag));
    SW_TRY(sw_campaign_describe(info, jit, &hardware->description, diag));
    json_t *root = *compiler.toolkit.place.root ? json_string(compiler.toolkit.place.root) : NULL;
    if (root) /* a path need not be UTF-8 */
        json_object_set_new(hardware->description, "toolkit", root);
    return SW_OK;
}

sw_status sw_hardware_open(sw_backend backend, unsigned index, bool jit, sw_hardware *out, sw_diag *diag)
{
    *out = (sw_hardware){ 0 };
    SW_TRY(sw_device_open(backend, index, &out->device, diag));
    unsigned count = out->device->info.device_count;
    sw_status status = describe(out, jit, diag);
    if (status != SW_OK)
        sw_hardware_close(out);
    out->device_count = count;
    return status;
}

void sw_hardware_close(sw_hardware *hardware)
{
    sw_device_close(hardware->device);
    json_decref(hardware->description);
    *hardware = (sw_hardware){ 0 };
}

static sw_status device_index(const sw_args *args, unsigned *out, sw_diag *diag)
{
    /* CTest hands a test its GPU as "id:3,slots:1". */
    const char *granted = getenv("CTEST_RESOURCE_GROUP_0_GPUS");
    bool is_cpu = strcmp(sw_args_text(args, "backend", ""), "cpu") == 0;
    uint64_t index =
        granted && !is_cpu && strncmp(granted, "id:", 3) == 0 ? strtoul(granted + 3, NULL, 10) : 0;
    if (strcmp(sw_args_text(args, "device", ""), "all") == 0)
        index = 0;
    else
        SW_TRY(sw_args_count(args, "device", 0, 4095, &index, diag));
    *out = (unsigned)index;
    return SW_OK;
}

/* A GPU whose compiler is there but does not suit it is a failure, and no reason to test something else. */
static sw_status open_any_gpu(unsigned index, bool jit, sw_hardware *out, sw_diag *diag)
{
    sw_diag why[SW_HIP + 1] = { 0 };
    for (sw_backend backend = SW_CUDA; backend <= SW_HIP; backend++) {
        *out = (sw_hardware){ 0 };
        sw_status status =
            sw_toolkit_serves(backend)
                ? sw_hardware_open(backend, index, jit, out, &why[backend])
                : sw_fail(&why[backend], SW_ERR_UNSUPPORTED, "--toolkit has no %s", sw_rtc_name(backend));
        if (status != SW_OK && status != SW_ERR_UNSUPPORTED && out->device_count)
            *diag = why[backend];
        else if (status != SW_OK)
            continue;
        return status;
    }
    return sw_fail(diag, SW_ERR_UNSUPPORTED, "no GPU can be used\n  cuda: %.480s\n  hip: %.480s",
                   why[SW_CUDA].message, why[SW_HIP].message);
}

sw_status sw_hardware_choose(const sw_args *args, sw_hardware *out, sw_diag *diag)
{
    unsigned index;
    SW_TRY(device_index(args, &index, diag));
    bool jit = sw_args_has(args, "jit"), required = sw_args_has(args, "require-gpu");
    sw_backend backend = SW_CPU;
    bool named = sw_backend_find(sw_args_text(args, "backend", "auto"), &backend);
    SW_TRY(sw_args_toolkit(args, named ? &backend : NULL, diag));
    if (named && backend == SW_CPU && required)
        return sw_fail(diag, SW_ERR_SYSTEM, "--require-gpu was given, and the cpu back end is not a GPU");
    sw_status status =
        named ? sw_hardware_open(backend, index, jit, out, diag) : open_any_gpu(index, jit, out, diag);
    if (status != SW_ERR_UNSUPPORTED)
        return status;
    if (*sw_toolkit_chosen())
        sw_diag_set(diag, "%.300s was not used: %.700s", sw_toolkit_chosen(), diag->message);
    if (required)
        return sw_fail(diag, SW_ERR_SYSTEM, "--require-gpu: %.1000s", diag->message);
    if (named || index > 0 || *sw_toolkit_chosen())
        return status;
    sw_printf_plain(stderr, "note: %s\nUsing the cpu back end, which says nothing about any GPU.\n",
                    diag->message);
    return sw_hardware_open(SW_CPU, 0, jit, out, diag);
}

sw_status sw_hardware_model(const sw_args *args, sw_backend backend, const sw_model **out, sw_diag *diag)
{
    sw_lowering via = sw_lowering_named(sw_args_text(args, "via", "primitives"));
    return sw_model_find(sw_args_text(args, "model", sw_lowering_model(via, backend)), out, diag);
}

sw_status sw_args_seed(const sw_args *args, uint64_t *out, sw_diag *diag)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *out = sw_random_mix((uint64_t)now.tv_sec << 32 ^ (uint64_t)now.tv_nsec ^ (uint64_t)getpid() << 16) %
           1000000000;
    return sw_args_count(args, "seed", 0, INT64_MAX, out, diag);
}
