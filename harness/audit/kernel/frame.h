#ifndef SW_AUDIT_FRAME_H
#define SW_AUDIT_FRAME_H

/* What stands around the statements of every probe: see audit/probe.h. None of it is ever run. */

#define SW_TEST_GROUPS 1
#define SW_TEST_BARRIER_IDS 1
#define SW_ON_ERROR(function, message) sw_probe_trap()
#ifdef __HIP__
#define sw_probe_trap() __builtin_trap()
#else
#define sw_probe_trap() __trap()
#endif

#include "audit/kernel/offsets.h"
#include "codegen/kernel/body.h"

#include <scopewise/sync.h>

#undef SW_MEMBER_LANE
#define SW_MEMBER_LANE(in, member) (1ULL << (member))

SW_FUNCTION char *sw_probe_shared(sw_u32 address)
{
#if SW_BACKEND_AMD
    return (char *)(__attribute__((address_space(3))) char *)(sw_u64)address;
#elif SW_BACKEND_CUDA
    asm("" : "+r"(address)); /* as in sw_global */
    return (char *)__cvta_shared_to_generic(address);
#else
    return (char *)(sw_u64)address;
#endif
}

/* Each lane has addresses of its own, or compilers would let one lane act for all. */
#define SW_PROBE(name) SW_KERNEL void name(sw_u64 global_at, sw_u32 shared_at, sw_u32 number)
#define SW_PROBE_START                                                               \
    char *const global = (char *)sw_global(global_at + 2048 * sw_own_thread());      \
    char *const shared = sw_probe_shared(shared_at + 2048 * sw_own_thread());        \
    sw_instance instance = { 0, 0, 0, 0, 0, (sw_i32)number }, *const in = &instance; \
    sw_u64 kept = 0;                                                                 \
    sw_weak_store_u32((sw_u32 *)(global + SW_AT_STORED_BEFORE), 1);                  \
    sw_u32 before = sw_atomic_load_u32((sw_u32 *)(global + SW_AT_LOADED_BEFORE), SW_RELAXED, SW_BLOCK)
#define SW_PROBE_SHARED_BEFORE sw_weak_store_u32((sw_u32 *)(shared + SW_AT_SHARED_BEFORE), 1)
#define SW_PROBE_AFTER                                                        \
    sw_u32 after = sw_weak_load_u32((sw_u32 *)(global + SW_AT_LOADED_AFTER)); \
    sw_atomic_store_u32((sw_u32 *)(global + SW_AT_STORED_AFTER), 1, SW_RELAXED, SW_BLOCK)
#define SW_PROBE_SHARED_AFTER kept += sw_weak_load_u32((sw_u32 *)(shared + SW_AT_SHARED_AFTER))

/* Results are used only now: an earlier use would bring a wait that could stand in for a missing one. */
#define SW_PROBE_END *(sw_u64 *)(global + SW_AT_RESULT) = kept + before + after

SW_FUNCTION sw_barrier_token sw_probe_token(sw_u32 phase, sw_u32 threads)
{
    sw_barrier_token token = { (sw_u64)phase << 32 | threads, 0 };
    return token;
}

SW_FUNCTION void sw_probe_section(void *data)
{
    sw_weak_store_u32((sw_u32 *)data, 1);
}

#endif
