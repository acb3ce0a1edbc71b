/* HIP's API behind device/streams/stream_driver.h. It has been compiled, and has not run on any GPU. HIP has
 * no programmatic launch or memory synchronisation domain, and its stream memory operations need special
 * memory. */
#include "device/driver.h"
#include "device/streams/stream_driver.h"
#include "toolchain/hip_api.h"
#include "toolchain/locate.h"

#include <string.h>
#include <sys/mman.h>

#ifdef __HIP_PLATFORM_NVIDIA__
#define hipModuleLaunchCooperativeKernel cuLaunchCooperativeKernel
#endif

/* clang-format off */
#define FUNCTIONS(X) \
    X(hipSetDevice) X(hipGetDeviceProperties) X(hipDeviceCanAccessPeer) X(hipDeviceEnablePeerAccess) \
    X(hipDeviceSynchronize) X(hipModuleLaunchKernel) X(hipStreamAddCallback) X(hipEventRecord) \
    X(hipStreamWaitEvent) X(hipEventSynchronize) X(hipEventQuery) X(hipStreamSynchronize) X(hipStreamQuery) \
    X(hipMemcpyAsync) X(hipMemsetD8Async) X(hipMemsetD16Async) X(hipMemsetD32Async) X(hipMallocAsync) \
    X(hipHostMalloc) X(hipHostRegister) X(hipHostGetDevicePointer) X(hipMemPrefetchAsync)
#define COMMON(X) \
    X(create_stream, hipStreamCreateWithPriority) X(create_event, hipEventCreateWithFlags) \
    X(begin_capture, hipStreamBeginCapture) X(end_capture, hipStreamEndCapture) X(create_graph, hipGraphCreate) \
    X(add_child, hipGraphAddChildGraphNode) X(destroy_graph, hipGraphDestroy) \
    X(instantiate, hipGraphInstantiateWithFlags) X(launch_graph, hipGraphLaunch) \
    X(destroy_executable, hipGraphExecDestroy) X(load, hipModuleLoadData) X(find, hipModuleGetFunction) \
    X(unload, hipModuleUnload) X(export_memory, hipIpcGetMemHandle) X(import_memory, hipIpcOpenMemHandle) \
    X(export_event, hipIpcGetEventHandle) X(import_event, hipIpcOpenEventHandle)
/* clang-format on */
#define AS_SYMBOL(function) SW_HIP_SYMBOL(api.function, function)
#define AS_COMMON(slot, function) SW_HIP_SYMBOL(sw_hip_streams.slot, function)

_Static_assert(sizeof(hipIpcMemHandle_t) == SW_HANDLE_BYTES &&
                   sizeof(hipIpcEventHandle_t) == SW_HANDLE_BYTES &&
                   (int)hipErrorNotReady == SW_DRIVER_NOT_READY &&
                   hipStreamNonBlocking == SW_STREAM_FLAG_NON_BLOCKING &&
                   hipEventDisableTiming == SW_EVENT_FLAG_NO_TIMING &&
                   hipEventInterprocess == SW_EVENT_FLAG_INTERPROCESS &&
                   (int)hipStreamCaptureModeRelaxed == SW_CAPTURE_RELAXED,
               "the engine passes these on as they are");

static struct {
    FUNCTIONS(SW_SYMBOL_SLOT)
    /* Every ROCm that is supported has it, though older headers do not. */
    unsigned (*cooperate)(void *kernel, unsigned x, unsigned y, unsigned z, unsigned block_x,
                          unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,
                          void **arguments);
} api;

static int devices[SW_RUN_GPUS];
static bool has_peer_access;

static sw_status load(sw_diag *diag)
{
    const sw_symbol symbols[] = { SW_HIP_SYMBOL(api.cooperate, hipModuleLaunchCooperativeKernel)
                                      FUNCTIONS(AS_SYMBOL) COMMON(AS_COMMON) };
    sw_toolkit_place place;
    if (SW_HIP_ON_NVIDIA)
        return SW_OK;
    SW_TRY(sw_locate_hip_runtime(&place, diag));
    return sw_library_load("AMD's HIP runtime", place.library, symbols, SW_COUNT(symbols), diag);
}

static bool reaches(int from, int to)
{
    int can = 0;
    return api.hipDeviceCanAccessPeer(&can, from, to) == hipSuccess && can;
}

static bool are_alike(int a, int b)
{
    hipDeviceProp_t one = { 0 }, other = { 0 };
    return api.hipGetDeviceProperties(&one, a) == hipSuccess &&
           api.hipGetDeviceProperties(&other, b) == hipSuccess && strcmp(one.name, other.name) == 0;
}

static void hip_find_peer(sw_device_info *info)
{
    sw_diag ignored;
    int own = (int)info->index;
    if (load(&ignored) != SW_OK)
        return;
    for (unsigned step = 1; step < info->device_count && !info->has_peer; step++) {
        info->peer = (info->index + step) % info->device_count;
        info->has_peer =
            are_alike(own, (int)info->peer) && reaches(own, (int)info->peer) && reaches((int)info->peer, own);
    }
}

