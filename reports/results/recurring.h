#ifndef SW_RECURRING_H
#define SW_RECURRING_H

/* Internal. A large results file has the same tests on many devices, and most tests agree in many fields. So
 * a member with SW_RECURS whose text jansson has parsed once is not parsed again, and its value is shared. */

#include "reports/results/results.h"

/* One thread's own. Start it with `budget` set, and the rest 0. */
typedef struct {
    size_t budget, bytes; /* of the texts that it keeps */
    json_t *keys;         /* those of the fields that recur */
    json_t *values;       /* from a member's text to [key, value] */
    sw_text rest;
} sw_recurring;

/* The object that `text` is, with its members in another order. NULL for any error, with no word of which. It
 * writes to `text`, and puts back what was there. */
json_t *sw_recurring_parse(sw_recurring *memory, sw_text *text);
void sw_recurring_close(sw_recurring *memory);

#endif
