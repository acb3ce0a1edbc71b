/* One cell of the program's table: labels, then an instruction and its operands. */

#include "syntax/parser.h"

#include <string.h>

enum { WARP_SIZE = 32 };

typedef struct {
    sw_parser *parser;
    sw_scanner *scan;
    int thread;
    sw_instruction *instruction;
    sw_instruction_note *note;
} cell;

static bool is_declared_register(const cell *in, sw_word name)
{
    const sw_thread_draft *draft = &in->parser->drafts[in->thread];
    for (int i = 0; i < draft->initial_count; i++) {
        sw_word declared = draft->initials[i].name;
        if (declared.length == name.length && memcmp(declared.text, name.text, (size_t)name.length) == 0)
            return true;
    }
    return false;
}

/* Whether the word at the cursor is a register. A location of the same name is reached with brackets. */
static bool at_register(const cell *in)
{
    sw_word name = sw_scan_peek(in->scan);
    if (name.length == 0)
        return *in->scan->at == '%';
    return sw_name_is_register(name.text, (size_t)name.length) || is_declared_register(in, name) ||
           sw_parser_find_register(in->parser, in->thread, name) != SW_NONE;
}

static sw_status parse_register(const cell *in, const char *what, bool may_be_new, int *out)
{
    bool known = at_register(in);
    sw_word name;
    sw_scan_symbol(in->scan, "%");
    SW_TRY(sw_scan_name(in->scan, what, &name));
    if (!known && sw_parser_find_location(in->parser, name) != SW_NONE)
        return sw_scan_fail(in->scan, name.text, "expected %s, but %.*s is a location", what, SW_WORD(name));
    if (!known && !may_be_new)
        return sw_scan_fail(in->scan, name.text, "expected %s, but nothing has set '%.*s'", what,
                            SW_WORD(name));
    return sw_parser_register(in->parser, in->thread, name, out);
}

static sw_status parse_value(const cell *in, sw_operand *out)
{
    *out = (sw_operand){ SW_NONE, 0 };
    if (sw_scan_at_number(in->scan))
        return sw_scan_number(in->scan, "a number", &out->constant);
    return parse_register(in, "a register or a number", false, &out->reg);
}

static sw_status parse_address(const cell *in, sw_address *out)
{
    sw_scanner *scan = in->scan;
    bool bracketed = sw_scan_symbol(scan, "[");
    sw_word name = sw_scan_peek(scan);
    if (at_register(in) && sw_parser_find_location(in->parser, name) == SW_NONE)
        return sw_scan_fail(scan, scan->at, "expected a location: an address in a register is not supported");
    SW_TRY(sw_scan_name(scan, "a location", &name));
    SW_TRY(sw_parser_location(in->parser, name, &out->base));
    sw_value offset = 0;
    if (sw_scan_symbol(scan, "+"))
        SW_TRY(sw_scan_number(scan, "an offset", &offset));
    if (offset || *scan->at == '[')
        return sw_scan_fail(scan, name.text,
                            "offsets and arrays are not supported: give each element a name, "
                            "and place neighbours with 'y @ after x'");
    return bracketed ? sw_scan_require(scan, "]", "']'") : SW_OK;
}

/* The source of a bulk copy, then PTX's size, which is ignored, and an mbarrier, both optional. */
static sw_status parse_copy_source(const cell *in)
{
    SW_TRY(parse_address(in, &in->instruction->source));
    if (!sw_scan_symbol(in->scan, ","))
        return SW_OK;
    if (sw_scan_at_number(in->scan)) {
        sw_value size;
        SW_TRY(sw_scan_number(in->scan, "a size", &size));
        if (!sw_scan_symbol(in->scan, ","))
            return SW_OK;
    }
    return parse_address(in, &in->instruction->mbarrier);
}

/* PTX's second operand is a count of threads, which the test implies. Dartagnan's is the barrier, and its
 * first is then the instance. A count is a multiple of the warp size, which no barrier's number is. */
static sw_status parse_barrier(const cell *in)
{
    sw_operand *id = &in->instruction->a, second;
    SW_TRY(parse_value(in, id));
    if (!sw_scan_symbol(in->scan, ","))
        return SW_OK;
    SW_TRY(parse_value(in, &second));
    if (*in->scan->at == ',')
        return sw_scan_fail(in->scan, in->scan->at,
                            "a barrier with a quorum is not supported: every thread of the "
                            "block that names the barrier takes part");
    if (second.constant > 0 && second.constant % WARP_SIZE == 0)
        return SW_OK;
    if (id->reg != SW_NONE || id->constant < 0)
        return sw_scan_fail(in->scan, in->note->where, "a barrier's instance is a number from 0");
    in->note->instance = id->constant;
    *id = second;
    return SW_OK;
}

