#ifndef SW_CLI_RUN_OUTPUT_H
#define SW_CLI_RUN_OUTPUT_H

/* Where the results of `run` go: the file that grows during the run, and what is made from it at the end. */

#include "cli/command.h"
#include "reports/results/store.h"

typedef struct {
    const sw_args *args;
    const char *folder; /* for plots, or NULL */
    sw_text path;       /* of the results file; empty if there is none */
    json_t *results;
    sw_store *store;
} sw_run_output;

/* Start the results, with `run` (whose reference it takes) as the description of the run. Under --resume, go
 * on from the file if it describes the same run; its seed then replaces *seed. Close the output whatever
 * happens. */
sw_status sw_run_output_open(sw_run_output *output, const sw_args *args, json_t *run, const char *model,
                             uint64_t *seed, sw_diag *diag);

/* Begin the tests of entry `position` of "devices". */
sw_status sw_run_output_begin_device(sw_run_output *output, size_t position, json_t *description,
                                     sw_diag *diag);

/* Write everything out and print the summary. */
sw_status sw_run_output_finish(sw_run_output *output, bool complete, sw_diag *diag);
void sw_run_output_close(sw_run_output *output);

#endif
