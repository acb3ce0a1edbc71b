/* kernel/drain.h against the model's mbarrier: after any legal history, and whenever the copies land, the
 * drain does nothing undefined, and returns only once they all have. */
#include "base/expect.h"
#include "base/random.h"
#include "ir/mbarrier.h"

static sw_random dice;
static sw_value state;
static unsigned in_flight; /* copies of 16 bytes */

static void apply(sw_op op, sw_value count)
{
    for (; in_flight && !sw_random_below(&dice, 4); in_flight--)
        state = sw_mbarrier_apply(SW_OP_MBARRIER_COMPLETE, 0, state, 16);
    state = sw_mbarrier_apply(op, 0, state, count);
}

#define sw_drain_expect(mbarrier, bytes) apply(SW_OP_MBARRIER_EXPECT, bytes)
#define sw_drain_complete(mbarrier, bytes) apply(SW_OP_MBARRIER_COMPLETE, bytes)
#define sw_drain_arrive(mbarrier, count) apply(SW_OP_MBARRIER_ARRIVE, count)
#define sw_drain_has_ended(mbarrier, parity) \
    ((void)(mbarrier), apply(SW_OP_MBARRIER_EXPECT, 0), (state & 1) != (parity))
#include "codegen/kernel/drain.h"

/* False if the history is undefined. */
static bool play_history(sw_mbarrier_shadow *shadow)
{
    for (uint32_t steps = sw_random_below(&dice, 8); steps; steps--) {
        uint32_t kind = sw_random_below(&dice, 7), bytes = 16 * (1 + sw_random_below(&dice, 2));
        if (kind < 5)
            apply(kind < 2   ? SW_OP_MBARRIER_ARRIVE
                  : kind < 3 ? SW_OP_MBARRIER_ARRIVE_EXPECT
                  : kind < 4 ? SW_OP_MBARRIER_EXPECT
                             : SW_OP_MBARRIER_COMPLETE,
                  kind < 2 ? 1 : bytes);
        in_flight += kind >= 5;
        sw_mbarrier_shadow_note(shadow, kind < 3,
                                kind < 2   ? 0
                                : kind < 4 ? bytes
                                : kind < 5 ? 0 - bytes
                                           : 0U - 16,
                                kind >= 5, 0, 0);
    }
    return !sw_mbarrier_fault_of(state);
}

int main(void)
{
    unsigned drained = 0, caught_in_flight = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        dice = (sw_random){ seed };
        sw_u64 memory[4];
        sw_mbarrier_shadow noted = { 0 };
        sw_instance in = { 0 };
        uint32_t count = 1 + sw_random_below(&dice, 3);
        state = sw_mbarrier_initial(count);
        in_flight = 0;
        sw_mbarrier_shadow_open(memory, 1, count);
        if (!play_history(&noted) || !noted.copies)
            continue;
        caught_in_flight += in_flight > 0;
        sw_mbarrier_shadow_add(memory, &noted, 1);
        sw_drain_mbarriers(&in, memory, 1, sw_ticks());
        if (!sw_mbarrier_fault_of(state) && !in_flight)
            drained++;
        else if (!EXPECT(in.spin_limit < 0 && !sw_mbarrier_fault_of(state)))
            fprintf(stderr, "  with seed %llu\n", (unsigned long long)seed);
        EXPECT(in.spin_limit == 0 || in_flight);
    }
    EXPECT(drained > 5000 && caught_in_flight > 2000);
    return sw_expect_status();
}
