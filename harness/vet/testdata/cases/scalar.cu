// Flags, locks, fences, barriers and warps, written with CUDA's own intrinsics.
#include "common.cuh"
#include <assert.h>
#include <stdio.h>

// case race fix
template <bool Fixed> __global__ void histogram(int *a, int *b) {
  if (Fixed) atomicAdd(&a[T % 7], 1);
  else a[T % 7] += T; // here
}

// case race fix
template <bool Fixed> __global__ void block_scope_atomic(int *a, int *b) {
  if (Fixed) atomicAdd(a, 1);
  else atomicAdd_block(a, 1); // here
}

// case race fix
template <bool Fixed> __global__ void block_scope_fence(int *a, int *b) {
  if (T) return;
  if (B == 0) {
    a[0] = 1; // here
    if (Fixed) __threadfence();
    else __threadfence_block();
    atomicExch(b, 1);
  } else {
    while (atomicAdd(b, 0) == 0) {}
    __threadfence();
    a[1] = a[0]; // here
  }
}

// case race fix
template <bool Fixed> __global__ void lock_without_acquire(int *a, int *b) {
  if (T % 8) return;
  while (atomicCAS(b, 0, 1) != 0) {}
  if (Fixed) __threadfence();
  a[0] = a[0] * 3 + I; // here
  __threadfence();
  atomicExch(b, 0);
}

// case race fix
template <bool Fixed> __global__ void plain_unlock(int *a, int *b) {
  if (T) return;
  while (atomicCAS(b, 0, 1) != 0) {} // here
  __threadfence();
  a[0] = a[0] * 3 + I; // here
  __threadfence();
  if (Fixed) atomicExch(b, 0);
  else *b = 0; // here
}

// case race none
template <bool Fixed> __global__ void two_locks(int *a, int *b) {
  if (T) return;
  int *lock = &b[Fixed ? 0 : B];
  while (atomicCAS(lock, 0, 1) != 0) {}
  __threadfence();
  a[0] = a[0] * 3 + I; // here
  __threadfence();
  atomicExch(lock, 0);
}

// case race fix
template <bool Fixed> __global__ void ticket_lock(int *a, int *b) {
  if (T % 4) return;
  const int ticket = atomicAdd(b, 1);
  while (((volatile int *)b)[1] != ticket) {}
  __threadfence();
  a[0] = a[0] * 3 + I; // here
  if (Fixed) __threadfence();
  ((volatile int *)b)[1] = ticket + 1;
}

// Every thread fences, and then one signals. Only the order of the sc fences makes that enough.
// case race fix
template <bool Fixed> __global__ void fence_then_barrier(int *a, int *b) {
  __shared__ bool is_last;
  a[I] = I; // here
  if (Fixed) __threadfence();
  __syncthreads();
  if (T == 0) is_last = atomicInc((unsigned *)b, gridDim.x) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;
  __threadfence();
  a[512 + T] = a[T] + a[64 + T]; // here
  if (T == 0) *b = 0;
}

// case race fix
template <bool Fixed> __global__ void release_without_barrier(int *a, int *b) {
  if (B == 0) {
    a[T] = T; // here
    if (Fixed) __syncthreads();
    if (T == 0) {
      __threadfence();
      atomicExch(b, 1);
    }
  } else {
    while (*(volatile int *)b == 0) {}
    __threadfence();
    a[512 + T] = a[T]; // here
  }
}

// case race fix --grid 3
template <bool Fixed> __global__ void relay(int *a, int *b) {
  volatile int *flags = b;
  if (T) return;
  if (B == 0) {
    a[0] = 1; // here
    __threadfence();
    flags[0] = 1;
  } else if (B == 1) {
    while (!flags[0]) {}
    if (Fixed) __threadfence();
    flags[1] = 1;
  } else {
    while (!flags[1]) {}
    __threadfence();
    a[1] = a[0]; // here
  }
}

// case race fix --grid 4
// says: add `__threadfence()` after this loop
template <bool Fixed> __global__ void grid_barrier(int *a, int *b) {
  for (int round = 0; round < 4; round++) {
    a[(I + 64 * round) % 256] += round; // here
    __syncthreads();
    if (T == 0) {
      __threadfence();
      atomicAdd(b, 1);
      while (*(volatile int *)b < (round + 1) * gridDim.x) {}
      if (Fixed) __threadfence();
    }
    __syncthreads();
  }
}

// case race fix
template <bool Fixed> __global__ void peterson(int *a, int *b) {
  volatile int *wants = b, *turn = b + 2;
  if (T) return;
  wants[B] = 1;
  __threadfence();
  *turn = 1 - B;
  __threadfence();
  while (wants[1 - B] && *turn != B) {}
  __threadfence();
  a[0] = a[0] * 3 + B + 1; // here
  if (Fixed) __threadfence();
  wants[B] = 0;
}

