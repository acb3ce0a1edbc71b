#ifndef SW_CLI_PROGRESS_H
#define SW_CLI_PROGRESS_H

/* Progress of a long run, on standard error: one line kept current on a terminal, else a line now and then.
 */

#include "campaign/campaign.h"

typedef struct {
    double seconds; /* the device time of the whole run */
    double next;    /* when to speak again */
    bool on_terminal, shown;
} sw_meter;

sw_meter sw_meter_start(double seconds);
void sw_meter_show(sw_meter *meter, const sw_progress *progress);
void sw_meter_clear(sw_meter *meter);

#endif
