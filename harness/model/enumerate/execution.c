/* Puts one path of each thread together: builds the relations
 * that no choice changes. */

#include "model/axioms/axioms.h"
#include "model/enumerate/tasks.h"
#include "model/enumerate/waits.h"

static void classify(sw_execution *x, int e)
{
    const sw_event *event = &x->events[e];
    sw_op op = event->instruction->op;
    sw_set self = sw_only(e);
    x->reads |= event->reads ? self : 0;
    x->writes |= event->writes ? self : 0;
    x->async |= event->is_async ? self : 0;
    x->arrivals |= sw_op_is(op, SW_ARRIVES) ? self : 0;
    x->mbarriers |= event->is_mbarrier ? self : 0;
    x->split |= event->size < event->unit_size ? self : 0;
    x->restricted |= event->role == SW_ROLE_COMPLETION || sw_op_is(op, SW_IS_RESTRICTED_FENCE) ? self : 0;
    if (event->is_fence) {
        x->fences |= self;
        x->sc_fences |= event->order == SW_ORDER_SC ? self : 0;
    }
    if (event->depends && (event->writes || sw_op_is_barrier(op)))
        x->dependent |= self;
    x->source[e] = sw_has(x->unstarted_events, e) ? SW_INITIAL : SW_UNCHOSEN; /* so that a guard is decided */
}

static void gather_events(sw_execution *x)
{
    x->arrivals = x->mbarriers = x->restricted = x->split = 0;
    x->reads = x->writes = x->fences = x->sc_fences = x->async = x->dependent = x->proxied = 0;
    for (int t = 0; t < x->test->thread_count; t++)
        for (int e = x->first[t]; e < x->first[t + 1]; e++) {
            x->events[e] = x->paths[t]->events[e - x->first[t]];
            x->events[e].depends <<= x->first[t];
            if (sw_has(x->unstarted_events, e)) {
                x->events[e].reads = x->events[e].writes = x->events[e].spins = false;
                x->events[e].cell = SW_NONE;
            }
            classify(x, e);
        }
    x->accesses = x->reads | x->writes;
    SW_EACH(e, x->split ? sw_below(x->count) : 0) {
        x->parts[e] = sw_only(e);
        SW_EACH(other, sw_has(x->split, e) ? sw_step_events(x, e) : 0)
            if (x->events[other].role == x->events[e].role && x->events[other].unit == x->events[e].unit)
                x->parts[e] |= sw_only(other);
    }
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

/* What follows `e` within its own instruction: the next role, though a multicast's completions each follow
 * only the writes to their own block. An arrival for cp.async follows its thread's earlier copies. */
static sw_set later_parts(const sw_execution *x, int e, sw_set later)
{
    const sw_event *event = &x->events[e];
    sw_set found = 0;
    SW_EACH(other, sw_step_events(x, e) & ~sw_below(e + 1))
        if (x->events[other].role > event->role &&
            (event->role != SW_ROLE_TARGET || !event->is_async ||
             sw_cell_copy(x->events[other].cell) == sw_cell_copy(event->cell)))
            found |= sw_only(other);
    SW_EACH(other, event->instruction->op == SW_OP_ASYNC_COPY ? later & x->async : 0)
        if (x->events[other].instruction->address.base == SW_NONE)
            found |= sw_only(other);
    return found;
}

/* PTX ISA 8.9.1.1: an asynchronous operation follows what its thread did before, and precedes only what waits
 * for it. That last step is left to the model, as completion does not carry earlier operations with
 * it. 8.2.4: the elements of a vector are in no order. "barrier.cluster": a relaxed arrival orders nothing.
 */
static void find_fixed_order(sw_execution *x)
{
    for (int e = 0; e < x->count; e++) {
        sw_set step = sw_step_events(x, e),
               later = sw_thread_events(x, x->events[e].thread) & ~sw_below(e) & ~step;
        bool is_async = sw_has(x->async, e);
        x->po[e] = is_async ? 0 : later & ~x->async;
        x->fixed_order[e] = step != sw_only(e) ? later_parts(x, e, later) : 0;
        if (!is_async)
            x->fixed_order[e] |=
                later | (x->events[e].instruction->order == SW_ORDER_RELAXED ? 0 : x->awaited_by[e]);
    }
    if (x->program->submitter != SW_NONE)
        sw_execution_order_tasks(x);
    else if (x->program->has_waits)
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
                                x->cause,       x->api_order };
    for (size_t i = 0; i < SW_COUNT(cleared); i++)
        sw_relation_clear(cleared[i], x->count);
    x->gates = x->releases = x->last = x->pinned = x->unfounded = 0;
    gather_events(x);
    SW_EACH(a, x->accesses | x->fences)
        SW_EACH(b, (x->accesses | x->fences) & sw_below(a))
            relate_pair(x, a, b);
    if (x->program->has_waits)
        sw_execution_match_waits(x);
    find_fixed_order(x);
    x->program->model->prepare(x);
}
