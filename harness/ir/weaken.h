#ifndef SW_IR_WEAKEN_H
#define SW_IR_WEAKEN_H

/* Single steps that make a test's synchronisation weaker or stronger. They change no register, location or
 * question, so the states of the two tests compare directly. */

#include "ir/test.h"

typedef enum {
    SW_EDIT_ORDER,  /* replace the instruction with one that orders more, or less */
    SW_EDIT_SCOPE,  /* likewise, by its scope */
    SW_EDIT_REMOVE, /* a fence or wait; or a barrier, together with the rest of that meeting */
    SW_EDIT_INSERT, /* before the instruction at `at` */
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

/* Every single step down, in `arena`.
 * - Orders go sc, acq_rel, acquire or release, relaxed, and stop there.
 * - Scopes go sys, gpu, cluster, cta; cluster is passed over unless a cluster has several blocks. A host
 * thread keeps its scopes, which mean nothing to a CPU.
 * - A fence.proxy.async loses a state space. A wait for groups leaves one more pending, or gains .read.
 * - A fence, a barrier or a wait is removed. A test of a phase, or a query, becomes a mov that says it
 * succeeded. */
sw_status sw_test_weakenings(sw_arena *arena, const sw_test *test, sw_edits *out, sw_diag *diag);

/* Every single step up: the reverse of those, other than barriers and waits that can hang; from weak to
 * relaxed; and dropping .nc. What is new is fence.acquire.cta, fence.release.cta or, where the test has a use
 * for it, a proxy fence or a wait for all groups. */
sw_status sw_test_strengthenings(sw_arena *arena, const sw_test *test, sw_edits *out, sw_diag *diag);

/* A changed copy with the same name, as from sw_test_clone. NULL if memory runs out. */
sw_test *sw_edit_apply(sw_arena *arena, const sw_test *test, const sw_edit *edit);

/* What a removal takes out of `thread`, latest first. Returns how many positions it wrote. */
int sw_edit_removals(const sw_test *test, const sw_edit *removal, int thread, int positions[2]);

/* Whether it is a copy that a commit of that kind puts in a group. */
bool sw_joins_group(const sw_instruction *instruction, bool is_bulk);

/* A fence of that row and proxy, at its narrowest scope. */
sw_instruction sw_proxy_fence(sw_op op, sw_proxy proxy);

/* The instruction with another order and scope, as far as it takes them. It is no longer volatile, mmio or
 * non-coherent, if that changes it. */
sw_instruction sw_instruction_with(sw_instruction instruction, sw_test_order order, sw_test_scope scope);

/* Whether `strong` gives all the ordering that `weak` does. */
bool sw_order_covers(sw_test_order strong, sw_test_order weak);

/* Whether cluster scope differs from block scope for these threads. */
bool sw_test_has_cluster(const sw_test *test);

#endif
