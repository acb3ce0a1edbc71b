#ifndef SW_CHOICES_H
#define SW_CHOICES_H

/* Internal to advice/: every choice of orders, scopes and fences for a test. A slot is an instruction that
 * may change, or a place for a new fence. Its level is a set of bits, and more bits are stronger. A choice is
 * an array with a level for each slot. */

#include "ir/weaken.h"

typedef uint8_t sw_level;

enum {
    SW_LEVEL_STRONG = 1 << 0, /* an access is not weak; a fence is there */
    SW_LEVEL_NOT_VOLATILE = 1 << 1,
    SW_LEVEL_RELEASE = 1 << 2,
    SW_LEVEL_ACQUIRE = 1 << 3,
    SW_LEVEL_SC = 1 << 4,
    SW_LEVEL_CLUSTER = 1 << 5, /* at least that scope */
    SW_LEVEL_GPU = 1 << 6,
    SW_LEVEL_SYS = 1 << 7,
};

typedef struct {
    int thread, at;
    bool is_new; /* a fence before the instruction at `at` */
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

/* A rank, not a time: wider and stronger cost more, and a fence more than an access of its order. */
int sw_instruction_cost(const sw_instruction *instruction);

#endif
