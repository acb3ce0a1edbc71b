#ifndef SW_HISTOGRAM_H
#define SW_HISTOGRAM_H

/* The tables of codegen/kernel/histogram.h on the host. A launch given to these has host addresses. */

#include "device/device.h"

size_t sw_histogram_words(const sw_trial *trial);

/* Give every instance its initial values. */
void sw_launch_reset(const sw_launch *launch);

/* Add the launch's final states to `table` by a plain loop, comparing whole states. */
void sw_histogram_count(const sw_trial *trial, const sw_launch *launch, uint64_t *table);

/* Whether two tables hold the same states and counts, wherever their rows are. */
bool sw_histogram_equal(const sw_trial *trial, const uint64_t *a, const uint64_t *b);

/* Append the table as an sw_outcome, with the times and the variant of `timing`. */
void sw_histogram_export(const sw_trial *trial, const uint64_t *table, const sw_outcome *timing,
                         sw_text *outcomes);

#endif
