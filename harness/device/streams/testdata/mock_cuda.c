/* A stand-in for NVIDIA's driver, with two cards. It runs no kernel, and counts every state as 1. It writes each kind of call to standard error once, and
 * fails any call that breaks a rule of the driver's documentation. With MOCK_NO_PEER the cards cannot reach each other.
 * With MOCK_QUICK a trial takes so little time that it is given many launches. */
#include <cuda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#undef cuEventElapsedTime
#undef cuGraphExecUpdate
#undef cuMemPrefetchAsync

static CUresult seen(const char *what)
{
    static const char *all[200];
    size_t i = 0;
    while (all[i] && strcmp(all[i], what) != 0)
        i++;
    if (!all[i])
        fprintf(stderr, "mock: %s\n", all[i] = what);
    return CUDA_SUCCESS;
}

#define REQUIRE(rule) if (!(rule)) return fprintf(stderr, "mock: MISUSE in %s: %s\n", __func__, #rule), CUDA_ERROR_INVALID_VALUE
#define DONE return seen(__func__)
#define NEW(object, ...) ((object) = malloc(sizeof *(object)), *(object) = (__typeof__(*(object))){ __VA_ARGS__ })

struct CUctx_st { int reaches_peer; } contexts[2];
struct CUgraph_st { int is_open, unjoined, nodes; };
struct CUstream_st { CUcontext context; CUgraph capture; int is_origin, is_joined; };
struct CUevent_st { CUcontext context; unsigned flags; CUgraph capture; CUstream stream; };
struct CUfunc_st { CUcontext context; char name[32]; };
static CUcontext current;
static struct { uint64_t start, size; int is_managed; } blocks[64];
static size_t block_count;
static int pooled = -2; /* the block that takes no stream's write or wait */

static CUresult allocate(void *out, size_t size, int is_managed)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    blocks[block_count++] = (__typeof__(*blocks)){ (uintptr_t)memory, size, is_managed };
    memcpy(out, &memory, sizeof memory);
    return CUDA_SUCCESS;
}

static int block_of(uint64_t address, size_t size)
{
    for (size_t i = 0; i < block_count; i++)
        if (address >= blocks[i].start && address + size <= blocks[i].start + blocks[i].size)
            return (int)i;
    return -1;
}

static int is_captured(CUstream stream) { return stream != CU_STREAM_LEGACY && stream->capture && stream->capture->is_open; }
static CUcontext context_of(CUstream stream) { return stream == CU_STREAM_LEGACY ? current : stream->context; }

static CUresult enqueue(CUstream stream, const char *what)
{
    REQUIRE(context_of(stream) == current);
    REQUIRE(current == contexts || contexts[1].reaches_peer);
    if (is_captured(stream)) {
        stream->capture->nodes++;
        stream->capture->unjoined += stream->is_joined && !stream->is_origin;
        stream->is_joined = 0;
    }
    seen(stream == CU_STREAM_LEGACY ? "in the legacy stream" : current == contexts ? "on GPU 0" : "on GPU 1");
    return seen(what);
}

static CUresult touch(CUdeviceptr address, size_t size, CUstream stream, const char *what)
{
    REQUIRE(size && block_of(address, size) >= 0);
    return enqueue(stream, what);
}

CUresult cuInit(unsigned flags) { DONE; }
CUresult cuDriverGetVersion(int *version) { *version = CUDA_VERSION; DONE; }
CUresult cuGetErrorName(CUresult error, const char **name) { *name = "CUDA_ERROR_INVALID_VALUE"; DONE; }
CUresult cuGetErrorString(CUresult error, const char **text) { *text = "misuse"; DONE; }
CUresult cuDeviceGetCount(int *count) { *count = 2; DONE; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { REQUIRE(ordinal < 2); *device = ordinal; DONE; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { strcpy(name, "Mock"); DONE; }
CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) { memset(uuid, device + 1, sizeof *uuid); DONE; }
CUresult cuDeviceCanAccessPeer(int *can, CUdevice a, CUdevice b) { *can = !getenv("MOCK_NO_PEER"); DONE; }
CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute which, CUdevice a, CUdevice b) { *value = 0; DONE; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device)
{
    *value = which == CU_DEVICE_ATTRIBUTE_WARP_SIZE ? 32 : which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? 8
           : which == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR ? 2048
           : which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : which != CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
    DONE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { *context = &contexts[device]; DONE; }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { DONE; }
CUresult cuCtxSetCurrent(CUcontext context) { REQUIRE(context); current = context; DONE; }
CUresult cuCtxGetCurrent(CUcontext *context) { *context = current; DONE; }
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) { REQUIRE(peer != current && !getenv("MOCK_NO_PEER")); current->reaches_peer = 1; DONE; }
CUresult cuCtxSynchronize(void) { DONE; }

