#ifndef SCOPEWISE_IDENTITY_H
#define SCOPEWISE_IDENTITY_H

/* Who the caller is, from any call depth. An index has three dimensions; a rank is the same position as one
 * number, x varying fastest. Where there are no clusters each block is one. A host thread that
 * sw_host_launch() did not start is the only thread of its grid. */

#include <scopewise/backend/select.h>

/* ---- In a block */

SW_FUNCTION sw_dim3 sw_thread_index(void)
{
    return sw_impl_thread_index();
}

SW_FUNCTION sw_dim3 sw_block_size(void)
{
    return sw_impl_block_size();
}

SW_FUNCTION sw_u32 sw_thread_rank(void)
{
    return (sw_u32)sw_impl_flatten(sw_thread_index(), sw_block_size());
}

SW_FUNCTION sw_u32 sw_block_threads(void)
{
    return (sw_u32)sw_impl_volume(sw_block_size());
}

/* 32 or 64 on a device. */
SW_FUNCTION sw_u32 sw_warp_size(void)
{
    return sw_impl_warp_size();
}

SW_FUNCTION sw_u32 sw_lane_rank(void)
{
    return sw_impl_lane_index();
}

SW_FUNCTION sw_u32 sw_warp_rank(void)
{
    return sw_thread_rank() / sw_warp_size();
}

/* The last may be partly filled. */
SW_FUNCTION sw_u32 sw_block_warps(void)
{
    return (sw_block_threads() + sw_warp_size() - 1) / sw_warp_size();
}

/* ---- Blocks in the grid */

SW_FUNCTION sw_dim3 sw_block_index(void)
{
    return sw_impl_block_index();
}

/* In blocks. */
SW_FUNCTION sw_dim3 sw_grid_size(void)
{
    return sw_impl_grid_size();
}

SW_FUNCTION sw_u64 sw_block_rank(void)
{
    return sw_impl_flatten(sw_block_index(), sw_grid_size());
}

SW_FUNCTION sw_u64 sw_grid_blocks(void)
{
    return sw_impl_volume(sw_grid_size());
}

/* ---- Blocks in a cluster */

/* In blocks. */
SW_FUNCTION sw_dim3 sw_cluster_size(void)
{
    return sw_impl_cluster_size();
}

SW_FUNCTION sw_dim3 sw_cluster_block_index(void)
{
    sw_dim3 block = sw_block_index(), size = sw_cluster_size();
    return sw_dim3_make(block.x % size.x, block.y % size.y, block.z % size.z);
}

SW_FUNCTION sw_u32 sw_cluster_block_rank(void)
{
    return (sw_u32)sw_impl_flatten(sw_cluster_block_index(), sw_cluster_size());
}

SW_FUNCTION sw_u32 sw_cluster_blocks(void)
{
    return (sw_u32)sw_impl_volume(sw_cluster_size());
}

/* ---- Clusters in the grid */

SW_FUNCTION sw_dim3 sw_impl_in_clusters(sw_dim3 blocks)
{
    sw_dim3 size = sw_cluster_size();
    return sw_dim3_make(blocks.x / size.x, blocks.y / size.y, blocks.z / size.z);
}

SW_FUNCTION sw_dim3 sw_cluster_index(void)
{
    return sw_impl_in_clusters(sw_block_index());
}

SW_FUNCTION sw_dim3 sw_grid_size_in_clusters(void)
{
    return sw_impl_in_clusters(sw_grid_size());
}

SW_FUNCTION sw_u64 sw_cluster_rank(void)
{
    return sw_impl_flatten(sw_cluster_index(), sw_grid_size_in_clusters());
}

SW_FUNCTION sw_u64 sw_grid_clusters(void)
{
    return sw_impl_volume(sw_grid_size_in_clusters());
}

/* ---- Threads in the grid */

/* Each coordinate is modulo 2^32, here and in sw_global_size(). */
SW_FUNCTION sw_dim3 sw_global_index(void)
{
    sw_dim3 block = sw_block_index(), size = sw_block_size(), thread = sw_thread_index();
    return sw_dim3_make(block.x * size.x + thread.x, block.y * size.y + thread.y,
                        block.z * size.z + thread.z);
}

SW_FUNCTION sw_dim3 sw_global_size(void)
{
    sw_dim3 grid = sw_grid_size(), block = sw_block_size();
    return sw_dim3_make(grid.x * block.x, grid.y * block.y, grid.z * block.z);
}

/* Block after block, so the threads of one block have consecutive ranks. */
SW_FUNCTION sw_u64 sw_global_rank(void)
{
    return sw_block_rank() * sw_block_threads() + sw_thread_rank();
}

SW_FUNCTION sw_u64 sw_grid_threads(void)
{
    return sw_grid_blocks() * sw_block_threads();
}

/* The multiprocessor or compute unit that runs the caller now. A hint: the numbers have gaps, repeat between
 * the dies of an AMD device, and can change while a thread runs. */
SW_FUNCTION sw_u32 sw_processor_id(void)
{
    return sw_impl_processor_index();
}

#endif
