#ifndef SW_ENTRY_H
#define SW_ENTRY_H

#include "campaign/campaign.h"

/* The job's entry of "tests" (docs/reference/results.md), without "device". NULL if memory runs out. */
json_t *sw_entry_make(const sw_campaign *campaign, const sw_job *job, const sw_test_state *test_state);

#endif
