/* Operands become slots. One that is not simply a register or a constant is worked out by a step before. */
#include "vet/decode/decoder.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FRAME_BYTES = 512 << 10, MOST_SLOTS_IN_A_STEP = 4096 };

static sw_value_slot constant(sw_decoder *decoder, uint64_t value)
{
    if (!value)
        return SW_SLOT_ZERO;
    sw_value_slot slot = SW_SLOT_CONSTANT | (uint32_t)(decoder->constants.size / sizeof value);
    sw_text_append(&decoder->constants, &value, sizeof value);
    return slot;
}

static sw_value_slot register_slot(sw_decoder *decoder, const sw_ptx_operand *operand)
{
    sw_value_slot *slot = &decoder->registers[operand->index];
    if (!*slot) {
        *slot = decoder->routine->slot_count;
        decoder->routine->slot_count += operand->is_wide ? 2 : 1;
    }
    return *slot;
}

/* Add `before`, with a temporary register as its result. */
static sw_status work_out(sw_decoder *decoder, sw_decoded_step before, sw_value_slot *out)
{
    if (decoder->temporaries_used == SW_COUNT(decoder->temporaries))
        return sw_fail(decoder->diag, SW_ERR_INPUT, "this instruction has too many operands");
    sw_value_slot *temporary = &decoder->temporaries[decoder->temporaries_used++];
    if (!*temporary)
        *temporary = decoder->routine->slot_count++;
    *out = before.d = *temporary;
    before.has_result = true;
    before.source = decoder->instruction;
    sw_text_append(&decoder->steps, &before, sizeof before);
    return SW_OK;
}

static sw_status add_offset(sw_decoder *decoder, uint64_t offset, sw_value_slot *slot)
{
    sw_decoded_step sum = { .unit = SW_UNIT_ADD, .a = *slot, .b = constant(decoder, offset) };
    return offset ? work_out(decoder, sum, slot) : SW_OK;
}

static sw_status read_special(sw_decoder *decoder, const char *name, sw_value_slot *out)
{
    /* clang-format off */
    static const struct {
        const char *name;
        sw_special special;
        uint32_t detail;
    } rows[] = {
        { "%tid", SW_SPECIAL_THREAD, 0 }, { "%ntid", SW_SPECIAL_BLOCK_SIZE, 0 }, { "%ctaid", SW_SPECIAL_BLOCK, 0 },
        { "%nctaid", SW_SPECIAL_GRID_SIZE, 0 }, { "%clusterid", SW_SPECIAL_CLUSTER, 0 },
        { "%nclusterid", SW_SPECIAL_CLUSTER_COUNT, 0 }, { "%cluster_ctaid", SW_SPECIAL_BLOCK_IN_CLUSTER, 0 },
        { "%cluster_nctaid", SW_SPECIAL_CLUSTER_SIZE, 0 }, { "%cluster_ctarank", SW_SPECIAL_RANK, 0 },
        { "%cluster_nctarank", SW_SPECIAL_RANKS, 0 }, { "%is_explicit_cluster", SW_SPECIAL_HAS_CLUSTERS, 0 },
        { "%laneid", SW_SPECIAL_LANE, 0 }, { "%warpid", SW_SPECIAL_WARP, 0 }, { "%smid", SW_SPECIAL_PROCESSOR, 0 },
        { "%lanemask_eq", SW_SPECIAL_LANES, SW_IF_EQUAL }, { "%lanemask_lt", SW_SPECIAL_LANES, SW_IF_LESS },
        { "%lanemask_le", SW_SPECIAL_LANES, SW_IF_LESS | SW_IF_EQUAL },
        { "%lanemask_gt", SW_SPECIAL_LANES, SW_IF_GREATER },
        { "%lanemask_ge", SW_SPECIAL_LANES, SW_IF_GREATER | SW_IF_EQUAL },
        { "%clock", SW_SPECIAL_CLOCK, 0 }, { "%clock64", SW_SPECIAL_CLOCK, 0 }, { "%clock_hi", SW_SPECIAL_CLOCK, 32 },
        { "%globaltimer", SW_SPECIAL_CLOCK, 0 }, { "%globaltimer_lo", SW_SPECIAL_CLOCK, 0 },
        { "%globaltimer_hi", SW_SPECIAL_CLOCK, 32 }, { "%dynamic_smem_size", SW_SPECIAL_DYNAMIC_SHARED, 0 },
        { "%total_smem_size", SW_SPECIAL_TOTAL_SHARED, 0 }, { "%aggr_smem_size", SW_SPECIAL_TOTAL_SHARED, 0 },
        /* cooperative_groups/details/driver_abi.h */
        { "%envreg1", SW_SPECIAL_WORKSPACE, 32 }, { "%envreg2", SW_SPECIAL_WORKSPACE, 0 },
        { "%reserved_smem_offset_1", SW_SPECIAL_CONSTANT, SW_RESERVED_SHARED },
        { "WARP_SZ", SW_SPECIAL_CONSTANT, 32 }, { "%nwarpid", SW_SPECIAL_CONSTANT, 64 },
        { "%nsmid", SW_SPECIAL_CONSTANT, 132 }, { "%gridid", SW_SPECIAL_CONSTANT, 1 },
    };
    /* clang-format on */
    size_t length = strcspn(name, ".");
    decoder->out->uses_reserved_shared |= strcmp(name, "%reserved_smem_offset_1") == 0;
    const char *axis = name + length + (name[length] != 0);
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        bool has_axis = rows[i].special <= SW_SPECIAL_CLUSTER_SIZE;
        if (strncmp(name, rows[i].name, length) == 0 && !rows[i].name[length] &&
            (has_axis ? *axis >= 'x' && *axis <= 'z' && !axis[1] : !*axis))
            return work_out(
                decoder,
                (sw_decoded_step){ .unit = SW_UNIT_SPECIAL,
                                   .mode = (uint8_t)rows[i].special,
                                   .target = has_axis ? (uint32_t)(*axis - 'x') : rows[i].detail },
                out);
    }
    return sw_fail(decoder->diag, SW_ERR_UNSUPPORTED,
                   "'%.200s' is neither declared nor a special register that vet knows", name);
}

