#ifndef SW_KERNEL_GATE_H
#define SW_KERNEL_GATE_H

/* A gate is a barrier in software, whose waits are bounded. On the host it is all of a test's barrier.
 *
 * On a GPU it stands before a hardware barrier that could otherwise wait for ever: one under a branch, in a
 * loop, after an exit, or in a warp that is split among threads. A thread goes on to the hardware only once
 * the gate shows that everyone else will too, or has ended. There the gate is relaxed, so all the ordering
 * that the test sees is the hardware barrier's. A thread that times out abandons its gates, and the others
 * then stop at them. */

#include "codegen/kernel/body.h"

/* One thread's view of a gate. */
typedef struct {
    sw_u64 *word;
    sw_u64 warps;   /* four bits for each thread of the test: which warp it is in */
    sw_u32 threads; /* the set that the gate is for */
    sw_u32 quorum;  /* the warps that complete a phase; 0 for all that have not ended */
    sw_u32 self;
    bool has_arrived; /* and has yet to wait */
} sw_gate;

/* Its word, from the lowest bit: the sets of threads that have arrived and ended, how many warps met last,
 * whether it was abandoned, and how many phases are complete. */
enum { SW_GATE_ENDED = 16, SW_GATE_MET = 32, SW_GATE_ABANDONED = 39, SW_GATE_PHASES = 40 };

#define SW_GATE_ORDER(order) (SW_BACKEND_HOST ? (order) : SW_RELAXED)

SW_FUNCTION sw_u32 sw_gate_warps_of(const sw_gate *gate, sw_u32 threads)
{
    sw_u32 warps = 0;
    for (sw_u32 t = 0; t < SW_RUN_ROLES; t++)
        warps |= ((threads & gate->threads) >> t & 1) << (gate->warps >> 4 * t & 15);
    return warps;
}

/* The word, with the phase completed if it can be. A warp arrives once all its threads have arrived or ended.
 */
SW_FUNCTION sw_u64 sw_gate_settle(const sw_gate *gate, sw_u64 word)
{
    sw_u32 late = sw_gate_warps_of(gate, ~(sw_u32)(word | word >> SW_GATE_ENDED));
    sw_u32 here = sw_gate_warps_of(gate, (sw_u32)word) & ~late, count = 0, passing = 0;
    for (sw_u32 t = 0; t < SW_RUN_ROLES; t++) {
        count += here >> t & 1;
        passing |= (here >> (gate->warps >> 4 * t & 15) & 1) << t;
    }
    if (word >> SW_GATE_ABANDONED & 1 || (gate->quorum ? count < gate->quorum : late || !count))
        return word;
    word &= ~(passing | 31ULL << SW_GATE_MET);
    return (word | (sw_u64)count << SW_GATE_MET) + (1ULL << SW_GATE_PHASES);
}

/* Set bits, unless one of `unless` is set or one of `provided` is clear. Returns the word as it was. An
 * attempt fails only because another thread's has succeeded. */
SW_FUNCTION sw_u64 sw_gate_mark(const sw_gate *gate, sw_u64 bits, sw_u64 unless, sw_u64 provided,
                                sw_order order)
{
    sw_u64 seen = sw_atomic_load_u64(gate->word, SW_GATE_ORDER(SW_ACQUIRE), SW_DEVICE), before;
    do {
        before = seen;
        if (!(before & unless) && !(~before & provided))
            seen = sw_atomic_compare_exchange_u64(gate->word, before, sw_gate_settle(gate, before | bits),
                                                  order, SW_DEVICE);
    } while (seen != before);
    return before;
}

SW_FUNCTION bool sw_gate_fail(sw_instance *in)
{
    in->spin_limit = -1;
    return false;
}

/* Each of these is false if the thread must stop, and has then timed out. */

SW_FUNCTION bool sw_gate_arrive(sw_instance *in, sw_gate *gate)
{
    const sw_u64 abandoned = 1ULL << SW_GATE_ABANDONED;
    if (gate->has_arrived ||
        sw_gate_mark(gate, 1ULL << gate->self, abandoned, 0, SW_GATE_ORDER(SW_ACQ_REL)) & abandoned)
        return sw_gate_fail(in);
    gate->has_arrived = true;
    return true;
}

/* A thread may give up only while its arrival is still uncounted: after that the others rely on it. */
SW_FUNCTION bool sw_gate_wait(sw_instance *in, sw_gate *gate)
{
    const sw_u64 own = 1ULL << gate->self, abandoned = 1ULL << SW_GATE_ABANDONED;
    if (!gate->has_arrived)
        return sw_gate_fail(in);
    sw_u64 word;
    do
        word = sw_atomic_load_u64(gate->word, SW_GATE_ORDER(SW_ACQUIRE), SW_DEVICE);
    while ((word & (own | abandoned)) == own && sw_may_go_on(in));
    if (word & own)
        word = sw_gate_mark(gate, abandoned, 0, own, SW_GATE_ORDER(SW_ACQ_REL));
    gate->has_arrived = false;
    in->warps_met = (sw_u32)(word >> SW_GATE_MET) & 31;
    return !(word & own) || sw_gate_fail(in);
}

SW_FUNCTION bool sw_gate_pass(sw_instance *in, sw_gate *gate)
{
    if (gate->has_arrived && gate->quorum && !sw_gate_wait(in, gate))
        return false;
    return sw_gate_arrive(in, gate) && sw_gate_wait(in, gate);
}

/* For bar.arrive, which no wait follows. One thread is never counted twice in a phase. */
SW_FUNCTION bool sw_gate_signal(sw_instance *in, sw_gate *gate)
{
    return (!gate->has_arrived || sw_gate_wait(in, gate)) && sw_gate_arrive(in, gate);
}

/* The thread has ended. This releases to whoever collects the block's shared memory. */
SW_FUNCTION void sw_gate_leave(const sw_instance *in, const sw_gate *gate)
{
    sw_u64 abandoned = (sw_u64)(in->spin_limit < 0) << SW_GATE_ABANDONED;
    sw_gate_mark(gate, 1ULL << (SW_GATE_ENDED + gate->self) | abandoned, 0, 0, SW_RELEASE);
}

#endif
