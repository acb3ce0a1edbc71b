#include "model/enumerate/waits.h"

#include "ir/barriers.h"
#include "model/enumerate/tasks.h"

/* Each thread u has run reached[u] events, and that includes the one that it stands at: it has arrived there.
 */
typedef struct {
    const sw_execution *x;
    sw_tasks *tasks; /* NULL if no thread calls the driver */
    int reached[SW_MAX_THREADS];
} progress;

static bool is_arrival_at(const sw_test *test, const sw_event *event, const sw_event *barrier)
{
    return sw_op_is(event->instruction->op, SW_ARRIVES) && sw_same_barrier(test, event, barrier);
}

/* The threads that have arrived at that phase of the barrier. *users gains those whose path names it at all.
 */
static unsigned arrivals(const progress *p, const sw_event *barrier, int phase, unsigned *users)
{
    unsigned threads = 0;
    for (int u = 0; u < p->x->test->thread_count; u++) {
        for (int e = 0; e < p->x->paths[u]->event_count; e++) {
            const sw_event *event = &p->x->paths[u]->events[e];
            if (!is_arrival_at(p->x->test, event, barrier))
                continue;
            *users |= 1U << u;
            threads |= (unsigned)(event->phase == phase && e < p->reached[u]) << u;
        }
    }
    return threads;
}

static bool has_exited(const progress *p, int u)
{
    return p->reached[u] && sw_op_is(p->x->paths[u]->events[p->reached[u] - 1].instruction->op, SW_EXITS);
}

static unsigned warp_mates(const sw_test *test, unsigned threads)
{
    unsigned mates = 0;
    SW_EACH(t, threads)
        for (int u = 0; u < test->thread_count; u++)
            mates |= (unsigned)(test->threads[u].warp == test->threads[t].warp) << u;
    return mates;
}

/* The threads that a phase of the barrier still waits for. If they are warps that do not exist, the barrier's
 * own thread stands for them. PTX ISA, "exit": a thread that has exited holds up no barrier for all threads,
 * nor its own warp, but it does not make up a count. */
static unsigned missing_at(const progress *p, const sw_event *barrier, int phase)
{
    const sw_test *test = p->x->test;
    unsigned users = barrier->participants, arrived = arrivals(p, barrier, phase, &users), missing = 0;
    uint32_t count =
        sw_ops[barrier->instruction->op].barrier == SW_BARRIER_BLOCK ? barrier->instruction->count : 0;
    SW_EACH(u, users & ~arrived)
        if (!has_exited(p, u) || (count && !(warp_mates(test, arrived) >> u & 1)))
            missing |= 1U << u;
    if (barrier->quorum) {
        bool is_full = sw_warp_count(test, arrived & ~warp_mates(test, missing)) >= barrier->quorum;
        return is_full && (!phase || !missing_at(p, barrier, phase - 1)) ? 0
               : missing                                                 ? missing
                                                                         : 1U << barrier->thread;
    }
    bool lacks_warps = (int)count > SW_WARP_LANES * sw_warp_count(test, users) &&
                       sw_block_uses(test, test->threads[barrier->thread].cta, SW_ENTERS);
    return !missing && lacks_warps ? 1U << barrier->thread : missing;
}

/* Whether the copy is the one that `mbarrier.wait` waits for. */
static bool signals(const sw_test *test, const sw_event *copy, const sw_event *wait)
{
    sw_address mbarrier = copy->instruction->mbarrier;
    return copy->is_async && sw_address_overlap(test, mbarrier, wait->instruction->mbarrier) &&
           sw_location_copy(test, mbarrier.base, copy->thread) ==
               sw_location_copy(test, mbarrier.base, wait->thread);
}

/* A wait for a copy that nobody has issued counts as waiting for its own thread. */
static unsigned awaited(const progress *p, const sw_event *event)
{
    sw_op op = event->instruction->op;
    if (sw_op_is(op, SW_AWAITS_TASKS))
        return p->tasks ? sw_tasks_awaited(p->tasks, event) : 0;
    if (!sw_op_is(op, SW_WAITS) || sw_op_is(op, SW_AWAITS_GROUPS))
        return 0;
    if (sw_op_is_barrier(op))
        return missing_at(p, event, event->phase);
    for (int u = 0; u < p->x->test->thread_count; u++)
        for (int other = 0; other < p->reached[u]; other++)
            if (signals(p->x->test, &p->x->paths[u]->events[other], event))
                return 0;
    return 1U << event->thread;
}

