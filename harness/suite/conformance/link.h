#ifndef SW_SUITE_CONFORMANCE_LINK_H
#define SW_SUITE_CONFORMANCE_LINK_H

/* Internal to suite/. A link is one way for a thread to synchronise with another: the code that releases, and
 * the code that acquires. Its instructions stand in for a template's accesses to a flag. */

#include "suite/conformance/distance.h"

enum { SW_LINK_STEPS = 5 };

/* What a link's instructions have for an address and for registers. */
enum { SW_LINK_FLAG = 0 };
enum { SW_LINK_SEEN, SW_LINK_TOKEN, SW_LINK_OTHER };

/* A vector has one operand and one result, which stand for those of each element. */
typedef struct {
    sw_instruction code[SW_LINK_STEPS];
    int count;
} sw_link_side;

typedef struct {
    sw_link_side release, acquire;
    sw_object object; /* of the flag */
    sw_value initial;

    /* SW_LINK_SEEN before the release, and after it. A side that has no such result waits for the release. */
    sw_value unseen, seen;
} sw_link;

/* Two accesses of one shape. One that is relaxed is given a fence that has the order `fence`, or as much of
 * it as its side needs. */
sw_link sw_link_of_accesses(sw_instruction release, sw_instruction acquire, sw_instruction fence);

/* The kinds of memory fence: each order of the row, and membar. False past the last. */
bool sw_fence_kind(int number, sw_test_scope scope, sw_instruction *out);

typedef struct {
    sw_link link;
    sw_distance_kind distance;
} sw_placed_link;

enum { SW_MOST_LINKS = 96 };

/* One link of each kind of synchronisation, at the distances that it is for. Each may acquire repeatedly. */
size_t sw_links_of_each_kind(sw_placed_link out[SW_MOST_LINKS]);

/* Every fence, barrier and mbarrier operation of the instruction table, in each of its orders and scopes. */
size_t sw_links_of_each_row(sw_placed_link out[SW_MOST_LINKS]);

#endif
