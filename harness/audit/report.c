#include "audit/report.h"

#include <stdarg.h>
#include <string.h>

const char *sw_audit_verdict_name(sw_audit_verdict verdict)
{
    static const char *const names[] = { "as-asked", "stronger", "skipped", "unreadable", "too-weak" };
    return names[verdict];
}

void sw_audit_find(sw_audit_report *report, sw_audit_verdict verdict, const char *source, const char *format,
                   ...)
{
    if (verdict > report->verdict) {
        report->verdict = verdict;
        report->finding_count = 0;
    }
    if (verdict < report->verdict || report->finding_count == SW_AUDIT_FINDINGS)
        return;
    char *text = report->findings[report->finding_count].text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof report->findings->text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < report->finding_count; i++)
        if (strcmp(report->findings[i].text, text) == 0)
            return;
    report->findings[report->finding_count++].source = source;
}
