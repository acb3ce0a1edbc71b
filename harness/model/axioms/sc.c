/* Sequential consistency (Lamport, 1979): the threads take turns on one memory. Orders, scopes, proxies and
 * fences mean nothing, and there are no data races. */

#include "model/axioms/axioms.h"

static sw_set next_steps(const sw_execution *x, int e)
{
    sw_set next = x->fixed_order[e] | x->awaited_by[e] | sw_communication_after(x, e);
    return x->split ? sw_image(x->parts, next) : next;
}

static void derive(sw_execution *x)
{
    for (int e = 0; e < x->count; e++)
        x->base[e] = next_steps(x, e);
    sw_relation_close(x->base, sw_below(x->count));
    SW_EACH(e, x->accesses)
        x->cause[e] = x->base[e] & x->same_cell[e];
}

/* Threads that meet at a barrier each precede the other there, so only a cycle through an access counts. */
static bool no_interleaving(const sw_execution *x, sw_witness *witness)
{
    SW_EACH(e, x->accesses)
        if (sw_has(x->base[e], e))
            return sw_witness_at(witness, e, e);
    return false;
}

static const sw_axiom axioms[] = {
    { "Sequential consistency", "Lamport 1979",
      "all accesses happen in one order, which keeps each thread's own", no_interleaving, SW_VIA_ANY, 0 },
};

const sw_model sw_model_sc = {
    .name = "sc",
    .volatile_is_atomic = true,
    .prepare = sw_pair_all_writes,
    .derive = derive,
    .axioms = axioms,
    .axiom_count = SW_COUNT(axioms),
    .thin_air = { .name = "Sequential consistency",
                  .source = "Lamport 1979",
                  .rule = "a value cannot be read before it is written" },
};
