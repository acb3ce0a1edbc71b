#ifndef SW_KERNEL_HOST_SKELETON_H
#define SW_KERNEL_HOST_SKELETON_H

/* What a host thread does around a test's roles. The emitted source defines SW_TEST_* and sw_play, then
 * includes this. One thread stands for a warp, and plays its lanes one after another. */

#include "codegen/kernel/prologue.h"

/* On a busy machine each wait can cost a time slice. Past these times a launch stops waiting for stress's
 * sake, and then waits only briefly for anything. */
enum { SW_HOST_STRESS_NS = 20000000, SW_HOST_SPIN_NS = 200000000 };

static sw_i32 sw_play_unit(const sw_launch *launch, sw_u32 role, sw_u32 unit, sw_i32 spin_limit,
                           sw_u64 elapsed)
{
    sw_u32 first = unit << launch->lane_bits, end = first + (1U << launch->lane_bits);
    bool watching = elapsed < SW_HOST_STRESS_NS;
    for (sw_u32 number = first; number < end; number++)
        sw_warm(launch, role, number);
    sw_rendezvous_arrive(launch, role, unit);
    if (watching) {
        sw_rendezvous_wait(launch, unit);
        sw_delay(sw_delay_ticks(launch, role, unit));
    }
    for (sw_u32 number = first; number < end; number++) {
        sw_instance in = { launch, number, 0,
                           0,      0,      elapsed < SW_HOST_SPIN_NS ? spin_limit : SW_SHORT_SPIN_LIMIT };
        sw_trace(launch, role, number);
        if (watching)
            watching = sw_watch(launch, role, number) && !launch->watch_any;
        sw_pre_stress(launch, role, number);
        sw_play(role, &in, 0);
        if (SW_TEST_LOOPS)
            spin_limit = sw_instance_end(&in);
    }
    return spin_limit;
}

/* Play `role` for every `threads`-th warp of the launch, from warp `thread`. */
void sw_run(const sw_launch *launch, sw_u32 role, sw_u32 thread, sw_u32 threads);
void sw_run(const sw_launch *launch, sw_u32 role, sw_u32 thread, sw_u32 threads)
{
    sw_u32 warps = launch->teams * launch->slots;
    sw_i32 spin_limit = (sw_i32)launch->spin_limit * SW_SPIN_SCALE;
    sw_u64 start = sw_clock_ns();
    for (sw_u32 round = 0; round < launch->rounds; round++)
        for (sw_u32 warp = thread; warp < warps; warp += threads)
            spin_limit = sw_play_unit(launch, role, round * warps + warp, spin_limit, sw_clock_ns() - start);
}

#endif
