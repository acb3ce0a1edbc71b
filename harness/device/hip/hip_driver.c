/* HIP's module API behind device/gpu.h. It has run on HIP's NVIDIA platform, and not on AMD hardware.
 *
 * Headers older than the library will do: ROCm 6 and 7 keep each function and attribute number that is used
 * here, and their hipGetDeviceProperties still fills the structure of ROCm 5. */
#include "base/file.h"
#include "toolchain/hip_api.h"

#include <ctype.h>
#include <string.h>
#include <sys/utsname.h>

/* clang-format off */
#define FUNCTIONS(X)                                                                                   \
    X(hipInit) X(hipRuntimeGetVersion) X(hipGetErrorName) X(hipGetDeviceCount) X(hipSetDevice)         \
    X(hipDeviceGet) X(hipDeviceGetUuid) X(hipDeviceGetAttribute) X(hipGetDeviceProperties)             \
    X(hipDeviceReset) X(hipStreamCreateWithFlags) X(hipStreamSynchronize) X(hipMalloc)                 \
    X(hipHostMalloc) X(hipHostGetDevicePointer) X(hipMallocManaged) X(hipMemcpyAsync)                  \
    X(hipModuleLoadData) X(hipModuleUnload) X(hipModuleGetFunction) X(hipModuleLaunchKernel)           \
    X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor) X(hipEventCreate) X(hipEventRecord)          \
    X(hipEventElapsedTime)
/* clang-format on */

static struct {
    FUNCTIONS(SW_HIP_SLOT)
} api;

typedef struct {
    sw_gpu gpu;
    bool is_current;
    hipStream_t stream, aside;
    hipEvent_t marks[SW_GPU_MARKS];
} hip_gpu;

enum { MAJOR = 10000000, MINOR = 100000 }; /* the parts of AMD's version number */

static hip_gpu *self(sw_gpu *gpu)
{
    return (hip_gpu *)gpu;
}

static void *as_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

static sw_status check(hipError_t result, const char *action, sw_diag *diag)
{
    if (result == hipSuccess)
        return SW_OK;
    return sw_fail(diag, SW_ERR_SYSTEM, "HIP cannot %s: %s (error %d)", action, api.hipGetErrorName(result),
                   (int)result);
}

/* An amdgpu that came with the kernel has no version of its own. */
static void read_release(int version, char *out, size_t size)
{
    sw_text module = { 0 };
    sw_diag ignored;
    struct utsname system = { .release = "unknown" };
    uname(&system);
    const char *path = SW_HIP_ON_NVIDIA ? "/sys/module/nvidia/version" : "/sys/module/amdgpu/version";
    const char *release =
        sw_file_read(path, 1 << 16, &module, &ignored) == SW_OK ? sw_text_string(&module) : NULL;
    int length = release ? (int)strcspn(release, "\n") : 0;
    if (SW_HIP_ON_NVIDIA)
        snprintf(out, size, "%.*s", release ? length : 7, release ? release : "unknown");
    else
        snprintf(out, size, "%.*s with HIP %d.%d.%d", release ? length : 32,
                 release ? release : system.release, version / MAJOR, version % MAJOR / MINOR,
                 version % MINOR);
    sw_text_close(&module);
}

/* AMD's sixteen bytes are the digits that rocminfo shows. */
static void read_uuid(hipDevice_t device, sw_device_info *info)
{
    hipUUID uuid = { { 0 } };
    if (api.hipDeviceGetUuid(&uuid, device) != hipSuccess)
        return;
    char *at = stpcpy(info->uuid, "GPU-");
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        unsigned char byte = (unsigned char)uuid.bytes[i];
        if (SW_HIP_ON_NVIDIA)
            at += snprintf(at, 4, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", byte);
        else if (isalnum(byte))
            *at++ = (char)byte;
    }
}

