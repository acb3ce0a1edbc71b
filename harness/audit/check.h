#ifndef SW_AUDIT_CHECK_H
#define SW_AUDIT_CHECK_H

/* Whether compiled code gives what its probe asks, on every path. */

#include "audit/order.h"

/* `routine` may be NULL, which is unreadable. Start `report` as { 0 }. */
sw_status sw_audit_check(const sw_probe *probe, const sw_routine *routine, sw_isa isa, bool clusters,
                         sw_audit_report *report, sw_diag *diag);

#endif
