#ifndef SW_EDGES_H
#define SW_EDGES_H

/* "Between kernels": for each way of ordering tasks, what it guarantees, whether that held, and what the
 * device did without it. */

#include "reports/results/results.h"

/* A new array of rows, each an array of plain texts, with the headings first. It is empty if no test calls
 * the driver, and NULL if memory runs out. */
json_t *sw_edge_table(const json_t *results);

#endif
