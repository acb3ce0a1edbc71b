#ifndef SW_ENTRY_H
#define SW_ENTRY_H

#include "campaign/campaign.h"

/* The job's entry of "tests" (docs/reference/results.md), without "device". The caller releases *out. */
sw_status sw_entry_make(const sw_campaign *campaign, const sw_job *job, const sw_test_state *test_state,
                        json_t **out, sw_diag *diag);

/* Add "warnings" to an entry, if the test has the shape of a confirmed fault. They are also appended to
 * `text` as lines, unless that is NULL. */
sw_status sw_entry_add_warnings(json_t *entry, const sw_test *test, sw_text *text, sw_diag *diag);

#endif
