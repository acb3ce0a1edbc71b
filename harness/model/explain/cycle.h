#ifndef SW_MODEL_EXPLAIN_CYCLE_H
#define SW_MODEL_EXPLAIN_CYCLE_H

/* Internal. Cycles of an execution, as steps that a reader can follow. */

#include "base/text.h"
#include "model/axioms/axioms.h"

typedef struct {
    int from, to;
    sw_edge edge;
} sw_step;

typedef struct {
    sw_step steps[3 * SW_MAX_EVENTS];
    int count; /* 0 if there is no cycle */
} sw_cycle;

/* Where one step of that kind leads from event `e`. */
sw_set sw_edge_targets(const sw_execution *x, sw_edge edge, int e);

/* A short name, for a graph; and words that join two events into a sentence. */
const char *sw_edge_name(sw_edge edge);
const char *sw_edge_words(sw_edge edge);

/* A shortest cycle through one of `starts`, by the steps in `via`. */
void sw_cycle_shortest(const sw_execution *x, sw_set starts, unsigned via, sw_cycle *out);

/* A shortest cycle of those steps and exactly one that is of the kinds `closing`. */
void sw_cycle_closed_by(const sw_execution *x, unsigned via, unsigned closing, sw_cycle *out);

/* A shortest way from one access to another, closed as if the second came first in coherence order. False if
 * there is none. */
bool sw_cycle_between(const sw_execution *x, int from, int to, unsigned via, sw_cycle *out);

/* The first axiom that the execution breaks, and the cycle that shows it. NULL if it breaks none. */
const sw_axiom *sw_cycle_of_violation(const sw_execution *x, sw_cycle *out);

/* Append a line for each thing that keeps an allowed execution from being forbidden, and give the cycle that
 * they would close. In missing_sync.c. */
void sw_describe_missing_sync(sw_execution *x, sw_cycle *cycle, sw_text *out);

/* Append a line for each wait, arrival or barrier that fails to order two accesses. In missing_wait.c. */
void sw_describe_missing_wait(sw_execution *x, sw_text *out);

/* Append the execution as a Graphviz graph, or only the captions if `x` is NULL. The events `at_fault` are
 * those of a hazard. In graphviz.c. */
void sw_graph_draw(sw_execution *x, const sw_cycle *cycle, sw_set at_fault, const char *title,
                   const char *caption, sw_text *out);

#endif
