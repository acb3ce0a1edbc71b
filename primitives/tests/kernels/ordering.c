/* That each primitive orders memory at device scope. These are the tests that mutants must fail, so they give
 * a weak order every chance to show:
 * - Each thread has a partner in another block, and each pair has objects of its own, so that a launch makes
 *   millions of handoffs.
 * - A reader loads the data just before it acquires. Without the acquire that stale line is still in its L1.
 * - The data is scattered over many cache lines and the objects are packed, so that a signal without a
 * release can overtake one of them. */
#include "any_lock.h"

enum { WORDS = 2, LINE = 128 };

typedef struct {
    sw_u32 pair, side;
    char *objects, *lines;
    sw_u32 line_mask;
    sw_u32 *sink;
} couple;

/* A grid of an even number of blocks. The lower quarter of the memory is for objects, the upper half for
 * data. */
SW_FUNCTION couple couple_up(const test_job *job)
{
    sw_u32 block = (sw_u32)sw_block_rank(), half = job->grid.x / 2;
    couple c = { block % half * sw_block_threads() + sw_thread_rank(),
                 block / half,
                 job->memory + LINE,
                 job->memory + job->bytes / 2,
                 job->bytes / 2 / LINE - 1,
                 (sw_u32 *)job->memory + 1 };
    return c;
}

/* Word `k` of the pair's buffer `buffer`, below 4. Multiplying by an odd number permutes the lines. */
SW_FUNCTION sw_u32 *data(const couple *c, sw_u32 buffer, sw_u32 k)
{
    sw_u32 line = ((c->pair * 4 + buffer) * WORDS + k) * 40503u & c->line_mask;
    return (sw_u32 *)(c->lines + (sw_u64)line * LINE);
}

/* The load races with the partner, which is why its value is never judged, and why the host leaves it out. */
SW_FUNCTION void warm(const couple *c, sw_u32 buffer)
{
    for (sw_u32 k = 0; k < WORDS && !SW_BACKEND_HOST; k++)
        if (sw_weak_load_u32(data(c, buffer, k)) == ~0u)
            *c->sink = 1;
}

SW_FUNCTION void write_data(const couple *c, sw_u32 buffer, sw_u32 value)
{
    for (sw_u32 k = 0; k < WORDS; k++)
        *data(c, buffer, k) = value;
}

SW_FUNCTION sw_u32 oldest_data(const couple *c, sw_u32 buffer)
{
    sw_u32 oldest = ~0u;
    for (sw_u32 k = 0; k < WORDS; k++) {
        sw_u32 seen = *data(c, buffer, WORDS - 1 - k);
        oldest = SW_IMPL_MIN(oldest, seen);
    }
    return oldest;
}

/* Side 0 sets `word`, and the other side waits for that, by calls that no mutant changes. */
SW_FUNCTION void set_once(sw_u32 *word, sw_u32 *started, sw_u32 value, sw_u32 side)
{
#if SW_BACKEND_CUDA
    if (side == 0) {
        atomicExch(word, value);
        __threadfence();
        atomicExch(started, 1);
    }
    for (sw_impl_waiter waiter = sw_impl_waiter_make(SW_FOREVER);
         !atomicOr(started, 0) && test_retry(&waiter);) {
    }
    __threadfence();
#else
    if (side == 0) {
        *word = value;
        sw_atomic_store_u32(started, 1, SW_RELEASE, SW_DEVICE);
    }
    sw_atomic_wait_u32(started, 0, SW_ACQUIRE, SW_DEVICE);
#endif
}

/* Spins on `condition` as fast as it can, within the limit on waits. */
#define SPIN_UNTIL(condition)                                   \
    for (sw_impl_waiter spin = sw_impl_waiter_make(SW_FOREVER); \
         !(condition) && sw_impl_waiter_poll(&spin, 0);)

/* ---- Message passing, both ways at once */

typedef union {
    sw_u32 words[8];
    sw_handoff handoffs[2];
    sw_semaphore semaphores[2];
} signals;

