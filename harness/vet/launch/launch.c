#include "vet/launch/launch.h"

#include "vet/launch/kernels.h"

#include <string.h>

enum { HEAP_BYTES = 8 << 20, WORKSPACE_BYTES = 64 }; /* the heap has the driver's default size */

static void relocate(const sw_ptx_variable *variable, const uint32_t *regions, uint8_t *bytes)
{
    for (const sw_ptx_relocation *to = variable->relocations; to; to = to->next) {
        uint64_t address = to->function ? sw_region_address(SW_REGION_CODE) + to->function->index
                                        : sw_region_address(regions[to->variable->index]);
        address = (address + to->addend) >> to->shift;
        memcpy(bytes + to->offset, &address, to->size < sizeof address ? to->size : sizeof address);
    }
}

sw_status sw_memory_open(const sw_vet_source *source, sw_memory_image *memory, sw_value_reader *values,
                         sw_diag *diag)
{
    sw_arena *arena = values->arena = source->arena;
    const uint32_t *regions = sw_variable_regions(arena, &source->module, &memory->count);
    sw_region_image *buffers = memory->buffers = sw_arena_alloc(arena, memory->count, sizeof *buffers);
    uint8_t *zeros = sw_arena_alloc(arena, HEAP_BYTES, 1);
    if (!regions || !buffers || !zeros)
        return sw_fail_nomem(diag);
    values->memory = memory;
    buffers[SW_REGION_HEAP] = (sw_region_image){ "the heap", zeros, HEAP_BYTES, 0, false };
    buffers[SW_REGION_WORKSPACE] =
        (sw_region_image){ "the grid's barrier", zeros, WORKSPACE_BYTES, 0, false };
    for (uint32_t i = 0; i < source->module.variable_count; i++) {
        const sw_ptx_variable *variable = source->module.variables[i];
        if (!regions[i])
            continue;
        if ((values->buffer_bytes += variable->size) > SW_MOST_BUFFER_BYTES)
            return sw_fail(diag, SW_ERR_LIMIT, "the variables are larger than the limit of %d bytes in all",
                           SW_MOST_BUFFER_BYTES);
        uint8_t *bytes = sw_arena_alloc(arena, variable->size, 1);
        if (!bytes)
            return sw_fail_nomem(diag);
        if (variable->initial_size)
            memcpy(bytes, variable->initial, variable->initial_size);
        relocate(variable, regions, bytes);
        buffers[regions[i]] =
            (sw_region_image){ variable->name, bytes, variable->size, 0, variable->space == SW_PTX_CONST };
    }
    return SW_OK;
}

static sw_status settle_shape(const char *flag, const uint32_t required[3], uint32_t shape[3], sw_diag *diag)
{
    if (*required && *shape && memcmp(required, shape, 3 * sizeof *shape) != 0)
        return sw_fail(diag, SW_ERR_INPUT, "the kernel requires --%s %u,%u,%u", flag, required[0],
                       required[1], required[2]);
    if (*required)
        memcpy(shape, required, 3 * sizeof *shape);
    if (!shape[0] || !shape[1] || !shape[2])
        return sw_fail(diag, SW_ERR_INPUT,
                       "give the launch's --%s, on the command line or in a comment such as `// scopewise: "
                       "--grid 2 --block 64`",
                       flag);
    return SW_OK;
}

static double volume(const uint32_t shape[3])
{
    return (double)shape[0] * shape[1] * shape[2];
}

sw_status sw_geometry_settle(const sw_executable *code, const sw_launch_request *request, sw_geometry *out,
                             sw_diag *diag)
{
    static const uint32_t none[3], one[3] = { 1, 1, 1 };
    const sw_ptx_function *kernel = code->kernel;
    uint32_t room = SW_MOST_SHARED - code->static_shared_bytes;
    *out = request->geometry;
    out->has_clusters = *out->cluster || *kernel->required_cluster;
    SW_TRY(settle_shape("grid", none, out->grid, diag));
    SW_TRY(settle_shape("block", kernel->required_block, out->block, diag));
    SW_TRY(settle_shape("cluster", out->has_clusters ? kernel->required_cluster : one, out->cluster, diag));
    double most = *kernel->largest_block && volume(kernel->largest_block) < SW_MOST_BLOCK_THREADS
                      ? volume(kernel->largest_block)
                      : SW_MOST_BLOCK_THREADS;
    if (volume(out->block) > most)
        return sw_fail(diag, SW_ERR_INPUT, "a block of this kernel can have at most %.0f threads", most);
    if (volume(out->cluster) > SW_MOST_CLUSTER_BLOCKS ||
        (out->resident && out->resident < volume(out->cluster)))
        return sw_fail(diag, SW_ERR_INPUT,
                       "a cluster can have at most %d blocks, and no more than --resident",
                       SW_MOST_CLUSTER_BLOCKS);
    for (int axis = 0; axis < 3; axis++)
        if (out->grid[axis] % out->cluster[axis])
            return sw_fail(diag, SW_ERR_INPUT,
                           "the grid must be a multiple of the cluster, in each dimension");
    if (volume(out->grid) * (volume(out->block) < 32 ? 32 : volume(out->block)) > SW_MOST_LAUNCH_THREADS)
        return sw_fail(diag, SW_ERR_LIMIT,
                       "the launch has more threads than the limit of %d; a small one shows the same races",
                       SW_MOST_LAUNCH_THREADS);
    if (out->dynamic_shared > room)
        return sw_fail(diag, SW_ERR_INPUT, "--shared can be at most %u for this kernel", room);
    if (!request->has_shared && code->uses_dynamic_shared)
        out->dynamic_shared = room;
    return SW_OK;
}

void sw_diag_at_instruction(const sw_vet_source *source, const sw_ptx_instruction *instruction, sw_diag *diag)
{
    int length;
    sw_line at = sw_origin_of(source, instruction).inner;
    const char *text = sw_source_file_text(source, at.file), *line = sw_source_line(source, at, &length);
    size_t column = at.column && at.column <= (uint32_t)length ? at.column - 1 : strspn(line, " \t");
    if (length)
        sw_diag_locate(diag, source->files[at.file].path, text, strlen(text), (size_t)(line - text) + column);
    else
        sw_diag_file(diag, source->files[at.file].path);
    diag->line = at.line;
}

sw_status sw_setup_decode(const sw_vet_source *source, const sw_ptx_function *kernel, sw_run_setup *setup,
                          sw_diag *diag)
{
    const sw_ptx_instruction *culprit = NULL;
    sw_executable *code = sw_arena_alloc(source->arena, 1, sizeof *code);
    sw_status status = code ? sw_executable_make(source->arena, &source->module, kernel, code, &culprit, diag)
                            : sw_fail_nomem(diag);
    if (culprit)
        sw_diag_at_instruction(source, culprit, diag);
    SW_TRY(status);
    bool *is_users = sw_arena_alloc(source->arena, code->step_count, sizeof(bool));
    if (!is_users)
        return sw_fail_nomem(diag);
    for (uint32_t i = 0; i < code->step_count; i++)
        is_users[i] = sw_origin_of(source, code->steps[i].source).is_users;
    setup->code = code;
    setup->is_users = is_users;
    return SW_OK;
}
