/* What the events of an execution read and write, in plain words. */

#include "ir/mbarrier.h"
#include "ir/streams.h"
#include "model/explain/describe.h"

bool sw_event_is_stuck(const sw_execution *x, int e)
{
    int t = x->events[e].thread;
    if (sw_has(x->stuck_events, e))
        return true;
    return x->absent[t] ? e == x->first[t + 1] - 1 : x->events[e].spins && x->events[e].reads;
}

sw_set sw_event_part(const sw_execution *x, int e)
{
    sw_set part = sw_only(e);
    SW_EACH(other, x->events[e].instruction->vector ? 0 : sw_step_events(x, e))
        if (x->events[other].role == x->events[e].role)
            part |= sw_only(other);
    return part;
}

/* The clauses about some events. The first gets `prefix`. */
typedef struct {
    sw_execution *x;
    const char *prefix;
    sw_text *out;
} clauses;

static void start_clause(clauses *c, const char *words)
{
    sw_text_format(c->out, "%s%s", c->prefix, words);
    c->prefix = ", ";
}

static void describe_mbarrier(clauses *c, int e)
{
    sw_execution *x = c->x;
    const sw_event *event = &x->events[e];
    sw_value old = 0, state = 0;
    bool has_old = event->reads && sw_value_of(x, event->loaded, &old);
    if (!sw_value_of(x, event->writes ? event->stored : event->loaded, &state))
        return;
    bool ends_phase =
        has_old && sw_mbarrier_is_valid(old) && sw_mbarrier_is_valid(state) && (old ^ state) & 1;
    start_clause(c, event->writes             ? ends_phase ? "ends the phase, and leaves " : "leaves "
                    : event->acquires_nothing ? "fails, with "
                                              : "succeeds, with ");
    sw_describe_cell(x->test, event, c->out);
    sw_text_put(c->out, " at ");
    sw_describe_value(x->test, event, state, c->out);
    if (!event->writes && x->source[e] >= 0)
        sw_text_format(c->out, " from P%d", x->events[x->source[e]].thread);
}

static void describe_data(clauses *c, int e)
{
    sw_execution *x = c->x;
    const sw_event *event = &x->events[e];
    size_t start = c->out->size;
    sw_value value = 0;
    if (event->reads && sw_value_of(x, event->loaded, &value)) {
        start_clause(c, "reads ");
        sw_describe_value(x->test, event, value, c->out);
        if (x->source[e] >= 0)
            sw_text_format(c->out, " from P%d", x->events[x->source[e]].thread);
        else
            sw_text_put(c->out, " (initial)");
    }
    const sw_instruction *at = event->instruction;
    bool is_plain = at->op == SW_OP_STORE && at->a.reg == SW_NONE && at->address.index == SW_NONE &&
                    sw_step_events(x, e) == sw_only(e);
    if (event->writes && !is_plain && sw_value_of(x, event->stored, &value)) {
        start_clause(c, "writes ");
        sw_describe_value(x->test, event, value, c->out);
    }
    if (c->out->size != start && x->program->cells.is_cut[sw_cell_root(event->cell)] &&
        (at->address.index != SW_NONE || sw_step_events(x, e) != sw_only(e))) {
        sw_text_put(c->out, " at ");
        sw_describe_cell(x->test, event, c->out);
    }
}

void sw_describe_effects(sw_execution *x, sw_set events, const char *prefix, sw_text *out)
{
    clauses c = { x, prefix, out };
    SW_EACH(e, events) {
        const sw_event *event = &x->events[e];
        if (event->strays)
            start_clause(&c, "is outside its array");
        else if (sw_has(x->unstarted_events, e) && e == sw_first(events))
            start_clause(&c, "never starts");
        else if (sw_call_is_query(event->instruction))
            start_clause(&c, event->acquires_nothing ? "fails" : "succeeds");
        else if (event->is_mbarrier)
            describe_mbarrier(&c, e);
        else if (event->cell != SW_NONE)
            describe_data(&c, e);
        if (sw_event_is_stuck(x, e))
            start_clause(&c, event->reads ? "for ever" : "waits for ever");
        else if (sw_has(x->last, e) && x->end == SW_PATH_ENDS)
            start_clause(&c, "final value");
        c.prefix = c.prefix == prefix ? prefix : *prefix == '\n' ? prefix : "; ";
    }
}
