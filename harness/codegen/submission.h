#ifndef SW_CODEGEN_SUBMISSION_H
#define SW_CODEGEN_SUBMISSION_H

/* The part of a layout for a test that calls the driver, or that has two GPUs. Each call is made once for all
 * the instances of a launch. Plain data, like the rest. */

#include "codegen/device_info.h"
#include "ir/test.h"

enum { SW_RUN_CALLS = 32, SW_RUN_GPUS = 2, SW_RUN_GRIDS = SW_RUN_GPUS + SW_MAX_THREADS };

/* Ways to run one test, each of which the driver must order alike. Trials take them in turn. */
typedef enum {
    SW_VARIANT_STREAMS,
    SW_VARIANT_CAPTURED_GRAPH,
    SW_VARIANT_EXPLICIT_GRAPH,
    SW_VARIANT_PRIORITIES,
    SW_VARIANT_SYNC_DOMAINS,
    SW_VARIANT_STREAM_ORDERED_MEMORY,
    SW_VARIANT_VIRTUAL_MEMORY,
    SW_VARIANT_WRITE_COMBINED_MEMORY,
    SW_VARIANT_REGISTERED_MEMORY,
    SW_VARIANT_PREFETCH_TO_DEVICE,
    SW_VARIANT_PREFETCH_TO_HOST,
    SW_VARIANT_SECOND_PROCESS,
    SW_VARIANT_COUNT,
} sw_stream_variant;

/* As the results spell it: "captured-graph". */
const char *sw_stream_variant_name(sw_stream_variant variant);

typedef struct {
    sw_op op;
    unsigned flags;
    int stream, event, grid; /* or SW_NONE. `grid` indexes sw_submission.grids */
    int cell, source;        /* likewise */
    uint32_t offset, source_offset, bytes, element_bytes, value;
    uint32_t edges;  /* the launches, copies and memsets that it follows with no other between, as bits */
    bool is_matched; /* an earlier call records its event */
    bool continues;  /* the next call follows at once, with nothing to do for each instance */
} sw_planned_call;

/* The roles of a kernel or a callback. */
typedef struct {
    uint32_t roles;
    uint8_t gpu;
    bool is_callback;
} sw_planned_grid;

typedef struct {
    bool is_used;
    uint32_t call_count, gpus;
    sw_planned_call calls[SW_RUN_CALLS];
    int first_task, last_task; /* or SW_NONE */

    /* The first are the kernels with no name, by GPU, which start before the calls. Grid N follows at N + 1.
     */
    sw_planned_grid grids[SW_RUN_GRIDS];
    uint32_t host_roles; /* those that run beside the calls, as bits */

    int submitter;      /* its role; or SW_NONE */
    bool only_calls;    /* it has no other instruction and no query, so it needs no code */
    uint32_t registers; /* of the submitter */

    uint32_t streams; /* those that are used, as bits */
    uint8_t stream_kinds[SW_MAX_STREAMS], stream_gpus[SW_MAX_STREAMS], event_gpus[SW_MAX_STREAMS];
    int second_process_stream;

    /* Sets of cells. One copy or memset covers all the instances of `dense_cells`. A flag that only streams
     * write is one word for all instances. */
    uint32_t dense_cells, common_flags;
    bool call_each_instance; /* neither will do, so there are few instances and each has its own calls */
    bool waits_on_memory;
    bool triggers_once; /* a fence must precede every trigger of its block, so a block holds one warp of
                           instances */
    bool needs_peer_atomics;
    uint32_t variants; /* that suit the test, as bits */
} sw_submission;

static inline bool sw_submitter_has_code(const sw_submission *submission)
{
    return submission->call_count && !submission->only_calls;
}

static inline bool sw_call_does_work(const sw_planned_call *call)
{
    return call->grid != SW_NONE || call->cell != SW_NONE;
}

/* SW_ERR_UNSUPPORTED, with the reason, if the device lacks what the test needs. */
sw_status sw_submission_check(const sw_submission *submission, const sw_device_info *info, sw_diag *diag);

/* Whether two roles are in one kernel, so that where they sit can be compared. */
bool sw_submission_joins(const sw_submission *submission, uint32_t role, uint32_t other);

#endif
