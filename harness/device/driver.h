#ifndef SW_DRIVER_H
#define SW_DRIVER_H

/* What a vendor supplies to gpu.c. Each `unsigned` result is its error code, or 0. */

#include "device/gpu.h"

typedef struct sw_gpu_driver {
    sw_status (*open)(sw_gpu *gpu, sw_diag *diag); /* loads the library, fills gpu->info, makes a context */
    void (*close)(sw_gpu *gpu);
    sw_status (*check)(unsigned result, const char *action, sw_diag *diag);
    unsigned (*allocate)(sw_buffer *buffer);
    unsigned (*resident_blocks)(sw_gpu *gpu, void *kernel, sw_grid grid, unsigned *out);
    unsigned (*launch)(sw_gpu *gpu, void *kernel, sw_grid grid, void **arguments);

    /* Only CUDA has these: see gpu.h. */
    unsigned (*allocate_aliased)(sw_gpu *gpu, sw_buffer *buffer, unsigned mappings);
    unsigned (*create_texture)(uint64_t address, size_t size, uint64_t *texture);
    unsigned (*create_surface)(size_t side, uint64_t *surface, uint64_t *texture);
    unsigned (*find_variable)(uint64_t *address, size_t *size, void *module, const char *name);
    unsigned (*begin_graph)(sw_gpu *gpu);
    unsigned (*end_graph)(sw_gpu *gpu, void **graph); /* reuses *graph, or replaces it */
    unsigned (*launch_graph)(void *graph, void *stream);
    unsigned (*destroy_graph)(void *graph);

    /* HIP's module API copies CUDA's driver API, so `open` takes these straight from either library. */
    unsigned (*upload)(uint64_t to, const void *from, size_t size, void *stream);
    unsigned (*download)(void *to, uint64_t from, size_t size, void *stream);
    unsigned (*copy)(uint64_t to, uint64_t from, size_t size, void *stream);
    unsigned (*load)(void **module, const void *image);
    unsigned (*find)(void **kernel, void *module, const char *name);
    unsigned (*unload)(void *module);
    unsigned (*create_stream)(void **stream, unsigned flags);
    unsigned (*synchronize)(void *stream);
    unsigned (*create_event)(void **event, unsigned flags);
    unsigned (*record)(void *event, void *stream);
    unsigned (*elapsed)(float *milliseconds, void *from, void *to);
} sw_gpu_driver;

/* Each is built only if its vendor's headers are found. */
extern sw_gpu_driver sw_cuda_driver, sw_hip_driver;

/* The first line of a kernel module's version file, or if there is none, `otherwise`. */
void sw_kernel_module_release(const char *path, const char *otherwise, char out[static 64]);

/* Set info->uuid, in NVIDIA's form. */
void sw_uuid_format(const char bytes[static 16], sw_device_info *info);

#endif
