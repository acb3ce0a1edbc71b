#ifndef SW_CLI_PROGRESS_H
#define SW_CLI_PROGRESS_H

/* Progress of a long run, on standard error: one line kept current on a terminal, else a line now and then.
 */

#include "campaign/campaign.h"

typedef struct {
    double seconds; /* the device time of the whole run */
    double next;    /* when to speak again */
    bool on_terminal, shown;
} sw_progress_line;

sw_progress_line sw_progress_line_start(double seconds);
void sw_progress_line_show(sw_progress_line *line, const sw_progress *progress);
void sw_progress_line_clear(sw_progress_line *line);

#endif