// case race fix
template <bool Fixed> __global__ void byte_flags(int *a, int *b) {
  volatile char *ready = (char *)b;
  if (B == 0) {
    a[T] = T; // here
    __threadfence();
    ready[T] = 1;
  } else {
    while (!ready[T]) {}
    if (Fixed) __threadfence();
    ((short *)a)[512 + T] = a[T]; // here
  }
}

// case race fix
template <bool Fixed> __global__ void shared_counter(int *a, int *b) {
  __shared__ int count;
  if (T == 0) count = 0; // here
  if (Fixed) __syncthreads();
  a[64 * B + atomicAdd(&count, 1) % 64] = 1; // here
}

// case race none
template <bool Fixed> __global__ void early_return(int *a, int *b) {
  __shared__ int tile[64];
  tile[T] = T; // here
  if (!Fixed && T >= 32) return;
  __syncthreads();
  if (T < 32) a[I] = tile[T + 32]; // here
}

// case race fix
template <bool Fixed> __global__ void shuffle_is_no_barrier(int *a, int *b) {
  __shared__ int tile[64];
  tile[T] = I; // here
  const int other = __shfl_xor_sync(~0u, T, 1);
  if (Fixed) __syncwarp();
  a[I] = tile[other]; // here
}

// case race fix
template <bool Fixed> __global__ void half_warp_barrier(int *a, int *b) {
  __shared__ int tile[64];
  tile[T] = I; // here
  __syncwarp(Fixed ? ~0u : T & 16 ? 0xffff0000u : 0xffffu);
  a[I] = tile[T ^ 16]; // here
}

// case race fix
template <bool Fixed> __global__ void scan_in_place(int *a, int *b) {
  extern __shared__ int sums[];
  sums[T] = I;
  for (int gap = 1; gap < 64; gap *= 2) {
    __syncthreads();
    const int below = T >= gap ? sums[T - gap] : 0; // here
    if (Fixed) __syncthreads();
    sums[T] += below; // here
  }
  a[I] = sums[T];
}

// case race none --block 8,8
template <bool Fixed> __global__ void stencil_in_place(int *a, int *b) {
  const int at = 64 * B + 8 * threadIdx.y + threadIdx.x + 1;
  (Fixed ? b : a)[at] = a[at - 1] + a[at + 1] + at; // here
}

// One thread of 256 leaves out the barrier's order, and its read is one of many.
// case race fix --grid 1 --block 256
template <bool Fixed> __global__ void one_late_reader(int *a, int *b) {
  __shared__ int value;
  if (T == 0) value = 1;
  __syncthreads();
  const bool is_late = !Fixed && T == 133;
  int seen = is_late ? 0 : *(int *)__cvta_shared_to_generic(shared_address(&value));
  __syncthreads();
  if (is_late) seen = value; // here
  if (T == 0) value = 2; // here
  a[T] = seen;
}

// Writes of one value are a note.
// case race none
template <bool Fixed> __global__ void found_flag(int *a, int *b) {
  if (T % 3 == 0) *b = Fixed ? 1 : T; // here
}

// case race none
template <bool Fixed> __global__ void mixed_sizes(int *a, int *b) {
  if (B == 0) atomicAdd((unsigned long long *)a, 1); // here
  else atomicAdd(a + (Fixed ? 2 : 1), 1); // here
}

struct node {
  int value;
  node *next;
};
__device__ node *head;

__device__ __noinline__ void push(node *made, bool releases) {
  made->value = I; // here
  node *old = NULL;
  for (;;) {
    made->next = old; // here
    if (releases) __threadfence();
    node *seen = (node *)atomicCAS((unsigned long long *)&head, (unsigned long long)old, (unsigned long long)made);
    if (seen == old) return;
    old = seen;
  }
}

// case race fix
template <bool Fixed> __global__ void stack_on_the_heap(int *a, int *b) {
  if (T % 16) return;
  push((node *)malloc(sizeof(node)), Fixed);
  node *top = *(node *volatile *)&head;
  __threadfence();
  for (; top; top = top->next) a[I] += top->value; // here
  if (I == 0) printf("%d\n", a[0]);
}

struct shape {
  __device__ virtual void put(int *a) const { a[0] = I; } // here
};
struct own_shape : shape {
  __device__ void put(int *a) const override { a[I] = I; }
};
__device__ __noinline__ int descend(const shape *s, int *a, int depth) {
  return depth ? descend(s, a, depth - 1) + descend(s, a, 0) : (s->put(a), 1);
}

// case race none
template <bool Fixed> __global__ void virtual_call(int *a, int *b) {
  shape plain;
  own_shape own;
  b[I] = descend(Fixed || T ? &own : &plain, a, T % 4);
}

