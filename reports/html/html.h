#ifndef SW_HTML_H
#define SW_HTML_H

#include "reports/results/results.h"

/* One page that needs no other file: assets/report.html with its style, its script and the results. */
sw_status sw_html_format(const json_t *results, const sw_briefing *briefing, sw_spool *out, sw_diag *diag);

#endif