static sw_status place_in_frame(sw_decoder *decoder, const sw_ptx_variable *variable, uint32_t *at)
{
    uint32_t *offset = &decoder->offsets[variable->index], *end = &decoder->routine->local_bytes;
    if (!*offset) {
        *offset = sw_align_up(*end, variable->alignment) + 1;
        *end = *offset - 1 + variable->size;
    }
    *at = *offset - 1;
    if (*end > MOST_FRAME_BYTES || *at + variable->size > *end)
        return sw_fail(decoder->diag, SW_ERR_LIMIT,
                       "the function has more local memory than the limit of %d bytes", MOST_FRAME_BYTES);
    return SW_OK;
}

/* A slot and a number whose sum is the variable's address in `window`. */
static sw_status locate(sw_decoder *decoder, const sw_ptx_variable *variable, sw_value_slot *base,
                        uint64_t *offset, uint8_t *window)
{
    const sw_ptx_function *kernel = decoder->out->kernel;
    *base = SW_SLOT_ZERO;
    *window = SW_VIA_GLOBAL;
    if (decoder->regions[variable->index]) {
        *offset += sw_region_address(decoder->regions[variable->index]);
        return SW_OK;
    }
    if (variable->space == SW_PTX_SHARED) {
        *base = SW_SLOT_SHARED_BASE;
        *window = SW_VIA_SHARED;
        *offset += variable->size ? decoder->offsets[variable->index] - 1 : decoder->out->dynamic_shared_at;
        return SW_OK;
    }
    for (uint32_t i = 0; decoder->function == kernel && i < kernel->parameter_count; i++)
        if (kernel->parameters[i].variable == variable) {
            *offset += sw_region_address(SW_REGION_PARAMETERS) + sw_parameter_offset(kernel, i);
            return SW_OK;
        }
    uint32_t at;
    SW_TRY(place_in_frame(decoder, variable, &at));
    *base = SW_SLOT_LOCAL_BASE;
    *window = SW_VIA_LOCAL;
    *offset += at;
    return SW_OK;
}

/* A float that is written in decimal, or in the other precision, takes the instruction's. */
static uint64_t number_as(const sw_ptx_operand *number, sw_data_type type)
{
    union {
        uint64_t bits;
        double real;
    } wide = { number->value };
    union {
        uint32_t bits;
        float real;
    } narrow = { (uint32_t)number->value };
    if (number->kind == SW_PTX_SINGLE && type.kind == SW_AS_F64) {
        wide.real = narrow.real;
    } else if (number->kind == SW_PTX_DOUBLE && type.bits == 32) {
        narrow.real = (float)wide.real;
        return narrow.bits;
    }
    return wide.bits;
}

