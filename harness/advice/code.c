#include "advice/code.h"

#include "syntax/print.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const sw_test *test;
    const sw_thread *thread;
    const sw_instruction *instruction;
    sw_lowering via;
    sw_text *out;
} advised_line;

static bool has_no_call(const sw_instruction *instruction, sw_lowering via)
{
    sw_op op = instruction->op;
    if (sw_op_is(op, SW_IS_PROXY_FENCE))
        return instruction->proxy != SW_PROXY_ASYNC && instruction->proxy != SW_PROXY_ALIAS;
    if (sw_op_is(op, SW_IS_PRIMITIVE))
        return instruction->order == SW_ORDER_RELAXED;
    return sw_op_is(op, SW_IS_ACCESS) &&
           (instruction->proxy != SW_PROXY_GENERIC ||
            (via != SW_THROUGH_PRIMITIVES && instruction->width == 128) ||
            (instruction->alu != SW_ALU_SUB && !sw_lowering_update(via, instruction->alu)));
}

static void put_operand(const advised_line *s, sw_operand operand)
{
    if (operand.reg == SW_NONE)
        sw_text_format(s->out, "%" PRId64, operand.constant);
    else
        sw_text_put(s->out, s->thread->registers[operand.reg].name);
}

static void put_field(const void *context, const char *field)
{
    const advised_line *s = context;
    const sw_instruction *at = s->instruction;
    bool is_signed = sw_lowering_is_signed(at);
    if (strchr("xlpfm", *field))
        sw_text_format(
            s->out, "%s%s", *field == 'x' ? "" : "&",
            s->test->locations[(*field == 'f'   ? at->source
                                : *field == 'm' ? at->mbarrier
                                                : at->address)
                                   .base]
                .name);
    else if (strchr("abi", *field))
        put_operand(s, *field == 'b' ? at->b : at->a);
    else if (*field == 'r')
        sw_text_format(s->out, "%s = ", s->thread->registers[at->result].name);
    else if (*field == 't')
        sw_text_format(s->out, "%sint%u_t", is_signed ? "" : "u", at->width);
    else if (*field == 'T')
        sw_text_format(s->out, "%c%u", is_signed ? 'i' : 'u', at->width);
    else if (*field == 'L')
        sw_text_put(s->out, s->thread->labels[at->label]);
    else if (*field == 'u')
        sw_text_put(s->out, s->via == SW_THROUGH_PRIMITIVES ? "sub" : "fetch_sub");
    else if (strchr("ckz ", *field))
        sw_text_put(s->out, *field == 'c'   ? "threads"
                            : *field == 'k' ? "lanes"
                            : *field == 'z' ? "bytes"
                                            : " ");
}

void sw_code_statement(const sw_test *test, int thread, const sw_instruction *instruction, sw_lowering via,
                       sw_text *out)
{
    if (via == SW_THROUGH_HIP && sw_op_is(instruction->op, SW_IS_PRIMITIVE))
        via = SW_THROUGH_PRIMITIVES; /* HIP has no semaphore or lock of its own */
    const char *form =
        has_no_call(instruction, via) ? NULL : sw_lowering_form(instruction, via, SW_IN_ADVICE);
    if (!form) {
        sw_text_put(out, "// no single call does this: ");
        sw_instruction_print(test, thread, instruction, out);
        return;
    }
    const advised_line s = { test, &test->threads[thread], instruction, via, out };
    bool is_expression = !strchr(form, ';');
    if (is_expression && instruction->result != SW_NONE)
        put_field(&s, "r");
    sw_lowering_expand(form, instruction, via, put_field, &s, out);
    sw_text_put(out, is_expression ? ";" : "");
}

void sw_code_print(const sw_test *test, sw_lowering via, sw_text *out)
{
    for (int t = 0; t < test->thread_count; t++) {
        sw_text_format(out, "// P%d%s\n", t, sw_thread_is_host(&test->threads[t]) ? ", on the host" : "");
        for (int i = 0; i < test->threads[t].code_count; i++) {
            sw_code_statement(test, t, &test->threads[t].code[i], via, out);
            sw_text_put(out, "\n");
        }
    }
}
