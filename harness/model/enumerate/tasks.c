#include "model/enumerate/tasks.h"

static const sw_event *event_of(const sw_tasks *tasks, int call)
{
    return &tasks->x->paths[tasks->host]->events[tasks->step[call]];
}

bool sw_tasks_open(sw_tasks *tasks, const sw_execution *x, const int *reached)
{
    tasks->x = x;
    tasks->reached = reached;
    tasks->host = x->program->submitter;
    tasks->started = tasks->ended = tasks->order.seen_by_host = 0;
    tasks->order.test = x->test;
    tasks->order.count = 0;
    const sw_path *path = x->paths[tasks->host];
    for (int e = 0; e < path->event_count; e++) {
        const sw_event *event = &path->events[e];
        if (event->step != e || !sw_op_is(event->instruction->op, SW_IS_API))
            continue;
        bool fails = sw_call_is_query(event->instruction) && event->acquires_nothing;
        int call = sw_call_order_add(&tasks->order, event->instruction, fails);
        tasks->step[call] = e;
        if (fails && !(tasks->order.awaits[call] & ~tasks->order.seen_by_host))
            return false;
    }
    return true;
}

static unsigned grid_threads(const sw_test *test, int grid)
{
    unsigned threads = 0;
    for (int t = 0; t < test->thread_count; t++)
        if (test->threads[t].agent.grid == grid && (grid || !sw_thread_is_host(&test->threads[t])))
            threads |= 1U << t;
    return threads;
}

/* Those of the threads that have not come to their end. */
static unsigned unfinished(const sw_tasks *tasks, unsigned threads)
{
    const sw_execution *x = tasks->x;
    SW_EACH(t, threads)
        if (tasks->reached[t] == x->paths[t]->event_count && !x->absent[t] &&
            x->paths[t]->end == SW_PATH_ENDS)
            threads &= ~(1U << t);
    return threads;
}

/* PTX ISA, "griddepcontrol": each block has issued launch_dependents, or has completed. */
static bool has_triggered(const sw_tasks *tasks, int launch)
{
    const sw_execution *x = tasks->x;
    unsigned threads = grid_threads(x->test, tasks->order.calls[launch]->grid), blocks = 0;
    SW_EACH(t, threads)
        for (int e = 0; e < tasks->reached[t]; e++)
            blocks |= (unsigned)(x->paths[t]->events[e].instruction->op == SW_OP_GRID_TRIGGER)
                      << x->test->threads[t].cta;
    SW_EACH(t, unfinished(tasks, threads))
        if (!(blocks >> x->test->threads[t].cta & 1))
            return false;
    return sw_call_in(tasks->started, launch);
}

bool sw_tasks_advance(sw_tasks *tasks)
{
    const sw_call_order *order = &tasks->order;
    sw_call_set started = tasks->started, ended = tasks->ended;
    for (int call = 0; call < order->count && tasks->step[call] < tasks->reached[tasks->host]; call++) {
        if (order->awaits[call] & ~tasks->ended ||
            (order->primary[call] != SW_NONE && !has_triggered(tasks, order->primary[call])))
            continue;
        tasks->started |= sw_only(call);
        if (!event_of(tasks, call)->spins &&
            !unfinished(tasks, grid_threads(order->test, order->calls[call]->grid)))
            tasks->ended |= sw_only(call);
    }
    return started != tasks->started || ended != tasks->ended;
}

bool sw_tasks_run(const sw_tasks *tasks, int thread)
{
    int grid = tasks->x->test->threads[thread].agent.grid;
    return !grid || sw_call_in(tasks->started, sw_call_launching(&tasks->order, grid));
}

static int call_at(const sw_tasks *tasks, int step)
{
    for (int call = 0; call < tasks->order.count; call++)
        if (tasks->step[call] == step)
            return call;
    return SW_NONE;
}

/* The tasks that a wait of the host, or a griddepcontrol.wait, is for. */
static sw_call_set awaited_tasks(const sw_tasks *tasks, const sw_event *event)
{
    if (event->thread == tasks->host) {
        int call = call_at(tasks, event->step);
        return call == SW_NONE ? 0 : tasks->order.awaits[call];
    }
    int launch = sw_call_launching(&tasks->order, tasks->x->test->threads[event->thread].agent.grid);
    return launch == SW_NONE || tasks->order.primary[launch] == SW_NONE
               ? 0
               : sw_only(tasks->order.primary[launch]);
}

/* The threads of those tasks that have not ended, and with device.sync those of the kernel with no name. */
static unsigned holding_up(const sw_tasks *tasks, const sw_event *event)
{
    const sw_test *test = tasks->x->test;
    sw_call_set pending = awaited_tasks(tasks, event) & ~tasks->ended;
    unsigned threads =
        event->instruction->op == SW_OP_DEVICE_SYNC ? unfinished(tasks, grid_threads(test, 0)) : 0;
    SW_EACH(call, pending)
        threads |= unfinished(tasks, grid_threads(test, tasks->order.calls[call]->grid));
    return pending && !threads ? 1U << tasks->host : threads;
}

