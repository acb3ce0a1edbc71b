#include "ir/verify_streams.h"

#include "ir/streams.h"

#define refuse(diag, ...) sw_fail(diag, SW_ERR_INPUT, __VA_ARGS__)

static sw_status check_launch(const sw_test *test, const sw_instruction *launch, sw_diag *diag)
{
    const char *name = test->grids[launch->grid];
    const sw_thread *first = &test->threads[sw_grid_thread(test, launch->grid)];
    if (sw_grid_launch(test, launch->grid) != launch)
        return refuse(diag, "%s is launched twice: give the second launch a grid of its own", name);
    if (sw_thread_is_host(first) && launch->flags)
        return refuse(diag, "%s is a callback, and only a kernel's launch is programmatic or cooperative",
                      name);
    if (!sw_thread_is_host(first) && first->gpu != sw_stream_gpu(test, launch->stream))
        return refuse(diag, "a stream belongs to one GPU, but %s has kernels of two",
                      test->streams[launch->stream].name);
    return SW_OK;
}

static sw_status check_record(const sw_test *test, const sw_thread *host, const sw_instruction *record,
                              sw_diag *diag)
{
    for (const sw_instruction *other = host->code; other < record; other++)
        if (other->op == record->op && other->event == record->event &&
            sw_stream_gpu(test, other->stream) != sw_stream_gpu(test, record->stream))
            return refuse(diag, "an event belongs to one GPU, but %s is recorded on two",
                          test->events[record->event]);
    return SW_OK;
}

static sw_status check_operand(const sw_test *test, const sw_instruction *call, sw_address address,
                               sw_diag *diag)
{
    const sw_location *location = &test->locations[address.base];
    if (!sw_place_is_global(location->place))
        return refuse(diag, "a stream cannot reach %s, which is in %s memory", location->name,
                      sw_place_name(location->place));
    if (address.index != SW_NONE || call->a.reg != SW_NONE)
        return refuse(diag, "a call of the driver takes constants, and no register");
    if (call->order != SW_ORDER_WEAK && location->place == SW_PLACE_MANAGED) /* cuStreamWriteValue32 */
        return refuse(diag, "stream.write and stream.wait cannot use %s, which is in managed memory",
                      location->name);
    if (call->op == SW_OP_MEMSET && location->width > 32)
        return refuse(diag, "a memset's elements have at most 32 bits, but %s has %u", location->name,
                      location->width);
    return SW_OK;
}

static sw_status check_copy(const sw_test *test, const sw_instruction *copy, sw_diag *diag)
{
    const sw_location *to = &test->locations[copy->address.base], *from = &test->locations[copy->source.base];
    if (sw_address_overlap(test, copy->address, copy->source))
        return refuse(diag, "the ends of a memcpy cannot overlap");
    if (!to->length && !from->length && to->width != from->width)
        return refuse(diag,
                      "the ends of a memcpy of scalars must be equally wide: %s has %u bits, and %s has %u",
                      to->name, to->width, from->name, from->width);
    return check_operand(test, copy, copy->source, diag);
}

sw_status sw_verify_call(const sw_test *test, int t, int at, sw_diag *diag)
{
    const sw_thread *thread = &test->threads[t];
    const sw_instruction *call = &thread->code[at];
    if (!sw_op_is(call->op, SW_IS_API))
        return SW_OK;
    if (!sw_thread_is_host(thread))
        return refuse(diag, "only a host thread calls the driver: put this in a column such as P%d@host",
                      test->thread_count);
    if (thread->agent.grid) /* cuLaunchHostFunc */
        return refuse(diag, "P%d is a callback, which must not call the driver", t);
    if (t != sw_test_submitter(test))
        return refuse(diag, "one host thread makes all the calls of the driver, and P%d already does",
                      sw_test_submitter(test));
    if (sw_op_is(call->op, SW_ENQUEUES) && sw_is_in_loop(thread, at))
        return refuse(diag, "a loop cannot put work in a stream: write each round out");
    if (call->grid != SW_NONE)
        return check_launch(test, call, diag);
    if (call->op == SW_OP_EVENT_RECORD)
        return check_record(test, thread, call, diag);
    if (call->address.base != SW_NONE)
        SW_TRY(check_operand(test, call, call->address, diag));
    return call->source.base == SW_NONE ? SW_OK : check_copy(test, call, diag);
}

sw_status sw_verify_grid(const sw_test *test, int t, sw_diag *diag)
{
    const sw_thread *thread = &test->threads[t];
    if (!thread->agent.grid)
        return SW_OK;
    const char *name = test->grids[thread->agent.grid];
    int first = sw_grid_thread(test, thread->agent.grid);
    if (first != t && (sw_thread_is_host(thread) || sw_thread_is_host(&test->threads[first])))
        return refuse(diag, "a callback is one thread, but P%d and P%d are both named %s", first, t, name);
    if (test->threads[first].gpu != thread->gpu)
        return refuse(diag, "a kernel runs on one GPU, but %s has threads on two", name);
    if (!sw_grid_launch(test, thread->agent.grid))
        return refuse(diag, "nothing launches %s: a host thread needs 'launch %s, s0'", name, name);
    return SW_OK;
}
