/* Locks and semaphores, with every lane of every warp contending. */
#include "any_lock.h"

typedef struct {
    any_lock lock;
    sw_semaphore free_slots, items;
    sw_u32 inside, entries;
} room;

typedef struct {
    room *at;
    sw_scope scope;
} visit;

SW_FUNCTION void enter_alone(void *argument)
{
    visit *v = (visit *)argument;
    CHECK(sw_atomic_add_u32(&v->at->inside, 1, SW_RELAXED, v->scope) == 0);
    v->at->entries++;
    sw_atomic_sub_u32(&v->at->inside, 1, SW_RELAXED, v->scope);
}

SW_FUNCTION void exclude(const test_job *job)
{
    visit v = { (room *)team_arena(job), job->scope };
    if (team_rank(job) == 0)
        any_lock_init(&v.at->lock, job->variant);
    team_sync(job);
    for (sw_u32 i = 0; i < job->rounds; i++)
        any_lock_run(&v.at->lock, job->variant, enter_alone, &v, job->scope);
    team_sync(job);
    CHECK(v.at->entries == team_size(job) * job->rounds);
    team_sync(job);
}
TEST_KERNEL(lock_exclusion, exclude(job))

/* Threads enter in the order of their tickets, also across the counters' wrap. */
SW_FUNCTION void queue(const test_job *job)
{
    room *r = (room *)team_arena(job);
    if (team_rank(job) == 0)
        r->lock.ticket.next = r->lock.ticket.serving = r->entries = ~5u;
    team_sync(job);
    for (sw_u32 i = 0; i < job->rounds; i++) {
        sw_u32 place = sw_ticket_lock_acquire(&r->lock.ticket, job->scope);
        CHECK(place == r->entries++);
        sw_ticket_lock_release(&r->lock.ticket, job->scope);
    }
    team_sync(job);
}
TEST_KERNEL(ticket_fairness, queue(job))

/* No more threads are inside than the count allows, and none of it is lost. */
SW_FUNCTION void admit(const test_job *job)
{
    room *r = (room *)team_arena(job);
    sw_u32 permits = job->variant ? 45 : 5;
    if (team_rank(job) == 0)
        sw_semaphore_init(&r->free_slots, permits);
    team_sync(job);
    for (sw_u32 i = 0; i < job->rounds; i++) {
        sw_semaphore_acquire(&r->free_slots, job->scope);
        CHECK(sw_atomic_add_u32(&r->inside, 1, SW_RELAXED, job->scope) < permits);
        sw_atomic_sub_u32(&r->inside, 1, SW_RELAXED, job->scope);
        sw_semaphore_release(&r->free_slots, job->scope);
    }
    team_sync(job);
    CHECK(r->free_slots.count == permits);
    team_sync(job);

    /* One thread releases for all the others, which wait for it. */
    if (team_rank(job) == 0) {
        r->entries = 77;
        sw_semaphore_release_many(&r->items, team_size(job) + 2, job->scope);
    }
    sw_semaphore_acquire(&r->items, job->scope);
    CHECK(r->entries == 77);
    team_sync(job);
    CHECK(r->items.count == 2);
    team_sync(job);
}
TEST_KERNEL(semaphore_counts, admit(job))

#define CHECK_TIMES_OUT(call)                          \
    do {                                               \
        sw_u64 start = sw_clock_ns();                  \
        CHECK(!(call) && sw_clock_ns() - start >= ns); \
    } while (0)

