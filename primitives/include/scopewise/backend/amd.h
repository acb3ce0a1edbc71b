#ifndef SCOPEWISE_BACKEND_AMD_H
#define SCOPEWISE_BACKEND_AMD_H

/* AMD, through clang's builtins, with no HIP header. Compiled and audited; it has not run on AMD hardware.
 *
 * Accesses are relaxed and fences carry their order. clang 19 gives an ordered __hip_atomic a "one-as" scope,
 * which orders only the address space of its own operand (LLVM AMDGPUUsage, "Memory Scopes"): a flag in
 * shared memory would not guard data in global memory. */

#define SW_HAS_CLUSTERS 0
#define SW_HAS_NAMED_BARRIERS 0
#define SW_HAS_INDEPENDENT_LANES 0
#define SW_HAS_ALIAS_FENCE 0
#define SW_HAS_BULK_COPY 0
#define SW_HAS_ASYNC_COPY 0
#define SW_HAS_MBARRIER 0
#define SW_HAS_DEPENDENT_LAUNCH 0
#define SW_HAS_LOAD_STORE_128 0
#define SW_HAS_EXCHANGE_128 0
#define SW_HAS_ONE_SIDED_FENCES 1
#define SW_IMPL_HAS_CAS_8 0
#define SW_IMPL_HAS_CAS_16 0
#define SW_IMPL_HAS_MATCH 0
#define SW_IMPL_HAS_MBARRIER 0

/* Older compilers leave out the waits of a workgroup release under -mcumode (llvm/llvm-project#161638).
 * Define as 0 to get the compiler's own code. */
#ifndef SW_AMD_CU_MODE_WORKAROUND
#if defined(__AMDGCN_CUMODE__) && __AMDGCN_CUMODE__ && __clang_major__ < 22
#define SW_AMD_CU_MODE_WORKAROUND 1
#else
#define SW_AMD_CU_MODE_WORKAROUND 0
#endif
#endif

/* Compilers delete the wait after a release's write-back when no access is in flight
 * (llvm/llvm-project#178316 for gfx9, in LLVM 22 still; #135340 for gfx12). Define as 0 to get the compiler's
 * own code. */
#ifndef SW_AMD_WRITE_BACK_WORKAROUND
#define SW_AMD_WRITE_BACK_WORKAROUND 1
#endif

/* Compilers turn a relaxed update that changes nothing, such as adding 0, into a load, through which the
 * fence before it releases nothing. Define as 0 to get the compiler's own code. */
#ifndef SW_AMD_IDLE_UPDATE_WORKAROUND
#define SW_AMD_IDLE_UPDATE_WORKAROUND 1
#endif

/* The length of a tick of the constant clock. 10 suits 100 MHz; on a slower clock, time limits last longer.
 */
#ifndef SW_AMD_TICK_NS
#define SW_AMD_TICK_NS 10
#endif

/* ---- Address spaces. Constant memory is global memory, and cannot be told from it. */

SW_FUNCTION bool sw_impl_is_private(const void *p)
{
    return __builtin_amdgcn_is_private(p);
}

SW_FUNCTION sw_space sw_impl_space(const void *p)
{
    if (sw_impl_is_private(p))
        return SW_SPACE_LOCAL;
    return __builtin_amdgcn_is_shared(p) ? SW_SPACE_SHARED : SW_SPACE_GLOBAL;
}

SW_FUNCTION void *sw_impl_dynamic_shared(void)
{
    extern __attribute__((shared)) sw_u128 sw_impl_shared_start[];
    return sw_impl_shared_start;
}

#define sw_impl_cluster_map(p, block) ((void)(block), (void *)(p))

/* ---- Accesses. The builtins take only constant scopes. */

/* clang-format off */
#define SW_IMPL_AMD_SCOPES(result, builtin, ...) do {                                                 \
    if (scope <= SW_BLOCK) result builtin(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);   \
    else if (scope <= SW_DEVICE) result builtin(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
    else result builtin(__VA_ARGS__, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM); } while (0)
