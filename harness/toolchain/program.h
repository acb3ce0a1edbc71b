#ifndef SW_TOOLCHAIN_PROGRAM_H
#define SW_TOOLCHAIN_PROGRAM_H

/* Compilers and disassemblers that are programs. Each call works in a temporary folder of its own. */

#include "toolchain/compiler.h"

/* If nvcc's assembler fails, `image` still has the PTX. */
sw_status sw_program_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);

/* Append machine code as text, by the toolkit's disassembler. */
sw_status sw_disassemble(const sw_toolkit *toolkit, const char *code, size_t size, sw_text *listing,
                         sw_diag *diag);

#endif
