#ifndef SW_ATTEMPTS_H
#define SW_ATTEMPTS_H

/* Two entries of one test on one device: from a retry, or from before and after --resume. */

#include "reports/results/results.h"

/* Of two attempts: a violation, then one that ran to a verdict, then the longer. */
bool sw_attempt_is_better(const json_t *test, const json_t *earlier);

/* Make `test` the entry of both attempts: counts add up, and what `earlier` saw or showed to hold is kept. */
sw_status sw_attempt_add(json_t *test, const json_t *earlier, sw_diag *diag);

#endif
