#include "syntax/print.h"

#include "syntax/scan.h"

#include <inttypes.h>
#include <string.h>

/* An instruction being written. */
typedef struct {
    const sw_test *test;
    const sw_thread *thread;
    sw_text *out;
    const char *separator;
} line;

static void put_qualifier(sw_text *out, const char *name)
{
    sw_text_put(out, ".");
    sw_text_put(out, name);
}

static void put_qualifiers(const sw_instruction *instruction, sw_text *out)
{
    sw_op op = instruction->op;
    bool is_implied = sw_op_is(op, SW_IS_PRIMITIVE) && instruction->order == sw_ops[op].default_order;
    if (sw_op_takes(op, SW_TAKES_ORDER) && !is_implied)
        put_qualifier(out, instruction->is_volatile ? "volatile" : sw_test_order_name(instruction->order));
    if (sw_op_takes(op, SW_TAKES_SCOPE) && !instruction->is_volatile && instruction->order != SW_ORDER_WEAK)
        put_qualifier(out, sw_test_scope_name(instruction->scope));
    if (sw_ops[op].suffix)
        put_qualifier(out, sw_ops[op].suffix);
    if (sw_op_takes(op, SW_TAKES_ALU))
        put_qualifier(out, instruction->alu == SW_ALU_MOV ? "exch" : sw_alu_name(instruction->alu));
    if (sw_op_takes(op, SW_TAKES_PROXY))
        put_qualifier(out, sw_proxy_name(instruction->proxy));
    if (instruction->space != SW_IN_ANY_SPACE)
        put_qualifier(out, sw_space_name(instruction->space));
    if (instruction->reads_only)
        put_qualifier(out, "read");
    for (unsigned left = instruction->flags & sw_ops[op].flags; left; left &= left - 1)
        put_qualifier(out, sw_flag_name(left));
    if (instruction->vector && sw_op_takes(op, SW_TAKES_VECTOR))
        sw_text_format(out, ".v%d", instruction->vector);
}

/* A barrier is aligned if it is spelt `bar`, or says so. */
static void put_name(const sw_instruction *instruction, const char *name, sw_text *out)
{
    bool is_unaligned = instruction->flags & SW_FLAG_UNALIGNED, is_short = strncmp(name, "bar.", 4) == 0;
    sw_text_put(out, is_unaligned && is_short ? "barrier" : "");
    sw_text_put(out, is_unaligned && is_short ? name + strlen("bar") : name);
    if (sw_op_is_barrier(instruction->op) && !is_unaligned && !is_short)
        put_qualifier(out, "aligned");
}

static void put_type(const sw_thread *thread, const sw_instruction *instruction, sw_text *out)
{
    static const char *const floats[] = { "", "f16", "bf16", "f32", "f64" };
    bool is_default = instruction->width == 32 && sw_instruction_default_width(thread, instruction) == 32 &&
                      !(instruction->vector && sw_op_is(instruction->op, SW_COMPUTES));
    if (instruction->type)
        sw_text_format(out, ".%s%s", floats[instruction->type],
                       instruction->flags & SW_FLAG_PACKED ? "x2" : "");
    else if (instruction->is_unsigned || !is_default)
        sw_text_format(out, ".%c%u",
                       instruction->is_unsigned         ? 'u'
                       : instruction->alu == SW_ALU_SHR ? 's'
                                                        : 'b',
                       instruction->width);
}

static void put_operand_text(line *in, const char *text)
{
    sw_text_put(in->out, in->separator);
    sw_text_put(in->out, text);
    in->separator = ", ";
}

static void put_register_name(const line *in, int index)
{
    const char *name = index == SW_NONE ? "_" : in->thread->registers[index].name;
    sw_text_put(in->out, index == SW_NONE || sw_name_is_register(name, strlen(name)) ? "" : "%");
    sw_text_put(in->out, name);
}

static void put_register(line *in, int index)
{
    put_operand_text(in, "");
    put_register_name(in, index);
}

static void put_value(line *in, const sw_instruction *instruction, sw_operand operand)
{
    if (operand.reg != SW_NONE) {
        put_register(in, operand.reg);
        return;
    }
    put_operand_text(in, "");
    if (instruction->type)
        sw_text_format(in->out, "0x%" PRIx64,
                       (uint64_t)operand.constant & UINT64_MAX >> (64 - instruction->width));
    else
        sw_text_format(in->out, "%" PRId64, operand.constant);
}

