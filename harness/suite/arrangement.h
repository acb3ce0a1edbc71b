#ifndef SW_SUITE_ARRANGEMENT_H
#define SW_SUITE_ARRANGEMENT_H

/* Internal to suite/: the ways to place a generated test's threads and locations. */

#include "ir/test.h"

enum { SW_GENERATED_THREADS = 4 };

/* Kinds of arrangement, as bits. */
enum {
    SW_ARRANGE_ACROSS = 1 << 0,  /* a block each */
    SW_ARRANGE_WITHIN = 1 << 1,  /* one block */
    SW_ARRANGE_GROUPED = 1 << 2, /* every other way to share out blocks */
    SW_ARRANGE_SHARED = 1 << 3,  /* one block, shared memory */
    SW_ARRANGE_WARP = 1 << 4,    /* one warp, shared memory */
    SW_ARRANGE_CLUSTER = 1 << 5, /* a block each in one cluster, global and distributed shared memory */
    SW_ARRANGE_HOST = 1 << 6,    /* each thread in turn on the host, mapped memory */
    SW_ARRANGE_BLOCKS = SW_ARRANGE_ACROSS | SW_ARRANGE_WITHIN | SW_ARRANGE_GROUPED,
};

typedef struct {
    unsigned kind;
    char name[16]; /* "across", or "01_2" for P0 and P1 in one block and P2 in another */
    int thread_count;
    int cta[SW_GENERATED_THREADS]; /* SW_NONE for the host */
    sw_place place;
} sw_arrangement;

enum { SW_MOST_ARRANGEMENTS = 24 };

/* The arrangements of those kinds. Returns how many. */
size_t sw_arrangements(int thread_count, unsigned kinds, sw_arrangement out[SW_MOST_ARRANGEMENTS]);

/* Whether the scope is worth trying there: cluster scope in a cluster, and system scope alone with the host.
 */
bool sw_arrangement_suits(const sw_arrangement *arrangement, sw_test_scope scope);

#endif
