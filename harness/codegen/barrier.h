#ifndef SW_EMIT_BARRIER_H
#define SW_EMIT_BARRIER_H

/* Which threads meet at a test's barriers, and whether hardware barriers, which cannot time out, are safe. */

#include "ir/test.h"

/* Equal for two barrier instructions exactly if they name the same barrier. */
int sw_barrier_key(const sw_test *test, int thread, const sw_instruction *instruction);

/* How often `thread` names the barrier before instruction `end`. */
int sw_barrier_uses(const sw_test *test, int key, int thread, int end);

/* The set of threads that name it. */
uint32_t sw_barrier_members(const sw_test *test, int key);

/* A block barrier's number among those of its block, from 0. */
int sw_barrier_ordinal(const sw_test *test, int key);

/* SW_ERR_UNSUPPORTED, with the reason, unless every instance passes every barrier equally often, in an order
 * that cannot deadlock. */
sw_status sw_barriers_check(const sw_test *test, sw_diag *diag);

#endif
