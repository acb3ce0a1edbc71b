#ifndef SCOPEWISE_BACKEND_HOST_THREADS_H
#define SCOPEWISE_BACKEND_HOST_THREADS_H

/* Warps, blocks and clusters made of host threads. One mutex a launch guards all of it, and counts the
 * threads that are not blocked, so a barrier that can never complete is found when that count reaches zero.
 */

#include <scopewise/base.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { SW_IMPL_NAMED_BARRIERS = 16, SW_IMPL_STACK_BYTES = 1 << 20, SW_IMPL_MESSAGE_BYTES = 512 };

typedef struct sw_impl_thread sw_impl_thread;

typedef struct {
    sw_u32 arrived, phase;
    bool any, result; /* the votes of this phase, and of the last */
    sw_impl_thread *waiters;
} sw_impl_gate;

typedef struct sw_impl_block {
    sw_dim3 index;
    sw_u32 slot; /* among the resident blocks */
    char *shared;
    struct sw_impl_block *cluster; /* the first block of its cluster; the others follow it */
    sw_impl_gate named[SW_IMPL_NAMED_BARRIERS], cluster_gate;
} sw_impl_block;

typedef struct {
    sw_dim3 size, block_size, cluster_size;
    sw_u32 warp_size;
    size_t shared_bytes;
    bool resident;
    void (*kernel)(void *);
    void *argument;
    pthread_mutex_t mutex;
    sw_impl_thread *threads;
    size_t thread_count, running, blocked;
    bool stopped;
    char *message;
} sw_impl_grid;

typedef struct {
    sw_lanes votes;
    sw_u32 value;
} sw_impl_meeting;

struct sw_impl_thread {
    sw_impl_grid *grid;
    sw_impl_block *block;
    sw_dim3 index;
    sw_u32 rank, lane;
    size_t stack_top;
    pthread_t handle;
    pthread_cond_t wake;
    bool blocked;
    sw_impl_thread *next_waiter;
    bool in_cluster_barrier;
    sw_u32 cluster_phase;
    sw_lanes meeting; /* the lanes that it waits for, or 0 */
    sw_u32 offered, from;
    sw_impl_meeting met;
};

/* Weak, so that all files of a program share one of each. */
#ifdef __cplusplus
extern "C" {
#endif
extern __thread sw_impl_thread *sw_impl_self;
extern sw_u32 sw_impl_fence_word;
__attribute__((weak)) __thread sw_impl_thread *sw_impl_self;
__attribute__((weak)) sw_u32 sw_impl_fence_word;
#ifdef __cplusplus
}
#endif

/* ---- Stopping. The next three functions need the mutex held. */

static inline void sw_impl_host_record(sw_impl_grid *grid, const char *function, const char *message)
{
    if (grid->stopped)
        return;
    snprintf(grid->message, SW_IMPL_MESSAGE_BYTES, "%s: %s", function, message);
    __atomic_store_n(&grid->stopped, true, __ATOMIC_RELAXED);
    for (size_t i = 0; i < grid->thread_count; i++)
        pthread_cond_signal(&grid->threads[i].wake);
}

static inline void sw_impl_host_stop_running(sw_impl_grid *grid)
{
    if (--grid->running == 0 && grid->blocked > 0)
        sw_impl_host_record(
            grid, "deadlock",
            "a barrier or warp operation waits for a thread that has returned, or that waits in "
            "another. Every thread that it names must call it.");
}

/* Releases the mutex once woken, or ends the thread if the launch has stopped. */
static inline void sw_impl_host_block_and_unlock(sw_impl_thread *self)
{
    sw_impl_grid *grid = self->grid;
    self->blocked = true;
    grid->blocked++;
    sw_impl_host_stop_running(grid);
    while (self->blocked && !grid->stopped)
        pthread_cond_wait(&self->wake, &grid->mutex);
    bool stopped = grid->stopped;
    pthread_mutex_unlock(&grid->mutex);
    if (stopped)
        pthread_exit(NULL);
}