SW_FUNCTION void exchange_flags(sw_u32 *own, sw_u32 *other, sw_u32 kind, sw_u32 round)
{
    switch (kind) {
    case SIGNAL_STORE:
        sw_atomic_store_u32(own, round, SW_RELEASE, SW_DEVICE);
        sw_atomic_wait_u32(other, round - 1, SW_ACQUIRE, SW_DEVICE);
        break;
    case SIGNAL_REDUCE:
        sw_reduce_add_u32(own, 1, SW_RELEASE, SW_DEVICE);
        SPIN_UNTIL(sw_atomic_load_u32(other, SW_ACQUIRE, SW_DEVICE) >= round)
        {
        }
        break;
    case SIGNAL_EXCHANGE:
        sw_atomic_exchange_u32(own, round, SW_RELEASE, SW_DEVICE);
        SPIN_UNTIL(sw_atomic_or_u32(other, 0, SW_ACQUIRE, SW_DEVICE) >= round)
        {
        }
        break;
    case SIGNAL_ACQ_REL:
        sw_atomic_add_u32(own, 1, SW_ACQ_REL, SW_DEVICE);
        SPIN_UNTIL(sw_atomic_sub_u32(other, 0, SW_ACQ_REL, SW_DEVICE) >= round)
        {
        }
        break;
    case SIGNAL_SEQ_CST:
        sw_atomic_store_u32(own, round, SW_SEQ_CST, SW_DEVICE);
        SPIN_UNTIL(sw_atomic_load_u32(other, SW_SEQ_CST, SW_DEVICE) >= round)
        {
        }
        break;
    default:
        kind == SIGNAL_DEFAULT_FENCES ? sw_fence_grid()
                                      : sw_fence(kind == SIGNAL_FENCES ? SW_RELEASE : SW_ACQ_REL, SW_DEVICE);
        sw_atomic_store_u32(own, round, SW_RELAXED, SW_DEVICE);
        sw_atomic_wait_u32(other, round - 1, SW_RELAXED, SW_DEVICE);
        kind == SIGNAL_DEFAULT_FENCES ? sw_fence_grid()
                                      : sw_fence(kind == SIGNAL_FENCES ? SW_ACQUIRE : SW_ACQ_REL, SW_DEVICE);
    }
}

/* Tells the partner that this side has written `round`, and waits to hear the same. */
SW_FUNCTION void exchange(signals *s, sw_latch *latch, sw_barrier *barrier, sw_u32 side, sw_u32 kind,
                          sw_u32 round)
{
    switch (kind) {
    case SIGNAL_HANDOFF:
        sw_handoff_release(&s->handoffs[side], SW_DEVICE);
        sw_handoff_acquire(&s->handoffs[!side], SW_DEVICE);
        break;
    case SIGNAL_HANDOFF_TRY:
        sw_handoff_release(&s->handoffs[side], SW_DEVICE);
        SPIN_UNTIL(sw_handoff_try_acquire(&s->handoffs[!side], SW_DEVICE))
        {
        }
        break;
    case SIGNAL_SEMAPHORE:
        sw_semaphore_release(&s->semaphores[side], SW_DEVICE);
        sw_semaphore_acquire(&s->semaphores[!side], SW_DEVICE);
        break;
    case SIGNAL_LATCH:
        sw_latch_arrive_and_wait(latch, SW_DEVICE);
        break;
    case SIGNAL_LATCH_TRY:
        sw_latch_arrive(latch, SW_DEVICE);
        SPIN_UNTIL(sw_latch_try_wait(latch, SW_DEVICE))
        {
        }
        break;
    case SIGNAL_BARRIER:
        sw_barrier_arrive_and_wait(barrier, SW_DEVICE);
        break;
    default:
        exchange_flags(&s->words[side], &s->words[!side], kind, round);
    }
}

SW_FUNCTION void pass_messages(const test_job *job)
{
    couple c = couple_up(job);
    signals *s = (signals *)c.objects + c.pair;
    sw_latch *latches = (sw_latch *)(job->memory + job->bytes / 4) + c.pair;
    sw_barrier *barrier = (sw_barrier *)(job->memory + job->bytes / 4) + c.pair;
    sw_u32 pairs = (sw_u32)sw_grid_threads() / 2, kind = job->variant;
    if (c.side == 0 && (kind == SIGNAL_LATCH || kind == SIGNAL_LATCH_TRY))
        for (sw_u32 round = 1; round <= job->rounds; round++)
            sw_latch_init(&latches[(sw_u64)round * pairs], 2);
    if (c.side == 0 && kind >= SIGNAL_BARRIER)
        sw_barrier_init(barrier, 2, SW_DEVICE);
    set_once(&s->words[6], &s->words[7], 0, c.side);
    for (sw_u32 round = 1; round <= job->rounds; round++) {
        sw_u32 own = round % 2 * 2 + c.side;
        warm(&c, own ^ 1);
        write_data(&c, own, round);
        if (kind == SIGNAL_BARRIER_SPLIT) {
            sw_barrier_token token = sw_barrier_arrive(barrier, SW_DEVICE);
            warm(&c, own ^ 1); /* the arrival has emptied L1 */
            sw_barrier_wait(barrier, token, SW_DEVICE);
        } else {
            exchange(s, &latches[(sw_u64)round * pairs], barrier, c.side, kind, round);
        }
        CHECK(oldest_data(&c, own ^ 1) == round);
    }
}
TEST_KERNEL(message_passing, pass_messages(job))

