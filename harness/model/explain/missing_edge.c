/* Finds the edge that is missing between kernels, copies and the host (PTX ISA 8.9.4, "API synchronization").
 * Calls are events of one host thread, so their numbers are the order in which they were made. */

#include "ir/streams.h"
#include "model/explain/pair.h"

static const sw_instruction *call_at(const sw_unordered_pair *p, int e)
{
    return p->x->events[e].instruction;
}

/* The call of the task that the event is part of, or SW_NONE. */
static int task_of(const sw_execution *x, int e)
{
    int grid = x->test->threads[x->events[e].thread].agent.grid;
    SW_EACH(call, grid ? sw_events_with(x, SW_ENQUEUES) : 0)
        if (x->events[call].instruction->grid == grid)
            return call;
    return sw_op_is(x->events[e].instruction->op, SW_ENQUEUES) ? sw_first(sw_step_events(x, e)) : SW_NONE;
}

/* The latest call of that kind before `end`. SW_NONE matches any stream or event. */
static int find_call(const sw_unordered_pair *p, sw_op op, int stream, int event, int end)
{
    int found = SW_NONE;
    SW_EACH(e, sw_events_with(p->x, SW_IS_API) & sw_below(end))
        if (call_at(p, e)->op == op && (stream == SW_NONE || call_at(p, e)->stream == stream) &&
            (event == SW_NONE || call_at(p, e)->event == event))
            found = e;
    return found;
}

/* The wait is for an event that does not stand for the task. */
static bool blame_record(const sw_unordered_pair *p, int task, int wait)
{
    int record = find_call(p, SW_OP_EVENT_RECORD, SW_NONE, call_at(p, wait)->event, wait);
    if (record == SW_NONE)
        return sw_pair_say(
            p, "$c orders nothing: it covers only a record that was made before the call, and there is none",
            wait, 0);
    if (call_at(p, record)->stream != call_at(p, task)->stream)
        return sw_pair_say(
            p, "$d is in another stream than $c, so a wait for its event does not cover that task", task,
            record);
    return sw_pair_say(p, "$d comes before $c, so a wait for its event does not cover that task", task,
                       record);
}

static bool blame_host_wait(const sw_unordered_pair *p, int task, int access)
{
    const sw_execution *x = p->x;
    if (access < task)
        return sw_pair_say(p, "the host runs $b before it submits $c", task, 0);
    sw_set waits =
        sw_events_with(x, SW_AWAITS_TASKS) & sw_events_with(x, SW_IS_API) & ~x->async & ~sw_below(task);
    int wait = sw_latest(waits & sw_below(access));
    if (wait == SW_NONE)
        return sw_pair_say(p,
                           "the host does not wait for $c before $b: the call returns at once, so it takes a "
                           "stream.sync, an event.sync or a device.sync",
                           task, 0);
    if (sw_call_is_query(call_at(p, wait)) && x->events[wait].acquires_nothing)
        return sw_pair_say(
            p, "$d finds the work incomplete, and the host goes on: repeat it until it succeeds, or wait",
            task, wait);
    if (call_at(p, wait)->event != SW_NONE)
        return blame_record(p, task, wait);
    return sw_pair_say(p, "$d is for another stream than that of $c", task, wait);
}

/* PTX ISA, "griddepcontrol". */
static bool blame_dependent(const sw_unordered_pair *p, int earlier, int later)
{
    const sw_execution *x = p->x;
    SW_EACH(wait, sw_events_with(x, SW_AWAITS_TASKS) & ~sw_events_with(x, SW_IS_API))
        if (task_of(x, wait) == later && sw_has(x->base[wait], p->second))
            return sw_pair_say(
                p, "$d covers only the kernel just before its own, and that one does not wait for $c",
                earlier, wait);
    return sw_pair_say(p,
                       "$d may start before $c has ended, and no griddepcontrol.wait comes before $b: "
                       "launch_dependents alone makes nothing visible",
                       earlier, later);
}

static bool blame_stream_wait(const sw_unordered_pair *p, int task, int wait)
{
    int source = p->x->source[wait];
    if (source < 0)
        return sw_pair_say(p, "$d is satisfied by the initial value, so it does not wait for $c", task, wait);
    if (sw_op_is(call_at(p, source)->op, SW_ENQUEUES) &&
        call_at(p, source)->stream == call_at(p, task)->stream)
        return sw_pair_say(
            p, "$d comes before $c in their stream, so the wait that it satisfies does not cover that task",
            task, source);
    return sw_pair_say(p, "$d satisfies the stream's wait, and does not follow $a", task, source);
}

static bool blame_streams(const sw_unordered_pair *p, int earlier, int later)
{
    const sw_stream *streams = p->x->test->streams;
    int from = call_at(p, earlier)->stream, to = call_at(p, later)->stream;
    int value_wait = find_call(p, SW_OP_STREAM_WAIT, to, SW_NONE, later),
        event_wait = find_call(p, SW_OP_EVENT_WAIT, to, SW_NONE, later);
    if (value_wait != SW_NONE && from != to)
        return blame_stream_wait(p, earlier, value_wait);
    if (later < earlier)
        return sw_pair_say(p, "$d is submitted before $c, so no stream or event can order it after that task",
                           earlier, later);
    if (from == to)
        return blame_dependent(p, earlier, later);
    if (event_wait != SW_NONE)
        return blame_record(p, earlier, event_wait);
    sw_pair_say(p, "$c and $d are in different streams, and ", earlier, later);
    int record = find_call(p, SW_OP_EVENT_RECORD, from, SW_NONE, later);
    if (record > earlier)
        sw_text_format(p->out, "%s does not wait for the event %s before the second", streams[to].name,
                       p->x->test->events[call_at(p, record)->event]);
    else if (streams[from].kind == SW_STREAM_LEGACY || streams[to].kind == SW_STREAM_LEGACY)
        sw_text_put(p->out, "the legacy stream is ordered only with blocking ones");
    else
        sw_text_put(p->out, "no event or wait of the host orders them");
    return true;
}

bool sw_blame_tasks(const sw_unordered_pair *p)
{
    const sw_execution *x = p->x;
    int host = x->program->submitter;
    if (host == SW_NONE)
        return false;
    int earlier = task_of(x, p->first), later = task_of(x, p->second);
    if (earlier != SW_NONE && later != SW_NONE)
        return earlier != later && blame_streams(p, earlier, later);
    if (earlier != SW_NONE)
        return x->events[p->second].thread == host && blame_host_wait(p, earlier, p->second);
    if (x->events[p->first].thread == host)
        return later != SW_NONE &&
               sw_pair_say(p, "$a comes after $c, and a task follows only what the host did before the call",
                           later, 0);
    return sw_has(x->writes, p->first) && !sw_thread_is_host(&x->test->threads[x->events[p->first].thread]) &&
           (later != SW_NONE || x->events[p->second].thread == host) &&
           sw_pair_say(p,
                       "$a is in a kernel that is already running, and no device.sync waits for it before $b",
                       0, 0);
}
