#ifndef SCOPEWISE_MUTEX_H
#define SCOPEWISE_MUTEX_H

/* A lock of one word: 0 is free and 1 taken. An unlock happens before the next lock, if each one's scope
 * includes the other's thread. It is neither fair nor recursive. With SW_HAS_INDEPENDENT_LANES all lanes of a
 * warp may call sw_mutex_lock() at once; sw_mutex_run() allows that on any hardware. */

#include <scopewise/semaphore.h>

typedef struct {
    sw_u32 taken;
} sw_mutex;

/* clang-format off */
#define SW_MUTEX_INIT { 0 }
/* clang-format on */

/* A plain store: a barrier must follow before others use the mutex. */
SW_FUNCTION void sw_mutex_init(sw_mutex *mutex)
{
    mutex->taken = 0;
}

/* Fails only if it saw the mutex taken, and then writes nothing. */
SW_FUNCTION bool sw_mutex_try_lock(sw_mutex *mutex, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(mutex, scope);
    return sw_impl_claim(&mutex->taken, 0, 1, scope);
}

/* Tries at least once, and fails only after `ns`. */
SW_FUNCTION bool sw_mutex_try_lock_for(sw_mutex *mutex, sw_u64 ns, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(mutex, scope);
    return sw_impl_claim_for(&mutex->taken, 0, 1, ns, scope);
}

SW_FUNCTION void sw_mutex_lock(sw_mutex *mutex, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(mutex, scope);
    (void)sw_impl_claim_for(&mutex->taken, 0, 1, SW_FOREVER, scope);
}

SW_FUNCTION void sw_mutex_unlock(sw_mutex *mutex, sw_scope scope)
{
    SW_IMPL_CHECK_OBJECT(mutex, scope);
    SW_IMPL_REQUIRE(sw_atomic_load_u32(&mutex->taken, SW_RELAXED, scope) == 1, "the mutex is not locked.");
    sw_atomic_store_u32(&mutex->taken, 0, SW_RELEASE, scope);
}

/* Calls body(argument) with the mutex held, one lane of the warp at a time. */
SW_FUNCTION void sw_mutex_run(sw_mutex *mutex, void (*body)(void *), void *argument, sw_scope scope)
{
    for (sw_turns turns = sw_turns_begin(); sw_turns_next(&turns);) {
        if (turns.mine) {
            sw_mutex_lock(mutex, scope);
            body(argument);
            sw_mutex_unlock(mutex, scope);
        }
    }
}

#endif
