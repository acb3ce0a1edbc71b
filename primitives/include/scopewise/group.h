#ifndef SCOPEWISE_GROUP_H
#define SCOPEWISE_GROUP_H

/* Barriers for a whole block, cluster or grid. Every thread of the group must call the barrier, equally
 * often, and none may have returned. What each did before happens before what any does after. */

#include <scopewise/fence.h>
#include <scopewise/identity.h>
#include <scopewise/wait.h>
#include <scopewise/warp.h>

/* Whether all threads of the caller's block, cluster or grid (SW_DEVICE) are sure to run at the same time,
 * which a barrier over them needs. For a grid that takes a cooperative launch, or a single cluster. After a
 * process's first cooperative launch, NVIDIA's answer can be a wrong yes for a grid that only registers or
 * shared memory keep from fitting. On the host no barrier may be called outside sw_host_launch(). */
SW_FUNCTION bool sw_can_sync(sw_scope scope)
{
    if (scope == SW_THREAD)
        return true;
    if (scope == SW_SYSTEM || !sw_impl_in_kernel())
        return false;
    return scope != SW_DEVICE || sw_impl_grid_is_resident() || sw_grid_blocks() == sw_cluster_blocks();
}

/* ---- Blocks */

SW_FUNCTION void sw_block_sync(void)
{
    sw_impl_block_sync();
}

/* Also returns whether any thread's vote was true. */
SW_FUNCTION bool sw_block_sync_any(bool vote)
{
    return sw_impl_block_sync_any(vote);
}

#if SW_HAS_NAMED_BARRIERS
/* Barrier `id`, 0 to 15, among `threads` threads of the block, which on a device are whole warps.
 * sw_block_sync() uses barrier 0. */
SW_FUNCTION void sw_named_barrier_sync(sw_u32 id, sw_u32 threads)
{
    sw_impl_named_sync(id, threads);
}

/* Counts towards the barrier and releases to those that sync on it, but does not wait. */
SW_FUNCTION void sw_named_barrier_arrive(sw_u32 id, sw_u32 threads)
{
    sw_impl_named_arrive(id, threads);
}
#endif

/* ---- Clusters (PTX ISA, "barrier.cluster"). A thread alternates arrive, a release at cluster scope, and
 * wait, an acquire. Without SW_HAS_CLUSTERS the wait is a block barrier, so between its arrival and its wait
 * a thread must not wait for what another does after the barrier. */

SW_FUNCTION void sw_cluster_arrive(void)
{
#if SW_HAS_CLUSTERS
    sw_impl_cluster_arrive();
#endif
}

/* An arrival that releases nothing, and so need not wait for the caller's stores. It shows that the caller's
 * block has started, or after sw_fence_mbarrier_init(), that its mbarriers are ready. Where there is no such
 * instruction it is sw_cluster_arrive(). */
SW_FUNCTION void sw_cluster_arrive_relaxed(void)
{
#if SW_HAS_CLUSTERS && SW_HAS_MBARRIER
    sw_impl_cluster_arrive_relaxed();
#else
    sw_cluster_arrive();
#endif
}

SW_FUNCTION void sw_cluster_wait(void)
{
#if SW_HAS_CLUSTERS
    sw_impl_cluster_wait();
#else
    sw_block_sync();
#endif
}

SW_FUNCTION void sw_cluster_sync(void)
{
    sw_cluster_arrive();
    sw_cluster_wait();
}

/* ---- Grids, of up to 2^30 blocks */

/* In global memory, for one grid at a time. The arrivals of a phase add up to 2^31, so the top bit flips and
 * the rest is as before: the next grid may have any size. Bit 0 says that a wait timed out. */
typedef struct {
    sw_u32 impl_state;
} sw_grid_barrier;

/* clang-format off */
#define SW_GRID_BARRIER_INIT { 0 }
/* clang-format on */

/* Call before the grid starts. */
SW_FUNCTION void sw_grid_barrier_init(sw_grid_barrier *barrier)
{
    barrier->impl_state = 0;
}

#define SW_IMPL_GRID_PHASE 0x80000000u
#define SW_IMPL_GRID_BROKEN 1u

/* Who acts for a block. On NVIDIA it is a whole warp: one that splits takes a slow way through the barriers.
 */
SW_FUNCTION bool sw_impl_grid_is_delegate(void)
{
    return sw_thread_rank() < (SW_BACKEND_CUDA ? sw_warp_size() : 1);
}

/* What a delegate knows after a few polls. */
typedef struct {
    sw_u32 ended; /* the phase bit, once every block has arrived */
    bool was_last, has_ended;
} sw_impl_grid_arrival;

/* Where an acquire fence only empties a cache, one of those is quicker than an acquire in each access. */
#define SW_IMPL_GRID_FENCES (SW_BACKEND_CUDA && SW_HAS_ONE_SIDED_FENCES)

/* The first lane's update. Returns the phase bit to wait for, and in bit 0 whether it has come about. */
SW_FUNCTION sw_u32 sw_impl_grid_count(sw_u32 *state, sw_scope scope)
{
    sw_dim3 block = sw_block_index(), grid = sw_grid_size();
    sw_u32 share = block.x | block.y | block.z ? 2 : SW_IMPL_GRID_PHASE - 2 * (grid.x * grid.y * grid.z - 1);
    /* The index is 0. Not knowing that, ptxas leaves out its code for joining the updates of a warp. */
    state += SW_BACKEND_CUDA ? sw_thread_index().x : 0;
#if SW_IMPL_GRID_FENCES
    sw_u32 before = sw_atomic_add_u32(state, share, SW_RELEASE, scope);
#else
    sw_u32 before = sw_atomic_add_u32(state, share, SW_ACQ_REL, scope);
#endif
    sw_u32 has_flipped = (before ^ (before + share)) >> 31;
    return (~before & SW_IMPL_GRID_PHASE) | (has_flipped & ~(before & SW_IMPL_GRID_BROKEN));
}