static void put_list(line *in, const sw_instruction *instruction, bool of_results)
{
    put_operand_text(in, "{");
    in->separator = "";
    for (const sw_element *element = instruction->elements;
         element < instruction->elements + instruction->vector; element++) {
        if (of_results)
            put_register(in, element->result);
        else
            put_value(in, instruction, element->value);
    }
    sw_text_put(in->out, "}");
}

static void put_address(line *in, sw_address address)
{
    if (address.base == SW_NONE)
        return;
    const sw_location *location = &in->test->locations[address.base];
    bool bracketed = address.offset || location->length || location->object;
    put_operand_text(in, bracketed ? "[" : "");
    sw_text_put(in->out, location->name);
    if (address.index != SW_NONE) {
        sw_text_put(in->out, "+");
        put_register_name(in, address.index);
    }
    if (address.offset)
        sw_text_format(in->out, "+%" PRIu32, address.offset);
    sw_text_put(in->out, bracketed ? "]" : "");
}

/* A count, size or mask, unless it was left out. */
static void put_written(line *in, uint32_t number, bool is_mask)
{
    if (!number)
        return;
    put_operand_text(in, "");
    sw_text_format(in->out, is_mask ? "0x%" PRIx32 : "%" PRIu32, number);
}

static void put_operand(line *in, const sw_instruction *instruction, char letter)
{
    bool is_result = strchr("r_w", letter),
         is_one = instruction->a.reg == SW_NONE && instruction->a.constant == 1;
    if (strchr("vw", letter) || (instruction->vector && sw_op_takes(instruction->op, SW_TAKES_VECTOR) &&
                                 (is_result || letter == 'a')))
        put_list(in, instruction, is_result);
    else if (is_result)
        put_register(in, instruction->result);
    else if (strchr("ain", letter) || (letter == 'c' && !is_one))
        put_value(in, instruction, instruction->a);
    else if (letter == 'b' || (letter == 'h' && (instruction->b.reg != SW_NONE || instruction->b.constant)))
        put_value(in, instruction, instruction->b);
    else if (strchr("xys", letter))
        put_address(in, letter == 'x' ? instruction->address : instruction->source);
    else if (letter == 'l' || letter == 'z')
        put_operand_text(in, letter == 'z' ? "128" : in->thread->labels[instruction->label]);
    else if (strchr("gqe", letter))
        put_operand_text(in, letter == 'g'   ? in->test->grids[instruction->grid]
                             : letter == 'q' ? in->test->streams[instruction->stream].name
                                             : in->test->events[instruction->event]);
    else if (letter == 't')
        sw_text_format(in->out, ", [%s, {%" PRId64 "}]", in->test->locations[instruction->source.base].name,
                       instruction->a.constant);
    if (letter == 's')
        put_written(in, instruction->bytes, false);
    if (letter == 'm' || letter == 's')
        put_address(in, instruction->mbarrier);
    if (strchr("iks", letter))
        put_written(in, instruction->count, letter != 'i');
}

void sw_instruction_print(const sw_test *test, int thread, const sw_instruction *instruction, sw_text *out)
{
    line in = { test, &test->threads[thread], out, " " };
    const sw_spelling *spelling = sw_instruction_spelling(instruction);
    if (!spelling) {
        sw_text_format(out, "%s:", in.thread->labels[instruction->label]);
        return;
    }
    if (sw_instruction_is_membar(instruction)) {
        sw_text_format(out, "membar.%s",
                       instruction->scope == SW_SCOPE_GPU ? "gl" : sw_test_scope_name(instruction->scope));
        return;
    }
    put_name(instruction, spelling->name, out);
    put_qualifiers(instruction, out);
    if (sw_op_takes(instruction->op, SW_TAKES_TYPE))
        put_type(in.thread, instruction, out);
    for (const char *letter = sw_spelling_operands(instruction->op, spelling); *letter; letter++)
        put_operand(&in, instruction, *letter);
}

void sw_state_print(const sw_test *test, const sw_value *state, sw_text *out)
{
    for (int i = 0; i < test->state_width; i++)
        sw_text_format(out, "%s%s=%" PRId64, i ? " " : "", test->columns[i].name, state[i]);
}

static void put_description(const char *text, sw_text *out)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        sw_text_format(out, "\"%.*s\"\n", (int)length, text);
        text += length + (text[length] == '\n');
    }
}

