#ifndef SW_CODE_OPERANDS_H
#define SW_CODE_OPERANDS_H

/* Internal to advice/: the fields of a form, as a person writes them. */

#include "codegen/lowering_table.h"

typedef struct {
    const sw_test *test;
    int thread;
    const sw_instruction *instruction;
    sw_lowering via;
    sw_text *out;
} sw_advised_line;

/* For sw_lowering_expand, with an sw_advised_line as the context. Besides its fields there are $n, the
 * caller's own copy of the address; $R, the rank of the block that has the address; $G, $Q and $E, a call's
 * grid, stream and event; and $N and $W, the count and width of the elements that it sets. */
void sw_advised_field(const void *line, const char *field);

/* Append a name of the test as an identifier of C and C++. A keyword gains an underscore. */
void sw_advised_name(const char *name, sw_text *out);

/* Whether the instruction is a float's update that a library's call can make. Registers hold only bits, so
 * none may give it an operand or use its result. */
bool sw_updates_a_float(const sw_thread *thread, const sw_instruction *instruction);

/* What a location, or each of its elements, is taken to be declared as: "sw_u32", "float". */
const char *sw_advised_type(const sw_test *test, int location, sw_lowering via);

#endif
