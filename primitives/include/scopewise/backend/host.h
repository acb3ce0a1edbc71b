#ifndef SCOPEWISE_BACKEND_HOST_H
#define SCOPEWISE_BACKEND_HOST_H

/* The host, through the __atomic builtins of GCC and clang. Every scope is the whole system. Warps, blocks
 * and clusters are those of the launcher. */

#include <scopewise/backend/host_threads.h>

#include <sched.h>
#include <sys/select.h>
#include <time.h>

#if defined(__SANITIZE_THREAD__)
#define SW_IMPL_TSAN 1
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define SW_IMPL_TSAN 1
#endif
#endif

#if defined(__x86_64__) || defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16)
#define SW_HAS_EXCHANGE_128 1
#else
#define SW_HAS_EXCHANGE_128 0
#endif
#define SW_HAS_LOAD_STORE_128 SW_HAS_EXCHANGE_128
#define SW_HAS_CLUSTERS 1
#define SW_HAS_NAMED_BARRIERS 1
#define SW_HAS_INDEPENDENT_LANES 1
#define SW_HAS_ALIAS_FENCE 0
#define SW_HAS_BULK_COPY 0
#define SW_HAS_ASYNC_COPY 0
#define SW_HAS_MBARRIER 0
#define SW_HAS_DEPENDENT_LAUNCH 0
#define SW_HAS_ONE_SIDED_FENCES 1
#define SW_IMPL_HAS_CAS_8 1
#define SW_IMPL_HAS_CAS_16 1
#define SW_IMPL_HAS_MATCH 0
#define SW_IMPL_HAS_MBARRIER 0

/* ---- Accesses */

/* A failed compare-exchange is a load (C11 7.17.7.4). */
SW_FUNCTION int sw_impl_failure_order(sw_order order)
{
    if (order == SW_SEQ_CST)
        return __ATOMIC_SEQ_CST;
    return sw_impl_acquires(order) ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED;
}

/* clang-format off */
#define SW_IMPL_HOST_CAS(wanted) \
    __atomic_compare_exchange(p, &old, &(wanted), false, (int)order, sw_impl_failure_order(order))
#define SW_IMPL_HOST_LOOP(T, update) do {                    \
    T next;                                                  \
    __atomic_load(p, &old, __ATOMIC_RELAXED);                \
    do next = (update); while (!SW_IMPL_HOST_CAS(next)); } while (0)

#define SW_IMPL_WEAK_LOAD(T)    __atomic_load(p, &old, __ATOMIC_RELAXED)
#define SW_IMPL_WEAK_STORE(T)   __atomic_store(p, &value, __ATOMIC_RELAXED)
#define SW_IMPL_LOAD(T)         __atomic_load(p, &old, (int)order)
#define SW_IMPL_STORE(T)        __atomic_store(p, &value, (int)order)
#define SW_IMPL_CAS(T)          old = expected, (void)SW_IMPL_HOST_CAS(value)
#define SW_IMPL_RMW_EXCHANGE(T) old = __atomic_exchange_n(p, value, (int)order)
#define SW_IMPL_RMW_ADD(T)      old = __atomic_fetch_add(p, value, (int)order)
#define SW_IMPL_RMW_AND(T)      old = __atomic_fetch_and(p, value, (int)order)
#define SW_IMPL_RMW_OR(T)       old = __atomic_fetch_or(p, value, (int)order)
#define SW_IMPL_RMW_XOR(T)      old = __atomic_fetch_xor(p, value, (int)order)
#define SW_IMPL_RMW_FADD(T)     SW_IMPL_HOST_LOOP(T, old + value)
#define SW_IMPL_RMW_MIN(T)      SW_IMPL_HOST_LOOP(T, SW_IMPL_MIN(old, value))
#define SW_IMPL_RMW_MAX(T)      SW_IMPL_HOST_LOOP(T, SW_IMPL_MAX(old, value))
#define SW_IMPL_RMW_INC(T)      SW_IMPL_HOST_LOOP(T, SW_IMPL_INC(old, value))
#define SW_IMPL_RMW_DEC(T)      SW_IMPL_HOST_LOOP(T, SW_IMPL_DEC(old, value))

