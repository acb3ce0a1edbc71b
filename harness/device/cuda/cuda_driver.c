/* The CUDA driver API behind device/gpu.h. */
#include "base/file.h"
#include "toolchain/vendors.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The forms that every driver since CUDA 11.8 has; newer headers map these names to newer ones. */
#undef cuEventElapsedTime
CUresult CUDAAPI cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);

/* clang-format off */
#define FUNCTIONS(X) \
    X(cuInit) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) \
    X(cuDeviceGetName) X(cuDeviceGetUuid) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) \
    X(cuDevicePrimaryCtxRelease) X(cuCtxSetCurrent) X(cuStreamCreate) X(cuStreamSynchronize) \
    X(cuMemAlloc) X(cuMemHostAlloc) X(cuMemHostGetDevicePointer) X(cuMemAllocManaged) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyAsync) X(cuModuleLoadData) X(cuModuleUnload) \
    X(cuModuleGetFunction) X(cuLaunchKernelEx) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cuOccupancyMaxActiveClusters) X(cuEventCreate) X(cuEventRecord) X(cuEventElapsedTime)
/* clang-format on */
#define AS_SLOT(function) SW_SYMBOL_SLOT(function);
#define AS_SYMBOL(function) SW_SYMBOL(api, function),

static struct {
    FUNCTIONS(AS_SLOT)
} api;

typedef struct {
    sw_gpu gpu;
    CUdevice device;
    bool has_context;
    CUstream stream, aside;
    CUevent marks[SW_GPU_MARKS];
} cuda_gpu;

static cuda_gpu *self(sw_gpu *gpu)
{
    return (cuda_gpu *)gpu;
}

static sw_status check(CUresult result, const char *action, sw_diag *diag)
{
    if (result == CUDA_SUCCESS)
        return SW_OK;
    const char *name = NULL, *text = NULL;
    api.cuGetErrorName(result, &name);
    api.cuGetErrorString(result, &text);
    return sw_fail(diag, SW_ERR_SYSTEM, "CUDA cannot %s: %s (%s)", action, text ? text : "unknown error",
                   name ? name : "no name");
}

static uint32_t attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    return api.cuDeviceGetAttribute(&value, which, device) == CUDA_SUCCESS ? (uint32_t)value : 0;
}

/* The API reports only its own version. The release is in the library's file name, or else the module's. */
static void read_release(char *out, size_t size)
{
    void *function;
    memcpy(&function, &api.cuInit, sizeof function);
    Dl_info info;
    char *path = dladdr(function, &info) ? realpath(info.dli_fname, NULL) : NULL;
    const char *suffix = path ? strstr(path, "libcuda.so.") : NULL;
    const char *release = suffix ? suffix + strlen("libcuda.so.") : "";
    sw_text module = { 0 };
    sw_diag ignored;
    if (strcspn(release, ".") < 3)
        release = sw_file_read("/sys/module/nvidia/version", 1 << 16, &module, &ignored) == SW_OK
                      ? sw_text_string(&module)
                      : "unknown";
    snprintf(out, size, "%.*s", (int)strcspn(release, "\n"), release);
    sw_text_close(&module);
    free(path);
}

static sw_status read_info(CUdevice device, sw_device_info *info, sw_diag *diag)
{
    CUuuid uuid;
    SW_TRY(check(api.cuDeviceGetName(info->name, sizeof info->name, device), "name the device", diag));
    SW_TRY(check(api.cuDeviceGetUuid(&uuid, device), "identify the device", diag));
    char *at = stpcpy(info->uuid, "GPU");
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        at += snprintf(at, 4, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid.bytes[i]);
    }
    snprintf(info->arch, sizeof info->arch, "sm_%u%u",
             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    read_release(info->driver, sizeof info->driver);
    info->sms = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    info->lanes = attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
    info->threads_per_sm = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    info->clusters = attribute(device, CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH);
    info->native_host_atomics = attribute(device, CU_DEVICE_ATTRIBUTE_HOST_NATIVE_ATOMIC_SUPPORTED);
    info->concurrent_managed = attribute(device, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
    return SW_OK;
}

static sw_status start_driver(unsigned index, unsigned *count, sw_diag *diag)
{
    /* PTX is only ever loaded to test the driver's compiler, which a cached result would bypass. */
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    const sw_symbol symbols[] = { FUNCTIONS(AS_SYMBOL) };
    SW_TRY(sw_library_load("the NVIDIA driver", (const char *[]){ "libcuda.so.1", NULL }, NULL, symbols,
                           SW_COUNT(symbols), diag));
    CUresult started = api.cuInit(0);
    if (check(started, "start", diag) != SW_OK) {
        bool absent = started == CUDA_ERROR_NO_DEVICE || started == CUDA_ERROR_STUB_LIBRARY;
        return absent ? SW_ERR_UNSUPPORTED : SW_ERR_SYSTEM;
    }
    int devices = 0;
    SW_TRY(check(api.cuDeviceGetCount(&devices), "count the devices", diag));
    *count = (unsigned)devices;
    if (index >= *count)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "there is no CUDA device %u: the driver shows %u", index,
                       *count);
    return SW_OK;
}