CUresult cuMemAlloc(CUdeviceptr *out, size_t size) { return allocate(out, size, 0); }
CUresult cuMemAllocManaged(CUdeviceptr *out, size_t size, unsigned flags) { return allocate(out, size, 1); }
CUresult cuMemAllocAsync(CUdeviceptr *out, size_t size, CUstream stream) { allocate(out, size, 0); pooled = block_of(*out, size); return enqueue(stream, __func__); }
CUresult cuMemHostAlloc(void **out, size_t size, unsigned flags) { allocate(out, size, 0); return seen(flags & CU_MEMHOSTALLOC_WRITECOMBINED ? "write-combined" : __func__); }
CUresult cuMemHostRegister(void *host, size_t size, unsigned flags) { blocks[block_count++] = (__typeof__(*blocks)){ (uintptr_t)host, size, 0 }; DONE; }
CUresult cuMemHostGetDevicePointer(CUdeviceptr *out, void *host, unsigned flags) { REQUIRE(block_of(*out = (uintptr_t)host, 1) >= 0); DONE; }
CUresult cuMemCreate(CUmemGenericAllocationHandle *out, size_t size, const CUmemAllocationProp *how, unsigned long long flags) { REQUIRE(size % (2 << 20) == 0); DONE; }
CUresult cuMemRelease(CUmemGenericAllocationHandle memory) { DONE; }
CUresult cuMemAddressReserve(CUdeviceptr *out, size_t size, size_t alignment, CUdeviceptr hint, unsigned long long flags) { return allocate(out, size, 0); }
CUresult cuMemMap(CUdeviceptr at, size_t size, size_t offset, CUmemGenericAllocationHandle memory, unsigned long long flags) { REQUIRE(block_of(at, size) >= 0); DONE; }
CUresult cuMemSetAccess(CUdeviceptr at, size_t size, const CUmemAccessDesc *access, size_t count) { DONE; }
CUresult cuMemPrefetchAsync(CUdeviceptr at, size_t size, CUdevice to, CUstream stream) { REQUIRE(block_of(at, size) >= 0 && blocks[block_of(at, size)].is_managed); return enqueue(stream, to == CU_DEVICE_CPU ? "prefetch to the host" : "prefetch to the device"); }
CUresult cuTexObjectCreate(CUtexObject *out, const CUDA_RESOURCE_DESC *a, const CUDA_TEXTURE_DESC *b, const CUDA_RESOURCE_VIEW_DESC *c) { *out = 1; DONE; }
CUresult cuArray3DCreate(CUarray *out, const CUDA_ARRAY3D_DESCRIPTOR *shape) { *out = NULL; DONE; }
CUresult cuSurfObjectCreate(CUsurfObject *out, const CUDA_RESOURCE_DESC *array) { *out = 1; DONE; }

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) { memcpy((void *)to, from, size); return touch(to, size, stream, __func__); }
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) { memcpy(to, (void *)from, size); return touch(from, size, stream, __func__); }
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) { REQUIRE(block_of(from, size) >= 0 && (to + size <= from || from + size <= to)); return touch(to, size, stream, __func__); }
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) { return touch(to, count, stream, __func__); }
CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) { return touch(to, 2 * count, stream, __func__); }
CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) { REQUIRE(to % 4 == 0); return touch(to, 4 * count, stream, __func__); }
CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr at, cuuint32_t value, unsigned flags) { return block_of(at, 4) == pooled ? CUDA_ERROR_INVALID_VALUE : touch(at, 4, stream, __func__); }
CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr at, cuuint32_t value, unsigned flags) { REQUIRE(!is_captured(stream) && block_of(at, 4) != pooled); return touch(at, 4, stream, __func__); }

CUresult cuModuleLoadData(CUmodule *module, const void *image) { *module = (CUmodule)current; DONE; }
CUresult cuModuleUnload(CUmodule module) { REQUIRE(module == (CUmodule)current); DONE; }
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) { NEW(*function, (CUcontext)module, ""); strcpy((*function)->name, name); DONE; }
CUresult cuModuleGetGlobal(CUdeviceptr *out, size_t *size, CUmodule module, const char *name) { return allocate(out, 64 << 10, 0); }
CUresult cuOccupancyMaxActiveClusters(int *count, CUfunction function, const CUlaunchConfig *config) { *count = 8; DONE; }
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *count, CUfunction function, int threads, size_t shared) { *count = 2048 / threads; DONE; }

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra)
{
    REQUIRE(function->context == current && config->gridDimX && config->gridDimX < 1 << 20 && config->blockDimX && config->blockDimX <= 1024);
    for (unsigned i = 0; i < config->numAttrs; i++)
        seen(config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION ? "programmatic"
             : config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE ? "cooperative"
             : config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN ? "in the remote domain" : "in clusters");
    uint64_t *table = strcmp(function->name, "sw_count") == 0 ? *(uint64_t **)arguments[1] : NULL;
    if (table) /* the first row: its key, its count and the value of one column */
        table[3] = 2, table[4] += 32, table[5] = 1;
    return enqueue(config->hStream, function->name);
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *context)
{
    if (!is_captured(stream))
        function(context);
    return enqueue(stream, __func__);
}