__attribute__((noreturn, cold)) static inline void sw_impl_host_stop(const char *function,
                                                                     const char *message)
{
    if (!sw_impl_self) {
        fprintf(stderr, "scopewise: %s: %s\n", function, message);
        abort();
    }
    pthread_mutex_lock(&sw_impl_self->grid->mutex);
    sw_impl_host_record(sw_impl_self->grid, function, message);
    pthread_mutex_unlock(&sw_impl_self->grid->mutex);
    pthread_exit(NULL);
}

static inline void sw_impl_host_leave_if_stopped(void)
{
    if (sw_impl_self && __atomic_load_n(&sw_impl_self->grid->stopped, __ATOMIC_RELAXED))
        pthread_exit(NULL);
}

/* ---- Barriers */

static inline sw_impl_thread *sw_impl_host_lock(void)
{
    if (!sw_impl_self)
        sw_impl_host_stop("barrier",
                          "this thread was not started by sw_host_launch(), so it has no warp, block "
                          "or cluster to wait for. sw_can_sync() tells.");
    pthread_mutex_lock(&sw_impl_self->grid->mutex);
    return sw_impl_self;
}

static inline void sw_impl_host_wake(sw_impl_thread *thread)
{
    thread->blocked = false;
    thread->grid->blocked--;
    thread->grid->running++;
    pthread_cond_signal(&thread->wake);
}

/* Returns the phase in which the caller arrived. */
static inline sw_u32 sw_impl_gate_arrive(sw_impl_gate *gate, sw_u64 expected)
{
    if (++gate->arrived < expected)
        return gate->phase;
    for (; gate->waiters; gate->waiters = gate->waiters->next_waiter)
        sw_impl_host_wake(gate->waiters);
    gate->arrived = 0;
    gate->result = gate->any;
    gate->any = false;
    return gate->phase++;
}

static inline void sw_impl_gate_wait_and_unlock(sw_impl_gate *gate, sw_u32 phase, sw_impl_thread *self)
{
    if (gate->phase != phase) {
        pthread_mutex_unlock(&self->grid->mutex);
        return;
    }
    self->next_waiter = gate->waiters;
    gate->waiters = self;
    sw_impl_host_block_and_unlock(self);
}

static inline bool sw_impl_host_block_sync(bool vote)
{
    sw_impl_thread *self = sw_impl_host_lock();
    sw_impl_gate *gate = &self->block->named[0];
    gate->any = gate->any || vote;
    sw_impl_gate_wait_and_unlock(gate, sw_impl_gate_arrive(gate, sw_impl_volume(self->grid->block_size)),
                                 self);
    return gate->result; /* cannot change before this thread arrives again */
}

static inline void sw_impl_host_named(sw_u32 id, sw_u32 threads, bool wait)
{
    if (id >= SW_IMPL_NAMED_BARRIERS)
        sw_impl_host_stop("barrier", "named barriers are numbered 0 to 15.");
    sw_impl_thread *self = sw_impl_host_lock();
    sw_u32 phase = sw_impl_gate_arrive(&self->block->named[id], threads);
    if (wait)
        sw_impl_gate_wait_and_unlock(&self->block->named[id], phase, self);
    else
        pthread_mutex_unlock(&self->grid->mutex);
}

static inline void sw_impl_host_cluster_arrive(void)
{
    if (sw_impl_self && sw_impl_self->in_cluster_barrier)
        sw_impl_host_stop("sw_cluster_arrive", "this thread has arrived already, and must wait first.");
    sw_impl_thread *self = sw_impl_host_lock();
    sw_u64 threads = sw_impl_volume(self->grid->block_size) * sw_impl_volume(self->grid->cluster_size);
    self->cluster_phase = sw_impl_gate_arrive(&self->block->cluster->cluster_gate, threads);
    self->in_cluster_barrier = true;
    pthread_mutex_unlock(&self->grid->mutex);
}

