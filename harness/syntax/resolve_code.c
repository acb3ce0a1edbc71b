/* What can be settled about the instructions only when all of them are read. */

#include "syntax/parser.h"

#include <inttypes.h>

enum { BARRIER_COUNT = 16 }; /* PTX ISA, "bar, barrier" */

sw_status sw_parser_visit(sw_parser *parser, sw_instruction_visitor *visit)
{
    for (int t = 0; t < parser->test.thread_count; t++)
        for (int i = 0; i < parser->threads[t].code_count; i++)
            SW_TRY(visit(parser, t, &parser->threads[t].code[i], &parser->drafts[t].notes[i]));
    return SW_OK;
}

bool sw_value_fits(sw_value value, unsigned width)
{
    return width >= 64 || (value >= -((sw_value)1 << (width - 1)) && value < (sw_value)1 << width);
}

sw_status sw_parser_fit(sw_parser *parser, const char *where, unsigned width, sw_value *value)
{
    if (!sw_value_fits(*value, width))
        return sw_scan_fail(&parser->scan, where,
                            "%" PRId64 " does not fit in %u bits; a suffix such as .b64 "
                            "widens an instruction",
                            *value, width);
    *value = sw_value_wrap(*value, width);
    return SW_OK;
}

static bool is_block_barrier(const sw_instruction *instruction)
{
    return instruction->op == SW_OP_BAR_SYNC || instruction->op == SW_OP_BAR_ARRIVE;
}

static sw_status check_label(sw_parser *parser, int t, sw_instruction *instruction,
                             const sw_instruction_note *note)
{
    const sw_thread *thread = &parser->threads[t];
    if (instruction->label == SW_NONE)
        return SW_OK;
    const char *name = thread->labels[instruction->label];
    for (const sw_instruction *other = thread->code; other < thread->code + thread->code_count; other++) {
        if (other->op != SW_OP_LABEL || other->label != instruction->label)
            continue;
        if (instruction->op == SW_OP_LABEL && other != instruction)
            return sw_scan_fail(&parser->scan, note->where, "P%d already has the label %s", t, name);
        return SW_OK;
    }
    return sw_scan_fail(&parser->scan, note->where, "P%d has no label %s", t, name);
}

static sw_status check_host(sw_parser *parser, int t, sw_instruction *instruction,
                            const sw_instruction_note *note)
{
    sw_op op = instruction->op;
    bool needs_device = instruction->proxy != SW_PROXY_GENERIC || sw_op_is_barrier(op) ||
                        op == SW_OP_PROXY_FENCE || op == SW_OP_BULK_COMMIT || op == SW_OP_BULK_WAIT ||
                        op == SW_OP_MBARRIER_WAIT;
    if (needs_device && parser->threads[t].is_host)
        return sw_scan_fail(&parser->scan, note->where,
                            "P%d is a host thread, and only a GPU has this instruction", t);
    return SW_OK;
}

/* Arithmetic and branches without a suffix are as wide as their registers. Says whether anything grew. */
static bool widen_once(sw_thread *thread, const sw_instruction_note *notes)
{
    bool grew = false;
    for (int i = 0; i < thread->code_count; i++) {
        sw_instruction *instruction = &thread->code[i];
        if (!notes[i].has_width && (instruction->op == SW_OP_COMPUTE || instruction->op == SW_OP_BRANCH))
            instruction->width = sw_instruction_default_width(thread, instruction);
        if (instruction->result == SW_NONE || instruction->width <= 32)
            continue;
        grew |= thread->registers[instruction->result].width != 64;
        thread->registers[instruction->result].width = 64;
    }
    return grew;
}