static bool is_in_code(const sw_thread *thread, int reg)
{
    for (int i = 0; i < thread->code_count; i++)
        if ((sw_registers_read(&thread->code[i]) | sw_registers_written(&thread->code[i])) >> reg & 1)
            return true;
    return false;
}

static void put_object(const sw_test *test, const sw_location *location, sw_text *out)
{
    sw_text_format(out, " %s", location->name);
    if (location->length)
        sw_text_format(out, "[%u]", location->length);
    if (location->object == SW_OBJECT_TENSORMAP) {
        sw_text_format(out, " @ tensormap %s;", test->locations[location->initial].name);
    } else if (location->object == SW_OBJECT_MBARRIER) {
        sw_text_put(out, " @ mbarrier");
        if (location->initial)
            sw_text_format(out, " %" PRId64, location->initial);
        if (location->place == SW_PLACE_SHARED_OF)
            sw_text_format(out, ", cta %d", location->owner);
        sw_text_put(out, ";");
    } else {
        sw_text_format(out, "=%" PRId64 ";", location->initial);
    }
}

static void put_declarations(const sw_test *test, sw_text *out)
{
    const sw_location *end = test->locations + test->location_count;
    sw_text_put(out, "{");
    for (const sw_location *location = test->locations; location < end; location++) {
        if (location->place == SW_PLACE_GLOBAL &&
            sw_location_is_unset(test, (int)(location - test->locations)))
            continue; /* declaring it would hide a hazard */
        if (location->alias_of == SW_NONE)
            put_object(test, location, out);
        else
            sw_text_format(out, " %s @ %s aliases %s;", location->name, sw_proxy_name(location->proxy),
                           test->locations[location->alias_of].name);
    }
    for (const sw_location *location = test->locations; location < end; location++) {
        if (location->object == SW_OBJECT_MBARRIER)
            continue;
        if (location->after != SW_NONE)
            sw_text_format(out, " %s @ after %s;", location->name, test->locations[location->after].name);
        else if (location->alias_of == SW_NONE && location->place == SW_PLACE_SHARED_OF)
            sw_text_format(out, " %s @ shared cta %d;", location->name, location->owner);
        else if (location->alias_of == SW_NONE && location->place != SW_PLACE_GLOBAL)
            sw_text_format(out, " %s @ %s;", location->name, sw_place_name(location->place));
    }
    for (const sw_stream *stream = test->streams; stream < test->streams + test->stream_count; stream++)
        if (stream->kind == SW_STREAM_BLOCKING)
            sw_text_format(out, " %s @ blocking;", stream->name);
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        for (int r = 0; r < thread->register_count; r++)
            if (thread->registers[r].initial || !is_in_code(thread, r))
                sw_text_format(out, " P%d:%s=%" PRId64 ";", t, thread->registers[r].name,
                               thread->registers[r].initial);
    }
    sw_text_put(out, " }\n");
}

void sw_thread_print(const sw_test *test, int thread, sw_text *out)
{
    const sw_thread *own = &test->threads[thread];
    if (sw_thread_is_host(own)) {
        sw_text_format(out, "P%d@host", thread);
        if (own->agent.grid)
            sw_text_format(out, ",callback %s", test->grids[own->agent.grid]);
        return;
    }
    bool shares_warp = false, shares_cluster = false;
    for (int t = 0; t < test->thread_count; t++) {
        shares_warp |= t != thread && test->threads[t].warp == own->warp;
        shares_cluster |= test->threads[t].cta != own->cta && test->threads[t].cluster == own->cluster;
    }
    sw_text_format(out, "P%d@", thread);
    if (shares_warp)
        sw_text_format(out, "warp %d,", own->warp);
    sw_text_format(out, "cta %d,", own->cta);
    if (shares_cluster)
        sw_text_format(out, "cluster %d,", own->cluster);
    sw_text_format(out, "gpu %d", own->gpu);
    if (own->agent.grid)
        sw_text_format(out, ",grid %s", test->grids[own->agent.grid]);
}

/* Row 0 names the threads. Returns the cell's length. */
static size_t put_cell(const sw_test *test, int thread, int row, sw_text *out)
{
    size_t start = out->size;
    if (row == 0)
        sw_thread_print(test, thread, out);
    else if (row <= test->threads[thread].code_count)
        sw_instruction_print(test, thread, &test->threads[thread].code[row - 1], out);
    return out->size - start;
}