static sw_status hip_open(const sw_device_info *info, sw_diag *diag)
{
    sw_hip_streams.check = sw_hip_driver.check;
    devices[0] = (int)info->index;
    devices[1] = (int)info->peer;
    has_peer_access = false;
    return load(diag);
}

static hipError_t enable_access(unsigned from)
{
    hipError_t result = api.hipSetDevice(devices[from]);
    result = result ? result : api.hipDeviceEnablePeerAccess(devices[1 - from], 0);
    return result == hipErrorPeerAccessAlreadyEnabled ? hipSuccess : result;
}

static unsigned hip_select(unsigned gpu)
{
    if (!gpu || has_peer_access)
        return api.hipSetDevice(devices[gpu]);
    has_peer_access = true;
    hipError_t result = enable_access(0);
    return result ? result : enable_access(1);
}

static void call_back(hipStream_t stream, hipError_t status, void *context)
{
    const sw_host_function *function = context;
    (void)stream;
    if (status == hipSuccess)
        function->run(function->context);
}

static unsigned launch(const sw_driver_call *call)
{
    sw_grid grid = call->grid;
    if (call->function)
        return api.hipStreamAddCallback(call->stream, call_back, (void *)call->function, 0);
    if (call->flags & SW_FLAG_COOPERATIVE)
        return api.cooperate(call->kernel, grid.blocks, 1, 1, grid.threads, 1, 1, grid.shared_bytes,
                             call->stream, call->arguments);
    return api.hipModuleLaunchKernel(call->kernel, grid.blocks, 1, 1, grid.threads, 1, 1, grid.shared_bytes,
                                     call->stream, call->arguments, NULL);
}

static hipError_t fill(const sw_driver_call *call)
{
    hipDeviceptr_t to = (hipDeviceptr_t)(uintptr_t)call->to;
    if (call->element_bytes == 1)
        return api.hipMemsetD8Async(to, (unsigned char)call->value, call->bytes, call->stream);
    if (call->element_bytes == 2)
        return api.hipMemsetD16Async(to, (unsigned short)call->value, call->bytes / 2, call->stream);
    return api.hipMemsetD32Async(to, (int)call->value, call->bytes / 4, call->stream);
}

static unsigned hip_call(const sw_driver_call *call)
{
    switch ((int)call->op) {
    case SW_OP_LAUNCH:
        return launch(call);
    case SW_OP_EVENT_RECORD:
        return api.hipEventRecord(call->event, call->stream);
    case SW_OP_EVENT_WAIT:
        return api.hipStreamWaitEvent(call->stream, call->event, 0);
    case SW_OP_MEMCPY:
        return api.hipMemcpyAsync(sw_host_pointer(call->to), sw_host_pointer(call->from), call->bytes,
                                  hipMemcpyDefault, call->stream);
    case SW_OP_MEMSET:
        return fill(call);
    case SW_OP_EVENT_SYNC:
        return api.hipEventSynchronize(call->event);
    case SW_OP_STREAM_SYNC:
        return api.hipStreamSynchronize(call->stream);
    case SW_OP_DEVICE_SYNC:
        return api.hipDeviceSynchronize();
    case SW_OP_EVENT_QUERY:
        return api.hipEventQuery(call->event);
    case SW_OP_STREAM_QUERY:
        return api.hipStreamQuery(call->stream);
    default:
        return hipErrorNotSupported;
    }
}

static hipError_t pin(sw_stream_variant kind, sw_buffer *buffer)
{
    if (kind == SW_VARIANT_WRITE_COMBINED_MEMORY)
        return api.hipHostMalloc(&buffer->host, buffer->size,
                                 hipHostMallocMapped | hipHostMallocCoherent | hipHostMallocWriteCombined);
    buffer->host = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return buffer->host == MAP_FAILED
               ? hipErrorOutOfMemory
               : api.hipHostRegister(buffer->host, buffer->size, hipHostRegisterMapped);
}

static unsigned hip_allocate(sw_stream_variant kind, void *stream, sw_buffer *buffer)
{
    void *address = NULL;
    hipError_t result;
    if (kind == SW_VARIANT_STREAM_ORDERED_MEMORY)
        result = api.hipMallocAsync(&address, buffer->size, stream);
    else if (!(result = pin(kind, buffer)))
        result = api.hipHostGetDevicePointer(&address, buffer->host, 0);
    buffer->address = (uintptr_t)address;
    return result;
}

static unsigned hip_prefetch(uint64_t address, size_t bytes, bool to_host, void *stream)
{
    return api.hipMemPrefetchAsync(sw_host_pointer(address), bytes, to_host ? hipCpuDeviceId : devices[0],
                                   stream);
}

/* HIP's null stream is the legacy one. */
sw_stream_driver sw_hip_streams = { .open = hip_open,
                                    .select = hip_select,
                                    .call = hip_call,
                                    .find_peer = hip_find_peer,
                                    .allocate = hip_allocate,
                                    .prefetch = hip_prefetch };
