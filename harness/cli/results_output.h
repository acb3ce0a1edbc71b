#ifndef SW_CLI_RESULTS_OUTPUT_H
#define SW_CLI_RESULTS_OUTPUT_H

/* What the commands that make results share. */

#include "cli/command.h"
#include "model/model.h"
#include "reports/results/judgement.h"
#include "suite/suite.h"

/* The exit status that the judgement of `results` calls for. */
int sw_exit_for_results(const json_t *results);

/* Write results whole, to a file that no run is writing, or to standard output if `path` is "-". */
sw_status sw_output_results(const char *path, const json_t *results, const sw_briefing *briefing,
                            sw_diag *diag);

/* Record the value of --expect, and the files of `suite` that could not be read. */
sw_status sw_results_add_input(json_t *results, const sw_args *args, const sw_suite *suite, sw_diag *diag);

/* Record a problem if the model's answer for `test` is not what the "expect" of `results` asks for. */
sw_status sw_results_add_expectation(json_t *results, const sw_test *test, const sw_allowed *allowed,
                                     sw_diag *diag);

#endif
