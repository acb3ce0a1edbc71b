/* Identity, warps and address spaces. */
#include "kernel.h"

SW_FUNCTION bool same(sw_dim3 a, sw_dim3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Whether `index` is inside `size`, and `rank` is its position. */
SW_FUNCTION bool ranked(sw_dim3 index, sw_dim3 size, sw_u64 rank)
{
    return index.z < size.z &&
           same(index, sw_dim3_make((sw_u32)(rank % size.x), (sw_u32)(rank / size.x % size.y),
                                    (sw_u32)(rank / size.x / size.y)));
}

/* Whether `whole` is `inner` within the box `outer` of a tiling by `size`. */
SW_FUNCTION bool tiled(sw_dim3 whole, sw_dim3 outer, sw_dim3 size, sw_dim3 inner)
{
    return same(whole, sw_dim3_make(outer.x * size.x + inner.x, outer.y * size.y + inner.y,
                                    outer.z * size.z + inner.z));
}

SW_FUNCTION void identify(const test_job *job)
{
    const sw_dim3 origin = { 0, 0, 0 };
    CHECK(same(sw_grid_size(), job->grid) && same(sw_block_size(), job->block) &&
          same(sw_cluster_size(), job->cluster));
    CHECK(ranked(sw_thread_index(), job->block, sw_thread_rank()) &&
          ranked(sw_block_index(), job->grid, sw_block_rank()));
    CHECK(ranked(sw_cluster_block_index(), job->cluster, sw_cluster_block_rank()));
    CHECK(ranked(sw_cluster_index(), sw_grid_size_in_clusters(), sw_cluster_rank()));
    CHECK(tiled(sw_block_index(), sw_cluster_index(), job->cluster, sw_cluster_block_index()));
    CHECK(tiled(sw_global_index(), sw_block_index(), job->block, sw_thread_index()));
    CHECK(tiled(sw_global_size(), job->grid, job->block, origin));
    CHECK(sw_grid_clusters() * sw_cluster_blocks() == sw_grid_blocks());
    CHECK(sw_warp_size() == job->warp_size && sw_lane_rank() < sw_warp_size());
    CHECK(sw_warp_rank() * sw_warp_size() + sw_lane_rank() == sw_thread_rank());
    CHECK(sw_block_warps() == (sw_block_threads() - 1) / sw_warp_size() + 1 && sw_processor_id() < 4096);
    CHECK(sw_global_rank() < sw_grid_threads());
    CHECK(sw_atomic_add_u32((sw_u32 *)job->memory + sw_global_rank(), 1, SW_RELAXED, SW_DEVICE) == 0);

    /* A block's rank in its cluster is the one that sw_cluster_map() takes. */
    sw_u32 *name = (sw_u32 *)sw_dynamic_shared();
    if (sw_thread_rank() == 0)
        *name = sw_cluster_block_rank();
    sw_cluster_sync();
    for (sw_u32 block = 0; block < sw_cluster_blocks(); block++)
        CHECK(*(sw_u32 *)sw_cluster_map(name, block) == block);
    sw_u64 cycles = sw_clock_cycles();
    sw_cluster_sync();
    CHECK(sw_clock_cycles() > cycles);
}
TEST_KERNEL(identity, identify(job))

/* `group` is every lane whose rank leaves the same remainder by `step` as the caller's. */
SW_FUNCTION void check_group(sw_lanes group, sw_lanes passed, sw_u32 step)
{
    sw_u32 lane = sw_lane_rank(), first = lane % step, last = first + step * (sw_lanes_count(group) - 1);
    sw_lanes twins = 0;
    for (sw_u32 other = lane % 5; other < 64; other += 5)
        twins |= 1ull << other;
    CHECK(sw_lanes_first(group) == first && sw_lanes_rank(group) == lane / step);
    CHECK(sw_warp_ballot(passed, lane % 2) == (group & 0xaaaaaaaaaaaaaaaaull));
    CHECK(sw_warp_shuffle_u32(passed, 10 * lane, last + first - lane) == 10 * (last + first - lane));
    CHECK(sw_warp_shuffle_u64(passed, (sw_u64)lane << 40 | 9, last + sw_warp_size()) ==
          ((sw_u64)last << 40 | 9));
    CHECK(sw_warp_shuffle_f32(passed, 0.5f * (float)lane, last) == 0.5f * (float)last);
    CHECK(sw_warp_shuffle_f64(passed, 0.1 * lane, last) == 0.1 * last);
    CHECK(sw_warp_match_any_u32(passed, lane % 5) == (group & twins));
    CHECK(sw_warp_match_any_u64(passed, (sw_u64)(lane % 5) << 32 | 1) == (group & twins));

    sw_u32 *slots = (sw_u32 *)sw_dynamic_shared() + (sw_thread_rank() - lane);
    slots[lane] = lane + step;
    sw_warp_sync(passed);
    CHECK(slots[last] == last + step);
    sw_warp_sync(passed);
}

/* The block's last warp is partly filled. */
SW_FUNCTION void warps(void)
{
    sw_u32 lane = sw_lane_rank(),
           present = SW_IMPL_MIN(sw_block_threads() - (sw_thread_rank() - lane), sw_warp_size());
    sw_lanes all = SW_ALL_LANES >> (64 - present), third = 0x9249249249249249ull << lane % 3 & all;
    check_group(all, SW_ALL_LANES, 1);
    check_group(third, third, 3);
    sw_lanes active = sw_warp_active();
    CHECK((active >> lane & 1) && !(active & ~all));

    sw_u32 mine = 0;
    for (sw_turns turns = sw_turns_begin(); sw_turns_next(&turns);)
        mine += turns.mine;
    CHECK(mine == 1);
}
TEST_KERNEL(warp_operations, warps())

TEST_CONSTANT sw_u32 constant = 1;

SW_FUNCTION void check_space(const void *p, sw_space space, sw_scope widest)
{
    CHECK(sw_space_of(p) == space && sw_widest_scope(p) == widest);
    CHECK(sw_is_global(p) == (space == SW_SPACE_GLOBAL) && sw_is_local(p) == (space == SW_SPACE_LOCAL));
    CHECK(sw_is_constant(p) == (space == SW_SPACE_CONSTANT) && sw_is_shared(p) == (space == SW_SPACE_SHARED));
    CHECK(sw_is_remote_shared(p) == (space == SW_SPACE_CLUSTER_SHARED));
    CHECK(sw_is_cluster_shared(p) == (space == SW_SPACE_SHARED || space == SW_SPACE_CLUSTER_SHARED));
    CHECK(!sw_scope_mismatch(p, widest) && !sw_scope_mismatch(p, SW_SYSTEM) == (widest == SW_SYSTEM));
}

/* Once where the compiler sees each pointer's origin, and once through memory, where only the hardware does.
 */
SW_FUNCTION void check_space_twice(const test_job *job, const void *p, sw_space space, sw_scope widest)
{
    sw_u64 *hidden = (sw_u64 *)job->memory + sw_global_rank();
    sw_weak_store_u64(hidden, (sw_u64)p);
    check_space(p, space, widest);
    check_space((const void *)sw_weak_load_u64(hidden), space, widest);
}

SW_FUNCTION void spaces(const test_job *job)
{
    sw_u32 local = 0, own = sw_cluster_block_rank(), blocks = sw_cluster_blocks();
    void *shared = sw_dynamic_shared();
    sw_scope reach = blocks > 1 ? SW_CLUSTER : SW_BLOCK;
    check_space_twice(job, job->memory, SW_SPACE_GLOBAL, SW_SYSTEM);
    check_space_twice(job, &local, SW_SPACE_LOCAL, SW_THREAD);
    check_space_twice(job, &constant, SW_BACKEND_CUDA ? SW_SPACE_CONSTANT : SW_SPACE_GLOBAL,
                      SW_BACKEND_CUDA ? SW_DEVICE : SW_SYSTEM);
    check_space_twice(job, shared, SW_SPACE_SHARED, reach);
    check_space_twice(job, sw_cluster_map(shared, own), SW_SPACE_SHARED, reach);
    check_space_twice(job, sw_cluster_map(shared, (own + 1) % blocks),
                      blocks > 1 ? SW_SPACE_CLUSTER_SHARED : SW_SPACE_SHARED, reach);
}
TEST_KERNEL(address_spaces, spaces(job))
