#include "codegen/operand.h"

#include "codegen/barrier.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

const char *sw_emit_type(unsigned width)
{
    static const char *const types[] = { "sw_u8", "sw_u16", "sw_u32", "sw_u64", "sw_u128" };
    return types[__builtin_ctz(width / 8)];
}

const char *sw_emit_cell_type(const sw_cell *cell)
{
    return sw_emit_type(8U * (cell->count_kind == SW_COUNT_HANDOFF ? 4 : cell->bytes));
}

/* The type that holds a value of that width as ir/test.h says, or as an unsigned operation reads it. */
static const char *value_type(unsigned width, bool is_unsigned)
{
    if (width >= 64)
        return is_unsigned ? "sw_u64" : "sw_i64";
    return width == 32 && !is_unsigned ? "sw_i32" : sw_emit_type(width);
}

void sw_emit_constant(sw_value value, sw_text *out)
{
    if (value > INT32_MIN && value <= INT32_MAX)
        sw_text_format(out, "%" PRId64, value);
    else
        sw_text_format(out, "(sw_i64)0x%" PRIx64 "ULL", (uint64_t)value);
}

void sw_emit_cell_name(const sw_emitter *e, int cell)
{
    int location = e->layout->cells[cell].location;
    const char *name = location == SW_NONE ? "gate" : e->test->locations[location].name;
    /* No keyword or name of ours ends in an underscore and digits, except macros, which are in upper case. */
    sw_text_put(e->out, isalpha((unsigned char)*name) ? "" : "at");
    for (size_t i = 0; i < 32 && name[i]; i++)
        sw_text_format(e->out, "%c", isalnum((unsigned char)name[i]) ? tolower((unsigned char)name[i]) : '_');
    sw_text_format(e->out, "_%d", cell);
}

void sw_emit_operand(const sw_emitter *e, sw_operand operand, const char *type)
{
    const char *call = strcmp(type, "sw_u128") == 0  ? "sw_both_halves("
                       : strcmp(type, "float") == 0  ? "sw_f32_of("
                       : strcmp(type, "double") == 0 ? "sw_f64_of("
                                                     : NULL;
    if (call)
        sw_text_put(e->out, call);
    else if (operand.reg != SW_NONE || operand.constant < 0 || operand.constant > INT8_MAX)
        sw_text_format(e->out, "(%s)", type);
    if (operand.reg != SW_NONE)
        sw_text_format(e->out, "r%d", operand.reg);
    else
        sw_emit_constant(operand.constant, e->out);
    sw_text_put(e->out, call ? ")" : "");
}

/* ---- Addresses */

unsigned sw_operand_places(const sw_test *test, int thread, const sw_instruction *at)
{
    int base = at->address.base != SW_NONE ? at->address.base : at->mbarrier.base;
    sw_place place = base == SW_NONE ? SW_PLACE_GLOBAL : test->locations[sw_location_root(test, base)].place;
    unsigned places = place == SW_PLACE_LOCAL ? SW_AT_LOCAL : 0;
    if (sw_place_is_shared(place))
        places =
            sw_location_copy(test, base, thread) == test->threads[thread].cta ? SW_AT_SHARED : SW_AT_REMOTE;
    if (at->source.base != SW_NONE && sw_place_is_shared(test->locations[at->source.base].place))
        places |= SW_FROM_SHARED;
    bool has_phases = at->mbarrier.base != SW_NONE && test->locations[at->mbarrier.base].object;
    return places | (has_phases ? SW_WITH_PHASES : 0U);
}

void sw_emit_offset(const sw_emitter *e, const sw_instruction *instruction, const sw_address *address)
{
    if (address->index == SW_NONE)
        sw_text_format(e->out, "%" PRIu32, address->offset);
    else
        sw_text_format(e->out, "sw_clamp_offset((sw_u64)r%d + %" PRIu32 ", %" PRIu32 ", %" PRIu32 ")",
                       address->index, address->offset,
                       sw_location_bytes(&e->test->locations[address->base]) - address->size,
                       sw_address_alignment(e->test, instruction, address));
}

