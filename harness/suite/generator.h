#ifndef SW_SUITE_GENERATOR_H
#define SW_SUITE_GENERATOR_H

/* Internal to suite/: what the generators share. They write a test as text, so that the parser vouches for
 * it. */

#include "base/text.h"
#include "ir/test.h"

enum { SW_GENERATED_THREADS = 4 };

/* Kinds of layout, as bits. */
enum {
    SW_LAYOUT_ACROSS = 1 << 0,  /* a block each */
    SW_LAYOUT_WITHIN = 1 << 1,  /* one block */
    SW_LAYOUT_GROUPED = 1 << 2, /* every other way to share out blocks */
    SW_LAYOUT_SHARED = 1 << 3,  /* one block, shared memory */
    SW_LAYOUT_WARP = 1 << 4,    /* one warp, shared memory */
    SW_LAYOUT_CLUSTER = 1 << 5, /* a block each in one cluster, global and distributed shared memory */
    SW_LAYOUT_HOST = 1 << 6,    /* each thread in turn on the host, mapped memory */
    SW_LAYOUT_BLOCKS = SW_LAYOUT_ACROSS | SW_LAYOUT_WITHIN | SW_LAYOUT_GROUPED,
};

typedef struct {
    unsigned kind;
    char name[16]; /* "across", or "01_2" for P0 and P1 in one block and P2 in another */
    int thread_count;
    int cta[SW_GENERATED_THREADS]; /* SW_NONE for the host */
    sw_place place;
} sw_arrangement;

enum { SW_MOST_ARRANGEMENTS = 24 };

/* The layouts of those kinds. Returns how many. */
size_t sw_arrangements(int thread_count, unsigned kinds, sw_arrangement out[SW_MOST_ARRANGEMENTS]);

/* Whether the scope is worth trying there: cluster scope in a cluster, and system scope alone with the host.
 */
bool sw_arrangement_suits(const sw_arrangement *layout, sw_test_scope scope);

/* Receives each test, which lives in the sink's arena. */
typedef struct {
    sw_arena *arena;
    sw_status (*take)(void *context, const sw_test *test, const char *family);
    void *context;
    sw_diag *diag;
} sw_sink;

/* Start it as { .sink = sink }, use it for any number of tests, and close `text`. */
typedef struct {
    const sw_sink *sink;
    const sw_arrangement *layout;
    const char *family;
    sw_text text;
} sw_sketch;

/* Begin a test named SHAPE-LAYOUT-PLACE-SCOPE-VARIANT. Each letter of `locations` is one. */
void sw_sketch_begin(sw_sketch *sketch, const char *shape, const sw_arrangement *layout, sw_test_scope scope,
                     const char *variant, const char *description, const char *locations);

/* Append an instruction to a thread. */
void sw_sketch_line(sw_sketch *sketch, int thread, const char *format, ...) SW_PRINTF(3, 4);

/* Ask whether `target` exists, and hand the test to the sink. */
sw_status sw_sketch_end(sw_sketch *sketch, const char *target);

/* The generated parts of `standard`, and what `full` adds to them. Tests may repeat up to renaming. */
sw_status sw_generate_cycles(sw_sketch *sketch, bool full);
sw_status sw_generate_patterns(sw_sketch *sketch, bool full);

#endif
