#ifndef SW_TOOLCHAIN_PROGRAM_H
#define SW_TOOLCHAIN_PROGRAM_H

/* Compilers and disassemblers that are programs. Each call works in a temporary folder of its own. */

#include "toolchain/compiler.h"

/* If nvcc's assembler fails, `image` still has the PTX. */
sw_status sw_program_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);

/* Append what the filter makes of `text`; the machine code of `ptx`, by the toolkit's assembler. */
sw_status sw_run_filter(const char *filter, const char *text, sw_text *out, sw_diag *diag);
sw_status sw_assemble(const sw_compiler *compiler, const sw_text *ptx, sw_text *code, sw_diag *diag);

/* Append machine code as text, by the toolkit's disassembler. */
sw_status sw_disassemble(const sw_toolkit *toolkit, const char *code, size_t size, sw_text *listing,
                         sw_diag *diag);

#endif
