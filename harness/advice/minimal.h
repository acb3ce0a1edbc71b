#ifndef SW_MINIMAL_H
#define SW_MINIMAL_H

/* Internal to advice/: the least choices that make a test safe. */

#include "advice/choices.h"
#include "model/model.h"

/* Safe means that the model forbids the target, every fair execution ends, and nothing is undefined. */
typedef struct {
    const sw_model *model;
    const sw_model *also;         /* a second model that must agree, or NULL */
    bool race_free, strong_waits; /* further demands, as in sw_allowed */
    bool shares;                  /* no threads have separate copies of what they signal with */
} sw_goal;

typedef enum { SW_UNSAFE, SW_SAFE, SW_UNDECIDED /* past the model's limits */ } sw_safety;

sw_safety sw_allowed_safety(const sw_allowed *allowed);

/* Fails only if memory runs out. */
sw_status sw_goal_judge(const sw_goal *goal, const sw_test *test, sw_safety *out, sw_diag *diag);

typedef struct {
    const sw_level **choices; /* cheapest first; each was judged safe */
    size_t count;
    bool complete; /* else there may be others, and cheaper ones */
} sw_minimal;

/* The safe choices in which no slot can be lowered, in `arena`. The search stops after `most` of them, or
 * when sw_clock_seconds passes `deadline`. */
sw_status sw_minimal_find(sw_arena *arena, const sw_choices *choices, const sw_goal *goal, size_t most,
                          double deadline, sw_minimal *out, sw_diag *diag);

#endif
