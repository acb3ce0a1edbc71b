#ifndef SW_MODEL_EXPLAIN_PAIR_H
#define SW_MODEL_EXPLAIN_PAIR_H

/* Internal. Two accesses of an allowed execution that nothing orders. */

#include "model/explain/describe.h"

/* `first` was meant to come before `second`, and the execution shows the opposite. */
typedef struct {
    sw_execution *x;
    int first, second;
    sw_text *out;
} sw_unordered_pair;

/* Append the sentence, in which $a and $b are the pair, and $c and $d the events given. Returns true. */
static inline bool sw_pair_say(const sw_unordered_pair *p, const char *sentence, int c, int d)
{
    sw_describe_sentence(p->x, sentence, (int[]){ p->first, p->second, c, d }, p->out);
    return true;
}

/* The events whose instruction has one of those effects. */
static inline sw_set sw_events_with(const sw_execution *x, unsigned effects)
{
    sw_set found = 0;
    for (int e = 0; e < x->count; e++)
        found |= sw_op_is(x->events[e].instruction->op, effects) ? sw_only(e) : 0;
    return found;
}

/* SW_NONE if there are none. */
static inline int sw_latest(sw_set events)
{
    int last = SW_NONE;
    SW_EACH(e, events)
        last = e;
    return last;
}

/* If they are in different tasks, or one is the host's, say which edge between those is missing. In
 * missing_edge.c. */
bool sw_blame_tasks(const sw_unordered_pair *p);

#endif
