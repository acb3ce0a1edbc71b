#ifndef SW_KERNEL_PROLOGUE_H
#define SW_KERNEL_PROLOGUE_H

/* What a role does on its way into its body. All stress happens here, since code between a body's operations
 * would hide reorderings. None of it writes to a test's location or orders anything, and every wait is
 * bounded: it can make a state likelier, never possible. */

#include "codegen/kernel/platform.h"

/* Read cells, so that copies sit in caches and can go stale. Returns 0, but only once the loads are back. */
SW_FUNCTION sw_u32 sw_warm(const sw_launch *launch, sw_u32 role, sw_u32 instance)
{
    const sw_role_plan *own = &sw_settings(launch)->roles[role];
    sw_u32 sum = 0;
    SW_BY_SETTINGS
    for (sw_u32 cell = 0, left = own->warm_near | own->warm_far; SW_CELLS_LEFT(cell, left);
         cell++, left >>= 1) {
        sw_u32 *at = (sw_u32 *)sw_global(sw_strided_address(&launch->cells[cell], instance) & ~3ULL);
        if (own->warm_near >> cell & 1)
            sum += sw_atomic_load_u32(at, SW_RELAXED, SW_BLOCK);
        else if (left & 1)
            sum += sw_atomic_load_u32(at, SW_RELAXED, SW_TEST_REACH);
    }
    return sum & launch->zero;
}

/* The rendezvous is a byte a role in one word. It takes no read-modify-write, so the host can join, and polls
 * with relaxed loads, since an acquire would empty the cache that was just warmed. */
SW_FUNCTION sw_u8 *sw_rendezvous_word(const sw_launch *launch, sw_u32 unit)
{
    return (sw_u8 *)sw_global(launch->rendezvous + (sw_u64)unit * SW_RENDEZVOUS_BYTES);
}

SW_FUNCTION void sw_rendezvous_arrive(const sw_launch *launch, sw_u32 role, sw_u32 unit)
{
    if (sw_settings(launch)->rendezvous_polls)
        ((volatile sw_u8 *)sw_rendezvous_word(launch, unit))[role % 8] = (sw_u8)launch->serial;
}

SW_FUNCTION void sw_rendezvous_wait(const sw_launch *launch, sw_u32 unit)
{
    sw_u64 everyone = (sw_u8)launch->serial * 0x0101010101010101ULL;
    SW_ROLLED
    for (sw_u32 poll = 0; poll < sw_settings(launch)->rendezvous_polls * SW_POLL_SCALE; poll++) {
        sw_u64 here =
            sw_atomic_load_u64((sw_u64 *)sw_rendezvous_word(launch, unit), SW_RELAXED, SW_TEST_REACH);
        if (!((here ^ everyone) & launch->rendezvous_roles))
            break;
        sw_between_polls(poll);
    }
}

/* Wait for the next tick of a clock that the whole device shares: closer than a rendezvous can get. */
SW_FUNCTION void sw_align(const sw_launch *launch)
{
    if (!sw_settings(launch)->align_mask)
        return;
    sw_u32 start = sw_common_time();
    SW_ROLLED
    for (sw_u32 poll = 0; poll < 1024 && !((sw_common_time() ^ start) & ~sw_settings(launch)->align_mask);
         poll++)
        continue;
}

/* Wait until another role's write shows, so that the body starts at that instant. Returns whether it did. */
SW_FUNCTION sw_u32 sw_watch(const sw_launch *launch, sw_u32 role, sw_u32 instance)
{
    sw_u32 cell = sw_settings(launch)->roles[role].watch;
    if (cell == SW_NO_CELL)
        return 1;
    volatile sw_u8 *at = (volatile sw_u8 *)sw_global(sw_strided_address(&launch->cells[cell], instance));
    SW_ROLLED
    for (sw_u32 poll = 0; poll < sw_settings(launch)->watch_polls * SW_POLL_SCALE; poll++) {
        sw_u32 changed = *at != (sw_u8)launch->cell_initial[cell];
        if (sw_settings(launch)->watch_any ? sw_any_lane(changed) : !sw_any_lane(!changed))
            return 1;
    }
    return 0;
}

SW_FUNCTION sw_u32 sw_delay_ticks(const sw_launch *launch, sw_u32 role, sw_u32 unit)
{
    sw_u32 bits = (unit * SW_RUN_ROLES + role + launch->serial * 0x632be5abU) * 0x9e3779b1U;
    bits = (bits ^ bits >> 15) * 0x85ebca6bU;
    return sw_settings(launch)->roles[role].delay +
           (sw_u32)((sw_u64)bits * sw_settings(launch)->roles[role].jitter >> 32);
}

/* `at` is never a test's location, though it may share a line with one. */
SW_FUNCTION void sw_make_noise(sw_u32 kind, sw_u64 address)
{
    sw_u32 *at = (sw_u32 *)sw_global(address), unused = 0;
    if (kind == SW_NOISE_STORE)
        sw_atomic_store_u32(at, 1, SW_RELAXED, SW_DEVICE);
    else if (kind == SW_NOISE_ATOMIC)
        sw_reduce_add_u32(at, 1, SW_RELAXED, SW_DEVICE);
    else /* an assembler may drop any other kind of load that is not used */
        unused = *(volatile sw_u32 *)at;
    (void)unused;
}

/* Fill the queues that the body's first accesses must go through. */
SW_FUNCTION void sw_pre_stress(const sw_launch *launch, sw_u32 role, sw_u32 instance)
{
    const sw_role_plan *own = &sw_settings(launch)->roles[role];
    SW_ROLLED
    for (sw_u32 i = 0; i < own->pre_stress; i++)
        sw_make_noise(own->pre_stress_kind, sw_strided_address(&launch->roles[role].pre_stress_at, instance));
}

/* Say where the instance's role ran. The count in the low bits shows a role that ran twice or never. */
SW_FUNCTION void sw_trace(const sw_launch *launch, sw_u32 role, sw_u32 instance)
{
    if (launch->trace)
        sw_reduce_add_u64((sw_u64 *)sw_global(launch->trace) +
                              (sw_u64)instance * sw_settings(launch)->role_count + role,
                          sw_hardware_position() << SW_TRACE_PLACE | 1, SW_RELAXED, SW_DEVICE);
}

#endif
