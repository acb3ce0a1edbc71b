#ifndef SW_AUDIT_CHECK_H
#define SW_AUDIT_CHECK_H

/* Whether compiled code gives what its probe asks, on every path. */

#include "audit/probe.h"
#include "audit/rules.h"

/* From best to worst. A probe's verdict is the worst of its findings. */
typedef enum {
    SW_AUDIT_AS_ASKED,
    SW_AUDIT_STRONGER,
    SW_AUDIT_SKIPPED,
    SW_AUDIT_UNREADABLE,
    SW_AUDIT_TOO_WEAK,
    SW_AUDIT_VERDICTS,
} sw_audit_verdict;

const char *sw_audit_verdict_name(sw_audit_verdict verdict);

enum { SW_AUDIT_FINDINGS = 4 };

typedef struct {
    sw_audit_verdict verdict;
    struct {
        char text[400];
        const char *source;        /* of the rule, or NULL */
    } findings[SW_AUDIT_FINDINGS]; /* the first few that have that verdict */
    size_t finding_count;
    sw_text code; /* the instructions that stand for the probe's source, one a line; the caller closes it */
} sw_audit_report;

/* Keep a finding, unless there are worse ones. */
void sw_audit_find(sw_audit_report *report, sw_audit_verdict verdict, const char *source, const char *format,
                   ...) SW_PRINTF(4, 5);

/* `routine` may be NULL, which is unreadable. Start `report` as { 0 }. */
sw_status sw_audit_check(const sw_probe *probe, const sw_routine *routine, sw_isa isa, bool clusters,
                         sw_audit_report *report, sw_diag *diag);

/* ---- Shared by check.c, which matches asks with instructions, and order.c, which follows paths */

typedef struct {
    sw_arena arena;
    const sw_probe *probe;
    const sw_routine *routine;
    sw_isa isa;
    sw_extent shared_extent; /* the furthest that shared memory reaches */
    sw_audit_report *report;
    int (*op_of)[2]; /* for each instruction, the two ops that it stands for, or -1: the second is a
                    barrier's wait */
    sw_extent needed[SW_EFFECTS]; /* the widest that any rule asked for */
} sw_checker;

/* Check each pair of ops that the source orders, and fill in `needed`. False if memory runs out. */
bool sw_audit_check_order(sw_checker *checker);

#endif