/* Each thread has objects of its own, in local memory. A refusal takes its time, and changes nothing. */
SW_FUNCTION void refuse(void)
{
    const sw_u64 ns = 100000;
    const sw_scope scope = SW_THREAD;
    sw_binary_semaphore binary = SW_BINARY_SEMAPHORE_INIT(1);
    CHECK(sw_binary_semaphore_try_acquire_for(&binary, 0, scope) &&
          !sw_binary_semaphore_try_acquire(&binary, scope));
    CHECK_TIMES_OUT(sw_binary_semaphore_try_acquire_for(&binary, ns, scope));
    sw_semaphore counting = SW_SEMAPHORE_INIT(2);
    CHECK(sw_semaphore_try_acquire(&counting, scope) && sw_semaphore_try_acquire_for(&counting, 0, scope));
    CHECK_TIMES_OUT(sw_semaphore_try_acquire_for(&counting, ns, scope));
    CHECK(!sw_semaphore_try_acquire(&counting, scope) && counting.count == 0 && binary.count == 0);
    sw_mutex mutex = SW_MUTEX_INIT;
    CHECK(sw_mutex_try_lock(&mutex, scope) && !sw_mutex_try_lock(&mutex, scope) && mutex.taken == 1);
    CHECK_TIMES_OUT(sw_mutex_try_lock_for(&mutex, ns, scope));
    sw_ticket_lock ticket = SW_TICKET_LOCK_INIT;
    CHECK(sw_ticket_lock_try_acquire(&ticket, scope) && !sw_ticket_lock_try_acquire(&ticket, scope) &&
          ticket.next == 1);
    sw_handoff handoff = SW_HANDOFF_INIT(1);
    CHECK(sw_handoff_try_acquire(&handoff, scope) && !sw_handoff_try_acquire(&handoff, scope));
    CHECK_TIMES_OUT(sw_handoff_try_acquire_for(&handoff, ns, scope));
    sw_latch latch = SW_LATCH_INIT(3);
    sw_latch_count_down(&latch, 2, scope);
    CHECK_TIMES_OUT(sw_latch_wait_for(&latch, ns, scope));
    sw_latch_arrive(&latch, scope);
    CHECK(sw_latch_try_wait(&latch, scope));
    sw_barrier barrier = SW_BARRIER_INIT(2);
    CHECK_TIMES_OUT(sw_barrier_wait_for(&barrier, sw_barrier_arrive(&barrier, scope), ns, scope));
}
TEST_KERNEL(timed_refusals, refuse())

/* ---- Between host and device. Unless the job is split, odd blocks stand in for the device. */

typedef struct {
    sw_bridge_mutex mutex;
    sw_handoff full[2], empty[2];
    sw_u32 ring[2][4], count, ready[2];
} bridge;

SW_FUNCTION sw_side side_of(const test_job *job)
{
    return job->split ? SW_THIS_SIDE : (sw_side)(sw_block_rank() % 2);
}

/* Each side streams to the other through a ring, so several counts are in flight each way. */
SW_FUNCTION void stream(const test_job *job)
{
    bridge *b = (bridge *)job->memory;
    sw_u32 own = side_of(job), other = !own;
    for (sw_u32 i = 0; sw_thread_rank() == 0 && i < job->rounds + 2; i++) {
        if (i < job->rounds) {
            if (i >= 4)
                sw_handoff_acquire(&b->empty[own], SW_SYSTEM);
            b->ring[own][i % 4] = 2 * i + own;
            sw_handoff_release(&b->full[own], SW_SYSTEM);
        }
        if (i >= 2) {
            sw_handoff_acquire(&b->full[other], SW_SYSTEM);
            CHECK(b->ring[other][(i - 2) % 4] == 2 * (i - 2) + other);
            sw_handoff_release(&b->empty[other], SW_SYSTEM);
        }
    }
    CHECK(sw_thread_rank() != 0 || !sw_handoff_try_acquire(&b->full[other], SW_SYSTEM));
}
TEST_KERNEL(handoff_stream, stream(job))

/* Tells the other side that this one has reached `stage`, and waits for it. */
SW_FUNCTION void meet(bridge *b, sw_side side, sw_u32 stage)
{
    sw_block_sync();
    if (sw_thread_rank() == 0) {
        sw_atomic_store_u32(&b->ready[side], stage, SW_RELEASE, SW_SYSTEM);
        sw_atomic_wait_u32(&b->ready[!side], stage - 1, SW_ACQUIRE, SW_SYSTEM);
    }
    sw_block_sync();
}

SW_FUNCTION void share(const test_job *job)
{
    bridge *b = (bridge *)job->memory;
    sw_side side = side_of(job);
    meet(b, side, 1);
    for (sw_u32 i = 0; i < job->rounds; i++) {
        sw_bridge_mutex_lock(&b->mutex, side);
        b->count++;
        sw_bridge_mutex_unlock(&b->mutex, side);
    }
    meet(b, side, 2);
    CHECK(b->count == 2 * sw_block_threads() * job->rounds);

    /* A lock that times out leaves no claim behind. */
    bool first = sw_thread_rank() == 0;
    CHECK(!first || side != SW_SIDE_HOST || sw_bridge_mutex_try_lock_for(&b->mutex, 0, side));
    meet(b, side, 3);
    CHECK(side == SW_SIDE_HOST || !sw_bridge_mutex_try_lock_for(&b->mutex, 100000, side));
    meet(b, side, 4);
    if (first && side == SW_SIDE_HOST) {
        sw_bridge_mutex_unlock(&b->mutex, side);
        CHECK(sw_bridge_mutex_try_lock_for(&b->mutex, 0, side));
    }
}
TEST_KERNEL(bridge_mutex, share(job))
