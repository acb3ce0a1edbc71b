#ifndef SW_MODEL_ENUMERATE_THIN_AIR_H
#define SW_MODEL_ENUMERATE_THIN_AIR_H

/* Internal. The rule that no value comes out of thin air. */

#include "model/enumerate/values.h"

/* Once every read has a source, make every value known. False if they contradict the paths, or if some write
 * happens, or has its value, only because it does. With a `guess`, such writes are let through, take that
 * value if they need one, and are left in x->unfounded. */
bool sw_values_settle(sw_execution *x, const sw_value *guess);

/* The arrivals and bulk copies that must happen before event `e` can. */
sw_set sw_event_prerequisites(const sw_execution *x, int e);

#endif
