#ifndef SW_CODEGEN_OPERAND_H
#define SW_CODEGEN_OPERAND_H

/* The fields of a form, as a kernel writes them. */

#include "base/text.h"
#include "codegen/layout.h"

typedef struct {
    const sw_test *test;
    const sw_layout *layout;
    int thread;
    sw_text *out;
} sw_emitter;

/* An instruction being written. It may be a part of the thread's instruction number `at`. */
typedef struct {
    const sw_emitter *e;
    const sw_instruction *instruction;
    int at;
    sw_lowering via;
    const char *further; /* a C expression that is added to its address; or NULL */
} sw_statement;

/* For sw_lowering_expand, with an sw_statement as the context. */
void sw_emit_field(const void *statement, const char *field);

/* Where the instruction's operands are, as the SW_AT_, SW_FROM_ and SW_WITH_ bits of a form's context. */
unsigned sw_operand_places(const sw_test *test, int thread, const sw_instruction *at);

/* Whether a library's call takes and returns the instruction's operands as floats, and not as their bits. */
bool sw_takes_floats(const sw_statement *statement);

/* "data_0": the location's name, made safe, and the cell's number. */
void sw_emit_cell_name(const sw_emitter *emitter, int cell);

/* What the cell's name points to. */
const char *sw_emit_cell_type(const sw_cell *cell);

/* The bytes from the start of its cell to the address. With an index they cannot leave the cell. */
void sw_emit_offset(const sw_emitter *emitter, const sw_instruction *instruction, const sw_address *address);

/* "sw_u32": the unsigned type of that many bits. */
const char *sw_emit_type(unsigned width);

void sw_emit_constant(sw_value value, sw_text *out);
void sw_emit_operand(const sw_emitter *emitter, sw_operand operand, const char *type);

#endif
