/* Judges a partial execution. Before the axioms are asked, it adds each order whose opposite they would
 * forbid, which spares the search nearly all of its guesses. */

#include "model/axioms/axioms.h"

typedef struct {
    sw_execution *x;
    bool changed, contradicted;
} inference;

static void derive_from_reads(sw_execution *x)
{
    SW_EACH(read, x->reads) {
        int source = x->source[read];
        sw_set after = source == SW_INITIAL ? x->same_cell[read] & x->writes : 0;
        x->fr[read] = source >= 0 ? x->chosen[source] & ~sw_only(read) : after;
    }
}

static void order_writes(inference *found, int write, sw_set later)
{
    sw_execution *x = found->x;
    if (!(later & ~x->chosen[write]))
        return;
    sw_relation_extend(x->chosen, x->count, write, later);
    found->changed = true;
    found->contradicted |= sw_has(x->chosen[write], write);
}

/* A write that the read must see is not after its source. An atomic directly follows its source. */
static void infer_from_read(inference *found, int read)
{
    sw_execution *x = found->x;
    int source = x->source[read];
    bool is_atomic = sw_has(x->writes, read);
    if (is_atomic)
        order_writes(found, read, x->fr[read] & x->must_pair[read]);
    if (source < 0)
        return;
    sw_set rivals = x->must_pair[source] & ~sw_only(read);
    sw_set earlier = sw_preimage(x->cause, rivals, sw_only(read));
    if (is_atomic) {
        order_writes(found, source, x->must_pair[source] & sw_only(read));
        earlier |= sw_preimage(x->chosen, rivals & x->must_pair[read], sw_only(read));
    }
    SW_EACH(write, earlier)
        order_writes(found, write, sw_only(source));
}

/* Communication cannot go against causality order, so a fence before its start precedes one after its end. */
static void infer_from_fence(inference *found, int fence)
{
    sw_execution *x = found->x;
    sw_set open = x->must_pair[fence] & ~x->base[fence], reached = 0;
    if (!open)
        return;
    SW_EACH(access, x->base[fence] & x->accesses & ~x->proxied)
        reached |= sw_communication_after(x, access);
    open &= sw_image(x->base, reached);
    found->changed |= open != 0;
    x->chosen[fence] |= open;
}

static void infer(inference *found, unsigned waived)
{
    sw_execution *x = found->x;
    if (!(waived & SW_WAIVE_COHERENCE))
        SW_EACH(write, x->writes)
            order_writes(found, write, x->cause[write] & x->writes);
    if (waived & ~(unsigned)SW_WAIVE_THIN_AIR)
        return;
    SW_EACH(read, x->reads)
        infer_from_read(found, read);
    SW_EACH(fence, x->sc_fences)
        infer_from_fence(found, fence);
}

bool sw_execution_judge(sw_execution *x, unsigned waived)
{
    const sw_model *model = x->program->model;
    for (inference found = { x, true, false }; found.changed;) {
        x->program->work -= 40 + x->count * (int64_t)(10 + x->count / 2);
        found.changed = false;
        derive_from_reads(x);
        model->derive(x);
        infer(&found, waived);
        if (found.contradicted || sw_image(x->chosen, x->last))
            return false;
    }
    sw_witness witness;
    for (int i = 0; i < model->axiom_count; i++)
        if (!(waived >> i & 1) && model->axioms[i].broken(x, &witness))
            return false;
    return true;
}
