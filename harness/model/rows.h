#ifndef SW_ROWS_H
#define SW_ROWS_H

/* Internal. A set of rows of values, numbered in the order in which they were added. */

#include "lang/test.h"

/* Start it as { .width = N }. */
typedef struct {
    size_t width, count, capacity;
    sw_value *values;
    uint32_t *slots; /* 2 * capacity: a row's number plus 1, or 0 */
} sw_rows;

/* The row's number, or SW_NONE. */
int sw_rows_find(const sw_rows *rows, const sw_value *row);

/* The row's number, after adding it if it is new. SW_NONE if memory runs out. */
int sw_rows_add(sw_rows *rows, const sw_value *row);

enum { SW_MAX_STATES = 100000 };

/* Add a final state, within that limit. */
sw_status sw_states_add(sw_rows *states, const sw_value *state, sw_diag *diag);

static inline const sw_value *sw_rows_at(const sw_rows *rows, size_t number)
{
    return rows->values + number * rows->width;
}

/* Negative, zero or positive, by the first values that differ. */
int sw_row_compare(const sw_value *a, const sw_value *b, size_t width);

/* A sorted copy in `arena`, or NULL if memory runs out. */
sw_value *sw_rows_sorted(const sw_rows *rows, sw_arena *arena);

void sw_rows_close(sw_rows *rows);

#endif
