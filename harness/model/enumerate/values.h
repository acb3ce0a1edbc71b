#ifndef SW_MODEL_ENUMERATE_VALUES_H
#define SW_MODEL_ENUMERATE_VALUES_H

/* Internal. The values of an execution, and the rule that none comes out of thin air. */

#include "model/enumerate/execution.h"

/* Call after a read's source changes. */
static inline void sw_values_forget(sw_execution *x)
{
    x->stamp++;
    x->pinned = x->unfounded = 0;
    x->blocker = SW_NONE;
}

/* False if the value is not yet known. The first read found to lack a source is then left in x->blocker. */
bool sw_value_of(sw_execution *x, sw_expr *expr, sw_value *out);

/* False if the values known so far take some thread off its path. */
bool sw_guards_hold(sw_execution *x);

/* Once every read has a source, make every value known. False if they contradict the paths, or if some write
 * happens, or has its value, only because it does. With a `guess`, such writes are let through, take that
 * value if they need one, and are left in x->unfounded. */
bool sw_values_settle(sw_execution *x, const sw_value *guess);

/* The arrivals and bulk copies that must happen before event `e` can. */
sw_set sw_event_prerequisites(const sw_execution *x, int e);

/* Whether event `e` happens, and writes the same *value, whatever its thread's reads outside `known` return.
 * In probe.c. */
bool sw_event_is_certain(sw_execution *x, int e, sw_set known, sw_value *value);

#endif
