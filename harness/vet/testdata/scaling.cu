// Kernels for scripts/bench-vet. Each works with any grid of 128-thread blocks, and 1,024 words of each buffer a block.
#include <cooperative_groups.h>
#include <cuda/atomic>

using Word = cuda::atomic_ref<int, cuda::thread_scope_device>;
#define INDEX ((int)(blockIdx.x * 128 + threadIdx.x))

__global__ void arithmetic(int *a, int *b) {
  unsigned x = INDEX;
  float sum = 0;
  for (int i = 0; i < 200; i++) x = x * 1664525 + (x >> 7), sum += x & 255;
  a[INDEX] = sum;
}

__global__ void stream(int *a, int *b) {
  for (int i = INDEX; i < gridDim.x * 1024; i += gridDim.x * 128) a[i] += 3 * b[i] + i;
}

__global__ void tiles(int *a, int *b) {
  __shared__ int left[128], right[128];
  int sum = 0;
  for (int k = 0; k < 4; k++) {
    left[threadIdx.x] = b[INDEX + 128 * k] + k;
    right[threadIdx.x] = b[threadIdx.x + 128 * k] - k;
    __syncthreads();
    for (int i = 0; i < 8; i++) sum += left[threadIdx.x / 16 * 16 + i] * right[i * 16 + threadIdx.x % 16];
    __syncthreads();
  }
  a[INDEX] = sum;
}

__global__ void histogram(int *a, int *b) {
  for (int i = 0; i < 8; i++) atomicAdd(&a[(INDEX * 7 + i) % 64], 1);
}

__global__ void last_block(int *a, int *b) {
  __shared__ bool is_last;
  a[INDEX] = INDEX;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) is_last = atomicAdd(b, 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  for (int i = threadIdx.x; i < gridDim.x * 128; i += 128) b[1 + threadIdx.x] += a[i];
}

__global__ void lock(int *a, int *b) {
  if (threadIdx.x % 8) return;
  while (Word(*b).exchange(1, cuda::memory_order_acquire)) {}
  a[0] += INDEX;
  Word(*b).store(0, cuda::memory_order_release);
}

__global__ void chained_scan(int *a, int *b) {
  a[INDEX] = INDEX;
  if (threadIdx.x == 0 && blockIdx.x) while (!Word(b[blockIdx.x - 1]).load(cuda::memory_order_acquire)) {}
  __syncthreads();
  if (blockIdx.x) a[INDEX] += a[INDEX - 128];
  __syncthreads();
  if (threadIdx.x == 0) Word(b[blockIdx.x]).store(1, cuda::memory_order_release);
}

__global__ void grid_sync(int *a, int *b) {
  for (int k = 0; k < 3; k++) {
    a[(INDEX + 4099 * k) % (gridDim.x * 128)] += k + b[0];
    cooperative_groups::this_grid().sync();
  }
}
