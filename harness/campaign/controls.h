#ifndef SW_CONTROLS_H
#define SW_CONTROLS_H

/* Candidates for a test's controls. A control is a changed test that allows the target: seeing it shows that
 * the run could have caught such a fault. A candidate keeps the test's locations, threads and columns, and
 * its text parses back to it. Only the model can say whether it allows the target, and whether it can hang.
 */

#include "ir/test.h"

typedef enum { SW_CONTROL_WEAKENED, SW_CONTROL_REORDERED, SW_CONTROL_SPLIT } sw_control_kind;

/* As the results spell it. */
const char *sw_control_kind_name(sw_control_kind kind);

typedef struct {
    const sw_test *test; /* NULL if this step does not apply */
    bool is_slight;      /* of these, the first that allows the target is enough */
    bool is_spare;       /* another candidate nearly always shows if this one does */
    bool is_last;        /* there is no such number, and no higher one */
} sw_control_candidate;

/* Candidate `number` of that kind, from 0, in `arena`.
 *
 * Weakened ones come strongest first. Each costs a kernel, so they are a few large steps that many tests
 * share. Reordered ones come nearest pair first. */
sw_status sw_control_make(sw_arena *arena, const sw_test *test, sw_control_kind kind, int number,
                          sw_control_candidate *out, sw_diag *diag);

/* Whether the model sc allows the candidate's target. A reordered or split control stands for a fault that
 * shows even where the hardware keeps every order. */
bool sw_control_shows_by_interleaving(const sw_test *candidate);

/* Internal: what each kind does to `copy`, a clone of the test. False if nothing, or if memory runs out.
 * `how` gets the end of the candidate's name. */
typedef struct {
    sw_arena *arena;
    sw_test *copy;
    char how[48];
    bool is_slight, is_spare, is_last;
} sw_control_draft;

bool sw_control_weaken(sw_control_draft *draft, int number);
bool sw_control_reorder(sw_control_draft *draft, int number);
bool sw_control_split(sw_control_draft *draft, int number);

#endif
