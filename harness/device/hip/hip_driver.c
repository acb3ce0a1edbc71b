/* HIP's module API behind device/driver.h. It has run on HIP's NVIDIA platform, and not on AMD hardware.
 *
 * Headers older than the library will do: ROCm 6 and 7 keep each function and attribute number that is used
 * here, and their hipGetDeviceProperties still fills the structure of ROCm 5. */
#include "device/driver.h"
#include "toolchain/hip_api.h"
#include "toolchain/locate.h"

#include <ctype.h>
#include <string.h>
#include <sys/utsname.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(hipInit) X(hipRuntimeGetVersion) X(hipGetErrorName) X(hipGetDeviceCount) X(hipSetDevice) X(hipDeviceGet) \
    X(hipDeviceGetUuid) X(hipDeviceGetAttribute) X(hipGetDeviceProperties) X(hipDeviceReset) X(hipMalloc) \
    X(hipHostMalloc) X(hipHostGetDevicePointer) X(hipMallocManaged) X(hipModuleLaunchKernel) \
    X(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)
#define COMMON(X) \
    X(upload, hipMemcpyHtoDAsync) X(download, hipMemcpyDtoHAsync) X(copy, hipMemcpyDtoDAsync) \
    X(load, hipModuleLoadData) X(find, hipModuleGetFunction) X(unload, hipModuleUnload) \
    X(create_stream, hipStreamCreateWithFlags) X(synchronize, hipStreamSynchronize) \
    X(create_event, hipEventCreateWithFlags) X(record, hipEventRecord) X(elapsed, hipEventElapsedTime)
/* clang-format on */
#define AS_SYMBOL(function) SW_HIP_SYMBOL(api.function, function)
#define AS_COMMON(slot, function) SW_HIP_SYMBOL(sw_hip_driver.slot, function)

static struct {
    FUNCTIONS(SW_SYMBOL_SLOT)
} api;

enum { MAJOR = 10000000, MINOR = 100000 }; /* the parts of AMD's version number */

static sw_status check(unsigned result, const char *action, sw_diag *diag)
{
    if (result == hipSuccess)
        return SW_OK;
    return sw_fail(diag, SW_ERR_SYSTEM, "HIP cannot %s: %s (error %u)", action, api.hipGetErrorName(result),
                   result);
}

/* An amdgpu that came with the kernel has no version of its own. */
static void read_release(int version, char out[static 64])
{
    struct utsname system = { .release = "unknown" };
    if (SW_HIP_ON_NVIDIA) {
        sw_kernel_module_release("/sys/module/nvidia/version", "unknown", out);
        return;
    }
    uname(&system);
    system.release[32] = '\0';
    sw_kernel_module_release("/sys/module/amdgpu/version", system.release, out);
    snprintf(out + strlen(out), 64 - strlen(out), " with HIP %d.%d.%d", version / MAJOR,
             version % MAJOR / MINOR, version % MINOR);
}

/* AMD's sixteen bytes are the digits that rocminfo shows. */
static void read_uuid(hipDevice_t device, sw_device_info *info)
{
    hipUUID uuid = { { 0 } };
    if (api.hipDeviceGetUuid(&uuid, device) != hipSuccess)
        return;
    char *at = stpcpy(info->uuid, "GPU-");
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        if (isalnum((unsigned char)uuid.bytes[i]))
            *at++ = uuid.bytes[i];
    if (SW_HIP_ON_NVIDIA)
        sw_uuid_format(uuid.bytes, info);
}

static bool has(int device, hipDeviceAttribute_t which)
{
    int value = 0;
    return api.hipDeviceGetAttribute(&value, which, device) == hipSuccess && value;
}

static sw_status read_info(sw_device_info *info, sw_diag *diag)
{
    int index = (int)info->index;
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
    info->native_host_atomics = has(index, hipDeviceAttributeHostNativeAtomicSupported);
    info->concurrent_managed = has(index, hipDeviceAttributeConcurrentManagedAccess);
    if (!info->sms || (info->lanes != 32 && info->lanes != 64) || info->threads_per_sm < 1024)
        return sw_fail(diag, SW_ERR_SYSTEM, "HIP reports %u processors of %u threads, in waves of %u",
                       info->sms, info->threads_per_sm, info->lanes);
    return SW_OK;
}

static sw_status start_runtime(sw_device_info *info, sw_diag *diag)
{
    const sw_symbol symbols[] = { FUNCTIONS(AS_SYMBOL) COMMON(AS_COMMON) };
    sw_toolkit_place place;
    if (!SW_HIP_ON_NVIDIA) {
        SW_TRY(sw_locate_hip_runtime(&place, diag));
        SW_TRY(sw_library_load("AMD's HIP runtime", place.library, symbols, SW_COUNT(symbols), diag));
    }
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
    read_release(version, info->driver);
    hipError_t counted = api.hipGetDeviceCount(&devices);
    if (counted != hipErrorNoDevice)
        SW_TRY(check(counted, "count the devices", diag));
    info->device_count = (unsigned)devices;
    if (info->index >= info->device_count)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "there is no HIP device %u: the runtime shows %u",
                       info->index, info->device_count);
    return SW_OK;
}

static sw_status hip_open(sw_gpu *gpu, sw_diag *diag)
{
    sw_device_info *info = &gpu->info;
    SW_TRY(start_runtime(info, diag));
    SW_TRY(check(api.hipSetDevice((int)info->index), "use the device", diag));
    gpu->has_context = true;
    return read_info(info, diag);
}

static void hip_close(sw_gpu *gpu)
{
    (void)gpu;
    (void)api.hipDeviceReset();
}

/* System scope reaches the host only in fine-grained memory. Coherent host memory and managed memory are;
 * device memory is not, and no host thread touches it. */
static unsigned hip_allocate(sw_buffer *buffer)
{
    void *address = NULL;
    hipError_t result;
    if (buffer->kind == SW_MEMORY_DEVICE)
        result = api.hipMalloc(&address, buffer->size);
    else if (buffer->kind == SW_MEMORY_MANAGED)
        result = api.hipMallocManaged(&address, buffer->size, hipMemAttachGlobal);
    else if (!(result = api.hipHostMalloc(&buffer->host, buffer->size,
                                          hipHostMallocMapped | hipHostMallocCoherent)))
        result = api.hipHostGetDevicePointer(&address, buffer->host, 0);
    buffer->address = (uintptr_t)address;
    return result;
}

static unsigned hip_resident_blocks(sw_gpu *gpu, void *kernel, sw_grid grid, unsigned *out)
{
    int count = 0;
    hipError_t result = api.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
        &count, kernel, (int)grid.threads, grid.shared_bytes);
    *out = (unsigned)count * gpu->info.sms;
    return result;
}

static unsigned hip_launch(sw_gpu *gpu, void *kernel, sw_grid grid, void **arguments)
{
    return api.hipModuleLaunchKernel(kernel, grid.blocks, 1, 1, grid.threads, 1, 1, grid.shared_bytes,
                                     gpu->stream, arguments, NULL);
}

sw_gpu_driver sw_hip_driver = { .open = hip_open,
                                .close = hip_close,
                                .check = check,
                                .allocate = hip_allocate,
                                .resident_blocks = hip_resident_blocks,
                                .launch = hip_launch };
