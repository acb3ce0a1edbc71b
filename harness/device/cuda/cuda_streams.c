/* The CUDA driver API behind device/streams/stream_driver.h. */
#include "device/driver.h"
#include "device/streams/stream_driver.h"
#include "toolchain/library.h"

#include <cuda.h>
#include <sys/mman.h>

/* CUDA 13's headers give this name to a form that older drivers lack. */
#undef cuMemPrefetchAsync

/* clang-format off */
#define PEER_FUNCTIONS(X) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDeviceCanAccessPeer) X(cuDeviceGetP2PAttribute)
#define FUNCTIONS(X) \
    X(cuDevicePrimaryCtxRetain) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxEnablePeerAccess) X(cuCtxSynchronize) \
    X(cuLaunchKernelEx) X(cuLaunchHostFunc) X(cuEventRecord) X(cuStreamWaitEvent) X(cuEventSynchronize) \
    X(cuEventQuery) X(cuStreamSynchronize) X(cuStreamQuery) X(cuMemcpyAsync) X(cuMemsetD8Async) \
    X(cuMemsetD16Async) X(cuMemsetD32Async) X(cuStreamWriteValue32) X(cuStreamWaitValue32) X(cuMemAllocAsync) \
    X(cuMemHostAlloc) X(cuMemHostRegister) X(cuMemHostGetDevicePointer) X(cuMemCreate) X(cuMemAddressReserve) \
    X(cuMemMap) X(cuMemSetAccess)
#define COMMON(X) \
    X(create_stream, cuStreamCreateWithPriority) X(create_event, cuEventCreate) \
    X(begin_capture, cuStreamBeginCapture) X(end_capture, cuStreamEndCapture) X(create_graph, cuGraphCreate) \
    X(add_child, cuGraphAddChildGraphNode) X(destroy_graph, cuGraphDestroy) \
    X(instantiate, cuGraphInstantiateWithFlags) X(launch_graph, cuGraphLaunch) \
    X(destroy_executable, cuGraphExecDestroy) X(load, cuModuleLoadData) X(find, cuModuleGetFunction) \
    X(unload, cuModuleUnload) X(export_memory, cuIpcGetMemHandle) X(import_memory, cuIpcOpenMemHandle) \
    X(export_event, cuIpcGetEventHandle) X(import_event, cuIpcOpenEventHandle)
/* clang-format on */
#define AS_SYMBOL(function) SW_SYMBOL(api.function, function)
#define AS_COMMON(slot, function) SW_SYMBOL(sw_cuda_streams.slot, function)

_Static_assert(sizeof(CUipcMemHandle) == SW_HANDLE_BYTES && sizeof(CUipcEventHandle) == SW_HANDLE_BYTES &&
                   (int)CUDA_ERROR_NOT_READY == SW_DRIVER_NOT_READY &&
                   (int)CU_STREAM_NON_BLOCKING == SW_STREAM_FLAG_NON_BLOCKING &&
                   (int)CU_EVENT_DISABLE_TIMING == SW_EVENT_FLAG_NO_TIMING &&
                   (int)CU_EVENT_INTERPROCESS == SW_EVENT_FLAG_INTERPROCESS &&
                   (int)CU_STREAM_CAPTURE_MODE_RELAXED == SW_CAPTURE_RELAXED,
               "the engine passes these on as they are");

static struct {
    PEER_FUNCTIONS(SW_SYMBOL_SLOT)
    FUNCTIONS(SW_SYMBOL_SLOT)
    CUresult (*prefetch)(CUdeviceptr address, size_t bytes, CUdevice to, CUstream stream);
} api;

static CUdevice devices[SW_RUN_GPUS];
static CUcontext contexts[SW_RUN_GPUS];

static sw_status load(const sw_symbol *symbols, size_t count, sw_diag *diag)
{
    return sw_library_load("the NVIDIA driver", "libcuda.so.1", symbols, count, diag);
}

static int architecture(CUdevice device)
{
    int major = 0, minor = 0;
    api.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    api.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    return 10 * major + minor;
}