static sw_status settle_registers(sw_parser *parser, int t)
{
    const sw_thread_draft *draft = &parser->drafts[t];
    sw_thread *thread = &parser->threads[t];
    int indexes[SW_MAX_REGISTERS] = { 0 };
    for (int i = 0; i < draft->initial_count; i++) {
        SW_TRY(sw_parser_register(parser, t, draft->initials[i].name, &indexes[i]));
        if (!sw_value_fits(draft->initials[i].value, 32))
            thread->registers[indexes[i]].width = 64;
    }
    while (widen_once(thread, draft->notes))
        continue;
    bool is_set[SW_MAX_REGISTERS] = { false };
    for (int i = 0; i < draft->initial_count; i++) {
        sw_register *reg = &thread->registers[indexes[i]];
        sw_value value = sw_value_wrap(draft->initials[i].value, reg->width);
        if (is_set[indexes[i]] && reg->initial != value)
            return sw_scan_fail(&parser->scan, draft->initials[i].name.text,
                                "P%d:%s already has the initial value %" PRId64, t, reg->name, reg->initial);
        is_set[indexes[i]] = true;
        reg->initial = value;
    }
    return SW_OK;
}

static sw_status fit_constants(sw_parser *parser, int t, sw_instruction *instruction,
                               const sw_instruction_note *note)
{
    (void)t;
    if (is_block_barrier(instruction) &&
        (instruction->a.constant < 0 || instruction->a.constant >= BARRIER_COUNT))
        return sw_scan_fail(&parser->scan, note->where, "a block's barriers are numbered from 0 to %d",
                            BARRIER_COUNT - 1);
    SW_TRY(sw_parser_fit(parser, note->where, instruction->width, &instruction->a.constant));
    return sw_parser_fit(parser, note->where, instruction->width, &instruction->b.constant);
}

typedef struct {
    sw_value instance[BARRIER_COUNT], id[BARRIER_COUNT];
    int count;
} barrier_pairs;

static sw_status number_pair(sw_parser *parser, barrier_pairs *pairs, sw_operand *id,
                             const sw_instruction_note *note)
{
    if (id->reg != SW_NONE)
        return sw_scan_fail(&parser->scan, note->where,
                            "a barrier in a register is not supported beside barriers of another instance");
    int at = 0;
    while (at < pairs->count && (pairs->instance[at] != note->instance || pairs->id[at] != id->constant))
        at++;
    if (at == BARRIER_COUNT)
        return sw_scan_too_many(&parser->scan, note->where, BARRIER_COUNT, "barriers");
    pairs->count += at == pairs->count;
    pairs->instance[at] = note->instance;
    pairs->id[at] = id->constant;
    id->constant = at;
    return SW_OK;
}

static bool has_several_instances(const sw_parser *parser)
{
    const sw_instruction_note *first = NULL;
    for (int t = 0; t < parser->test.thread_count; t++) {
        for (int i = 0; i < parser->threads[t].code_count; i++) {
            if (!is_block_barrier(&parser->threads[t].code[i]))
                continue;
            first = first ? first : &parser->drafts[t].notes[i];
            if (first->instance != parser->drafts[t].notes[i].instance)
                return true;
        }
    }
    return false;
}

/* Dartagnan's barriers meet when both instance and id agree, so each such pair becomes one barrier. */
static sw_status number_barriers(sw_parser *parser)
{
    if (!has_several_instances(parser))
        return SW_OK;
    barrier_pairs pairs = { .count = 0 };
    for (int t = 0; t < parser->test.thread_count; t++)
        for (int i = 0; i < parser->threads[t].code_count; i++)
            if (is_block_barrier(&parser->threads[t].code[i]))
                SW_TRY(
                    number_pair(parser, &pairs, &parser->threads[t].code[i].a, &parser->drafts[t].notes[i]));
    return SW_OK;
}

sw_status sw_resolve_code(sw_parser *parser)
{
    SW_TRY(sw_parser_visit(parser, check_label));
    SW_TRY(sw_parser_visit(parser, check_host));
    for (int t = 0; t < parser->test.thread_count; t++)
        SW_TRY(settle_registers(parser, t));
    SW_TRY(number_barriers(parser));
    return sw_parser_visit(parser, fit_constants);
}