/* Says whether the thread moved. */
static bool run_to_block(sw_execution *x, progress *p, int t)
{
    int reached = p->reached[t];
    unsigned absent = x->absent[t];
    for (;; p->reached[t]++) {
        x->absent[t] = p->reached[t] ? awaited(p, &x->paths[t]->events[p->reached[t] - 1]) : 0;
        if (x->absent[t] || p->reached[t] == x->paths[t]->event_count)
            return p->reached[t] != reached || (p->tasks && absent && !x->absent[t]);
    }
}

static void run_to_blocks(sw_execution *x, progress *p)
{
    for (bool moved = true; moved;) {
        moved = p->tasks && sw_tasks_advance(p->tasks);
        for (int t = 0; t < x->test->thread_count; t++)
            if (!p->tasks || sw_tasks_run(p->tasks, t))
                moved |= run_to_block(x, p, t);
    }
}

/* Any one path would do for a thread that never starts, so only its first is taken. */
static bool run_tasks(sw_execution *x, progress *p)
{
    sw_tasks tasks;
    if (!sw_tasks_open(&tasks, x, p->reached))
        return false;
    p->tasks = &tasks;
    run_to_blocks(x, p);
    p->tasks = NULL;
    for (int t = 0; t < x->test->thread_count; t++) {
        if (sw_tasks_run(&tasks, t))
            continue;
        if (x->paths[t] != x->program->threads[t].paths)
            return false;
        x->paths[t] = &x->program->threads[t].unstarted;
        x->unstarted |= 1U << t;
    }
    return sw_tasks_conclude(&tasks, x);
}

/* The phase of thread u's nth arrival at the barrier, or SW_NONE if it has not come so far. */
static int nth_phase(const progress *p, const sw_event *barrier, int u, int n)
{
    for (int e = 0; e < p->reached[u]; e++)
        if (is_arrival_at(p->x->test, &p->x->paths[u]->events[e], barrier) && n-- == 0)
            return p->x->paths[u]->events[e].phase;
    return SW_NONE;
}

/* A chosen phase must follow a full one and not be too full itself, and the lanes of a warp choose alike. */
static bool fits_its_phase(const progress *p, const sw_event *arrival)
{
    const sw_test *test = p->x->test;
    unsigned users = 0;
    if (sw_warp_count(test, arrivals(p, arrival, arrival->phase, &users)) > arrival->quorum ||
        (arrival->phase && missing_at(p, arrival, arrival->phase - 1)))
        return false;
    int n = 0;
    while (nth_phase(p, arrival, arrival->thread, n) != arrival->phase)
        n++;
    SW_EACH(u, warp_mates(test, 1U << arrival->thread))
        if (nth_phase(p, arrival, u, n) != SW_NONE && nth_phase(p, arrival, u, n) != arrival->phase)
            return false;
    return true;
}

static bool start_together(const sw_test *test, int t, int u)
{
    const sw_thread *a = &test->threads[t], *b = &test->threads[u];
    const sw_instruction *launch = sw_grid_launch(test, a->agent.grid);
    return a->cluster == b->cluster ||
           (launch && launch->flags & SW_FLAG_COOPERATIVE && a->agent.grid == b->agent.grid);
}

/* Whether it goes round a loop for ever, with no call of the driver in it. */
static bool spins_alone(const sw_execution *x, int t)
{
    const sw_path *path = x->paths[t];
    for (int e = 0; e < path->event_count; e++)
        if (path->events[e].spins && sw_op_is(path->events[e].instruction->op, SW_AWAITS_TASKS))
            return false;
    return path->end != SW_PATH_ENDS && !path->stalls && !x->absent[t];
}

/* In lockstep, a lane stalls only while another of its warp spins. Under `launch`, a cluster or a cooperative
 * grid stays unstarted, as a whole, only while a block that has started does not end, or while the thread
 * that launched it spins without calling the driver (libcu++, "Execution model"). */