/* With a NULL `type`, any pointer will do. */
static void put_pointer(const sw_statement *s, const sw_address *address, const char *type)
{
    const sw_emitter *e = s->e;
    int cell = sw_layout_cell(e->layout, e->test, address->base, e->thread);
    unsigned mapping = sw_location_mapping(e->test, address->base);
    const char *declared = sw_emit_cell_type(&e->layout->cells[cell]);
    bool is_offset = address->offset || address->index != SW_NONE, moves = is_offset || mapping || s->further;
    if (moves || (type && strcmp(type, declared) != 0))
        sw_text_format(e->out, "(%s *)%s", type ? type : declared, moves ? "((char *)" : "");
    sw_emit_cell_name(e, cell);
    if (mapping)
        sw_text_format(e->out, " + %u * SW_MAPPING_BYTES", mapping);
    sw_text_put(e->out, is_offset ? " + " : "");
    if (is_offset)
        sw_emit_offset(e, s->instruction, address);
    if (s->further)
        sw_text_format(e->out, " + %s", s->further);
    sw_text_put(e->out, moves ? ")" : "");
}

/* ---- Values */

bool sw_takes_floats(const sw_statement *s)
{
    return s->instruction->type && s->via != SW_THROUGH_PTX && !s->e->layout->roles[s->e->thread].is_host;
}

static const char *type_of(const sw_statement *s)
{
    const sw_instruction *at = s->instruction;
    sw_alu alu = at->alu;
    if (sw_takes_floats(s))
        return at->width == 32 ? "float" : "double";
    if (!sw_op_is(at->op, SW_IS_LOCAL))
        return sw_lowering_is_signed(at) ? value_type(at->width, false) : sw_emit_type(at->width);
    bool is_exact = at->compare || alu == SW_ALU_DIV || alu == SW_ALU_MIN || alu == SW_ALU_MAX ||
                    alu == SW_ALU_SHL || alu == SW_ALU_SHR;
    return is_exact ? value_type(at->width, at->is_unsigned) : "sw_u64";
}

static void put_assignment(const sw_statement *s, int result)
{
    unsigned width = s->instruction->width;
    if (width == 128 || sw_takes_floats(s))
        sw_text_format(s->e->out, "r%d = %s", result,
                       width == 128  ? "sw_wide_value"
                       : width == 64 ? "sw_bits_of_f64"
                                     : "sw_bits_of_f32");
    else
        sw_text_format(s->e->out, "r%d = (%s)", result, value_type(width, false));
}

static void put_packing(const sw_statement *s, bool unpacks)
{
    const sw_instruction *at = s->instruction;
    sw_text *out = s->e->out;
    unsigned each = at->width / (unsigned)at->vector;
    for (unsigned i = 0; i < (unsigned)at->vector; i++) {
        const sw_element *element = &at->elements[i];
        if (!unpacks) {
            sw_text_put(out, i ? " | (sw_u64)" : "(sw_u64)");
            sw_emit_operand(s->e, element->value, sw_emit_type(each));
            sw_text_format(out, " << %u", i * each);
        } else if (element->result != SW_NONE) {
            sw_text_format(out, " r%d = (%s)(whole >> %u);", element->result, value_type(each, false),
                           i * each);
        }
    }
}

/* The arguments of sw_host_float_update that say what it does. The flush is that of PTX ISA, "atom". */
static void put_float_operation(const sw_statement *s)
{
    static const char *const formats[] = { "", "SW_FLOAT_F16", "SW_FLOAT_BF16", "SW_FLOAT_F32",
                                           "SW_FLOAT_F64" };
    const sw_instruction *at = s->instruction;
    bool flushes =
        at->type == SW_TYPE_F32 && sw_place_is_global(s->e->test->locations[at->address.base].place);
    sw_text_format(s->e->out, "%s, SW_FLOAT_%s", formats[at->type],
                   at->alu == SW_ALU_MIN   ? "MIN"
                   : at->alu == SW_ALU_MAX ? "MAX"
                   : flushes               ? "ADD_FLUSHED"
                                           : "ADD");
}

