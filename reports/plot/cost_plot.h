#ifndef SW_COST_PLOT_H
#define SW_COST_PLOT_H

/* The document of `scopewise cost`, as text and as a picture. */

#include "reports/results/results.h"

/* Append a table with a row for each operation and order, and a column for each placement and scope. */
void sw_cost_table(const json_t *document, sw_text *out);

/* Write cost.gp in `folder` and draw cost.svg and cost.png, telling `messages` where. Without gnuplot only
 * the script is written, which is no failure. */
sw_status sw_cost_plot(const json_t *document, const char *folder, FILE *messages, sw_diag *diag);

#endif
