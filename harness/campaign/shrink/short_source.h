#ifndef SW_SHORT_SOURCE_H
#define SW_SHORT_SOURCE_H

/* A whole program for one test, short enough to read: its threads as the code generator writes them, inside
 * one of the launchers of assets/. It is CUDA, or C for the cpu back end. It exits 1 once it has seen the
 * state. */

#include "campaign/shrink/template.h"
#include "codegen/operand.h"

/* `state` is the forbidden one. SW_ERR_UNSUPPORTED, with the reason as a clause, if the test needs more of
 * the engine than a launcher has. */
sw_status sw_short_source(const sw_test *test, const sw_layout *layout, const sw_value *state, sw_text *out,
                          sw_diag *diag);

/* ---- Internal: what the two launchers share */

typedef struct {
    const sw_test *test;
    const sw_layout *layout;
    const sw_value *state;
} sw_short_case;

sw_status sw_short_kernel(sw_short_case test, sw_text *out, sw_diag *diag);
sw_status sw_short_streams(sw_short_case test, sw_text *out, sw_diag *diag);

/* Fill the launcher of that name. The parts "heading", "threads", "reset" and "count" are the same in both.
 * `context` starts with an sw_short_case. */
sw_status sw_short_fill(const char *launcher, const sw_template_part *parts, void *context, sw_text *out,
                        sw_diag *diag);
void sw_short_put_heading(void *context, sw_text *out);
void sw_short_put_threads(void *context, sw_text *out); /* but not the one that calls the driver */
void sw_short_put_reset(void *context, sw_text *out);
void sw_short_put_count(void *context, sw_text *out);

/* Single statements: the thread's registers that a state has; a cell's first value; a column that is a cell.
 */
void sw_short_put_reports(const sw_emitter *emitter, const char *indent);
void sw_short_put_initial_value(const sw_layout *layout, uint32_t index, sw_text *out);
void sw_short_put_final_value(const sw_short_case *c, int column, sw_text *out);

/* The cell whose final value the column is; NULL for a register. */
const sw_cell *sw_short_column_cell(const sw_short_case *c, int column);

#endif
