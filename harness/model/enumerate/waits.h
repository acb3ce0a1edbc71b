#ifndef SW_MODEL_ENUMERATE_WAITS_H
#define SW_MODEL_ENUMERATE_WAITS_H

/* Internal. Barriers, and waits for copies and tasks, in one combination of paths. */

#include "model/enumerate/execution.h"

/* Given x->paths, find how far each thread gets. Sets first, absent, what is unstarted or stuck, end and
 * count, which may exceed SW_MAX_EVENTS. False if the threads cannot take those paths together. */
bool sw_execution_reach(sw_execution *x);

/* Once the events are gathered, fill in x->awaited_by. */
void sw_execution_match_waits(sw_execution *x);

#endif