unsigned sw_tasks_awaited(const sw_tasks *tasks, const sw_event *event)
{
    return event->is_async || event->acquires_nothing ? 0 : holding_up(tasks, event);
}

bool sw_tasks_conclude(const sw_tasks *tasks, sw_execution *x)
{
    const sw_path *path = x->paths[tasks->host];
    x->unstarted_events = x->stuck_events = 0;
    for (int e = 0; e < tasks->reached[tasks->host]; e++) {
        const sw_event *event = &path->events[e];
        if (event->is_async && !sw_call_in(tasks->started, call_at(tasks, event->step)))
            x->unstarted_events |= sw_only(e);
        else if (event->is_async && event->spins)
            x->stuck_events |= sw_only(e);
        /* A query never blocks, and fails for ever only on work that never ends. */
        if (sw_call_is_query(event->instruction) &&
            (holding_up(tasks, event) ? !event->acquires_nothing : event->acquires_nothing && event->spins))
            return false;
    }
    return true;
}

static sw_set grid_events(const sw_execution *x, int grid)
{
    sw_set events = 0;
    SW_EACH(t, grid_threads(x->test, grid))
        events |= sw_thread_events(x, t);
    return events;
}

static sw_set call_events(const sw_tasks *tasks, int call)
{
    return sw_step_events(tasks->x, tasks->x->first[tasks->host] + tasks->step[call]);
}

static void synchronize(sw_execution *x, sw_set from, sw_set to)
{
    SW_EACH(e, to ? from : 0) {
        x->api_order[e] |= to;
        x->fixed_order[e] |= to;
    }
}

/* PTX ISA 8.9.4, "API synchronization": the end of a task, and so of every thread of a kernel, synchronizes
 * with what waits for it. */
static void order_wait(sw_execution *x, const sw_tasks *tasks, int e)
{
    sw_set ended = x->events[e].instruction->op == SW_OP_DEVICE_SYNC ? grid_events(x, 0) : 0;
    SW_EACH(call, awaited_tasks(tasks, &x->events[e]))
        ended |= call_events(tasks, call) | grid_events(x, tasks->order.calls[call]->grid);
    synchronize(x, ended, sw_only(e));
}

/* PTX ISA, "griddepcontrol": a release fence before launch_dependents, of at least gpu scope, synchronizes
 * with the start of the dependent grid. A block signals only once, so it must precede every trigger there. */
static sw_set fences_before_trigger(const sw_execution *x, int grid)
{
    sw_set events = grid_events(x, grid), triggers = 0, found = 0;
    SW_EACH(e, events)
        triggers |= x->events[e].instruction->op == SW_OP_GRID_TRIGGER ? sw_only(e) : 0;
    SW_EACH(fence, events & x->fences & ~x->restricted) {
        const sw_event *event = &x->events[fence];
        bool holds = sw_event_releases(event) && event->scope >= SW_SCOPE_GPU && x->po[fence] & triggers;
        SW_EACH(trigger, triggers & ~x->fixed_order[fence])
            holds &= !sw_scope_includes(x->test, SW_SCOPE_CTA, event->thread, x->events[trigger].thread);
        found |= holds ? sw_only(fence) : 0;
    }
    return found;
}

/* The reads that decide whether a task is submitted, or whether one ends. */
static sw_set find_gates(const sw_execution *x)
{
    sw_set gates = 0;
    for (int e = 0; e < x->count; e++) {
        const sw_event *event = &x->events[e];
        ptrdiff_t pc = event->instruction - x->test->threads[event->thread].code;
        gates |= sw_op_is(event->instruction->op, SW_ENQUEUES) ? event->depends : 0;
        gates |= x->program->threads[event->thread].waits[pc] ? sw_only(e) : 0;
    }
    return gates & x->reads;
}

void sw_execution_order_tasks(sw_execution *x)
{
    sw_tasks tasks;
    sw_tasks_open(&tasks, x, NULL);
    const sw_call_order *order = &tasks.order;
    sw_relation_close(x->fixed_order, sw_below(x->count));
    for (int e = 0; e < x->count; e++) {
        const sw_event *event = &x->events[e];
        bool is_blocked = x->absent[event->thread] && e == x->first[event->thread + 1] - 1;
        bool fails = sw_call_is_query(event->instruction) && event->acquires_nothing;
        if (!sw_op_is(event->instruction->op, SW_IS_API | SW_AWAITS_TASKS) || is_blocked || fails ||
            sw_has(x->unstarted_events, e))
            continue;
        order_wait(x, &tasks, e);
        if (event->instruction->grid == SW_NONE)
            continue;
        int call = call_at(&tasks, event->step), primary = call == SW_NONE ? SW_NONE : order->primary[call];
        if (primary != SW_NONE)
            synchronize(x,
                        call_events(&tasks, primary) | fences_before_trigger(x, order->calls[primary]->grid),
                        sw_only(e));
        synchronize(x, sw_only(e), grid_events(x, event->instruction->grid));
    }
    sw_relation_close(x->fixed_order, sw_below(x->count));
    x->gates = find_gates(x);
}
