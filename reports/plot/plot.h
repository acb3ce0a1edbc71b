#ifndef SW_PLOT_H
#define SW_PLOT_H

#include "reports/results/results.h"

enum { SW_PLOTS_DEFAULT = 2000 };

/* Write the overview and a plot for each test below `folder`, with their gnuplot scripts, and tell `messages`
 * where they are. Without gnuplot only the scripts are written, which `messages` is told; that is no failure.
 * Of more than `limit` tests, those with the most alarming verdicts are plotted. An earlier run's plots are
 * removed. */
sw_status sw_plots_write(const json_t *results, const sw_briefing *briefing, const char *folder, size_t limit,
                         FILE *messages, sw_diag *diag);

/* Remove the scripts that sw_plots_write wrote below `folder`, and their pictures. */
void sw_plots_remove(const char *folder);

#endif
