#ifndef SW_AUDIT_THREAD_OPS_H
#define SW_AUDIT_THREAD_OPS_H

/* What a thread of a litmus test asks of the compiler. */

#include "audit/probe.h"

enum { SW_MOST_THREAD_OPS = 3 * SW_MAX_INSTRUCTIONS + 1 };

/* Where a probe keeps the cell. */
long sw_probe_cell_offset(const sw_layout *layout, int cell);

/* Fill `ops`, whose texts are in probes->arena, and return how many there are. */
int sw_thread_ops(sw_probes *probes, const sw_test *test, const sw_layout *layout, int thread,
                  sw_source_op ops[SW_MOST_THREAD_OPS]);

#endif
