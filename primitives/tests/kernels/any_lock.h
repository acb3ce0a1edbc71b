#ifndef SW_TESTS_ANY_LOCK_H
#define SW_TESTS_ANY_LOCK_H

/* Every way to take a lock, behind one pair of calls. */

#include "../variants.h"
#include "kernel.h"

typedef union {
    sw_mutex mutex;
    sw_binary_semaphore binary;
    sw_semaphore counting;
    sw_ticket_lock ticket;
} any_lock;

SW_FUNCTION void any_lock_init(any_lock *lock, sw_u32 kind)
{
    if (kind < LOCK_BINARY)
        sw_mutex_init(&lock->mutex);
    else if (kind < LOCK_COUNTING)
        sw_binary_semaphore_init(&lock->binary, 1);
    else if (kind < LOCK_TICKET)
        sw_semaphore_init(&lock->counting, 1);
    else
        sw_ticket_lock_init(&lock->ticket);
}

SW_FUNCTION bool any_lock_attempt(any_lock *lock, sw_u32 kind, sw_scope scope)
{
    const sw_u64 ns = 50000;
    switch (kind) {
    case LOCK_MUTEX:
        return sw_mutex_lock(&lock->mutex, scope), true;
    case LOCK_MUTEX_TRY:
        return sw_mutex_try_lock(&lock->mutex, scope);
    case LOCK_MUTEX_TIMED:
        return sw_mutex_try_lock_for(&lock->mutex, ns, scope);
    case LOCK_BINARY:
        return sw_binary_semaphore_acquire(&lock->binary, scope), true;
    case LOCK_BINARY_TRY:
        return sw_binary_semaphore_try_acquire(&lock->binary, scope);
    case LOCK_BINARY_TIMED:
        return sw_binary_semaphore_try_acquire_for(&lock->binary, ns, scope);
    case LOCK_COUNTING:
        return sw_semaphore_acquire(&lock->counting, scope), true;
    case LOCK_COUNTING_TRY:
        return sw_semaphore_try_acquire(&lock->counting, scope);
    case LOCK_COUNTING_TIMED:
        return sw_semaphore_try_acquire_for(&lock->counting, ns, scope);
    case LOCK_TICKET:
        return sw_ticket_lock_acquire(&lock->ticket, scope), true;
    default:
        return sw_ticket_lock_try_acquire(&lock->ticket, scope);
    }
}

SW_FUNCTION void any_lock_release(any_lock *lock, sw_u32 kind, sw_scope scope)
{
    if (kind < LOCK_BINARY)
        sw_mutex_unlock(&lock->mutex, scope);
    else if (kind < LOCK_COUNTING)
        sw_binary_semaphore_release(&lock->binary, scope);
    else if (kind < LOCK_TICKET)
        sw_semaphore_release(&lock->counting, scope);
    else
        sw_ticket_lock_release(&lock->ticket, scope);
}

/* Calls body(argument) with the lock held. */
SW_FUNCTION void any_lock_run(any_lock *lock, sw_u32 kind, void (*body)(void *), void *argument,
                              sw_scope scope)
{
    if (kind == LOCK_MUTEX_RUN) {
        sw_mutex_run(&lock->mutex, body, argument, scope);
    } else if (kind == LOCK_TICKET_RUN) {
        sw_ticket_lock_run(&lock->ticket, body, argument, scope);
    } else {
        sw_impl_waiter waiter = sw_impl_waiter_make(SW_FOREVER);
        while (!any_lock_attempt(lock, kind, scope) && test_retry(&waiter)) {
        }
        body(argument);
        any_lock_release(lock, kind, scope);
    }
}

#endif
