/* One call of a test, as the calls of the driver that make it for every instance. */

#include "device/streams/engine.h"

static uint64_t cell_address(const sw_streams *engine, int cell, uint32_t instance)
{
    return sw_strided_address(&engine->in.plan->launch.cells[cell], instance);
}

/* The bytes from the first instance's cell to the end of the last one's place. */
static size_t array_bytes(const sw_streams *engine, int cell)
{
    const sw_launch *launch = &engine->in.plan->launch;
    return (size_t)launch->instances * launch->cells[cell].step;
}

static sw_status access_memory(sw_streams *engine, const sw_planned_call *planned, sw_driver_call call,
                               sw_diag *diag)
{
    const sw_submission *submission = engine->submission;
    bool is_dense = !submission->call_each_instance && !(submission->common_flags >> planned->cell & 1);
    call.bytes = is_dense ? array_bytes(engine, planned->cell) : planned->bytes;
    call.value = planned->value;
    call.element_bytes = planned->element_bytes;
    for (uint32_t i = 0; i < (submission->call_each_instance ? engine->in.plan->launch.instances : 1); i++) {
        call.to = cell_address(engine, planned->cell, i) + planned->offset;
        call.from = planned->source == SW_NONE
                        ? 0
                        : cell_address(engine, planned->source, i) + planned->source_offset;
        SW_TRY(SW_DRIVER(engine, sw_ops[call.op].spellings[0].name, call, &call));
    }
    return SW_OK;
}

static sw_status stall(sw_streams *engine, void *stream, sw_diag *diag)
{
    uint32_t nanoseconds = 1000 * engine->in.stress->stall;
    void *arguments[] = { &nanoseconds };
    const sw_driver_call call = { .op = SW_OP_LAUNCH,
                                  .stream = stream,
                                  .kernel = engine->gpus[engine->current].stall,
                                  .arguments = arguments,
                                  .grid = { 1, 1, 0, 0 },
                                  .function = engine->info.backend == SW_CPU ? &engine->host_stall : NULL };
    return SW_DRIVER(engine, "hold up a stream", call, &call);
}

static sw_status prefetch(sw_streams *engine, void *stream, sw_diag *diag)
{
    const sw_layout *layout = &engine->in.trial->program->layout;
    for (uint32_t c = 0; c < layout->cell_count; c++)
        if (layout->cells[c].space == SW_CELL_MANAGED && layout->cells[c].leader == c)
            SW_TRY(SW_DRIVER(engine, "prefetch managed memory", prefetch, cell_address(engine, (int)c, 0),
                             (size_t)engine->in.plan->launch.cells[c].mask + 1,
                             engine->variant == SW_VARIANT_PREFETCH_TO_HOST, stream));
    return SW_OK;
}

/* Work at the head of a stream orders nothing that the test's own first work would not. */
static sw_status stress_first_work(sw_streams *engine, int number, void *stream, sw_diag *diag)
{
    for (int i = 0; i <= number; i++)
        if (sw_call_does_work(&engine->submission->calls[i]) != (i == number))
            return SW_OK;
    if (engine->variant == SW_VARIANT_PREFETCH_TO_DEVICE || engine->variant == SW_VARIANT_PREFETCH_TO_HOST)
        SW_TRY(prefetch(engine, stream, diag));
    return engine->in.stress->stall ? stall(engine, stream, diag) : SW_OK;
}

static sw_status wait_for_gpus(sw_streams *engine, sw_diag *diag)
{
    for (unsigned gpu = 0; gpu < engine->submission->gpus; gpu++) {
        SW_TRY(sw_streams_select(engine, gpu, diag));
        SW_TRY(SW_DRIVER(engine, "device.sync", call, &(sw_driver_call){ .op = SW_OP_DEVICE_SYNC }));
    }
    return SW_OK;
}

sw_status sw_streams_call(sw_streams *engine, int number, void *stream, bool *is_ready, sw_diag *diag)
{
    const sw_submission *submission = engine->submission;
    const sw_planned_call *planned = &submission->calls[number];
    const sw_driver_call call = { .op = planned->op,
                                  .stream = stream,
                                  .event =
                                      planned->event == SW_NONE ? NULL : engine->events[planned->event] };
    *is_ready = true;
    if (planned->op == SW_OP_DEVICE_SYNC)
        return wait_for_gpus(engine, diag);
    if (planned->stream != SW_NONE)
        SW_TRY(sw_streams_select(engine, submission->stream_gpus[planned->stream], diag));
    SW_TRY(stress_first_work(engine, number, stream, diag));
    if (planned->grid != SW_NONE)
        return sw_streams_launch_grid(engine, planned->grid, stream, planned->flags, diag);
    if (planned->cell != SW_NONE)
        return access_memory(engine, planned, call, diag);
    unsigned result = engine->driver->call(&call);
    *is_ready = result != SW_DRIVER_NOT_READY;
    return *is_ready ? engine->driver->check(result, sw_ops[call.op].spellings[0].name, diag) : SW_OK;
}

sw_status sw_streams_join(sw_streams *engine, unsigned gpu, void *stream, sw_diag *diag)
{
    void *event = engine->gpus[gpu].joined;
    SW_TRY(sw_streams_select(engine, gpu, diag));
    SW_TRY(SW_DRIVER(engine, "record an event", call,
                     &(sw_driver_call){ .op = SW_OP_EVENT_RECORD, .stream = stream, .event = event }));
    return SW_DRIVER(engine, "finish a stream", call,
                     &(sw_driver_call){ .op = SW_OP_EVENT_SYNC, .event = event });
}
