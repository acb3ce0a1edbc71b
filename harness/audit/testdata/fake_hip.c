/* A stand-in for AMD's HIP runtime, with one device that loads code and fails every launch. It writes what it is
 * asked for to standard error. FAKE_ARCH, FAKE_LANES, FAKE_VERSION and FAKE_PCIE describe it. */
#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define SUCCEEDS(declaration) hipError_t declaration { return hipSuccess; }

SUCCEEDS(hipInit(unsigned flags))
SUCCEEDS(hipSetDevice(int device))
SUCCEEDS(hipDeviceGet(hipDevice_t *device, int ordinal))
SUCCEEDS(hipDeviceReset(void))
SUCCEEDS(hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags))
SUCCEEDS(hipStreamSynchronize(hipStream_t stream))
SUCCEEDS(hipMemcpyHtoDAsync(hipDeviceptr_t to, void *from, size_t size, hipStream_t stream))
SUCCEEDS(hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t size, hipStream_t stream))
SUCCEEDS(hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t size, hipStream_t stream))
SUCCEEDS(hipModuleUnload(hipModule_t module))
SUCCEEDS(hipEventCreateWithFlags(hipEvent_t *event, unsigned flags))
SUCCEEDS(hipEventRecord(hipEvent_t event, hipStream_t stream))
SUCCEEDS(hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop))

const char *hipGetErrorName(hipError_t error) { return error == hipErrorLaunchFailure ? "hipErrorLaunchFailure" : "other"; }
hipError_t hipRuntimeGetVersion(int *version) { *version = atoi(getenv("FAKE_VERSION")); return hipSuccess; }
hipError_t hipGetDeviceCount(int *count) { *count = 1; return hipSuccess; }
hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) { memcpy(uuid->bytes, "0123456789abcdef", 16); return hipSuccess; }
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t which, int device)
{
    *value = which != hipDeviceAttributeHostNativeAtomicSupported || !getenv("FAKE_PCIE");
    return hipSuccess;
}
hipError_t hipMalloc(void **out, size_t size) { *out = malloc(size); return hipSuccess; }
hipError_t hipMallocManaged(void **out, size_t size, unsigned flags) { return hipMalloc(out, size); }
hipError_t hipHostGetDevicePointer(void **out, void *host, unsigned flags) { *out = host; return hipSuccess; }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *out, int device)
{
    *out = (hipDeviceProp_t){ .name = "Fake", .multiProcessorCount = 8, .maxThreadsPerMultiProcessor = 2048,
                              .warpSize = atoi(getenv("FAKE_LANES")) };
    strcpy(out->gcnArchName, getenv("FAKE_ARCH"));
    return hipSuccess;
}

hipError_t hipHostMalloc(void **out, size_t size, unsigned flags)
{
    fprintf(stderr, "fake: %s host memory\n", flags & hipHostMallocCoherent ? "fine-grained" : "coarse-grained");
    return hipMalloc(out, size);
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image)
{
    const Elf64_Ehdr *header = image;
    fprintf(stderr, "fake: code for machine %d, processor 0x%x\n", header->e_machine, header->e_flags & 0xff);
    *module = (hipModule_t)image;
    return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name)
{
    *function = (hipFunction_t)module;
    return hipSuccess;
}

hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hipFunction_t kernel, int threads, size_t shared)
{
    fprintf(stderr, "fake: %s waves\n", threads % atoi(getenv("FAKE_LANES")) ? "broken" : "whole");
    *blocks = 2;
    return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t kernel, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                 unsigned bz, unsigned shared, hipStream_t stream, void **arguments, void **extra)
{
    return hipErrorLaunchFailure;
}
