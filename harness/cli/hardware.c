#include "cli/hardware.h"

#include "campaign/campaign.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

sw_status sw_hardware_open(sw_backend backend, unsigned index, bool jit, sw_hardware *out, sw_diag *diag)
{
    *out = (sw_hardware){ 0 };
    SW_TRY(sw_device_open(backend, index, &out->device, diag));
    sw_status status = sw_campaign_describe(&out->device->info, jit, &out->description, diag);
    if (status != SW_OK)
        sw_hardware_close(out);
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

static sw_status open_any_gpu(unsigned index, bool jit, sw_hardware *out, sw_diag *diag)
{
    sw_diag cuda = { 0 }, hip = { 0 };
    if (sw_hardware_open(SW_CUDA, index, jit, out, &cuda) == SW_OK ||
        sw_hardware_open(SW_HIP, index, jit, out, &hip) == SW_OK)
        return SW_OK;
    return sw_fail(diag, SW_ERR_UNSUPPORTED, "no GPU can be used\n  cuda: %.480s\n  hip: %.480s",
                   cuda.message, hip.message);
}

sw_status sw_hardware_choose(const sw_args *args, sw_hardware *out, sw_diag *diag)
{
    unsigned index;
    SW_TRY(device_index(args, &index, diag));
    bool jit = sw_args_has(args, "jit"), required = sw_args_has(args, "require-gpu");
    sw_backend backend = SW_CPU;
    bool named = sw_backend_find(sw_args_text(args, "backend", "auto"), &backend);
    if (named && backend == SW_CPU && required)
        return sw_fail(diag, SW_ERR_SYSTEM, "--require-gpu was given, and the cpu back end is not a GPU");
    sw_status status =
        named ? sw_hardware_open(backend, index, jit, out, diag) : open_any_gpu(index, jit, out, diag);
    if (status != SW_ERR_UNSUPPORTED)
        return status;
    if (required)
        return sw_fail(diag, SW_ERR_SYSTEM, "--require-gpu: %.1000s", diag->message);
    if (named || index > 0)
        return status;
    fprintf(stderr, "note: %s\nUsing the cpu back end, which says nothing about any GPU.\n", diag->message);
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