static sw_status read_info(sw_device_info *info, sw_diag *diag)
{
    int index = (int)info->index, native = 0;
    hipDevice_t device;
    hipDeviceProp_t properties;
    memset(&properties, 0, sizeof properties);
    SW_TRY(check(api.hipDeviceGet(&device, index), "open the device", diag));
    SW_TRY(check(api.hipGetDeviceProperties(&properties, index), "describe the device", diag));
    snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    if (SW_HIP_ON_NVIDIA)
        snprintf(info->arch, sizeof info->arch, "sm_%d%d", properties.major, properties.minor);
    else /* code for plain gfx90a loads on gfx90a:sramecc+:xnack- */
        snprintf(info->arch, sizeof info->arch, "%.*s", (int)strcspn(properties.gcnArchName, ":"),
                 properties.gcnArchName);
    read_uuid(device, info);
    info->sms = (uint32_t)properties.multiProcessorCount;
    info->lanes = (uint32_t)properties.warpSize;
    info->threads_per_sm = (uint32_t)properties.maxThreadsPerMultiProcessor;
    info->native_host_atomics =
        api.hipDeviceGetAttribute(&native, hipDeviceAttributeHostNativeAtomicSupported, index) ==
            hipSuccess &&
        native;
    int concurrent = 0;
    info->concurrent_managed =
        api.hipDeviceGetAttribute(&concurrent, hipDeviceAttributeConcurrentManagedAccess, index) ==
            hipSuccess &&
        concurrent;
    if (!info->sms || (info->lanes != 32 && info->lanes != 64) || info->threads_per_sm < 1024)
        return sw_fail(diag, SW_ERR_SYSTEM, "HIP reports %u processors of %u threads, in waves of %u",
                       info->sms, info->threads_per_sm, info->lanes);
    return SW_OK;
}

static sw_status start_runtime(sw_device_info *info, sw_diag *diag)
{
    const char *const names[] = { "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so", NULL };
    const sw_symbol symbols[] = { FUNCTIONS(SW_HIP_SYMBOL) };
    SW_TRY(sw_hip_load("AMD's HIP runtime, from ROCm 6 or later,", names, symbols, SW_COUNT(symbols), diag));
    hipError_t started = api.hipInit(0);
    if (started == hipErrorNoDevice || started == hipErrorInvalidDevice)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "HIP finds no %s (%s)",
                       SW_HIP_ON_NVIDIA ? "NVIDIA device"
                                        : "AMD device; one needs the amdgpu driver and access to /dev/kfd",
                       api.hipGetErrorName(started));
    SW_TRY(check(started, "start", diag));
    int version = 0, devices = 0;
    SW_TRY(check(api.hipRuntimeGetVersion(&version), "report its version", diag));
    if (!SW_HIP_ON_NVIDIA && version / MAJOR < 6)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the HIP runtime is of ROCm %d, and 6 or later is needed",
                       version / MAJOR);
    read_release(version, info->driver, sizeof info->driver);
    hipError_t counted = api.hipGetDeviceCount(&devices);
    if (counted != hipErrorNoDevice)
        SW_TRY(check(counted, "count the devices", diag));
    info->device_count = (unsigned)devices;
    if (info->index >= info->device_count)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "there is no HIP device %u: the runtime shows %u",
                       info->index, info->device_count);
    return SW_OK;
}

static sw_status connect_device(hip_gpu *hip, sw_diag *diag)
{
    sw_device_info *info = &hip->gpu.info;
    SW_TRY(start_runtime(info, diag));
    SW_TRY(check(api.hipSetDevice((int)info->index), "use the device", diag));
    hip->is_current = true;
    SW_TRY(read_info(info, diag));
    SW_TRY(check(api.hipStreamCreateWithFlags(&hip->stream, hipStreamNonBlocking), "make a stream", diag));
    return check(api.hipStreamCreateWithFlags(&hip->aside, hipStreamNonBlocking), "make a stream", diag);
}

static void hip_close(sw_gpu *gpu)
{
    if (self(gpu)->is_current)
        (void)api.hipDeviceReset();
    free(gpu);
}

static sw_status hip_open(unsigned index, sw_gpu **out, sw_diag *diag)
{
    hip_gpu *hip = calloc(1, sizeof *hip);
    if (!hip)
        return sw_fail_nomem(diag);
    hip->gpu = (sw_gpu){ &sw_hip_driver, { .backend = SW_HIP, .index = index } };
    sw_status status = connect_device(hip, diag);
    if (status == SW_OK)
        *out = &hip->gpu;
    else
        hip_close(&hip->gpu);
    return status;
}

/* System scope reaches the host only in fine-grained memory. Coherent host memory and managed memory are;
 * device memory is not, and no host thread touches it. */
static sw_status hip_allocate(sw_gpu *gpu, sw_memory_kind kind, size_t size, sw_buffer *out, sw_diag *diag)
{
    (void)gpu;
    void *address = NULL, *host = NULL;
    if (kind == SW_MEMORY_DEVICE) {
        SW_TRY(check(api.hipMalloc(&address, size), "allocate device memory", diag));
    } else if (kind == SW_MEMORY_MAPPED) {
        SW_TRY(check(api.hipHostMalloc(&host, size, hipHostMallocMapped | hipHostMallocCoherent),
                     "pin host memory", diag));
        SW_TRY(check(api.hipHostGetDevicePointer(&address, host, 0), "map host memory", diag));
    } else {
        SW_TRY(
            check(api.hipMallocManaged(&address, size, hipMemAttachGlobal), "allocate managed memory", diag));
        host = address;
    }
    *out = (sw_buffer){ (uintptr_t)address, host, size, kind };
    return SW_OK;
}