/* ---- Locks: the data counts the entries, and so does an atomic */

typedef struct {
    couple c;
    sw_u32 *entries;
} holder;

SW_FUNCTION void count_entry(void *argument)
{
    holder *h = (holder *)argument;
    sw_u32 seen = oldest_data(&h->c, 0), entries = sw_atomic_add_u32(h->entries, 1, SW_RELAXED, SW_DEVICE);
    CHECK(seen == entries);
    write_data(&h->c, 0, entries + 1);
}

typedef struct {
    any_lock lock;
    sw_u32 entries, started;
} guarded;

SW_FUNCTION void pass_lock(couple c, sw_u32 kind, sw_u32 rounds)
{
    guarded *g = (guarded *)c.objects + c.pair;
    holder h = { c, &g->entries };
    set_once(&g->lock.mutex.taken, &g->started, kind >= LOCK_BINARY && kind < LOCK_TICKET, c.side);
    for (sw_u32 round = 0; round < rounds; round++) {
        warm(&c, 0);
        any_lock_run(&g->lock, kind, count_entry, &h, SW_DEVICE);
    }
}

/* Lanes that take turns make little traffic, so there every other warp takes plain locks, and many more. */
SW_FUNCTION void pass_locks(const test_job *job)
{
    bool noise = (job->variant == LOCK_MUTEX_RUN || job->variant == LOCK_TICKET_RUN) && sw_warp_rank() % 2;
    pass_lock(couple_up(job), noise ? (sw_u32)LOCK_TICKET : job->variant, job->rounds * (noise ? 16 : 1));
}
TEST_KERNEL(lock_passing, pass_locks(job))

/* A waiter's first attempt empties L1, which would hide a weak retry. So the block's last thread keeps
 * loading the data while its first thread takes the lock. */
SW_FUNCTION void watch_lock(const test_job *job)
{
    couple c = couple_up(job);
    sw_u32 *done = (sw_u32 *)sw_dynamic_shared();
    c.pair /= job->block.x;
    if (sw_thread_rank() == 0)
        *done = 0;
    sw_block_sync();
    if (sw_thread_rank() == 0) {
        pass_lock(c, job->variant, job->rounds);
        sw_atomic_store_u32(done, 1, SW_RELAXED, SW_BLOCK);
    } else if (!SW_BACKEND_HOST && sw_thread_rank() + 1 == sw_block_threads()) {
        sw_impl_waiter waiter = sw_impl_waiter_make(SW_FOREVER);
        while (!sw_atomic_load_u32(done, SW_RELAXED, SW_BLOCK) && sw_impl_waiter_sleep(&waiter, 0))
            if (sw_atomic_load_u32(data(&c, 0, 0), SW_RELAXED, SW_BLOCK) == ~0u)
                *c.sink = 1;
    }
}
TEST_KERNEL(watched_lock, watch_lock(job))

/* Four threads to a mutex, two on each side. */
SW_FUNCTION void pass_bridge(const test_job *job)
{
    couple c = couple_up(job);
    c.pair %= job->grid.x * job->block.x / 4;
    sw_bridge_mutex *mutex = (sw_bridge_mutex *)c.objects + c.pair;
    holder h = { c, (sw_u32 *)(job->memory + job->bytes / 4) + c.pair };
    for (sw_u32 round = 0; round < job->rounds; round++) {
        warm(&c, 0);
        sw_bridge_mutex_lock(mutex, (sw_side)c.side);
        count_entry(&h);
        sw_bridge_mutex_unlock(mutex, (sw_side)c.side);
    }
}
TEST_KERNEL(bridge_passing, pass_bridge(job))

/* The whole grid meets: at a grid barrier, or in variant 1 at an sw_barrier. */
SW_FUNCTION void pass_grid(const test_job *job)
{
    couple c = couple_up(job);
    if (sw_global_rank() == 0)
        sw_barrier_init((sw_barrier *)c.objects, (sw_u32)sw_grid_threads(), SW_DEVICE);
    sw_grid_sync((sw_grid_barrier *)job->memory);
    for (sw_u32 round = 1; round <= job->rounds; round++) {
        sw_u32 own = round % 2 * 2 + c.side;
        warm(&c, own ^ 1);
        if (round % 16 == 0 && sw_block_rank() == 1) /* so late that the others' first polls run out */
            sw_sleep_ns(50000);
        write_data(&c, own, round);
        if (job->variant)
            sw_barrier_arrive_and_wait((sw_barrier *)c.objects, SW_DEVICE);
        else
            sw_grid_sync((sw_grid_barrier *)job->memory);
        CHECK(oldest_data(&c, own ^ 1) == round);
    }
}
TEST_KERNEL(grid_passing, pass_grid(job))
