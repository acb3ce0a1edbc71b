// mbarriers, copies, clusters, tensor maps and matrix instructions, in inline PTX.
#include <mma.h>

#include "common.cuh"

#define INLINE __device__ __forceinline__
typedef unsigned long long mbarrier;

INLINE void init(mbarrier *m, int count) { PTX("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(m)), "r"(count)); }
INLINE void arrive(mbarrier *m) { PTX("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(m))); }
INLINE void expect(mbarrier *m, int bytes) {
  PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared_address(m)), "r"(bytes));
}
INLINE void wait(mbarrier *m, int parity) {
  PTX("{ .reg .pred p; WAIT: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @p bra DONE; bra WAIT; DONE: }"
      ::"r"(shared_address(m)), "r"(parity));
}
INLINE void wait_for_cluster(mbarrier *m, int parity) {
  PTX("{ .reg .pred p; WAIT: mbarrier.try_wait.parity.acquire.cluster.shared.b64 p, [%0], %1; @!p bra WAIT; }"
      ::"r"(shared_address(m)), "r"(parity));
}
INLINE void load(void *to, const void *from, int bytes, mbarrier *m) {
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
      ::"r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(m)));
}
INLINE void store(void *to, const void *from, int bytes) {
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(to), "r"(shared_address(from)), "r"(bytes));
  PTX("cp.async.bulk.commit_group;" ::);
}
INLINE void copy(void *to, const void *from) { PTX("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared_address(to)), "l"(from)); }
INLINE void proxy_fence() { PTX("fence.proxy.async;" ::); }
INLINE void cluster_sync() { PTX("barrier.cluster.arrive; barrier.cluster.wait;" ::); }
INLINE unsigned in_peer(const void *p) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(p)), "r"(B ^ 1));
  return address;
}
INLINE void put(unsigned address, int value) { PTX("st.shared::cluster.b32 [%0], %1;" ::"r"(address), "r"(value)); }

// case race fix
template <bool Fixed> __global__ void copy_wait_without_barrier(int *a, int *b) {
  __shared__ int tile[64];
  copy(&tile[T], &a[I]); // here
  PTX("cp.async.wait_all;" ::);
  if (Fixed) __syncthreads();
  b[I] = tile[63 - T]; // here
}

// case race fix
template <bool Fixed> __global__ void copy_never_awaited(int *a, int *b) {
  __shared__ int tile[64];
  copy(&tile[T], &a[I]); // here
  if (Fixed) PTX("cp.async.commit_group;" ::);
  PTX("cp.async.wait_group 0;" ::);
  b[I] = tile[T]; // here
}

