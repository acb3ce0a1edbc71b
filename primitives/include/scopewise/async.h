#ifndef SCOPEWISE_ASYNC_H
#define SCOPEWISE_ASYNC_H

/* Bulk copies and proxy fences, on NVIDIA only. A bulk copy accesses memory through the async proxy, which
 * barriers and ordinary fences do not order with ordinary accesses (PTX ISA 8.6, "Proxies"). Before a copy
 * reads what a thread wrote, or overwrites what a thread read, call sw_fence_proxy_async(). Waiting for a
 * copy needs no such fence after it.
 *
 * The host pass of a CUDA file declares these calls too, so that kernels parse. There they are errors. */

#include <scopewise/wait.h>

#if SW_BACKEND_HOST && defined(__CUDACC__)
#define SW_IMPL_DEVICE_ONLY(statement) SW_ON_ERROR(__func__, "this call exists only on NVIDIA devices.")
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#else
#define SW_IMPL_DEVICE_ONLY(statement) statement
#endif

#if SW_HAS_ALIAS_FENCE || (SW_BACKEND_HOST && defined(__CUDACC__))
/* Orders accesses to one location through different virtual addresses. */
SW_FUNCTION void sw_fence_proxy_alias(void)
{
    SW_IMPL_DEVICE_ONLY(sw_impl_fence_alias());
}
#endif

#if SW_HAS_BULK_COPY || (SW_BACKEND_HOST && defined(__CUDACC__))
SW_FUNCTION void sw_fence_proxy_async(void)
{
    SW_IMPL_DEVICE_ONLY(sw_impl_fence_async());
}

/* In the block's own shared memory. A phase ends when its arrivals and its expected bytes have all come. */
typedef struct {
    sw_u64 impl_state;
} sw_mbarrier;

/* Includes the proxy fence that shows the object to copies. A block barrier must follow before others use it.
 */
SW_FUNCTION void sw_mbarrier_init(sw_mbarrier *barrier, sw_u32 arrivals)
{
    SW_IMPL_DEVICE_ONLY(sw_impl_mbarrier_init(barrier, arrivals));
    sw_fence_proxy_async();
}

/* Needed only before a kernel uses the object's memory for something else. */
SW_FUNCTION void sw_mbarrier_destroy(sw_mbarrier *barrier)
{
    SW_IMPL_DEVICE_ONLY(sw_impl_mbarrier_destroy(barrier));
}

/* Arrives, as a release at block scope, and makes this phase wait for `bytes` more of copied data (or 0). */
SW_FUNCTION void sw_mbarrier_arrive_expect(sw_mbarrier *barrier, sw_u32 bytes)
{
    SW_IMPL_DEVICE_ONLY(sw_impl_mbarrier_expect(barrier, bytes));
}

/* Whether the latest phase of this parity has ended; the first is 0. If so, an acquire at block scope. The
 * hardware may wait a short, bounded time. */
SW_FUNCTION bool sw_mbarrier_try_wait(sw_mbarrier *barrier, sw_u32 parity)
{
    sw_u32 done = 0;
    SW_IMPL_DEVICE_ONLY(sw_impl_mbarrier_test_parity(done, barrier, parity & 1));
    return done != 0;
}

/* `ns` may be SW_FOREVER. */
SW_FUNCTION bool sw_mbarrier_wait_for(sw_mbarrier *barrier, sw_u32 parity, sw_u64 ns)
{
    sw_impl_waiter waiter = sw_impl_waiter_make(ns);
    while (!sw_mbarrier_try_wait(barrier, parity))
        if (!sw_impl_waiter_sleep(&waiter, 0))
            return false;
    return true;
}

#define SW_IMPL_CHECK_BULK(shared, global, bytes)                      \
    SW_IMPL_REQUIRE(                                                   \
        sw_is_shared(shared) && sw_is_global(global) &&                \
            ((sw_u64)(shared) | (sw_u64)(global) | (bytes)) % 16 == 0, \
        "a bulk copy is between shared and global memory, with addresses and size multiples of 16.")

/* Starts a copy from global memory that counts its bytes on `barrier`. Addresses and size are multiples
 * of 16. */
SW_FUNCTION void sw_bulk_copy_to_shared(void *to, const void *from, sw_u32 bytes, sw_mbarrier *barrier)
{
    SW_IMPL_CHECK_BULK(to, from, bytes);
    SW_IMPL_DEVICE_ONLY(sw_impl_bulk_to_shared(to, from, bytes, barrier));
}

/* Starts a copy from shared memory, in the caller's open group. Addresses and size are multiples of 16. */
SW_FUNCTION void sw_bulk_copy_to_global(void *to, const void *from, sw_u32 bytes)
{
    SW_IMPL_CHECK_BULK(from, to, bytes);
    SW_IMPL_DEVICE_ONLY(sw_impl_bulk_to_global(to, from, bytes));
}

/* Closes the caller's open group. */
SW_FUNCTION void sw_bulk_commit(void)
{
    SW_IMPL_DEVICE_ONLY(sw_impl_bulk_commit());
}

/* The instruction takes only a constant. Waiting for more groups than asked is safe. */
/* clang-format off */
#define SW_IMPL_BULK_WAIT(wait) switch (pending) {                                                      \
    case 0: wait(0); break; case 1: wait(1); break; case 2: wait(2); break; case 3: wait(3); break;     \
    case 4: wait(4); break; case 5: wait(5); break; case 6: wait(6); break; default: wait(7); }
/* clang-format on */

/* Waits until all but the caller's `pending` latest groups are complete. */
SW_FUNCTION void sw_bulk_wait(sw_u32 pending)
{
    SW_IMPL_DEVICE_ONLY(SW_IMPL_BULK_WAIT(sw_impl_bulk_wait));
}

/* Waits only until they have read their sources, which may then be overwritten. */
SW_FUNCTION void sw_bulk_wait_read(sw_u32 pending)
{
    SW_IMPL_DEVICE_ONLY(SW_IMPL_BULK_WAIT(sw_impl_bulk_wait_read));
}
#endif

#if SW_BACKEND_HOST && defined(__CUDACC__)
#pragma GCC diagnostic pop
#endif

#endif
