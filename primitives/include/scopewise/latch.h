#ifndef SCOPEWISE_LATCH_H
#define SCOPEWISE_LATCH_H

/* A count that goes down to zero once. Every count-down happens before the end of every wait that succeeds,
 * if each one's scope includes the other's thread. */

#include <scopewise/wait.h>
#include <scopewise/warp.h>

typedef struct {
    sw_u32 count;
} sw_latch;

/* clang-format off */
#define SW_LATCH_INIT(count) { (count) }
/* clang-format on */

/* A plain store: a barrier must follow before others use the latch. */
SW_FUNCTION void sw_latch_init(sw_latch *latch, sw_u32 count)
{
    latch->count = count;
}

/* `count` must not be more than what is left. */
SW_FUNCTION void sw_latch_count_down(sw_latch *latch, sw_u32 count, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(latch, scope);
    SW_IMPL_REQUIRE(sw_atomic_load_u32(&latch->count, SW_RELAXED, scope) >= count,
                    "the count would go below zero.");
    sw_reduce_add_u32(&latch->count, 0 - count, SW_RELEASE, scope);
}

/* Lanes that arrive together make one update, unless updates are cheap or few. */
SW_FUNCTION bool sw_impl_latch_is_busy(const sw_latch *latch)
{
    return !sw_is_shared(latch) && sw_grid_threads() > 128 && sw_block_threads() > 1;
}

/* Counts down by one. */
SW_FUNCTION void sw_latch_arrive(sw_latch *latch, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(latch, scope);
    sw_u32 count = 1;
    if (sw_impl_latch_is_busy(latch)) {
        sw_impl_party party = sw_impl_party_at(latch);
        sw_warp_sync(party.lanes);
        count = party.rank == 0 ? party.size : 0;
    }
    if (count > 0)
        sw_latch_count_down(latch, count, scope);
}

/* Whether the count has reached zero. Looks at least once, and fails only after `ns`. */
SW_FUNCTION bool sw_latch_wait_for(const sw_latch *latch, sw_u64 ns, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(latch, scope);
    sw_impl_waiter waiter = sw_impl_waiter_make(ns);
    for (;;) {
        sw_u32 left = sw_atomic_load_u32(&latch->count, SW_ACQUIRE, scope);
        if (left == 0)
            return true;
        /* Polls share a queue with the arrivals, and it passes about a warp a nanosecond. */
        if (!sw_impl_waiter_poll(&waiter, left < 2048 ? 0 : SW_IMPL_MIN(left / 32, 16384)))
            return false;
    }
}

SW_FUNCTION bool sw_latch_try_wait(const sw_latch *latch, sw_scope scope)
{
    return sw_latch_wait_for(latch, 0, scope);
}

SW_FUNCTION void sw_latch_wait(const sw_latch *latch, sw_scope scope)
{
    (void)sw_latch_wait_for(latch, SW_FOREVER, scope);
}

/* An arrival that learns how many are still to come, and sleeps about as long as they will take. A first poll
 * would only hold them up. */
SW_FUNCTION void sw_impl_latch_arrive_and_sleep(sw_latch *latch, sw_scope scope)
{
    sw_impl_party party = sw_impl_party_at(latch);
    sw_u32 left = 0;
    sw_warp_sync(party.lanes);
    if (party.rank == 0)
        left = sw_atomic_add_u32(&latch->count, 0 - party.size, SW_RELEASE, scope);
    left = sw_warp_shuffle_u32(party.lanes, left, party.leader);
    SW_IMPL_REQUIRE(left >= party.size, "the count would go below zero.");
    if (left > 2048)
        sw_sleep_ns(SW_IMPL_MIN(sw_grid_threads() > 65536 ? left / 40 : left / 64, 16384));
}

/* The first poll stands apart, since a loop has a cost of its own. */
SW_FUNCTION bool sw_impl_latch_poll_eagerly(const sw_latch *latch, sw_scope scope)
{
    if (sw_atomic_load_u32(&latch->count, SW_ACQUIRE, scope) == 0)
        return true;
    SW_IMPL_ROLLED
    for (sw_u32 poll = 0; poll < SW_IMPL_EAGER_POLLS; poll++)
        if (sw_atomic_load_u32(&latch->count, SW_ACQUIRE, scope) == 0)
            return true;
    return false;
}

SW_FUNCTION void sw_latch_arrive_and_wait(sw_latch *latch, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(latch, scope);
    if (SW_BACKEND_CUDA && !sw_impl_latch_is_busy(latch))
        sw_latch_count_down(latch, 1, scope);
    else if (!SW_BACKEND_CUDA || sw_grid_threads() <= 2048)
        sw_latch_arrive(latch, scope);
    else
        sw_impl_latch_arrive_and_sleep(latch, scope);
    if (!sw_is_shared(latch) || !sw_impl_latch_poll_eagerly(latch, scope))
        sw_latch_wait(latch, scope);
}

#endif