// case race fix
template <bool Fixed> __global__ void copy_tracked_by_mbarrier(int *a, int *b) {
  __shared__ int tile[64];
  __shared__ mbarrier full;
  if (T == 0) init(&full, 64);
  __syncthreads();
  copy(&tile[T], &a[I]); // here
  if (Fixed) PTX("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(shared_address(&full)));
  arrive(&full);
  wait(&full, 0);
  b[I] = tile[63 - T]; // here
}

// case race none
template <bool Fixed> __global__ void stale_parity(int *a, int *b) {
  __shared__ __align__(16) int tiles[2][64];
  __shared__ mbarrier full;
  if (T == 0) init(&full, 1);
  for (int k = 0; k < 2; k++) {
    __syncthreads();
    if (T == 0) {
      expect(&full, 256);
      load(tiles[k], a + 64 * k, 256, &full); // here
    }
    if (Fixed || !k) wait(&full, k);
    b[I] += tiles[k][T]; // here
  }
  wait(&full, 1);
}

// case race none
template <bool Fixed> __global__ void too_few_bytes_expected(int *a, int *b) {
  __shared__ __align__(16) int tile[64];
  __shared__ mbarrier full, other;
  if (T == 0) init(&full, 1), init(&other, 1);
  __syncthreads();
  if (T == 0) {
    expect(&full, Fixed ? 256 : 128);
    expect(&other, Fixed ? 0 : 128);
    load(tile, a, 128, &full);
    load(tile + 32, a + 32, 128, Fixed ? &full : &other); // here
  }
  wait(&full, 0);
  b[I] = tile[T]; // here
  wait(&other, 0);
}

// case hang none
template <bool Fixed> __global__ void too_many_bytes_expected(int *a, int *b) {
  __shared__ __align__(16) int tile[64];
  __shared__ mbarrier full;
  if (T == 0) init(&full, 1);
  __syncthreads();
  if (T == 0) expect(&full, Fixed ? 256 : 512), load(tile, a, 256, &full);
  wait(&full, 0); // here
}

// case race fix
template <bool Fixed> __global__ void pipeline_slot_reuse(int *a, int *b) {
  __shared__ __align__(16) int tiles[2][32];
  __shared__ mbarrier full[2], empty[2];
  if (T < 2) init(&full[T], 1), init(&empty[T], 32);
  __syncthreads();
  for (int k = 0; k < 6; k++) {
    if (T == 0) {
      wait(&empty[k % 2], k / 2 % 2 ^ 1);
      expect(&full[k % 2], 128);
      load(tiles[k % 2], a + 32 * k, 128, &full[k % 2]); // here
    } else if (T >= 32) {
      wait(&full[k % 2], k / 2 % 2);
      b[I] += tiles[k % 2][T - 32]; // here
      if (Fixed) proxy_fence();
      arrive(&empty[k % 2]);
    }
  }
}

// case race fix
template <bool Fixed> __global__ void store_source_reused(int *a, int *b) {
  __shared__ __align__(16) int tile[64];
  for (int k = 0; k < 2; k++) {
    tile[T] = I + k; // here
    proxy_fence();
    __syncthreads();
    if (T == 0) {
      store(a + 128 * B + 64 * k, tile, 256); // here
      PTX("cp.async.bulk.wait_group.read %0;" ::"n"(Fixed ? 0 : 1));
    }
    __syncthreads();
  }
  PTX("cp.async.bulk.wait_group 0;" ::);
}

// case undefined fix
template <bool Fixed> __global__ void store_outlives_block(int *a, int *b) {
  __shared__ __align__(16) int tile[64];
  tile[T] = I;
  proxy_fence();
  __syncthreads();
  if (T == 0) store(a + 64 * B, tile, 256); // here
  if (Fixed) PTX("cp.async.bulk.wait_group.read 0;" ::);
}

// case race none
template <bool Fixed> __global__ void bulk_reduction(int *a, int *b) {
  __shared__ __align__(16) int tile[64];
  tile[T] = I;
  proxy_fence();
  __syncthreads();
  if (T) return;
  if (Fixed) PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], 256;" ::"l"(a), "r"(shared_address(tile)));
  else store(a, tile, 256); // here
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::);
}

// case race fix
template <bool Fixed> __global__ void relaxed_arrival(int *a, int *b) {
  __shared__ int tile[64];
  __shared__ mbarrier full;
  if (T == 0) init(&full, 64);
  __syncthreads();
  tile[T] = I; // here
  if (Fixed) arrive(&full);
  else PTX("mbarrier.arrive.relaxed.cta.shared.b64 _, [%0];" ::"r"(shared_address(&full)));
  wait(&full, 0);
  b[I] = tile[63 - T]; // here
}

// case undefined fix --cluster 2
template <bool Fixed> __global__ void peer_not_started(int *a, int *b) {
  __shared__ int tile[64];
  if (Fixed) cluster_sync();
  put(in_peer(&tile[T]), I); // here
  cluster_sync();
  b[I] = tile[T];
}

// case race fix --cluster 2
template <bool Fixed> __global__ void relaxed_cluster_barrier(int *a, int *b) {
  __shared__ int tile[64];
  cluster_sync();
  put(in_peer(&tile[T]), I); // here
  if (Fixed) PTX("fence.acq_rel.cluster;" ::);
  PTX("barrier.cluster.arrive.relaxed;" ::);
  PTX("barrier.cluster.wait;" ::);
  b[I] = tile[T]; // here
  cluster_sync();
}

// case race fix --cluster 2
template <bool Fixed> __global__ void remote_arrival_scope(int *a, int *b) {
  __shared__ int tile[64];
  __shared__ mbarrier full;
  if (T == 0) init(&full, 64);
  cluster_sync();
  put(in_peer(&tile[T]), I); // here
  PTX("mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(in_peer(&full)));
  if (Fixed) wait_for_cluster(&full, 0);
  else wait(&full, 0);
  b[I] = tile[63 - T]; // here
  cluster_sync();
}

// case undefined fix --cluster 2
template <bool Fixed> __global__ void init_fence(int *a, int *b) {
  __shared__ int tile[64];
  __shared__ mbarrier full;
  if (T == 0) init(&full, 1); // here
  if (Fixed) PTX("fence.mbarrier_init.release.cluster;" ::);
  __syncthreads();
  PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::);
  if (T == 0) expect(&full, 256);
  PTX("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%0], %1, [%2];" // here
      ::"r"(in_peer(&tile[T])), "r"(I), "r"(in_peer(&full)));
  wait_for_cluster(&full, 0);
  b[I] = tile[63 - T];
}

