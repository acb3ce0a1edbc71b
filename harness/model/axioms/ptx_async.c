#include "model/axioms/ptx_async.h"

static bool in_scope(const sw_execution *x, int a, int b)
{
    return sw_events_in_scope(x->test, &x->events[a], &x->events[b]);
}

/* 8.9.4 on an mbarrier. Any arrival passes on what it has observed, but the one that releases and the wait
 * that acquires must include each other, as must the first and last operations of their patterns. */
static sw_set sync_in_scope(const sw_execution *x, int first)
{
    sw_set found = 0;
    SW_EACH(write, x->release[first])
        SW_EACH(read, x->observation[write])
            if (!sw_has(x->mbarriers, write) || in_scope(x, write, read))
                SW_EACH(last, x->acquire[read] & x->sync[first])
                    found |= in_scope(x, first, last) ? sw_only(last) : 0;
    return found;
}

/* "barrier.cluster": a fence before a relaxed arrival releases to the waits that it includes. */
static sw_set sync_by_arrival(const sw_execution *x, int fence)
{
    sw_set found = 0;
    SW_EACH(wait, sw_image(x->awaited_by, x->po[fence] & x->arrivals) & ~x->fixed_order[fence])
        found |= sw_event_reaches(x->test, &x->events[fence], x->events[wait].thread) ? sw_only(wait) : 0;
    return found;
}

static bool is_in_space(const sw_execution *x, sw_state_space space, int thread, const sw_event *access)
{
    return sw_space_covers(x->test, space, thread, access->location, sw_cell_copy(access->cell));
}

/* "membar/fence": whether a restricted fence applies to the access. */
static bool applies_to(const sw_execution *x, const sw_event *fence, const sw_event *access)
{
    const sw_instruction *instruction = fence->instruction;
    if (instruction->op == SW_OP_INIT_FENCE)
        return access->instruction->op == SW_OP_MBARRIER_INIT && access->thread == fence->thread;
    if (!sw_op_is(instruction->op, SW_USES_TENSORMAP))
        return is_in_space(x, fence->order == SW_ORDER_RELEASE ? SW_IN_SHARED : SW_IN_SHARED_CLUSTER,
                           fence->thread, access);
    sw_address named = instruction->address.base != SW_NONE ? instruction->address : instruction->source;
    return x->test->locations[access->location].object == SW_OBJECT_TENSORMAP &&
           (named.base == SW_NONE || named.base == access->location);
}

/* What a restricted fence or a completion orders. 8.9.1.1: for a completion, that is only its own operations.
 * Proxy fences are let through, so that the way between two accesses can be followed. */
static sw_set ordered_by(const sw_execution *x, int e)
{
    if (sw_has(x->async, e))
        return sw_only(e) | sw_preimage(x->fixed_order, x->async, sw_only(e));
    sw_set found = sw_only(e);
    for (int other = 0; other < x->count; other++) {
        const sw_event *event = &x->events[other];
        if (event->cell != SW_NONE
                ? applies_to(x, &x->events[e], event)
                : sw_op_is(event->instruction->op, SW_IS_PROXY_FENCE) || sw_has(x->restricted, other))
            found |= sw_only(other);
    }
    return found;
}

/* Put each of `from` before each of `to`, and nothing that is merely before them. Says whether that is news.
 */
static bool order_only(sw_execution *x, sw_set from, sw_set to)
{
    bool changed = false;
    SW_EACH(e, from) {
        changed |= (to & ~x->base[e]) != 0;
        x->base[e] |= to;
    }
    return changed;
}

static bool add_restricted_sync(sw_execution *x, int first, sw_set lasts)
{
    sw_set from = sw_only(first), to = 0;
    from |=
        sw_preimage(x->base, sw_has(x->restricted, first) ? ordered_by(x, first) : sw_below(x->count), from);
    SW_EACH(last, lasts)
        to |= sw_only(last) |
              (x->base[last] & (sw_has(x->restricted, last) ? ordered_by(x, last) : ~(sw_set)0));
    return order_only(x, from, to);
}

void sw_derive_partial_base(sw_execution *x)
{
    sw_relation restricted;
    SW_EACH(first, x->releases) {
        if (x->release[first] & x->mbarriers)
            x->sync[first] = sync_in_scope(x, first);
        if (sw_has(x->fences, first))
            x->sync[first] |= sync_by_arrival(x, first);
        restricted[first] = x->sync[first] & (sw_has(x->restricted, first) ? ~(sw_set)0 : x->restricted);
        x->sync[first] &= ~restricted[first];
    }
    sw_derive_base(x);
    /* Only through a restricted fence can one of these steps lead on to another. */
    for (bool changed = true; changed; changed &= (x->restricted & x->fences) != 0) {
        changed = false;
        SW_EACH(copy, x->async)
            changed |=
                order_only(x, sw_only(copy), x->awaited_by[copy] | sw_image(x->base, x->awaited_by[copy]));
        SW_EACH(first, x->releases)
            changed |= restricted[first] && add_restricted_sync(x, first, restricted[first]);
    }
    SW_EACH(first, x->releases)
        x->sync[first] |= restricted[first];
}

