#ifndef SW_IR_STREAMS_H
#define SW_IR_STREAMS_H

/* The order that calls of the driver give (PTX ISA 8.9.4, "API synchronization"). One host thread makes them
 * all. A call that puts work in a stream is a task. */

#include "ir/test.h"

enum { SW_MAX_CALLS = SW_MAX_INSTRUCTIONS };

__extension__ typedef unsigned __int128 sw_call_set;

/* Calls in the order in which they are made. Start it as { .test = test }. */
typedef struct {
    const sw_test *test;
    int count;
    const sw_instruction *calls[SW_MAX_CALLS];
    sw_call_set awaits[SW_MAX_CALLS];   /* the tasks that must end before it starts, or returns */
    sw_call_set complete[SW_MAX_CALLS]; /* those, and every other that has then ended for certain */
    int primary[SW_MAX_CALLS];          /* the launch that a programmatic one may overlap; else SW_NONE */
    sw_call_set seen_by_host;           /* the tasks that the host has so far waited for */
} sw_call_order;

/* Add the next call, and give its number. A query that `fails` waits for nothing. */
int sw_call_order_add(sw_call_order *order, const sw_instruction *call, bool fails);

/* The order of the test's text: what holds whichever way the host thread branches. */
void sw_call_order_of(const sw_test *test, sw_call_order *out);

/* The number of that call, or of the launch of that grid; SW_NONE if it has none. */
int sw_call_number(const sw_call_order *order, const sw_instruction *call);
int sw_call_launching(const sw_call_order *order, int grid);

static inline bool sw_call_in(sw_call_set set, int call)
{
    return call != SW_NONE && (set >> call & 1);
}

static inline bool sw_call_is_query(const sw_instruction *call)
{
    return sw_op_is(call->op, SW_IS_API) && call->result != SW_NONE;
}

/* The host thread that makes the calls, or SW_NONE. */
int sw_test_submitter(const sw_test *test);

/* The launch of a named grid, or NULL. */
const sw_instruction *sw_grid_launch(const sw_test *test, int grid);

/* A grid's first thread. A callback is a grid of one host thread. */
int sw_grid_thread(const sw_test *test, int grid);

/* The value of sw_thread.gpu of the kernels launched in the stream; 0 if there are none. */
int sw_stream_gpu(const sw_test *test, int stream);

/* Whether the calls leave instruction `a` of thread `t` free to run at the same time as `b` of thread `u`. It
 * is true where only a branch of the host thread would tell. */
bool sw_may_run_together(const sw_test *test, int t, const sw_instruction *a, int u, const sw_instruction *b);

#endif
