#ifndef SCOPEWISE_BARRIER_H
#define SCOPEWISE_BARRIER_H

/* A reusable barrier for a fixed set of threads, split into arrive and wait. Every arrival of a phase happens
 * before the end of every wait for it. Each thread arrives once in every phase, and waits for it before it
 * arrives in the next. All calls on one barrier give the same scope, which includes all its threads. The
 * threads must be able to run at the same time: see sw_can_sync(). */

#include <scopewise/wait.h>
#include <scopewise/warp.h>

/* The low half of the state is the number of threads. The high half counts arrivals from that far below 2^31,
 * so the last arrival itself flips the top bit and ends the phase. Setting the count back then overlaps with
 * the next phase. */
typedef struct {
    sw_u64 impl_state, impl_gap[15];
    sw_u64 impl_copy; /* in another cache line, for a crowd to poll without holding up the arrivals */
} sw_barrier;

/* What an arrival returns and a wait takes. */
typedef struct {
    sw_u64 impl_state; /* before the arrival */
    sw_u32 impl_last;  /* its top bit is set if the arrival ended the phase */
} sw_barrier_token;

#define SW_IMPL_BARRIER_START(expected) ((0x80000000ull - (expected)) << 32)
/* clang-format off */
#define SW_BARRIER_INIT(expected) { SW_IMPL_BARRIER_START(expected) + (expected), { 0 }, 0 }
/* clang-format on */

/* A block's barrier in its own shared memory is an mbarrier where there are any. */
SW_FUNCTION bool sw_impl_barrier_in_hardware(const sw_barrier *barrier, sw_scope scope)
{
    return SW_IMPL_HAS_MBARRIER && scope <= SW_BLOCK && sw_is_shared(barrier);
}

/* From about this many threads the copy saves more than its extra hop costs. */
SW_FUNCTION bool sw_impl_barrier_crowded(sw_u64 state)
{
    return (sw_u32)state > (SW_BACKEND_HOST ? 16u : 65536u);
}

/* `expected` is 1 to 2^30, and at block scope below 2^20. Another barrier must follow before others use
 * this. */
SW_FUNCTION void sw_barrier_init(sw_barrier *barrier, sw_u32 expected, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(barrier, scope);
    SW_IMPL_REQUIRE(expected > 0 && expected <= (scope <= SW_BLOCK ? (1u << 20) - 1 : 1u << 30),
                    "a barrier expects 1 to 2^30 threads, and at block scope fewer than 2^20.");
    barrier->impl_copy = 0;
    if (!sw_impl_barrier_in_hardware(barrier, scope))
        barrier->impl_state = SW_IMPL_BARRIER_START(expected) + expected;
#if SW_IMPL_HAS_MBARRIER
    else
        sw_impl_mbarrier_init(barrier, expected);
#endif
}

/* Needed only before a kernel uses the shared memory of a barrier for something else (PTX ISA,
 * mbarrier.inval). */
SW_FUNCTION void sw_barrier_destroy(sw_barrier *barrier, sw_scope scope)
{
#if SW_IMPL_HAS_MBARRIER
    if (sw_impl_barrier_in_hardware(barrier, scope))
        sw_impl_mbarrier_destroy(barrier);
#endif
    (void)scope;
    (void)barrier;
}

SW_FUNCTION sw_barrier_token sw_impl_barrier_token(sw_u64 before, sw_u32 arrivals)
{
    sw_u32 count = (sw_u32)(before >> 32);
    sw_barrier_token token = { before, count ^ (count + arrivals) };
    return token;
}

/* The last arrival sets the count back. In a crowd it must then call sw_impl_barrier_announce(). */
SW_FUNCTION sw_barrier_token sw_impl_barrier_count(sw_barrier *barrier, sw_u32 arrivals, sw_scope scope)
{
    sw_barrier_token token = sw_impl_barrier_token(
        sw_atomic_add_u64(&barrier->impl_state, (sw_u64)arrivals << 32, SW_ACQ_REL, scope), arrivals);
    SW_IMPL_REQUIRE((sw_u32)token.impl_state > 0, "the barrier is not initialised.");
    if (token.impl_last >> 31)
        sw_reduce_add_u64(&barrier->impl_state, SW_IMPL_BARRIER_START((sw_u32)token.impl_state), SW_RELAXED,
                          scope);
    return token;
}

SW_FUNCTION void sw_impl_barrier_announce(sw_barrier *barrier, sw_barrier_token token, sw_scope scope)
{
    if ((token.impl_last >> 31) && sw_impl_barrier_crowded(token.impl_state))
        sw_atomic_store_u64(&barrier->impl_copy, ~token.impl_state, SW_RELEASE, scope);
}

