// A dependent kernel that waits sees all that its prerequisite wrote after letting it start. The control
// leaves the wait out, and must see stale data wherever the launch is programmatic.
#include <scopewise/sync.h>

#include <stdio.h>

enum { BLOCKS = 16, THREADS = 64, ROUNDS = 200, DELAY_NS = 100000 };

__device__ sw_u32 data[BLOCKS * THREADS], stale;

__global__ void produce(sw_u32 round)
{
    sw_launch_dependents();
    sw_sleep_ns(DELAY_NS);
    data[sw_global_rank()] = round;
}

__global__ void consume(sw_u32 round, bool waits)
{
    if (waits)
        sw_wait_for_prerequisites();
    if (sw_weak_load_u32(&data[BLOCKS * THREADS - 1 - sw_global_rank()]) != round)
        sw_reduce_add_u32(&stale, 1, SW_RELAXED, SW_DEVICE);
}

// Negative if the GPU failed.
static long count_stale(bool programmatic, bool waits)
{
    static sw_u32 round;
    sw_u32 count = 0;
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = { BLOCKS, THREADS, 0, nullptr, &overlap, programmatic ? 1u : 0u };
    cudaMemcpyToSymbol(stale, &count, sizeof count);
    cudaStreamCreate(&config.stream);
    for (int i = 0; i < ROUNDS; i++) {
        produce<<<BLOCKS, THREADS, 0, config.stream>>>(++round);
        cudaLaunchKernelEx(&config, consume, round, waits);
    }
    cudaStreamSynchronize(config.stream);
    cudaStreamDestroy(config.stream);
    cudaMemcpyFromSymbol(&count, stale, sizeof count);
    return cudaGetLastError() == cudaSuccess ? (long)count : -1;
}

int main()
{
    cudaFuncAttributes compiled = {};
    cudaFuncGetAttributes(&compiled, consume);
    bool programmatic = compiled.ptxVersion >= 90;
    long with = count_stale(programmatic, true), without = count_stale(programmatic, false);
    printf("%s launch: %ld stale reads with the wait, and %ld without\n",
           programmatic ? "programmatic" : "ordinary", with, without);
    return with != 0 || (programmatic ? without <= 0 : without != 0);
}
