#ifndef SW_REDUCE_H
#define SW_REDUCE_H

/* Single steps that make a test smaller. Whether it still shows its fault is for the caller to find out. */

#include "ir/test.h"

/* A test whose question asks for exactly `state`, and that has no filter. */
typedef struct {
    const sw_test *test; /* NULL if the step gave no valid test */
    sw_value state[SW_MAX_COLUMNS];
} sw_finding;

/* `test` with that question, in `arena`. `values` has one for each of its columns, those of a filter too. */
sw_status sw_finding_make(sw_arena *arena, const sw_test *test, const sw_value *values, sw_finding *out,
                          sw_diag *diag);

typedef struct {
    sw_finding finding;
    int removed_thread; /* or SW_NONE */
    bool is_last;       /* there is no such number, and no higher one */
} sw_reduction;

/* Step `number`, from 0, in `arena`. In turn they remove a thread, remove an instruction, leave a name out of
 * the question, and weaken an order, scope or barrier. Whatever is then unused goes too. */
sw_status sw_finding_reduce(sw_arena *arena, const sw_finding *finding, int number, sw_reduction *out,
                            sw_diag *diag);

#endif
