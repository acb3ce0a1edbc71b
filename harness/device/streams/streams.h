#ifndef SW_STREAMS_H
#define SW_STREAMS_H

/* The stream engine runs a test that has layout.submission: as real launches, copies and events, each for all
 * the instances at once. The device around it resets and counts them. docs/internals/streams.md has more. */

#include "device/host_threads.h"

typedef struct sw_streams sw_streams;

/* A trial as its device has loaded and planned it. All of this must last until the trial's last launch. */
typedef struct {
    const sw_trial *trial;
    const sw_stress *stress; /* that the plans were made with */
    void *kernel;            /* on a GPU */
    const sw_host_code *host_code;
    sw_plan *plan, *host_plan; /* the second is read only if the test has host roles; they may be one */
    uint64_t pool;             /* the device's */
} sw_stream_trial;

/* Fill in what `info` says of a second GPU. */
void sw_streams_find_peer(sw_device_info *info);

/* Clear or bound the settings that do not suit the test's calls. It comes before the plan's fitting. */
void sw_streams_fit(sw_stress *stress, const sw_layout *layout);

/* Choose the trial's variant, and make what it needs. This may move cells, in both plans, and so precedes the
 * reset. *slot starts as NULL, and is made when it is first needed. */
sw_status sw_streams_prepare(sw_streams **slot, const sw_device_info *info, const sw_stream_trial *trial,
                             sw_diag *diag);

/* The variant that was chosen, and how many of the trial's launches to make with it. */
sw_stream_variant sw_streams_variant(const sw_streams *engine);
uint32_t sw_streams_launches(const sw_streams *engine);

/* Make the calls once, with the plan's serial. The reset must be complete. On return so is all the work. */
sw_status sw_streams_launch(sw_streams *engine, sw_diag *diag);

/* Both take NULL. */
void sw_streams_forget(sw_streams *engine);
void sw_streams_close(sw_streams *engine);

/* In a worker: serve one SW_MESSAGE_STREAMS from the engine of another process. */
sw_status sw_second_process_serve(const sw_text *request, sw_diag *diag);

#endif
