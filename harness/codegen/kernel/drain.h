#ifndef SW_KERNEL_DRAIN_H
#define SW_KERNEL_DRAIN_H

/* Waiting for copies that complete on an mbarrier, whatever state the test has left it in.
 *
 * Only the end of a phase shows that copies are complete, and a broken test may never end one. So each thread
 * notes in registers what it did to the mbarrier, and adds that to a shadow of its state after its body. Once
 * all have ended, the shadow says which arrivals and bytes the phase still lacks apart from the copies. The
 * harness supplies those, and waits. */

#include "codegen/kernel/body.h"

/* drain_test.c puts the model's mbarrier in place of these. */
#ifndef sw_drain_expect
#include <scopewise/async.h>

#define SW_DRAIN_PTX(name, mbarrier, count)                                                                  \
    asm volatile("mbarrier." name " [%0], %1;" ::"r"((sw_u32)__cvta_generic_to_shared(mbarrier)), "r"(count) \
                 : "memory")
#define sw_drain_expect(mbarrier, bytes) \
    SW_DRAIN_PTX("expect_tx.relaxed.cta.shared::cta.b64", mbarrier, bytes)
#define sw_drain_complete(mbarrier, bytes) \
    SW_DRAIN_PTX("complete_tx.relaxed.cta.shared::cta.b64", mbarrier, bytes)
#define sw_drain_arrive(mbarrier, count) SW_DRAIN_PTX("arrive.shared::cta.b64 _,", mbarrier, count)
#define sw_drain_has_ended(mbarrier, parity) \
    sw_mbarrier_test_wait((sw_mbarrier *)(mbarrier), parity, SW_BLOCK)
#endif

/* A copy takes microseconds, or milliseconds if it faults on a managed page. */
enum { SW_DRAIN_TICKS = 1 << 27, SW_BLIND_DRAIN_TICKS = 1 << 18 };

/* The shadows of an array of mbarriers follow it. */
SW_FUNCTION sw_mbarrier_shadow *sw_mbarrier_shadows(void *mbarriers, sw_u32 length)
{
    return (sw_mbarrier_shadow *)((sw_u64 *)mbarriers + length);
}

/* `count` is 0 for mbarriers that the test initialises itself. */
SW_FUNCTION void sw_mbarrier_shadow_open(void *mbarriers, sw_u32 length, sw_u32 count)
{
    const sw_mbarrier_shadow fresh = { 0, 0, 0, count, count != 0 };
    for (sw_u32 i = 0; i < length; i++)
        sw_mbarrier_shadows(mbarriers, length)[i] = fresh;
}

SW_FUNCTION void sw_mbarrier_shadow_note(sw_mbarrier_shadow *noted, sw_u32 arrivals, sw_u32 bytes,
                                         sw_u32 copies, sw_u32 count, sw_u32 changes)
{
    noted->arrivals += arrivals;
    noted->bytes += bytes;
    noted->copies += copies;
    noted->count += count;
    noted->changes += changes;
}

SW_FUNCTION void sw_mbarrier_shadow_add_to(sw_u32 *total, sw_u32 amount)
{
    if (amount)
        sw_reduce_add_u32(total, amount, SW_RELAXED, SW_CLUSTER);
}

SW_FUNCTION void sw_mbarrier_shadow_add(void *mbarriers, const sw_mbarrier_shadow *noted, sw_u32 length)
{
    for (sw_u32 i = 0; i < length; i++) {
        sw_mbarrier_shadow *shadow = sw_mbarrier_shadows(mbarriers, length) + i;
        sw_mbarrier_shadow_add_to(&shadow->arrivals, noted[i].arrivals);
        sw_mbarrier_shadow_add_to(&shadow->bytes, noted[i].bytes);
        sw_mbarrier_shadow_add_to(&shadow->copies, noted[i].copies);
        sw_mbarrier_shadow_add_to(&shadow->count, noted[i].count);
        sw_mbarrier_shadow_add_to(&shadow->changes, noted[i].changes);
    }
}

/* Its bound is a time from `start`, and not the instance's, which may have run out. */
SW_FUNCTION void sw_await_phase(sw_instance *in, sw_u64 *mbarrier, sw_u32 parity, sw_u32 start)
{
    while (!sw_drain_has_ended(mbarrier, parity)) {
        if (sw_ticks() - start > SW_DRAIN_TICKS) {
            in->spin_limit = -1;
            return;
        }
    }
}

/* PTX ISA, "Phase Completion of the mbarrier object". The pending bytes are now shadow.bytes and those of the
 * copies in flight, so a surplus first keeps the phase from ending. The arrivals then leave one doubt: after
 * a multiple of the count, either none is pending or a new phase has all. The parity tells which. */
SW_FUNCTION void sw_drain_mbarrier(sw_instance *in, sw_u64 *mbarrier, sw_mbarrier_shadow shadow, sw_u32 start)
{
    bool is_held = (sw_i32)shadow.bytes > 0;
    if (!is_held)
        sw_drain_expect(mbarrier, 1 - shadow.bytes);
    sw_u32 parity = sw_drain_has_ended(mbarrier, 0);
    if (shadow.arrivals / shadow.count % 2 == parity)
        sw_drain_arrive(mbarrier, shadow.count - shadow.arrivals % shadow.count);
    sw_drain_complete(mbarrier, is_held ? shadow.bytes : 1);
    sw_await_phase(in, mbarrier, parity, start);
}

/* After a drop, an inval or a second init the pending count does not follow from the shadow, and one arrival
 * too many is undefined. Such copies get a fixed time. */
SW_FUNCTION void sw_drain_mbarriers(sw_instance *in, sw_u64 *mbarriers, sw_u32 length, sw_u32 start)
{
    SW_ROLLED
    for (sw_u32 i = 0; i < length; i++) {
        sw_mbarrier_shadow shadow = sw_mbarrier_shadows(mbarriers, length)[i];
        if (shadow.copies && shadow.changes == 1 && shadow.count)
            sw_drain_mbarrier(in, mbarriers + i, shadow, start);
        else
            while (shadow.copies && sw_ticks() - start < SW_BLIND_DRAIN_TICKS)
                continue;
    }
}

#endif
