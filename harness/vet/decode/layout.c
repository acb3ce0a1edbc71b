/* What a kernel reaches, and where its variables go. */
#include "vet/decode/decoder.h"

#include <string.h>

enum { SHARED_GAP = 256, DYNAMIC_ALIGNMENT = 1024 };

uint32_t sw_parameter_offset(const sw_ptx_function *kernel, uint32_t index)
{
    uint32_t offset = 0;
    for (uint32_t i = 0; i <= index && i < kernel->parameter_count && offset < SW_PTX_MOST_BYTES; i++) {
        const sw_ptx_variable *parameter = kernel->parameters[i].variable;
        if (parameter)
            offset = sw_align_up(offset, parameter->alignment) + (i < index ? parameter->size : 0);
    }
    return offset;
}

const uint32_t *sw_variable_regions(sw_arena *arena, const sw_ptx_module *module, uint32_t *region_count)
{
    uint32_t *regions = sw_arena_alloc(arena, module->variable_count, sizeof *regions);
    *region_count = SW_FIRST_VARIABLE;
    for (uint32_t i = 0; regions && i < module->variable_count; i++)
        if (module->variables[i]->space == SW_PTX_GLOBAL || module->variables[i]->space == SW_PTX_CONST)
            regions[i] = (*region_count)++;
    return regions;
}

/* The functions and variables that were reached, each once, in that order. */
typedef struct {
    sw_ptx_operand *items;
    uint32_t count;
    bool *is_variable_used;
    sw_routine_code *routines;
} reached_list;

static void reach(reached_list *list, const sw_ptx_operand *operand)
{
    bool *seen = operand->function   ? &list->routines[operand->function->index].is_reachable
                 : operand->variable ? &list->is_variable_used[operand->variable->index]
                                     : NULL;
    if (seen && !*seen) {
        *seen = true;
        list->items[list->count++] = *operand;
    }
    for (uint32_t i = 0; i < operand->count; i++)
        if (!operand->name) /* a named list has only labels */
            reach(list, &operand->items[i]);
}

static void reach_from(reached_list *list, sw_ptx_operand from)
{
    for (uint32_t i = 0; from.function && i < from.function->code_count; i++)
        for (uint32_t j = 0; j < from.function->code[i].operand_count; j++)
            reach(list, &from.function->code[i].operands[j]);
    for (const sw_ptx_relocation *to = from.variable ? from.variable->relocations : NULL; to; to = to->next)
        reach(list, &(sw_ptx_operand){ .variable = to->variable, .function = to->function });
}

static sw_status place_shared(sw_decoder *decoder, const reached_list *list)
{
    sw_executable *out = decoder->out;
    sw_extent_of_variable *placed = sw_arena_alloc(decoder->arena, list->count, sizeof *placed),
                          dynamic = { 0 };
    if (!placed)
        return sw_fail_nomem(decoder->diag);
    uint32_t end = SW_SHARED_START;
    for (uint32_t i = 0; i < list->count; i++) {
        const sw_ptx_variable *variable = list->items[i].variable;
        if (!variable || variable->space != SW_PTX_SHARED)
            continue;
        if (!variable->size) {
            dynamic.name = variable->name;
            continue;
        }
        end = sw_align_up(end, variable->alignment);
        placed[out->shared_count++] = (sw_extent_of_variable){ variable->name, end, variable->size };
        decoder->offsets[variable->index] = end + 1;
        out->static_shared_bytes += variable->size;
        end += variable->size + SHARED_GAP;
        if (out->static_shared_bytes > SW_MOST_SHARED || end > 8 * SW_MOST_SHARED)
            return sw_fail(decoder->diag, SW_ERR_LIMIT,
                           "the kernel has more shared memory than the limit of %d bytes", SW_MOST_SHARED);
    }
    dynamic.offset = out->dynamic_shared_at = sw_align_up(end, DYNAMIC_ALIGNMENT);
    out->uses_dynamic_shared = dynamic.name;
    if (dynamic.name)
        placed[out->shared_count++] = dynamic;
    out->shared = placed;
    return SW_OK;
}

sw_status sw_decoder_lay_out(sw_decoder *decoder)
{
    const sw_ptx_module *module = decoder->out->module;
    reached_list list = {
        .items = sw_arena_alloc(decoder->arena, module->function_count + module->variable_count,
                                sizeof *list.items),
        .is_variable_used = sw_arena_alloc(decoder->arena, module->variable_count, sizeof(bool)),
        .routines = decoder->routines,
    };
    if (!list.items || !list.is_variable_used)
        return sw_fail_nomem(decoder->diag);
    reach(&list, &(sw_ptx_operand){ .function = decoder->out->kernel });
    for (uint32_t i = 0; i < list.count; i++)
        reach_from(&list, list.items[i]);
    return place_shared(decoder, &list);
}
