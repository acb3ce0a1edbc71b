#ifndef SW_SELF_CHECK_H
#define SW_SELF_CHECK_H

/* Self-checks that the harness invents nothing. Each takes a plan over host memory, which for a GPU is a copy
 * of the device's, and gives SW_ERR_SYSTEM with what went wrong. */

#include "device/plan.h"

/* No two instances share a byte, no pre-stress touches a location, and everything lies inside the pools. */
sw_status sw_self_check_overlap(const sw_layout *layout, const sw_plan *plan, const sw_pools *pools,
                                sw_diag *diag);

/* Every location of every instance has its initial value. */
sw_status sw_self_check_reset(const sw_launch *launch, sw_diag *diag);

/* Every role ran once for each instance, in the warp, block and cluster that the test gives it. */
sw_status sw_self_check_trace(const sw_layout *layout, const sw_launch *launch, sw_diag *diag);

size_t sw_trace_bytes(const sw_launch *launch);

#endif
