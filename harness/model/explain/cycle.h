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

/* The first axiom that the execution breaks, and the cycle that shows it. NULL if it breaks none. */
const sw_axiom *sw_cycle_of_violation(const sw_execution *x, sw_cycle *out);

/* Append a line for each thing that keeps an allowed execution from being forbidden, and give the cycle that
 * they would close. In missing_sync.c. */
void sw_describe_missing_sync(const sw_execution *x, sw_cycle *cycle, sw_text *out);

/* Append the execution as a Graphviz graph, or only the captions if `x` is NULL. In graphviz.c. */
void sw_graph_draw(sw_execution *x, const sw_cycle *cycle, const char *title, const char *caption,
                   sw_text *out);

#endif
