// scopewise: --grid 2 --block 128 --arg in=int[1024]:random:1000 --arg out=int[1024]
// CUB's block-wide reduce, scan and radix sort, of four items a thread.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

constexpr int THREADS = 128, ITEMS = 4;
using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;

template <class Work> __device__ void on_tile(const int *in, int *out, Work work) {
  __shared__ union {
    Load::TempStorage load;
    Store::TempStorage store;
  } storage;
  int items[ITEMS];
  Load(storage.load).Load(in + blockIdx.x * THREADS * ITEMS, items);
  __syncthreads();
  work(items);
  Store(storage.store).Store(out + blockIdx.x * THREADS * ITEMS, items);
}

template <cub::BlockReduceAlgorithm How> __global__ void reduce(const int *in, int *out) {
  using Reduce = cub::BlockReduce<int, THREADS, How>;
  __shared__ typename Reduce::TempStorage storage;
  int items[ITEMS];
  cub::LoadDirectStriped<THREADS>(threadIdx.x, in + blockIdx.x * THREADS * ITEMS, items);
  const int sum = Reduce(storage).Sum(items);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}
template __global__ void reduce<cub::BLOCK_REDUCE_RAKING>(const int *, int *);
template __global__ void reduce<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(const int *, int *);

template <cub::BlockScanAlgorithm How> __global__ void scan(const int *in, int *out) {
  using Scan = cub::BlockScan<int, THREADS, How>;
  __shared__ typename Scan::TempStorage storage;
  on_tile(in, out, [&](int(&items)[ITEMS]) { Scan(storage).InclusiveSum(items, items); });
}
template __global__ void scan<cub::BLOCK_SCAN_RAKING>(const int *, int *);
template __global__ void scan<cub::BLOCK_SCAN_WARP_SCANS>(const int *, int *);

__global__ void sort(const int *in, int *out) {
  using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
  __shared__ Sort::TempStorage storage;
  on_tile(in, out, [&](int(&items)[ITEMS]) { Sort(storage).Sort(items); });
}
