#ifndef SW_STATE_TABLE_H
#define SW_STATE_TABLE_H

/* A test's allowed set and its observations, joined: the rows of its plot. */

#include "base/arena.h"
#include "reports/results/results.h"

typedef enum {
    SW_STATE_VIOLATION,
    SW_STATE_FORBIDDEN,
    SW_STATE_SEEN,
    SW_STATE_UNSEEN,
    SW_STATE_KINDS
} sw_state_kind;

/* "VIOLATION", "forbidden, not seen", ... */
extern const char *const sw_state_kind_names[SW_STATE_KINDS];

typedef struct {
    const char *label;
    double count;
    sw_state_kind kind;
    bool target;
} sw_state_row;

typedef struct {
    sw_state_row *rows; /* violations, forbidden targets, allowed targets, then the rest by count */
    size_t count;
    sw_arena arena;
    json_t *positions; /* from a state's key to its row, while the rows are gathered */
    sw_text scratch;
} sw_states;

sw_states sw_states_join(const json_t *test);

/* If memory ran out, that is passed on to `out`, the text that the rows went into. */
void sw_states_close(sw_states *states, sw_text *out);

#endif
