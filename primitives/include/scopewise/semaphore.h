#ifndef SCOPEWISE_SEMAPHORE_H
#define SCOPEWISE_SEMAPHORE_H

/* Semaphores of one word, whose value is the count. A release happens before the acquire that takes its
 * count, if each one's scope includes the other's thread. A failed try_acquire writes nothing and promises no
 * order. Neither kind is fair. Without SW_HAS_INDEPENDENT_LANES, a lane must not wait for a count that
 * another lane of its warp holds: see sw_turns. An _init call is a plain store, so a barrier must follow it.
 */

#include <scopewise/wait.h>
#include <scopewise/warp.h>

/* Changes *p from `from` to `to`, as an acquire. Without native host atomics even a failed compare-exchange
 * may undo a store of the host, so at system scope it looks first. */
SW_FUNCTION bool sw_impl_claim(sw_u32 *p, sw_u32 from, sw_u32 to, sw_scope scope)
{
    if (scope == SW_SYSTEM && sw_atomic_load_u32(p, SW_RELAXED, SW_SYSTEM) != from)
        return false;
    return sw_atomic_compare_exchange_u32(p, from, to, SW_ACQUIRE, scope) == from;
}

/* Waiters read, which costs one request a warp, and only one lane of a warp tries a word that it saw free. If
 * that lane wins, the others try again without reading or sleeping: by the time they next run it has usually
 * let go. */
SW_FUNCTION bool sw_impl_claim_for(sw_u32 *p, sw_u32 from, sw_u32 to, sw_u64 ns, sw_scope scope)
{
    /* In shared memory an exchange is the faster. If it fails, it has written the value that was there. */
    if (scope <= SW_BLOCK ? sw_atomic_exchange_u32(p, to, SW_ACQUIRE, scope) == from
                          : sw_impl_claim(p, from, to, scope))
        return true;
    sw_impl_waiter waiter = sw_impl_waiter_make(ns);
    for (bool promising = false; sw_impl_waiter_contend(&waiter, scope);) {
        if (!promising && sw_atomic_load_u32(p, SW_RELAXED, scope) != from)
            continue;
        sw_impl_party party = sw_impl_party_at(p);
        bool won = party.rank == 0 && sw_impl_claim(p, from, to, scope);
        promising = sw_warp_ballot(party.lanes, won) != 0;
        if (won)
            return true;
        if (promising)
            waiter.backoff = 0;
    }
    return false;
}

/* ---- Binary: the count is 0 or 1 */

typedef struct {
    sw_u32 count;
} sw_binary_semaphore;

/* clang-format off */
#define SW_BINARY_SEMAPHORE_INIT(count) { (count) }
/* clang-format on */

SW_FUNCTION void sw_binary_semaphore_init(sw_binary_semaphore *semaphore, sw_u32 count)
{
    SW_IMPL_REQUIRE(count <= 1, "the count of a binary semaphore is 0 or 1.");
    semaphore->count = count;
}

/* Fails only if it saw a count of 0. */
SW_FUNCTION bool sw_binary_semaphore_try_acquire(sw_binary_semaphore *semaphore, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(semaphore, scope);
    return sw_impl_claim(&semaphore->count, 1, 0, scope);
}

/* Tries at least once, and fails only after `ns`. */
SW_FUNCTION bool sw_binary_semaphore_try_acquire_for(sw_binary_semaphore *semaphore, sw_u64 ns,
                                                     sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(semaphore, scope);
    return sw_impl_claim_for(&semaphore->count, 1, 0, ns, scope);
}

SW_FUNCTION void sw_binary_semaphore_acquire(sw_binary_semaphore *semaphore, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(semaphore, scope);
    (void)sw_impl_claim_for(&semaphore->count, 1, 0, SW_FOREVER, scope);
}

/* The count must be 0. Any thread may release. */
SW_FUNCTION void sw_binary_semaphore_release(sw_binary_semaphore *semaphore, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(semaphore, scope);
    SW_IMPL_REQUIRE(sw_atomic_load_u32(&semaphore->count, SW_RELAXED, scope) == 0,
                    "the count is 1 already, so this release would be lost. Use sw_semaphore.");
    sw_atomic_store_u32(&semaphore->count, 1, SW_RELEASE, scope);
}

