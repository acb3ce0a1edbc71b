/* Mistakes that the debug mode reports. */
#undef SW_DEBUG
#define SW_DEBUG 1
#include "kernel.h"

SW_FUNCTION void release_local(void)
{
    sw_binary_semaphore semaphore = SW_BINARY_SEMAPHORE_INIT(0);
    sw_binary_semaphore_release(&semaphore, SW_SYSTEM);
}

TEST_KERNEL(local_at_system_scope, release_local())
TEST_KERNEL(shared_at_device_scope,
            sw_atomic_store_u32((sw_u32 *)sw_dynamic_shared(), 1, SW_RELAXED, SW_DEVICE))
TEST_KERNEL(shared_at_cluster_scope,
            sw_atomic_store_u32((sw_u32 *)sw_dynamic_shared(), 1, SW_RELAXED, SW_CLUSTER))
TEST_KERNEL(unlock_of_free_mutex, sw_mutex_unlock((sw_mutex *)job->memory, SW_DEVICE))
TEST_KERNEL(release_of_free_ticket, sw_ticket_lock_release((sw_ticket_lock *)job->memory, SW_DEVICE))
TEST_KERNEL(latch_below_zero, sw_latch_arrive((sw_latch *)job->memory, SW_DEVICE))
TEST_KERNEL(barrier_not_initialised, sw_barrier_arrive((sw_barrier *)job->memory, SW_DEVICE))
TEST_KERNEL(binary_released_twice,
            for (int i = 0; i < 2; i++)
                sw_binary_semaphore_release((sw_binary_semaphore *)job->memory, SW_DEVICE))
TEST_KERNEL(count_overflows, for (int i = 0; i < 2; i++)
                                 sw_semaphore_release_many((sw_semaphore *)job->memory, 1u << 31, SW_DEVICE))
TEST_KERNEL(mbarrier_in_global, sw_mbarrier_init((sw_mbarrier *)job->memory, 1))
TEST_KERNEL(mbarrier_of_no_block, sw_mbarrier_arrive_remote((sw_mbarrier *)sw_dynamic_shared(), 1))
TEST_KERNEL(copy_misaligned, sw_async_copy(sw_dynamic_shared(), job->memory + 4, 8))
TEST_KERNEL(too_many_stages,
            sw_pipeline_init((sw_pipeline *)sw_dynamic_shared(), SW_PIPELINE_MAX_STAGES + 1, 1, 1))
