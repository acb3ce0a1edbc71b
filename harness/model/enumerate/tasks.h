#ifndef SW_MODEL_ENUMERATE_TASKS_H
#define SW_MODEL_ENUMERATE_TASKS_H

/* Internal. The work that a host thread puts in streams, in one combination of paths: which tasks start and
 * end, and the order that this gives their events. */

#include "ir/streams.h"
#include "model/enumerate/execution.h"

typedef struct {
    const sw_execution *x;
    const int *reached; /* by thread: how many events of its path it has come to */
    int host;
    sw_call_order order;
    int step[SW_MAX_CALLS]; /* by call: its first event in the host's path */
    sw_call_set started, ended;
} sw_tasks;

/* Study the host's path. False if it has a query fail that must succeed. */
bool sw_tasks_open(sw_tasks *tasks, const sw_execution *x, const int *reached);

/* Start and end what `reached` and x->absent now permit. Says whether any task did. */
bool sw_tasks_advance(sw_tasks *tasks);

/* Whether the thread's kernel or callback has started. */
bool sw_tasks_run(const sw_tasks *tasks, int thread);

/* The threads that an event which is SW_AWAITS_TASKS still waits for. The host stands for a stream.wait. */
unsigned sw_tasks_awaited(const sw_tasks *tasks, const sw_event *event);

/* Once nothing moves, set x->unstarted_events and x->stuck_events, in the numbers of the host's path. False
 * if a query's result is not the one that it comes to have. */
bool sw_tasks_conclude(const sw_tasks *tasks, sw_execution *x);

/* Once the events are gathered and x->fixed_order has each thread's own order, add the order that the API
 * gives, and close it. */
void sw_execution_order_tasks(sw_execution *x);

#endif