SW_FUNCTION sw_barrier_token sw_impl_barrier_add(sw_barrier *barrier, sw_u32 arrivals, sw_scope scope)
{
    sw_barrier_token token = sw_impl_barrier_count(barrier, arrivals, scope);
    sw_impl_barrier_announce(barrier, token, scope);
    return token;
}

SW_FUNCTION sw_barrier_token sw_barrier_arrive(sw_barrier *barrier, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(barrier, scope);
    sw_barrier_token token = { 0, 0 };
#if SW_IMPL_HAS_MBARRIER
    if (sw_impl_barrier_in_hardware(barrier, scope)) {
        sw_impl_mbarrier_arrive(token.impl_state, barrier);
        return token;
    }
#endif
    bool one_warp = sw_block_threads() > 1 && sw_block_warps() == 1;
    if (sw_grid_threads() <= 8192 && !one_warp)
        return sw_impl_barrier_add(barrier, 1, scope);

    /* Lanes that arrive together make one update, and the warp's syncs pass its order on. That spares a large
     * grid most of its atomics, and the last warp its poll. In other launches it has measured slower. */
    sw_impl_party party = sw_impl_party_at(barrier);
    sw_warp_sync(party.lanes);
    if (party.rank == 0)
        token = sw_impl_barrier_add(barrier, party.size, scope);
    sw_warp_sync(party.lanes);
    return sw_impl_barrier_token(sw_warp_shuffle_u64(party.lanes, token.impl_state, party.leader),
                                 party.size);
}

SW_FUNCTION bool sw_impl_barrier_poll(const sw_u64 *state, sw_barrier_token token, sw_impl_waiter *waiter,
                                      sw_u32 pause_ns, sw_scope scope)
{
    while ((sw_atomic_load_u64(state, SW_ACQUIRE, scope) ^ token.impl_state) >> 63 == 0)
        if (!sw_impl_waiter_poll(waiter, pause_ns))
            return false;
    return true;
}

/* Whether the token's phase has ended. Looks at least once, and fails only after `ns`; the caller may then
 * wait again. */
SW_FUNCTION bool sw_barrier_wait_for(sw_barrier *barrier, sw_barrier_token token, sw_u64 ns, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(barrier, scope);
    sw_impl_waiter waiter = sw_impl_waiter_make(ns);
#if SW_IMPL_HAS_MBARRIER
    if (sw_impl_barrier_in_hardware(barrier, scope)) {
        sw_u32 done;
        do
            sw_impl_mbarrier_test(done, barrier, token.impl_state);
        while (!done && sw_impl_waiter_sleep(&waiter, 0));
        return done != 0;
    }
#endif
    if (token.impl_last >> 31)
        return true;
    if (sw_impl_barrier_crowded(token.impl_state))
        return sw_impl_barrier_poll(&barrier->impl_copy, token, &waiter, 500, scope);
    return sw_impl_barrier_poll(&barrier->impl_state, token, &waiter, 0, scope);
}

SW_FUNCTION void sw_barrier_wait(sw_barrier *barrier, sw_barrier_token token, sw_scope scope)
{
    (void)sw_barrier_wait_for(barrier, token, SW_FOREVER, scope);
}

/* Polls share a queue with the arrivals. So while many are still to come, it first sleeps about as long as
 * they will take. */
SW_FUNCTION void sw_barrier_arrive_and_wait(sw_barrier *barrier, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(barrier, scope);
    /* A small grid waits only for the latency of its instructions. It can be part of a crowd only with other
     * grids, and then goes the usual way. */
    sw_barrier_token token;
    if (scope > SW_BLOCK && sw_grid_threads() <= 8192) {
        token = sw_impl_barrier_count(barrier, 1, scope);
        if (!sw_impl_barrier_crowded(token.impl_state)) {
            sw_impl_waiter waiter = sw_impl_waiter_make(SW_FOREVER);
            if (!(token.impl_last >> 31) || sw_block_threads() > 1) /* which keeps the last warp together */
                (void)sw_impl_barrier_poll(&barrier->impl_state, token, &waiter, 0, scope);
            return;
        }
        sw_impl_barrier_announce(barrier, token, scope);
    } else {
        token = sw_barrier_arrive(barrier, scope);
    }
    if (!SW_BACKEND_HOST && scope > SW_BLOCK && (sw_u32)token.impl_state > 8192) {
        sw_u32 left = 0x80000000u - ((sw_u32)(token.impl_state >> 32) & 0x7fffffffu);
        if (left > 2048)
            sw_sleep_ns(SW_IMPL_MIN(left / (sw_impl_barrier_crowded(token.impl_state) ? 32 : 64), 16384));
    }
    sw_barrier_wait(barrier, token, scope);
}

#endif
