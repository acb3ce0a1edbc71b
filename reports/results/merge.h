#ifndef SW_MERGE_H
#define SW_MERGE_H

#include "reports/results/results.h"

/* Joins the results of shards and devices into those of one run. */
typedef struct sw_merge sw_merge;

/* With `retries`, a test may stand twice for one device, and a violation in either attempt is kept. NULL if
 * memory runs out. */
sw_merge *sw_merge_open(bool retries);

/* Add `results`, which came from `path`, and whose tests are changed. SW_ERR_INPUT if it belongs to another
 * campaign, or repeats a test. */
sw_status sw_merge_add(sw_merge *merge, json_t *results, const char *path, sw_diag *diag);

/* SW_ERR_INPUT if a shard is missing. *out lives until the merge is closed. */
sw_status sw_merge_finish(sw_merge *merge, const json_t **out, sw_diag *diag);
void sw_merge_close(sw_merge *merge);

#endif
