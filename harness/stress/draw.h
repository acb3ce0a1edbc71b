#ifndef SW_DRAW_H
#define SW_DRAW_H

/* The distributions that stress settings are drawn from. */

#include "base/random.h"

#include <math.h>
#include <stdbool.h>

static inline bool sw_random_chance(sw_random *random, uint32_t percent)
{
    return sw_random_below(random, 100) < percent;
}

static inline double sw_random_fraction(sw_random *random)
{
    return (double)sw_random_below(random, 1 << 24) / (1 << 24);
}

/* Evenly in the logarithm, and half the time rounded to a power of two, which hardware often favours. */
static inline uint32_t sw_random_scale(sw_random *random, uint32_t min, uint32_t max)
{
    double low = log2(min ? min : 1), exponent = low + sw_random_fraction(random) * (log2(max) - low);
    return (uint32_t)lround(exp2(sw_random_chance(random, 50) ? round(exponent) : exponent));
}

#endif