// case undefined none --cluster 2
template <bool Fixed> __global__ void multicast_to_exited_block(int *a, int *b) {
  __shared__ __align__(16) int tile[64];
  __shared__ mbarrier full;
  if (T == 0) init(&full, 1), expect(&full, 256);
  cluster_sync();
  if (I == 0)
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], 256, [%2], %3;" // here
        ::"r"(shared_address(tile)), "l"(a), "r"(shared_address(&full)), "h"((short)3));
  if (B == 1 && !Fixed) return;
  wait_for_cluster(&full, 0);
  b[I] = tile[T];
}

// case race none --grid 1 --arg a=tensormap(int[1024],32x32,8x8)
template <bool Fixed> __global__ void edited_tensor_map(int *a, int *b) {
  __shared__ __align__(128) int tile[64];
  __shared__ mbarrier full;
  if (T) return;
  init(&full, 1);
  PTX("tensormap.replace.tile.global_address.global.b1024.b64 [%0], %1;" ::"l"(a), "l"(b)); // here
  PTX("fence.proxy.tensormap::generic.release.gpu;" ::);
  if (Fixed) PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(a));
  expect(&full, 256);
  PTX("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {28, -2}], [%2];" // here
      ::"r"(shared_address(tile)), "l"(a), "r"(shared_address(&full)));
  wait(&full, 0);
}

// case race none --arg a=tensormap(int[1024],32x32,8x8)
template <bool Fixed> __global__ void overlapping_boxes(int *a, int *b) {
  __shared__ __align__(128) int tile[64];
  tile[T] = I;
  proxy_fence();
  __syncthreads();
  if (T) return;
  PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {4, %1}], [%2];" // here
      ::"l"(a), "r"(B * (Fixed ? 8 : 7)), "r"(shared_address(tile)));
  PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::);
}

// case race fix
template <bool Fixed> __global__ void ldmatrix_without_barrier(int *a, int *b) {
  __shared__ __align__(16) int tile[64];
  tile[T] = I; // here
  if (Fixed) __syncthreads();
  PTX("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];" // here
      : "=r"(b[2 * I]), "=r"(b[2 * I + 1]) : "r"(shared_address(&tile[T % 16 * 4])));
}

// case race fix
template <bool Fixed> __global__ void wmma_without_barrier(int *a, int *b) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half tile[256];
  fragment<matrix_a, 16, 16, 16, half, row_major> left;
  fragment<matrix_b, 16, 16, 16, half, col_major> right;
  fragment<accumulator, 16, 16, 16, float> sum;
  for (int i = T; i < 256; i += 64) tile[i] = __int2half_rn(i); // here
  if (Fixed) __syncthreads();
  fill_fragment(sum, 0);
  load_matrix_sync(left, tile, 16); // here
  load_matrix_sync(right, tile, 16); // here
  mma_sync(sum, left, right, sum);
  store_matrix_sync((float *)b + I / 32 * 256, sum, 16, mem_row_major);
}

// case race fix --grid 1 --block 128
template <bool Fixed> __global__ void wgmma_in_flight(int *a, int *b) {
  __shared__ __align__(1024) int tile[512];
  const unsigned long long descriptor = shared_address(tile) >> 4 | 8ull << 16 | 16ull << 32;
  float d[4] = {};
  for (int k = 0; k < 2; k++) {
    for (int i = T; i < 512; i += 128) tile[i] = i + k; // here
    proxy_fence();
    __syncthreads();
    PTX("wgmma.fence.sync.aligned;" ::);
    PTX("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;" // here
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "l"(descriptor));
    PTX("wgmma.commit_group.sync.aligned;" ::);
    PTX("wgmma.wait_group.sync.aligned %0;" ::"n"(Fixed ? 0 : 1));
    __syncthreads();
  }
  PTX("wgmma.wait_group.sync.aligned 0;" ::);
  b[T] = d[0];
}

CASE(copy_wait_without_barrier) CASE(copy_never_awaited) CASE(copy_tracked_by_mbarrier) CASE(stale_parity)
CASE(too_few_bytes_expected) CASE(too_many_bytes_expected) CASE(pipeline_slot_reuse) CASE(store_source_reused)
CASE(store_outlives_block) CASE(bulk_reduction) CASE(relaxed_arrival) CASE(peer_not_started)
CASE(relaxed_cluster_barrier) CASE(remote_arrival_scope) CASE(init_fence) CASE(multicast_to_exited_block)
CASE(edited_tensor_map) CASE(overlapping_boxes) CASE(ldmatrix_without_barrier) CASE(wmma_without_barrier)
CASE(wgmma_in_flight)
