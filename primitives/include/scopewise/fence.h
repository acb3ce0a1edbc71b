#ifndef SCOPEWISE_FENCE_H
#define SCOPEWISE_FENCE_H

#include <scopewise/backend/select.h>

/* A fence as in C11 7.17.4, towards the threads of `scope`. SW_RELAXED is no fence. Where the target has no
 * one-sided fences (SW_HAS_ONE_SIDED_FENCES), SW_ACQUIRE and SW_RELEASE act as SW_ACQ_REL. */
SW_FUNCTION void sw_fence(sw_order order, sw_scope scope)
{
    sw_impl_fence(order, scope);
}

/* With the default order, seq_cst. */

SW_FUNCTION void sw_fence_block(void)
{
    sw_fence(SW_SEQ_CST, SW_BLOCK);
}

SW_FUNCTION void sw_fence_cluster(void)
{
    sw_fence(SW_SEQ_CST, SW_CLUSTER);
}

SW_FUNCTION void sw_fence_device(void)
{
    sw_fence(SW_SEQ_CST, SW_DEVICE);
}

/* A grid is no scope of the hardware, and may fill the device. */
SW_FUNCTION void sw_fence_grid(void)
{
    sw_fence_device();
}

SW_FUNCTION void sw_fence_system(void)
{
    sw_fence(SW_SEQ_CST, SW_SYSTEM);
}

#endif
