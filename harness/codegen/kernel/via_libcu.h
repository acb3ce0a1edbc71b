#ifndef SW_KERNEL_VIA_LIBCU_H
#define SW_KERNEL_VIA_LIBCU_H

/* What bodies use under --via libcu++. */

/* With CUDA 13.0 the library checks for local memory only if asked, and otherwise faults on it. */
#if SW_TEST_LOCAL_ATOMICS
#define _LIBCUDACXX_FORCE_PTX_AUTOMATIC_STORAGE_PATH /* NOLINT: the library's name */
#endif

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
