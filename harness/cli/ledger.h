#ifndef SW_CLI_LEDGER_H
#define SW_CLI_LEDGER_H

/* Where the results of `run` go: the file that grows during the run, and what is made from it at the end. */

#include "cli/command.h"
#include "reports/store.h"

typedef struct {
    const sw_args *args;
    const char *folder; /* for plots, or NULL */
    sw_text path;       /* of the results file; empty if there is none */
    json_t *results;
    json_t *finished; /* the tests that a resumed run already has, by device and index */
    sw_store *store;
} sw_ledger;

/* Start the results, with `run` (whose reference it takes) as the description of the run. Under --resume, go
 * on from the file if it describes the same run; its seed then replaces *seed. Close the ledger whatever
 * happens. */
sw_status sw_ledger_open(sw_ledger *ledger, const sw_args *args, json_t *run, const char *model,
                         uint64_t *seed, sw_diag *diag);

/* Begin the tests of entry `position` of "devices". */
sw_status sw_ledger_begin_device(sw_ledger *ledger, size_t position, json_t *description, sw_diag *diag);

bool sw_ledger_has(const sw_ledger *ledger, size_t device, size_t index);

/* Write everything out and print the summary. */
sw_status sw_ledger_finish(sw_ledger *ledger, bool complete, sw_diag *diag);
void sw_ledger_close(sw_ledger *ledger);

#endif
