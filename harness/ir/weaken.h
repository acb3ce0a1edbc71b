#ifndef SW_IR_WEAKEN_H
#define SW_IR_WEAKEN_H

/* Single steps that make a test's synchronisation weaker or stronger. They change no register, location or
 * question, so the states of the two tests compare directly. */

#include "ir/test.h"

typedef enum {
    SW_EDIT_ORDER,  /* replace the instruction with one of another order */
    SW_EDIT_SCOPE,  /* likewise scope */
    SW_EDIT_REMOVE, /* a fence; or a barrier, together with the other threads' halves of that meeting */
    SW_EDIT_INSERT, /* a fence, before the instruction at `at` */
} sw_edit_kind;

typedef struct {
    sw_edit_kind kind;
    int thread, at;
    sw_instruction instruction; /* the new one; for a removal, the old */
} sw_edit;

typedef struct {
    sw_edit *edits; /* by thread, then by instruction */
    size_t count;
} sw_edits;

/* Every single step down, in `arena`. Orders go sc, acq_rel, acquire or release, relaxed, and stop there. A
 * fence of any strength may be removed, and so may a barrier. Scopes go sys, gpu, cluster, cta; cluster is
 * passed over unless a cluster has several blocks. A host thread keeps its scopes, which mean nothing to a
 * CPU. */
sw_status sw_test_weakenings(sw_arena *arena, const sw_test *test, sw_edits *out, sw_diag *diag);

/* Every single step up: the reverse of those, other than barriers, and from weak to relaxed. A new fence is
 * fence.acquire.cta, fence.release.cta or, if the test has bulk copies, fence.proxy.async. */
sw_status sw_test_strengthenings(sw_arena *arena, const sw_test *test, sw_edits *out, sw_diag *diag);

/* A changed copy with the same name, as from sw_test_clone. NULL if memory runs out. */
sw_test *sw_edit_apply(sw_arena *arena, const sw_test *test, const sw_edit *edit);

/* The instruction with another order and scope, as far as it takes them. It is no longer volatile, mmio or
 * non-coherent, if that changes it. */
sw_instruction sw_instruction_with(sw_instruction instruction, sw_test_order order, sw_test_scope scope);

/* Whether `strong` gives all the ordering that `weak` does. */
bool sw_order_covers(sw_test_order strong, sw_test_order weak);

/* Whether cluster scope differs from block scope for these threads. */
bool sw_test_has_cluster(const sw_test *test);

#endif
