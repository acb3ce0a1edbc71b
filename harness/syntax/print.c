#include "syntax/print.h"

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

static const char *access_stem(const sw_instruction *instruction)
{
    bool is_surface = instruction->proxy == SW_PROXY_SURFACE;
    if (instruction->op == SW_OP_STORE)
        return is_surface ? "sust" : "st";
    if (instruction->op == SW_OP_RED)
        return is_surface ? "sured" : "red";
    if (instruction->op != SW_OP_LOAD)
        return is_surface ? "suatom" : "atom";
    if (instruction->proxy == SW_PROXY_CONSTANT)
        return "cold";
    return is_surface ? "suld" : instruction->proxy == SW_PROXY_TEXTURE ? "tld" : "ld";
}

static void put_access(const sw_instruction *instruction, sw_text *out)
{
    sw_text_put(out, access_stem(instruction));
    put_qualifier(out, instruction->is_volatile ? "volatile" : sw_test_order_name(instruction->order));
    if (!instruction->is_volatile && instruction->order != SW_ORDER_WEAK)
        put_qualifier(out, sw_test_scope_name(instruction->scope));
    if (instruction->op == SW_OP_CAS)
        put_qualifier(out, "cas");
    else if (instruction->op == SW_OP_ATOM || instruction->op == SW_OP_RED)
        put_qualifier(out, instruction->alu == SW_ALU_MOV ? "exch" : sw_alu_name(instruction->alu));
}

static void put_mnemonic(const sw_instruction *instruction, sw_text *out)
{
    static const char *const stems[] = {
        [SW_OP_FENCE] = "fence",
        [SW_OP_PROXY_FENCE] = "fence.proxy",
        [SW_OP_SEM_ACQUIRE] = "sem.acquire",
        [SW_OP_SEM_RELEASE] = "sem.release",
        [SW_OP_LOCK] = "lock",
        [SW_OP_UNLOCK] = "unlock",
        [SW_OP_BAR_SYNC] = "bar.cta.sync",
        [SW_OP_BAR_ARRIVE] = "bar.cta.arrive",
        [SW_OP_BAR_WARP] = "bar.warp.sync",
        [SW_OP_BAR_CLUSTER] = "bar.cluster.sync",
        [SW_OP_BULK_COPY] = "cp.async.bulk",
        [SW_OP_BULK_COMMIT] = "cp.async.bulk.commit_group",
        [SW_OP_BULK_WAIT] = "cp.async.bulk.wait_group",
        [SW_OP_MBARRIER_WAIT] = "mbarrier.wait",
    };
    static const char *const branches[] = { "goto", "beq", "bne", "blt", "ble", "bgt", "bge" };
    sw_op op = instruction->op;
    if (op == SW_OP_COMPUTE)
        sw_text_put(out, sw_alu_name(instruction->alu));
    else if (op == SW_OP_BRANCH)
        sw_text_put(out, branches[instruction->compare]);
    else if (sw_op_is_access(op))
        put_access(instruction, out);
    else
        sw_text_put(out, stems[op]);

    if (op == SW_OP_FENCE || (sw_op_is_primitive(op) && instruction->order == SW_ORDER_RELAXED))
        put_qualifier(out, sw_test_order_name(instruction->order));
    if (op == SW_OP_FENCE || sw_op_is_primitive(op))
        put_qualifier(out, sw_test_scope_name(instruction->scope));
    if (op == SW_OP_PROXY_FENCE)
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

static void put_operands(line *in, const sw_instruction *instruction)
{
    const int locations[] = { instruction->location, instruction->source, instruction->mbarrier };
    if (instruction->result != SW_NONE)
        put_register(in, instruction->result);
    for (size_t i = 0; i < SW_COUNT(locations); i++)
        if (locations[i] != SW_NONE)
            put_operand_text(in, in->test->locations[locations[i]].name);

    sw_op op = instruction->op;
    bool compares = op == SW_OP_BRANCH && instruction->compare != SW_CMP_ALWAYS;
    if (compares || (sw_op_is_access(op) && op != SW_OP_LOAD) || op == SW_OP_BAR_SYNC ||
        op == SW_OP_BAR_ARRIVE || op == SW_OP_BULK_WAIT ||
        (op == SW_OP_COMPUTE && instruction->alu != SW_ALU_MOV))
        put_value(in, instruction->a);
    if (compares || op == SW_OP_CAS || op == SW_OP_COMPUTE)
        put_value(in, instruction->b);
    if (op == SW_OP_BRANCH)
        put_operand_text(in, in->thread->labels[instruction->label]);
}

void sw_instruction_print(const sw_test *test, int thread, const sw_instruction *instruction, sw_text *out)
{
    line in = { test, &test->threads[thread], out, " " };
    if (instruction->op == SW_OP_LABEL) {
        sw_text_format(out, "%s:", in.thread->labels[instruction->label]);
        return;
    }
    put_mnemonic(instruction, out);
    bool is_default = instruction->width == 32 && sw_instruction_default_width(in.thread, instruction) == 32;
    if (instruction->op != SW_OP_BULK_COPY && (instruction->is_unsigned || !is_default))
        sw_text_format(out, ".%c%u", instruction->is_unsigned ? 'u' : 'b', instruction->width);
    put_operands(&in, instruction);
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
        if (thread->code[i].result == reg || thread->code[i].a.reg == reg || thread->code[i].b.reg == reg)
            return true;
    return false;
}

static void put_declarations(const sw_test *test, sw_text *out)
{
    const sw_location *end = test->locations + test->location_count;
    sw_text_put(out, "{");
    for (const sw_location *location = test->locations; location < end; location++) {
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
    if (own->is_host) {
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

static bool mentions(const sw_prop *prop, int column)
{
    if (prop->kind == SW_PROP_COMPARE)
        return prop->a.column == column || prop->b.column == column;
    return mentions(prop->left, column) || (prop->right && mentions(prop->right, column));
}

static void put_question(const sw_test *test, sw_text *out)
{
    static const char *const quantifiers[] = { "exists ", "~exists ", "forall " };
    bool listing = false;
    for (int i = 0; i < test->state_width; i++) {
        if (mentions(test->question, i))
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
