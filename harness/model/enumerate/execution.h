#ifndef SW_MODEL_ENUMERATE_EXECUTION_H
#define SW_MODEL_ENUMERATE_EXECUTION_H

/* Internal. A candidate execution: one path of each thread, and what the search has chosen so far. A choice
 * only ever adds edges, and an axiom only ever forbids them, so a partial execution can be judged. */

#include "model/enumerate/program.h"

/* What a read takes its value from, if not a write event. The initial write precedes all others. */
enum { SW_INITIAL = -1, SW_UNCHOSEN = -2 };

typedef struct {
    sw_program *program;
    const sw_test *test;

    /* Fixed by the paths. Thread t has the events from first[t] to before first[t + 1]. */
    const sw_path *paths[SW_MAX_THREADS];
    int first[SW_MAX_THREADS + 1];
    unsigned absent[SW_MAX_THREADS]; /* if not 0, its last event waits for ever for these threads */
    sw_path_end end;                 /* of the whole; SW_PATH_SPINS also if a thread is blocked */
    unsigned unstarted;      /* threads whose kernel or callback never starts. They have an empty path */
    sw_set unstarted_events; /* of tasks that never start. They touch no memory */
    sw_set stuck_events;     /* each a stream.wait that nothing satisfies */
    int count;
    sw_event events[SW_MAX_EVENTS];
    sw_set reads, writes, accesses, fences, sc_fences, async, arrivals, mbarriers;
    sw_set restricted;     /* fences and completions that order only some accesses */
    sw_set split;          /* events that are only a part of a single access */
    sw_set proxied;        /* accesses to a cell that is reached by several proxies or addresses */
    sw_set dependent;      /* writes and arrivals that a read or another thread may decide */
    sw_relation po;        /* program order */
    sw_relation same_cell; /* between different accesses */
    sw_relation same_address_and_proxy; /* ... with one address and one proxy too */
    sw_relation strong;                 /* morally strong */
    sw_relation awaited_by; /* an arrival to the waits of its barrier; a bulk copy to the waits for it */
    sw_relation parts; /* an access to the events of the same single access, itself too; if any is split */
    sw_relation api_order; /* PTX ISA 8.9.4: a task's events to the task or wait that follows; a launch to its
                              grid's */
    sw_set gates;          /* reads that decide whether a task is submitted, or ends */
    sw_relation fixed_order; /* the closure of program order, barriers, the issue of copies and api_order */

    /* Fixed by the model, for these paths. */
    sw_set releases;
    sw_relation release;   /* the first operation of a release pattern to its writes */
    sw_relation acquire;   /* the read of an acquire pattern to its last operations */
    sw_relation must_pair; /* writes that coherence order must relate, and fences that Fence-SC order must */

    /* Chosen by the search. */
    int source[SW_MAX_EVENTS];
    sw_relation rf;     /* reads-from: a write to its readers */
    sw_relation chosen; /* between writes, coherence order, kept transitive; between fences, Fence-SC order */
    sw_set last;        /* writes that nothing may follow in coherence order */

    /* Derived from those. */
    sw_relation fr;          /* from-reads: a read to the other writes that follow its source */
    sw_relation observation; /* a write to the reads that observe it */
    sw_relation sync;        /* a release pattern to an acquire pattern */
    sw_relation base;        /* base causality order, or happens before */
    sw_relation cause;       /* between accesses to one cell: the order that communication must respect */

    /* Values: see values.h. */
    uint64_t stamp;
    int blocker;
    sw_set pinned, unfounded;
    sw_value pins[SW_MAX_EVENTS];
} sw_execution;

/* After sw_execution_reach, fill in all that is fixed, with nothing chosen. */
void sw_execution_build(sw_execution *x);

/* Add the orders that follow from what is chosen, and derive the rest. False if an axiom is broken, other
 * than those of the model's table that are bits of `waived`. */
bool sw_execution_judge(sw_execution *x, unsigned waived);

/* The events of thread `t`. */
static inline sw_set sw_thread_events(const sw_execution *x, int t)
{
    return sw_below(x->first[t + 1]) & ~sw_below(x->first[t]);
}

/* The events of the same run of an instruction as `e`. */
static inline sw_set sw_step_events(const sw_execution *x, int e)
{
    int t = x->events[e].thread, end = e + 1;
    while (end < x->first[t + 1] && x->events[end].step == x->events[e].step)
        end++;
    return sw_below(end) & ~sw_below(x->first[t] + x->events[e].step);
}

/* The writes that the read precedes in x->cause. Observation order starts at a write (PTX ISA 8.9.2), so to
 * observe an atomic orders what it wrote, and not what it read. */
static inline sw_set sw_caused_by_read(const sw_execution *x, int read)
{
    return x->cause[read] & x->base[read];
}

/* The writes that follow `event` in coherence order. */
static inline sw_set sw_coherence_after(const sw_execution *x, int event)
{
    return sw_has(x->writes, event) ? x->chosen[event] : 0;
}

/* Communication order (PTX ISA 8.9.7): reads-from, coherence order and from-reads. */
static inline sw_set sw_communication_after(const sw_execution *x, int event)
{
    return x->rf[event] | x->fr[event] | sw_coherence_after(x, event);
}

#endif
