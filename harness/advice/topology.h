#ifndef SW_ADVICE_TOPOLOGY_H
#define SW_ADVICE_TOPOLOGY_H

/* The same program with its threads elsewhere. */

#include "base/text.h"
#include "ir/test.h"

/* The widest distance between two threads. */
typedef enum {
    SW_APART_WARP,
    SW_APART_BLOCK,
    SW_APART_CLUSTER,
    SW_APART_DEVICE,
    SW_APART_HOST,
} sw_apart;

/* "warp", "block", "cluster", "device" or "host". */
const char *sw_apart_name(sw_apart apart);

/* Append where the threads are: "P0 and P1 in block 0; P2 on the host". */
void sw_topology_describe(const sw_test *test, sw_text *out);

/* A copy, as from sw_test_clone, whose threads are that far apart. Threads that share a block stay together
 * if the test has several blocks. For the host, the last thread goes there unless one is there already.
 * Locations stay where they are, so the copy may be ill-formed until sw_topology_share has seen it. NULL if
 * memory runs out. */
sw_test *sw_topology_move(sw_arena *arena, const sw_test *test, sw_apart apart);

/* Put each location of `moved` where the threads that use it have one copy. Unless `all`, leave alone those
 * of which they had separate copies in `original` too. */
void sw_topology_share(sw_test *moved, const sw_test *original, bool all);

#endif
