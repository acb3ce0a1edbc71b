/* Scoped C++: C++20, with the changes that libcu++'s "Memory model" page makes for thread scopes. HIP's
 * libhipcxx documents the same ones. The names in brackets are sections of the standard. */

#include "model/axioms/axioms.h"

static const char *inexpressible(const sw_test *test, const sw_instruction *instruction)
{
    sw_op op = instruction->op;
    if (sw_op_is(op, SW_IS_BULK))
        return "bulk copies";
    if (sw_op_is(op, SW_IS_MBARRIER | SW_IS_ASYNC | SW_AWAITS_GROUPS))
        return "mbarriers or asynchronous copies";
    if (sw_op_is(op, SW_IS_RESTRICTED_FENCE | SW_USES_TENSORMAP))
        return "restricted fences or tensor maps";
    if (instruction->flags & SW_FLAG_NON_COHERENT ||
        (sw_op_is_barrier(op) && instruction->order == SW_ORDER_RELAXED))
        return "non-coherent loads or relaxed arrivals";
    if (sw_op_is(op, SW_IS_PROXY_FENCE) || instruction->proxy != SW_PROXY_GENERIC)
        return "proxies";
    if (instruction->address.base != SW_NONE &&
        test->locations[instruction->address.base].alias_of != SW_NONE)
        return "aliases";
    return NULL;
}

static sw_status admit(const sw_program *program, sw_diag *diag)
{
    const sw_test *test = program->test;
    for (const sw_event *access = program->accesses; access < program->accesses + program->access_count;
         access++)
        if (access->size < access->unit_size && access->order != SW_ORDER_WEAK)
            return sw_fail(diag, SW_ERR_UNSUPPORTED,
                           "C++ has no atomics of mixed sizes, which P%d uses: try --model ptx",
                           access->thread);
    for (int t = 0; t < test->thread_count; t++)
        for (int pc = 0; pc < test->threads[t].code_count; pc++) {
            const char *what = inexpressible(test, &test->threads[t].code[pc]);
            if (what)
                return sw_fail(diag, SW_ERR_UNSUPPORTED, "C++ has no %s, which P%d uses: try --model ptx",
                               what, t);
        }
    return SW_OK;
}

/* [atomics.order], [atomics.fences]: a release write, or a release fence before an atomic write; an acquire
 * read, or an atomic read before an acquire fence. A later store of the same thread does not continue a
 * release sequence, and a compare-and-swap that fails releases nothing. */
static void prepare(sw_execution *x)
{
    sw_set atomics = 0, acquires = 0;
    SW_EACH(e, x->accesses | x->fences) {
        const sw_event *event = &x->events[e];
        atomics |= event->order != SW_ORDER_WEAK ? sw_only(e) : 0;
        x->releases |= sw_event_releases(event) ? sw_only(e) & (x->writes | x->fences) : 0;
        acquires |= sw_event_acquires(event) ? sw_only(e) : 0;
    }
    SW_EACH(first, x->releases)
        x->release[first] = (sw_has(x->fences, first) ? x->po[first] : sw_only(first)) & x->writes & atomics;
    SW_EACH(read, x->reads & atomics)
        if (!x->events[read].acquires_nothing)
            x->acquire[read] = (sw_only(read) | (x->po[read] & x->fences)) & acquires;
    sw_pair_all_writes(x); /* [intro.races]: the modification order of an object is total */
}

static void derive(sw_execution *x)
{
    sw_derive_observation(x); /* [intro.races]: a read of the release sequence that a write heads */

    /* libcu++: the fences and the accesses must each have a scope that includes the other thread. */
    SW_EACH(first, x->releases) {
        sw_set reads = 0;
        SW_EACH(write, x->release[first])
            reads |= x->observation[write] & x->strong[write];
        x->sync[first] = sw_image(x->acquire, reads) & x->strong[first];
    }

    sw_derive_base(x); /* [intro.races]: happens before */
    SW_EACH(e, x->accesses)
        x->cause[e] = x->base[e] & x->same_cell[e];
}

/* [atomics.order]: coherence-ordered before. */
static void find_coherence_order(const sw_execution *x, sw_set *order)
{
    sw_relation_clear(order, x->count);
    SW_EACH(e, x->accesses) {
        sw_set next = sw_communication_after(x, e);
        order[e] = next | sw_image(x->rf, next);
    }
}

static bool reads_stale_atomic(const sw_execution *x, sw_witness *witness)
{
    SW_EACH(atomic, x->reads & x->writes)
        if (x->source[atomic] >= 0 && sw_has(x->chosen[atomic], x->source[atomic]))
            return sw_witness_at(witness, atomic, x->source[atomic]);
    return sw_write_splits_atomic(x, witness);
}

static bool read_coherence(const sw_execution *x, sw_witness *witness)
{
    sw_relation order;
    find_coherence_order(x, order);
    SW_EACH(e, x->accesses)
        SW_EACH(later, x->cause[e])
            if (sw_has(order[later], e))
                return sw_witness_at(witness, e, later);
    return false;
}

/* One fence comes first if it happens before the other, or before an access that is coherence-ordered before
 * one that happens before the other. Only fences whose scopes include each other are ordered. */
static bool sc_fence_order(const sw_execution *x, sw_witness *witness)
{
    if (!x->sc_fences)
        return false;
    sw_relation order, before;
    find_coherence_order(x, order);
    SW_EACH(fence, x->sc_fences)
        before[fence] =
            (x->base[fence] | sw_image(x->base, sw_image(order, x->base[fence]))) & x->strong[fence];
    return sw_witness_cycle(witness, before, x->sc_fences);
}

static const sw_axiom axioms[] = {
    { "Write-write coherence", "C++20 [intro.races]",
      "a write that happens before another precedes it in modification order", sw_writes_ignore_cause,
      SW_VIA_BASE, 1 << SW_EDGE_CO },
    { "Atomicity", "C++20 [atomics.order]", "a read-modify-write reads the last value written before its own",
      reads_stale_atomic, 1 << SW_EDGE_FR | 1 << SW_EDGE_CO, 1 << SW_EDGE_CO | 1 << SW_EDGE_RF },
    { "Read coherence", "C++20 [intro.races]",
      "what reads see of one object cannot contradict the order in which accesses happen", read_coherence,
      SW_VIA_BASE, SW_VIA_COMMUNICATION },
    { "Sequentially consistent fences", "C++20 [atomics.order]",
      "seq_cst fences that include each other have one order, which agrees with what is read and written",
      sc_fence_order, SW_VIA_ANY, 0 },
};

const sw_model sw_model_cxx = {
    .name = "cxx",
    .has_races = true,
    .races_are_undefined = true, /* [intro.races] */
    .admit = admit,
    .prepare = prepare,
    .derive = derive,
    .axioms = axioms,
    .axiom_count = SW_COUNT(axioms),
    .thin_air = { .name = "No out-of-thin-air values",
                  .source = "C++20 [atomics.order]",
                  .rule = "a value cannot depend on its own computation" },
};
