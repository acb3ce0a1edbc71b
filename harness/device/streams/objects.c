/* The engine's streams, events and kernels. */

#include "device/streams/engine.h"
#include "toolchain/filter.h"

#include <stdlib.h>

sw_stream_driver *sw_stream_driver_of(sw_backend backend)
{
    static sw_stream_driver *const drivers[SW_HIP + 1] = {
        [SW_CPU] = &sw_cpu_streams,
#ifdef SW_WITH_CUDA
        [SW_CUDA] = &sw_cuda_streams,
#endif
#ifdef SW_WITH_HIP
        [SW_HIP] = &sw_hip_streams,
#endif
    };
    return drivers[backend];
}

void sw_streams_find_peer(sw_device_info *info)
{
    if (info->device_count > 1)
        sw_stream_driver_of(info->backend)->find_peer(info);
}

sw_status sw_streams_open(const sw_device_info *info, sw_streams **out, sw_diag *diag)
{
    const sw_stream_driver *driver = sw_stream_driver_of(info->backend);
    SW_TRY(driver->open(info, diag));
    *out = calloc(1, sizeof **out);
    if (!*out)
        return sw_fail_nomem(diag);
    (*out)->driver = driver;
    (*out)->info = *info;
    (*out)->second_process.what = "the second process's device";
    return SW_OK;
}

sw_status sw_streams_select(sw_streams *engine, unsigned gpu, sw_diag *diag)
{
    if (gpu != engine->current)
        SW_TRY(SW_DRIVER(engine, "use the other GPU", select, gpu));
    engine->current = gpu;
    return SW_OK;
}

static sw_status make_event(sw_streams *engine, unsigned gpu, unsigned flags, void **event, sw_diag *diag)
{
    if (*event)
        return SW_OK;
    SW_TRY(sw_streams_select(engine, gpu, diag));
    return SW_DRIVER(engine, "make an event", create_event, event, flags);
}

sw_status sw_streams_event(sw_streams *engine, unsigned gpu, int set, int number, void **out, sw_diag *diag)
{
    void **kept = &engine->gpus[gpu].events[set][number];
    SW_TRY(make_event(engine, gpu,
                      SW_EVENT_FLAG_NO_TIMING | (set == SW_SHARED_EVENTS ? SW_EVENT_FLAG_INTERPROCESS : 0U),
                      kept, diag));
    *out = *kept;
    return SW_OK;
}

/* A lower number is a higher priority, and the driver brings it within its range. */
static sw_status make_stream(sw_streams *engine, unsigned gpu, int set, void **stream, sw_diag *diag)
{
    if (*stream)
        return SW_OK;
    SW_TRY(sw_streams_select(engine, gpu, diag));
    return SW_DRIVER(engine, "make a stream", create_stream, stream,
                     set == SW_BLOCKING_STREAMS ? 0U : SW_STREAM_FLAG_NON_BLOCKING,
                     set == SW_URGENT_STREAMS ? -100 : 0);
}

/* With priorities, all streams but that of the first task are urgent, and so try to overtake it. */
static sw_status choose_stream(sw_streams *engine, int number, sw_diag *diag)
{
    const sw_submission *submission = engine->submission;
    unsigned gpu = submission->stream_gpus[number];
    bool is_urgent = engine->variant == SW_VARIANT_PRIORITIES && submission->first_task != SW_NONE &&
                     number != submission->calls[submission->first_task].stream;
    int set = submission->stream_kinds[number] == SW_STREAM_BLOCKING ? SW_BLOCKING_STREAMS
              : is_urgent                                            ? SW_URGENT_STREAMS
                                                                     : SW_PLAIN_STREAMS;
    void **kept = &engine->gpus[gpu].streams[set][number];
    engine->streams[number] = engine->driver->legacy_stream;
    if (submission->stream_kinds[number] == SW_STREAM_LEGACY)
        return SW_OK;
    SW_TRY(make_stream(engine, gpu, set, kept, diag));
    engine->streams[number] = *kept;
    return SW_OK;
}

