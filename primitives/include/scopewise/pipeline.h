#ifndef SCOPEWISE_PIPELINE_H
#define SCOPEWISE_PIPELINE_H

/* A ring of stages between the producers and the consumers of one block. The buffers are the caller's own:
 * the pipeline says which stage's may be used. Every producer and every consumer takes every step.
 *
 *   producer                                       consumer
 *   stage = sw_pipeline_acquire(&cursor);          stage = sw_pipeline_wait(&cursor);
 *   fill buffer[stage]                             read buffer[stage]
 *   sw_pipeline_commit(&cursor);                   sw_pipeline_release(&cursor);
 *
 * At block scope, a step's commits happen before its waits end, and its releases before the acquires of that
 * stage's next step. A thread may be both, with a cursor for each. Without SW_HAS_INDEPENDENT_LANES, one warp
 * must not produce on one path and consume on another. */

#include <scopewise/async.h>

enum { SW_PIPELINE_MAX_STAGES = 8 };

/* In shared memory. */
typedef struct {
    sw_mbarrier impl_full[SW_PIPELINE_MAX_STAGES], impl_empty[SW_PIPELINE_MAX_STAGES];
    sw_u32 impl_stages;
} sw_pipeline;

/* One thread's place in the ring, as a local variable. */
typedef struct {
    sw_pipeline *impl_pipeline;
    sw_u32 impl_stage, impl_stages;
    sw_u32 impl_lap; /* 0, and then 1 and 2 in turn: it keeps its parity and never wraps to the first */
} sw_pipeline_cursor;

/* One thread calls this, and a block barrier must follow. `producers` and `consumers` count threads. */
SW_FUNCTION void sw_pipeline_init(sw_pipeline *pipeline, sw_u32 stages, sw_u32 producers, sw_u32 consumers)
{
    if (stages < 1 || stages > SW_PIPELINE_MAX_STAGES) {
        SW_ON_ERROR("sw_pipeline_init", "a pipeline has 1 to SW_PIPELINE_MAX_STAGES stages.");
        return;
    }
    pipeline->impl_stages = stages;
    for (sw_u32 stage = 0; stage < stages; stage++) {
        sw_mbarrier_init(&pipeline->impl_full[stage], producers);
        sw_mbarrier_init(&pipeline->impl_empty[stage], consumers);
    }
}

/* Needed only before a kernel uses its memory for something else. One thread calls it, after a block barrier.
 */
SW_FUNCTION void sw_pipeline_destroy(sw_pipeline *pipeline)
{
    for (sw_u32 stage = 0; stage < pipeline->impl_stages; stage++) {
        sw_mbarrier_destroy(&pipeline->impl_full[stage]);
        sw_mbarrier_destroy(&pipeline->impl_empty[stage]);
    }
}

/* A cursor at the first step. */
SW_FUNCTION sw_pipeline_cursor sw_pipeline_start(sw_pipeline *pipeline)
{
    sw_pipeline_cursor cursor = { pipeline, 0, pipeline->impl_stages, 0 };
    return cursor;
}

SW_FUNCTION void sw_impl_pipeline_advance(sw_pipeline_cursor *cursor)
{
    if (++cursor->impl_stage < cursor->impl_stages)
        return;
    cursor->impl_stage = 0;
    cursor->impl_lap = cursor->impl_lap == 1 ? 2 : 1;
}

/* ---- Producers */

/* Waits until every consumer has released the next stage, and returns its number. */
SW_FUNCTION sw_u32 sw_pipeline_acquire(sw_pipeline_cursor *cursor)
{
    if (cursor->impl_lap > 0)
        sw_mbarrier_wait(&cursor->impl_pipeline->impl_empty[cursor->impl_stage], cursor->impl_lap - 1,
                         SW_BLOCK);
    return cursor->impl_stage;
}

/* Starts a copy from global to shared memory for the acquired stage: a bulk copy where there are any, with
 * the proxy fence that it needs, and otherwise sw_async_copy() calls. Addresses and size are multiples of 16.
 */
SW_FUNCTION void sw_pipeline_copy(sw_pipeline_cursor *cursor, void *to, const void *from, sw_u32 bytes)
{
#if SW_HAS_BULK_COPY
    sw_mbarrier *full = &cursor->impl_pipeline->impl_full[cursor->impl_stage];
    sw_fence_proxy_async(); /* the consumers read `to`, and a thread may have written `from` */
    sw_mbarrier_expect(full, bytes);
    sw_bulk_copy_to_shared(to, from, bytes, full);
#else
    SW_IMPL_CHECK_BULK(to, from, bytes);
    (void)cursor;
    for (sw_u32 done = 0; done < bytes; done += 16)
        sw_async_copy((char *)to + done, (const char *)from + done, 16);
#endif
}

/* Hands the stage to the consumers, with what the caller has stored, and with its sw_pipeline_copy() and
 * sw_async_copy() calls once they are complete. It does not wait. */
SW_FUNCTION void sw_pipeline_commit(sw_pipeline_cursor *cursor)
{
    sw_mbarrier *full = &cursor->impl_pipeline->impl_full[cursor->impl_stage];
    sw_mbarrier_track_copies(full);
    sw_mbarrier_arrive(full, SW_BLOCK);
    sw_impl_pipeline_advance(cursor);
}

/* ---- Consumers */

/* Waits until every producer has committed the next stage and its copies are complete, and returns its
 * number. */
SW_FUNCTION sw_u32 sw_pipeline_wait(sw_pipeline_cursor *cursor)
{
    sw_mbarrier_wait(&cursor->impl_pipeline->impl_full[cursor->impl_stage], cursor->impl_lap, SW_BLOCK);
    return cursor->impl_stage;
}

/* Gives the stage back. */
SW_FUNCTION void sw_pipeline_release(sw_pipeline_cursor *cursor)
{
    sw_mbarrier_arrive(&cursor->impl_pipeline->impl_empty[cursor->impl_stage], SW_BLOCK);
    sw_impl_pipeline_advance(cursor);
}

#endif
