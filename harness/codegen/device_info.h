#ifndef SW_CODEGEN_DEVICE_INFO_H
#define SW_CODEGEN_DEVICE_INFO_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { SW_CPU, SW_CUDA, SW_HIP } sw_backend;

/* "cpu", "cuda" or "hip". */
const char *sw_backend_name(sw_backend backend);
bool sw_backend_find(const char *name, sw_backend *out);

/* What a device is and can do. Plain data: it crosses a process boundary as bytes. */
typedef struct {
    sw_backend backend;
    unsigned index, device_count; /* among the back end's visible devices */
    char name[128];
    char arch[64]; /* "sm_90", "gfx942", "x86_64" */
    char uuid[48];
    char driver[64];       /* the full release */
    uint32_t cuda_release; /* the latest CUDA that the driver runs, as 1204; or 0 */
    uint32_t sms;          /* multiprocessors; 0 on the cpu back end */
    uint32_t lanes;        /* a warp */
    uint32_t threads_per_sm;
    uint32_t processors; /* of the host, that this process may use */
    bool clusters;
    bool native_host_atomics, concurrent_managed;
    bool has_peer,
        peer_atomics; /* a second GPU that runs the same kernels, and shares memory with this one */
    unsigned peer;    /* its index */
} sw_device_info;

/* Whether host and device can both update managed memory atomically. On AMD, concurrent access says only that
 * the kernel has HMM: a page may stay on the host, where an update is as atomic as one of mapped memory. */
bool sw_managed_is_atomic(const sw_device_info *info);

/* The 90 of "sm_90"; 0 for any other kind of architecture. */
unsigned sw_arch_sm(const char *arch);

#endif
