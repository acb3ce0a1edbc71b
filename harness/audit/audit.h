#ifndef SW_AUDIT_H
#define SW_AUDIT_H

/* Compile probes, many at a time and on every processor, and check what comes out. */

#include "audit/check.h"
#include "codegen/lowering.h"
#include "toolchain/compiler.h"

#include <jansson.h>

typedef struct {
    sw_backend backend;
    const char *arch;
    unsigned isas; /* those to audit, of the architecture's */
    sw_lowering via;
    const char *compiler; /* a program, or NULL for the run-time compiler */
    unsigned wave;        /* 32 or 64; 0 for the target's own */
    bool no_workarounds;
} sw_audit_target;

/* The document of docs/reference/audit.md, which the caller releases. SW_ERR_UNSUPPORTED, with the cause, if
 * a tool is not installed. A compiler's failure is not a failure of this call: it makes the checks that it
 * touches unreadable. */
sw_status sw_audit_run(const sw_audit_target *target, const sw_probes *probes, json_t **out, sw_diag *diag);

#endif
