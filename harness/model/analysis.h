#ifndef SW_ANALYSIS_H
#define SW_ANALYSIS_H

/* Internal. One test under one model, kept open so that an explanation can search it again. */

#include "model/enumerate/enumerator.h"

typedef struct {
    sw_program program;
    int bound;        /* the last loop bound that was searched in full */
    bool is_unrolled; /* the program's paths are those of that bound */
    bool all_states, all_hangs, all_barrier_hangs, all_races,
        all_hazards; /* nothing of that kind remains to be found */
    unsigned ending; /* the threads, as bits, that are known to end in every fair execution */
    bool has_ceiling;
    sw_state_set ceiling; /* no allowed final state lies outside these */
    sw_enumerator search;
} sw_analysis;

/* Search the test, with larger loop bounds until nothing is left. Close the analysis whatever the result. */
sw_status sw_analysis_open(sw_analysis *analysis, const sw_model *model, const sw_test *test,
                           sw_forward_progress progress, sw_diag *diag);
void sw_analysis_close(sw_analysis *analysis);

bool sw_analysis_is_complete(const sw_analysis *analysis);

/* Whether a hazard may remain to be found. */
bool sw_analysis_lacks_hazards(const sw_analysis *analysis);

/* In model.c. */
sw_status sw_analysis_report(const sw_analysis *analysis, sw_arena *arena, sw_machine machine,
                             sw_allowed *out, sw_diag *diag);

#endif
