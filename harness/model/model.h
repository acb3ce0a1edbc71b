#ifndef SW_MODEL_H
#define SW_MODEL_H

#include "ir/test.h"
#include "model/notes.h"

typedef struct sw_model sw_model;

/* "ptx", "cxx" or "sc". Any other name gives SW_ERR_INPUT, and a message that lists these. */
sw_status sw_model_find(const char *name, const sw_model **out, sw_diag *diag);
const char *sw_model_name(const sw_model *model);

/* What `terminates` may assume of the threads. */
typedef enum {
    SW_PROGRESS_RESIDENT, /* every one keeps running */
    SW_PROGRESS_LAUNCH,   /* a cluster, or a block that is in none, may not start until another has ended */
    SW_PROGRESS_LOCKSTEP, /* a lane may stand still for as long as another of its warp spins */
} sw_forward_progress;

/* What the machine lacks. { 0 } is the ideal machine that `check` assumes. */
typedef struct {
    bool mapped_rmw_tears;  /* no native host atomics */
    bool managed_rmw_tears; /* no concurrent managed access */
    sw_forward_progress progress;
} sw_machine;

/* What a model says of a test. Each text is a plain sentence, or NULL where it does not apply. */
typedef struct {
    /* The final states of the executions that end and pass the filter: `state_count` distinct rows of
     * test->state_width values, sorted. */
    const sw_value *states;
    size_t state_count;

    bool holds;          /* the quantified question, over those states */
    bool target_allowed; /* one of them is a target */
    bool can_end;        /* some execution ends, whatever the filter says */
    bool terminates;     /* every fair execution ends */
    bool racy;
    bool strong_waits;     /* each wait is morally strong with every write that it may wait for */
    bool barrier_can_hang; /* some execution leaves a thread at a barrier for ever */

    const char *hang;      /* if a fair execution was found that never ends: who waits on what */
    const char *separate;  /* "P0 and P1 have separate copies of sem: ...", if threads that use one name do */
    const char *undefined; /* why the model promises nothing */

    /* A loop bound cut the search short, so states may be missing. What was found is still true. If neither
     * `terminates` nor `hang` is set, termination is unknown; `barrier_can_hang` is set if it might be so. */
    const char *incomplete;
    bool target_unknown; /* no target was found, but there may be one: `holds` means nothing */
    bool race_unknown;   /* likewise for `racy` */
    /* Hazards change none of the above, but a test with one is not safe. Either list may be NULL. */
    const sw_note *hazards, *assumptions;
    unsigned hazard_kinds; /* a bit for each sw_hazard */
} sw_allowed;

/* Fill `out`, in `arena`. A test past the model's limits gives SW_ERR_LIMIT quickly, and one that the model
 * cannot express SW_ERR_UNSUPPORTED. Threads may call it at once. */
sw_status sw_model_check(sw_arena *arena, const sw_model *model, const sw_test *test, sw_machine machine,
                         sw_allowed *out, sw_diag *diag);

/* What --expect safe asks for: the target is forbidden, not just because threads have separate copies, and
 * nothing hangs, is undefined, is unknown or is a hazard. */
static inline bool sw_allowed_is_safe(const sw_allowed *allowed)
{
    return !allowed->target_allowed && allowed->terminates && !allowed->undefined && !allowed->incomplete &&
           !allowed->separate && !allowed->hazards;
}

bool sw_allowed_has(const sw_allowed *allowed, const sw_test *test, const sw_value *state);

#endif
