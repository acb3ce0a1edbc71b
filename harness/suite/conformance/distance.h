#ifndef SW_SUITE_CONFORMANCE_DISTANCE_H
#define SW_SUITE_CONFORMANCE_DISTANCE_H

/* Internal to suite/: how far apart a template's threads are put, and in which memories its locations. */

#include "ir/test.h"

typedef enum {
    SW_AT_WARP,
    SW_AT_BLOCK,        /* all in shared memory */
    SW_AT_BLOCK_GLOBAL, /* all in global memory */
    SW_AT_BLOCK_DATA,   /* the data in shared memory, and the flags in global */
    SW_AT_BLOCK_FLAG,   /* the reverse */
    SW_AT_CLUSTER,
    SW_AT_CLUSTER_DATA, /* the data in the first block's shared memory */
    SW_AT_CLUSTER_PUSH, /* a flag in the shared memory of the block that acquires it */
    SW_AT_CLUSTER_PULL, /* in that of the block that releases it */
    SW_AT_ACROSS,
    SW_AT_HOST_0, /* that thread is the host's */
    SW_AT_HOST_1,
    SW_AT_HOST_2,
    SW_AT_MANAGED,     /* P0 is the host's, in memory that both can update */
    SW_AT_BLOCK_PAIRS, /* P0 and P1 share a block, and so do P2 and P3 */
    SW_AT_WARP_PAIRS,
    SW_AT_CLUSTER_PAIRS,
} sw_distance_kind;

typedef struct {
    const char *name;

    /* A digit for each thread, or NULL for one each. A block of 'h' is the host. */
    const char *warps, *blocks, *clusters;
    sw_test_scope scope; /* the narrowest that includes every thread */
    sw_place flag, data;
    bool releaser_owns; /* a flag in shared memory */
} sw_distance;

extern const sw_distance sw_distances[];

/* Where a location is, if it is to be in a shared memory that these threads all reach. */
sw_place sw_distance_shared(const sw_distance *distance);

bool sw_distance_has_host(const sw_distance *distance, int thread);

#endif
