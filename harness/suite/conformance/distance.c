#include "suite/conformance/distance.h"

#define GLOBAL SW_PLACE_GLOBAL
#define SHARED SW_PLACE_SHARED
#define REMOTE SW_PLACE_SHARED_OF
#define MAPPED SW_PLACE_MAPPED

/* An H100 keeps a block's accesses to one memory in order. Weak states show there only when the flag and the
 * data are in different memories. */
/* clang-format off */
const sw_distance sw_distances[] = {
    [SW_AT_WARP]          = { "warp",          "0000", "0000", NULL,   SW_SCOPE_CTA,     SHARED, SHARED, false },
    [SW_AT_BLOCK]         = { "block",         NULL,   "0000", NULL,   SW_SCOPE_CTA,     SHARED, SHARED, false },
    [SW_AT_BLOCK_GLOBAL]  = { "block.global",  NULL,   "0000", NULL,   SW_SCOPE_CTA,     GLOBAL, GLOBAL, false },
    [SW_AT_BLOCK_DATA]    = { "block.data",    NULL,   "0000", NULL,   SW_SCOPE_CTA,     GLOBAL, SHARED, false },
    [SW_AT_BLOCK_FLAG]    = { "block.flag",    NULL,   "0000", NULL,   SW_SCOPE_CTA,     SHARED, GLOBAL, false },
    [SW_AT_CLUSTER]       = { "cluster",       NULL,   NULL,   "0000", SW_SCOPE_CLUSTER, GLOBAL, GLOBAL, false },
    [SW_AT_CLUSTER_DATA]  = { "cluster.data",  NULL,   NULL,   "0000", SW_SCOPE_CLUSTER, GLOBAL, REMOTE, false },
    [SW_AT_CLUSTER_PUSH]  = { "cluster.push",  NULL,   NULL,   "0000", SW_SCOPE_CLUSTER, REMOTE, GLOBAL, false },
    [SW_AT_CLUSTER_PULL]  = { "cluster.pull",  NULL,   NULL,   "0000", SW_SCOPE_CLUSTER, REMOTE, GLOBAL, true },
    [SW_AT_ACROSS]        = { "across",        NULL,   NULL,   NULL,   SW_SCOPE_GPU,     GLOBAL, GLOBAL, false },
    [SW_AT_HOST_0]        = { "host0",         NULL,   "h123", NULL,   SW_SCOPE_SYS,     MAPPED, MAPPED, false },
    [SW_AT_HOST_1]        = { "host1",         NULL,   "0h23", NULL,   SW_SCOPE_SYS,     MAPPED, MAPPED, false },
    [SW_AT_HOST_2]        = { "host2",         NULL,   "01h3", NULL,   SW_SCOPE_SYS,     MAPPED, MAPPED, false },
    [SW_AT_MANAGED]       = { "managed",       NULL,   "h123", NULL,   SW_SCOPE_SYS,     SW_PLACE_MANAGED, SW_PLACE_MANAGED, false },
    [SW_AT_BLOCK_PAIRS]   = { "block.pairs",   NULL,   "0011", NULL,   SW_SCOPE_GPU,     GLOBAL, GLOBAL, false },
    [SW_AT_WARP_PAIRS]    = { "warp.pairs",    "0000", "0011", NULL,   SW_SCOPE_GPU,     GLOBAL, GLOBAL, false },
    [SW_AT_CLUSTER_PAIRS] = { "cluster.pairs", NULL,   NULL,   "0011", SW_SCOPE_GPU,     GLOBAL, GLOBAL, false },
};
/* clang-format on */

sw_place sw_distance_shared(const sw_distance *distance)
{
    return distance->scope == SW_SCOPE_CTA ? SHARED : REMOTE;
}

bool sw_distance_has_host(const sw_distance *distance, int thread)
{
    return distance->blocks && distance->blocks[thread] == 'h';
}