/* Each instruction here holds up the grid. So the last arrival does not poll, and the others read no clock.
 */
SW_FUNCTION sw_impl_grid_arrival sw_impl_grid_arrive(sw_u32 *state, sw_scope scope)
{
    sw_u32 counted = sw_lane_rank() == 0 ? sw_impl_grid_count(state, scope) : 0;
    if (SW_BACKEND_CUDA)
        counted = sw_warp_shuffle_u32(SW_ALL_LANES, counted, 0);
    sw_u32 ended = counted & SW_IMPL_GRID_PHASE, now = ended;
    bool was_last = counted & 1;
    if (!was_last) {
        sw_u32 polls = SW_IMPL_EAGER_POLLS;
        SW_IMPL_ROLLED
        do {
#if SW_IMPL_GRID_FENCES
            now = sw_atomic_load_u32(state, SW_RELAXED, scope);
#else
            now = sw_atomic_load_u32(state, SW_ACQUIRE, scope);
#endif
            now &= SW_IMPL_GRID_PHASE | SW_IMPL_GRID_BROKEN;
        } while (now != ended && --polls);
    }
    if (SW_IMPL_GRID_FENCES)
        sw_fence(SW_ACQUIRE, scope);
    sw_impl_grid_arrival arrival = { ended, was_last, now == ended };
    return arrival;
}

/* Waits until the phase bit is `ended`, or else breaks the barrier. */
SW_FUNCTION bool sw_impl_grid_wait(sw_u32 *state, sw_u32 ended, sw_u64 ns, sw_scope scope)
{
    sw_impl_waiter waiter = sw_impl_waiter_make(ns);
    do {
        sw_u32 now = sw_atomic_load_u32(state, SW_ACQUIRE, scope);
        if ((now & SW_IMPL_GRID_BROKEN) || (now & SW_IMPL_GRID_PHASE) == ended)
            return !(now & SW_IMPL_GRID_BROKEN);
    } while (sw_impl_waiter_poll(&waiter, 0));
    sw_reduce_or_u32(state, SW_IMPL_GRID_BROKEN, SW_RELAXED, scope);
    return false;
}

/* May be called in any launch. True means that every block arrived. If some did not within `ns`, as when the
 * grid is larger than the device holds, it returns false, and so does every later call until
 * sw_grid_barrier_init(). The threads of one block all get the same answer. */
SW_FUNCTION bool sw_grid_sync_for(sw_grid_barrier *barrier, sw_u64 ns)
{
    SW_IMPL_CHECK_PLACEMENT(barrier, SW_DEVICE);
    bool has_failed = false;
    sw_block_sync();
    if (sw_impl_grid_is_delegate()) {
        sw_impl_grid_arrival arrival = sw_impl_grid_arrive(&barrier->impl_state, SW_DEVICE);
        has_failed =
            !arrival.has_ended && !sw_impl_grid_wait(&barrier->impl_state, arrival.ended, ns, SW_DEVICE);
    }
    return !sw_block_sync_any(has_failed);
}

/* A kernel cannot always tell that its launch is not cooperative, so sw_grid_sync() also has this limit. */
#ifndef SW_GRID_SYNC_LIMIT_NS
#define SW_GRID_SYNC_LIMIT_NS 20000000000ull
#endif

SW_FUNCTION void sw_impl_grid_refuse(void)
{
    SW_ON_ERROR("sw_grid_sync",
                "the launch is not cooperative, so a block might wait for one that cannot start "
                "until it ends. Launch cooperatively, or call sw_grid_sync_for().");
}

/* For a block that has time to check the launch: the last to arrive, or one that must wait on. */
SW_FUNCTION void sw_impl_grid_check_and_wait(sw_u32 *state, sw_impl_grid_arrival arrival)
{
    bool can_sync = sw_can_sync(SW_DEVICE);
    sw_u64 ns = can_sync ? SW_IMPL_MIN(SW_GRID_SYNC_LIMIT_NS, SW_WAIT_LIMIT_NS) : 0;
    bool has_ended = arrival.has_ended || sw_impl_grid_wait(state, arrival.ended, ns, SW_DEVICE);
    if (!can_sync)
        sw_impl_grid_refuse();
    else if (!has_ended)
        SW_ON_ERROR("sw_grid_sync", "a wait on this barrier timed out, now or since sw_grid_barrier_init(). "
                                    "Is the launch cooperative, and does every thread call it?");
}

/* An error unless sw_can_sync(SW_DEVICE), or if a block has not come within SW_GRID_SYNC_LIMIT_NS. On NVIDIA
 * either may be raised in only some threads, and may leave the barrier to be initialised again. */
SW_FUNCTION void sw_grid_sync(sw_grid_barrier *barrier)
{
    SW_IMPL_CHECK_PLACEMENT(barrier, SW_DEVICE);
    if (!SW_BACKEND_CUDA && !sw_can_sync(SW_DEVICE)) {
        sw_impl_grid_refuse();
        return;
    }
    sw_block_sync();
    if (sw_impl_grid_is_delegate()) {
        sw_impl_grid_arrival arrival = sw_impl_grid_arrive(&barrier->impl_state, SW_DEVICE);
        if (__builtin_expect(!arrival.has_ended || arrival.was_last, 0))
            sw_impl_grid_check_and_wait(&barrier->impl_state, arrival);
    }
    sw_block_sync();
}

#endif