#define SW_IMPL_AMD_UPDATE(result, builtin, may_be_idle) do {                                         \
    if (SW_AMD_IDLE_UPDATE_WORKAROUND && __builtin_constant_p(value) && (may_be_idle))                \
        asm("" : "+v"(value));                                                                        \
    SW_IMPL_AMD_SCOPES(result, builtin, p, value); } while (0)
#define SW_IMPL_AMD_WRAPPING(builtin) do {                                                            \
    if (scope <= SW_BLOCK) old = builtin(p, value, __ATOMIC_RELAXED, "workgroup");                    \
    else old = builtin(p, value, __ATOMIC_RELAXED, "agent"); } while (0)

/* PCIe carries only integer add, swap and compare-and-swap. On host memory any other update is lost, or is not
 * atomic against the CPU (ROCm, "Hardware atomics operation support"). So at system scope it is a loop of
 * compare-and-swap, from `seen` to `update`. The first try guesses 0, which costs no more than a load. The
 * builtin compares bits, so a NaN does not loop for ever. */
#define SW_IMPL_AMD_OVER_PCIE(result, T, update, otherwise) do {                                      \
    if (scope <= SW_DEVICE) { otherwise; break; }                                                     \
    T seen = 0;                                                                                       \
    asm("" : "+v"(seen)); /* so that the first try is not peeled off */                               \
    while (!__hip_atomic_compare_exchange_strong(p, &seen, (T)(update), __ATOMIC_RELAXED,             \
                                                 __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM)) {}     \
    result seen; } while (0)
#define SW_IMPL_AMD_FETCH(result, T, update, builtin, may_be_idle) \
    SW_IMPL_AMD_OVER_PCIE(result, T, update, SW_IMPL_AMD_UPDATE(result, builtin, may_be_idle))

/* An atomic of one thread's scope is a plain access that the optimiser keeps. */
#define SW_IMPL_WEAK_LOAD(T)    old = __hip_atomic_load(p, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SINGLETHREAD)
#define SW_IMPL_WEAK_STORE(T)   __hip_atomic_store(p, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SINGLETHREAD)
#define SW_IMPL_LOAD(T)         SW_IMPL_AMD_SCOPES(old =, __hip_atomic_load, p)
#define SW_IMPL_STORE(T)        SW_IMPL_AMD_SCOPES(, __hip_atomic_store, p, value)
#define SW_IMPL_CAS(T)          old = expected; \
                                SW_IMPL_AMD_SCOPES(, __hip_atomic_compare_exchange_strong, p, &old, value, __ATOMIC_RELAXED)
#define SW_IMPL_RMW_EXCHANGE(T) SW_IMPL_AMD_SCOPES(old =, __hip_atomic_exchange, p, value)
#define SW_IMPL_RMW_ADD(T)      SW_IMPL_AMD_UPDATE(old =, __hip_atomic_fetch_add, value == 0)
#define SW_IMPL_RMW_FADD(T)     SW_IMPL_AMD_FETCH(old =, T, seen + value, __hip_atomic_fetch_add, false)
#define SW_IMPL_RMW_AND(T)      SW_IMPL_AMD_FETCH(old =, T, seen & value, __hip_atomic_fetch_and, ~value == 0)
#define SW_IMPL_RMW_OR(T)       SW_IMPL_AMD_FETCH(old =, T, seen | value, __hip_atomic_fetch_or, value == 0)
#define SW_IMPL_RMW_XOR(T)      SW_IMPL_AMD_FETCH(old =, T, seen ^ value, __hip_atomic_fetch_xor, value == 0)
#define SW_IMPL_RMW_MIN(T)      SW_IMPL_AMD_FETCH(old =, T, SW_IMPL_MIN(seen, value), __hip_atomic_fetch_min, true)
#define SW_IMPL_RMW_MAX(T)      SW_IMPL_AMD_FETCH(old =, T, SW_IMPL_MAX(seen, value), __hip_atomic_fetch_max, true)
#define SW_IMPL_RMW_INC(T)      SW_IMPL_AMD_OVER_PCIE(old =, T, SW_IMPL_INC(seen, value), \
                                                      SW_IMPL_AMD_WRAPPING(__builtin_amdgcn_atomic_inc32))
