#ifndef SW_KERNEL_STREAM_STRESS_H
#define SW_KERNEL_STREAM_STRESS_H

/* Kernels that stress a test of streams from outside its own kernels. Neither writes to a test's location. */

#include "codegen/kernel/platform.h"

/* Hold up a stream, so that what ought to wait for it has time not to. */
SW_KERNEL void sw_stall(sw_u32 nanoseconds)
{
    sw_u32 start = sw_common_time();
    SW_ROLLED
    for (sw_u32 poll = 0; poll < 1U << 20 && sw_common_time() - start < nanoseconds; poll++)
        continue;
}

/* Bring the start of an array into each multiprocessor's cache, where it can go stale. `zero` is 0. */
SW_KERNEL void sw_preload(sw_u64 address, sw_u32 words, sw_u32 zero)
{
    sw_u32 *array = (sw_u32 *)sw_global(address), sum = 0;
    SW_ROLLED
    for (sw_u32 word = sw_own_thread(); word < words; word += sw_own_block_threads())
        sum += sw_atomic_load_u32(array + word, SW_RELAXED, SW_BLOCK);
    if (sum & zero) /* never; but the loads must be made to know that */
        *array = sum;
}

#endif
