#ifndef SW_AUDIT_PROBE_H
#define SW_AUDIT_PROBE_H

/* A probe is a small kernel, and what its source asks of the compiler. Each of its locations lies at its own
 * constant offset from a pointer that the compiler knows nothing of, so the offset in an instruction says
 * which location it is for. Accesses of the probe's own stand before and after the code under audit, so that
 * every fence and every ordered access has something to order. */

#include "audit/code.h"
#include "base/text.h"
#include "codegen/layout.h"

/* One step of the source. With no `kinds` it is a fence, or with no order either, only a place to jump. */
typedef struct {
    const char *text;
    unsigned kinds; /* any of these will do */
    sw_test_order order;
    sw_extent extent;
    long offset;                        /* of an access */
    unsigned bytes;                     /* that must not tear */
    unsigned span;                      /* likewise, but all of a vector; or 0 */
    uint32_t cells;                     /* of a test, that it reads or writes */
    unsigned isas;                      /* those in which it is anything; 0 for all */
    const char *ptx_words, *sass_words; /* a pattern of rules.h that its instruction must match; or NULL */
    unsigned pending;         /* of a wait for copies: one more than the groups that it leaves; or 0 */
    sw_state_space space;     /* of a proxy fence that is for only one */
    bool may_be_unplaced;     /* its instructions may hold the whole address in a register */
    bool is_local, is_remote; /* in the thread's own memory; in another block's */
    unsigned slack;           /* how far past `offset` it may be */
    bool is_add;              /* any addition will do, and nothing else: its offset may be in a register */
    bool returns;             /* only an update that returns a value will do */
    bool is_shared;
    bool is_volatile;
    bool sources_only; /* a wait for copies that only frees their sources */
    bool fills_shared; /* a wait for copies into shared memory */
    bool only_writes;  /* a reduction, which no fence turns into an acquire */
    bool stays;        /* nothing may move across it */
    bool is_frame;     /* one of the probe's own */
    int jump;          /* an op that may follow it, or -1 */
    bool stops;        /* the next op does not follow it */
} sw_source_op;

/* Whether two accesses are certain to share a byte. */
static inline bool sw_ops_overlap(const sw_source_op *a, const sw_source_op *b)
{
    if (a->span && b->span)
        return a->offset < b->offset + b->span && b->offset < a->offset + a->span;
    return a->offset == b->offset;
}

static inline bool sw_op_gives(const sw_source_op *op, sw_test_order order)
{
    return op->order == order || op->order >= SW_ORDER_ACQ_REL;
}

typedef struct sw_probe {
    const char *name;    /* for people */
    const char *source;  /* the kernel's statements */
    const char *skipped; /* why the target cannot express it; then there is nothing but a name */
    sw_source_op *ops;
    int count;
    const sw_layout *layout; /* of its test, or NULL */
    bool is_ptx_only;        /* SASS has no instruction of its own for it */
    bool is_of_test;         /* every access has a known offset, and 0 is none of them */
    struct sw_probe *next;
} sw_probe;

/* A list of probes under construction, for one target. Start it with the first four fields set. */
typedef struct {
    sw_arena *arena;
    sw_backend backend;
    const char *arch;
    sw_lowering via;
    const char *filter; /* a glob over names, or NULL */
    sw_probe *first, *last;
    size_t count;
    bool failed; /* memory ran out */
} sw_probes;

/* Every atomic, fence and primitive of primitives/. Unless `exhaustive`, the less usual atomics take each
 * order, scope and placement, but not in every combination. */
void sw_probes_of_primitives(sw_probes *probes, bool exhaustive);

/* Every operation of the test language, in every order and scope, through probes->via. */
void sw_probes_of_language(sw_probes *probes);

/* One for each of the test's device threads. */
void sw_probes_of_test(sw_probes *probes, const sw_test *test);

/* Whether it needs libcu++'s test for local memory, which changes the code of every atomic in its file. */
static inline bool sw_probe_tests_for_local(const sw_probe *probe)
{
    return probe->layout && probe->layout->local_libcu_atomics;
}

/* The source of `count` probes from `first`, as the kernels sw_probe_0, sw_probe_1 and so on. */
void sw_probes_source(const sw_probe *const *first, size_t count, sw_lowering via, sw_text *out);

/* ---- For those who make probes */

/* The probe of a test's one thread, named as the test is; none if the target cannot express it. */
void sw_probes_of_statement(sw_probes *probes, const sw_test *test);

/* Add a probe of these statements and ops inside the frame, unless the filter leaves it out. */
void sw_probes_add(sw_probes *probes, sw_probe probe);

sw_extent sw_extent_of_scope(sw_test_scope scope);

/* Whether an access of another shape is so near op number `index`, with nothing to order them, that a
 * compiler may join the two or let one pass the other. Their instructions then cannot be told apart. */
bool sw_probe_may_blend(const sw_probe *probe, int index);

/* Whether the target has clusters, so that shared memory reaches past a block. */
bool sw_arch_has_clusters(const char *arch);

#endif
