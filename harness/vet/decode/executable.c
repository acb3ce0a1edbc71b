#include "vet/decode/decoder.h"

#include "base/random.h"
#include "vet/decode/mnemonic.h"

#include <stdlib.h>
#include <string.h>

static uint32_t steps_made(const sw_decoder *decoder)
{
    return (uint32_t)(decoder->steps.size / sizeof(sw_decoded_step));
}

static uint32_t line_key(const sw_ptx_instruction *instruction)
{
    uint64_t key = instruction->location ? 0 : instruction->line;
    for (const sw_ptx_location *at = instruction->location; at; at = at->inlined_at)
        key = sw_random_mix(key + ((uint64_t)at->file << 32 | at->line));
    return (uint32_t)key;
}

/* The unit of the interpreter's own loop that does the same, or the one that it has. */
static sw_unit quick_unit(const sw_decoded_step *step)
{
    bool is_scalar = step->starts[step->operand_count] == step->operand_count;
    bool is_integer = !sw_type_is_float(step->type) && !sw_type_is_float(step->from) && step->type.lanes == 1;
    if (step->operation == SW_DO_MOV && is_scalar)
        return SW_UNIT_MOVE;
    if (step->operation == SW_DO_CVTA && step->window == SW_VIA_GLOBAL)
        return SW_UNIT_MOVE;
    if (step->operation == SW_DO_MUL && is_integer && step->has == SW_MOD_WIDE)
        return SW_UNIT_MULTIPLY_WIDE;
    if (!is_scalar || !is_integer || step->has)
        return (sw_unit)step->unit;
    switch (step->operation) {
    case SW_DO_ADD:
        return SW_UNIT_ADD;
    case SW_DO_SUB:
        return SW_UNIT_SUBTRACT;
    case SW_DO_MUL:
    case SW_DO_MAD:
        return SW_UNIT_MULTIPLY_ADD;
    case SW_DO_AND:
        return SW_UNIT_AND;
    case SW_DO_OR:
        return SW_UNIT_OR;
    case SW_DO_XOR:
        return SW_UNIT_XOR;
    case SW_DO_SHL:
        return SW_UNIT_SHIFT_LEFT;
    case SW_DO_SETP:
        return SW_UNIT_COMPARE;
    case SW_DO_CVT:
        return SW_UNIT_RESIZE;
    default:
        return (sw_unit)step->unit;
    }
}

static sw_status decode_instruction(sw_decoder *decoder)
{
    const sw_ptx_instruction *instruction = decoder->instruction;
    sw_decoded_step step;
    uint32_t least;
    if (!sw_mnemonic_decode(instruction->mnemonic, &step, &least))
        return sw_fail(decoder->diag, SW_ERR_UNSUPPORTED, "vet does not know the instruction '%.200s'",
                       instruction->mnemonic);
    if (instruction->operand_count < least)
        return sw_fail(decoder->diag, SW_ERR_INPUT, "'%.200s' needs %u operands", instruction->mnemonic,
                       least);
    decoder->temporaries_used = 0;
    SW_TRY(step.operation == SW_DO_CALL ? sw_decoder_call(decoder, &step)
                                        : sw_decoder_operands(decoder, &step));
    if (step.unit == SW_UNIT_BRANCH &&
        (!instruction->operands || instruction->operands[0].kind != SW_PTX_LABEL))
        return sw_fail(decoder->diag, SW_ERR_INPUT, "the target of this branch is not a label");
    if (step.window == SW_VIA_PARAM && step.unit == SW_UNIT_MEMORY)
        step.window = decoder->function->is_kernel ? SW_VIA_GLOBAL : SW_VIA_LOCAL;
    decoder->out->multiplies_matrices |=
        step.operation == SW_DO_MMA || step.operation == SW_DO_WMMA_MMA || step.operation == SW_DO_WGMMA;
    step.unit = (uint8_t)quick_unit(&step);
    step.weight = 1;
    if (step.operation == SW_DO_RET)
        step.target = decoder->function->index;
    step.source = instruction;
    step.line_key = line_key(instruction);
    sw_text_append(&decoder->steps, &step, sizeof step);
    return SW_OK;
}

/* Labels counted instructions, and now count steps. */
static sw_status link_branches(sw_decoder *decoder, const uint32_t *first_step)
{
    sw_decoded_step *steps = (sw_decoded_step *)(void *)decoder->steps.data;
    uint64_t *constants = (uint64_t *)(void *)decoder->constants.data;
    if (decoder->steps.failed || decoder->constants.failed)
        return sw_fail_nomem(decoder->diag);
    for (sw_decoded_step *step = steps + decoder->routine->entry; step < steps + steps_made(decoder);
         step++) {
        if (step->unit == SW_UNIT_BRANCH)
            step->target = first_step[step->source->operands[0].index];
        if (step->operation != SW_DO_BRX)
            continue;
        const sw_ptx_operand *targets = &step->source->operands[1];
        decoder->instruction = step->source;
        if (targets->kind != SW_PTX_LIST || !targets->name)
            return sw_fail(decoder->diag, SW_ERR_INPUT, "this branch has no list of targets");
        for (uint32_t i = 0; i < targets->count; i++)
            constants[sw_operand_slot(step, 1, i) ^ SW_SLOT_CONSTANT] = first_step[targets->items[i].index];
    }
    return SW_OK;
}