/* ---- Barriers */

static void put_barrier_field(const sw_statement *s, char field)
{
    const sw_emitter *e = s->e;
    sw_meeting meeting = sw_barrier_meeting(e->test, e->thread, s->instruction);
    bool is_gated = e->layout->is_gated;
    if (field == 'i' && is_gated)
        sw_emit_constant(s->instruction->a.constant, e->out);
    else if (field == 'i')
        sw_text_format(e->out, "SW_BARRIER_ID(in, %d)", sw_barrier_ordinal(e->test, meeting.key));
    else if (field == 'c' && is_gated && !meeting.quorum)
        sw_text_put(e->out, "in->warps_met * SW_WAVE");
    else if (field == 'c')
        sw_text_format(e->out, "%d * SW_WAVE", meeting.quorum ? meeting.quorum : meeting.warps);
    for (uint32_t left = meeting.threads; field == 'k' && left; left &= left - 1)
        sw_text_format(e->out, "SW_MEMBER_LANE(in, %u)%s", e->layout->roles[__builtin_ctz(left)].member,
                       left & (left - 1) ? " | " : "");
}

void sw_emit_field(const void *statement, const char *field)
{
    const sw_statement *s = statement;
    const sw_instruction *at = s->instruction;
    const sw_emitter *e = s->e;
    const char *type = type_of(s);
    bool is_typed = sw_op_is(at->op, SW_IS_ACCESS | SW_IS_PRIMITIVE);
    switch (*field) {
    case 'x':
    case 'p':
        sw_text_put(e->out, *field == 'x' ? "*" : "");
        put_pointer(s, &at->address, type);
        break;
    case 'l':
        put_pointer(s, &at->address, is_typed ? sw_emit_type(at->width) : NULL);
        break;
    case 'f':
    case 'm':
        put_pointer(s, *field == 'f' ? &at->source : &at->mbarrier, NULL);
        break;
    case 'a':
    case 'b':
        sw_emit_operand(e, *field == 'a' ? at->a : at->b, type);
        break;
    case '0':
    case '1':
    case '2':
    case '3':
        sw_emit_operand(e, at->elements[*field - '0'].value, type);
        break;
    case 'r':
    case 'A':
    case 'B':
    case 'C':
    case 'D':
        put_assignment(s, *field == 'r' ? at->result : at->elements[*field - 'A'].result);
        break;
    case '<':
    case '>':
        put_packing(s, *field == '>');
        break;
    case 't':
        sw_text_put(e->out, type);
        break;
    case 'T':
        sw_text_format(e->out, "%c%u", sw_takes_floats(s) ? 'f' : type[strlen("sw_")], at->width);
        break;
    case 'w':
    case 'z':
        sw_text_format(e->out, "%u", *field == 'w' ? at->width : sw_transaction_bytes(at));
        break;
    case 'F':
        put_float_operation(s);
        break;
    case '(':
        sw_text_format(e->out, "%.*s *)", (int)strcspn(field, ")"), field);
        break;
    case 'u': /* a subtraction that the library lacks */
        sw_text_put(e->out, sw_lowering_update(s->via, SW_ALU_ADD));
        break;
    case '-':
        if (!sw_lowering_update(s->via, at->alu))
            sw_text_format(e->out, "0 - (%s)", type);
        break;
    case 'L':
        sw_text_format(e->out, "label%d", at->label);
        break;
    case '&':
        sw_text_put(e->out,
                    sw_branch_goes_back(&e->test->threads[e->thread], s->at) ? " && sw_may_go_on(in)" : "");
        break;
    case ' ':
        sw_text_put(e->out, "\n    ");
        break;
    default:
        put_barrier_field(s, *field);
    }
}
