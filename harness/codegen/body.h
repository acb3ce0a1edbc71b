#ifndef SW_CODEGEN_BODY_H
#define SW_CODEGEN_BODY_H

/* A thread of a test as a C function: its cells and registers, its statements, and what keeps it safe to run.
 */

#include "codegen/operand.h"

/* Append `void sw_thread_pN(sw_instance *in)`. Every wait in it is bounded, and its groups of copies are
 * complete when it returns. */
void sw_emit_body(const sw_emitter *emitter);

/* Declare the cells that the thread names. */
void sw_emit_cells(const sw_emitter *emitter);

/* Report the columns that are cells in `space` of which the thread is the keeper. */
void sw_emit_cell_reports(const sw_emitter *emitter, sw_cell_space space);

/* The initialiser of the sw_gate in the cell with that index. */
void sw_emit_gate(const sw_emitter *emitter, int index);

#endif