static sw_status decode_body(sw_decoder *decoder, uint32_t *first_step)
{
    static const sw_ptx_instruction implied_return = { .mnemonic = "ret" };
    const sw_ptx_function *function = decoder->function;
    sw_routine_code *routine = decoder->routine;
    routine->entry = steps_made(decoder);
    routine->slot_count = SW_FIXED_SLOTS;
    memset(decoder->temporaries, 0, sizeof decoder->temporaries);
    if (function != decoder->out->kernel)
        SW_TRY(sw_decoder_signature(
            decoder,
            (sw_ptx_operand){ .items = (sw_ptx_operand *)function->parameters,
                              .count = function->parameter_count },
            (sw_ptx_operand){ .items = (sw_ptx_operand *)function->results, .count = function->result_count },
            &routine->signature));
    for (uint32_t i = 0; i <= function->code_count; i++) {
        first_step[i] = steps_made(decoder);
        decoder->instruction = i < function->code_count ? &function->code[i] : &implied_return;
        SW_TRY(decode_instruction(decoder));
    }
    routine->end = steps_made(decoder);
    return link_branches(decoder, first_step);
}

static sw_status decode_function(sw_decoder *decoder, const sw_ptx_function *function)
{
    decoder->function = function;
    decoder->routine = &decoder->routines[function->index];
    decoder->registers = calloc(function->register_count + 1, sizeof(sw_value_slot));
    uint32_t *first_step = calloc(function->code_count + 1, sizeof *first_step);
    sw_status status =
        decoder->registers && first_step ? decode_body(decoder, first_step) : sw_fail_nomem(decoder->diag);
    free(decoder->registers);
    free(first_step);
    return status;
}

static sw_built_in_function built_in_named(const char *name)
{
    static const char *const names[] = { "", "vprintf", "__assertfail", "malloc", "free" };
    for (size_t i = 1; i < SW_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (sw_built_in_function)i;
    return SW_BUILT_NOT;
}

static sw_status decode_all(sw_decoder *decoder)
{
    sw_executable *out = decoder->out;
    const sw_ptx_module *module = out->module;
    if (module->address_bits == 32)
        return sw_fail(decoder->diag, SW_ERR_UNSUPPORTED, "vet runs only PTX with 64-bit addresses");
    SW_TRY(sw_decoder_lay_out(decoder));
    sw_text_append(&decoder->constants, &(uint64_t){ 0 }, sizeof(uint64_t));
    for (uint32_t i = 0; i < module->function_count; i++)
        if (!module->functions[i]->is_defined)
            decoder->routines[i].built_in = built_in_named(module->functions[i]->name);
    for (uint32_t i = 0; i < module->function_count; i++)
        if (decoder->routines[i].is_reachable && module->functions[i]->is_defined)
            SW_TRY(decode_function(decoder, module->functions[i]));
    out->step_count = steps_made(decoder);
    out->steps = sw_arena_copy(decoder->arena, decoder->steps.data, decoder->steps.size, 1);
    out->constants = sw_arena_copy(decoder->arena, decoder->constants.data, decoder->constants.size, 1);
    return out->steps && out->constants ? SW_OK : sw_fail_nomem(decoder->diag);
}

sw_status sw_executable_make(sw_arena *arena, const sw_ptx_module *module, const sw_ptx_function *kernel,
                             sw_executable *out, const sw_ptx_instruction **culprit, sw_diag *diag)
{
    uint32_t region_count;
    sw_decoder decoder = { .arena = arena,
                           .diag = diag,
                           .out = out,
                           .routines = sw_arena_alloc(arena, module->function_count, sizeof(sw_routine_code)),
                           .regions = sw_variable_regions(arena, module, &region_count),
                           .offsets = sw_arena_alloc(arena, module->variable_count, sizeof(uint32_t)) };
    *out = (sw_executable){ .module = module, .kernel = kernel, .routines = decoder.routines };
    sw_status status =
        decoder.routines && decoder.regions && decoder.offsets ? decode_all(&decoder) : sw_fail_nomem(diag);
    *culprit = status == SW_OK ? NULL : decoder.instruction;
    sw_text_close(&decoder.steps);
    sw_text_close(&decoder.constants);
    sw_text_close(&decoder.slots);
    return status;
}
