/* One stream of the test in another process, which has the device's pool and the test's events through IPC
 * handles. It plans the same trial over its own addresses, and makes each call before it replies. */

#include "device/streams/engine.h"

/* One that begins a trial is the head of a trial_request, which the kernel's image follows. */
typedef struct {
    bool begins;
    int call;
    uint32_t serial;
} stream_request;

typedef struct {
    stream_request head;
    sw_backend backend;
    unsigned index;
    sw_ipc_handle pool, events[SW_MAX_STREAMS];
    sw_layout layout;
    sw_stress stress;
    bool is_traced;
} trial_request;

static sw_status ask(sw_streams *engine, sw_text *request, sw_diag *diag)
{
    sw_text answer = { 0 };
    sw_status status = sw_worker_request(&engine->second_process, SW_MESSAGE_STREAMS, request, &answer, diag);
    sw_text_close(&answer);
    return status;
}

sw_status sw_second_process_begin(sw_streams *engine, sw_diag *diag)
{
    const sw_compiled_test *program = engine->in.trial->program;
    trial_request trial = { { .begins = true },           engine->info.backend,
                            engine->info.index,           .layout = program->layout,
                            .stress = *engine->in.stress, .is_traced = engine->in.trial->self_check };
    SW_TRY(SW_DRIVER(engine, "share memory", export_memory, &trial.pool, engine->in.pool));
    for (int i = 0; i < SW_MAX_STREAMS; i++) {
        void *event;
        SW_TRY(sw_streams_event(engine, 0, SW_SHARED_EVENTS, i, &event, diag));
        SW_TRY(SW_DRIVER(engine, "share an event", export_event, &trial.events[i], event));
    }
    if (!engine->second_process.pid)
        SW_TRY(sw_worker_start(&engine->second_process, diag));
    sw_text request = { 0 };
    sw_text_append(&request, &trial, sizeof trial);
    sw_text_append(&request, sw_text_string(&program->kernel), program->kernel.size);
    return ask(engine, &request, diag);
}

sw_status sw_second_process_call(sw_streams *engine, int number, sw_diag *diag)
{
    sw_text request = { 0 };
    sw_text_append(&request, &(stream_request){ false, number, engine->in.plan->launch.serial },
                   sizeof(stream_request));
    return ask(engine, &request, diag);
}

/* The other end. It lasts as long as its process. */
static struct {
    sw_gpu *gpu;
    sw_streams *engine;
    sw_pools pools;
    void *module;
    sw_compiled_test program;
    sw_trial trial;
    sw_plan plan;
} served;

static sw_status attach(const trial_request *request, sw_diag *diag)
{
    enum { ENABLE_PEER_ACCESS = 1 }; /* the only flag, which CUDA requires */
    SW_TRY(sw_gpu_open(request->backend, request->index, &served.gpu, diag));
    SW_TRY(sw_streams_open(&served.gpu->info, &served.engine, diag));
    SW_TRY(SW_DRIVER(served.engine, "open shared memory", import_memory, &served.pools.base[SW_MEMORY_DEVICE],
                     request->pool, ENABLE_PEER_ACCESS));
    for (size_t i = 0; i < SW_MAX_STREAMS; i++)
        SW_TRY(SW_DRIVER(served.engine, "open a shared event", import_event,
                         &served.engine->gpus[0].events[SW_SHARED_EVENTS][i], request->events[i]));
    return SW_OK;
}

static sw_status begin(const trial_request *request, const char *image, size_t image_size, sw_diag *diag)
{
    if (!served.engine)
        SW_TRY(attach(request, diag));
    sw_streams *engine = served.engine;
    served.program.layout = request->layout;
    served.trial = (sw_trial){ .program = &served.program, .stress = request->stress };
    served.trial.stress.stall = served.trial.stress.preload = 0; /* the first process makes those */
    sw_plan_make(&request->layout, &request->stress, &engine->info, &served.pools, request->is_traced,
                 &served.plan);
    engine->in =
        (sw_stream_trial){ &served.trial, &served.trial.stress, NULL, NULL, &served.plan, &served.plan, 0 };
    engine->submission = &served.program.layout.submission;
    engine->variant = SW_VARIANT_SECOND_PROCESS;
    if (served.module)
        sw_gpu_unload(served.gpu, served.module);
    served.module = NULL;
    if (image_size) {
        SW_TRY(sw_gpu_load(served.gpu, image, &served.module, diag));
        SW_TRY(sw_gpu_find(served.gpu, served.module, "sw_run", &engine->in.kernel, diag));
    }
    sw_streams_plan_grids(engine);
    return sw_streams_make_objects(engine, diag);
}

sw_status sw_second_process_serve(const sw_text *request, sw_diag *diag)
{
    const stream_request *head = (const void *)request->data;
    if (head->begins)
        return begin((const void *)request->data, request->data + sizeof(trial_request),
                     request->size - sizeof(trial_request), diag);
    sw_streams *engine = served.engine;
    void *stream = engine->streams[engine->submission->second_process_stream];
    bool is_ready;
    sw_streams_set_serial(engine, head->serial);
    return head->call == SW_NONE ? sw_streams_join(engine, 0, stream, diag)
                                 : sw_streams_call(engine, head->call, stream, &is_ready, diag);
}
