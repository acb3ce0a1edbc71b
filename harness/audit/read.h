#ifndef SW_AUDIT_READ_H
#define SW_AUDIT_READ_H

/* From the text of PTX, of `nvdisasm -c -hex`, AMD assembly or `llvm-objdump -d --symbolize-operands`. */

#include "audit/rules.h"

/* List the functions of `text` in `arena`. One with a line that cannot be understood is marked unreadable. */
sw_status sw_code_read(sw_arena *arena, sw_isa isa, const char *text, const sw_routine **out, sw_diag *diag);

/* ---- For the readers of each syntax */

typedef struct {
    sw_arena *arena;
    sw_isa isa;
    sw_routine *routines; /* the one in hand first */
    bool failed;          /* memory ran out */
} sw_reader;

const char *sw_reader_keep(sw_reader *reader, const char *text, size_t length);
void sw_reader_begin(sw_reader *reader, const char *name, size_t length);
void sw_reader_label(sw_reader *reader, const char *name, size_t length);
void sw_reader_refuse(sw_reader *reader, const char *what);

/* Take the guard, if there is one, and the mnemonic from `at`. Returns the operands. */
const char *sw_reader_mnemonic(sw_reader *reader, const char *at, sw_insn *insn);

/* Classify `insn`, whose strings are the arena's, and add it to the routine in hand if it is of interest. */
void sw_reader_add(sw_reader *reader, sw_insn insn);

/* Each may overwrite `text`. */
void sw_read_ptx(sw_reader *reader, char *text);
void sw_read_sass(sw_reader *reader, char *text);
void sw_read_amd(sw_reader *reader, char *text);

#endif
