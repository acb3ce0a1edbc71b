#ifndef SW_MODEL_ENUMERATE_VALUES_H
#define SW_MODEL_ENUMERATE_VALUES_H

/* Internal. The values of an execution. */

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

/* Likewise for what a write stores. */
bool sw_value_written(sw_execution *x, int write, sw_value *out);

#endif
