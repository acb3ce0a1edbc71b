#ifndef SCOPEWISE_LAUNCH_H
#define SCOPEWISE_LAUNCH_H

/* Runs a kernel function on host threads, one for each of its threads, so that it can be tested, debugged and
 * run under ThreadSanitizer without a GPU. Link with -pthread. */

#include <scopewise/backend/host_threads.h>

#include <string.h>

enum { SW_HOST_MAX_THREADS = 4096 /* at one time */, SW_HOST_MAX_SHARED_BYTES = 1 << 24 };

/* A field left 0 takes its default, and each dimension left 0 is 1. */
typedef struct {
    sw_dim3 grid;           /* in blocks */
    sw_dim3 block;          /* in threads */
    sw_dim3 cluster;        /* in blocks; it must divide the grid */
    sw_u32 shared_bytes;    /* for sw_dynamic_shared(). As on a device, it does not start zeroed. */
    sw_u32 warp_size;       /* 1 to 64; 32 by default */
    sw_u32 resident_blocks; /* how many run at one time, at least a cluster; by default as many as fit. If
                               that is the whole grid, the launch is cooperative. */
} sw_host_config;

typedef struct {
    char message[SW_IMPL_MESSAGE_BYTES];
} sw_host_error;

static inline sw_dim3 sw_impl_at_least_one(sw_dim3 size)
{
    return sw_dim3_make(size.x ? size.x : 1, size.y ? size.y : 1, size.z ? size.z : 1);
}

static inline sw_dim3 sw_impl_unflatten(sw_u64 rank, sw_dim3 size)
{
    return sw_dim3_make((sw_u32)(rank % size.x), (sw_u32)(rank / size.x % size.y),
                        (sw_u32)(rank / size.x / size.y));
}

/* In floating point, because the product may not fit 64 bits. */
static inline double sw_impl_rough_volume(sw_dim3 size)
{
    return (double)size.x * size.y * size.z;
}

static inline const char *sw_impl_host_refusal(const sw_impl_grid *grid)
{
    sw_dim3 size = grid->size, cluster = grid->cluster_size;
    if (!grid->kernel)
        return "there is no kernel.";
    if (sw_impl_rough_volume(grid->block_size) * sw_impl_rough_volume(cluster) > (double)SW_HOST_MAX_THREADS)
        return "a block or cluster has more than SW_HOST_MAX_THREADS threads.";
    if (sw_impl_rough_volume(size) > 1 << 30)
        return "the grid has more than 2^30 blocks.";
    if (size.x % cluster.x || size.y % cluster.y || size.z % cluster.z)
        return "the cluster's size does not divide the grid's.";
    if (grid->shared_bytes > SW_HOST_MAX_SHARED_BYTES)
        return "a block has more than SW_HOST_MAX_SHARED_BYTES of shared memory.";
    return grid->warp_size > 64 ? "a warp has more than 64 lanes." : NULL;
}

static inline void *sw_impl_host_main(void *argument)
{
    sw_impl_thread *self = (sw_impl_thread *)argument;
    self->stack_top = (size_t)__builtin_frame_address(0);
    sw_impl_self = self;
    self->grid->kernel(self->grid->argument);
    pthread_mutex_lock(&self->grid->mutex);
    sw_impl_host_stop_running(self->grid);
    pthread_mutex_unlock(&self->grid->mutex);
    return NULL;
}

/* Sets up `count` blocks and their threads. Blocks are numbered cluster after cluster, from `first`. */
static inline void sw_impl_host_place(sw_impl_grid *grid, sw_impl_block *blocks, char *shared, sw_u64 first,
                                      sw_u32 count)
{
    sw_dim3 size = grid->cluster_size;
    sw_dim3 clusters = sw_dim3_make(grid->size.x / size.x, grid->size.y / size.y, grid->size.z / size.z);
    sw_u32 members = (sw_u32)sw_impl_volume(size), threads = (sw_u32)sw_impl_volume(grid->block_size);
    grid->running = grid->thread_count = (size_t)count * threads;
    memset(blocks, 0, count * sizeof *blocks);
    memset(grid->threads, 0, grid->thread_count * sizeof *grid->threads);
    memset(shared, 0xa5, count * grid->shared_bytes);
    for (sw_u32 i = 0; i < count; i++) {
        sw_dim3 cluster = sw_impl_unflatten((first + i) / members, clusters),
                member = sw_impl_unflatten(i % members, size);
        blocks[i].index = sw_dim3_make(cluster.x * size.x + member.x, cluster.y * size.y + member.y,
                                       cluster.z * size.z + member.z);
        blocks[i].slot = i;
        blocks[i].shared = shared + i * grid->shared_bytes;
        blocks[i].cluster = &blocks[i - i % members];
    }
    for (sw_u32 i = 0; i < grid->thread_count; i++) {
        sw_impl_thread *thread = &grid->threads[i];
        thread->grid = grid;
        thread->block = &blocks[i / threads];
        thread->rank = i % threads;
        thread->lane = thread->rank % grid->warp_size;
        thread->index = sw_impl_unflatten(thread->rank, grid->block_size);
        pthread_cond_init(&thread->wake, NULL);
    }
}

