/* A user's file: it includes only the one header, and compiles as C, C++, CUDA and HIP. With IMPOSSIBLE
 * defined as a call, it must not. */
#include <scopewise/sync.h>

#if defined(__CUDACC__) || defined(__HIP__) || defined(__CUDA__)
#define KERNEL extern "C" __attribute__((global))
#else
#define KERNEL
#endif

KERNEL void kernel(sw_u32 *p, sw_order variable);
KERNEL void kernel(sw_u32 *p, sw_order variable)
{
    static sw_mutex mutex = SW_MUTEX_INIT;
    static sw_barrier barrier = SW_BARRIER_INIT(64);
    static sw_bridge_mutex bridge = SW_BRIDGE_MUTEX_INIT;
    static sw_grid_barrier grid = SW_GRID_BARRIER_INIT;
    sw_wait_for_prerequisites();
    sw_launch_dependents();
    sw_mutex_lock(&mutex, SW_DEVICE);
    p[1] = sw_atomic_load_u32(p, variable, SW_BLOCK) + sw_lane_rank();
    sw_atomic_store_u32(p, 1, variable, SW_BLOCK);
    sw_mutex_unlock(&mutex, SW_DEVICE);
    sw_barrier_arrive_and_wait(&barrier, SW_DEVICE);
    sw_bridge_mutex_lock(&bridge, SW_THIS_SIDE);
    sw_grid_sync(&grid);
#ifdef IMPOSSIBLE
    IMPOSSIBLE;
#endif
}
