#ifndef SW_HTML_H
#define SW_HTML_H

#include "reports/results/results.h"

/* One page that needs no other file: assets/report.html with its style, its script and the results. */
void sw_html_format(const json_t *results, sw_text *out);

#endif
