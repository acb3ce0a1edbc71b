#ifndef SW_DEVICE_H
#define SW_DEVICE_H

/* Something that runs compiled tests and counts their final states. It knows no model. */

#include "base/text.h"
#include "stress/settings.h"

enum { SW_DEVICE_PROGRAMS = 1 << 14, SW_DEVICE_BATCH = 256 };

/* A compiled test. A device loads it when a trial first names it. */
typedef struct {
    uint32_t id; /* below SW_DEVICE_PROGRAMS, and no other program's until `forget` */
    sw_layout layout;
    const sw_comparison *question;
    sw_text kernel, host_code; /* images; each is empty if no role runs there */
    bool is_specialised;       /* the kernel has `stress` compiled in: see specialise.h */
    sw_stress stress;
} sw_compiled_test;

/* Some launches of one program under one setting. */
typedef struct {
    const sw_compiled_test *program;
    sw_stress stress; /* fitted */
    uint32_t launches;
    uint32_t spin_limit;
    uint32_t capacity; /* rows for distinct states: a power of two */
    bool self_check;   /* launch once, and fail unless the harness itself did everything right */
} sw_trial;

/* What a trial saw. The instances are the rows' counts plus `timeouts`. */
typedef struct {
    double seconds;       /* launching and counting */
    double setup_seconds; /* besides */
    uint64_t sightings, timeouts;
    uint64_t lost;    /* instances left out because the rows ran out */
    uint64_t variant; /* 1 + the sw_stream_variant, for a test of streams; else 0 */
    uint64_t row_count, row_words;
    sw_value rows[]; /* a count, then a value a column */
} sw_outcome;

static inline const sw_outcome *sw_outcome_next(const sw_outcome *outcome)
{
    return (const sw_outcome *)(outcome->rows + outcome->row_count * outcome->row_words);
}

typedef struct sw_device sw_device;
struct sw_device {
    sw_device_info info;

    /* Run up to SW_DEVICE_BATCH trials back to back, and append an outcome for each to `outcomes`. A failure
     * does not say which trial was at fault. */
    sw_status (*run)(sw_device *device, const sw_trial *trials, size_t count, sw_text *outcomes,
                     sw_diag *diag);

    /* Unload every program. */
    void (*forget)(sw_device *device);
    void (*close)(sw_device *device);
};

/* Open a device in a process of its own: a kernel that faults or never ends fails one call of `run`, and the
 * next call starts afresh. The program's main must hand SW_WORKER_FLAG to sw_worker_main.
 *
 * SW_ERR_UNSUPPORTED, with the cause, if there is no such device. */
sw_status sw_device_open(sw_backend backend, unsigned index, sw_device **out, sw_diag *diag);
void sw_device_close(sw_device *device); /* takes NULL */

#define SW_WORKER_FLAG "--internal-worker"
int sw_worker_main(void);

/* The same devices, in this process. */
sw_status sw_cpu_device_open(unsigned index, sw_device **out, sw_diag *diag);
sw_status sw_gpu_device_open(sw_backend backend, unsigned index, sw_device **out, sw_diag *diag);

#endif
