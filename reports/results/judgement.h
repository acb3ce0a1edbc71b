#ifndef SW_JUDGEMENT_H
#define SW_JUDGEMENT_H

/* Whether a results file is a pass. Every command and report takes its answer from here. */

#include "reports/results/results.h"

/* In the order in which they apply. */
typedef enum {
    SW_OUTCOME_VIOLATION, /* or --expect was not met */
    SW_OUTCOME_ERROR,
    SW_OUTCOME_BAD_INPUT,
    SW_OUTCOME_NOTHING_RAN,
    SW_OUTCOME_PASS,
} sw_outcome_kind;

/* What went wrong that is no test's verdict. Each is an entry of "problems". */
typedef enum {
    SW_PROBLEM_EXPECT, /* a test is not what --expect asks for */
    SW_PROBLEM_FAILED, /* the command could not go on */
    SW_PROBLEM_MIN_HELD,
    SW_PROBLEM_BAD_INPUT,   /* a file, test or option was refused */
    SW_PROBLEM_UNAVAILABLE, /* there was no such device, or the model can express none of the tests */
    SW_PROBLEM_UNSUPPORTED, /* the model cannot express a test, and no more was asked for */
    SW_PROBLEM_KINDS,
} sw_problem;

typedef struct {
    sw_outcome_kind outcome;
    size_t ran, checked;      /* on a device; only by the model */
    size_t violations, known; /* those that fail the run, and those that --known listed */
    size_t held, held_second; /* by grade */
    size_t errors, unexercised;
    size_t absent; /* tests of the run, or of its shard, that have no entry */
    size_t problems[SW_PROBLEM_KINDS];
    bool cut_short;
} sw_judgement;

sw_judgement sw_results_judge(const json_t *results);

/* A new array of the file's "problems", and of the tests whose hazards break its "expect". */
json_t *sw_results_problems(const json_t *results);

/* A kind that only a later release knows counts as SW_PROBLEM_FAILED. */
sw_problem sw_problem_kind(const json_t *problem);

/* Add to "problems". `name` is the test or file at fault, or "". */
sw_status sw_results_add_problem(json_t *results, sw_problem kind, const char *name, const char *message,
                                 sw_diag *diag);

/* The same for a call that failed with `status`, which gives the kind. */
sw_status sw_results_add_failure(json_t *results, sw_status status, const sw_diag *cause, sw_diag *diag);

/* Record whether the command `finished`. The results are "complete" if it did, and had to leave nothing out.
 */
sw_status sw_results_conclude(json_t *results, bool finished, sw_diag *diag);

#endif
