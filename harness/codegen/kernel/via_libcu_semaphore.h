#ifndef SW_KERNEL_VIA_LIBCU_SEMAPHORE_H
#define SW_KERNEL_VIA_LIBCU_SEMAPHORE_H

/* libcu++'s semaphore, laid over a test's location. Apart from via_libcu.h, since it is slow to parse. */

#include "codegen/kernel/via_libcu.h"

#include <cuda/semaphore>

/* try_acquire is an exchange, which writes even when it fails. Without native host atomics that would undo a
 * release of the host, so at system scope it looks first. */
template <cuda::thread_scope scope>
SW_FUNCTION bool sw_libcu_try_acquire(cuda::binary_semaphore<scope> *semaphore)
{
    static_assert(sizeof *semaphore == sizeof(sw_u32), "a binary semaphore is its count");
    if (scope == cuda::thread_scope_system &&
        !cuda::atomic_ref<sw_u32, scope>(*(sw_u32 *)semaphore).load(cuda::memory_order_relaxed))
        return false;
    return semaphore->try_acquire();
}

#endif
