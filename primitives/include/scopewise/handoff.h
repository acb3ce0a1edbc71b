#ifndef SCOPEWISE_HANDOFF_H
#define SCOPEWISE_HANDOFF_H

/* Synchronisation between a host and a device that has no native host atomics, as over PCIe. There a device's
 * read-modify-write of mapped memory is a read and a later write, which can undo the host's update in between
 * (PTX ISA 8.1.1, "Limitations on atomicity at system scope"). Across that boundary these objects use only
 * loads and stores. */

#include <scopewise/mutex.h>

/* ---- A counting semaphore with one releasing thread and one acquiring thread. Each writes only its own
 * word. */

typedef struct {
    sw_u32 released, acquired; /* the count is their difference, modulo 2^32 */
} sw_handoff;

/* clang-format off */
#define SW_HANDOFF_INIT(count) { (count), 0 }
/* clang-format on */

SW_FUNCTION void sw_handoff_init(sw_handoff *handoff, sw_u32 count)
{
    handoff->released = count;
    handoff->acquired = 0;
}

/* Happens before the acquire that takes this count, if each one's scope includes the other's thread. */
SW_FUNCTION void sw_handoff_release(sw_handoff *handoff, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(handoff, scope);
    sw_atomic_store_u32(&handoff->released, sw_weak_load_u32(&handoff->released) + 1, SW_RELEASE, scope);
}

/* Looks at least once, and fails only after `ns`. A failure writes nothing. */
SW_FUNCTION bool sw_handoff_try_acquire_for(sw_handoff *handoff, sw_u64 ns, sw_scope scope)
{
    SW_IMPL_CHECK_PLACEMENT(handoff, scope);
    sw_u32 acquired = handoff->acquired;
    if (sw_atomic_wait_for_u32(&handoff->released, acquired, ns, SW_ACQUIRE, scope) == acquired)
        return false;
    handoff->acquired = acquired + 1;
    return true;
}

SW_FUNCTION bool sw_handoff_try_acquire(sw_handoff *handoff, sw_scope scope)
{
    return sw_handoff_try_acquire_for(handoff, 0, scope);
}

SW_FUNCTION void sw_handoff_acquire(sw_handoff *handoff, sw_scope scope)
{
    (void)sw_handoff_try_acquire_for(handoff, SW_FOREVER, scope);
}

/* ---- A mutex for any number of threads of the host and of one device, at system scope. Each side picks one
 * thread with a mutex that only it updates, and those two run Peterson's algorithm. The rule for lanes is
 * that of sw_mutex. */

typedef enum { SW_SIDE_HOST, SW_SIDE_DEVICE } sw_side;

#define SW_THIS_SIDE (SW_BACKEND_HOST ? SW_SIDE_HOST : SW_SIDE_DEVICE)

typedef struct {
    struct {
        sw_u32 taken, gap[31]; /* keeps what the host writes out of any cache line that the device updates */
    } impl_sides[2];
    sw_u32 impl_gap[32], impl_wants[2], impl_yields;
} sw_bridge_mutex;

/* clang-format off */
#define SW_BRIDGE_MUTEX_INIT { { { 0, { 0 } }, { 0, { 0 } } }, { 0 }, { 0, 0 }, 0 }
/* clang-format on */

SW_FUNCTION void sw_bridge_mutex_init(sw_bridge_mutex *mutex)
{
    mutex->impl_sides[0].taken = mutex->impl_sides[1].taken = 0;
    mutex->impl_wants[0] = mutex->impl_wants[1] = mutex->impl_yields = 0;
}

/* `side` is SW_THIS_SIDE, unless host threads stand in for the device. */
SW_FUNCTION void sw_bridge_mutex_unlock(sw_bridge_mutex *mutex, sw_side side)
{
    sw_atomic_store_u32(&mutex->impl_wants[side], 0, SW_RELEASE, SW_SYSTEM);
    sw_atomic_store_u32(&mutex->impl_sides[side].taken, 0, SW_RELEASE, SW_SYSTEM);
}

/* Tries at least once. Waits up to `ns` for its own side, and up to `ns` again for the other. */
SW_FUNCTION bool sw_bridge_mutex_try_lock_for(sw_bridge_mutex *mutex, sw_u64 ns, sw_side side)
{
    SW_IMPL_CHECK_PLACEMENT(mutex, SW_SYSTEM);
    if (!sw_impl_claim_for(&mutex->impl_sides[side].taken, 0, 1, ns, SW_SYSTEM))
        return false;
    sw_atomic_store_u32(&mutex->impl_wants[side], 1, SW_SEQ_CST, SW_SYSTEM);
    sw_atomic_store_u32(&mutex->impl_yields, side, SW_SEQ_CST, SW_SYSTEM);
    sw_impl_waiter waiter = sw_impl_waiter_make(ns);
    while (sw_atomic_load_u32(&mutex->impl_wants[!side], SW_SEQ_CST, SW_SYSTEM) &&
           sw_atomic_load_u32(&mutex->impl_yields, SW_SEQ_CST, SW_SYSTEM) == (sw_u32)side) {
        if (!sw_impl_waiter_poll(&waiter, 0)) {
            sw_bridge_mutex_unlock(mutex, side);
            return false;
        }
    }
    return true;
}

SW_FUNCTION void sw_bridge_mutex_lock(sw_bridge_mutex *mutex, sw_side side)
{
    (void)sw_bridge_mutex_try_lock_for(mutex, SW_FOREVER, side);
}

#endif
