#ifndef SW_KERNEL_SUBMITTER_H
#define SW_KERNEL_SUBMITTER_H

/* The host thread that calls the driver, for all instances at once. Each runs to its next call and stops. The
 * engine makes the earliest call that any stands at, and resumes those. No branch skips a task, so every
 * instance has come to one before it is submitted. */

#include "codegen/kernel/body.h"
#include "codegen/kernel/prologue.h"
#include "codegen/kernel/resumption.h"

static sw_resumption sw_resumed; /* `saved` is that of the present instance */

#define SW_RESTORE(n) r##n = sw_resumed.from == SW_AT_START ? r##n : sw_resumed.saved[1 + (n)]
#define SW_SAVE(n) sw_resumed.saved[1 + (n)] = r##n
#define SW_RESUME(call, label)     \
    if (sw_resumed.from == (call)) \
    goto label
#define SW_STOP_AT(call)          \
    sw_resumed.saved[0] = (call); \
    return

SW_FUNCTION void sw_play(sw_u32 role, sw_instance *in, sw_u32 ticks);

/* Gives the earliest call that an instance now stands at, or SW_AT_END. */
sw_i32 sw_resume(const sw_launch *launch, const sw_resumption *how);
sw_i32 sw_resume(const sw_launch *launch, const sw_resumption *how)
{
    sw_i32 earliest = SW_AT_END, spin_limit = how->spin_limit * SW_SPIN_SCALE;
    sw_resumed = *how;
    for (sw_u32 number = 0; number < launch->instances; number++, sw_resumed.saved += how->words) {
        if (how->from == SW_AT_START)
            sw_trace(launch, how->role, number);
        if (how->from == SW_AT_START || sw_resumed.saved[0] == how->from) {
            sw_instance in = { .launch = launch, .number = number, .spin_limit = spin_limit };
            sw_resumed.saved[0] = SW_AT_END;
            sw_play(how->role, &in, 0);
            if (SW_TEST_LOOPS && in.spin_limit < 0 && sw_instance_end(&in) < spin_limit)
                spin_limit = SW_SHORT_SPIN_LIMIT;
        }
        earliest = sw_resumed.saved[0] < earliest ? (sw_i32)sw_resumed.saved[0] : earliest;
    }
    return earliest;
}

#endif
