/* The PTX memory consistency model: PTX ISA 9, chapter 8. The numbers are its sections. */

#include "model/axioms/ptx_async.h"

/* 8.8: a release operation, alone or followed by a strong write to its location; or a release fence followed
 * by any strong write, or by an asynchronous operation that makes one. Likewise, mirrored, for acquire, where
 * a reduction is not a read (8.11.1). */
static void find_patterns(sw_execution *x)
{
    sw_set strong_writes = 0, strong_reads = 0, acquires = 0;
    SW_EACH(e, x->accesses | x->fences) {
        const sw_event *event = &x->events[e];
        sw_set self = event->order == SW_ORDER_WEAK ? 0 : sw_only(e);
        strong_writes |= self & x->writes;
        strong_reads |= event->acquires_nothing ? 0 : self & x->reads;
        x->releases |= sw_event_releases(event) ? self : 0;
        acquires |= sw_event_acquires(event) ? self : 0;
    }
    SW_EACH(first, x->releases) {
        sw_set issued =
            x->fixed_order[first] & sw_thread_events(x, x->events[first].thread) & x->async & ~x->mbarriers;
        sw_set later = sw_has(x->fences, first) ? x->po[first] | issued
                                                : x->po[first] & x->same_address_and_proxy[first];
        x->release[first] = (sw_only(first) | later) & strong_writes;
    }
    SW_EACH(read, strong_reads)
        x->acquire[read] =
            (sw_only(read) | (x->po[read] & (x->same_address_and_proxy[read] | x->fences))) & acquires;
}

static void prepare(sw_execution *x)
{
    find_patterns(x);
    /* 8.9.6: coherence order is partial. 8.9.3: so is Fence-SC order. */
    SW_EACH(write, x->writes)
        x->must_pair[write] = x->strong[write] & x->writes;
    SW_EACH(fence, x->sc_fences)
        x->must_pair[fence] = x->strong[fence] & x->sc_fences;
}

static void derive(sw_execution *x)
{
    sw_derive_observation(x); /* 8.9.2 */

    /* 8.9.4: a write of the release pattern precedes a read of the acquire pattern in observation order, and
     * the first operation of the one is morally strong with the last of the other. */
    SW_EACH(first, x->releases)
        x->sync[first] = sw_image(x->acquire, sw_image(x->observation, x->release[first])) & x->strong[first];

    /* 8.9.5, base causality order. */
    if (x->program->has_waits || x->restricted || x->mbarriers)
        sw_derive_partial_base(x);
    else
        sw_derive_base(x);

    sw_relation preserved;
    SW_EACH(from, x->accesses)
        preserved[from] = x->base[from] & x->same_cell[from];
    SW_EACH(from, x->proxied)
        SW_EACH(to, preserved[from])
            if (sw_missing_proxy_fence(x, from, to) != SW_PROXY_GENERIC)
                preserved[from] &= ~sw_only(to);

    /* 8.9.5, causality order. */
    SW_EACH(from, x->accesses)
        x->cause[from] = preserved[from] | sw_image(preserved, x->observation[from]);
}

static bool fence_sc(const sw_execution *x, sw_witness *witness)
{
    SW_EACH(fence, x->sc_fences)
        SW_EACH(later, x->base[fence] & x->must_pair[fence])
            if (sw_has(x->base[later], fence))
                return sw_witness_at(witness, fence, later);
    return false;
}

static bool sc_per_location(const sw_execution *x, sw_witness *witness)
{
    sw_relation order;
    SW_EACH(e, x->accesses)
        order[e] = (x->po[e] & x->same_address_and_proxy[e]) | (sw_communication_after(x, e) & x->strong[e]);
    /* With the parts of an access taken as one, this is single-copy atomicity too (8.10.3). */
    SW_EACH(e, x->split ? x->accesses : 0)
        order[e] = sw_image(x->parts, order[e]);
    return sw_witness_cycle(witness, order, x->accesses);
}

static bool causality(const sw_execution *x, sw_witness *witness)
{
    SW_EACH(read, x->reads) {
        if (x->source[read] >= 0 && sw_has(sw_caused_by_read(x, read), x->source[read]))
            return sw_witness_at(witness, read, x->source[read]);
        SW_EACH(write, x->fr[read])
            if (sw_has(x->cause[write], read))
                return sw_witness_at(witness, write, read);
    }
    return false;
}

static const sw_axiom axioms[] = {
    { "Coherence", "PTX ISA 8.10.1", "writes in causality order are in the same coherence order",
      sw_writes_ignore_cause, SW_VIA_BASE | SW_VIA_OBSERVED, 1 << SW_EDGE_CO | 1 << SW_EDGE_LAST },
    { "Fence-SC", "PTX ISA 8.10.2", "the order of morally strong sc fences cannot contradict causality order",
      fence_sc, SW_VIA_BASE, SW_VIA_BASE },
    { "Atomicity", "PTX ISA 8.10.3",
      "no morally strong write comes between an atomic and the write that it reads", sw_write_splits_atomic,
      1 << SW_EDGE_FR, 1 << SW_EDGE_CO },
    { "Sequential Consistency Per Location", "PTX ISA 8.10.5",
      "morally strong accesses to one location cannot contradict program order", sc_per_location,
      1 << SW_EDGE_PO_LOCATION | SW_VIA_COMMUNICATION | SW_VIA_STRONG, 0 },
    { "Causality", "PTX ISA 8.10.6",
      "a read sees no write that follows it in causality order, and misses none that precedes it", causality,
      SW_VIA_BASE | SW_VIA_OBSERVED, 1 << SW_EDGE_RF | 1 << SW_EDGE_FR },
};

const sw_model sw_model_ptx = {
    .name = "ptx",
    .has_races = true,          /* 8.7.1 */
    .volatile_is_atomic = true, /* 8.4.2 */
    .prepare = prepare,
    .derive = derive,
    .axioms = axioms,
    .axiom_count = SW_COUNT(axioms),
    .thin_air = { .name = "No Thin Air",
                  .source = "PTX ISA 8.10.4",
                  .rule = "a value cannot be the cause of itself" },
};
