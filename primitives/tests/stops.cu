// What a user sees of a misuse, with the default SW_ON_ERROR. Each argument names one; all must stop the
// program.
#define SW_DEBUG 1
#include <scopewise/sync.h>

__device__ sw_grid_barrier everyone = SW_GRID_BARRIER_INIT;

__global__ void sync_grid()
{
    if (sw_block_rank() == 0)
        sw_grid_sync(&everyone);
}

__global__ void wait_on_own_copy()
{
    sw_binary_semaphore semaphore = SW_BINARY_SEMAPHORE_INIT(0);
    sw_binary_semaphore_acquire(&semaphore, SW_SYSTEM);
}

// An object in ordinary host memory is no device's business. One in mapped memory is refused, unless the
// device has native host atomics.
static int share_with_device()
{
    int native = 0;
    sw_semaphore unshared = SW_SEMAPHORE_INIT(0), *mapped;
    cudaDeviceGetAttribute(&native, cudaDevAttrHostNativeAtomicSupported, 0);
    if (cudaHostAlloc(&mapped, sizeof *mapped, cudaHostAllocMapped) != cudaSuccess)
        return 2;
    sw_semaphore_release(&unshared, SW_SYSTEM);
    fprintf(stderr, "unshared count %u, native %d\n", unshared.count, native);
    sw_semaphore_init(mapped, 0);
    sw_semaphore_release(mapped, SW_SYSTEM);
    return 0;
}

int main(int, char **argv)
{
    if (strcmp(argv[1], "mapped") == 0)
        return share_with_device();
    if (strcmp(argv[1], "grid") == 0)
        sync_grid<<<2, 1>>>();
    else
        wait_on_own_copy<<<1, 1>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
