#ifndef SW_MODEL_ENUMERATE_DEPENDENCIES_H
#define SW_MODEL_ENUMERATE_DEPENDENCIES_H

#include "model/enumerate/values.h"

/* Whether event `e` happens, and writes the same *value, whatever its thread's reads outside `known` return.
 * */
bool sw_event_is_certain(sw_execution *x, int e, sw_set known, sw_value *value);

#endif
