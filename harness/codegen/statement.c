#include "codegen/statement.h"

#include "codegen/barrier.h"
#include "codegen/lowering.h"
#include "ir/weaken.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* An instruction being written. It may be a part of the test's instruction number `at`. */
typedef struct {
    const sw_emitter *e;
    const sw_instruction *instruction;
    int at;
    sw_lowering via;
} statement;

const char *sw_emit_type(unsigned width)
{
    static const char *const types[] = { "sw_u8", "sw_u16", "sw_u32", "sw_u64", "sw_u128" };
    return types[__builtin_ctz(width / 8)];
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
    const char *name = location == SW_NONE ? "barrier" : e->test->locations[location].name;
    /* No keyword or name of ours ends in an underscore and digits, except macros, which are in upper case. */
    sw_text_put(e->out, isalpha((unsigned char)*name) ? "" : "at");
    for (size_t i = 0; i < 32 && name[i]; i++)
        sw_text_format(e->out, "%c", isalnum((unsigned char)name[i]) ? tolower((unsigned char)name[i]) : '_');
    sw_text_format(e->out, "_%d", cell);
}

static void put_operand(const sw_emitter *e, sw_operand operand, const char *type)
{
    bool wide = strcmp(type, "sw_u128") == 0;
    if (wide)
        sw_text_put(e->out, "sw_both_halves(");
    else if (operand.reg != SW_NONE || operand.constant < 0 || operand.constant > INT8_MAX)
        sw_text_format(e->out, "(%s)", type);
    if (operand.reg != SW_NONE)
        sw_text_format(e->out, "r%d", operand.reg);
    else
        sw_emit_constant(operand.constant, e->out);
    sw_text_put(e->out, wide ? ")" : "");
}

static int cell_of(const sw_emitter *e, int location)
{
    return sw_layout_cell(e->layout, e->test, location, e->thread);
}

static const char *type_of(const sw_instruction *instruction)
{
    sw_alu alu = instruction->alu;
    if (!sw_op_is(instruction->op, SW_IS_LOCAL))
        return sw_lowering_is_signed(instruction) ? value_type(instruction->width, false)
                                                  : sw_emit_type(instruction->width);
    bool compares = instruction->compare || alu == SW_ALU_DIV || alu == SW_ALU_MIN || alu == SW_ALU_MAX;
    return compares ? value_type(instruction->width, instruction->is_unsigned) : "sw_u64";
}

static void put_barrier_field(const statement *s, char field)
{
    const sw_emitter *e = s->e;
    int key = sw_barrier_key(e->test, e->thread, s->instruction);
    uint32_t threads = sw_barrier_members(e->test, key);
    bool counted = e->layout->backend == SW_CPU;
    if (field == 'i' && counted)
        sw_emit_cell_name(e, sw_layout_barrier_cell(e->layout, key));
    else if (field == 'i')
        sw_text_format(e->out, "SW_BARRIER_ID(in, %d)", sw_barrier_ordinal(e->test, key));
    else if (field == 'c' && counted)
        sw_text_format(e->out, "%d",
                       __builtin_popcount(threads) * sw_barrier_uses(e->test, key, e->thread, s->at + 1));
    else if (field == 'c')
        sw_text_format(e->out, "%d * SW_WAVE", __builtin_popcount(threads));
    for (uint32_t left = threads; field == 'k' && left; left &= left - 1)
        sw_text_format(e->out, "SW_MEMBER_LANE(in, %u)%s", e->layout->roles[__builtin_ctz(left)].member,
                       left & (left - 1) ? " | " : "");
}

static void put_field(const void *context, const char *field)
{
    const statement *s = context;
    const sw_instruction *at = s->instruction;
    const sw_emitter *e = s->e;
    const char *type = type_of(at);
    switch (*field) {
    case 'x':
    case 'p':
    case 'l':
        sw_text_put(e->out, *field == 'x' ? "*" : "");
        if (*field != 'l' && strcmp(type, sw_emit_type(at->width)) != 0)
            sw_text_format(e->out, "(%s *)", type);
        sw_emit_cell_name(e, cell_of(e, at->address.base));
        break;
    case 'f':
    case 'm':
        sw_emit_cell_name(e, cell_of(e, (*field == 'f' ? at->source : at->mbarrier).base));
        break;
    case 'a':
    case 'b':
        put_operand(e, *field == 'a' ? at->a : at->b, type);
        break;
    case 't':
    case 'T':
        sw_text_put(e->out, *field == 't' ? type : type + strlen("sw_"));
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
    case 'z':
    case ' ':
        sw_text_put(e->out, *field == 'z' ? "16" : "\n    ");
        break;
    default:
        put_barrier_field(s, *field);
    }
}

