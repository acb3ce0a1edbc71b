#ifndef SW_STATEMENT_H
#define SW_STATEMENT_H

/* One instruction as C. Registers are sw_i64 variables r0, r1, ... by index, cell N is the pointer named by
 * sw_emit_cell_name, and `in` is the instance of kernel/body.h. */

#include "codegen/operand.h"

/* Emit a thread's statements in order, all of them: the last brings the label that `exit` goes to. */
void sw_emit_statement(const sw_emitter *emitter, int at);

/* The two parts of that, for a caller that writes an instruction elsewhere or in another way. */
void sw_emit_instruction(const sw_emitter *emitter, int at);
void sw_emit_exit_label(const sw_emitter *emitter, int at);

#endif
