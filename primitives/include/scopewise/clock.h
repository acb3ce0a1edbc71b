#ifndef SCOPEWISE_CLOCK_H
#define SCOPEWISE_CLOCK_H

#include <scopewise/backend/select.h>

/* Nanoseconds from an arbitrary start that all threads of a device share. It may tick only every microsecond.
 */
SW_FUNCTION sw_u64 sw_clock_ns(void)
{
    return sw_impl_clock_ns();
}

/* The cycle counter of the caller's processor: compare only readings of one thread. It has 64 bits on every
 * target. On gfx11 it is made from sw_clock_ns(), at two cycles a nanosecond. */
SW_FUNCTION sw_u64 sw_clock_cycles(void)
{
    return sw_impl_clock_cycles();
}

/* Let other threads run for roughly `ns`. On the host a short sleep only yields the core.
 */
SW_FUNCTION void sw_sleep_ns(sw_u32 ns)
{
    sw_impl_sleep_ns(ns);
}

/* The shortest hint that the caller is spinning. */
SW_FUNCTION void sw_pause(void)
{
    sw_impl_pause();
}

#endif