static bool may_stall(const sw_execution *x, int t)
{
    const sw_thread *own = &x->test->threads[t];
    bool is_lockstep = x->program->progress == SW_PROGRESS_LOCKSTEP;
    bool has_cause = !is_lockstep && own->agent.grid && spins_alone(x, x->program->submitter);
    for (int u = 0; u < x->test->thread_count; u++) {
        const sw_thread *other = &x->test->threads[u];
        bool spins = x->paths[u]->end != SW_PATH_ENDS && !x->paths[u]->stalls;
        if (!is_lockstep && start_together(x->test, t, u) && !x->paths[u]->stalls)
            return false;
        has_cause |= is_lockstep ? other->warp == own->warp && spins && !x->absent[u]
                                 : other->gpu == own->gpu && (spins || x->absent[u]);
    }
    return has_cause;
}

bool sw_execution_reach(sw_execution *x)
{
    progress p = { x, NULL, { 0 } };
    int host = x->program->submitter;
    memset(x->absent, 0, sizeof x->absent);
    x->unstarted = 0;
    x->unstarted_events = x->stuck_events = 0;
    x->count = x->first[0] = 0;
    if (host != SW_NONE && !run_tasks(x, &p))
        return false;
    if (host == SW_NONE && x->program->has_waits)
        run_to_blocks(x, &p);
    x->end = x->stuck_events ? SW_PATH_SPINS : SW_PATH_ENDS;
    for (int t = 0; t < x->test->thread_count; t++) {
        if (!x->program->has_waits)
            p.reached[t] = x->paths[t]->event_count;
        sw_path_end end = x->absent[t] ? SW_PATH_SPINS : x->paths[t]->end;
        x->end = end > x->end ? end : x->end;
        x->first[t + 1] = x->count += p.reached[t];
    }
    if (host != SW_NONE && x->first[host] < SW_MAX_EVENTS) {
        x->unstarted_events <<= x->first[host];
        x->stuck_events <<= x->first[host];
    }
    for (int t = 0; t < x->test->thread_count; t++) {
        if (x->paths[t]->stalls && !may_stall(x, t))
            return false;
        for (int e = 0; x->program->has_waits && e < p.reached[t]; e++)
            if (x->paths[t]->events[e].quorum && !fits_its_phase(&p, &x->paths[t]->events[e]))
                return false;
    }
    return true;
}

static void match_barrier(sw_execution *x, int wait)
{
    const sw_event *waiter = &x->events[wait];
    SW_EACH(e, x->arrivals & ~sw_thread_events(x, waiter->thread))
        if (x->events[e].phase == waiter->phase && sw_same_barrier(x->test, &x->events[e], waiter))
            x->awaited_by[e] |= sw_only(wait);
}

/* wait_group N covers the copies of all but the N newest committed groups of its kind; with .read, only their
 * reads. */
static void match_groups(sw_execution *x, int wait)
{
    const sw_event *waiter = &x->events[wait];
    bool is_bulk = sw_op_is(waiter->instruction->op, SW_IS_BULK);
    int commits = 0;
    for (int e = wait; e >= x->first[waiter->thread]; e--) {
        const sw_event *event = &x->events[e];
        sw_op op = event->instruction->op;
        if (sw_op_is(op, SW_IS_BULK) != is_bulk)
            continue;
        commits += sw_op_is(op, SW_COMMITS);
        if (event->is_async && event->instruction->mbarrier.base == SW_NONE && commits > waiter->number &&
            (event->role != SW_ROLE_TARGET || !waiter->instruction->reads_only))
            x->awaited_by[e] |= sw_only(wait);
    }
}

/* If a loop issues the copy again, only the first is known to be complete. */
static void match_copy(sw_execution *x, int wait)
{
    SW_EACH(e, x->async)
        if (signals(x->test, &x->events[e], &x->events[wait])) {
            SW_EACH(part, sw_step_events(x, e))
                x->awaited_by[part] |= sw_only(wait);
            return;
        }
}

void sw_execution_match_waits(sw_execution *x)
{
    for (int e = 0; e < x->count; e++) {
        int t = x->events[e].thread;
        sw_op op = x->events[e].instruction->op;
        if (!sw_op_is(op, SW_WAITS) || (x->absent[t] && e == x->first[t + 1] - 1))
            continue;
        if (sw_op_is_barrier(op))
            match_barrier(x, e);
        else if (sw_op_is(op, SW_AWAITS_GROUPS))
            match_groups(x, e);
        else
            match_copy(x, e);
    }
}
