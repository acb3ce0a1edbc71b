/* mbarriers, small asynchronous copies and the pipeline. Every wait ends at SW_WAIT_LIMIT_NS. */
#include "kernel.h"

enum { MOST_THREADS = 96, MOST_STAGES = 3, TILE_WORDS = 64, SOURCE_WORDS = 8192 };

typedef struct {
    SW_IMPL_ALIGNED(16) sw_u32 tiles[MOST_STAGES][TILE_WORDS];
    sw_u32 chunks[MOST_THREADS][8], slots[2][MOST_THREADS];
    sw_mbarrier full, empty;
    sw_pipeline pipeline;
} shared_state;

SW_FUNCTION shared_state *own_shared(void)
{
    return (shared_state *)sw_dynamic_shared();
}

SW_FUNCTION void init_both(shared_state *s, sw_u32 arrivals)
{
    if (sw_thread_rank() == 0) {
        sw_mbarrier_init(&s->full, arrivals);
        sw_mbarrier_init(&s->empty, arrivals);
    }
}

SW_FUNCTION sw_u32 source_word(sw_u32 index)
{
    return (sw_u32)sw_block_rank() << 16 | (index + 1);
}

/* Fills SOURCE_WORDS of global memory that are the block's own. Includes a block barrier. */
SW_FUNCTION const sw_u32 *make_source(const test_job *job)
{
    sw_u32 *source = (sw_u32 *)job->memory + sw_block_rank() * SOURCE_WORDS;
    for (sw_u32 i = sw_thread_rank(); i < SOURCE_WORDS; i += sw_block_threads())
        source[i] = source_word(i);
    sw_block_sync();
    return source;
}

/* Each round the last thread that is left drops out. Variant 1 has cluster scope. */
SW_FUNCTION void count_phases(const test_job *job)
{
    shared_state *s = own_shared();
    sw_u32 rank = sw_thread_rank(), threads = sw_block_threads();
    sw_scope scope = job->variant ? SW_CLUSTER : SW_BLOCK;
    init_both(s, threads);
    sw_block_sync();

    /* One arrival short, a phase has not ended; and a wait that timed out can be taken up again. */
    if (rank > 0)
        sw_mbarrier_arrive(&s->empty, scope);
    sw_block_sync();
    CHECK(!sw_mbarrier_test_wait(&s->empty, 0, scope) &&
          !sw_mbarrier_wait_for_scoped(&s->empty, 0, 1000, scope));
    sw_block_sync();
    if (rank == 0)
        sw_mbarrier_arrive(&s->empty, scope);
    sw_block_sync();
    CHECK(sw_mbarrier_test_wait(&s->empty, 0, scope) && !sw_mbarrier_test_wait(&s->empty, 1, scope));

    for (sw_u32 round = 0; rank + round < threads; round++) {
        sw_u32 left = threads - round, other = (rank + 5 * round + 1) % left;
        if (rank == round % left)
            sw_sleep_ns(2000);
        s->slots[round % 2][rank] = round * MOST_THREADS + rank;
        if (rank + 1 == left && left > 1)
            sw_mbarrier_arrive_drop(&s->full);
        else
            sw_mbarrier_arrive(&s->full, scope);
        if (rank + 1 < left) {
            sw_mbarrier_wait(&s->full, round, scope);
            CHECK(s->slots[round % 2][other] == round * MOST_THREADS + other);
        }
    }

    /* Once destroyed, the memory can be another barrier. */
    sw_block_sync();
    if (rank == 0) {
        sw_mbarrier_destroy(&s->full);
        sw_mbarrier_init(&s->full, 1);
        CHECK(!sw_mbarrier_test_wait(&s->full, 0, SW_BLOCK));
        sw_mbarrier_arrive(&s->full, SW_BLOCK);
        CHECK(sw_mbarrier_wait_for(&s->full, 0, SW_FOREVER) && sw_mbarrier_try_wait(&s->full, 0));
    }
}
TEST_KERNEL(mbarrier_phases, count_phases(job))

/* The blocks of a cluster form a ring. Each writes to the next one's shared memory and to global memory, and
 * the next one hands both back when it has read them. */
SW_FUNCTION void pass_round_cluster(const test_job *job)
{
    shared_state *s = own_shared();
    sw_u32 rank = sw_thread_rank(), blocks = sw_cluster_blocks(), own = sw_cluster_block_rank();
    sw_u32 next = (own + 1) % blocks, previous = (own + blocks - 1) % blocks;
    sw_u32 *posts = (sw_u32 *)job->memory + (sw_block_rank() - own) * MOST_THREADS;
    sw_u32 other = sw_block_threads() - 1 - rank;
    init_both(s, sw_block_threads());
    sw_fence_mbarrier_init();
    sw_cluster_arrive_relaxed();
    sw_cluster_wait();
    for (sw_u32 round = 0; round < job->rounds; round++) {
        ((shared_state *)sw_cluster_map(s, next))->slots[0][rank] = round * blocks + own;
        posts[next * MOST_THREADS + rank] = round + rank;
        sw_mbarrier_arrive_remote(&s->full, next);
        sw_mbarrier_wait(&s->full, round, SW_CLUSTER);
        CHECK(s->slots[0][other] == round * blocks + previous &&
              posts[own * MOST_THREADS + other] == round + other);
        sw_mbarrier_arrive_remote(&s->empty, previous);
        sw_mbarrier_wait(&s->empty, round, SW_CLUSTER);
    }
    sw_cluster_sync();
}
TEST_KERNEL(mbarrier_remote, pass_round_cluster(job))

