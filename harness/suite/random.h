#ifndef SW_SUITE_RANDOM_H
#define SW_SUITE_RANDOM_H

#include "ir/test.h"

/* The test "random-SEED", in `arena`: one or two protocols over arrays, with random orders, scopes and
 * fences. It has no question, and its state is all that a state can show. A few have a hazard or hang, on
 * purpose. */
sw_status sw_random_test(sw_arena *arena, uint64_t seed, const sw_test **out, sw_diag *diag);

/* The test "random-BAIT-SEED": a bait for optimisers with random synchronisation, types and further accesses.
 * The ptx model forbids its target. */
sw_status sw_random_bait(sw_arena *arena, uint64_t seed, const sw_test **out, sw_diag *diag);

/* One of each in turn. */
sw_status sw_soak_test(sw_arena *arena, uint64_t seed, const sw_test **out, sw_diag *diag);

#endif
