#ifndef SW_STORE_H
#define SW_STORE_H

#include "reports/results/results.h"

/* A results file that grows during a run. From open to finish it is valid JSON marked "complete": false, and
 * sw_results_read finds every test that was put, however the process ends. */
typedef struct sw_store sw_store;

/* Start the file at `path` as `results`, which may hold tests already (a resumed run). The store keeps a
 * reference to `results`, and adds to it. With a NULL path nothing reaches the disk. */
sw_status sw_store_open(const char *path, json_t *results, sw_store **out, sw_diag *diag);

/* Add `test`, or replace the entry with the same "device" and "index". Takes the reference. After a failure
 * the test is still in `results`, and the file is still readable. */
sw_status sw_store_put(sw_store *store, json_t *test, sw_diag *diag);

/* Write the file again, for a change outside "tests". */
sw_status sw_store_refresh(sw_store *store, sw_diag *diag);

/* The entry with that "device" and "index", or NULL. */
json_t *sw_store_find(const sw_store *store, size_t device, size_t index);

/* Sort the tests by device and index, conclude the results, and write the file for the last time. */
sw_status sw_store_finish(sw_store *store, bool finished, sw_diag *diag);
void sw_store_close(sw_store *store);

#endif