static inline void sw_impl_host_cluster_wait(void)
{
    if (sw_impl_self && !sw_impl_self->in_cluster_barrier)
        sw_impl_host_stop("sw_cluster_wait", "this thread has not arrived.");
    sw_impl_thread *self = sw_impl_host_lock();
    self->in_cluster_barrier = false;
    sw_impl_gate_wait_and_unlock(&self->block->cluster->cluster_gate, self->cluster_phase, self);
}

/* ---- Warps */

/* If all of `lanes` have come, gives each its answer and wakes it. */
static inline bool sw_impl_host_complete_meeting(sw_impl_thread *warp, sw_lanes lanes)
{
    sw_lanes votes = 0;
    for (sw_lanes left = lanes; left; left &= left - 1) {
        int lane = __builtin_ctzll(left);
        if (warp[lane].meeting != lanes)
            return false;
        votes |= (sw_lanes)(warp[lane].offered != 0) << lane;
    }
    for (sw_lanes left = lanes; left; left &= left - 1) {
        sw_impl_thread *thread = &warp[__builtin_ctzll(left)];
        sw_u32 from = thread->from % thread->grid->warp_size;
        thread->met.votes = votes;
        thread->met.value = lanes >> from & 1 ? warp[from].offered : thread->offered;
        thread->meeting = 0;
        if (thread->blocked)
            sw_impl_host_wake(thread);
    }
    return true;
}

/* Waits for `lanes`. Returns those that offered a value other than 0, and the value of lane `from`. */
static inline sw_impl_meeting sw_impl_host_meet(sw_lanes lanes, sw_u32 value, sw_u32 from)
{
    sw_lanes own = 1ull << (sw_impl_self ? sw_impl_self->lane : 0);
    if (!(lanes & own))
        sw_impl_host_stop("warp operation", "the mask does not name the calling lane.");
    if (lanes == own || !sw_impl_self) {
        sw_impl_meeting alone = { value ? own : 0, value };
        return alone;
    }
    sw_impl_thread *self = sw_impl_host_lock();
    sw_u64 present = sw_impl_volume(self->grid->block_size) - (self->rank - self->lane);
    present = present < self->grid->warp_size ? present : self->grid->warp_size;
    self->meeting = lanes & ~0ull >> (64 - present);
    self->offered = value;
    self->from = from;
    if (sw_impl_host_complete_meeting(self - self->lane, self->meeting))
        pthread_mutex_unlock(&self->grid->mutex);
    else
        sw_impl_host_block_and_unlock(self);
    return self->met;
}

/* ---- Address spaces */

static inline sw_space sw_impl_host_space(const void *p)
{
    const sw_impl_thread *self = sw_impl_self;
    if (!self)
        return SW_SPACE_GLOBAL;
    size_t address = (size_t)p, bytes = self->grid->shared_bytes;
    if (address - (size_t)self->block->shared < bytes)
        return SW_SPACE_SHARED;
    if (address - (size_t)self->block->cluster->shared < bytes * sw_impl_volume(self->grid->cluster_size))
        return SW_SPACE_CLUSTER_SHARED;
    /* The stack grows down. The margin stands for the part of it that the thread library keeps. */
    return self->stack_top - address < SW_IMPL_STACK_BYTES / 2 ? SW_SPACE_LOCAL : SW_SPACE_GLOBAL;
}

static inline void *sw_impl_host_cluster_map(const void *p, sw_u32 block)
{
    const sw_impl_thread *self = sw_impl_self;
    if (sw_impl_host_space(p) != SW_SPACE_SHARED || block >= sw_impl_volume(self->grid->cluster_size))
        sw_impl_host_stop("sw_cluster_map",
                          "needs a pointer into the caller's shared memory, and a block of its cluster.");
    return self->block->cluster[block].shared + ((const char *)p - self->block->shared);
}

#endif
