#ifndef SW_SUITE_CONFORMANCE_PAIRS_H
#define SW_SUITE_CONFORMANCE_PAIRS_H

/* Internal to suite/: a greedy choice of few accesses that have every combination of properties that some
 * candidate has. The properties are the row, operation, type, vector, order, scope and kind of address. */

#include "ir/test.h"

typedef enum {
    SW_COVER_NOTHING,
    SW_COVER_SINGLES, /* each property */
    SW_COVER_PAIRS,
    SW_COVER_FORMS, /* also each form; with an order of its own, if some candidate gives it one */
} sw_cover_depth;

typedef struct sw_cover sw_cover;

/* NULL if memory runs out. Close it with free. */
sw_cover *sw_cover_open(sw_cover_depth depth);

void sw_cover_offer(sw_cover *cover, sw_instruction candidate);

/* Of the candidates that `fits` (all, if it is NULL), the first that adds most. NULL if there is none or,
 * with `must_add`, if it adds nothing. */
const sw_instruction *sw_cover_take(sw_cover *cover, bool must_add,
                                    bool (*fits)(const sw_instruction *candidate,
                                                 const sw_instruction *other),
                                    const sw_instruction *other);

#endif