/* Which of the source's chunks of 8 words a thread copies: in each round another. */
SW_FUNCTION sw_u32 chunk_start(sw_u32 round, sw_u32 rank)
{
    return (round * MOST_THREADS + rank) * 8 % SOURCE_WORDS;
}

SW_FUNCTION void check_chunk(sw_u32 round, sw_u32 rank, sw_u32 words)
{
    for (sw_u32 i = 0; i < words; i++)
        CHECK(own_shared()->chunks[rank][i] == source_word(chunk_start(round, rank) + i));
}

/* A thread copies 16, 8 and 4 bytes, and its eighth word must stay as it is. Variant 0 waits for groups, 1
 * tracks the copies on an mbarrier, and 2 arrives through them. */
SW_FUNCTION void copy_chunks(const test_job *job)
{
    shared_state *s = own_shared();
    sw_u32 rank = sw_thread_rank(), other = sw_block_threads() - 1 - rank, *chunk = s->chunks[rank];
    init_both(s, sw_block_threads());
    chunk[7] = 0;
    const sw_u32 *source = make_source(job);
    for (sw_u32 round = 0; round < job->rounds; round++) {
        const sw_u32 *from = source + chunk_start(round, rank);
        sw_async_copy(chunk, from, 16);
        sw_async_commit();
        sw_async_copy(chunk + 4, from + 4, 8);
        sw_async_commit();
        sw_async_copy(chunk + 6, from + 6, 4);
        if (job->variant == 0) {
            sw_async_wait(1);
            check_chunk(round, rank, 4);
            sw_async_wait_all();
            sw_mbarrier_arrive(&s->full, SW_BLOCK);
        } else if (job->variant == 1) {
            sw_mbarrier_track_copies(&s->full);
            sw_mbarrier_arrive(&s->full, SW_BLOCK);
        } else {
            sw_mbarrier_arrive_after_copies(&s->full);
        }
        sw_mbarrier_wait(&s->full, round, SW_BLOCK);
        check_chunk(round, other, 7);
        CHECK(s->chunks[other][7] == 0);
        sw_block_sync();
    }
}
TEST_KERNEL(async_copy, copy_chunks(job))

typedef enum { BY_STORES, BY_SMALL_COPIES, BY_TILE_COPIES, BY_ALL_THREADS } filling;

SW_FUNCTION sw_u32 tile_start(sw_u32 step)
{
    return step * TILE_WORDS % SOURCE_WORDS;
}

/* Each of the first `producers` threads fills its share of the tile. */
SW_FUNCTION void produce(sw_pipeline_cursor *cursor, const sw_u32 *source, sw_u32 step, filling how,
                         sw_u32 producers)
{
    sw_u32 *tile = own_shared()->tiles[sw_pipeline_acquire(cursor)];
    const sw_u32 *from = source + tile_start(step), words = how == BY_TILE_COPIES ? TILE_WORDS / 4 : 1;
    for (sw_u32 i = sw_thread_rank() * words; i < TILE_WORDS; i += producers * words) {
        if (how == BY_STORES)
            tile[i] = from[i];
        else if (how == BY_TILE_COPIES)
            sw_pipeline_copy(cursor, tile + i, from + i, 4 * words);
        else
            sw_async_copy(tile + i, from + i, 4);
    }
    sw_pipeline_commit(cursor);
}

/* Now and then a consumer is late, which gives a producer the time to overwrite its tile if it can. */
SW_FUNCTION void consume(sw_pipeline_cursor *cursor, sw_u32 step, sw_u32 stages)
{
    sw_u32 stage = sw_pipeline_wait(cursor);
    CHECK(stage == step % stages);
    if (step % 8 == sw_warp_rank())
        sw_sleep_ns(5000);
    for (sw_u32 i = 0; i < TILE_WORDS; i++)
        CHECK(own_shared()->tiles[stage][i] == source_word(tile_start(step) + i));
    sw_pipeline_release(cursor);
}

/* Threads of warp 0 produce for the other warps; or every thread does both, and fills the ring ahead of
 * itself. */
SW_FUNCTION void run_pipeline(const test_job *job)
{
    sw_pipeline *pipeline = &own_shared()->pipeline;
    filling how = (filling)(job->variant / MOST_STAGES);
    sw_u32 stages = 1 + job->variant % MOST_STAGES, threads = sw_block_threads();
    sw_u32 producers = how == BY_ALL_THREADS ? threads : how == BY_TILE_COPIES ? 2 : sw_warp_size();
    if (sw_thread_rank() == 0)
        sw_pipeline_init(pipeline, stages, producers,
                         how == BY_ALL_THREADS ? threads : threads - sw_warp_size());
    const sw_u32 *source = make_source(job);
    sw_pipeline_cursor head = sw_pipeline_start(pipeline), tail = head;
    for (sw_u32 step = 0; step < job->rounds + stages - 1; step++) {
        if (step < job->rounds && sw_thread_rank() < producers)
            produce(&head, source, step, how, producers);
        if (step + 1 >= stages && (how == BY_ALL_THREADS || sw_warp_rank() > 0))
            consume(&tail, step + 1 - stages, stages);
    }
    sw_block_sync();
    if (sw_thread_rank() == 0)
        sw_pipeline_destroy(pipeline);
}
TEST_KERNEL(staged_pipeline, run_pipeline(job))
