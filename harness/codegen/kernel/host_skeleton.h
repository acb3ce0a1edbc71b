#ifndef SW_KERNEL_HOST_SKELETON_H
#define SW_KERNEL_HOST_SKELETON_H

/* What a host thread does around a test's roles. The emitted source defines SW_TEST_* and sw_play, then
 * includes this. One thread stands for a warp, and plays its lanes one after another. */

#include "codegen/kernel/approach.h"

/* On a busy machine each wait can cost a time slice. Past these times a launch stops waiting for stress's
 * sake, and then waits only briefly for anything. */
enum { SW_HOST_STRESS_NS = 20000000, SW_HOST_PATIENT_NS = 200000000 };

static sw_i32 sw_play_unit(const sw_launch *launch, sw_u32 role, sw_u32 unit, sw_i32 patience, sw_u64 elapsed)
{
    sw_u32 first = unit << launch->lane_bits, end = first + (1U << launch->lane_bits);
    bool watching = elapsed < SW_HOST_STRESS_NS;
    for (sw_u32 number = first; number < end; number++)
        sw_warm(launch, role, number);
    sw_meet_arrive(launch, role, unit);
    if (watching) {
        sw_meet_wait(launch, unit);
        sw_delay(sw_delay_ticks(launch, role, unit));
    }
    for (sw_u32 number = first; number < end; number++) {
        sw_instance in = { launch, number, 0,
                           0,      0,      elapsed < SW_HOST_PATIENT_NS ? patience : SW_SHORT_PATIENCE };
        sw_trace(launch, role, number);
        if (watching)
            watching = sw_watch(launch, role, number) && !launch->watch_any;
        sw_crowd(launch, role, number);
        sw_play(role, &in, 0);
        if (SW_TEST_LOOPS)
            patience = sw_instance_end(&in);
    }
    return patience;
}

/* Play `role` for every `parts`-th warp of the launch, from warp `part`. */
void sw_run(const sw_launch *launch, sw_u32 role, sw_u32 part, sw_u32 parts);
void sw_run(const sw_launch *launch, sw_u32 role, sw_u32 part, sw_u32 parts)
{
    sw_u32 warps = launch->teams * launch->slots;
    sw_i32 patience = (sw_i32)launch->patience * SW_PATIENCE_SCALE;
    sw_u64 start = sw_clock_ns();
    for (sw_u32 round = 0; round < launch->rounds; round++)
        for (sw_u32 warp = part; warp < warps; warp += parts)
            patience = sw_play_unit(launch, role, round * warps + warp, patience, sw_clock_ns() - start);
}

#endif