#define SW_IMPL_RMW_DEC(T)      SW_IMPL_AMD_OVER_PCIE(old =, T, SW_IMPL_DEC(seen, value), \
                                                      SW_IMPL_AMD_WRAPPING(__builtin_amdgcn_atomic_dec32))
#define SW_IMPL_REDUCE_ADD(T)   SW_IMPL_AMD_UPDATE(, __hip_atomic_fetch_add, value == 0)
#define SW_IMPL_REDUCE_FADD(T)  SW_IMPL_AMD_FETCH((void), T, seen + value, __hip_atomic_fetch_add, false)
#define SW_IMPL_REDUCE_AND(T)   SW_IMPL_AMD_FETCH((void), T, seen & value, __hip_atomic_fetch_and, ~value == 0)
#define SW_IMPL_REDUCE_OR(T)    SW_IMPL_AMD_FETCH((void), T, seen | value, __hip_atomic_fetch_or, value == 0)
#define SW_IMPL_REDUCE_XOR(T)   SW_IMPL_AMD_FETCH((void), T, seen ^ value, __hip_atomic_fetch_xor, value == 0)
#define SW_IMPL_REDUCE_MIN(T)   SW_IMPL_AMD_FETCH((void), T, SW_IMPL_MIN(seen, value), __hip_atomic_fetch_min, true)
#define SW_IMPL_REDUCE_MAX(T)   SW_IMPL_AMD_FETCH((void), T, SW_IMPL_MAX(seen, value), __hip_atomic_fetch_max, true)

/* ---- Fences. The builtin takes only a constant order. */

#define SW_IMPL_AMD_FENCE(where) do {                                                                 \
    if (order == SW_ACQUIRE) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, where);                         \
    else if (order == SW_RELEASE) __builtin_amdgcn_fence(__ATOMIC_RELEASE, where);                    \
    else if (order == SW_ACQ_REL) __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, where);                    \
    else if (order == SW_SEQ_CST) __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, where); } while (0)
/* clang-format on */

/* What a workgroup release waits for in workgroup-processor mode (AMDGPUUsage, "Memory Model GFX10-GFX11" and
 * "Memory Model GFX12"). In assembly, because the compiler deletes waits that it thinks needless. */
SW_FUNCTION void sw_impl_wait_for_vector_memory(void)
{
#if defined(__GFX10__) || defined(__GFX11__)
    asm volatile("s_waitcnt vmcnt(0)\n\ts_waitcnt_vscnt null, 0x0" ::: "memory");
#elif defined(__GFX12__)
    asm volatile("s_wait_bvhcnt 0x0\n\ts_wait_samplecnt 0x0\n\ts_wait_storecnt 0x0\n\ts_wait_loadcnt 0x0" ::
                     : "memory");
#endif
}

SW_FUNCTION void sw_impl_wait_for_write_back(sw_scope scope)
{
#if defined(__gfx90a__)
    if (scope == SW_SYSTEM)
        asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#elif defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
    if (scope > SW_BLOCK)
        asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#elif defined(__GFX12__) && __clang_major__ < 21
    if (scope == SW_SYSTEM)
        asm volatile("s_wait_storecnt 0x0" ::: "memory");
#endif
    (void)scope;
}

SW_FUNCTION void sw_impl_fence(sw_order order, sw_scope scope)
{
    if (scope <= SW_BLOCK) {
        if (SW_AMD_CU_MODE_WORKAROUND && sw_impl_releases(order))
            sw_impl_wait_for_vector_memory();
        SW_IMPL_AMD_FENCE("workgroup");
    } else if (scope <= SW_DEVICE) {
        SW_IMPL_AMD_FENCE("agent");
    } else {
        SW_IMPL_AMD_FENCE("");
    }
    if (SW_AMD_WRITE_BACK_WORKAROUND && sw_impl_releases(order))
        sw_impl_wait_for_write_back(scope);
}

