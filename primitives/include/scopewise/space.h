#ifndef SCOPEWISE_SPACE_H
#define SCOPEWISE_SPACE_H

/* Where an object is, and so which threads can share it. Scope says how far an operation's ordering reaches;
 * placement says who has the same object. No scope makes two copies one. */

#include <scopewise/backend/select.h>

/* The narrowest space that holds `p`. On the host, outside sw_host_launch(), everything is global. */
SW_FUNCTION sw_space sw_space_of(const void *p)
{
    return sw_impl_space(p);
}

SW_FUNCTION bool sw_is_global(const void *p)
{
    return sw_space_of(p) == SW_SPACE_GLOBAL;
}

/* In the caller's own block's shared memory. */
SW_FUNCTION bool sw_is_shared(const void *p)
{
    return sw_space_of(p) == SW_SPACE_SHARED;
}

/* In the shared memory of another block of the caller's cluster. */
SW_FUNCTION bool sw_is_remote_shared(const void *p)
{
    return sw_space_of(p) == SW_SPACE_CLUSTER_SHARED;
}

/* In either of those. Where there are no clusters, a block is its own cluster. */
SW_FUNCTION bool sw_is_cluster_shared(const void *p)
{
    return sw_is_shared(p) || sw_is_remote_shared(p);
}

SW_FUNCTION bool sw_is_local(const void *p)
{
    return sw_space_of(p) == SW_SPACE_LOCAL;
}

/* Never true on AMD or the host, where constants are in global memory. */
SW_FUNCTION bool sw_is_constant(const void *p)
{
    return sw_space_of(p) == SW_SPACE_CONSTANT;
}

/* The widest set of threads that can share the object at `p`. For global memory that is SW_SYSTEM: a kernel
 * cannot tell whether the host or another device has mapped it. */
SW_FUNCTION sw_scope sw_widest_scope(const void *p)
{
    if (sw_is_local(p))
        return SW_THREAD;
    if (sw_is_cluster_shared(p))
        return sw_impl_volume(sw_impl_cluster_size()) > 1 ? SW_CLUSTER : SW_BLOCK;
    return sw_is_constant(p) ? SW_DEVICE : SW_SYSTEM;
}

/* A sentence that says why `scope` is wider than the object's placement, or a null pointer if it is not. */
SW_FUNCTION const char *sw_scope_mismatch(const void *p, sw_scope scope)
{
    sw_scope widest = sw_widest_scope(p);
    if (scope <= widest || (scope == SW_CLUSTER && widest == SW_BLOCK)) /* a cluster of one block */
        return 0;
    if (widest == SW_THREAD)
        return "the object is a local variable, so each thread has a copy of its own and no scope makes it "
               "synchronise with another. Move it to shared or global memory.";
    if (widest == SW_DEVICE)
        return "the object is in constant memory, so each device has a copy of its own, but the scope is the "
               "system. Use SW_DEVICE.";
    return "the object is in shared memory, so each block has a copy of its own that only its cluster can "
           "reach, "
           "but the scope is wider. Narrow the scope, or move the object to global memory.";
}

/* The block's shared memory whose size was given at launch, aligned to 16 bytes. */
SW_FUNCTION void *sw_dynamic_shared(void)
{
    return sw_impl_dynamic_shared();
}

/* `p` is in the caller's shared memory. Returns the same object of the block whose sw_cluster_block_rank() is
 * `block`. That block must have started, and not ended, while the pointer is used: sw_cluster_sync() shows
 * it. */
SW_FUNCTION void *sw_cluster_map(const void *p, sw_u32 block)
{
    return sw_impl_cluster_map(p, block);
}

#if SW_DEBUG
#define SW_IMPL_REQUIRE(condition, message) ((condition) ? (void)0 : (void)(SW_ON_ERROR(__func__, message)))
#define SW_IMPL_CHECK_PLACEMENT(p, scope) \
    SW_IMPL_REQUIRE(!sw_scope_mismatch(p, scope), sw_scope_mismatch(p, scope))
#else
#define SW_IMPL_REQUIRE(condition, message) ((void)0)
#define SW_IMPL_CHECK_PLACEMENT(p, scope) ((void)0)
#endif

/* For objects built on read-modify-writes. The host refuses in every build, rather than lose a count. */
#define SW_IMPL_CHECK_OBJECT(p, scope)                                                                   \
    do {                                                                                                 \
        SW_IMPL_CHECK_PLACEMENT(p, scope);                                                               \
        if ((scope) == SW_SYSTEM && sw_impl_loses_updates(p))                                            \
            SW_ON_ERROR(__func__,                                                                        \
                        "the device has no native host atomics for this memory, so an object "           \
                        "that both sides update would lose counts. Use sw_handoff or sw_bridge_mutex."); \
    } while (0)

#endif
