#ifndef SW_COST_TIMING_H
#define SW_COST_TIMING_H

/* The kernels of `scopewise cost`. Each thread repeats one step on an object of its own, so nothing is
 * contended. */

#include <scopewise/sync.h>

enum { SLOT_BYTES = 144 /* holds the largest object, sw_barrier */, MOST_THREADS = 256 };

#if SW_BACKEND_HOST
#define ENTRY
#define SHARED static
#else
#define ENTRY extern "C" __attribute__((global))
#define SHARED __attribute__((shared))
#endif

#define IN_MEMORY (memory + sw_global_rank() * SLOT_BYTES)
#define IN_SHARED ((char *)slots + sw_thread_rank() * SLOT_BYTES)
#define IN_OTHER_BLOCK ((char *)sw_cluster_map(IN_SHARED, sw_cluster_block_rank() ^ 1))

/* Every value is 0, which the compiler cannot know. Adding one to the address makes the next step wait for
 * it. */
#define CHAIN(value) p += (sw_u32)(value)
#define U32 ((sw_u32 *)p)

/* Keeps a block's shared memory there for as long as the other uses it. */
SW_FUNCTION void meet_cluster(void)
{
    if (sw_cluster_blocks() > 1)
        sw_cluster_sync();
}

/* The first pass warms the caches. The fence at the end of a pass makes it pay for stores still in flight. In
 * blocks of one thread only the first works, unless the step needs all of them. out[0] is the time, and
 * out[1] a grid barrier. */
#define TIMED(name, together, place, chosen_order, chosen_scope, setup, step)                           \
    ENTRY void name(char *memory, sw_u64 *out, sw_u32 count, sw_u32 zero)                               \
    {                                                                                                   \
        const sw_order order __attribute__((unused)) = chosen_order;                                    \
        const sw_scope scope = chosen_scope;                                                            \
        SHARED sw_u128 slots[MOST_THREADS * SLOT_BYTES / 16] __attribute__((unused));                   \
        char *p = place;                                                                                \
        meet_cluster();                                                                                 \
        ((sw_u64 *)p)[0] = ((sw_u64 *)p)[1] = zero;                                                     \
        setup;                                                                                          \
        for (sw_u32 pass = 0; pass < 2 && (together || sw_block_threads() > 1 || sw_block_rank() == 0); \
             pass++) {                                                                                  \
            sw_u64 start = sw_clock_ns();                                                               \
            for (sw_u32 left = pass ? count : 8; left > 0; left--)                                      \
                step;                                                                                   \
            sw_fence(SW_SEQ_CST, scope);                                                                \
            sw_u64 end = sw_clock_ns();                                                                 \
            if (sw_global_rank() == 0)                                                                  \
                out[0] = end - start + (sw_u64)(p - (place));                                           \
        }                                                                                               \
        meet_cluster();                                                                                 \
    }

#endif