static sw_status parse_group_count(const cell *in)
{
    const char *where = in->scan->at;
    SW_TRY(
        sw_scan_number(in->scan, "the number of groups that may stay pending", &in->instruction->a.constant));
    if (in->instruction->a.constant < 0 || in->instruction->a.constant > INT32_MAX)
        return sw_scan_fail(in->scan, where, "the number of groups is out of range");
    return SW_OK;
}

static sw_status parse_label(const cell *in)
{
    sw_word name;
    SW_TRY(sw_scan_name(in->scan, "a label", &name));
    in->instruction->label = sw_builder_label(&in->parser->ir, in->thread, name.text, (size_t)name.length);
    return sw_parser_status(in->parser, name.text);
}

/* The warp's threads that name the barrier take part, so the mask adds nothing. */
static sw_status skip_mask(const cell *in)
{
    sw_value mask;
    return sw_scan_at_number(in->scan) ? sw_scan_number(in->scan, "a mask", &mask) : SW_OK;
}

static sw_status parse_operand(const cell *in, char letter)
{
    sw_instruction *instruction = in->instruction;
    switch (letter) {
    case 'r':
        return parse_register(in, "a register", true, &instruction->result);
    case 'x':
        return parse_address(in, &instruction->address);
    case 'm':
        return parse_address(in, &instruction->mbarrier);
    case 's':
        return parse_copy_source(in);
    case 'a':
        return parse_value(in, &instruction->a);
    case 'b':
        return parse_value(in, &instruction->b);
    case 'i':
        return parse_barrier(in);
    case 'n':
        return parse_group_count(in);
    case 'k':
        return skip_mask(in);
    default:
        return parse_label(in);
    }
}

/* Dartagnan sets a register with `ld r0, 1` or `ld r0, r1`. */
static bool loads_a_value(const cell *in)
{
    if (in->instruction->op != SW_OP_LOAD || in->instruction->result == SW_NONE)
        return false;
    if (sw_scan_at_number(in->scan))
        return true;
    bool is_bare = in->note->where[2] != '.' && in->instruction->proxy == SW_PROXY_GENERIC;
    return is_bare && at_register(in) &&
           sw_parser_find_location(in->parser, sw_scan_peek(in->scan)) == SW_NONE;
}

static sw_status parse_move(const cell *in)
{
    sw_instruction move = sw_instruction_make(SW_OP_COMPUTE);
    move.result = in->instruction->result;
    move.width = !in->note->has_width ? 0 : in->instruction->width > 64 ? 64 : in->instruction->width;
    *in->instruction = move;
    in->note->space = SW_WRITTEN_ANYWHERE;
    return parse_value(in, &in->instruction->b);
}

static sw_status parse_instruction(const cell *in)
{
    const char *operands;
    SW_TRY(sw_parse_mnemonic(in->scan, in->instruction, in->note, &operands));
    for (const char *letter = operands; *letter; letter++) {
        if (letter != operands)
            SW_TRY(sw_scan_require(in->scan, ",", "',' and another operand"));
        SW_TRY(loads_a_value(in) ? parse_move(in) : parse_operand(in, *letter));
    }
    return SW_OK;
}

static bool at_label(const sw_scanner *scan)
{
    sw_scanner ahead = *scan;
    sw_word name = sw_scan_peek(scan);
    sw_scan_move(&ahead, name.text + name.length);
    return name.length && *ahead.at == ':';
}

sw_status sw_parse_cell(sw_parser *parser, int thread)
{
    sw_scanner *scan = &parser->scan;
    const sw_thread *owner = &parser->ir.threads[thread];
    while (*scan->at && *scan->at != '|' && *scan->at != ';') {
        sw_instruction *instruction =
            sw_builder_append(&parser->ir, thread, sw_instruction_make(SW_OP_LABEL));
        SW_TRY(sw_parser_status(parser, scan->at));
        cell in = { parser, scan, thread, instruction, &parser->drafts[thread].notes[owner->code_count - 1] };
        *in.note = (sw_instruction_note){ .where = scan->at, .instance = SW_NONE };
        if (!at_label(scan))
            return parse_instruction(&in);

        SW_TRY(parse_label(&in));
        sw_scan_symbol(scan, ":");
        if (sw_scan_on_new_line(scan))
            break;
    }
    return SW_OK;
}
