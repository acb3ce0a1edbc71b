/* Puts one path of each thread together: matches their barriers and bulk copies, and builds the relations
 * that no choice changes. */

#include "model/axioms/axioms.h"

/* Where on thread u's path it arrives at the same phase of the barrier as event `e` of thread t does. The
 * path's length if it never does, and SW_NONE if it does not name the barrier on this path at all. */
static int matching_arrival(const sw_execution *x, int t, int e, int u)
{
    const sw_event *arrival = &x->paths[t]->events[e];
    int phase = 0, found = SW_NONE;
    for (int before = 0; before < e; before++)
        phase += sw_same_barrier(x->test, arrival, &x->paths[t]->events[before]);
    for (int other = 0; other < x->paths[u]->event_count; other++) {
        if (!sw_same_barrier(x->test, arrival, &x->paths[u]->events[other]))
            continue;
        if (phase-- == 0)
            return other;
        found = x->paths[u]->event_count;
    }
    return found;
}

static bool signals(const sw_test *test, const sw_event *copy, const sw_event *wait)
{
    int mbarrier = copy->instruction->mbarrier.base;
    return sw_event_is_async(copy) && mbarrier != SW_NONE &&
           sw_cell_of(test, mbarrier, copy->thread) ==
               sw_cell_of(test, wait->instruction->mbarrier.base, wait->thread);
}

/* The threads that event `e` of thread t waits for, when each thread u has run reached[u] events. A wait for
 * a copy that nobody has issued counts as waiting for its own thread. */
static unsigned awaited(const sw_execution *x, const int *reached, int t, int e)
{
    const sw_event *event = &x->paths[t]->events[e];
    sw_op op = event->instruction->op;
    if (op == SW_OP_MBARRIER_WAIT) {
        for (int u = 0; u < x->test->thread_count; u++)
            for (int other = 0; other < reached[u]; other++)
                if (signals(x->test, &x->paths[u]->events[other], event))
                    return 0;
        return 1U << t;
    }
    if (!sw_op_is_barrier(op) || !sw_op_is(op, SW_WAITS))
        return 0;
    unsigned named = sw_barrier_threads(x->program, event), missing = 0;
    for (int u = 0; u < x->test->thread_count; u++) {
        int arrival = matching_arrival(x, t, e, u);
        if (arrival == SW_NONE ? (named >> u & 1) : arrival >= reached[u])
            missing |= 1U << u;
    }
    return missing;
}

/* A thread's count includes the event that it stands at: it has arrived there. */
static void run_to_blocks(sw_execution *x, int *reached)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (int t = 0; t < x->test->thread_count; t++)
            for (;; reached[t]++, moved = true) {
                x->absent[t] = reached[t] ? awaited(x, reached, t, reached[t] - 1) : 0;
                if (x->absent[t] || reached[t] == x->paths[t]->event_count)
                    break;
            }
    }
}

void sw_execution_reach(sw_execution *x)
{
    int reached[SW_MAX_THREADS] = { 0 };
    if (x->program->has_waits)
        run_to_blocks(x, reached);
    x->end = SW_PATH_ENDS;
    x->count = x->first[0] = 0;
    for (int t = 0; t < x->test->thread_count; t++) {
        if (!x->program->has_waits) {
            reached[t] = x->paths[t]->event_count;
            x->absent[t] = 0;
        }
        sw_path_end end = x->absent[t] ? SW_PATH_SPINS : x->paths[t]->end;
        x->end = end > x->end ? end : x->end;
        x->first[t + 1] = x->count += reached[t];
    }
}

static void classify(sw_execution *x, int e)
{
    const sw_event *event = &x->events[e];
    sw_set self = sw_only(e);
    x->reads |= event->reads ? self : 0;
    x->writes |= event->writes ? self : 0;
    x->async |= sw_event_is_async(event) ? self : 0;
    if (sw_event_is_fence(event)) {
        x->fences |= self;
        x->sc_fences |= event->order == SW_ORDER_SC ? self : 0;
    }
    if (event->depends && (event->writes || sw_op_is_barrier(event->instruction->op)))
        x->dependent |= self;
    x->source[e] = SW_UNCHOSEN;
}

static void gather_events(sw_execution *x)
{
    x->reads = x->writes = x->fences = x->sc_fences = x->async = x->dependent = x->proxied = 0;
    for (int t = 0; t < x->test->thread_count; t++)
        for (int e = x->first[t]; e < x->first[t + 1]; e++) {
            x->events[e] = x->paths[t]->events[e - x->first[t]];
            x->events[e].depends <<= x->first[t];
            classify(x, e);
        }
    x->accesses = x->reads | x->writes;
}

static void relate(sw_set *relation, int a, int b)
{
    relation[a] |= sw_only(b);
    relation[b] |= sw_only(a);
}