CUresult cuStreamCreate(CUstream *out, unsigned flags) { NEW(*out, current); return seen(flags & CU_STREAM_NON_BLOCKING ? __func__ : "a blocking stream"); }
CUresult cuStreamCreateWithPriority(CUstream *out, unsigned flags, int priority) { seen(priority ? "an urgent stream" : __func__); return cuStreamCreate(out, flags); }
CUresult cuStreamSynchronize(CUstream stream) { REQUIRE(!is_captured(stream)); DONE; }
CUresult cuStreamQuery(CUstream stream) { static int calls; REQUIRE(!is_captured(stream)); seen(__func__); return ++calls % 2 ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent *out, unsigned flags) { REQUIRE(!(flags & CU_EVENT_INTERPROCESS) || flags & CU_EVENT_DISABLE_TIMING); NEW(*out, current, flags); DONE; }
CUresult cuEventSynchronize(CUevent event) { REQUIRE(!event->capture); DONE; }
CUresult cuEventQuery(CUevent event) { REQUIRE(!event->capture); DONE; }
CUresult cuEventElapsedTime(float *milliseconds, CUevent from, CUevent to) { *milliseconds = getenv("MOCK_QUICK") ? 0.01f : 1; DONE; }

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    REQUIRE(event->context == context_of(stream));
    event->capture = is_captured(stream) ? stream->capture : NULL;
    event->stream = stream;
    DONE;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    REQUIRE(event->capture ? event->capture->is_open && stream != CU_STREAM_LEGACY : !is_captured(stream));
    if (event->capture && !is_captured(stream))
        *stream = (struct CUstream_st){ stream->context, event->capture, 0, 1 };
    if (event->capture && stream->is_origin && !event->stream->is_joined) {
        event->stream->is_joined = 1;
        event->capture->unjoined--;
    }
    return seen(event->context == context_of(stream) ? __func__ : "a wait for the other GPU's event");
}

CUresult cuGraphCreate(CUgraph *out, unsigned flags) { NEW(*out, 0); DONE; }
CUresult cuGraphDestroy(CUgraph graph) { REQUIRE(!graph->is_open); DONE; }
CUresult cuGraphExecDestroy(CUgraphExec graph) { DONE; }
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) { return enqueue(stream, __func__); }
CUresult cuGraphInstantiateWithFlags(CUgraphExec *out, CUgraph graph, unsigned long long flags) { REQUIRE(graph->nodes && !graph->is_open); *out = (CUgraphExec)graph; DONE; }
CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphNode *at, CUgraphExecUpdateResult *why)
{
    REQUIRE(!graph->is_open);
    return ((CUgraph)executable)->nodes == graph->nodes ? seen(__func__) : CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
}
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) { REQUIRE(!is_captured(stream)); NEW(stream->capture, 1); stream->is_origin = 1; DONE; }
CUresult cuStreamEndCapture(CUstream stream, CUgraph *out) { REQUIRE(stream->is_origin && !stream->capture->unjoined); (*out = stream->capture)->is_open = 0; DONE; }

CUresult cuGraphAddChildGraphNode(CUgraphNode *out, CUgraph graph, const CUgraphNode *after, size_t count, CUgraph child)
{
    REQUIRE(child->nodes && (!count || after[count - 1] == (CUgraphNode)graph));
    *out = (CUgraphNode)graph;
    graph->nodes++;
    return seen(count ? "a graph's edge" : __func__);
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr at) { REQUIRE(block_of(at, 1) >= 0 && blocks[block_of(at, 1)].start == at); memcpy(handle, &blocks[block_of(at, 1)].size, 8); DONE; }
CUresult cuIpcOpenMemHandle(CUdeviceptr *out, CUipcMemHandle handle, unsigned flags) { size_t size; REQUIRE(flags == CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS); memcpy(&size, &handle, 8); allocate(out, size, 0); DONE; }
CUresult cuIpcGetEventHandle(CUipcEventHandle *handle, CUevent event) { REQUIRE(event->flags & CU_EVENT_INTERPROCESS); strcpy(handle->reserved, "event"); DONE; }
CUresult cuIpcOpenEventHandle(CUevent *out, CUipcEventHandle handle) { REQUIRE(strcmp(handle.reserved, "event") == 0); NEW(*out, current); DONE; }
