#include "ir/streams.h"

static sw_call_set only(int call)
{
    return call == SW_NONE ? 0 : (sw_call_set)1 << call;
}

int sw_test_submitter(const sw_test *test)
{
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; sw_thread_is_host(&test->threads[t]) && i < test->threads[t].code_count; i++)
            if (sw_op_is(test->threads[t].code[i].op, SW_IS_API))
                return t;
    return SW_NONE;
}

const sw_instruction *sw_grid_launch(const sw_test *test, int grid)
{
    int t = grid ? sw_test_submitter(test) : SW_NONE;
    for (int i = 0; t != SW_NONE && i < test->threads[t].code_count; i++)
        if (test->threads[t].code[i].grid == grid)
            return &test->threads[t].code[i];
    return NULL;
}

int sw_grid_thread(const sw_test *test, int grid)
{
    for (int t = 0; t < test->thread_count; t++)
        if (test->threads[t].agent.grid == grid && (grid || !sw_thread_is_host(&test->threads[t])))
            return t;
    return SW_NONE;
}

int sw_stream_gpu(const sw_test *test, int stream)
{
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        const sw_instruction *launch = sw_grid_launch(test, thread->agent.grid);
        if (launch && launch->stream == stream && !sw_thread_is_host(thread))
            return thread->gpu;
    }
    return 0;
}

/* The CUDA driver API, "Stream synchronization behavior": a task in the legacy stream waits for the blocking
 * streams of its GPU, and theirs wait for it. */
static bool meet_implicitly(const sw_test *test, int a, int b)
{
    sw_stream_kind one = test->streams[a].kind, other = test->streams[b].kind;
    return one != other && one != SW_STREAM_NON_BLOCKING && other != SW_STREAM_NON_BLOCKING &&
           sw_stream_gpu(test, a) == sw_stream_gpu(test, b);
}

/* An event stands for the last record that was made before call `at`, and for nothing if there was none. */
static int matching_record(const sw_call_order *order, int at)
{
    const sw_instruction *call = order->calls[at];
    if (call->event == SW_NONE || !sw_op_is(call->op, SW_AWAITS_TASKS))
        return SW_NONE;
    while (--at >= 0 &&
           (order->calls[at]->op != SW_OP_EVENT_RECORD || order->calls[at]->event != call->event))
        continue;
    return at;
}

/* CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION speaks of the previous kernel in the stream, so
 * records and waits in between are passed over. */
static int find_primary(const sw_call_order *order, int at)
{
    const sw_instruction *launch = order->calls[at];
    if (!(launch->flags & SW_FLAG_PROGRAMMATIC))
        return SW_NONE;
    while (--at >= 0) {
        const sw_instruction *task = order->calls[at];
        if (!sw_op_is(task->op, SW_ENQUEUES) || task->stream != launch->stream || task->event != SW_NONE)
            continue;
        bool is_kernel = task->grid != SW_NONE &&
                         !sw_thread_is_host(&order->test->threads[sw_grid_thread(order->test, task->grid)]);
        return is_kernel ? at : SW_NONE;
    }
    return SW_NONE;
}

static sw_call_set find_awaited(const sw_call_order *order, int at)
{
    const sw_instruction *call = order->calls[at];
    bool is_task = sw_op_is(call->op, SW_ENQUEUES);
    sw_call_set found = only(matching_record(order, at));
    for (int i = 0; i < at; i++) {
        const sw_instruction *task = order->calls[i];
        if (!sw_op_is(task->op, SW_ENQUEUES))
            continue;
        if (task->stream == call->stream && order->primary[at] != SW_NONE)
            found |= i > order->primary[at] ? only(matching_record(order, i)) : 0;
        else if (task->stream == call->stream || call->op == SW_OP_DEVICE_SYNC ||
                 (is_task && meet_implicitly(order->test, task->stream, call->stream)))
            found |= only(i);
    }
    return found;
}

int sw_call_order_add(sw_call_order *order, const sw_instruction *call, bool fails)
{
    int at = order->count++;
    order->calls[at] = call;
    order->primary[at] = find_primary(order, at);
    order->awaits[at] = find_awaited(order, at);
    sw_call_set complete = order->seen_by_host;
    for (int i = 0; i < at && !fails; i++) {
        if (sw_call_in(order->awaits[at], i))
            complete |= only(i) | order->complete[i];
        else if (i == order->primary[at])
            complete |= order->complete[i];
    }
    order->complete[at] = complete;
    if (!sw_op_is(call->op, SW_ENQUEUES))
        order->seen_by_host = complete;
    return at;
}

void sw_call_order_of(const sw_test *test, sw_call_order *out)
{
    int t = sw_test_submitter(test);
    out->test = test;
    out->count = 0;
    out->seen_by_host = 0;
    for (int i = 0; t != SW_NONE && i < test->threads[t].code_count; i++) {
        const sw_instruction *call = &test->threads[t].code[i];
        if (sw_op_is(call->op, SW_IS_API) && (!sw_is_jumped_over(&test->threads[t], i) ||
                                              call->grid != SW_NONE || call->address.base != SW_NONE))
            sw_call_order_add(out, call, sw_call_is_query(call));
    }
}

int sw_call_number(const sw_call_order *order, const sw_instruction *call)
{
    for (int i = 0; i < order->count; i++)
        if (order->calls[i] == call)
            return i;
    return SW_NONE;
}

int sw_call_launching(const sw_call_order *order, int grid)
{
    for (int i = 0; i < order->count; i++)
        if (order->calls[i]->grid == grid)
            return i;
    return SW_NONE;
}

/* The submitting thread's instruction that stands for one of thread `t`; NULL if there is none. */
static const sw_instruction *as_submitted(const sw_test *test, int t, const sw_instruction *at)
{
    return t == sw_test_submitter(test) ? at : sw_grid_launch(test, test->threads[t].agent.grid);
}

static bool ends_before(const sw_call_order *order, const sw_instruction *a, const sw_instruction *b)
{
    if (!sw_op_is(a->op, SW_ENQUEUES))
        return a < b;
    sw_call_set complete = 0;
    for (int i = 0; i < order->count && order->calls[i] <= b; i++)
        if (order->calls[i] == b || !sw_op_is(order->calls[i]->op, SW_ENQUEUES))
            complete |= order->complete[i];
    return sw_call_in(complete, sw_call_number(order, a));
}

bool sw_may_run_together(const sw_test *test, int t, const sw_instruction *a, int u, const sw_instruction *b)
{
    a = as_submitted(test, t, a);
    b = as_submitted(test, u, b);
    if (!a || !b || a == b)
        return true;
    sw_call_order order;
    sw_call_order_of(test, &order);
    return !ends_before(&order, a, b) && !ends_before(&order, b, a);
}