static unsigned context_of(const statement *s)
{
    static const unsigned backends[] = { [SW_CPU] = SW_ON_CPU, [SW_CUDA] = 0, [SW_HIP] = SW_ON_HIP };
    static const unsigned counts[] = {
        [SW_COUNT_ANY] = 0, [SW_COUNT_BINARY] = SW_AS_BINARY, [SW_COUNT_HANDOFF] = SW_AS_HANDOFF
    };
    const sw_emitter *e = s->e;
    unsigned context = SW_IN_KERNEL | backends[e->layout->backend];
    if (sw_op_is(s->instruction->op, SW_IS_SEMAPHORE))
        context |= counts[e->layout->cells[cell_of(e, s->instruction->address.base)].count_kind];
    return context | (sw_lowering_is_plain(e->test, s->via, e->thread, s->at) ? SW_AS_PLAIN : 0U);
}

/* Append the form of `part`, with no result and no ';' added. */
static void put_form(statement s, const sw_instruction *part)
{
    s.instruction = part;
    sw_lowering_expand(sw_lowering_form(part, s.via, context_of(&s)), part, s.via, put_field, &s, s.e->out);
}

static void put_statement(statement s, const sw_instruction *part)
{
    sw_text *out = s.e->out;
    bool wide = part->width == 128 && part->result != SW_NONE;
    if (wide)
        sw_text_format(out, "r%d = sw_wide_value(", part->result);
    else if (part->result != SW_NONE)
        sw_text_format(out, "r%d = (%s)", part->result, value_type(part->width, false));
    put_form(s, part);
    if (out->size && out->data[out->size - 1] != ';')
        sw_text_put(out, wide ? ");" : ";");
}

/* A semaphore or lock out of a vendor's atomics. A failed attempt writes nothing. */
static void put_from_atomics(statement s)
{
    sw_instruction part = *s.instruction;
    bool is_lock = sw_op_is(part.op, SW_IS_LOCK);
    if (!sw_op_is(part.op, SW_RETRIES)) {
        part.op = is_lock ? SW_OP_STORE : SW_OP_ATOM;
        part.alu = is_lock ? SW_ALU_MOV : SW_ALU_ADD;
        part.a.constant = !is_lock;
        put_statement(s, &part);
        return;
    }
    const int seen = s.e->test->threads[s.e->thread].register_count, wanted = seen + 1;
    sw_instruction look = sw_instruction_with(part, SW_ORDER_RELAXED, part.scope);
    look.op = SW_OP_LOAD;
    part.op = SW_OP_CAS;
    part.a.reg = seen;
    part.b.reg = wanted;
    sw_text_format(s.e->out, "do {\n        sw_u32 r%d = ", seen);
    put_form(s, &look);
    sw_text_format(s.e->out, ", r%d = r%d %c 1;\n        if (r%d %s 0 && ", wanted, seen, is_lock ? '+' : '-',
                   seen, is_lock ? "==" : "!=");
    put_form(s, &part);
    sw_text_format(s.e->out, " == r%d)\n            break;\n    } while (sw_may_go_on(in));", seen);
}

void sw_emit_statement(const sw_emitter *e, int at)
{
    const sw_instruction *instruction = &e->test->threads[e->thread].code[at];
    bool is_vendors = !e->layout->roles[e->thread].is_host && sw_op_takes(instruction->op, SW_TAKES_ORDER);
    statement s = { e, instruction, at, is_vendors ? e->layout->via : SW_THROUGH_PRIMITIVES };

    /* Legacy accesses take no order, so fences stand around them. */
    bool is_fenced = s.via == SW_THROUGH_LEGACY && instruction->address.base != SW_NONE;
    sw_instruction fence =
        sw_instruction_with(sw_instruction_make(SW_OP_FENCE), SW_ORDER_SC, instruction->scope);
    sw_text_put(e->out, sw_op_is(instruction->op, SW_IS_LABEL) ? "" : "    ");
    if (is_fenced && sw_order_covers(instruction->order, SW_ORDER_RELEASE)) {
        put_statement(s, &fence);
        sw_text_put(e->out, "\n    ");
    }
    if (sw_lowering_form(instruction, s.via, context_of(&s)))
        put_statement(s, instruction);
    else
        put_from_atomics(s);
    if (is_fenced && sw_order_covers(instruction->order, SW_ORDER_ACQUIRE)) {
        sw_text_put(e->out, "\n    ");
        put_statement(s, &fence);
    }
    sw_text_put(e->out, "\n");
}

void sw_emit_drain(const sw_emitter *e)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    for (int i = 0; i < thread->code_count; i++) {
        if (!sw_op_is(thread->code[i].op, SW_IS_ASYNC))
            continue;
        sw_instruction wait = sw_instruction_make(SW_OP_MBARRIER_WAIT);
        wait.mbarrier = thread->code[i].mbarrier;
        sw_text_put(e->out, "    ");
        if (wait.mbarrier.base == SW_NONE)
            sw_text_put(e->out, "sw_bulk_commit();\n    sw_bulk_wait(0);");
        else
            put_statement((statement){ e, &wait, i, SW_THROUGH_PRIMITIVES }, &wait);
        sw_text_put(e->out, "\n");
    }
}
