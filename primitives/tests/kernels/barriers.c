/* Latches and barriers. Each round every thread writes a slot, and after the barrier reads another's. */
#include "kernel.h"

enum { LATCHES = 64 };

typedef struct {
    sw_barrier barrier;
    sw_latch latches[LATCHES];
} meeting;

/* The slots are in the upper half of the job's memory: two for each thread, used in turn. */
SW_FUNCTION sw_u32 *slot(const test_job *job, sw_u32 rank, sw_u32 round)
{
    sw_u64 first = sw_global_rank() - team_rank(job);
    return (sw_u32 *)(job->memory + job->bytes / 2) + 2 * (first + rank) + round % 2;
}

SW_FUNCTION void post(const test_job *job, sw_u32 round)
{
    *slot(job, team_rank(job), round) = round + 1;
}

SW_FUNCTION void read_post(const test_job *job, sw_u32 round)
{
    CHECK(*slot(job, (team_rank(job) + team_size(job) / 2 + 37 * round) % team_size(job), round) ==
          round + 1);
}

SW_FUNCTION void count_down(const test_job *job)
{
    meeting *m = (meeting *)team_arena(job);
    for (sw_u32 i = team_rank(job); i < LATCHES; i += team_size(job))
        sw_latch_init(&m->latches[i], team_size(job) * (1 + i % 2));
    team_sync(job);
    for (sw_u32 i = 0; i < job->rounds && i < LATCHES; i++) {
        post(job, i);
        if (i % 2 == 0) {
            sw_latch_arrive_and_wait(&m->latches[i], job->scope);
        } else {
            sw_latch_count_down(&m->latches[i], 2, job->scope);
            sw_latch_wait(&m->latches[i], job->scope);
        }
        read_post(job, i);
    }
    team_sync(job);
}
TEST_KERNEL(latch_rounds, count_down(job))

/* In variant 1 the lanes of a warp arrive by different paths and at different times. */
SW_FUNCTION void reuse(const test_job *job)
{
    meeting *m = (meeting *)team_arena(job);
    if (team_rank(job) == 0)
        sw_barrier_init(&m->barrier, team_size(job), job->scope);
    team_sync(job);
    for (sw_u32 i = 0; i < job->rounds; i++) {
        post(job, i);
        if (job->variant && (team_rank(job) + i) % 3 == 0) {
            sw_sleep_ns(200);
            sw_barrier_arrive_and_wait(&m->barrier, job->scope);
        } else {
            sw_barrier_token token = sw_barrier_arrive(&m->barrier, job->scope);
            sw_barrier_wait(&m->barrier, token, job->scope);
        }
        read_post(job, i);
    }
    team_sync(job);

    /* A wait that timed out can be taken up again. */
    sw_barrier_token token = { 0, 0 };
    if (team_rank(job) > 0) {
        token = sw_barrier_arrive(&m->barrier, job->scope);
        CHECK(!sw_barrier_wait_for(&m->barrier, token, 1000, job->scope));
    }
    team_sync(job);
    sw_barrier_wait(&m->barrier, team_rank(job) > 0 ? token : sw_barrier_arrive(&m->barrier, job->scope),
                    job->scope);
    team_sync(job);
    if (team_rank(job) == 0)
        sw_barrier_destroy(&m->barrier, job->scope);
}
TEST_KERNEL(barrier_reuse, reuse(job))

SW_FUNCTION void sync_groups(const test_job *job)
{
    CHECK(sw_can_sync(job->scope < SW_DEVICE ? job->scope : SW_DEVICE) && !sw_can_sync(SW_SYSTEM));
    for (sw_u32 i = 0; i < job->rounds; i++) {
        post(job, i);
        team_sync(job);
        read_post(job, i);
        CHECK(sw_block_sync_any(sw_thread_rank() == i) == (i < sw_block_threads()) &&
              !sw_block_sync_any(false));
    }
}
TEST_KERNEL(group_barrier, sync_groups(job))

