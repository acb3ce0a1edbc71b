#ifndef SW_IR_BARRIERS_H
#define SW_IR_BARRIERS_H

/* Which threads a barrier instruction is for, from the text alone. PTX ISA, "bar, barrier", "bar.warp.sync",
 * "barrier.cluster" and "exit". Sets of threads are bits. */

#include "ir/test.h"

/* Whether two barrier instructions of those threads are for one warp with one mask, one block, or one
 * cluster. A block's numbers are not compared. */
bool sw_same_barrier_group(const sw_test *test, int t, const sw_instruction *a, int u,
                           const sw_instruction *b);

/* The threads whose text names the barrier. `number` is that of a block's. */
uint32_t sw_barrier_namers(const sw_test *test, int thread, const sw_instruction *barrier, int number);

/* The threads that it waits for: those that name it, the lanes of its mask, and, if it has no count, those of
 * its block or cluster that are shown up to their `exit`. */
uint32_t sw_barrier_participants(const sw_test *test, int thread, const sw_instruction *barrier, int number);

/* The lanes that a warp barrier's mask names. The test's threads of a warp are, in order, the lowest lanes
 * that any of their masks names. With no mask it is those that name a warp barrier. */
uint32_t sw_barrier_lanes(const sw_test *test, int thread, const sw_instruction *barrier);

/* How many warps those threads are in. */
int sw_warp_count(const sw_test *test, uint32_t threads);

/* Whether some thread of the block has an instruction with those effects. With SW_ENTERS: whether the block
 * has no warps but the test's. */
bool sw_block_uses(const sw_test *test, int cta, unsigned effects);

/* Whether the answer may differ from that with no count or mask. */
bool sw_barrier_count_matters(const sw_test *test, int thread, const sw_instruction *barrier);

/* Whether lanes of the thread's warp could reach this barrier at different lines, so that .aligned matters.
 */
bool sw_barrier_may_diverge(const sw_test *test, int thread, const sw_instruction *barrier);

/* How many of the thread's first `end` instructions have the opcode and the barrier of `barrier`. */
int sw_barrier_lines(const sw_test *test, int thread, const sw_instruction *barrier, int end);

#endif
