#ifndef SW_CODE_H
#define SW_CODE_H

/* A test in the terms in which its author writes kernels. Locations and registers keep their names, and are
 * taken to be variables of the right type, semaphores or locks. */

#include "base/text.h"
#include "codegen/lowering_table.h"

/* Append one line. What the library has no call for is written with primitives/, or else as inline PTX. If
 * neither has it, it is a comment that quotes the instruction. The host's calls are HIP's or else CUDA's. */
void sw_code_statement(const sw_test *test, int thread, const sw_instruction *instruction, sw_lowering via,
                       sw_text *out);

/* Append each thread: a comment that names it, then a line a statement. */
void sw_code_print(const sw_test *test, sw_lowering via, sw_text *out);

#endif