static inline void sw_impl_host_run_threads(sw_impl_grid *grid)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, SW_IMPL_STACK_BYTES);
    size_t started = 0;
    while (started < grid->thread_count && pthread_create(&grid->threads[started].handle, &attributes,
                                                          sw_impl_host_main, &grid->threads[started]) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    if (started < grid->thread_count) {
        pthread_mutex_lock(&grid->mutex);
        sw_impl_host_record(grid, "sw_host_launch",
                            "the system would not start so many threads. Lower resident_blocks.");
        pthread_mutex_unlock(&grid->mutex);
    }
    for (size_t i = 0; i < started; i++)
        pthread_join(grid->threads[i].handle, NULL);
    for (size_t i = 0; i < grid->thread_count; i++)
        pthread_cond_destroy(&grid->threads[i].wake);
}

/* Runs the grid in waves of whole clusters. */
static inline void sw_impl_host_run_grid(sw_impl_grid *grid, sw_u32 wanted)
{
    sw_u64 total = sw_impl_volume(grid->size), members = sw_impl_volume(grid->cluster_size);
    sw_u64 threads = sw_impl_volume(grid->block_size), wave = SW_HOST_MAX_THREADS / threads;
    wave = wanted && wanted < wave ? wanted : wave;
    wave = wave >= total ? total : wave < members ? members : wave - wave % members;
    grid->resident = wave == total;
    grid->threads = (sw_impl_thread *)calloc(wave * threads, sizeof *grid->threads);
    sw_impl_block *blocks = (sw_impl_block *)calloc(wave, sizeof *blocks);
    char *shared = (char *)aligned_alloc(16, wave * grid->shared_bytes + 16);
    if (!grid->threads || !blocks || !shared)
        sw_impl_host_record(grid, "sw_host_launch", "out of memory.");
    else
        for (sw_u64 first = 0; first < total && !grid->stopped; first += wave) {
            sw_impl_host_place(grid, blocks, shared, first,
                               (sw_u32)(total - first < wave ? total - first : wave));
            sw_impl_host_run_threads(grid);
        }
    free(shared);
    free(blocks);
    free(grid->threads);
}

/* Calls kernel(argument) in every thread of the grid, and returns true once all have returned. Returns false,
 * with the cause in `error` unless that is null, if the launch is impossible, a thread reports a misuse, or a
 * barrier can never complete. The other threads then end at their next wait. */
static inline bool sw_host_launch(const sw_host_config *config, void (*kernel)(void *), void *argument,
                                  sw_host_error *error)
{
    sw_host_error unread;
    sw_impl_grid grid;
    memset(&grid, 0, sizeof grid);
    grid.size = sw_impl_at_least_one(config->grid);
    grid.block_size = sw_impl_at_least_one(config->block);
    grid.cluster_size = sw_impl_at_least_one(config->cluster);
    grid.warp_size = config->warp_size ? config->warp_size : 32;
    grid.shared_bytes = ((size_t)config->shared_bytes + 15) / 16 * 16;
    grid.kernel = kernel;
    grid.argument = argument;
    grid.message = (error ? error : &unread)->message;
    grid.message[0] = '\0';
    pthread_mutex_init(&grid.mutex, NULL);
    const char *refusal = sw_impl_host_refusal(&grid);
    if (refusal)
        sw_impl_host_record(&grid, "sw_host_launch", refusal);
    else
        sw_impl_host_run_grid(&grid, config->resident_blocks);
    pthread_mutex_destroy(&grid.mutex);
    return !grid.stopped;
}

#endif
