#ifndef SW_SYNTAX_CELL_H
#define SW_SYNTAX_CELL_H

/* Internal to syntax/: the instruction being read, in one cell of the program's table. */

#include "syntax/parser.h"

typedef struct {
    sw_parser *parser;
    sw_scanner *scan;
    int thread;
    sw_instruction *instruction;
    sw_instruction_note *note;
} sw_parsed_cell;

/* In parse_operands.c. The operands of the instruction, whose mnemonic has been read. */
sw_status sw_parse_operands(const sw_parsed_cell *in);

/* Single operands. `what` names the register in an error. */
sw_status sw_parse_register(const sw_parsed_cell *in, const char *what, bool may_be_new, int *out);
sw_status sw_parse_address(const sw_parsed_cell *in, sw_address *out);
sw_status sw_parse_label(const sw_parsed_cell *in);

#endif
