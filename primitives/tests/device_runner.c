/* Runs the test kernels on CUDA device 0, from cubin or PTX files.
 *   device_runner MODULE... [-- KERNEL...]
 *   device_runner --mutants MODULE...      each a build of ordering.c; prints whether a test fails it */
#include "cases.h"

#include <cuda.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_MODULES = 8,
    DEVICE_BYTES = 1 << 27,
    SMALL_BYTES = 1 << 25,
    MAPPED_BYTES = 1 << 16,
    MUTANT_PASSES = 12
};

static CUmodule modules[MAX_MODULES];
static int module_count, processors;
static CUdeviceptr device_memory;
static void *mapped_memory;

static bool ok(CUresult status, char *why, size_t size)
{
    const char *name = "unknown";
    if (status != CUDA_SUCCESS) {
        cuGetErrorName(status, &name);
        snprintf(why, size, "%s", name);
    }
    return status == CUDA_SUCCESS;
}

#define TRY(call)                  \
    do {                           \
        CUresult tried = (call);   \
        if (tried != CUDA_SUCCESS) \
            return tried;          \
    } while (0)

static CUresult open_device(void)
{
    CUdevice device;
    CUcontext context;
    TRY(cuInit(0));
    TRY(cuDeviceGet(&device, 0));
    TRY(cuDeviceGetAttribute(&processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
    TRY(cuDevicePrimaryCtxRetain(&context, device));
    TRY(cuCtxSetCurrent(context));
    TRY(cuMemAlloc(&device_memory, DEVICE_BYTES));
    return cuMemHostAlloc(&mapped_memory, MAPPED_BYTES, CU_MEMHOSTALLOC_DEVICEMAP);
}

static CUresult choose_shape(const test_case *test, CUfunction kernel, test_job *job)
{
    int each = 0, arch = 0;
    TRY(cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, 256, TEST_SHARED_BYTES));
    TRY(cuFuncGetAttribute(&arch, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel));
    sw_u32 full = (sw_u32)(each * processors), even = (sw_u32)processors / 2 * 2;
    const sw_u32 sizes[SHAPE_COUNT][2] = {
        [SHAPE_ONE] = { 1, 1 },         [SHAPE_FEW] = { even < 8 ? even : 8, 96 },
        [SHAPE_FULL] = { full, 256 },   [SHAPE_BEYOND] = { full + 1, 256 },
        [SHAPE_TWO] = { 2, 32 },        [SHAPE_SPLIT] = { 1, 3 },
        [SHAPE_SPARSE] = { even, 32 },  [SHAPE_LONELY] = { even, 1 },
        [SHAPE_WATCHED] = { even, 64 }, [SHAPE_CROWDED] = { even, 512 },
    };
    bool uneven = test->shape == SHAPE_UNEVEN;
    if (arch < 90)
        job->cluster = sw_dim3_make(1, 1, 1);
    job->grid = uneven ? sw_dim3_make(4, 3, 2)
                       : sw_dim3_make(sizes[test->shape][0] / job->cluster.x * job->cluster.x, 1, 1);
    job->block = uneven ? sw_dim3_make(5, 7, 3) : sw_dim3_make(sizes[test->shape][1], 1, 1);
    job->warp_size = 32;
    job->split = test->shape == SHAPE_SPLIT;
    job->bytes = job->split ? MAPPED_BYTES : test->flags & ORDERING ? DEVICE_BYTES : SMALL_BYTES;
    job->memory = job->split ? mapped_memory : (char *)device_memory;
    return CUDA_SUCCESS;
}

static CUresult start(CUfunction kernel, test_job *job)
{
    CUlaunchAttribute attribute = { .id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                    .value.clusterDim = { job->cluster.x, job->cluster.y, job->cluster.z } };
    if (job->cooperative)
        attribute = (CUlaunchAttribute){ .id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1 };
    CUlaunchConfig config = {
        job->grid.x,  job->grid.y,       job->grid.z, job->block.x, job->block.y,
        job->block.z, TEST_SHARED_BYTES, NULL,        &attribute,   job->cooperative || job->cluster.x > 1
    };
    return cuLaunchKernelEx(&config, kernel, (void *[]){ job }, NULL);
}

static CUresult launch(const test_case *test, CUmodule module, CUfunction kernel, test_job *job,
                       test_report *result)
{
    CUdeviceptr report;
    test_report on_host = { 0 };
    TRY(choose_shape(test, kernel, job));
    TRY(cuModuleGetGlobal(&report, NULL, module, "report"));
    TRY(cuMemsetD8(report, 0, sizeof *result));
    TRY(cuMemsetD8((CUdeviceptr)job->memory, 0, job->bytes));
    TRY(cuCtxSynchronize());
    TRY(start(kernel, job));
    if (job->split)
        test_launch_on_host(test, job, 0, &on_host);
    TRY(cuMemcpyDtoH(result, report, sizeof *result));
    result->finished -= (sw_u32)(sw_impl_volume(job->grid) * sw_impl_volume(job->block));
    if (on_host.failures || on_host.errors || on_host.finished)
        *result = on_host;
    return CUDA_SUCCESS;
}

test_outcome test_launch(const test_case *test, test_job *job, test_report *result)
{
    for (int i = 0; i < module_count; i++) {
        CUfunction kernel;
        if (cuModuleGetFunction(&kernel, modules[i], test->name) == CUDA_SUCCESS)
            return ok(launch(test, modules[i], kernel, job, result), result->first_error,
                      sizeof result->first_error)
                       ? TEST_RAN
                       : TEST_BROKE;
    }
    snprintf(result->first_error, sizeof result->first_error, "no module has the kernel");
    return TEST_ABSENT;
}

typedef struct {
    const test_case *test;
    sw_u32 variant;
} trial;

/* Prints "PATH killed|survived|broke DETAIL". The trial that kills moves to the front, since the next mutant
 * is likely to be in the same primitive. Passes after the first repeat only that kernel, crowded. */
static bool try_mutant(const char *path, trial *trials, size_t count)
{
    char why[512];
    test_outcome outcome = TEST_RAN;
    for (size_t step = 0; step < MUTANT_PASSES * count; step++) {
        trial now = trials[step % count];
        if (step >= count &&
            (now.test->shape != SHAPE_CROWDED || now.test->on_host != trials[0].test->on_host))
            continue;
        if (test_run(now.test, (test_job){ .scope = SW_DEVICE, .variant = now.variant }, &outcome, why,
                     sizeof why))
            continue;
        printf("%s %s %s, shape %u, variant %u: %s\n", path, outcome == TEST_RAN ? "killed" : "broke",
               now.test->name, now.test->shape, now.variant, why);
        memmove(trials + 1, trials, step % count * sizeof *trials);
        trials[0] = now;
        return outcome == TEST_RAN;
    }
    printf("%s survived\n", path);
    return true;
}

static int try_mutants(int count, char **paths)
{
    trial trials[256];
    size_t trial_count = 0;
    for (size_t i = 0; i < test_case_count; i++)
        for (sw_u32 v = 0;
             (test_cases[i].flags & ORDERING) && v < test_cases[i].variants && trial_count < 256; v++)
            trials[trial_count++] = (trial){ &test_cases[i], v };
    module_count = 1;
    for (int i = 0; i < count; i++) {
        if (cuModuleLoad(&modules[0], paths[i]) != CUDA_SUCCESS ||
            !try_mutant(paths[i], trials, trial_count)) {
            fprintf(stderr, "%s could not run\n", paths[i]);
            return 1;
        }
        fflush(stdout);
        cuModuleUnload(modules[0]);
    }
    return 0;
}

int main(int argc, char **argv)
{
    char why[128];
    if (!ok(open_device(), why, sizeof why)) {
        fprintf(stderr, "cannot open the GPU: %s\n", why);
        return 1;
    }
    if (argc > 1 && strcmp(argv[1], "--mutants") == 0)
        return try_mutants(argc - 2, argv + 2);
    int next = 1;
    for (; next < argc && strcmp(argv[next], "--") != 0; next++) {
        if (module_count == MAX_MODULES ||
            !ok(cuModuleLoad(&modules[module_count++], argv[next]), why, sizeof why)) {
            fprintf(stderr, "cannot load %s: %s\n", argv[next],
                    module_count == MAX_MODULES ? "too many modules" : why);
            return 1;
        }
    }
    next += next < argc;
    return test_run_all(argc - next, argv + next);
}
