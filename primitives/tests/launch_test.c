/* The host launcher refuses what it cannot run, and turns what would hang into a message. */
#define SW_NATIVE_HOST_ATOMICS 0
#define SW_WAIT_LIMIT_NS 60000000000
#include <scopewise/sync.h>

static void count(void *threads)
{
    sw_reduce_add_u32(threads, 1, SW_RELAXED, SW_DEVICE);
}

static void one_returns(void *word)
{
    (void)word;
    if (sw_thread_rank() != 2)
        sw_block_sync();
}

static void different_barriers(void *word)
{
    (void)word;
    sw_thread_rank() == 0 ? sw_block_sync() : sw_warp_sync(SW_ALL_LANES);
}

static void mask_without_self(void *word)
{
    (void)word;
    sw_warp_sync(sw_lane_rank() == 3 ? 1 : 1ull << sw_lane_rank());
}

/* The other threads must be called out of their waits. */
static void fails_while_others_wait(void *word)
{
    if (sw_thread_rank() == 0)
        sw_cluster_wait();
    sw_atomic_wait_u32(word, 0, SW_RELAXED, SW_DEVICE);
}

static void arrives_twice(void *word)
{
    (void)word;
    sw_cluster_arrive();
    sw_cluster_arrive();
}

static void maps_global(void *word)
{
    sw_cluster_map(word, 0);
}

static void syncs_grid(void *word)
{
    sw_grid_sync(word);
}

static void syncs_after_time_out(void *word)
{
    if (sw_block_rank() == 0 && !sw_grid_sync_for(word, 1000))
        sw_grid_sync(word);
}

static void locks_at_system_scope(void *word)
{
    sw_mutex_lock(word, SW_SYSTEM);
}

static void releases_at_system_scope(void *word)
{
    sw_semaphore_release(word, SW_SYSTEM);
}

static void hands_off_at_system_scope(void *word)
{
    sw_handoff handoff;
    sw_bridge_mutex mutex;
    sw_handoff_init(&handoff, 0);
    sw_bridge_mutex_init(&mutex);
    sw_bridge_mutex_lock(&mutex, SW_THIS_SIDE);
    sw_handoff_release(&handoff, SW_SYSTEM);
    *(sw_u32 *)word = sw_handoff_try_acquire(&handoff, SW_SYSTEM);
}

static const struct {
    sw_host_config config;
    void (*kernel)(void *);
    sw_u32 word;       /* afterwards */
    const char *error; /* part of the message, or NULL */
} rows[] = {
    { { .grid = { 0 } }, count, 1, NULL },
    { { .grid = { 6, 2 }, .block = { 3 }, .cluster = { 3 }, .resident_blocks = 1 }, count, 36, NULL },
    { { .grid = { 7 }, .block = { 2 }, .resident_blocks = 3 }, count, 14, NULL },
    { { .grid = { 0 } }, NULL, 0, "no kernel" },
    { { .block = { 4097 } }, count, 0, "SW_HOST_MAX_THREADS" },
    { { .block = { 1u << 31, 1u << 31, 4 } }, count, 0, "SW_HOST_MAX_THREADS" },
    { { .grid = { ~0u, ~0u, ~0u } }, count, 0, "2^30 blocks" },
    { { .grid = { 3 }, .cluster = { 2 } }, count, 0, "does not divide" },
    { { .shared_bytes = ~0u }, count, 0, "SW_HOST_MAX_SHARED_BYTES" },
    { { .warp_size = 65 }, count, 0, "64 lanes" },
    { { .grid = { 2 }, .block = { 4 } }, one_returns, 0, "deadlock" },
    { { .block = { 4 } }, different_barriers, 0, "deadlock" },
    { { .block = { 4 } }, mask_without_self, 0, "does not name the calling lane" },
    { { .block = { 4 } }, fails_while_others_wait, 0, "has not arrived" },
    { { .block = { 4 } }, arrives_twice, 0, "arrived already" },
    { { .shared_bytes = 16 }, maps_global, 0, "shared memory" },
    { { .grid = { 3 }, .resident_blocks = 2 }, syncs_grid, 0, "not cooperative" },
    { { .grid = { 2 }, .cluster = { 2 }, .resident_blocks = 1 }, syncs_grid, 1u << 31, NULL },
    { { .grid = { 2 } }, syncs_after_time_out, ~0u - 2, "timed out" },
    { { .grid = { 0 } }, locks_at_system_scope, 0, "no native host atomics" },
    { { .grid = { 0 } }, releases_at_system_scope, 0, "no native host atomics" },
    { { .grid = { 0 } }, hands_off_at_system_scope, 1, NULL },
};

int main(int argc, char **argv)
{
    (void)argv;
    if (argc > 1) /* outside a launch, this must stop the process */
        sw_block_sync();
    int failures = sw_can_sync(SW_BLOCK) || sw_grid_threads() != 1 || sw_global_rank() != 0 ||
                   sw_warp_ballot(SW_ALL_LANES, true) != 1;
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        sw_u32 word = 0;
        sw_host_error error;
        bool ran = sw_host_launch(&rows[i].config, rows[i].kernel, &word, &error);
        if (word != rows[i].word || (rows[i].error ? ran || !strstr(error.message, rows[i].error) : !ran)) {
            printf("row %zu: left %u, and said \"%s\"\n", i, word, error.message);
            failures++;
        }
    }
    return failures > 0;
}
