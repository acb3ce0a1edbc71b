/* The CUDA driver API behind device/driver.h. */
#include "device/driver.h"
#include "toolchain/library.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

/* The forms that every driver since CUDA 11.8 has; newer headers map the names to newer ones. */
#undef cuEventElapsedTime
#undef cuGraphExecUpdate

/* clang-format off */
#define FUNCTIONS(X) \
    X(cuInit) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) \
    X(cuDriverGetVersion) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) \
    X(cuCtxSetCurrent) X(cuMemAlloc) X(cuMemHostAlloc) X(cuMemHostGetDevicePointer) X(cuMemAllocManaged) \
    X(cuLaunchKernelEx) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuOccupancyMaxActiveClusters) \
    X(cuMemCreate) X(cuMemAddressReserve) X(cuMemMap) X(cuMemSetAccess) X(cuMemRelease) X(cuTexObjectCreate) \
    X(cuArray3DCreate) X(cuSurfObjectCreate) X(cuStreamBeginCapture) X(cuStreamEndCapture) \
    X(cuGraphInstantiateWithFlags) X(cuGraphDestroy)
#define COMMON(X) \
    X(upload, cuMemcpyHtoDAsync) X(download, cuMemcpyDtoHAsync) X(copy, cuMemcpyAsync) X(load, cuModuleLoadData) \
    X(find, cuModuleGetFunction) X(unload, cuModuleUnload) X(create_stream, cuStreamCreate) \
    X(synchronize, cuStreamSynchronize) X(create_event, cuEventCreate) X(record, cuEventRecord) \
    X(elapsed, cuEventElapsedTime) X(find_variable, cuModuleGetGlobal) X(launch_graph, cuGraphLaunch) \
    X(destroy_graph, cuGraphExecDestroy)
/* clang-format on */
#define AS_SYMBOL(function) SW_SYMBOL(api.function, function)
#define AS_COMMON(slot, function) SW_SYMBOL(sw_cuda_driver.slot, function)

static struct {
    FUNCTIONS(SW_SYMBOL_SLOT)
    CUresult (*uuid)(CUuuid *out, CUdevice device);
    CUresult (*update)(CUgraphExec executable, CUgraph graph, CUgraphNode *at, CUgraphExecUpdateResult *why);
} api;

static sw_status check(unsigned result, const char *action, sw_diag *diag)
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

