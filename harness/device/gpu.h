#ifndef SW_GPU_H
#define SW_GPU_H

/* A GPU, reduced to what the harness needs. One thread at a time. Work is queued in order on one stream, and
 * nothing has happened until sw_gpu_wait returns. */

#include "base/diag.h"
#include "codegen/device_info.h"

typedef enum { SW_MEMORY_DEVICE, SW_MEMORY_MAPPED, SW_MEMORY_MANAGED } sw_memory_kind;

typedef struct {
    uint64_t address; /* as kernels see it */
    void *host;       /* as the host sees it; NULL for device memory */
    size_t size;
    sw_memory_kind kind;
} sw_buffer;

typedef struct {
    unsigned blocks, threads;
    unsigned cluster; /* blocks a cluster; 0 or 1 for none */
    unsigned shared_bytes;
} sw_grid;

/* An address as a pointer, for memory that the host can reach or a driver that takes pointers. */
static inline void *sw_host_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

enum { SW_GPU_MARKS = 1024 };

typedef struct {
    const struct sw_gpu_driver *driver;
    sw_device_info info;
    bool has_context;
    void *stream, *copy_stream, *marks[SW_GPU_MARKS];
} sw_gpu;

/* SW_ERR_UNSUPPORTED, with the cause, if there is no driver or no such device. */
sw_status sw_gpu_open(sw_backend backend, unsigned index, sw_gpu **out, sw_diag *diag);
void sw_gpu_close(sw_gpu *gpu); /* takes NULL; releases all buffers and modules too */

sw_status sw_gpu_allocate(sw_gpu *gpu, sw_memory_kind kind, size_t size, sw_buffer *out, sw_diag *diag);

/* These four are for CUDA only. Device memory that is mapped that many times in a row; `size` is a multiple
 * of 2 MiB. A texture of device memory, as 32-bit words. A surface and a texture of one new square array of
 * such words. The address of a module's variable. */
sw_status sw_gpu_allocate_aliased(sw_gpu *gpu, size_t size, unsigned mappings, sw_buffer *out, sw_diag *diag);
sw_status sw_gpu_create_texture(sw_gpu *gpu, uint64_t address, size_t size, uint64_t *texture, sw_diag *diag);
sw_status sw_gpu_create_surface(sw_gpu *gpu, size_t side, uint64_t *surface, uint64_t *texture,
                                sw_diag *diag);
sw_status sw_gpu_find_variable(sw_gpu *gpu, void *module, const char *name, uint64_t *address, sw_diag *diag);

sw_status sw_gpu_upload(sw_gpu *gpu, uint64_t to, const void *from, size_t size, sw_diag *diag);
sw_status sw_gpu_download(sw_gpu *gpu, void *to, uint64_t from, size_t size, sw_diag *diag);

/* A copy on a second stream, which runs beside the queued work. A wait is for it too. */
sw_status sw_gpu_copy_concurrently(sw_gpu *gpu, uint64_t to, uint64_t from, size_t size, sw_diag *diag);

/* `image` is what sw_compile made, followed by a NUL. */
sw_status sw_gpu_load(sw_gpu *gpu, const void *image, void **module, sw_diag *diag);
sw_status sw_gpu_find(sw_gpu *gpu, void *module, const char *name, void **kernel, sw_diag *diag);
void sw_gpu_unload(sw_gpu *gpu, void *module);

/* How many blocks of that size the whole device holds at once. */
sw_status sw_gpu_resident_blocks(sw_gpu *gpu, void *kernel, sw_grid grid, unsigned *out, sw_diag *diag);

/* `arguments` points at each of the kernel's arguments, which are copied at once. */
sw_status sw_gpu_launch(sw_gpu *gpu, void *kernel, sw_grid grid, void **arguments, sw_diag *diag);

/* These four are for CUDA only, and for grids without clusters. Between the first two, launches are not
 * queued but become a graph, which runs them in the same order with shorter gaps. *graph is NULL or an
 * earlier one, which may still be queued. To pass one of as many launches is far quicker. Destroy a graph
 * before its kernels are unloaded. */
sw_status sw_gpu_begin_graph(sw_gpu *gpu, sw_diag *diag);
sw_status sw_gpu_end_graph(sw_gpu *gpu, void **graph, sw_diag *diag);
sw_status sw_gpu_launch_graph(sw_gpu *gpu, void *graph, sw_diag *diag);
void sw_gpu_destroy_graph(sw_gpu *gpu, void **graph); /* takes, and leaves, *graph NULL */

/* Queue a time stamp, numbered below SW_GPU_MARKS; after a wait, two can be compared. */
sw_status sw_gpu_mark(sw_gpu *gpu, unsigned mark, sw_diag *diag);
sw_status sw_gpu_elapsed(sw_gpu *gpu, unsigned from, unsigned to, double *seconds, sw_diag *diag);
sw_status sw_gpu_wait(sw_gpu *gpu, sw_diag *diag);

#endif
