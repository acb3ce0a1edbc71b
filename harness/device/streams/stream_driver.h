#ifndef SW_STREAM_DRIVER_H
#define SW_STREAM_DRIVER_H

/* What a back end supplies to the stream engine. Each `unsigned` result is its error code, or 0. */

#include "codegen/submission.h"
#include "device/gpu.h"

/* These are the same in CUDA and HIP. */
enum { SW_DRIVER_NOT_READY = 600, SW_DRIVER_NOT_SUPPORTED = 801, SW_HANDLE_BYTES = 64 };
enum { SW_STREAM_FLAG_NON_BLOCKING = 1, SW_EVENT_FLAG_NO_TIMING = 2, SW_EVENT_FLAG_INTERPROCESS = 4 };
enum { SW_CAPTURE_RELAXED = 2 };

/* One call: an op that is SW_IS_API, with the operands that it has. */
typedef struct {
    sw_op op;
    void *stream, *event;
    uint64_t to, from;
    size_t bytes;
    uint32_t value, element_bytes;

    /* A launch is of a kernel, or else of a host function. */
    void *kernel, **arguments;
    sw_grid grid;
    unsigned flags; /* SW_FLAG_PROGRAMMATIC and SW_FLAG_COOPERATIVE */
    bool in_remote_domain;
    const struct sw_host_function *function;
} sw_driver_call;

/* It must outlive the calls and graphs that name it. */
typedef struct sw_host_function {
    void (*run)(void *context);
    void *context;
} sw_host_function;

/* Names memory or an event to another process. */
typedef struct {
    char bytes[SW_HANDLE_BYTES];
} sw_ipc_handle;

typedef struct {
    /* Load the functions, and take the device that `info` describes, which is open, for GPU 0. */
    sw_status (*open)(const sw_device_info *info, sw_diag *diag);
    sw_status (*check)(unsigned result, const char *action, sw_diag *diag);

    /* Make GPU 0 or its peer current. Choosing the peer gives each access to the other's memory. */
    unsigned (*select)(unsigned gpu);
    unsigned (*call)(const sw_driver_call *call);
    void *legacy_stream;

    unsigned (*create_stream)(void **stream, unsigned flags, int priority);
    unsigned (*create_event)(void **event, unsigned flags);
    unsigned (*begin_capture)(void *stream, int mode);
    unsigned (*end_capture)(void *stream, void **graph);
    unsigned (*create_graph)(void **graph, unsigned flags);
    unsigned (*add_child)(void **node, void *graph, void *const *after, size_t count, void *child);
    unsigned (*destroy_graph)(void *graph);
    unsigned (*instantiate)(void **executable, void *graph, unsigned long long flags);
    unsigned (*launch_graph)(void *executable, void *stream);
    unsigned (*destroy_executable)(void *executable);

    /* Only GPUs have the rest. */

    /* Set has_peer, peer and peer_atomics. It needs no `open`. */
    void (*find_peer)(sw_device_info *info);
    unsigned (*load)(void **module, const void *image);
    unsigned (*find)(void **kernel, void *module, const char *name);
    unsigned (*unload)(void *module);

    /* Allocate buffer->size bytes of the memory that the variant names. It is usable once `stream` is idle.
     */
    unsigned (*allocate)(sw_stream_variant kind, void *stream, sw_buffer *buffer);
    unsigned (*prefetch)(uint64_t address, size_t bytes, bool to_host, void *stream);
    unsigned (*export_memory)(sw_ipc_handle *handle, uint64_t address);
    unsigned (*import_memory)(uint64_t *address, sw_ipc_handle handle, unsigned flags);
    unsigned (*export_event)(sw_ipc_handle *handle, void *event);
    unsigned (*import_event)(void **event, sw_ipc_handle handle);
} sw_stream_driver;

/* NULL if that back end was not built. A test may replace its functions. */
sw_stream_driver *sw_stream_driver_of(sw_backend backend);

extern sw_stream_driver sw_cpu_streams, sw_cuda_streams, sw_hip_streams;

#endif