static void put_program(const sw_test *test, sw_text *out)
{
    size_t widths[SW_MAX_THREADS] = { 0 };
    int rows = 0;
    sw_text scratch = { 0 };
    for (int t = 0; t < test->thread_count; t++) {
        rows = rows > test->threads[t].code_count ? rows : test->threads[t].code_count;
        for (int row = 0; row <= test->threads[t].code_count; row++) {
            size_t length = put_cell(test, t, row, &scratch);
            widths[t] = length > widths[t] ? length : widths[t];
        }
    }
    out->failed |= scratch.failed;
    sw_text_close(&scratch);
    for (int row = 0; row <= rows && !out->failed; row++) {
        for (int t = 0; t < test->thread_count; t++) {
            sw_text_put(out, " ");
            int padding = (int)(widths[t] - put_cell(test, t, row, out));
            sw_text_format(out, "%*s %s", padding, "", t + 1 < test->thread_count ? "|" : ";\n");
        }
    }
}

static void put_term(const sw_test *test, sw_term term, sw_text *out)
{
    if (term.column == SW_NONE)
        sw_text_format(out, "%" PRId64, term.constant);
    else
        sw_text_put(out, test->columns[term.column].name);
}

static bool is_chain(const sw_prop *prop)
{
    return prop->kind == SW_PROP_AND || prop->kind == SW_PROP_OR;
}

static void put_prop(const sw_test *test, const sw_prop *prop, bool enclosed, sw_text *out)
{
    static const char *const symbols[] = { "", " == ", " != ", " < ", " <= ", " > ", " >= " };
    sw_text_put(out, enclosed ? "(" : "");
    if (prop->kind == SW_PROP_COMPARE) {
        put_term(test, prop->a, out);
        sw_text_put(out, symbols[prop->compare]);
        put_term(test, prop->b, out);
    } else if (prop->kind == SW_PROP_NOT) {
        sw_text_put(out, "~");
        put_prop(test, prop->left, prop->left->kind != SW_PROP_NOT, out);
    } else {
        put_prop(test, prop->left, is_chain(prop->left) && prop->left->kind != prop->kind, out);
        sw_text_put(out, prop->kind == SW_PROP_AND ? " /\\ " : " \\/ ");
        put_prop(test, prop->right, is_chain(prop->right), out);
    }
    sw_text_put(out, enclosed ? ")" : "");
}

void sw_prop_print(const sw_test *test, const sw_prop *prop, sw_text *out)
{
    put_prop(test, prop, false, out);
}

static void put_question(const sw_test *test, sw_text *out)
{
    static const char *const quantifiers[] = { "exists ", "~exists ", "forall " };
    bool listing = false;
    for (int i = 0; i < test->state_width; i++) {
        if (sw_prop_mentions(test->question, i))
            continue;
        sw_text_format(out, "%s%s", listing ? "; " : "locations [", test->columns[i].name);
        listing = true;
    }
    sw_text_put(out, listing ? "]\n" : "");
    if (test->filter) {
        sw_text_put(out, "filter ");
        put_prop(test, test->filter, true, out);
        sw_text_put(out, "\n");
    }
    sw_text_put(out, quantifiers[test->quantifier]);
    put_prop(test, test->question, true, out);
    sw_text_put(out, "\n");
}

void sw_test_print(const sw_test *test, sw_text *out)
{
    sw_text_format(out, "PTX %s\n", test->name);
    put_description(test->description, out);
    put_declarations(test, out);
    put_program(test, out);
    put_question(test, out);
}
void sw_edit_print(const sw_test *test, const sw_edit *edit, sw_text *out)
{
    const sw_thread *thread = &test->threads[edit->thread];
    sw_text_format(out, "P%d: ", edit->thread);
    if (edit->kind == SW_EDIT_ORDER || edit->kind == SW_EDIT_SCOPE) {
        sw_instruction_print(test, edit->thread, &thread->code[edit->at], out);
        sw_text_put(out, " becomes ");
    } else {
        sw_text_put(out, edit->kind == SW_EDIT_INSERT ? "add " : "remove ");
    }
    sw_instruction_print(test, edit->thread, &edit->instruction, out);
    if (edit->kind == SW_EDIT_INSERT) {
        bool is_last = edit->at == thread->code_count;
        sw_text_put(out, is_last ? " at the end" : " before ");
        if (!is_last)
            sw_instruction_print(test, edit->thread, &thread->code[edit->at], out);
    }
}
