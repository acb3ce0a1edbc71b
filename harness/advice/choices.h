#ifndef SW_CHOICES_H
#define SW_CHOICES_H

/* Internal to advice/: every choice of orders, scopes, fences and waits for groups of copies. A slot is an
 * instruction that may change, or a place for a new one. A choice is an array with a level for each slot. */

#include "advice/levels.h"

typedef struct {
    int thread, at;
    bool is_new; /* it goes before the instruction at `at` */
    sw_instruction instruction;
    sw_level written; /* what the test has */
} sw_slot;

typedef struct {
    const sw_test *test;
    bool has_cluster;
    sw_slot *slots; /* by thread, in program order */
    sw_level *floor, *ceiling;
    size_t count;
} sw_choices;

/* The choices from the test up, with no scope widened past `widest`; or from the test down. Going down, an
 * access stays at least relaxed, and a semaphore or lock keeps its order. False if memory runs out. */
bool sw_choices_above(sw_arena *arena, const sw_test *test, sw_test_scope widest, sw_choices *out);
bool sw_choices_below(sw_arena *arena, const sw_test *test, sw_choices *out);

/* The strongest level of slot `index` that has only bits of `bits`. */
sw_level sw_choices_within(const sw_choices *choices, size_t index, unsigned bits);

/* The test that a choice makes, and how that differs from the test as written. NULL, or false, if memory runs
 * out. The test may have more than SW_MAX_INSTRUCTIONS. */
sw_test *sw_choices_apply(sw_arena *arena, const sw_choices *choices, const sw_level *choice);
bool sw_choices_edits(sw_arena *arena, const sw_choices *choices, const sw_level *choice, sw_edits *out);

/* The cost of a choice, less that of the test as written. */
int sw_choices_cost(const sw_choices *choices, const sw_level *choice);

/* Whether something may go before the instruction at `at`, which may be the end; and if so where: just before
 * it, but outside a loop that it starts. Else SW_NONE. */
int sw_gap_before(const sw_thread *thread, int at);

#endif
