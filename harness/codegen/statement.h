#ifndef SW_STATEMENT_H
#define SW_STATEMENT_H

/* One instruction as C. Registers are sw_i64 variables r0, r1, ... by index, and cell N is the pointer named
 * by sw_emit_cell_name. */

#include "base/text.h"
#include "codegen/layout.h"

typedef struct {
    const sw_test *test;
    const sw_layout *layout;
    int thread;
    sw_text *out;
} sw_emitter;

void sw_emit_statement(const sw_emitter *emitter, int at);

/* Wait for the thread's bulk copies, which must not outlive the memory that they use. */
void sw_emit_drain(const sw_emitter *emitter);

/* "data_0": the location's name, made safe, and the cell's number. */
void sw_emit_cell_name(const sw_emitter *emitter, int cell);

/* "sw_u32": the unsigned type of that many bits. */
const char *sw_emit_type(unsigned width);

void sw_emit_constant(sw_value value, sw_text *out);

#endif
