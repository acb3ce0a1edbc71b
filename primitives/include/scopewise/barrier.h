#ifndef SCOPEWISE_BARRIER_H
#define SCOPEWISE_BARRIER_H

/* A reusable barrier for any fixed number of arrivals, split into arrive and wait. Every arrival of a phase
 * happens before the end of every wait for it. All calls on one barrier give the same scope, which includes
 * all its threads. A thread must wait for a phase before it arrives in the next, and must not arrive twice
 * without waiting. The threads must be able to run at the same time: see sw_can_sync(). */

#include <scopewise/wait.h>
#include <scopewise/warp.h>

typedef struct {
    sw_u64 impl_arrivals; /* never reset, so the last arrival itself ends a phase */
    sw_u32 impl_expected;
} sw_barrier;

/* What an arrival returns and a wait takes. */
typedef struct {
    sw_u64 impl_phase;
} sw_barrier_token;

/* clang-format off */
#define SW_BARRIER_INIT(expected) { 0, (expected) }
/* clang-format on */

/* A block's barrier in its own shared memory is an mbarrier where there are any. */
SW_FUNCTION bool sw_impl_barrier_in_hardware(const sw_barrier *barrier, sw_scope scope)
{
    return SW_IMPL_HAS_MBARRIER && scope <= SW_BLOCK && sw_is_shared(barrier);
}

/* `expected` is at least 1, and at block scope below 2^20. Another barrier must follow before others use
 * this. */
SW_FUNCTION void sw_barrier_init(sw_barrier *barrier, sw_u32 expected, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(barrier, scope);
    SW_IMPL_REQUIRE(expected > 0 && (scope > SW_BLOCK || expected < 1u << 20),
                    "a barrier expects at least one arrival, and at block scope fewer than 2^20.");
    barrier->impl_expected = expected;
    if (!sw_impl_barrier_in_hardware(barrier, scope))
        barrier->impl_arrivals = 0;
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
    barrier->impl_expected = 0;
}

SW_FUNCTION sw_barrier_token sw_barrier_arrive(sw_barrier *barrier, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(barrier, scope);
    SW_IMPL_REQUIRE(barrier->impl_expected > 0, "the barrier is not initialised.");
    sw_barrier_token token;
#if SW_IMPL_HAS_MBARRIER
    if (sw_impl_barrier_in_hardware(barrier, scope)) {
        sw_impl_mbarrier_arrive(token.impl_phase, barrier);
        return token;
    }
#endif
    /* Lanes that arrive together make one update. The token is the count that ends their phase. */
    sw_u32 expected = barrier->impl_expected;
    sw_impl_party party = sw_impl_party_at(barrier);
    sw_warp_sync(party.lanes);
    sw_u64 before =
        party.rank == 0 ? sw_atomic_add_u64(&barrier->impl_arrivals, party.size, SW_RELEASE, scope) : 0;
    before = sw_warp_shuffle_u64(party.lanes, before, party.leader);
    token.impl_phase = before - before % expected + expected;
    return token;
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
            sw_impl_mbarrier_test(done, barrier, token.impl_phase);
        while (!done && sw_impl_waiter_sleep(&waiter, 0));
        return done != 0;
    }
#endif
    for (;;) {
        sw_u64 arrivals = sw_atomic_load_u64(&barrier->impl_arrivals, SW_ACQUIRE, scope);
        if (arrivals >= token.impl_phase)
            return true;
        if (!sw_impl_waiter_await_arrivals(&waiter, token.impl_phase - arrivals))
            return false;
    }
}

SW_FUNCTION void sw_barrier_wait(sw_barrier *barrier, sw_barrier_token token, sw_scope scope)
{
    (void)sw_barrier_wait_for(barrier, token, SW_FOREVER, scope);
}

SW_FUNCTION void sw_barrier_arrive_and_wait(sw_barrier *barrier, sw_scope scope)
{
    sw_barrier_wait(barrier, sw_barrier_arrive(barrier, scope), scope);
}

#endif
