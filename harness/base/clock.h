#ifndef SW_CLOCK_H
#define SW_CLOCK_H

#include <time.h>

/* Seconds from an arbitrary start, never going back. */
static inline double sw_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
