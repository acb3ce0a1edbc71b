#ifndef SW_SOAK_RECORD_H
#define SW_SOAK_RECORD_H

/* The field "soak" of the results. It counts the random tests of --soak, of which only failures get an entry.
 */

#include "reports/results/results.h"

/* Of each of violations, known violations and errors. */
enum { SW_SOAK_KEPT = 200 };

/* Count `test`, and say whether it is to be kept. */
sw_status sw_soak_count(json_t *results, const json_t *test, bool *keep, sw_diag *diag);

/* Add the counts of `more`, an object like "soak", to those of `results`. */
sw_status sw_soak_add(json_t *results, const json_t *more, sw_diag *diag);

#endif
