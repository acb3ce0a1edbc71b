#ifndef SW_AUDIT_REPORT_H
#define SW_AUDIT_REPORT_H

/* What was found in the code of one probe. */

#include "base/text.h"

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

#endif
