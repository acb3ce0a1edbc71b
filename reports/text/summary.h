#ifndef SW_SUMMARY_H
#define SW_SUMMARY_H

#include "reports/results/results.h"

/* What a person reads in ten seconds: failures first, then the counts and what they do and do not mean. */
void sw_summary_print(const json_t *results, const sw_briefing *briefing, FILE *stream);

#endif