SW_FUNCTION void sw_impl_order_before(sw_order order, sw_scope scope)
{
    if (sw_impl_releases(order))
        sw_impl_fence(order == SW_SEQ_CST ? SW_SEQ_CST : SW_RELEASE, scope);
}

SW_FUNCTION void sw_impl_order_after(sw_order order, sw_scope scope)
{
    if (sw_impl_acquires(order))
        sw_impl_fence(SW_ACQUIRE, scope);
}

/* ---- Identity and time */

#define SW_IMPL_DIM3(x, y, z) sw_dim3_make((sw_u32)x(), (sw_u32)y(), (sw_u32)z())
#define sw_impl_thread_index()                                                   \
    SW_IMPL_DIM3(__builtin_amdgcn_workitem_id_x, __builtin_amdgcn_workitem_id_y, \
                 __builtin_amdgcn_workitem_id_z)
#define sw_impl_block_index()                                                      \
    SW_IMPL_DIM3(__builtin_amdgcn_workgroup_id_x, __builtin_amdgcn_workgroup_id_y, \
                 __builtin_amdgcn_workgroup_id_z)
#define sw_impl_block_size()                                                           \
    SW_IMPL_DIM3(__builtin_amdgcn_workgroup_size_x, __builtin_amdgcn_workgroup_size_y, \
                 __builtin_amdgcn_workgroup_size_z)
#define sw_impl_cluster_size() sw_dim3_make(1, 1, 1)
#define sw_impl_lane_index() __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0))

#if __has_builtin(__builtin_amdgcn_wavefrontsize)
#define sw_impl_warp_size() __builtin_amdgcn_wavefrontsize()
#else
#define sw_impl_warp_size() ((sw_u32)__AMDGCN_WAVEFRONT_SIZE)
#endif

/* The dispatch packet counts threads, not blocks. */
SW_FUNCTION sw_dim3 sw_impl_grid_size(void)
{
    sw_dim3 block = sw_impl_block_size();
    return sw_dim3_make(__builtin_amdgcn_grid_size_x() / block.x, __builtin_amdgcn_grid_size_y() / block.y,
                        __builtin_amdgcn_grid_size_z() / block.z);
}

/* The fields of the hardware id that place a compute unit, or a workgroup processor, within its die. The
 * operand is (width - 1) << 11 | offset << 6 | register. */
SW_FUNCTION sw_u32 sw_impl_processor_index(void)
{
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
    return __builtin_amdgcn_s_getreg(10 << 11 | 10 << 6 | 23); /* HW_ID1 */
#else
    return __builtin_amdgcn_s_getreg(7 << 11 | 8 << 6 | 4); /* HW_ID */
#endif
}

/* The runtime sets hidden_multigrid_sync_arg, at byte 88 from code object 5 (ROCm 6), for cooperative
 * launches only. The device library's __ockl_grid_is_valid() makes the same test. */
SW_FUNCTION bool sw_impl_grid_is_resident(void)
{
    return ((const sw_u64 *)__builtin_amdgcn_implicitarg_ptr())[11] != 0;
}

SW_FUNCTION sw_u64 sw_impl_clock_ns(void)
{
#if defined(__GFX11__) || defined(__GFX12__)
    return (sw_u64)__builtin_amdgcn_s_sendmsg_rtnl(0x83) * SW_AMD_TICK_NS; /* MSG_RTN_GET_REALTIME */
#else
    return (sw_u64)__builtin_amdgcn_s_memrealtime() * SW_AMD_TICK_NS;
#endif
}

/* The cycle register of gfx10.3 and gfx11, which a compiler may choose for __builtin_readcyclecounter(), has
 * 20 bits: it wraps in under a millisecond. gfx11 has no other, so there a cycle is half a nanosecond. */
