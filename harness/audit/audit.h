#ifndef SW_AUDIT_H
#define SW_AUDIT_H

/* Compile probes, many at a time and on every processor, and check what comes out. */

#include "audit/check.h"
#include "audit/tools.h"

#include <jansson.h>

/* The document of docs/reference/audit.md, which the caller releases. A compiler's failure is not a failure
 * of this call: it makes the checks that it touches unreadable. */
sw_status sw_audit_run(const sw_tools *tools, const sw_probes *probes, json_t **out, sw_diag *diag);

#endif