/* ---- Counting: the count is at most 2^32 - 1 */

typedef struct {
    sw_u32 count;
} sw_semaphore;

/* clang-format off */
#define SW_SEMAPHORE_INIT(count) { (count) }
/* clang-format on */

SW_FUNCTION void sw_semaphore_init(sw_semaphore *semaphore, sw_u32 count)
{
    semaphore->count = count;
}

/* One try. Each lane expects the count that the lanes before it leave. Hopper performs a warp's updates in
 * that order, so one instruction serves them all. In another order, or on several semaphores, some lanes only
 * fail. */
SW_FUNCTION bool sw_impl_semaphore_take_in_turn(sw_semaphore *semaphore, sw_scope scope)
{
    sw_u32 count = sw_atomic_load_u32(&semaphore->count, SW_RELAXED, scope);
    sw_u32 ahead = sw_lanes_rank(sw_warp_active()), left = count - ahead;
    return count > ahead &&
           sw_atomic_compare_exchange_u32(&semaphore->count, left, left - 1, SW_ACQUIRE, scope) == left;
}

/* Takes up to `wanted` counts and returns how many: none only if it saw none. */
SW_FUNCTION sw_u32 sw_impl_semaphore_take(sw_semaphore *semaphore, sw_u32 wanted, sw_scope scope)
{
    for (sw_u32 count = sw_atomic_load_u32(&semaphore->count, SW_RELAXED, scope); count > 0;) {
        sw_u32 taken = SW_IMPL_MIN(count, wanted);
        sw_u32 seen =
            sw_atomic_compare_exchange_u32(&semaphore->count, count, count - taken, SW_ACQUIRE, scope);
        if (seen == count)
            return taken;
        count = seen;
    }
    return 0;
}

/* One lane takes counts for all the lanes that wait with it, and the warp's sync passes its acquire on. */
SW_FUNCTION bool sw_impl_semaphore_take_together(sw_semaphore *semaphore, sw_impl_waiter *waiter,
                                                 sw_scope scope)
{
    sw_impl_party party = sw_impl_party_at(semaphore);
    sw_u32 taken = party.rank == 0 ? sw_impl_semaphore_take(semaphore, party.size, scope) : 0;
    sw_warp_sync(party.lanes);
    taken = sw_warp_shuffle_u32(party.lanes, taken, party.leader);
    if (taken > 0)
        waiter->backoff = 0;
    return party.rank < taken;
}

/* Fails only if it saw a count of 0. */
SW_FUNCTION bool sw_semaphore_try_acquire(sw_semaphore *semaphore, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(semaphore, scope);
    return sw_impl_semaphore_take(semaphore, 1, scope) != 0;
}

/* Tries at least once, and fails only after `ns`. */
SW_FUNCTION bool sw_semaphore_try_acquire_for(sw_semaphore *semaphore, sw_u64 ns, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(semaphore, scope);
    if (sw_impl_semaphore_take_in_turn(semaphore, scope))
        return true;
    sw_impl_waiter waiter = sw_impl_waiter_make(ns);
    while (!sw_impl_semaphore_take_together(semaphore, &waiter, scope))
        if (!sw_impl_waiter_contend(&waiter, scope))
            return false;
    return true;
}

SW_FUNCTION void sw_semaphore_acquire(sw_semaphore *semaphore, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(semaphore, scope);
    (void)sw_semaphore_try_acquire_for(semaphore, SW_FOREVER, scope);
}

SW_FUNCTION void sw_semaphore_release_many(sw_semaphore *semaphore, sw_u32 count, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(semaphore, scope);
    SW_IMPL_REQUIRE(sw_atomic_load_u32(&semaphore->count, SW_RELAXED, scope) <= ~count,
                    "the count would overflow.");
    sw_reduce_add_u32(&semaphore->count, count, SW_RELEASE, scope);
}

SW_FUNCTION void sw_semaphore_release(sw_semaphore *semaphore, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(semaphore, scope);
    sw_semaphore_release_many(semaphore, 1, scope);
}

#endif