static sw_status load_stress(sw_streams *engine, sw_gpu_objects *objects, sw_diag *diag)
{
    sw_compiler compiler;
    sw_text image = { 0 };
    void *module = NULL;
    sw_status status = sw_compiler_open(&compiler, engine->info.backend, engine->info.arch, false, diag);
    sw_filter_drop(&compiler.toolkit);
    if (status == SW_OK)
        status = sw_compile(&compiler, "#include \"codegen/kernel/stream_stress.h\"\n", &image, diag);
    if (status == SW_OK)
        status = SW_DRIVER(engine, "load a kernel", load, &module, image.data);
    sw_text_close(&image);
    SW_TRY(status);
    SW_TRY(SW_DRIVER(engine, "find a kernel", find, &objects->preload, module, "sw_preload"));
    return SW_DRIVER(engine, "find a kernel", find, &objects->stall, module, "sw_stall");
}

static sw_status load_on_peer(sw_streams *engine, sw_diag *diag)
{
    const sw_compiled_test *program = engine->in.trial->program;
    void **module = &engine->programs[program->id].peer_module;
    if (*module)
        return SW_OK;
    SW_TRY(SW_DRIVER(engine, "load the kernel", load, module, program->kernel.data));
    return SW_DRIVER(engine, "find the kernel", find, &engine->programs[program->id].peer_kernel, *module,
                     "sw_run");
}

static sw_status make_own_objects(sw_streams *engine, unsigned gpu, sw_diag *diag)
{
    sw_gpu_objects *objects = &engine->gpus[gpu];
    SW_TRY(sw_streams_select(engine, gpu, diag));
    SW_TRY(make_stream(engine, gpu, SW_PLAIN_STREAMS, &objects->own_stream, diag));
    SW_TRY(make_event(engine, gpu, 0, &objects->joined, diag));
    SW_TRY(make_event(engine, gpu, 0, &objects->forked, diag));
    if (engine->info.backend == SW_CPU)
        return SW_OK;
    if (!objects->stall && (engine->in.stress->stall || engine->in.stress->preload))
        SW_TRY(load_stress(engine, objects, diag));
    return gpu ? load_on_peer(engine, diag) : SW_OK;
}

sw_status sw_streams_make_objects(sw_streams *engine, sw_diag *diag)
{
    const sw_submission *submission = engine->submission;
    int set = engine->variant == SW_VARIANT_SECOND_PROCESS ? SW_SHARED_EVENTS
              : sw_variant_is_graph(engine->variant)       ? SW_CAPTURED_EVENTS
                                                           : SW_PLAIN_EVENTS;
    for (unsigned gpu = 0; gpu < submission->gpus; gpu++)
        SW_TRY(make_own_objects(engine, gpu, diag));
    for (const sw_planned_call *call = submission->calls; call < submission->calls + submission->call_count;
         call++) {
        if (call->stream != SW_NONE)
            SW_TRY(choose_stream(engine, call->stream, diag));
        if (call->event != SW_NONE)
            SW_TRY(sw_streams_event(engine, submission->event_gpus[call->event], set, call->event,
                                    &engine->events[call->event], diag));
    }
    return sw_streams_select(engine, 0, diag);
}

void sw_streams_forget(sw_streams *engine)
{
    sw_diag ignored;
    if (!engine)
        return;
    for (size_t i = 0; i < SW_DEVICE_PROGRAMS; i++) {
        if (engine->programs[i].peer_module && sw_streams_select(engine, 1, &ignored) == SW_OK)
            engine->driver->unload(engine->programs[i].peer_module);
        engine->programs[i].peer_module = NULL;
        engine->programs[i].trials = 0;
        engine->programs[i].has_run = false;
    }
    sw_streams_select(engine, 0, &ignored);
    if (engine->graph)
        engine->driver->destroy_executable(engine->graph);
    engine->graph = NULL;
}

/* The device's context takes the driver's objects with it. */
void sw_streams_close(sw_streams *engine)
{
    if (!engine)
        return;
    sw_streams_forget(engine);
    sw_worker_stop(&engine->second_process);
    free(engine);
}
