#ifndef SW_CONTROLS_H
#define SW_CONTROLS_H

/* Candidates for a test's controls. A control is a weakening that allows the target: seeing it shows that the
 * run could have caught the fault. Each costs a kernel, so they are a few large steps that many tests share.
 */

#include "ir/test.h"

enum { SW_WEAKENINGS = 6 * SW_MAX_THREADS };

typedef struct {
    const sw_test *test; /* NULL if this step does not apply */
    bool is_slight;      /* of these, the first that allows the target is enough */
} sw_weakening;

/* Candidate `number`, below SW_WEAKENINGS, in `arena`. The strongest come first. */
sw_status sw_weakening_make(sw_arena *arena, const sw_test *test, int number, sw_weakening *out,
                            sw_diag *diag);

#endif
