#ifndef SW_CLI_RUN_OUTPUT_H
#define SW_CLI_RUN_OUTPUT_H

/* Where the results of `run` go: the file that grows during the run, and what is made from it at the end. */

#include "cli/results_output.h"
#include "reports/compare/known_failures.h"
#include "reports/results/lock.h"
#include "reports/results/store.h"

/* Start it as { .args = ... }, and close it whatever happens. */
typedef struct {
    const sw_args *args;
    const char *folder; /* for plots, or NULL */
    sw_text path;       /* of the results file; empty if there is none */
    sw_lock locks[3];   /* of the results file, the JUnit file and the plots */
    bool resumes;       /* there is a file to go on from */
    json_t *results;
    sw_store *store; /* NULL until a device has begun */
    sw_known known;
    double soak_counted_to; /* the time up to which "soak" has its seconds; 0 before it begins */
} sw_run_output;

/* Lock the outputs, and start `results`. What an earlier run left in them is replaced at once, so that it
 * cannot pass for this run's even after a kill; but not a results file that is to be resumed. */
sw_status sw_run_output_open(sw_run_output *output, sw_diag *diag);

/* Under --resume, take over the tests, devices, seed and date of the file, if it describes the run that
 * `results` does. */
sw_status sw_run_output_resume(sw_run_output *output, const char *model, sw_diag *diag);

/* Begin the tests of entry `position` of "devices". */
sw_status sw_run_output_begin_device(sw_run_output *output, size_t position, json_t *description,
                                     sw_diag *diag);

/* Record an entry of "tests", and mark it if --known lists it. Takes the reference. */
sw_status sw_run_output_put(sw_run_output *output, json_t *test, sw_diag *diag);

/* Begin the soak, or bring its time and the file up to date. */
sw_status sw_run_output_note_soak(sw_run_output *output, sw_diag *diag);

/* Write everything out, and print the summary if a device began. If none did, the results hold only the
 * problems. */
sw_status sw_run_output_finish(sw_run_output *output, bool finished, sw_diag *diag);
void sw_run_output_close(sw_run_output *output);

#endif