static sw_status connect_device(cuda_gpu *cuda, sw_diag *diag)
{
    sw_device_info *info = &cuda->gpu.info;
    CUcontext context;
    SW_TRY(start_driver(info->index, &info->device_count, diag));
    SW_TRY(check(api.cuDeviceGet(&cuda->device, (int)info->index), "open the device", diag));
    SW_TRY(read_info(cuda->device, info, diag));
    SW_TRY(check(api.cuDevicePrimaryCtxRetain(&context, cuda->device), "make a context", diag));
    cuda->has_context = true;
    SW_TRY(check(api.cuCtxSetCurrent(context), "use the context", diag));
    SW_TRY(check(api.cuStreamCreate(&cuda->stream, CU_STREAM_NON_BLOCKING), "make a stream", diag));
    return check(api.cuStreamCreate(&cuda->aside, CU_STREAM_NON_BLOCKING), "make a stream", diag);
}

static void cuda_close(sw_gpu *gpu)
{
    if (self(gpu)->has_context)
        api.cuDevicePrimaryCtxRelease(self(gpu)->device);
    free(gpu);
}

static sw_status cuda_open(unsigned index, sw_gpu **out, sw_diag *diag)
{
    cuda_gpu *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return sw_fail_nomem(diag);
    cuda->gpu = (sw_gpu){ &sw_cuda_driver, { .backend = SW_CUDA, .index = index } };
    sw_status status = connect_device(cuda, diag);
    if (status == SW_OK)
        *out = &cuda->gpu;
    else
        cuda_close(&cuda->gpu);
    return status;
}

static sw_status cuda_allocate(sw_gpu *gpu, sw_memory_kind kind, size_t size, sw_buffer *out, sw_diag *diag)
{
    (void)gpu;
    CUdeviceptr address = 0;
    void *host = NULL;
    if (kind == SW_MEMORY_DEVICE) {
        SW_TRY(check(api.cuMemAlloc(&address, size), "allocate device memory", diag));
    } else if (kind == SW_MEMORY_MAPPED) {
        SW_TRY(check(api.cuMemHostAlloc(&host, size, CU_MEMHOSTALLOC_DEVICEMAP), "pin host memory", diag));
        SW_TRY(check(api.cuMemHostGetDevicePointer(&address, host, 0), "map host memory", diag));
    } else {
        SW_TRY(check(api.cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL), "allocate managed memory",
                     diag));
        host = (void *)(uintptr_t)address;
    }
    *out = (sw_buffer){ address, host, size, kind };
    return SW_OK;
}

static sw_status cuda_upload(sw_gpu *gpu, uint64_t to, const void *from, size_t size, sw_diag *diag)
{
    return check(api.cuMemcpyHtoDAsync(to, from, size, self(gpu)->stream), "copy to the device", diag);
}

static sw_status cuda_download(sw_gpu *gpu, void *to, uint64_t from, size_t size, sw_diag *diag)
{
    return check(api.cuMemcpyDtoHAsync(to, from, size, self(gpu)->stream), "copy from the device", diag);
}

static sw_status cuda_copy_concurrently(sw_gpu *gpu, uint64_t to, uint64_t from, size_t size, sw_diag *diag)
{
    return check(api.cuMemcpyAsync(to, from, size, self(gpu)->aside), "copy", diag);
}

