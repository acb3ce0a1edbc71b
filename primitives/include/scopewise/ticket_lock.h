#ifndef SCOPEWISE_TICKET_LOCK_H
#define SCOPEWISE_TICKET_LOCK_H

/* A fair lock: threads enter in the order in which they asked. It orders memory as sw_mutex does, and has the
 * same rule for lanes. There is no timed form, since a waiter cannot give its ticket back. */

#include <scopewise/wait.h>
#include <scopewise/warp.h>

typedef struct {
    sw_u32 next, serving;
} sw_ticket_lock;

/* clang-format off */
#define SW_TICKET_LOCK_INIT { 0, 0 }
/* clang-format on */

/* Plain stores: a barrier must follow before others use the lock. */
SW_FUNCTION void sw_ticket_lock_init(sw_ticket_lock *lock)
{
    lock->next = lock->serving = 0;
}

/* Fails if the lock is held or awaited, and then writes nothing. */
SW_FUNCTION bool sw_ticket_lock_try_acquire(sw_ticket_lock *lock, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(lock, scope);
    sw_u32 ticket = sw_atomic_load_u32(&lock->serving, SW_ACQUIRE, scope);
    return sw_atomic_compare_exchange_u32(&lock->next, ticket, ticket + 1, SW_RELAXED, scope) == ticket;
}

/* Returns the caller's place in the order of entry, modulo 2^32. */
SW_FUNCTION sw_u32 sw_ticket_lock_acquire(sw_ticket_lock *lock, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(lock, scope);
    sw_u32 ticket = sw_atomic_add_u32(&lock->next, 1, SW_RELAXED, scope);
    sw_impl_waiter waiter = sw_impl_waiter_make(SW_FOREVER);
    for (sw_u32 before = 0;;) {
        sw_u32 ahead = ticket - sw_atomic_load_u32(&lock->serving, SW_ACQUIRE, scope);
        if (ahead != before) /* the queue moves, and no one can overtake a waiter that oversleeps */
            waiter.backoff = 0;
        before = ahead;
        /* A turn takes at least a round trip to memory. The lanes of a warp sleep together, so the nearest 64
         * tickets do not count. */
        sw_u32 turns = SW_IMPL_MIN(SW_IMPL_MAX(ahead, 64) - 64, 1u << 16);
        if (ahead == 0 || !sw_impl_waiter_poll(&waiter, turns * (scope <= SW_BLOCK ? 16 : 128)))
            return ticket;
    }
}

SW_FUNCTION void sw_ticket_lock_release(sw_ticket_lock *lock, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(lock, scope);
    SW_IMPL_REQUIRE(sw_atomic_load_u32(&lock->next, SW_RELAXED, scope) !=
                        sw_atomic_load_u32(&lock->serving, SW_RELAXED, scope),
                    "the lock is not held.");
    sw_reduce_add_u32(&lock->serving, 1, SW_RELEASE, scope);
}

/* Calls body(argument) with the lock held, one lane of the warp at a time. */
SW_FUNCTION void sw_ticket_lock_run(sw_ticket_lock *lock, void (*body)(void *), void *argument,
                                    sw_scope scope)
{
    for (sw_turns turns = sw_turns_begin(); sw_turns_next(&turns);) {
        if (turns.mine) {
            (void)sw_ticket_lock_acquire(lock, scope);
            body(argument);
            sw_ticket_lock_release(lock, scope);
        }
    }
}

#endif