/* Leaves the constant part of an address in *offset. */
static sw_status read_value(sw_decoder *decoder, sw_decoded_step *step, const sw_ptx_operand *operand,
                            sw_value_slot *out, uint64_t *offset)
{
    uint8_t window;
    *offset = operand->value;
    *out = SW_SLOT_ZERO;
    switch (operand->kind) {
    case SW_PTX_REGISTER:
        *out = register_slot(decoder, operand);
        if (operand->is_negated)
            return work_out(
                decoder, (sw_decoded_step){ .unit = SW_UNIT_XOR, .a = *out, .b = constant(decoder, 1) }, out);
        return SW_OK;
    case SW_PTX_NAME:
        return strcmp(operand->name, "_") == 0 ? SW_OK : read_special(decoder, operand->name, out);
    case SW_PTX_VARIABLE:
        SW_TRY(locate(decoder, operand->variable, out, offset, &window));
        if (sw_step_is(step, SW_IS_ACCESS) &&
            (step->window == SW_VIA_GENERIC || step->window == SW_VIA_PARAM))
            step->window = window;
        return SW_OK;
    case SW_PTX_FUNCTION:
        *offset = sw_region_address(SW_REGION_CODE) + operand->function->index;
        return SW_OK;
    case SW_PTX_LABEL:
        *offset = operand->index + 1; /* never the constant 0, so that it has a slot of its own to correct */
        return SW_OK;
    case SW_PTX_INTEGER:
    case SW_PTX_SINGLE:
    case SW_PTX_DOUBLE:
        *offset =
            number_as(operand, step->from.kind && step->operation != SW_DO_SLCT ? step->from : step->type);
        return SW_OK;
    case SW_PTX_ADDRESS:
    case SW_PTX_LIST:
    case SW_PTX_PAIR:
        break;
    }
    return sw_fail(decoder->diag, SW_ERR_INPUT, "a list cannot stand here");
}

static sw_status read_scalar(sw_decoder *decoder, sw_decoded_step *step, const sw_ptx_operand *operand,
                             sw_value_slot *out)
{
    uint64_t offset;
    SW_TRY(read_value(decoder, step, operand, out, &offset));
    if (*out != SW_SLOT_ZERO)
        return add_offset(decoder, offset, out);
    *out = constant(decoder, offset);
    return SW_OK;
}

static sw_status flatten(sw_decoder *decoder, sw_decoded_step *step, const sw_ptx_operand *operand,
                         bool is_result)
{
    sw_value_slot slot = SW_SLOT_SINK;
    if (operand->kind == SW_PTX_ADDRESS && !is_result && sw_step_is(step, SW_IS_ACCESS)) {
        SW_TRY(read_value(decoder, step, operand->items, &slot, &step->offset));
    } else if (operand->kind >= SW_PTX_ADDRESS) {
        for (uint32_t i = 0; i < operand->count; i++) {
            if (operand->name && operand->items[i].kind != SW_PTX_LABEL)
                return sw_fail(decoder->diag, SW_ERR_INPUT, "a target of this branch is not a label");
            SW_TRY(flatten(decoder, step, &operand->items[i], is_result));
        }
        return SW_OK;
    } else if (!is_result) {
        SW_TRY(read_scalar(decoder, step, operand, &slot));
    } else if (operand->kind == SW_PTX_REGISTER) {
        slot = register_slot(decoder, operand);
    } else if (operand->kind != SW_PTX_NAME || strcmp(operand->name, "_") != 0) {
        return sw_fail(decoder->diag, SW_ERR_INPUT,
                       "the result of this instruction is not a declared register");
    }
    sw_value_slot both[2] = { slot, slot + 1 };
    bool is_wide = operand->is_wide && !operand->is_negated && !operand->value;
    sw_text_append(&decoder->slots, both, (is_wide ? 2 : 1) * sizeof slot);
    if (decoder->slots.size > MOST_SLOTS_IN_A_STEP * sizeof slot)
        return sw_fail(decoder->diag, SW_ERR_LIMIT, "this instruction has more than the limit of %d operands",
                       MOST_SLOTS_IN_A_STEP);
    return SW_OK;
}

