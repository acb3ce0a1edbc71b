/* kernel/gate.h, a step at a time: whom a gate lets through, and that a timeout is one decision for all. */
#include "base/expect.h"
#include "codegen/kernel/gate.h"

/* A step is a thread's digit and a letter. In upper case it must succeed, and in lower case fail:
 * A arrives, W waits with no time to spare, L leaves. A digit after W is how many warps met. */
static const struct {
    sw_u64 warps;
    sw_u32 threads, quorum;
    const char *steps;
} rows[] = {
    { 0x10, 3, 0, "0A 1A 0W2 1W2 1A 0A 1W2 0W2" },
    { 0x10, 3, 0, "0A 0w 1a" },                    /* a timeout abandons it */
    { 0x10, 3, 0, "0A 1A 1W2 1A 1w 0W2 0a" },      /* but not a phase that was complete */
    { 0x210, 7, 0, "0A 1A 2L 0W2 1W2 1L 0A 0W1" }, /* a thread that has ended holds up nobody */
    { 0x210, 7, 3, "0A 1A 2L 0w" },                /* unless there is a count */
    { 0x210, 7, 2, "0A 2A 1A 0W2 2W2 1w" },        /* which the first to come make up */
    { 0x100, 7, 1, "0A 2A 2W1 0w" },               /* a warp comes with its last thread */
    { 0x100, 7, 1, "0A 1L 0W1" },
    { 0x10, 3, 0, "0w 0L 1a" }, /* a wait with no arrival would hang the hardware, */
    { 0x10, 3, 0, "0A 0a" },    /* and so might a second arrival */
    { 0xfedcba9876543210, 0x0202, 0, "1A 9A 1W2 9W2" },
};

int main(void)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        sw_u64 word = 0;
        sw_gate gates[SW_RUN_ROLES];
        sw_instance instances[SW_RUN_ROLES] = { { 0 } };
        for (sw_u32 t = 0; t < SW_RUN_ROLES; t++)
            gates[t] = (sw_gate){ &word, rows[i].warps, rows[i].threads, rows[i].quorum, t, false };
        for (const char *step = rows[i].steps; *step; step += strcspn(step, " "), step += *step == ' ') {
            sw_instance *in = &instances[*step - '0'];
            sw_gate *gate = &gates[*step - '0'];
            bool must_succeed = step[1] < 'a', succeeded = true;
            if (step[1] == 'L')
                sw_gate_leave(in, gate);
            else
                succeeded = (step[1] | ' ') == 'a' ? sw_gate_arrive(in, gate) : sw_gate_wait(in, gate);
            if (!EXPECT(succeeded == must_succeed && (must_succeed || in->spin_limit < 0)) ||
                !EXPECT(step[1] != 'W' || in->warps_met == (sw_u32)(step[2] - '0')))
                fprintf(stderr, "  in row %zu, at %s\n", i, step);
        }
    }
    return sw_expect_status();
}
