#ifndef SW_KERNEL_HOST_MBARRIER_H
#define SW_KERNEL_HOST_MBARRIER_H

/* An mbarrier for host threads: PTX ISA, "Contents of the mbarrier object". That of primitives/ counts no
 * bytes, and has no relaxed forms. SW_HOST_MBARRIER gives the layout of its word. */

#include "codegen/kernel/body.h"

/* Returns the token: the parity of the phase that it acted in. */
SW_FUNCTION sw_u64 sw_host_mbarrier_update(sw_u64 *mbarrier, sw_u64 arrivals, sw_u64 drops, sw_u64 bytes,
                                           sw_order order)
{
    const sw_u64 count = (1U << SW_MBARRIER_EXPECTED) - 1;
    sw_u64 seen = sw_atomic_load_u64(mbarrier, SW_RELAXED, SW_SYSTEM), before;
    do {
        before = seen;
        sw_u64 after = before - (arrivals & count) - ((drops & count) << SW_MBARRIER_EXPECTED) +
                       (bytes << SW_MBARRIER_BYTES);
        if (!(after & count) && !(after >> SW_MBARRIER_BYTES))
            after = (after ^ 1ULL << SW_MBARRIER_PARITY) | (after >> SW_MBARRIER_EXPECTED & count);
        seen = sw_atomic_compare_exchange_u64(mbarrier, before, after, order, SW_SYSTEM);
    } while (seen != before);
    return before >> SW_MBARRIER_PARITY & 1;
}

SW_FUNCTION bool sw_host_mbarrier_test(const sw_u64 *mbarrier, sw_u64 parity, sw_order order)
{
    return (sw_atomic_load_u64(mbarrier, order, SW_SYSTEM) >> SW_MBARRIER_PARITY ^ parity) & 1;
}

#endif
