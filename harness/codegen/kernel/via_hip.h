#ifndef SW_KERNEL_VIA_HIP_H
#define SW_KERNEL_VIA_HIP_H

/* What bodies use under --via hip. */

/* Yields the value that it found. A failure only reads, so it keeps the acquire half of `order`. */
#define SW_HIP_COMPARE_EXCHANGE(T, p, expected, value, order, scope)                                    \
    __extension__({                                                                                     \
        T found = (expected);                                                                           \
        __hip_atomic_compare_exchange_strong(p, &found, value, order,                                   \
                                             (order) == __ATOMIC_ACQUIRE || (order) == __ATOMIC_ACQ_REL \
                                                 ? __ATOMIC_ACQUIRE                                     \
                                                 : __ATOMIC_RELAXED,                                    \
                                             scope);                                                    \
        found;                                                                                          \
    })

#endif
