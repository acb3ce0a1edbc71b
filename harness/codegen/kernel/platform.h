#ifndef SW_KERNEL_PLATFORM_H
#define SW_KERNEL_PLATFORM_H

/* The few things that the skeletons do differently on a GPU and on the host. Grids have one dimension. */

#include "codegen/kernel/launch.h"

#include <scopewise/clock.h>

#if SW_BACKEND_HOST

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A host poll hits the cache, where a GPU's crosses the chip or a bus. */
enum { SW_POLL_SCALE = 256, SW_SPIN_SCALE = 16 };

SW_FUNCTION void *sw_global(sw_u64 address)
{
    return (void *)address;
}

/* The thread that is waited for may need this processor. Or it may be queued for another, which no yield here
 * waits for: so a bound that is longer than any usual one sleeps, and lasts about a quarter of a second. */
SW_FUNCTION void sw_between_polls(sw_u32 poll)
{
    enum { MOST_USUAL_POLLS = 1 << 18 };
    if (poll % 4096 == 4095 && (sw_i32)poll > MOST_USUAL_POLLS)
        usleep(200);
    else if (poll % 4096 == 4095)
        sched_yield();
}

SW_FUNCTION sw_u32 sw_any_lane(sw_u32 vote)
{
    return vote;
}

SW_FUNCTION sw_u64 sw_hardware_position(void)
{
    static _Thread_local sw_u64 id;
    if (!id)
        id = (sw_u64)syscall(SYS_gettid);
    return 1ULL << SW_TRACE_HOST | id;
}

#else

#if SW_BACKEND_CUDA
#define SW_WAVE 32U
#define SW_KERNEL extern "C" __global__ __launch_bounds__(1024)
#define SW_ARGUMENT const __grid_constant__
#define SW_BLOCK_SHARED __shared__

/* Saying which space it is keeps the primitives' checks for other spaces out of a test's body. */
SW_FUNCTION void *sw_global(sw_u64 address)
{
    asm("" : "+l"(address)); /* NVRTC 13.0 never finishes if it can see through the conversion */
    return __cvta_global_to_generic(address);
}

SW_FUNCTION sw_u32 sw_own_sm(void)
{
    sw_u32 id;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
}

#define sw_own_thread() threadIdx.x
#define sw_own_block() blockIdx.x
#define sw_own_block_threads() blockDim.x
#define sw_own_grid_blocks() gridDim.x
#define sw_block_barrier() __barrier_sync(0)
#define sw_lanes_where(vote) ((sw_u64)__ballot_sync(~0U, vote))
#define sw_any_lane(vote) ((sw_u32)__any_sync(__activemask(), vote))
#else
#include "codegen/kernel/platform_amd.h"
#endif

enum { SW_POLL_SCALE = 1, SW_SPIN_SCALE = 1 };

SW_FUNCTION void sw_between_polls(sw_u32 poll)
{
    (void)poll;
}

/* From the hardware's own registers, not from the arithmetic that the trace is there to check. */
SW_FUNCTION sw_u64 sw_hardware_position(void)
{
    sw_u32 cluster = sw_own_block();
#if SW_HAS_CLUSTERS
    asm("mov.u32 %0, %%clusterid.x;" : "=r"(cluster));
#endif
    return (sw_u64)cluster << SW_TRACE_CLUSTER | sw_own_block() << SW_TRACE_BLOCK |
           sw_own_thread() / SW_WAVE << SW_TRACE_WARP | sw_own_thread() % SW_WAVE;
}

#endif

#define sw_ticks() ((sw_u32)sw_clock_cycles())
#define sw_common_time() ((sw_u32)sw_clock_ns())

SW_FUNCTION void sw_delay(sw_u32 ticks)
{
    if (!ticks)
        return;
    SW_ROLLED
    for (sw_u32 start = sw_ticks(); sw_ticks() - start < ticks;)
        continue;
}

#endif