static bool same_block(const sw_execution *x, int a, int b)
{
    return sw_scope_includes(x->test, SW_SCOPE_CTA, x->events[a].thread, x->events[b].thread);
}

/* The fences among `among` that lead into the proxy of `access`, or out of it: those in its block, or in the
 * block whose shared memory it uses. An alias fence may be anywhere. */
static sw_set proxy_fences(const sw_execution *x, sw_set among, sw_proxy proxy, int access)
{
    const sw_event *used = &x->events[access];
    bool is_shared = sw_place_is_shared(x->test->locations[used->location].place);
    sw_set fences = 0;
    SW_EACH(e, among & ~x->accesses) {
        const sw_event *fence = &x->events[e];
        bool is_near = proxy == SW_PROXY_ALIAS || same_block(x, e, access) ||
                       (proxy == SW_PROXY_ASYNC && is_shared &&
                        x->test->threads[fence->thread].cta == sw_cell_copy(used->cell));
        bool applies = sw_op_is(fence->instruction->op, SW_IS_PROXY_FENCE)
                           ? is_in_space(x, fence->instruction->space, fence->thread, used)
                           : fence->order == SW_ORDER_ACQUIRE && applies_to(x, fence, used);
        if (fence->instruction->proxy == proxy && is_near && applies)
            fences |= sw_only(e);
    }
    return fences;
}

/* PTX ISA 8.9.4: API synchronization is part of proxy-preserved base causality order. An access leaves its
 * proxy when its kernel ends. */
static sw_set after_own_task(const sw_execution *x, int access)
{
    return x->api_order[access] | sw_image(x->base, x->api_order[access]);
}

/* It enters a proxy when its kernel starts, or when griddepcontrol.wait makes the earlier one's work visible.
 * The host and the copy engines have only the generic proxy, and any task or wait serves between aliases.
 * Says whether one of `among` does that for the access. */
static bool passes_boundary(const sw_execution *x, sw_set among, int access)
{
    const sw_event *used = &x->events[access];
    bool on_host = sw_thread_is_host(&x->test->threads[used->thread]);
    SW_EACH(e, x->program->submitter == SW_NONE ? 0 : among) {
        bool is_awaited = sw_preimage(x->api_order, among | x->accesses, sw_only(e)) != 0;
        bool serves = x->events[e].instruction->op == SW_OP_GRID_WAIT
                          ? is_awaited && same_block(x, e, access) && used->proxy != SW_PROXY_NON_COHERENT
                          : sw_op_is(x->events[e].instruction->op, SW_IS_API) &&
                                (on_host || sw_has(x->api_order[e], access));
        if (serves && (e == access || sw_has(x->base[e], access)))
            return true;
    }
    return false;
}

/* An edited tensor map is released at a scope that includes its user, and then acquired in the user's block
 * at one that includes the editor. */
static sw_set after_tensormap_fences(const sw_execution *x, sw_set after, int to)
{
    sw_set found = 0;
    SW_EACH(release, after & x->restricted & x->fences & x->releases)
        if (sw_op_is(x->events[release].instruction->op, SW_USES_TENSORMAP) &&
            applies_to(x, &x->events[release], &x->events[to]))
            SW_EACH(acquire, proxy_fences(x, x->base[release], SW_PROXY_TENSORMAP, to))
                found |= in_scope(x, release, acquire) ? x->base[acquire] : 0;
    return found;
}

/* 8.9.5, proxy-preserved base causality order. The way must leave the first's proxy by a fence, pass an alias
 * fence if the addresses differ, and enter the second's proxy by a fence, in that order (8.6; the order and
 * the block are those of NVlabs/mixedproxy). An asynchronous operation precedes only what has seen it
 * complete, and completion is such a fence ("Async Proxy"). */
sw_proxy sw_missing_proxy_fence(const sw_execution *x, int from, int to)
{
    sw_proxy leaves = x->events[from].proxy, enters = x->events[to].proxy;
    if (sw_has(x->same_address_and_proxy[from], to) &&
        (leaves == SW_PROXY_GENERIC || same_block(x, from, to)))
        return SW_PROXY_GENERIC;
    sw_set after = x->base[from];
    if (leaves != SW_PROXY_GENERIC && !sw_has(x->async, from))
        after = sw_image(x->base, proxy_fences(x, after, leaves, from)) | after_own_task(x, from);
    if (!sw_has(after, to))
        return leaves;
    if (enters != SW_PROXY_TENSORMAP && passes_boundary(x, after, to))
        return SW_PROXY_GENERIC;
    if (x->events[from].address != x->events[to].address)
        after = sw_image(x->base, proxy_fences(x, after, SW_PROXY_ALIAS, from));
    if (!sw_has(after, to))
        return SW_PROXY_ALIAS;
    if (enters == SW_PROXY_TENSORMAP) /* the end of a task releases it, but no start acquires it */
        after = after_tensormap_fences(x, after, to) |
                sw_image(x->base, proxy_fences(x, after_own_task(x, from), enters, to));
    else if (enters != SW_PROXY_GENERIC)
        after = sw_image(x->base, proxy_fences(x, after, enters, to));
    return sw_has(after, to) ? SW_PROXY_GENERIC : enters;
}
