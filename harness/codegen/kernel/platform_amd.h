#ifndef SW_KERNEL_PLATFORM_AMD_H
#define SW_KERNEL_PLATFORM_AMD_H

/* platform.h on AMD, with no HIP header. Compiled and audited; it has not run on AMD hardware. */

#include <scopewise/group.h>
#include <scopewise/warp.h>

#define SW_WAVE sw_warp_size() /* 64 on gfx9, and 32 on RDNA unless the compiler is told otherwise */
#define SW_KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 1024)))
#define SW_ARGUMENT const
#define SW_BLOCK_SHARED __attribute__((shared))

/* Saying which space it is turns flat accesses into global ones, which wait on one counter and not two. */
SW_FUNCTION void *sw_global(sw_u64 address)
{
    return (void *)(__attribute__((address_space(1))) char *)address;
}

#define sw_own_thread() __builtin_amdgcn_workitem_id_x()
#define sw_own_block() __builtin_amdgcn_workgroup_id_x()
#define sw_own_block_threads() ((sw_u32)__builtin_amdgcn_workgroup_size_x())
#define sw_own_grid_blocks() (__builtin_amdgcn_grid_size_x() / sw_own_block_threads())
#define sw_block_barrier() sw_block_sync()
#define sw_lanes_where(vote) sw_warp_ballot(~0ULL, (vote) != 0)
#define sw_any_lane(vote) ((sw_u32)(sw_lanes_where(vote) != 0))

#endif
