#ifndef SW_KERNEL_VIA_LIBCU_H
#define SW_KERNEL_VIA_LIBCU_H

/* What bodies use under --via libcu++. */

#include <cuda/atomic>
#include <scopewise/base.h>

/* Returns the value that it found. */
template <class T, cuda::thread_scope scope>
SW_FUNCTION T sw_libcu_compare_exchange(T *p, T expected, T value, cuda::memory_order order)
{
    cuda::atomic_ref<T, scope>(*p).compare_exchange_strong(expected, value, order);
    return expected;
}

#endif
