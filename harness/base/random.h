#ifndef SW_RANDOM_H
#define SW_RANDOM_H

#include <stdint.h>

/* The SplitMix64 generator. Any seed will do: `sw_random random = { seed };`. */
typedef struct {
    uint64_t state;
} sw_random;

static inline uint64_t sw_random_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t sw_random_next(sw_random *random)
{
    random->state += 0x9e3779b97f4a7c15U;
    return sw_random_mix(random->state);
}

/* From 0 to bound - 1; 0 if `bound` is 0. */
static inline uint32_t sw_random_below(sw_random *random, uint32_t bound)
{
    return (uint32_t)(((sw_random_next(random) >> 32) * bound) >> 32);
}

#endif
