#ifndef SW_JUNIT_H
#define SW_JUNIT_H

#include "reports/results/results.h"

/* JUnit XML: a suite for each device and a case for each test. A violation is a failure, an error is an
 * error, and a test that shows nothing (skipped, unexercised, undefined) is skipped. A last suite has a case
 * for whatever else keeps the results from being a pass, so the file is green only if they are one. */
void sw_junit_format(const json_t *results, sw_text *out);
#endif
