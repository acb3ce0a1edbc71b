#ifndef SW_MARKDOWN_H
#define SW_MARKDOWN_H

#include "reports/results/results.h"

/* A summary that fits a pull request or a CI job's page: the verdict, failures, counts, matrix and devices.
 */
void sw_markdown_format(const json_t *results, sw_text *out);

#endif
