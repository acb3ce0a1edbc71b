#include "model/enumerate/thin_air.h"

#include "model/enumerate/dependencies.h"

sw_set sw_event_prerequisites(const sw_execution *x, int e)
{
    if (!x->program->has_waits)
        return 0;
    sw_set earlier = sw_thread_events(x, x->events[e].thread) & sw_below(e);
    sw_set gates = sw_preimage(x->fixed_order, x->gates & ~(earlier & ~x->async), sw_only(e));
    return sw_preimage(x->awaited_by, sw_below(x->count) & ~x->reads, earlier) |
           sw_preimage(x->rf, gates ? x->writes : 0, gates);
}

static sw_set founded_reads(const sw_execution *x, sw_set pending)
{
    return x->reads & ~sw_image(x->rf, pending);
}

static void pin(sw_execution *x, int e, sw_value value)
{
    if (!sw_has(x->writes, e))
        return;
    x->pinned |= sw_only(e);
    x->pins[e] = value;
    x->stamp++;
}

/* Take out of `pending` the events whose text makes them depend only on what is already founded. */
static sw_set found_plainly(const sw_execution *x, sw_set pending)
{
    for (sw_set before = 0; pending != before;) {
        before = pending;
        sw_set known = founded_reads(x, pending);
        SW_EACH(e, pending)
            if (!(x->events[e].depends & ~known) && !(sw_event_prerequisites(x, e) & pending)) {
                pending &= ~sw_only(e);
                known |= x->rf[e];
            }
    }
    return pending;
}

/* An event of `pending` whose remaining dependencies cannot really change it, or SW_NONE. */
static int found_by_probing(sw_execution *x, sw_set pending)
{
    sw_set known = founded_reads(x, pending);
    SW_EACH(e, pending) {
        sw_value value = 0;
        if ((x->rf[e] || x->awaited_by[e]) && !(sw_event_prerequisites(x, e) & pending) &&
            sw_event_is_certain(x, e, known, &value)) {
            pin(x, e, value);
            return e;
        }
    }
    return SW_NONE;
}

static sw_set events_to_found(const sw_execution *x)
{
    sw_set pending = x->dependent;
    if (x->program->has_waits && (pending || x->gates))
        pending |= x->writes | sw_preimage(x->awaited_by, sw_below(x->count) & ~x->reads, sw_below(x->count));
    return pending;
}

static bool pins_hold(sw_execution *x)
{
    SW_EACH(write, x->pinned) {
        sw_value value;
        if (!sw_value_of(x, x->events[write].stored, &value) || value != x->pins[write])
            return false;
    }
    return !x->pinned || sw_guards_hold(x);
}

bool sw_values_settle(sw_execution *x, const sw_value *guess)
{
    sw_set pending = found_plainly(x, events_to_found(x));
    while (pending) {
        int e = found_by_probing(x, pending);
        if (e == SW_NONE)
            break;
        pending = found_plainly(x, pending & ~sw_only(e));
    }
    if (pending && !guess)
        return false;
    x->unfounded = pending;
    SW_EACH(write, pending & x->writes) {
        sw_value value;
        if (!sw_value_written(x, write, &value))
            pin(x, write, *guess);
    }
    return pins_hold(x);
}