static sw_status read_guard(sw_decoder *decoder, sw_decoded_step *step)
{
    const sw_ptx_operand *guard = decoder->instruction->guard;
    if (guard && guard->kind != SW_PTX_REGISTER)
        return sw_fail(decoder->diag, SW_ERR_INPUT, "the predicate '%.200s' is not declared", guard->name);
    step->guard = guard ? register_slot(decoder, guard) : 0;
    step->is_guard_negated = guard && guard->is_negated;
    return SW_OK;
}

sw_status sw_decoder_operands(sw_decoder *decoder, sw_decoded_step *step)
{
    const sw_ptx_instruction *instruction = decoder->instruction;
    uint32_t count =
        step->unit == SW_UNIT_NOTHING || step->unit == SW_UNIT_BRANCH ? 0 : instruction->operand_count;
    count -= count && step->has & SW_MOD_CACHE_POLICY;
    if (count > SW_STEP_OPERANDS)
        return sw_fail(decoder->diag, SW_ERR_INPUT, "this instruction has too many operands");
    sw_text_clear(&decoder->slots);
    for (uint32_t i = 0; i < count; i++) {
        SW_TRY(flatten(decoder, step, &instruction->operands[i], step->has_result && i == 0));
        step->starts[i + 1] = (uint16_t)(decoder->slots.size / sizeof(sw_value_slot));
    }
    step->operand_count = (uint8_t)count;
    step->slots = sw_arena_copy(decoder->arena, sw_text_string(&decoder->slots), decoder->slots.size, 1);
    if (!step->slots || decoder->slots.failed)
        return sw_fail_nomem(decoder->diag);
    if (step->has_result && !sw_operand_length(step, 0))
        return sw_fail(decoder->diag, SW_ERR_INPUT, "this instruction has no result");
    step->d = sw_operand_slot(step, 0, 0);
    step->a = sw_operand_slot(step, 1, 0);
    step->b = sw_operand_slot(step, 2, 0);
    step->c = sw_operand_slot(step, 3, 0);
    if (sw_step_is_op(step, SW_OP_ASYNC_COPY) && count > 3 && instruction->operands[3].is_predicate)
        step->has |= SW_MOD_IGNORE_SOURCE;
    return read_guard(decoder, step);
}

static sw_status read_arguments(sw_decoder *decoder, sw_ptx_operand list, const sw_argument **out)
{
    sw_argument *made = sw_arena_alloc(decoder->arena, list.count, sizeof *made);
    if (!(*out = made))
        return sw_fail_nomem(decoder->diag);
    for (uint32_t i = 0; i < list.count; i++) {
        const sw_ptx_variable *variable = list.items[i].variable;
        if (variable && variable->space == SW_PTX_PARAM && variable->size) {
            made[i].size = variable->size;
            SW_TRY(place_in_frame(decoder, variable, &made[i].at));
        } else {
            SW_TRY(read_scalar(decoder, &(sw_decoded_step){ 0 }, &list.items[i], &made[i].at));
        }
    }
    return SW_OK;
}

sw_status sw_decoder_signature(sw_decoder *decoder, sw_ptx_operand arguments, sw_ptx_operand results,
                               sw_signature *out)
{
    out->argument_count = arguments.count;
    out->result_count = results.count;
    SW_TRY(read_arguments(decoder, arguments, &out->arguments));
    return read_arguments(decoder, results, &out->results);
}

/* call (results), function, (arguments), prototype */
sw_status sw_decoder_call(sw_decoder *decoder, sw_decoded_step *step)
{
    const sw_ptx_operand *operands = decoder->instruction->operands, none = { 0 };
    uint32_t count = decoder->instruction->operand_count, at = count > 1 && operands[0].kind == SW_PTX_LIST;
    const sw_ptx_function *callee = operands[at].function;
    if (operands[at].kind == SW_PTX_FUNCTION && !callee->is_defined &&
        !decoder->routines[callee->index].built_in)
        return sw_fail(decoder->diag, SW_ERR_UNSUPPORTED, "this calls %.300s, which the file does not define",
                       callee->name);
    sw_signature *call = sw_arena_alloc(decoder->arena, 1, sizeof *call);
    if (!(step->call = call))
        return sw_fail_nomem(decoder->diag);
    SW_TRY(read_scalar(decoder, step, &operands[at], &step->a));
    SW_TRY(sw_decoder_signature(decoder, at + 1 < count ? operands[at + 1] : none, at ? operands[0] : none,
                                call));
    return read_guard(decoder, step);
}
