#ifndef SW_MODEL_ENUMERATE_STATE_SET_H
#define SW_MODEL_ENUMERATE_STATE_SET_H

/* Internal. A set of rows of values, numbered in the order in which they were added. */

#include "ir/test.h"

/* Start it as { .width = N }. */
typedef struct {
    size_t width, count, capacity;
    sw_value *values;
    uint32_t *slots; /* 2 * capacity: a row's number plus 1, or 0 */
} sw_state_set;

/* The row's number, or SW_NONE. */
int sw_state_set_find(const sw_state_set *rows, const sw_value *row);

/* The row's number, after adding it if it is new. SW_NONE if memory runs out. */
int sw_state_set_add(sw_state_set *rows, const sw_value *row);

enum { SW_MAX_STATES = 100000 };

/* Add a final state, within that limit. */
sw_status sw_states_add(sw_state_set *states, const sw_value *state, sw_diag *diag);

static inline const sw_value *sw_state_set_at(const sw_state_set *rows, size_t number)
{
    return rows->values + number * rows->width;
}

/* Negative, zero or positive, by the first values that differ. */
int sw_state_compare(const sw_value *a, const sw_value *b, size_t width);

/* A sorted copy in `arena`, or NULL if memory runs out. */
sw_value *sw_state_set_sorted(const sw_state_set *rows, sw_arena *arena);

void sw_state_set_close(sw_state_set *rows);

#endif
