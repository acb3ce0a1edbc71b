#ifndef SCOPEWISE_ASYNC_H
#define SCOPEWISE_ASYNC_H

/* Asynchronous copies between global and shared memory: small ones on every target, and bulk ones on NVIDIA.
 */

#include <scopewise/mbarrier.h>

/* The instructions take only a constant. Waiting for more groups than asked is safe. */
/* clang-format off */
#define SW_IMPL_WAIT_FOR_GROUPS(wait) switch (pending) {                                                \
    case 0: wait(0); break; case 1: wait(1); break; case 2: wait(2); break; case 3: wait(3); break;     \
    case 4: wait(4); break; case 5: wait(5); break; case 6: wait(6); break; default: wait(7); }
/* clang-format on */

/* ---- Small copies (PTX ISA, "cp.async"). Each is a weak access that no fence or barrier orders: until one
 * of the waits below covers it, no thread may use its destination or change its source. Without
 * SW_HAS_ASYNC_COPY a copy is done at once, so a missing wait does not show there. */

/* Starts a copy of 4, 8 or 16 bytes from global to shared memory, in the caller's open group. Both addresses
 * are multiples of the size. */
SW_FUNCTION void sw_async_copy(void *to, const void *from, sw_u32 bytes)
{
    SW_IMPL_REQUIRE((bytes == 4 || bytes == 8 || bytes == 16) && sw_is_shared(to) && sw_is_global(from) &&
                        ((sw_u64)to | (sw_u64)from) % bytes == 0,
                    "a copy is of 4, 8 or 16 bytes from global to shared memory, aligned to its size.");
#if SW_HAS_ASYNC_COPY
    sw_impl_async_copy(to, from, bytes);
#else
    for (sw_u32 word = 0; word < bytes / 4; word++)
        sw_weak_store_u32((sw_u32 *)to + word, sw_weak_load_u32((const sw_u32 *)from + word));
#endif
}

/* Closes the caller's open group, which may be empty. */
SW_FUNCTION void sw_async_commit(void)
{
#if SW_HAS_ASYNC_COPY
    sw_impl_async_commit();
#endif
}

/* Waits until all but the caller's `pending` latest closed groups are complete and visible to the caller. For
 * other threads to see them, a barrier must follow. */
SW_FUNCTION void sw_async_wait(sw_u32 pending)
{
#if SW_HAS_ASYNC_COPY
    SW_IMPL_WAIT_FOR_GROUPS(sw_impl_async_wait)
#endif
    (void)pending;
}

/* Closes the open group, and waits for them all. */
SW_FUNCTION void sw_async_wait_all(void)
{
    sw_async_commit();
    sw_async_wait(0);
}

/* Keeps the current phase from ending until the caller's earlier copies are complete, and a wait for it then
 * sees them (PTX ISA 9.7.13.15.15). It is no arrival: call it before the caller's own. */
SW_FUNCTION void sw_mbarrier_track_copies(sw_mbarrier *barrier)
{
    SW_IMPL_CHECK_MBARRIER(barrier, SW_BLOCK);
#if SW_HAS_MBARRIER
    sw_impl_async_arrive("", barrier);
#else
    (void)barrier;
    sw_async_wait_all();
#endif
}

/* One arrival, made when the caller's earlier copies are complete. It publishes them to the block, and
 * releases nothing else. */
SW_FUNCTION void sw_mbarrier_arrive_after_copies(sw_mbarrier *barrier)
{
    SW_IMPL_CHECK_MBARRIER(barrier, SW_BLOCK);
#if SW_HAS_MBARRIER
    sw_impl_async_arrive(".noinc", barrier);
#else
    sw_async_wait_all();
    sw_mbarrier_arrive(barrier, SW_CLUSTER); /* other blocks may arrive too */
#endif
}

/* ---- Bulk copies and proxy fences. A bulk copy accesses memory through the async proxy, which barriers and
 * ordinary fences do not order with ordinary accesses (PTX ISA 8.6, "Proxies"). Before a copy reads what a
 * thread wrote, or overwrites what a thread read, call sw_fence_proxy_async(). Waiting for a copy needs no
 * such fence after it.
 *
 * The host pass of a CUDA file declares these calls too, so that kernels parse. There they are errors. */

#define SW_IMPL_CHECK_BULK(shared, global, bytes)                      \
    SW_IMPL_REQUIRE(                                                   \
        sw_is_shared(shared) && sw_is_global(global) &&                \
            ((sw_u64)(shared) | (sw_u64)(global) | (bytes)) % 16 == 0, \
        "a bulk copy is between shared and global memory, with addresses and size multiples of 16.")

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

/* Makes the current phase wait for `bytes` more of copied data, below 2^20 in all (PTX ISA 9.7.13.15.11). It
 * is relaxed, and no arrival: call it before the caller's own. */
SW_FUNCTION void sw_mbarrier_expect(sw_mbarrier *barrier, sw_u32 bytes)
{
    SW_IMPL_DEVICE_ONLY(sw_impl_mbarrier_expect(barrier, bytes));
}

/* The same, with `bytes` that may be 0, and then an arrival, as a release at block scope. */
SW_FUNCTION void sw_mbarrier_arrive_expect(sw_mbarrier *barrier, sw_u32 bytes)
{
    SW_IMPL_DEVICE_ONLY(sw_impl_mbarrier_arrive_expect(barrier, bytes));
}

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

/* Waits until all but the caller's `pending` latest groups are complete. */
SW_FUNCTION void sw_bulk_wait(sw_u32 pending)
{
    SW_IMPL_DEVICE_ONLY(SW_IMPL_WAIT_FOR_GROUPS(sw_impl_bulk_wait));
}

/* Waits only until they have read their sources, which may then be overwritten. */
SW_FUNCTION void sw_bulk_wait_read(sw_u32 pending)
{
    SW_IMPL_DEVICE_ONLY(SW_IMPL_WAIT_FOR_GROUPS(sw_impl_bulk_wait_read));
}
#endif

#if SW_BACKEND_HOST && defined(__CUDACC__)
#pragma GCC diagnostic pop
#endif

#endif
