#include "model/explain/cycle.h"

#include "model/enumerate/thin_air.h"

static const struct {
    const char *name, *words;
} edges[SW_EDGE_COUNT] = {
    [SW_EDGE_PO] = { "program order", "comes in program order before" },
    [SW_EDGE_PO_LOCATION] = { "program order", "comes in program order before" },
    [SW_EDGE_AWAITED_BY] = { "awaited by", "is awaited by" },
    [SW_EDGE_SYNC] = { "synchronizes", "synchronizes with" },
    [SW_EDGE_FENCE_ORDER] = { "Fence-SC order", "comes in Fence-SC order before" },
    [SW_EDGE_API] = { "API order", "comes in the order of streams and events before" },
    [SW_EDGE_RF] = { "read by", "is read by" },
    [SW_EDGE_CO] = { "coherence order", "comes in coherence order before" },
    [SW_EDGE_FR] = { "misses", "reads a value older than that of" },
    [SW_EDGE_LAST] = { "loses to", "does not give the final value, which is that of" },
    [SW_EDGE_DEPENDS] = { "decides", "decides the value or the execution of" },
};

const char *sw_edge_name(sw_edge edge)
{
    return edges[edge].name;
}

const char *sw_edge_words(sw_edge edge)
{
    return edges[edge].words;
}

static sw_set dependants(const sw_execution *x, int e)
{
    sw_set found = 0;
    SW_EACH(other, x->unfounded & ~sw_only(e))
        if (sw_has(x->events[other].depends | sw_event_prerequisites(x, other), e))
            found |= sw_only(other);
    return found;
}

sw_set sw_edge_targets(const sw_execution *x, sw_edge edge, int e)
{
    switch (edge) {
    case SW_EDGE_API:
        return x->api_order[e];
    case SW_EDGE_PO:
        if (sw_op_is(x->events[e].instruction->op, SW_ENQUEUES))
            return x->fixed_order[e] & sw_step_events(x, e);
        return x->fixed_order[e] & sw_thread_events(x, x->events[e].thread) & ~sw_below(e + 1);
    case SW_EDGE_PO_LOCATION:
        return x->po[e] & x->same_address_and_proxy[e];
    case SW_EDGE_AWAITED_BY:
        return x->awaited_by[e];
    case SW_EDGE_SYNC:
        return x->sync[e];
    case SW_EDGE_FENCE_ORDER:
        return x->chosen[e] & x->fences;
    case SW_EDGE_RF:
        return x->rf[e];
    case SW_EDGE_CO:
        return sw_coherence_after(x, e);
    case SW_EDGE_FR:
        return x->fr[e];
    case SW_EDGE_LAST:
        return sw_has(x->writes, e) ? x->same_cell[e] & x->last : 0;
    case SW_EDGE_DEPENDS:
    case SW_EDGE_COUNT:
        break;
    }
    return dependants(x, e);
}

/* Append a shortest way of at least one step, if there is one. */
static bool add_way(const sw_execution *x, int from, int to, unsigned via, sw_cycle *out)
{
    sw_step reached_by[SW_MAX_EVENTS];
    sw_set seen = 0;
    int length = 0;
    for (sw_set frontier = sw_only(from); !sw_has(seen, to); length++) {
        sw_set before = seen;
        SW_EACH(edge, via & sw_below(SW_EDGE_COUNT))
            SW_EACH(e, frontier) {
                sw_set usable = via & SW_VIA_STRONG ? x->strong[e] & ~seen : ~seen;
                if (via & SW_VIA_WAITS && edge == SW_EDGE_PO && e != from &&
                    reached_by[e].edge == SW_EDGE_RF && sw_has(x->mbarriers & x->writes, e))
                    continue;
                SW_EACH(next, sw_edge_targets(x, (sw_edge)edge, e) & usable) {
                    reached_by[next] = (sw_step){ e, next, (sw_edge)edge };
                    seen |= sw_only(next);
                }
            }
        frontier = seen & ~before;
        if (!frontier)
            return false;
    }
    for (int i = length - 1, e = to; i >= 0; e = reached_by[e].from, i--)
        out->steps[out->count + i] = reached_by[e];
    out->count += length;
    return true;
}

void sw_cycle_shortest(const sw_execution *x, sw_set starts, unsigned via, sw_cycle *out)
{
    int best = SW_NONE, shortest = SW_MAX_EVENTS + 1;
    SW_EACH(e, starts) {
        out->count = 0;
        if (add_way(x, e, e, via, out) && out->count < shortest) {
            best = e;
            shortest = out->count;
        }
    }
    out->count = 0;
    if (best != SW_NONE)
        add_way(x, best, best, via, out);
}

bool sw_cycle_between(const sw_execution *x, int from, int to, unsigned via, sw_cycle *out)
{
    out->count = 0;
    if (add_way(x, from, to, via, out))
        out->steps[out->count++] = (sw_step){ to, from, SW_EDGE_CO };
    return out->count > 0;
}

void sw_cycle_closed_by(const sw_execution *x, unsigned via, unsigned closing, sw_cycle *out)
{
    sw_step best = { 0 };
    int shortest = SW_MAX_EVENTS + 1;
    SW_EACH(edge, closing)
        SW_EACH(from, x->accesses)
            SW_EACH(to, sw_edge_targets(x, (sw_edge)edge, from) & ~sw_only(from)) {
                out->count = 0;
                if (add_way(x, to, from, via, out) && out->count < shortest) {
                    best = (sw_step){ from, to, (sw_edge)edge };
                    shortest = out->count;
                }
            }
    out->count = 0;
    if (shortest <= SW_MAX_EVENTS && sw_cycle_between(x, best.to, best.from, via, out))
        out->steps[out->count - 1] = best;
}

static bool add_way_out(const sw_execution *x, sw_witness witness, unsigned via, sw_cycle *out)
{
    if (add_way(x, witness.from, witness.to, via, out))
        return true;
    SW_EACH(read, via & SW_VIA_OBSERVED ? x->observation[witness.from] : 0)
        if (sw_has(x->base[read], witness.to))
            return add_way(x, witness.from, read, 1 << SW_EDGE_RF, out) &&
                   add_way(x, read, witness.to, via, out);
    return false;
}

const sw_axiom *sw_cycle_of_violation(const sw_execution *x, sw_cycle *out)
{
    const sw_model *model = x->program->model;
    const sw_axiom *unshown = NULL;
    for (const sw_axiom *axiom = model->axioms; axiom < model->axioms + model->axiom_count; axiom++) {
        sw_witness witness;
        out->count = 0;
        if (!axiom->broken(x, &witness))
            continue;
        if (add_way_out(x, witness, axiom->out, out) &&
            (witness.from == witness.to || add_way(x, witness.to, witness.from, axiom->back, out)))
            return axiom;
        unshown = unshown ? unshown : axiom;
    }
    sw_cycle_shortest(x, x->unfounded, 1 << SW_EDGE_RF | 1 << SW_EDGE_DEPENDS, out);
    return x->unfounded ? &model->thin_air : unshown;
}
