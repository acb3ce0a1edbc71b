#ifndef SW_MODEL_EXPLAIN_EXPLAIN_H
#define SW_MODEL_EXPLAIN_EXPLAIN_H

#include "base/text.h"
#include "model/model.h"

/* Append a few lines of plain text on why the model allows or forbids the target: the missing links and a
 * witness, or the axiom and its cycle. Hangs, separate copies and undefined behaviour are explained too.
 * Fails as sw_model_check does, and threads may call it at once. */
sw_status sw_explain(const sw_model *model, const sw_test *test, sw_text *out, sw_diag *diag);

/* The same, and append the execution as a Graphviz graph to `graph`. */
sw_status sw_explain_with_graph(const sw_model *model, const sw_test *test, sw_forward_progress progress,
                                sw_text *out, sw_text *graph, sw_diag *diag);

#endif
