#ifndef SW_ASSIGNMENT_H
#define SW_ASSIGNMENT_H

/* Campaigns on several devices at once. */

#include "campaign/soak.h"

/* What one device is to do: its jobs, or if `soak.make` is set, that soak. */
typedef struct {
    sw_campaign campaign;
    const sw_job *jobs;
    size_t job_count;
    sw_soak soak;
} sw_assignment;

/* Give each a thread, and wait for all. No two of their callbacks run at once. Of several failures, it
 * returns that of the first device. */
sw_status sw_assignments_run(const sw_assignment *assignments, size_t count, sw_diag *diag);

#endif