#if defined(__GFX11__)
#define sw_impl_clock_cycles() (2 * sw_impl_clock_ns())
#elif defined(__GFX10__)
#define sw_impl_clock_cycles() ((sw_u64)__builtin_amdgcn_s_memtime())
#else
#define sw_impl_clock_cycles() ((sw_u64)__builtin_readcyclecounter())
#endif

/* s_sleep N lasts about 64 N cycles. */
SW_FUNCTION void sw_impl_sleep_ns(sw_u32 ns)
{
    for (sw_u32 steps = ns / 64; steps > 0; steps--)
        __builtin_amdgcn_s_sleep(2);
}

#define sw_impl_pause() __builtin_amdgcn_s_sleep(1)
#define sw_impl_in_kernel() true
#define sw_impl_loses_updates(p) ((void)(p), false) /* only the host can ask the runtime */

/* It prints nothing. printf is a call to the host, and on a machine without PCIe atomics HIP may refuse to
 * launch any kernel that can reach one. */
SW_FUNCTION void sw_impl_stop(const char *function, const char *message)
{
    (void)function;
    (void)message;
    __builtin_trap();
}

/* ---- Waves. Their lanes run in lock step, so those of a mask are all here already. */

#define sw_impl_count_lanes(lanes) ((sw_u32)__builtin_popcountll(lanes))
#define sw_impl_first_lane(lanes) ((sw_u32)__builtin_ctzll(lanes))

/* Before clang 19 only the builtin of the wave's own width compiles. Later ones drop the macro that gives it.
 */
#if __clang_major__ >= 19
#define SW_IMPL_AMD_BALLOT __builtin_amdgcn_ballot_w64
#elif __AMDGCN_WAVEFRONT_SIZE == 64
#define SW_IMPL_AMD_BALLOT __builtin_amdgcn_ballot_w64
#else
#define SW_IMPL_AMD_BALLOT __builtin_amdgcn_ballot_w32
#endif

SW_FUNCTION sw_lanes sw_impl_ballot(sw_lanes lanes, bool vote)
{
    return SW_IMPL_AMD_BALLOT(vote) & lanes;
}

#define sw_impl_active_lanes() sw_impl_ballot(~0ull, true)

SW_FUNCTION void sw_impl_warp_sync(sw_lanes lanes)
{
    (void)lanes;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/* On RDNA in 64-lane mode ds_bpermute stays inside each half of the wave, so there each source is read in
 * turn.
 */
SW_FUNCTION sw_u32 sw_impl_shuffle(sw_lanes lanes, sw_u32 value, sw_u32 from)
{
    (void)lanes;
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
    if (sw_impl_warp_size() == 64) {
        sw_u32 result = value;
        for (sw_lanes left = sw_impl_active_lanes(); left; left &= left - 1) {
            sw_u32 lane = sw_impl_first_lane(left);
            sw_u32 read = (sw_u32)__builtin_amdgcn_readlane((int)value, (int)lane);
            result = lane == from % 64 ? read : result;
        }
        return result;
    }
#endif
    return (sw_u32)__builtin_amdgcn_ds_bpermute((int)(from % sw_impl_warp_size() * 4), (int)value);
}

/* ---- Barriers. s_barrier alone orders no memory. */

SW_FUNCTION void sw_impl_block_sync(void)
{
    sw_impl_fence(SW_RELEASE, SW_BLOCK);
    __builtin_amdgcn_s_barrier();
    sw_impl_fence(SW_ACQUIRE, SW_BLOCK);
}

SW_FUNCTION bool sw_impl_block_sync_any(bool vote)
{
    static __attribute__((shared)) sw_u32 any;
    __hip_atomic_store(&any, 0u, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
    sw_impl_block_sync();
    if (vote)
        __hip_atomic_store(&any, 1u, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
    sw_impl_block_sync();
    vote = __hip_atomic_load(&any, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP) != 0;
    sw_impl_block_sync();
    return vote;
}

#endif