static sw_status hip_upload(sw_gpu *gpu, uint64_t to, const void *from, size_t size, sw_diag *diag)
{
    return check(api.hipMemcpyAsync(as_pointer(to), from, size, hipMemcpyDefault, self(gpu)->stream),
                 "copy to the device", diag);
}

static sw_status hip_download(sw_gpu *gpu, void *to, uint64_t from, size_t size, sw_diag *diag)
{
    return check(api.hipMemcpyAsync(to, as_pointer(from), size, hipMemcpyDefault, self(gpu)->stream),
                 "copy from the device", diag);
}

static sw_status hip_copy_concurrently(sw_gpu *gpu, uint64_t to, uint64_t from, size_t size, sw_diag *diag)
{
    return check(
        api.hipMemcpyAsync(as_pointer(to), as_pointer(from), size, hipMemcpyDefault, self(gpu)->aside),
        "copy", diag);
}

static sw_status hip_load(sw_gpu *gpu, const void *image, void **module, sw_diag *diag)
{
    (void)gpu;
    hipModule_t loaded = NULL;
    SW_TRY(check(api.hipModuleLoadData(&loaded, image), "load the kernel", diag));
    *module = loaded;
    return SW_OK;
}

static void hip_unload(sw_gpu *gpu, void *module)
{
    (void)gpu;
    (void)api.hipModuleUnload(module);
}

static sw_status hip_find(sw_gpu *gpu, void *module, const char *name, void **kernel, sw_diag *diag)
{
    (void)gpu;
    hipFunction_t function = NULL;
    SW_TRY(check(api.hipModuleGetFunction(&function, module, name), "find the kernel", diag));
    *kernel = function;
    return SW_OK;
}

static sw_status hip_resident_blocks(sw_gpu *gpu, void *kernel, sw_grid grid, unsigned *out, sw_diag *diag)
{
    int count = 0;
    hipError_t result = api.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
        &count, kernel, (int)grid.threads, grid.shared_bytes);
    *out = (unsigned)count * gpu->info.sms;
    return check(result, "compute the occupancy", diag);
}

static sw_status hip_launch(sw_gpu *gpu, void *kernel, sw_grid grid, void **arguments, sw_diag *diag)
{
    return check(api.hipModuleLaunchKernel(kernel, grid.blocks, 1, 1, grid.threads, 1, 1, grid.shared_bytes,
                                           self(gpu)->stream, arguments, NULL),
                 "launch the kernel", diag);
}

static sw_status hip_mark(sw_gpu *gpu, unsigned mark, sw_diag *diag)
{
    hipEvent_t *event = &self(gpu)->marks[mark];
    if (!*event)
        SW_TRY(check(api.hipEventCreate(event), "make an event", diag));
    return check(api.hipEventRecord(*event, self(gpu)->stream), "record an event", diag);
}

static sw_status hip_elapsed(sw_gpu *gpu, unsigned from, unsigned to, double *seconds, sw_diag *diag)
{
    float milliseconds = 0;
    hipError_t result = api.hipEventElapsedTime(&milliseconds, self(gpu)->marks[from], self(gpu)->marks[to]);
    *seconds = 1e-3 * (double)milliseconds;
    return check(result, "read the time", diag);
}

static sw_status hip_wait(sw_gpu *gpu, sw_diag *diag)
{
    SW_TRY(check(api.hipStreamSynchronize(self(gpu)->stream), "finish the kernel", diag));
    return check(api.hipStreamSynchronize(self(gpu)->aside), "finish a copy", diag);
}

const sw_gpu_driver sw_hip_driver = {
    .open = hip_open,
    .close = hip_close,
    .allocate = hip_allocate,
    .upload = hip_upload,
    .download = hip_download,
    .copy_concurrently = hip_copy_concurrently,
    .load = hip_load,
    .unload = hip_unload,
    .find = hip_find,
    .resident_blocks = hip_resident_blocks,
    .launch = hip_launch,
    .mark = hip_mark,
    .elapsed = hip_elapsed,
    .wait = hip_wait,
};
