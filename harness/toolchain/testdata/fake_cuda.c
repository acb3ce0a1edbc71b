/* A stand-in for NVIDIA's driver, with two MIG slices of one card. It loads code, writes the start of that to standard
 * error, and fails every launch but the L2 probe's. FAKE_SM and FAKE_CUDA (as 12040) describe it. The numbers are those of cuda.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SUCCEEDS(name) int name(void) { return 0; }

SUCCEEDS(cuInit) SUCCEEDS(cuDevicePrimaryCtxRetain) SUCCEEDS(cuDevicePrimaryCtxRelease_v2) SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuStreamCreate) SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuMemcpyHtoDAsync_v2) SUCCEEDS(cuMemcpyDtoHAsync_v2)
SUCCEEDS(cuMemcpyAsync) SUCCEEDS(cuModuleUnload) SUCCEEDS(cuEventCreate) SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventElapsedTime) SUCCEEDS(cuOccupancyMaxActiveClusters) SUCCEEDS(cuOccupancyMaxActiveBlocksPerMultiprocessor)

SUCCEEDS(cuMemCreate) SUCCEEDS(cuMemAddressReserve) SUCCEEDS(cuMemMap) SUCCEEDS(cuMemSetAccess) SUCCEEDS(cuMemRelease)
SUCCEEDS(cuTexObjectCreate) SUCCEEDS(cuArray3DCreate_v2) SUCCEEDS(cuSurfObjectCreate) SUCCEEDS(cuModuleGetGlobal_v2)
SUCCEEDS(cuStreamBeginCapture_v2) SUCCEEDS(cuStreamEndCapture) SUCCEEDS(cuGraphInstantiateWithFlags) SUCCEEDS(cuGraphExecUpdate)
SUCCEEDS(cuGraphLaunch) SUCCEEDS(cuGraphDestroy) SUCCEEDS(cuGraphExecDestroy)

static int setting(const char *name, int otherwise) { return getenv(name) ? atoi(getenv(name)) : otherwise; }

int cuDriverGetVersion(int *version) { *version = setting("FAKE_CUDA", 13000); return 0; }
int cuGetErrorName(int error, const char **name) { *name = "CUDA_ERROR_LAUNCH_FAILED"; return 0; }
int cuGetErrorString(int error, const char **text) { *text = "the stand-in runs nothing"; return 0; }
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strcpy(name, "Fake MIG 1g.10gb"); return 0; }
int cuDeviceGetUuid(char *uuid, int device) { memset(uuid, 0xcc, 16); return 0; }
int cuDeviceGetUuid_v2(char *uuid, int device) { memset(uuid, 0x11 * (device + 1), 16); return 0; }
int cuMemAlloc_v2(void **out, size_t size) { *out = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); return 0; }
int cuMemHostAlloc(void **out, size_t size) { return cuMemAlloc_v2(out, size); }
int cuMemAllocManaged(void **out, size_t size) { return cuMemAlloc_v2(out, size); }
int cuMemHostGetDevicePointer_v2(void **out, void *host) { *out = host; return 0; }
int cuModuleGetFunction(void **function, void *module, const char *name) { *function = (void *)name; return 0; }
int cuLaunchKernelEx(const void *config, const char *function) { return strcmp(function, "sw_probe_latencies") ? 719 : 0; }

int cuModuleLoadData(void **module, const char *image)
{
    fprintf(stderr, "fake: loaded %.600s\n", image);
    *module = (void *)image;
    return 0;
}

int cuDeviceGetAttribute(int *value, int which, int device)
{
    enum { WARP_SIZE = 10, SMS = 16, THREADS_PER_SM = 39, MAJOR = 75, MINOR = 76 };
    int sm = setting("FAKE_SM", 90);
    *value = which == WARP_SIZE ? 32 : which == SMS ? 8 : which == THREADS_PER_SM ? 2048
           : which == MAJOR ? sm / 10 : which == MINOR ? sm % 10 : 1;
    return 0;
}
