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
    if (instruction->reads_only)
        put_qualifier(out, "read");
}

static void put_operand_text(line *in, const char *text)
{
    sw_text_put(in->out, in->separator);
    sw_text_put(in->out, text);
    in->separator = ", ";
}

static void put_register(line *in, int index)
{
    const char *name = in->thread->registers[index].name;
    put_operand_text(in, sw_name_is_register(name, strlen(name)) ? "" : "%");
    sw_text_put(in->out, name);
}

static void put_value(line *in, sw_operand operand)
{
    if (operand.reg != SW_NONE) {
        put_register(in, operand.reg);
        return;
    }
    put_operand_text(in, "");
    sw_text_format(in->out, "%" PRId64, operand.constant);
}

static void put_address(line *in, sw_address address)
{
    if (address.base != SW_NONE)
        put_operand_text(in, in->test->locations[address.base].name);
}

static void put_operand(line *in, const sw_instruction *instruction, char letter)
{
    if (letter == 'r')
        put_register(in, instruction->result);
    if (letter == 'x' || letter == 's')
        put_address(in, letter == 'x' ? instruction->address : instruction->source);
    if (letter == 'm' || letter == 's')
        put_address(in, instruction->mbarrier);
    if (strchr("abin", letter))
        put_value(in, letter == 'b' ? instruction->b : instruction->a);
    if (letter == 'l')
        put_operand_text(in, in->thread->labels[instruction->label]);
}

void sw_instruction_print(const sw_test *test, int thread, const sw_instruction *instruction, sw_text *out)
{
    line in = { test, &test->threads[thread], out, " " };
    const sw_spelling *spelling = sw_instruction_spelling(instruction);
    if (!spelling) {
        sw_text_format(out, "%s:", in.thread->labels[instruction->label]);
        return;
    }
    sw_text_put(out, spelling->name);
    put_qualifiers(instruction, out);
    bool is_default = instruction->width == 32 && sw_instruction_default_width(in.thread, instruction) == 32;
    if (sw_op_takes(instruction->op, SW_TAKES_TYPE) && (instruction->is_unsigned || !is_default))
        sw_text_format(out, ".%c%u", instruction->is_unsigned ? 'u' : 'b', instruction->width);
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

static void put_declarations(const sw_test *test, sw_text *out)
{
    const sw_location *end = test->locations + test->location_count;
    sw_text_put(out, "{");
    for (const sw_location *location = test->locations; location < end; location++) {
        if (location->place == SW_PLACE_GLOBAL &&
            sw_location_is_unset(test, (int)(location - test->locations)))
            continue; /* declaring it would hide a hazard */
        if (location->alias_of == SW_NONE)
            sw_text_format(out, " %s=%" PRId64 ";", location->name, location->initial);
        else
            sw_text_format(out, " %s @ %s aliases %s;", location->name, sw_proxy_name(location->proxy),
                           test->locations[location->alias_of].name);
    }
    for (const sw_location *location = test->locations; location < end; location++) {
        if (location->after != SW_NONE)
            sw_text_format(out, " %s @ after %s;", location->name, test->locations[location->after].name);
        else if (location->alias_of == SW_NONE && location->place == SW_PLACE_SHARED_OF)
            sw_text_format(out, " %s @ shared cta %d;", location->name, location->owner);
        else if (location->alias_of == SW_NONE && location->place != SW_PLACE_GLOBAL)
            sw_text_format(out, " %s @ %s;", location->name, sw_place_name(location->place));
    }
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
