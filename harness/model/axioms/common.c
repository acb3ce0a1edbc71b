/* The relations and axioms that several models have in common. */

#include "model/axioms/axioms.h"

void sw_pair_all_writes(sw_execution *x)
{
    SW_EACH(write, x->writes)
        x->must_pair[write] = x->same_cell[write] & x->writes;
}

void sw_derive_observation(sw_execution *x)
{
    SW_EACH(write, x->writes)
        x->observation[write] = x->rf[write] & x->strong[write];
    SW_EACH(atomic, x->writes & x->reads)
        if (x->observation[atomic])
            SW_EACH(write, sw_preimage(x->observation, x->same_cell[atomic], sw_only(atomic)))
                x->observation[write] |= x->observation[atomic];
}

void sw_derive_base(sw_execution *x)
{
    sw_relation_copy(x->base, x->fixed_order, x->count);
    SW_EACH(release, x->releases)
        sw_relation_extend(x->base, x->count, release, x->sync[release]);
    SW_EACH(fence, x->sc_fences)
        sw_relation_extend(x->base, x->count, fence, x->chosen[fence]);
}

bool sw_writes_ignore_cause(const sw_execution *x, sw_witness *witness)
{
    bool broken = false;
    SW_EACH(write, x->writes)
        SW_EACH(later, x->cause[write] & x->writes & ~x->chosen[write]) {
            broken = sw_witness_at(witness, write, later);
            if (sw_has(x->chosen[later], write) || sw_has(x->last, write))
                return true; /* the pair that shows a cycle */
        }
    return broken;
}

bool sw_write_splits_atomic(const sw_execution *x, sw_witness *witness)
{
    SW_EACH(atomic, x->reads & x->writes)
        SW_EACH(write, x->fr[atomic] & x->must_pair[atomic])
            if (sw_has(x->chosen[write], atomic))
                return sw_witness_at(witness, atomic, write);
    return false;
}
