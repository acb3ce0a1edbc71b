#ifndef SCOPEWISE_WAIT_H
#define SCOPEWISE_WAIT_H

/* Waiting for a word to change. Waiters poll and sleep, for longer the longer they have waited. */

#include <scopewise/atomic.h>
#include <scopewise/clock.h>
#include <scopewise/identity.h>

/* Define as a number of nanoseconds to make any wait without a limit of its own an error once it has lasted
 * that long. For tests: it turns a hang into a message. */
#ifndef SW_WAIT_LIMIT_NS
#define SW_WAIT_LIMIT_NS SW_FOREVER
#endif

/* A wait that is likely to be short first makes this many polls, in a loop with nothing else in it. */
#define SW_IMPL_EAGER_POLLS (SW_BACKEND_HOST ? 1u : 32u)
#if SW_BACKEND_HOST
#define SW_IMPL_ROLLED
#else
#define SW_IMPL_ROLLED _Pragma("unroll 1")
#endif

#define SW_IMPL_LONGEST_SLEEP_NS (SW_BACKEND_HOST ? 1000000u : 250000u)

typedef struct {
    sw_u64 limit, start;
    sw_u32 polls, backoff;
} sw_impl_waiter;

SW_FUNCTION sw_impl_waiter sw_impl_waiter_make(sw_u64 limit_ns)
{
    sw_impl_waiter waiter = { limit_ns, 0, 0, 0 };
    return waiter;
}

/* After a failed poll: sleeps about `ns`, or returns false if the time is up. The clock is read only by waits
 * that have a limit, and only once they have failed. */
SW_FUNCTION bool sw_impl_waiter_sleep(sw_impl_waiter *waiter, sw_u32 ns)
{
    sw_u64 limit = waiter->limit == SW_FOREVER ? (sw_u64)(SW_WAIT_LIMIT_NS) : waiter->limit;
    if (limit != SW_FOREVER) {
        sw_u64 now = sw_clock_ns();
        waiter->start = waiter->polls ? waiter->start : now;
        sw_u64 spent = now > waiter->start ? now - waiter->start : 0;
        if (spent >= limit) {
            if (waiter->limit == SW_FOREVER)
                SW_ON_ERROR("wait", "a wait lasted longer than SW_WAIT_LIMIT_NS.");
            return false;
        }
        ns = (sw_u32)SW_IMPL_MIN(limit - spent, ns);
    }
    waiter->polls += waiter->polls != ~0u;
    if (ns > 0)
        sw_sleep_ns(ns);
    else
        sw_pause();
    return true;
}

/* For a wait whose length is known to be at least `expected_ns`. The sleep grows slowly, since the waiter is
 * on the critical path once the word changes. */
SW_FUNCTION bool sw_impl_waiter_poll(sw_impl_waiter *waiter, sw_u32 expected_ns)
{
    if (waiter->polls >= (SW_BACKEND_HOST ? 16 : 64))
        waiter->backoff = SW_IMPL_MIN(waiter->backoff + waiter->backoff / 16 + 4, SW_IMPL_LONGEST_SLEEP_NS);
    return sw_impl_waiter_sleep(
        waiter, SW_IMPL_MIN(SW_IMPL_MAX(waiter->backoff, expected_ns), SW_IMPL_LONGEST_SLEEP_NS));
}

/* For a contest that any waiter may win. Each poll slows the holder, so after a few the sleep grows until all
 * the warps of the scope together poll at a rate that memory bears easily. It is random, so that someone is
 * always about to look. */
SW_FUNCTION bool sw_impl_waiter_contend(sw_impl_waiter *waiter, sw_scope scope)
{
    sw_u32 longest = SW_IMPL_LONGEST_SLEEP_NS / 4; /* where the rivals cannot be counted */
    if (!SW_BACKEND_HOST && scope <= SW_BLOCK) /* fewer warps than 16 leave the holder enough of the time */
        longest = sw_block_threads() / 512 * 2048;
    else if (!SW_BACKEND_HOST && scope != SW_SYSTEM)
        longest = 4 * (sw_u32)SW_IMPL_MIN(sw_grid_blocks() * sw_block_warps(), 8192);
    waiter->backoff = SW_IMPL_MIN(waiter->backoff + waiter->backoff / 2 + 4, longest);
    if (waiter->backoff < 64)
        return sw_impl_waiter_sleep(waiter, 0);
    sw_u64 random = (sw_u32)sw_clock_cycles() * 0x9e3779b9u >> 16;
    return sw_impl_waiter_sleep(waiter, (sw_u32)(waiter->backoff * random >> 15));
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SW_IMPL_DEFINE_WAIT(wait, wait_for, T, load)                                     \
    SW_FUNCTION T wait_for(const T *p, T old, sw_u64 ns, sw_order order, sw_scope scope) \
    {                                                                                    \
        sw_impl_waiter waiter = sw_impl_waiter_make(ns);                                 \
        T seen;                                                                          \
        do                                                                               \
            seen = load(p, order, scope);                                                \
        while (seen == old && sw_impl_waiter_poll(&waiter, 0));                          \
        return seen;                                                                     \
    }                                                                                    \
    SW_FUNCTION T wait(const T *p, T old, sw_order order, sw_scope scope)                \
    {                                                                                    \
        return wait_for(p, old, SW_FOREVER, order, scope);                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* sw_atomic_wait_T(p, old, order, scope) loads with that order until the value is not `old`, and returns it.
 * sw_atomic_wait_for_T(p, old, ns, order, scope) gives up after `ns`, and then returns `old`. */
SW_IMPL_DEFINE_WAIT(sw_atomic_wait_u32, sw_atomic_wait_for_u32, sw_u32, sw_atomic_load_u32)
SW_IMPL_DEFINE_WAIT(sw_atomic_wait_u64, sw_atomic_wait_for_u64, sw_u64, sw_atomic_load_u64)

#define sw_atomic_wait_u32(p, old, order, scope) sw_atomic_wait_u32(p, old, SW_IMPL_READING(order), scope)
#define sw_atomic_wait_u64(p, old, order, scope) sw_atomic_wait_u64(p, old, SW_IMPL_READING(order), scope)
#define sw_atomic_wait_for_u32(p, old, ns, order, scope) \
    sw_atomic_wait_for_u32(p, old, ns, SW_IMPL_READING(order), scope)
#define sw_atomic_wait_for_u64(p, old, ns, order, scope) \
    sw_atomic_wait_for_u64(p, old, ns, SW_IMPL_READING(order), scope)

/* Call one after changing a word that a thread may wait on, as in C++. No GPU can wake a sleeper, so waiters
 * wake by themselves and these cost nothing; a later back end may need them. */

SW_FUNCTION void sw_atomic_notify_one(const void *p)
{
    (void)p;
}

SW_FUNCTION void sw_atomic_notify_all(const void *p)
{
    (void)p;
}

#endif
