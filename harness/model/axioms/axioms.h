#ifndef SW_MODEL_AXIOMS_AXIOMS_H
#define SW_MODEL_AXIOMS_AXIOMS_H

/* Internal. What a memory model gives the enumerator. */

#include "model/enumerate/execution.h"

/* The kinds of step that explanations are made of. */
typedef enum {
    SW_EDGE_PO,
    SW_EDGE_PO_LOCATION, /* program order between accesses to one address */
    SW_EDGE_AWAITED_BY,
    SW_EDGE_SYNC,
    SW_EDGE_FENCE_ORDER,
    SW_EDGE_API, /* the order that calls of the driver give */
    SW_EDGE_RF,
    SW_EDGE_CO,
    SW_EDGE_FR,
    SW_EDGE_LAST, /* a write to the one that gives the final value */
    SW_EDGE_DEPENDS,
    SW_EDGE_COUNT,
} sw_edge;

/* Sets of them. */
enum {
    SW_VIA_BASE = 1 << SW_EDGE_PO | 1 << SW_EDGE_AWAITED_BY | 1 << SW_EDGE_SYNC | 1 << SW_EDGE_FENCE_ORDER |
                  1 << SW_EDGE_API,
    SW_VIA_COMMUNICATION = 1 << SW_EDGE_RF | 1 << SW_EDGE_CO | 1 << SW_EDGE_FR,
    SW_VIA_ANY = SW_VIA_BASE | SW_VIA_COMMUNICATION,
    SW_VIA_OBSERVED = 1 << SW_EDGE_COUNT, /* the way may start with steps of observation order */
    SW_VIA_STRONG = 2 << SW_EDGE_COUNT,   /* each step is between morally strong operations */
    SW_VIA_WAITS = 4 << SW_EDGE_COUNT,    /* only a wait learns anything from an mbarrier */
};

/* Two events on a forbidden cycle. If they are one, the way out is the whole cycle. */
typedef struct {
    int from, to;
} sw_witness;

typedef struct {
    const char *name, *source, *rule;
    bool (*broken)(const sw_execution *x, sw_witness *witness);
    unsigned out, back; /* the steps that lead from `from` to `to`, and back */
} sw_axiom;

struct sw_model {
    const char *name;
    bool has_races, races_are_undefined, volatile_is_atomic;

    /* Refuse what the model cannot express. May be NULL. */
    sw_status (*admit)(const sw_program *program, sw_diag *diag);

    /* Fill in the parts of the execution that are "fixed by the model", and "derived" other than fr. */
    void (*prepare)(sw_execution *x);
    void (*derive)(sw_execution *x);

    /* The first is the one that makes coherence order follow x->cause. Of several that an execution breaks,
     * an explanation names the earliest. */
    const sw_axiom *axioms;
    int axiom_count;

    /* Every model has this axiom, and thin_air.c enforces it. It has no function. */
    sw_axiom thin_air;
};

enum { SW_WAIVE_COHERENCE = 1, SW_WAIVE_THIN_AIR = 1 << 15 };

extern const sw_model sw_model_ptx, sw_model_cxx, sw_model_sc;

static inline bool sw_witness_at(sw_witness *witness, int from, int to)
{
    *witness = (sw_witness){ from, to };
    return true;
}

/* Whether the relation has a cycle within `among`. */
static inline bool sw_witness_cycle(sw_witness *witness, const sw_set *relation, sw_set among)
{
    int event = sw_relation_cycle(relation, among);
    return event >= 0 && sw_witness_at(witness, event, event);
}

/* Pieces that several models share, in common.c. */

/* Make coherence order total on each cell. */
void sw_pair_all_writes(sw_execution *x);

/* Derive x->observation: reads-from between morally strong operations, through any chain of atomics. */
void sw_derive_observation(sw_execution *x);

/* Derive x->base from the fixed order, x->sync and Fence-SC order. */
void sw_derive_base(sw_execution *x);

/* Broken if a write precedes another in x->cause but not in coherence order. */
bool sw_writes_ignore_cause(const sw_execution *x, sw_witness *witness);

/* Broken if a write that coherence order must relate to an atomic comes between it and its source. */
bool sw_write_splits_atomic(const sw_execution *x, sw_witness *witness);

#endif
