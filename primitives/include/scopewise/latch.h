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

/* Counts down by one. Lanes that arrive together make one update, unless updates are cheap or few. */
SW_FUNCTION void sw_latch_arrive(sw_latch *latch, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(latch, scope);
    sw_u32 count = 1;
    if (!sw_is_shared(latch) && sw_grid_threads() > 128) {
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

SW_FUNCTION void sw_latch_arrive_and_wait(sw_latch *latch, sw_scope scope)
{
    sw_latch_arrive(latch, scope);
    sw_latch_wait(latch, scope);
}

#endif