static void relate_pair(sw_execution *x, int a, int b)
{
    const sw_event *one = &x->events[a], *other = &x->events[b];
    if (sw_morally_strong(x->test, one, other))
        relate(x->strong, a, b);
    if (one->cell == SW_NONE || one->cell != other->cell)
        return;
    relate(x->same_cell, a, b);
    if (one->address == other->address && one->proxy == other->proxy)
        relate(x->same_address_and_proxy, a, b);
    if (one->address != other->address || one->proxy != SW_PROXY_GENERIC || other->proxy != SW_PROXY_GENERIC)
        x->proxied |= sw_only(a) | sw_only(b);
}

static void meet_at_barrier(sw_execution *x, int wait)
{
    int t = x->events[wait].thread;
    for (int u = 0; u < x->test->thread_count; u++) {
        int arrival = u == t ? SW_NONE : matching_arrival(x, t, wait - x->first[t], u);
        if (arrival != SW_NONE)
            x->awaited_by[x->first[u] + arrival] |= sw_only(wait);
    }
}

/* wait_group N covers the copies of all but the N newest committed groups; with .read, only their reads. */
static void meet_at_group_wait(sw_execution *x, int wait)
{
    const sw_event *waiter = &x->events[wait];
    int commits = 0;
    for (int e = wait - 1; e >= x->first[waiter->thread]; e--) {
        const sw_event *event = &x->events[e];
        commits += sw_op_is(event->instruction->op, SW_COMMITS);
        if (sw_event_is_async(event) && event->instruction->mbarrier.base == SW_NONE &&
            commits > waiter->number && (event->reads || !waiter->instruction->reads_only))
            x->awaited_by[e] |= sw_only(wait);
    }
}

/* If a loop issues the copy again, only the first is known to be complete. */
static void meet_at_mbarrier(sw_execution *x, int wait)
{
    SW_EACH(read, x->async & x->reads)
        if (signals(x->test, &x->events[read], &x->events[wait])) {
            x->awaited_by[read] |= sw_only(wait);
            x->awaited_by[read + 1] |= sw_only(wait);
            return;
        }
}

static void find_meetings(sw_execution *x)
{
    for (int e = 0; e < x->count; e++) {
        int t = x->events[e].thread;
        sw_op op = x->events[e].instruction->op;
        if (x->absent[t] && e == x->first[t + 1] - 1)
            continue;
        if (op == SW_OP_BULK_WAIT)
            meet_at_group_wait(x, e);
        else if (op == SW_OP_MBARRIER_WAIT)
            meet_at_mbarrier(x, e);
        else if (sw_op_is_barrier(op) && sw_op_is(op, SW_WAITS))
            meet_at_barrier(x, e);
    }
}

/* PTX ISA 8.9.1.1: a bulk copy follows what its thread did before, and precedes only what waits for it. That
 * last step is left to the model, as completion does not carry earlier operations with it. */
static void find_fixed_order(sw_execution *x)
{
    for (int e = 0; e < x->count; e++) {
        sw_set later = sw_thread_events(x, x->events[e].thread) & ~sw_below(e + 1);
        bool is_async = sw_has(x->async, e);
        x->po[e] = is_async ? 0 : later & ~x->async;
        if (is_async)
            x->fixed_order[e] = x->events[e].reads ? sw_only(e + 1) : 0;
        else
            x->fixed_order[e] = later | x->awaited_by[e];
    }
    if (x->program->has_waits)
        sw_relation_close(x->fixed_order, sw_below(x->count));
}

void sw_execution_build(sw_execution *x)
{
    sw_set *const cleared[] = { x->same_cell,   x->same_address_and_proxy,
                                x->strong,      x->awaited_by,
                                x->release,     x->acquire,
                                x->must_pair,   x->rf,
                                x->chosen,      x->fr,
                                x->observation, x->sync,
                                x->cause };
    for (size_t i = 0; i < SW_COUNT(cleared); i++)
        sw_relation_clear(cleared[i], x->count);
    x->releases = x->last = x->pinned = x->unfounded = 0;
    gather_events(x);
    SW_EACH(a, x->accesses | x->fences)
        SW_EACH(b, (x->accesses | x->fences) & sw_below(a))
            relate_pair(x, a, b);
    if (x->program->has_waits)
        find_meetings(x);
    find_fixed_order(x);
    x->program->model->prepare(x);
}

static bool precedes(const sw_execution *x, int a, int b)
{
    bool read_matters = sw_has(x->reads, a) && sw_has(x->writes, b);
    return sw_has(read_matters ? sw_caused_by_read(x, a) : x->cause[a], b);
}

bool sw_execution_race(const sw_execution *x, int *a, int *b)
{
    if (!x->program->model->has_races)
        return false;
    SW_EACH(write, x->writes)
        SW_EACH(other, x->same_cell[write] & ~x->strong[write])
            if (!precedes(x, write, other) && !precedes(x, other, write)) {
                *a = write;
                *b = other;
                return true;
            }
    return false;
}