#define SW_IMPL_HOST_REDUCE(RMW, T) do { T old; RMW(T); (void)old; } while (0)
#define SW_IMPL_REDUCE_ADD(T)   SW_IMPL_HOST_REDUCE(SW_IMPL_RMW_ADD, T)
#define SW_IMPL_REDUCE_FADD(T)  SW_IMPL_HOST_REDUCE(SW_IMPL_RMW_FADD, T)
#define SW_IMPL_REDUCE_AND(T)   SW_IMPL_HOST_REDUCE(SW_IMPL_RMW_AND, T)
#define SW_IMPL_REDUCE_OR(T)    SW_IMPL_HOST_REDUCE(SW_IMPL_RMW_OR, T)
#define SW_IMPL_REDUCE_XOR(T)   SW_IMPL_HOST_REDUCE(SW_IMPL_RMW_XOR, T)
#define SW_IMPL_REDUCE_MIN(T)   SW_IMPL_HOST_REDUCE(SW_IMPL_RMW_MIN, T)
#define SW_IMPL_REDUCE_MAX(T)   SW_IMPL_HOST_REDUCE(SW_IMPL_RMW_MAX, T)

#define SW_IMPL_LOAD_128(T)       old = sw_impl_load_128(p)
#define SW_IMPL_WEAK_LOAD_128(T)  old = sw_impl_load_128(p)
#define SW_IMPL_STORE_128(T)      (void)sw_impl_exchange_128(p, value)
#define SW_IMPL_WEAK_STORE_128(T) (void)sw_impl_exchange_128(p, value)
#define SW_IMPL_EXCHANGE_128(T)   old = sw_impl_exchange_128(p, value)
#define SW_IMPL_CAS_128(T)        old = sw_impl_cas_128(p, expected, value)
/* clang-format on */

#if SW_HAS_EXCHANGE_128
/* All 128-bit accesses are this seq_cst operation. __atomic would need libatomic, which may take a lock that
 * a device does not see. */
SW_FUNCTION sw_u128 sw_impl_cas_128(sw_u128 *p, sw_u128 expected, sw_u128 value)
{
#if defined(__x86_64__) && !defined(SW_IMPL_TSAN)
    __asm__ __volatile__("lock cmpxchg16b %0"
                         : "+m"(*p), "+a"(expected.lo), "+d"(expected.hi)
                         : "b"(value.lo), "c"(value.hi)
                         : "memory", "cc");
#else
    __extension__ typedef unsigned __int128 __attribute__((may_alias)) wide;
    wide old = __sync_val_compare_and_swap((wide *)p, (wide)expected.hi << 64 | expected.lo,
                                           (wide)value.hi << 64 | value.lo);
    expected.lo = (sw_u64)old;
    expected.hi = (sw_u64)(old >> 64);
#endif
    return expected;
}

SW_FUNCTION sw_u128 sw_impl_load_128(const sw_u128 *p)
{
    sw_u128 zero = { 0, 0 };
    return sw_impl_cas_128((sw_u128 *)p, zero, zero);
}

SW_FUNCTION sw_u128 sw_impl_exchange_128(sw_u128 *p, sw_u128 value)
{
    for (sw_u128 guess = value;;) {
        sw_u128 old = sw_impl_cas_128(p, guess, value);
        if (old.lo == guess.lo && old.hi == guess.hi)
            return old;
        guess = old;
    }
}
#endif

/* ThreadSanitizer does not model fences, and GCC warns of each. There an update of one word stands in. */
SW_FUNCTION void sw_impl_fence(sw_order order, sw_scope scope)
{
    (void)scope;
    if (order == SW_RELAXED)
        return;
#ifdef SW_IMPL_TSAN
    __atomic_fetch_add(&sw_impl_fence_word, 0, (int)order);
#else
    __atomic_thread_fence((int)order);
#endif
}

#define sw_impl_order_before(order, scope) ((void)(order), (void)(scope))
#define sw_impl_order_after(order, scope) ((void)0)
#define sw_impl_is_private(p) false /* one thread can reach another's stack */

/* ---- Sharing with a GPU */

/* 1: a device's read-modify-writes are atomic with the host's. 0: they are not. Left undefined, the CUDA
 * runtime is asked if this file has it; a file that has none is taken to share nothing with a GPU. */
#if defined(SW_NATIVE_HOST_ATOMICS)
#define sw_impl_loses_updates(p) ((void)(p), !(SW_NATIVE_HOST_ATOMICS))
#elif defined(CUDART_VERSION)
static inline bool sw_impl_loses_updates(const void *p)
{
    struct cudaPointerAttributes where;
    int device = 0, atomic = 0;
    if (cudaPointerGetAttributes(&where, p) != cudaSuccess || where.type == cudaMemoryTypeUnregistered ||
        cudaGetDevice(&device) != cudaSuccess)
        return false;
    enum cudaDeviceAttr needed = where.type == cudaMemoryTypeManaged ? cudaDevAttrConcurrentManagedAccess
                                                                     : cudaDevAttrHostNativeAtomicSupported;
    return cudaDeviceGetAttribute(&atomic, needed, device) != cudaSuccess || !atomic;
}
#else
#define sw_impl_loses_updates(p) ((void)(p), false)
#endif

