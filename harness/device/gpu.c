#include "device/driver.h"

#include "base/file.h"
#include "toolchain/rtc.h"

#include <stdlib.h>
#include <string.h>

static const sw_gpu_driver *const drivers[SW_HIP + 1] = {
    [SW_CPU] = NULL,
#ifdef SW_WITH_CUDA
    [SW_CUDA] = &sw_cuda_driver,
#endif
#ifdef SW_WITH_HIP
    [SW_HIP] = &sw_hip_driver,
#endif
};

#define CALL(action, function, ...) gpu->driver->check(gpu->driver->function(__VA_ARGS__), action, diag)

static sw_status start(sw_gpu *gpu, sw_diag *diag)
{
    enum { NON_BLOCKING = 1 }; /* in both APIs */
    SW_TRY(gpu->driver->open(gpu, diag));
    SW_TRY(CALL("make a stream", create_stream, &gpu->stream, NON_BLOCKING));
    return CALL("make a stream", create_stream, &gpu->copy_stream, NON_BLOCKING);
}

sw_status sw_gpu_open(sw_backend backend, unsigned index, sw_gpu **out, sw_diag *diag)
{
    *out = NULL;
    if (!drivers[backend])
        return backend == SW_CPU ? sw_fail(diag, SW_ERR_UNSUPPORTED, "the cpu back end is not a GPU")
                                 : sw_backend_not_built(backend, diag);
    sw_gpu *gpu = malloc(sizeof *gpu);
    if (!gpu)
        return sw_fail_nomem(diag);
    *gpu = (sw_gpu){ .driver = drivers[backend], .info = { .backend = backend, .index = index } };
    sw_status status = start(gpu, diag);
    if (status == SW_OK)
        *out = gpu;
    else
        sw_gpu_close(gpu);
    return status;
}

void sw_gpu_close(sw_gpu *gpu)
{
    if (gpu && gpu->has_context)
        gpu->driver->close(gpu);
    free(gpu);
}

sw_status sw_gpu_allocate(sw_gpu *gpu, sw_memory_kind kind, size_t size, sw_buffer *out, sw_diag *diag)
{
    static const char *const actions[] = { "allocate device memory", "pin host memory",
                                           "allocate managed memory" };
    sw_buffer buffer = { .size = size, .kind = kind };
    SW_TRY(CALL(actions[kind], allocate, &buffer));
    *out = buffer;
    out->host = kind == SW_MEMORY_MANAGED ? sw_host_pointer(buffer.address) : buffer.host;
    return SW_OK;
}

sw_status sw_gpu_allocate_aliased(sw_gpu *gpu, size_t size, unsigned mappings, sw_buffer *out, sw_diag *diag)
{
    sw_buffer buffer = { .size = size, .kind = SW_MEMORY_DEVICE };
    SW_TRY(CALL("map device memory twice", allocate_aliased, gpu, &buffer, mappings));
    *out = buffer;
    return SW_OK;
}

sw_status sw_gpu_create_texture(sw_gpu *gpu, uint64_t address, size_t size, uint64_t *texture, sw_diag *diag)
{
    return CALL("make a texture", create_texture, address, size, texture);
}

sw_status sw_gpu_create_surface(sw_gpu *gpu, size_t side, uint64_t *surface, uint64_t *texture, sw_diag *diag)
{
    return CALL("make a surface", create_surface, side, surface, texture);
}

sw_status sw_gpu_find_variable(sw_gpu *gpu, void *module, const char *name, uint64_t *address, sw_diag *diag)
{
    return CALL("find the kernel's constants", find_variable, address, NULL, module, name);
}

sw_status sw_gpu_upload(sw_gpu *gpu, uint64_t to, const void *from, size_t size, sw_diag *diag)
{
    return CALL("copy to the device", upload, to, from, size, gpu->stream);
}

sw_status sw_gpu_download(sw_gpu *gpu, void *to, uint64_t from, size_t size, sw_diag *diag)
{
    return CALL("copy from the device", download, to, from, size, gpu->stream);
}

sw_status sw_gpu_copy_concurrently(sw_gpu *gpu, uint64_t to, uint64_t from, size_t size, sw_diag *diag)
{
    return CALL("copy", copy, to, from, size, gpu->copy_stream);
}

sw_status sw_gpu_load(sw_gpu *gpu, const void *image, void **module, sw_diag *diag)
{
    return CALL("load the kernel", load, module, image);
}

sw_status sw_gpu_find(sw_gpu *gpu, void *module, const char *name, void **kernel, sw_diag *diag)
{
    return CALL("find the kernel", find, kernel, module, name);
}

void sw_gpu_unload(sw_gpu *gpu, void *module)
{
    gpu->driver->unload(module);
}

sw_status sw_gpu_resident_blocks(sw_gpu *gpu, void *kernel, sw_grid grid, unsigned *out, sw_diag *diag)
{
    return CALL("compute the occupancy", resident_blocks, gpu, kernel, grid, out);
}

sw_status sw_gpu_launch(sw_gpu *gpu, void *kernel, sw_grid grid, void **arguments, sw_diag *diag)
{
    return CALL("launch the kernel", launch, gpu, kernel, grid, arguments);
}

sw_status sw_gpu_begin_graph(sw_gpu *gpu, sw_diag *diag)
{
    return CALL("begin a graph", begin_graph, gpu);
}

sw_status sw_gpu_end_graph(sw_gpu *gpu, void **graph, sw_diag *diag)
{
    return CALL("make a graph", end_graph, gpu, graph);
}

sw_status sw_gpu_launch_graph(sw_gpu *gpu, void *graph, sw_diag *diag)
{
    return CALL("launch a graph", launch_graph, graph, gpu->stream);
}

void sw_gpu_destroy_graph(sw_gpu *gpu, void **graph)
{
    if (*graph)
        gpu->driver->destroy_graph(*graph);
    *graph = NULL;
}

sw_status sw_gpu_mark(sw_gpu *gpu, unsigned mark, sw_diag *diag)
{
    if (!gpu->marks[mark])
        SW_TRY(CALL("make an event", create_event, &gpu->marks[mark], 0));
    return CALL("record an event", record, gpu->marks[mark], gpu->stream);
}

sw_status sw_gpu_elapsed(sw_gpu *gpu, unsigned from, unsigned to, double *seconds, sw_diag *diag)
{
    float milliseconds = 0;
    SW_TRY(CALL("read the time", elapsed, &milliseconds, gpu->marks[from], gpu->marks[to]));
    *seconds = 1e-3 * (double)milliseconds;
    return SW_OK;
}

sw_status sw_gpu_wait(sw_gpu *gpu, sw_diag *diag)
{
    SW_TRY(CALL("finish the kernel", synchronize, gpu->stream));
    return CALL("finish a copy", synchronize, gpu->copy_stream);
}

void sw_kernel_module_release(const char *path, const char *otherwise, char out[static 64])
{
    sw_text file = { 0 };
    sw_diag ignored;
    const char *release =
        sw_file_read(path, 1 << 16, &file, &ignored) == SW_OK ? sw_text_string(&file) : otherwise;
    snprintf(out, 64, "%.*s", (int)strcspn(release, "\n"), release);
    sw_text_close(&file);
}

void sw_uuid_format(const char bytes[static 16], sw_device_info *info)
{
    char *at = stpcpy(info->uuid, "GPU");
    for (size_t i = 0; i < 16; i++)
        at += snprintf(at, 4, "%s%02x", i <= 10 && i != 2 && i % 2 == 0 ? "-" : "", (unsigned char)bytes[i]);
}