static bool reaches(CUdevice from, CUdevice to)
{
    int can = 0;
    return api.cuDeviceCanAccessPeer(&can, from, to) == CUDA_SUCCESS && can;
}

/* The next card that can run the same kernels, so that with --device all each card is the peer of one. */
static void cuda_find_peer(sw_device_info *info)
{
    const sw_symbol symbols[] = { PEER_FUNCTIONS(AS_SYMBOL) };
    sw_diag ignored;
    CUdevice own, other;
    if (load(symbols, SW_COUNT(symbols), &ignored) != SW_OK || api.cuDeviceGet(&own, (int)info->index))
        return;
    for (unsigned step = 1; step < info->device_count && !info->has_peer; step++) {
        int atomics = 0;
        info->peer = (info->index + step) % info->device_count;
        info->has_peer = !api.cuDeviceGet(&other, (int)info->peer) &&
                         architecture(own) == architecture(other) && reaches(own, other) &&
                         reaches(other, own);
        info->peer_atomics = info->has_peer &&
                             !api.cuDeviceGetP2PAttribute(
                                 &atomics, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, other, own) &&
                             atomics;
    }
}

static sw_status cuda_open(const sw_device_info *info, sw_diag *diag)
{
    const sw_symbol symbols[] = { SW_SYMBOL(api.prefetch, cuMemPrefetchAsync) PEER_FUNCTIONS(AS_SYMBOL)
                                      FUNCTIONS(AS_SYMBOL) COMMON(AS_COMMON) };
    SW_TRY(load(symbols, SW_COUNT(symbols), diag));
    sw_cuda_streams.check = sw_cuda_driver.check;
    contexts[1] = NULL;
    SW_TRY(sw_cuda_streams.check(api.cuDeviceGet(&devices[0], (int)info->index), "open the device", diag));
    if (info->has_peer)
        SW_TRY(sw_cuda_streams.check(api.cuDeviceGet(&devices[1], (int)info->peer), "open the peer", diag));
    return sw_cuda_streams.check(api.cuCtxGetCurrent(&contexts[0]), "find the context", diag);
}

static CUresult enable_access(unsigned from)
{
    CUresult result = api.cuCtxSetCurrent(contexts[from]);
    result = result ? result : api.cuCtxEnablePeerAccess(contexts[1 - from], 0);
    return result == CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED ? CUDA_SUCCESS : result;
}

static unsigned cuda_select(unsigned gpu)
{
    if (contexts[gpu])
        return api.cuCtxSetCurrent(contexts[gpu]);
    CUresult result = api.cuDevicePrimaryCtxRetain(&contexts[1], devices[1]);
    result = result ? result : enable_access(0);
    return result ? result : enable_access(1);
}

static CUresult launch(const sw_driver_call *call)
{
    if (call->function)
        return api.cuLaunchHostFunc(call->stream, call->function->run, call->function->context);
    CUlaunchAttribute attributes[4];
    CUlaunchConfig config = {
        call->grid.blocks, 1,          1, call->grid.threads, 1, 1, call->grid.shared_bytes,
        call->stream,      attributes, 0
    };
    if (call->grid.cluster > 1)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){ .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                 .value.clusterDim = { call->grid.cluster, 1, 1 } };
    if (call->flags & SW_FLAG_PROGRAMMATIC)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){ .id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                 .value.programmaticStreamSerializationAllowed = 1 };
    if (call->flags & SW_FLAG_COOPERATIVE)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){ .id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1 };
    if (call->in_remote_domain)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){ .id = CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
                                 .value.memSyncDomain = CU_LAUNCH_MEM_SYNC_DOMAIN_REMOTE };
    return api.cuLaunchKernelEx(&config, call->kernel, call->arguments, NULL);
}

static CUresult fill(const sw_driver_call *call)
{
    if (call->element_bytes == 1)
        return api.cuMemsetD8Async(call->to, (unsigned char)call->value, call->bytes, call->stream);
    if (call->element_bytes == 2)
        return api.cuMemsetD16Async(call->to, (unsigned short)call->value, call->bytes / 2, call->stream);
    return api.cuMemsetD32Async(call->to, call->value, call->bytes / 4, call->stream);
}