/* ---- Time */

SW_FUNCTION sw_u64 sw_impl_clock_ns(void)
{
    struct timespec now;
#ifdef CLOCK_MONOTONIC
    clock_gettime(CLOCK_MONOTONIC, &now);
#else /* strict C11 hides POSIX's clocks */
    timespec_get(&now, TIME_UTC);
#endif
    return (sw_u64)now.tv_sec * 1000000000 + (sw_u64)now.tv_nsec;
}

SW_FUNCTION sw_u64 sw_impl_clock_cycles(void)
{
#ifdef __x86_64__
    sw_u32 low, high;
    __asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high)::"memory");
    return (sw_u64)high << 32 | low;
#else
    return sw_impl_clock_ns();
#endif
}

SW_FUNCTION void sw_impl_pause(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __asm__ __volatile__("pause");
#elif defined(__aarch64__)
    __asm__ __volatile__("yield");
#endif
}

/* Even a short sleep gives up the core: the awaited thread may need it. select() is there in strict C11. */
SW_FUNCTION void sw_impl_sleep_ns(sw_u32 ns)
{
    struct timeval span = { (time_t)(ns / 1000000000), (suseconds_t)(ns % 1000000000 / 1000) };
    sw_impl_host_leave_if_stopped();
    if (ns < 50000)
        sched_yield();
    else
        select(0, NULL, NULL, NULL, &span);
}

/* ---- The launcher's threads */

#define sw_impl_in_kernel() (sw_impl_self != NULL)
#define sw_impl_stop sw_impl_host_stop
#define sw_impl_space sw_impl_host_space
#define sw_impl_dynamic_shared() (sw_impl_self ? (void *)sw_impl_self->block->shared : NULL)
#define sw_impl_cluster_map sw_impl_host_cluster_map
#define sw_impl_thread_index() (sw_impl_self ? sw_impl_self->index : sw_dim3_make(0, 0, 0))
#define sw_impl_block_index() (sw_impl_self ? sw_impl_self->block->index : sw_dim3_make(0, 0, 0))
#define sw_impl_block_size() (sw_impl_self ? sw_impl_self->grid->block_size : sw_dim3_make(1, 1, 1))
#define sw_impl_cluster_size() (sw_impl_self ? sw_impl_self->grid->cluster_size : sw_dim3_make(1, 1, 1))
#define sw_impl_grid_size() (sw_impl_self ? sw_impl_self->grid->size : sw_dim3_make(1, 1, 1))
#define sw_impl_warp_size() (sw_impl_self ? sw_impl_self->grid->warp_size : 1u)
#define sw_impl_lane_index() (sw_impl_self ? sw_impl_self->lane : 0u)
#define sw_impl_processor_index() (sw_impl_self ? sw_impl_self->block->slot : 0u)
#define sw_impl_grid_is_resident() (sw_impl_self && sw_impl_self->grid->resident)
#define sw_impl_count_lanes(lanes) ((sw_u32)__builtin_popcountll(lanes))
#define sw_impl_first_lane(lanes) ((sw_u32)__builtin_ctzll(lanes))
#define sw_impl_active_lanes() (1ull << sw_impl_lane_index()) /* real threads never run in step */
#define sw_impl_warp_sync(lanes) ((void)sw_impl_host_meet(lanes, 0, 0))
#define sw_impl_ballot(lanes, vote) (sw_impl_host_meet(lanes, vote, 0).votes)
#define sw_impl_shuffle(lanes, value, from) (sw_impl_host_meet(lanes, value, from).value)
#define sw_impl_block_sync() ((void)sw_impl_host_block_sync(false))
#define sw_impl_block_sync_any sw_impl_host_block_sync
#define sw_impl_named_sync(id, threads) sw_impl_host_named(id, threads, true)
#define sw_impl_named_arrive(id, threads) sw_impl_host_named(id, threads, false)
#define sw_impl_cluster_arrive sw_impl_host_cluster_arrive
#define sw_impl_cluster_wait sw_impl_host_cluster_wait

#endif
