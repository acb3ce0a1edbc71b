#ifndef SW_EMIT_BARRIER_H
#define SW_EMIT_BARRIER_H

/* Which threads meet at a test's barriers, and whether hardware barriers, which cannot time out, are safe as
 * they stand. Where they are not, kernel/gate.h makes them so. */

#include "ir/test.h"

typedef struct {
    int key;          /* equal for two instructions exactly if they name the same barrier */
    uint32_t threads; /* the set that it waits for */
    int warps;        /* how many those are in */
    int quorum; /* how many of those warps complete a phase; 0 for all that have not ended. The lanes and
                 * warps that a mask or count names beyond the test's are assumed to come, and are left out.
                 */
} sw_meeting;

/* A block barrier's number must be a constant. */
sw_meeting sw_barrier_meeting(const sw_test *test, int thread, const sw_instruction *barrier);

/* The key of the barrier of the thread's cluster. */
int sw_cluster_barrier_key(const sw_test *test, int thread);

/* How many of the thread's first `end` instructions name the barrier and have one of those effects. */
int sw_barrier_uses(const sw_test *test, int key, int thread, int end, unsigned effects);

/* A block barrier's number among those of its block, from 0. */
int sw_barrier_ordinal(const sw_test *test, int key);

/* NULL if every instance passes every barrier equally often, in an order that cannot deadlock, whatever its
 * threads read. Otherwise why not, as a clause. */
const char *sw_barriers_irregularity(const sw_test *test);

/* Whether a thread that timed out, and still passes its barriers, could let another go on to write. */
bool sw_timeouts_pass_barriers(const sw_test *test);

/* Whether the instruction can time out, as a wait or as the branch that closes a loop. */
bool sw_may_time_out(const sw_thread *thread, int at);

/* Whether any of the thread's first `end` instructions can; whether any has one of those effects. */
bool sw_may_have_timed_out(const sw_thread *thread, int end);
bool sw_comes_before(const sw_thread *thread, unsigned effects, int end);

#endif
