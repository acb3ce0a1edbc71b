#ifndef SW_SOAK_H
#define SW_SOAK_H

/* Random tests, in rounds that each start from nothing, so that memory stays the same however long it lasts.
 */

#include "campaign/campaign.h"

typedef struct {
    sw_status (*make)(sw_arena *arena, uint64_t seed, const sw_test **out, sw_diag *diag);
    uint64_t seed; /* of the whole series */
} sw_soak;

/* Run until the campaign's `deadline` or `stop`. After each round, `finish` gets each of its tests once, with
 * "soak" in place of "index". */
sw_status sw_soak_run(const sw_campaign *campaign, const sw_soak *soak, sw_diag *diag);

#endif
