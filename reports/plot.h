#ifndef SW_PLOT_H
#define SW_PLOT_H

#include "reports/results.h"

/* Write the overview and a plot for each test below `folder`, with their gnuplot scripts, and tell `messages`
 * where they are. Without gnuplot only the scripts are written, which `messages` is told; that is no failure.
 */
sw_status sw_plots_write(const json_t *results, const char *folder, FILE *messages, sw_diag *diag);

#endif