static sw_status read_info(CUdevice device, sw_device_info *info, sw_diag *diag)
{
    CUuuid uuid;
    SW_TRY(check(api.cuDeviceGetName(info->name, sizeof info->name, device), "name the device", diag));
    SW_TRY(check(api.uuid(&uuid, device), "identify the device", diag));
    sw_uuid_format(uuid.bytes, info);
    snprintf(info->arch, sizeof info->arch, "sm_%u%u",
             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
             attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    /* The API reports only its own version. The library's file name has the release. */
    sw_library_release(&api.cuInit, "libcuda.so.", info->driver, sizeof info->driver);
    if (strcspn(info->driver, ".") < 3)
        sw_kernel_module_release("/sys/module/nvidia/version", "unknown", info->driver);
    int version = 0;
    api.cuDriverGetVersion(&version);
    info->cuda_release = (uint32_t)(version / 1000 * 100 + version % 1000 / 10);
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
    /* Streams that share a connection run in order, which would hide a missing edge and could block a wait.
     */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 1);
    /* The first form of cuDeviceGetUuid, which CUDA 12's headers choose, gives each MIG slice its card's
     * UUID. */
    const sw_symbol symbols[] = { SW_SYMBOL(api.uuid, cuDeviceGetUuid_v2) SW_SYMBOL(
        api.update, cuGraphExecUpdate) FUNCTIONS(AS_SYMBOL) COMMON(AS_COMMON) };
    SW_TRY(sw_library_load("the NVIDIA driver", "libcuda.so.1", symbols, SW_COUNT(symbols), diag));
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

static sw_status cuda_open(sw_gpu *gpu, sw_diag *diag)
{
    sw_device_info *info = &gpu->info;
    CUdevice device;
    CUcontext context;
    SW_TRY(start_driver(info->index, &info->device_count, diag));
    SW_TRY(check(api.cuDeviceGet(&device, (int)info->index), "open the device", diag));
    SW_TRY(read_info(device, info, diag));
    SW_TRY(check(api.cuDevicePrimaryCtxRetain(&context, device), "make a context", diag));
    gpu->has_context = true;
    return check(api.cuCtxSetCurrent(context), "use the context", diag);
}

static void cuda_close(sw_gpu *gpu)
{
    CUdevice device;
    if (api.cuDeviceGet(&device, (int)gpu->info.index) == CUDA_SUCCESS)
        api.cuDevicePrimaryCtxRelease(device);
}

static unsigned cuda_allocate(sw_buffer *buffer)
{
    CUdeviceptr address = 0;
    CUresult result;
    if (buffer->kind == SW_MEMORY_DEVICE)
        result = api.cuMemAlloc(&address, buffer->size);
    else if (buffer->kind == SW_MEMORY_MANAGED)
        result = api.cuMemAllocManaged(&address, buffer->size, CU_MEM_ATTACH_GLOBAL);
    else if (!(result = api.cuMemHostAlloc(&buffer->host, buffer->size, CU_MEMHOSTALLOC_DEVICEMAP)))
        result = api.cuMemHostGetDevicePointer(&address, buffer->host, 0);
    buffer->address = address;
    return result;
}

/* The mappings keep the memory alive, and last as long as the process. */
static unsigned cuda_allocate_aliased(sw_gpu *gpu, sw_buffer *buffer, unsigned mappings)
{
    const CUmemLocation device = { CU_MEM_LOCATION_TYPE_DEVICE, (int)gpu->info.index };
    const CUmemAllocationProp kind = { .type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device };
    const CUmemAccessDesc access = { device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
    CUmemGenericAllocationHandle memory;
    CUdeviceptr address = 0;
    CUresult result = api.cuMemCreate(&memory, buffer->size, &kind, 0);
    if (result)
        return result;
    result = api.cuMemAddressReserve(&address, mappings * buffer->size, 0, 0, 0);
    for (unsigned i = 0; !result && i < mappings; i++)
        result = api.cuMemMap(address + i * buffer->size, buffer->size, 0, memory, 0);
    if (!result)
        result = api.cuMemSetAccess(address, mappings * buffer->size, &access, 1);
    api.cuMemRelease(memory);
    buffer->address = address;
    return result;
}

static unsigned texture_of(const CUDA_RESOURCE_DESC *words, uint64_t *texture)
{
    const CUDA_TEXTURE_DESC as_they_are = { .flags = CU_TRSF_READ_AS_INTEGER };
    CUtexObject object = 0;
    CUresult result = api.cuTexObjectCreate(&object, words, &as_they_are, NULL);
    *texture = object;
    return result;
}

static unsigned cuda_create_texture(uint64_t address, size_t size, uint64_t *texture)
{
    CUDA_RESOURCE_DESC words = { .resType = CU_RESOURCE_TYPE_LINEAR,
                                 .res.linear = { address, CU_AD_FORMAT_UNSIGNED_INT32, 1, size } };
    return texture_of(&words, texture);
}

static unsigned cuda_create_surface(size_t side, uint64_t *surface, uint64_t *texture)
{
    const CUDA_ARRAY3D_DESCRIPTOR square = { side, side,
                                             0,    CU_AD_FORMAT_UNSIGNED_INT32,
                                             1,    CUDA_ARRAY3D_SURFACE_LDST };
    CUDA_RESOURCE_DESC words = { .resType = CU_RESOURCE_TYPE_ARRAY };
    CUsurfObject object = 0;
    CUresult result = api.cuArray3DCreate(&words.res.array.hArray, &square);
    if (!result)
        result = api.cuSurfObjectCreate(&object, &words);
    *surface = object;
    return result ? result : texture_of(&words, texture);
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
                             .hStream = gpu->stream,
                             .attrs = cluster,
                             .numAttrs = grid.cluster > 1 };
}

static unsigned cuda_resident_blocks(sw_gpu *gpu, void *kernel, sw_grid grid, unsigned *out)
{
    CUlaunchAttribute cluster;
    CUlaunchConfig config = configure(gpu, grid, &cluster);
    int count = 0;
    CUresult result = grid.cluster > 1 ? api.cuOccupancyMaxActiveClusters(&count, kernel, &config)
                                       : api.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                                             &count, kernel, (int)grid.threads, grid.shared_bytes);
    *out = (unsigned)count * (grid.cluster > 1 ? grid.cluster : gpu->info.sms);
    return result;
}

static unsigned cuda_launch(sw_gpu *gpu, void *kernel, sw_grid grid, void **arguments)
{
    CUlaunchAttribute cluster;
    CUlaunchConfig config = configure(gpu, grid, &cluster);
    return api.cuLaunchKernelEx(&config, kernel, arguments, NULL);
}

static unsigned cuda_begin_graph(sw_gpu *gpu)
{
    return api.cuStreamBeginCapture(gpu->stream, CU_STREAM_CAPTURE_MODE_RELAXED);
}

/* An update changes only later launches of the executable graph. The driver may refuse any. */
static unsigned cuda_end_graph(sw_gpu *gpu, void **graph)
{
    CUgraph captured;
    CUgraphNode at;
    CUgraphExecUpdateResult why;
    CUgraphExec executable = *graph;
    CUresult result = api.cuStreamEndCapture(gpu->stream, &captured);
    if (result)
        return result;
    if (executable && api.update(executable, captured, &at, &why) != CUDA_SUCCESS) {
        sw_cuda_driver.destroy_graph(executable);
        executable = NULL;
    }
    if (!executable)
        result = api.cuGraphInstantiateWithFlags(&executable, captured, 0);
    api.cuGraphDestroy(captured);
    *graph = executable;
    return result;
}

sw_gpu_driver sw_cuda_driver = { .open = cuda_open,
                                 .close = cuda_close,
                                 .check = check,
                                 .allocate = cuda_allocate,
                                 .allocate_aliased = cuda_allocate_aliased,
                                 .create_texture = cuda_create_texture,
                                 .create_surface = cuda_create_surface,
                                 .begin_graph = cuda_begin_graph,
                                 .end_graph = cuda_end_graph,
                                 .resident_blocks = cuda_resident_blocks,
                                 .launch = cuda_launch };
