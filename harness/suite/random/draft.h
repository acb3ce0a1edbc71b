#ifndef SW_SUITE_RANDOM_DRAFT_H
#define SW_SUITE_RANDOM_DRAFT_H

/* Internal: a random test being written. Every thread takes its part of each protocol in the same order, so
 * none waits for one that waits for it.
 *
 * C does not order arguments or initialisers, so an expression draws at most once: else a seed's test would
 * depend on the compiler. */

#include "base/random.h"
#include "ir/builder.h"

enum { SW_DRAFT_WORDS = 4, SW_DRAFT_BYTES = 4 * SW_DRAFT_WORDS }; /* of an array */

/* What the accesses to an array take its bytes for. */
typedef struct {
    unsigned width;
    sw_number_type type;
    bool is_packed;
} sw_data_format;

typedef struct {
    sw_builder builder;
    sw_random random;
    sw_data_format format; /* one for the whole test, so that few races are mixed-size */
    int names, stores;     /* so far */
    bool has_copied;       /* so later protocols take new arrays: races with a copy have very many states */
    bool exits;            /* so each copy must be waited for */
} sw_draft;

/* draft.c */

static inline unsigned sw_draw(sw_draft *d, size_t bound)
{
    return sw_random_below(&d->random, (uint32_t)bound);
}

static inline bool sw_one_in(sw_draft *d, unsigned times)
{
    return sw_draw(d, times) == 0;
}

/* Whether to make a mistake here. */
static inline bool sw_draft_errs(sw_draft *d)
{
    return sw_one_in(d, 50);
}

/* The number of one of the bits, of which there must be some. */
int sw_draw_bit(sw_draft *d, uint64_t bits);

/* The threads that `scope` includes, as bits. */
unsigned sw_draft_threads(const sw_draft *d, int t, sw_test_scope scope);

/* One of `threads`, and not `t` if there is a choice. */
int sw_draft_other(sw_draft *d, int t, unsigned threads);

/* A row of the instruction table that has all the effects `with` and none of `without`. */
sw_op sw_draft_op(sw_draft *d, unsigned with, unsigned without);

/* With any order and scope that its row permits. `base` is the location of its address, or SW_NONE. */
sw_instruction sw_draft_instruction(sw_draft *d, sw_op op, int base);

void sw_draft_append(sw_draft *d, int t, sw_instruction instruction);
void sw_draft_put(sw_draft *d, int t, sw_op op);

/* These are new. */
int sw_draft_register(sw_draft *d, int t);
int sw_draft_label(sw_draft *d, int t);
int sw_draft_location(sw_draft *d, const char *stem, sw_location like);

/* The placement of something in the shared memory of the thread's block. */
sw_location sw_draft_shared(const sw_draft *d, int t);

/* The test's global array, and the shared one of the thread's block. */
int sw_draft_global(sw_draft *d);
int sw_draft_tile(sw_draft *d, int t);

/* The register that gets `a alu b`. */
int sw_draft_compute(sw_draft *d, int t, sw_alu alu, int a, sw_value b);

void sw_draft_place_label(sw_draft *d, int t, int label);
void sw_draft_branch_if_zero(sw_draft *d, int t, int reg, int label);

/* Append a load or a test of a phase, once or until it gives other than 0. Returns its register. */
int sw_draft_poll(sw_draft *d, int t, sw_instruction poll, bool spins);

/* Perhaps append a fence that can have that order, or a proxy fence. */
void sw_draft_fence(sw_draft *d, int t, sw_test_order order);
void sw_draft_proxy_fence(sw_draft *d, int t);

/* accesses.c */

sw_data_format sw_draft_format(sw_draft *d);
sw_value sw_draft_value(sw_draft *d, sw_data_format format);

/* Make it a reduction that PTX has for the test's format and the location's space. False if there is none. */
bool sw_draft_reduction(sw_draft *d, sw_instruction *update);

void sw_draft_read(sw_draft *d, int t, int array);
void sw_draft_write(sw_draft *d, int t, int array);

/* A read that, in one of several ways, may depend on the register `seen`. */
void sw_draft_read_after(sw_draft *d, int t, int array, int seen);

/* An array that both threads reach. */
int sw_draft_common_array(sw_draft *d, int t, int u);

/* The protocols, in accesses.c, synchronisation.c and copies.c. */
void sw_draft_race(sw_draft *d, int t);
void sw_draft_mixed_sizes(sw_draft *d, int t);
void sw_draft_flag(sw_draft *d, int t);
void sw_draft_barrier(sw_draft *d, int t);
void sw_draft_arrivals(sw_draft *d, int t);
void sw_draft_async_copies(sw_draft *d, int t);
void sw_draft_bulk_load(sw_draft *d, int t);
void sw_draft_bulk_store(sw_draft *d, int t);
void sw_draft_remote_write(sw_draft *d, int t);
void sw_draft_multicast(sw_draft *d, int t);
void sw_draft_tensor_copy(sw_draft *d, int t);

/* Their parts, in synchronisation.c. */

/* `from` sets a new flag, and `to` polls it. Returns the register that it reads into. */
int sw_draft_signal(sw_draft *d, int from, int to);

/* Every thread of the cluster waits for the others. */
void sw_draft_cluster_barrier(sw_draft *d, int t);

/* An mbarrier of the thread's block, which its cluster may use from here on. */
int sw_draft_mbarrier(sw_draft *d, int t, sw_value arrivals);

/* One arrival, which also expects those bytes. */
void sw_draft_expect(sw_draft *d, int t, int mbarrier, uint32_t bytes);

/* Test for the first phase, and read the array. */
void sw_draft_await(sw_draft *d, int t, int mbarrier, int array);

#endif