// case hang none
template <bool Fixed> __global__ void flag_never_set(int *a, int *b) {
  if (I == 0) atomicExch(&b[Fixed ? 1 : 0], 1);
  for (unsigned pause = 8; T == 0 && atomicAdd(&b[1], 0) == 0; pause += pause < 256 ? pause : 1) __nanosleep(pause); // here
  __syncthreads(); // here
}

// A spin that gives up is no hang.
// case hang none --grid 1 --block 2
template <bool Fixed> __global__ void bounded_spin(int *a, int *b) {
  for (int tries = 0; *(volatile int *)b == 0 && (!Fixed || tries < 40000); tries++) {} // here
}

// case hang none
template <bool Fixed> __global__ void spin_with_timeout(int *a, int *b) {
  const long long start = clock64();
  while (T == 0 && *(volatile int *)b == 0 && (!Fixed || clock64() - start < 5000000000)) {} // here
}

// case hang none
template <bool Fixed> __global__ void lock_order(int *a, int *b) {
  if (T) return;
  const int first = Fixed ? 0 : B;
  while (atomicCAS(&b[first], 0, 1)) {} // here
  while (atomicCAS(&b[1 - first], 0, 1)) {} // here
  atomicExch(&b[0], 0);
  atomicExch(&b[1], 0);
}

// case hang none
template <bool Fixed> __global__ void polls_under_a_lock(int *a, int *b) {
  for (bool is_done = T % 16; !is_done;) {
    while (atomicCAS(b, 0, 1)) {} // here
    __threadfence();
    if (Fixed && I == 112) a[0] = 1;
    is_done = a[0]; // here
    __threadfence();
    atomicExch(b, 0); // here
  }
}

// case hang none
template <bool Fixed> __global__ void block_polls_together(int *a, int *b) {
  if (B == 1) {
    if (Fixed && T == 0) atomicExch(b, 1);
    return;
  }
  while (!__syncthreads_or(T == 0 && *(volatile int *)b)) {} // here
}

// case hang none --grid 4 --resident 2
template <bool Fixed> __global__ void more_blocks_than_fit(int *a, int *b) {
  if (T) return;
  const int place = Fixed ? atomicAdd(b, 1) : gridDim.x - 1 - B;
  while (((volatile int *)b)[1] != place) {} // here
  atomicAdd(b + 1, 1);
}

// case hang none
template <bool Fixed> __global__ void mask_names_absent_lanes(int *a, int *b) {
  if (T % 32 < 16) a[I] = __shfl_sync(Fixed ? 0xffffu : ~0u, T, 0); // here
  __syncthreads(); // here
}

// case undefined none
template <bool Fixed> __global__ void lane_outside_mask(int *a, int *b) {
  a[I] = __ballot_sync(Fixed ? ~0u : 0xffffu, T & 1); // here
}

// case undefined none
template <bool Fixed> __global__ void divergent_barrier(int *a, int *b) {
  if ((Fixed ? T / 32 : T) & 1) {
    PTX("bar.sync 0; // odd" ::); // here
  } else {
    PTX("bar.sync 0; // even" ::); // here
  }
}

// case undefined none
template <bool Fixed> __global__ void past_the_end(int *a, int *b) {
  if (I * 8 + 8 <= 1024 - Fixed) a[I * 8 + 8] = 1; // here
}

// case undefined none
template <bool Fixed> __global__ void before_shared(int *a, int *b) {
  __shared__ int first[64], second[64];
  first[T] = second[T] = T;
  __syncthreads();
  a[I] = first[T] + second[Fixed && !T ? 0 : T - 1]; // here
}

// case undefined none
template <bool Fixed> __global__ void misaligned(int *a, int *b) {
  *(long long *)&a[2 * I + !Fixed] = I; // here
}

// case undefined none
template <bool Fixed> __global__ void failed_assertion(int *a, int *b) {
  assert(I < 127 + Fixed); // here
}

CASE(histogram) CASE(block_scope_atomic) CASE(block_scope_fence) CASE(lock_without_acquire) CASE(plain_unlock)
CASE(two_locks) CASE(ticket_lock) CASE(fence_then_barrier) CASE(release_without_barrier) CASE(relay)
CASE(grid_barrier) CASE(peterson) CASE(byte_flags) CASE(shared_counter) CASE(early_return)
CASE(shuffle_is_no_barrier) CASE(half_warp_barrier) CASE(scan_in_place) CASE(stencil_in_place) CASE(one_late_reader)
CASE(found_flag) CASE(mixed_sizes) CASE(stack_on_the_heap) CASE(virtual_call) CASE(flag_never_set)
CASE(bounded_spin) CASE(spin_with_timeout) CASE(lock_order) CASE(block_polls_together) CASE(more_blocks_than_fit)
CASE(mask_names_absent_lanes) CASE(lane_outside_mask) CASE(divergent_barrier) CASE(past_the_end) CASE(before_shared)
CASE(polls_under_a_lock) CASE(misaligned) CASE(failed_assertion)

int main() { return 0; }