static unsigned cuda_call(const sw_driver_call *call)
{
    switch ((int)call->op) {
    case SW_OP_LAUNCH:
        return launch(call);
    case SW_OP_EVENT_RECORD:
        return api.cuEventRecord(call->event, call->stream);
    case SW_OP_EVENT_WAIT:
        return api.cuStreamWaitEvent(call->stream, call->event, 0);
    case SW_OP_MEMCPY:
        return api.cuMemcpyAsync(call->to, call->from, call->bytes, call->stream);
    case SW_OP_MEMSET:
        return fill(call);
    case SW_OP_STREAM_WRITE:
        return api.cuStreamWriteValue32(call->stream, call->to, call->value, CU_STREAM_WRITE_VALUE_DEFAULT);
    case SW_OP_STREAM_WAIT:
        return api.cuStreamWaitValue32(call->stream, call->to, call->value, CU_STREAM_WAIT_VALUE_GEQ);
    case SW_OP_EVENT_SYNC:
        return api.cuEventSynchronize(call->event);
    case SW_OP_STREAM_SYNC:
        return api.cuStreamSynchronize(call->stream);
    case SW_OP_DEVICE_SYNC:
        return api.cuCtxSynchronize();
    case SW_OP_EVENT_QUERY:
        return api.cuEventQuery(call->event);
    case SW_OP_STREAM_QUERY:
        return api.cuStreamQuery(call->stream);
    default:
        return CUDA_ERROR_NOT_SUPPORTED;
    }
}

/* The engine's sizes are multiples of every granularity. */
static CUresult map_virtual(size_t size, CUdeviceptr *address)
{
    const CUmemLocation device = { CU_MEM_LOCATION_TYPE_DEVICE, devices[0] };
    const CUmemAllocationProp properties = { .type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = device };
    CUmemGenericAllocationHandle memory;
    CUresult result = api.cuMemCreate(&memory, size, &properties, 0);
    result = result ? result : api.cuMemAddressReserve(address, size, 0, 0, 0);
    result = result ? result : api.cuMemMap(*address, size, 0, memory, 0);
    return result ? result
                  : api.cuMemSetAccess(*address, size,
                                       &(CUmemAccessDesc){ device, CU_MEM_ACCESS_FLAGS_PROT_READWRITE }, 1);
}

static CUresult pin(sw_stream_variant kind, sw_buffer *buffer)
{
    if (kind == SW_VARIANT_WRITE_COMBINED_MEMORY)
        return api.cuMemHostAlloc(&buffer->host, buffer->size,
                                  CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED);
    buffer->host = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return buffer->host == MAP_FAILED
               ? CUDA_ERROR_OUT_OF_MEMORY
               : api.cuMemHostRegister(buffer->host, buffer->size, CU_MEMHOSTREGISTER_DEVICEMAP);
}

static unsigned cuda_allocate(sw_stream_variant kind, void *stream, sw_buffer *buffer)
{
    CUdeviceptr address = 0;
    CUresult result;
    if (kind == SW_VARIANT_STREAM_ORDERED_MEMORY)
        result = api.cuMemAllocAsync(&address, buffer->size, stream);
    else if (kind == SW_VARIANT_VIRTUAL_MEMORY)
        result = map_virtual(buffer->size, &address);
    else if (!(result = pin(kind, buffer)))
        result = api.cuMemHostGetDevicePointer(&address, buffer->host, 0);
    buffer->address = address;
    return result;
}

static unsigned cuda_prefetch(uint64_t address, size_t bytes, bool to_host, void *stream)
{
    return api.prefetch(address, bytes, to_host ? CU_DEVICE_CPU : devices[0], stream);
}

sw_stream_driver sw_cuda_streams = { .open = cuda_open,
                                     .select = cuda_select,
                                     .call = cuda_call,
                                     .legacy_stream = CU_STREAM_LEGACY,
                                     .find_peer = cuda_find_peer,
                                     .allocate = cuda_allocate,
                                     .prefetch = cuda_prefetch };