/* The timed form needs no cooperative launch, and succeeds if the grid fits. */
SW_FUNCTION void sync_resident(const test_job *job)
{
    for (sw_u32 i = 0; i < job->rounds; i++) {
        post(job, i);
        CHECK(sw_grid_sync_for((sw_grid_barrier *)job->memory, SW_WAIT_LIMIT_NS));
        read_post(job, i);
    }
}
TEST_KERNEL(grid_resident, sync_resident(job))

/* With more blocks than fit, it fails in every block, the late ones too, and stays failed. */
SW_FUNCTION void sync_too_many(const test_job *job)
{
    CHECK(!sw_can_sync(SW_DEVICE) && sw_can_sync(SW_BLOCK));
    CHECK(!sw_grid_sync_for((sw_grid_barrier *)job->memory, 2000000));
    CHECK(!sw_grid_sync_for((sw_grid_barrier *)job->memory, SW_FOREVER));
}
TEST_KERNEL(grid_too_large, sync_too_many(job))
TEST_KERNEL(grid_refused, sw_grid_sync((sw_grid_barrier *)job->memory))

#if SW_HAS_NAMED_BARRIERS
/* Warp 0 produces for warp 1, and the other warps take no part. */
SW_FUNCTION void pipeline(const test_job *job)
{
    sw_u32 *buffer = (sw_u32 *)sw_dynamic_shared(), lane = sw_lane_rank(), threads = 2 * sw_warp_size();
    for (sw_u32 i = 0; i < job->rounds && sw_warp_rank() < 2; i++) {
        if (sw_warp_rank() == 0) {
            buffer[lane] = i + lane;
            sw_named_barrier_arrive(1, threads);
            sw_named_barrier_sync(15, threads);
        } else {
            sw_named_barrier_sync(1, threads);
            CHECK(buffer[lane ^ 1] == i + (lane ^ 1));
            sw_named_barrier_arrive(15, threads);
        }
    }
}
TEST_KERNEL(named_barrier, pipeline(job))
#endif

#if SW_HAS_BULK_COPY
/* Copies a tile in, adds one to it and copies it out. Each round reads what the last one wrote. */
SW_FUNCTION void copy_tiles(const test_job *job)
{
    sw_mbarrier *arrived = (sw_mbarrier *)sw_dynamic_shared();
    sw_u32 rank = sw_thread_rank(), bytes = 4 * sw_block_threads();
    sw_u32 *tile = (sw_u32 *)(arrived + 2), *home = (sw_u32 *)(job->memory + sw_block_rank() * bytes);
    home[rank] = rank;
    sw_fence_proxy_alias();
    if (rank == 0)
        sw_mbarrier_init(arrived, 1);
    for (sw_u32 i = 0; i < job->rounds; i++) {
        sw_fence_proxy_async();
        sw_block_sync();
        CHECK(!sw_mbarrier_wait_for(arrived, i, 0));
        sw_block_sync();
        if (rank == 0) {
            sw_mbarrier_arrive_expect(arrived, bytes);
            sw_bulk_copy_to_shared(tile, home, bytes, arrived);
        }
        CHECK(sw_mbarrier_wait_for(arrived, i, SW_FOREVER) && tile[rank] == rank + i);
        tile[rank]++;
        sw_fence_proxy_async();
        sw_block_sync();
        if (rank == 0) {
            sw_bulk_copy_to_global(home, tile, bytes);
            sw_bulk_commit();
            sw_bulk_wait_read(0);
        }
        sw_block_sync();
        tile[rank] = ~0u;
        sw_bulk_wait(0);
    }
    sw_block_sync();
    CHECK(home[rank] == rank + job->rounds);
    if (rank == 0)
        sw_mbarrier_destroy(arrived);
}
TEST_KERNEL(bulk_copy, copy_tiles(job))
#endif
