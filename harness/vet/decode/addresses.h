#ifndef SW_VET_ADDRESSES_H
#define SW_VET_ADDRESSES_H

/* The interpreter's address space. Each buffer and variable is a region of its own, in the middle of 64 GiB
 * that nothing else uses, so that a stray index is blamed on the right one. */

#include <stdint.h>

enum {
    SW_REGION_SHARED = 1, /* these three are windows, and hold no bytes */
    SW_REGION_LOCAL,
    SW_REGION_CODE,
    SW_REGION_PARAMETERS,
    SW_REGION_WORKSPACE, /* of a cooperative launch */
    SW_REGION_HEAP,
    SW_FIRST_BUFFER,
    SW_MOST_BUFFERS = 256,
    SW_FIRST_VARIABLE =
        SW_FIRST_BUFFER + SW_MOST_BUFFERS, /* the module's global and constant ones, in order */

    SW_REGION_BITS = 36,
    SW_RANK_SHIFT = 24,       /* a shared address has its block's rank in the cluster from this bit up */
    SW_RESERVED_SHARED = 256, /* from here to the variables is for cooperative groups' own use */
    SW_SHARED_START = 1024,   /* where a block's variables start, as on Hopper */
    SW_MOST_SHARED = 232448,  /* bytes in a block, as on Hopper */
};

static inline uint64_t sw_region_address(uint32_t region)
{
    return (uint64_t)region << SW_REGION_BITS | 1ULL << (SW_REGION_BITS - 1);
}

static inline uint32_t sw_region_of(uint64_t address)
{
    return (uint32_t)(address >> SW_REGION_BITS);
}

#endif