static sw_status cuda_load(sw_gpu *gpu, const void *image, void **module, sw_diag *diag)
{
    (void)gpu;
    CUmodule loaded = NULL;
    SW_TRY(check(api.cuModuleLoadData(&loaded, image), "load the kernel", diag));
    *module = loaded;
    return SW_OK;
}

static void cuda_unload(sw_gpu *gpu, void *module)
{
    (void)gpu;
    api.cuModuleUnload(module);
}

static sw_status cuda_find(sw_gpu *gpu, void *module, const char *name, void **kernel, sw_diag *diag)
{
    (void)gpu;
    CUfunction function = NULL;
    SW_TRY(check(api.cuModuleGetFunction(&function, module, name), "find the kernel", diag));
    *kernel = function;
    return SW_OK;
}

static CUlaunchConfig configure(sw_gpu *gpu, sw_grid grid, CUlaunchAttribute *cluster)
{
    *cluster = (CUlaunchAttribute){ .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                    .value.clusterDim = { grid.cluster, 1, 1 } };
    return (CUlaunchConfig){ .gridDimX = grid.blocks,
                             .gridDimY = 1,
                             .gridDimZ = 1,
                             .blockDimX = grid.threads,
                             .blockDimY = 1,
                             .blockDimZ = 1,
                             .sharedMemBytes = grid.shared_bytes,
                             .hStream = self(gpu)->stream,
                             .attrs = cluster,
                             .numAttrs = grid.cluster > 1 };
}

static sw_status cuda_resident_blocks(sw_gpu *gpu, void *kernel, sw_grid grid, unsigned *out, sw_diag *diag)
{
    CUlaunchAttribute cluster;
    CUlaunchConfig config = configure(gpu, grid, &cluster);
    int count = 0;
    CUresult result = grid.cluster > 1 ? api.cuOccupancyMaxActiveClusters(&count, kernel, &config)
                                       : api.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                                             &count, kernel, (int)grid.threads, grid.shared_bytes);
    *out = (unsigned)count * (grid.cluster > 1 ? grid.cluster : gpu->info.sms);
    return check(result, "compute the occupancy", diag);
}

static sw_status cuda_launch(sw_gpu *gpu, void *kernel, sw_grid grid, void **arguments, sw_diag *diag)
{
    CUlaunchAttribute cluster;
    CUlaunchConfig config = configure(gpu, grid, &cluster);
    return check(api.cuLaunchKernelEx(&config, kernel, arguments, NULL), "launch the kernel", diag);
}

static sw_status cuda_mark(sw_gpu *gpu, unsigned mark, sw_diag *diag)
{
    CUevent *event = &self(gpu)->marks[mark];
    if (!*event)
        SW_TRY(check(api.cuEventCreate(event, CU_EVENT_DEFAULT), "make an event", diag));
    return check(api.cuEventRecord(*event, self(gpu)->stream), "record an event", diag);
}

static sw_status cuda_elapsed(sw_gpu *gpu, unsigned from, unsigned to, double *seconds, sw_diag *diag)
{
    float milliseconds = 0;
    CUresult result = api.cuEventElapsedTime(&milliseconds, self(gpu)->marks[from], self(gpu)->marks[to]);
    *seconds = 1e-3 * (double)milliseconds;
    return check(result, "read the time", diag);
}

static sw_status cuda_wait(sw_gpu *gpu, sw_diag *diag)
{
    SW_TRY(check(api.cuStreamSynchronize(self(gpu)->stream), "finish the kernel", diag));
    return check(api.cuStreamSynchronize(self(gpu)->aside), "finish a copy", diag);
}

const sw_gpu_driver sw_cuda_driver = {
    .open = cuda_open,
    .close = cuda_close,
    .allocate = cuda_allocate,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy_concurrently = cuda_copy_concurrently,
    .load = cuda_load,
    .unload = cuda_unload,
    .find = cuda_find,
    .resident_blocks = cuda_resident_blocks,
    .launch = cuda_launch,
    .mark = cuda_mark,
    .elapsed = cuda_elapsed,
    .wait = cuda_wait,
};
