#include "codegen/emit.h"

#include "codegen/barrier.h"
#include "codegen/body.h"
#include "codegen/lowering.h"

enum { SECTOR = 32, MOST_SECTORS = 16 };

static bool is_on(const sw_layout *layout, int role, sw_emit_side side)
{
    return layout->roles[role].is_host == (side == SW_SIDE_OF_HOST);
}

bool sw_emit_has(const sw_layout *layout, sw_emit_side side)
{
    return side == SW_SIDE_OF_HOST ? layout->host_roles > 0
                                   : layout->host_roles + layout->submission.only_calls < layout->role_count;
}

static bool some_instruction(const sw_test *test, bool (*is)(const sw_instruction *))
{
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++)
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            if (is(at))
                return true;
    return false;
}

static bool is_not_a_word(const sw_instruction *at)
{
    return at->address.base != SW_NONE && (at->width != 32 || at->type);
}

static bool is_float(const sw_instruction *at)
{
    return at->type != SW_TYPE_INTEGER;
}

static bool controls_grids(const sw_instruction *at)
{
    return at->op == SW_OP_GRID_TRIGGER || at->op == SW_OP_GRID_WAIT;
}

static bool may_suspend(const sw_instruction *at)
{
    return at->op == SW_OP_MBARRIER_TRY;
}

/* ---- Warming. The skeleton reads the start of a cell through its first address. */

static bool has_own_path(const sw_emitter *e, const sw_instruction *at, const sw_address *address)
{
    bool reads =
        address == &at->source ? !sw_op_is(at->op, SW_IS_BULK | SW_USES_TENSORMAP) : at->op == SW_OP_LOAD;
    return reads && address->base != SW_NONE && !e->layout->roles[e->thread].is_host &&
           e->layout->cells[sw_layout_cell(e->layout, e->test, address->base, e->thread)].space <
               SW_CELL_SHARED &&
           (at->proxy != SW_PROXY_GENERIC || at->flags & SW_FLAG_NON_COHERENT ||
            sw_location_mapping(e->test, address->base) || address->offset >= SECTOR ||
            address->index != SW_NONE);
}

static void warm_path(const sw_emitter *e, const sw_instruction *at, const sw_address *address)
{
    int cell = sw_layout_cell(e->layout, e->test, address->base, e->thread);
    uint32_t first = address->index == SW_NONE ? address->offset & ~3U : 0;
    uint32_t end =
        address->index == SW_NONE ? first + 1 : sw_location_bytes(&e->test->locations[address->base]);
    for (uint32_t offset = first; offset < end && offset < first + MOST_SECTORS * SECTOR; offset += SECTOR)
        sw_text_format(
            e->out,
            "    if (in->launch->roles[%d].warm_near >> %d & 1)\n"
            "        *sum += sw_%s_load(in, (char *)SW_OPEN_CELL(in, %d) + %u * SW_MAPPING_BYTES + %u);\n",
            e->thread, cell,
            at->proxy                          ? sw_proxy_name(at->proxy)
            : at->flags & SW_FLAG_NON_COHERENT ? "non_coherent"
                                               : "cached",
            cell, sw_location_mapping(e->test, address->base), offset);
}

static void put_warming(const sw_emitter *e)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
        if (has_own_path(e, at, &at->address))
            warm_path(e, at, &at->address);
        if (has_own_path(e, at, &at->source))
            warm_path(e, at, &at->source);
        if (at->op == SW_OP_TENSOR_COPY)
            sw_text_format(e->out, "    sw_tensor_map_fetch(SW_OPEN_CELL(in, %d));\n",
                           sw_layout_cell(e->layout, e->test, at->source.base, e->thread));
    }
}

static bool needs_warming(sw_emitter e)
{
    for (e.thread = 0; e.thread < e.test->thread_count; e.thread++) {
        const sw_thread *thread = &e.test->threads[e.thread];
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            if (has_own_path(&e, at, &at->address) || has_own_path(&e, at, &at->source) ||
                at->op == SW_OP_TENSOR_COPY)
                return true;
    }
    return false;
}

/* ---- The preamble. NVRTC spends most of its time on headers, so each is included only where it is needed.
 */

static void put_facts(const sw_emitter *e, bool kernel)
{
    const sw_layout *layout = e->layout;
    bool clusters = kernel && layout->cluster_size > 1;
    const struct {
        const char *name;
        unsigned value;
        bool is_always_defined;
    } facts[] = {
        { "LOOPS", layout->loops, true },
        { "SHARED", kernel && layout->shared_bytes, true },
        { "LANES", layout->members > 1, true },
        { "CLUSTERS", clusters, true },
        { "GROUPS", clusters || (kernel && (layout->is_gated || sw_test_uses(e->test, SW_ARRIVES))), true },
        { "BARRIER_IDS", layout->barrier_ids, true },
        { "CLUSTER_BARRIERS", layout->cluster_barriers, true },
        { "GATED", kernel && layout->is_gated, false },
        { "SHADOWS", kernel && layout->has_shadows, false },
        { "SUSPENDS", kernel && some_instruction(e->test, may_suspend), false },
        { "WARMS", kernel && needs_warming(*e), false },
        { "LOCAL_ATOMICS", kernel && layout->local_libcu_atomics, false },
        { "CONSTANTS", kernel && layout->constant_bytes, false },
        { "SURFACES", kernel && layout->surface_cells, false },
        { "TENSOR_MAPS", kernel && layout->tensor_maps, false },
    };
    for (size_t i = 0; i < SW_COUNT(facts); i++)
        if (facts[i].value || facts[i].is_always_defined)
            sw_text_format(e->out, "#define SW_TEST_%s %u\n", facts[i].name, facts[i].value);
    sw_text_format(e->out, "#define SW_TEST_REACH %s\n\n", layout->host_roles ? "SW_SYSTEM" : "SW_DEVICE");
    if (!some_instruction(e->test, is_not_a_word) && !clusters &&
        !sw_test_uses(e->test, SW_ARRIVES | SW_WAITS | SW_IS_MBARRIER | SW_IS_ASYNC))
        sw_text_put(e->out, "#define SW_ATOMIC_MINIMAL\n");
}

void sw_emit_preamble(const sw_test *test, const sw_layout *layout, sw_emit_side side, sw_text *out)
{
    bool kernel = side == SW_SIDE_OF_KERNEL;
    const char *vendor = kernel ? sw_lowering_header(layout->via, sw_test_uses(test, SW_IS_SEMAPHORE)) : NULL;
    bool has_locks = (!kernel || layout->via == SW_THROUGH_PRIMITIVES) && sw_test_uses(test, SW_IS_PRIMITIVE);
    bool is_async = sw_test_uses(test, SW_IS_PROXY_FENCE | SW_IS_RESTRICTED_FENCE | SW_IS_BULK | SW_IS_ASYNC |
                                           SW_IS_MBARRIER | SW_COMMITS | SW_AWAITS_GROUPS);
    const char *const headers[] = {
        vendor,
        "\"codegen/kernel/body.h\"",
        has_locks ? "<scopewise/handoff.h>" : NULL,
        has_locks ? "<scopewise/mutex.h>" : NULL,
        has_locks ? "<scopewise/semaphore.h>" : NULL,
        kernel && is_async ? "<scopewise/async.h>" : NULL,
        some_instruction(test, controls_grids) ? "<scopewise/dependent_launch.h>" : NULL,
        kernel && layout->bulk_copies ? "\"codegen/kernel/drain.h\"" : NULL,
        kernel && layout->surface_cells ? "\"codegen/kernel/surface.h\"" : NULL,
        kernel && layout->tensor_maps ? "\"codegen/kernel/tensor_map.h\"" : NULL,
        layout->is_gated && (kernel || layout->backend == SW_CPU) ? "\"codegen/kernel/gate.h\"" : NULL,
        !kernel && sw_submitter_has_code(&layout->submission) ? "\"codegen/kernel/submitter.h\"" : NULL,
        !kernel && is_async ? "\"codegen/kernel/host_mbarrier.h\"" : NULL,
        !kernel && some_instruction(test, is_float) ? "\"codegen/kernel/host_float.h\"" : NULL,
    };
    put_facts(&(sw_emitter){ test, layout, 0, out }, kernel);
    for (size_t i = 0; i < SW_COUNT(headers); i++)
        if (headers[i])
            sw_text_format(out, "#include %s\n", headers[i]);
}

/* ---- What the skeleton calls for each role */

static void put_call(const sw_emitter *e)
{
    if (e->layout->members > 1 && !e->layout->roles[e->thread].is_host)
        sw_text_put(e->out, "    sw_let_lanes_pass(ticks);\n");
    sw_text_format(e->out, "    sw_thread_p%d(in);\n", e->thread);
}

static void describe_tensor(const sw_emitter *e, uint32_t map)
{
    const sw_cell *cell = &e->layout->cells[map];
    int array = sw_layout_cell(e->layout, e->test, (int)cell->initial, cell->keeper);
    bool is_shared = cell->space == SW_CELL_SHARED;
    sw_text_format(e->out, "    sw_tensor_map_make_%s(SW_%s_CELL(in, %u), SW_OPEN_CELL(in, %d), %u);\n",
                   is_shared ? "shared" : "global", is_shared ? "SHARED" : "OPEN", map, array,
                   e->layout->cells[array].length);
}

static void set_up_mbarriers(const sw_emitter *e, uint32_t c)
{
    const sw_cell *cell = &e->layout->cells[c];
    if (cell->initial)
        sw_text_format(e->out,
                       "    for (sw_u32 i = 0; i < %u; i++)\n"
                       "        sw_mbarrier_init((sw_mbarrier *)SW_SHARED_CELL(in, %u) + i, %u);\n",
                       cell->length, c, (unsigned)cell->initial);
    if (cell->has_shadow)
        sw_text_format(e->out, "    sw_mbarrier_shadow_open(SW_SHARED_CELL(in, %u), %u, %u);\n", c,
                       cell->length, (unsigned)cell->initial);
}

static void put_set_up(const sw_emitter *e)
{
    for (uint32_t c = 0; c < e->layout->cell_count; c++) {
        const sw_cell *cell = &e->layout->cells[c];
        if (cell->space != SW_CELL_SHARED || cell->keeper != e->thread)
            continue;
        if (cell->object == SW_OBJECT_MBARRIER)
            set_up_mbarriers(e, c);
        else if (cell->object == SW_OBJECT_TENSORMAP)
            describe_tensor(e, c);
        else
            sw_text_format(
                e->out,
                "    sw_values_write(SW_SHARED_CELL(in, %u), %u, %u, in->launch->cell_initial[%u]);\n", c,
                cell->bytes, cell->length, c);
    }
    if (e->layout->bulk_copies) /* initial values precede everything, in every proxy */
        sw_text_put(e->out, "    sw_fence_proxy_async();\n");
}

static void put_drain(const sw_emitter *e)
{
    for (uint32_t c = 0; c < e->layout->cell_count; c++)
        if (e->layout->cells[c].has_shadow && e->layout->cells[c].keeper == e->thread)
            sw_text_format(e->out,
                           "    sw_drain_mbarriers(in, (sw_u64 *)SW_SHARED_CELL(in, %u), %u, start);\n", c,
                           e->layout->cells[c].length);
}

static void put_collect(const sw_emitter *e)
{
    sw_emit_cell_reports(e, SW_CELL_SHARED);
}

static void put_cluster_gate(const sw_emitter *e)
{
    sw_text_put(e->out, "    *gate = sw_gate");
    sw_emit_gate(e, sw_layout_gate(e->layout, sw_cluster_barrier_key(e->test, e->thread)));
    sw_text_put(e->out, ";\n");
}

static void put_tensors(const sw_emitter *e)
{
    sw_text_put(e->out, "\nSW_FUNCTION void sw_describe_tensors(const sw_instance *in)\n{\n");
    for (uint32_t c = 0; c < e->layout->cell_count; c++)
        if (e->layout->cells[c].object == SW_OBJECT_TENSORMAP && e->layout->cells[c].space != SW_CELL_SHARED)
            describe_tensor(e, c);
    sw_text_put(e->out, "}\n");
}

static void put_switch(sw_emitter e, sw_emit_side side, const char *signature,
                       void (*put_case)(const sw_emitter *))
{
    sw_text_format(e.out, "\nSW_FUNCTION void %s\n{\n    switch (role) {\n", signature);
    for (e.thread = 0; e.thread < e.test->thread_count; e.thread++) {
        if (!is_on(e.layout, e.thread, side))
            continue;
        sw_text_format(e.out, "    case %d:\n", e.thread);
        put_case(&e);
        sw_text_put(e.out, "    break;\n");
    }
    sw_text_put(e.out, "    }\n}\n");
}

static void put_kernel_parts(sw_emitter e)
{
    const sw_emit_side side = SW_SIDE_OF_KERNEL;
    if (e.layout->shared_bytes) {
        put_switch(e, side, "sw_set_up(sw_u32 role, sw_instance *in)", put_set_up);
        put_switch(e, side, "sw_collect(sw_u32 role, sw_instance *in)", put_collect);
    }
    if (e.layout->has_shadows)
        put_switch(e, side, "sw_drain(sw_u32 role, sw_instance *in, sw_u32 start)", put_drain);
    if (e.layout->is_gated)
        put_switch(e, side, "sw_find_cluster_gate(sw_u32 role, sw_instance *in, sw_gate *gate)",
                   put_cluster_gate);
    if (needs_warming(e))
        put_switch(e, side, "sw_warm_paths(sw_u32 role, sw_instance *in, sw_u32 *sum)", put_warming);
    if (e.layout->tensor_maps)
        put_tensors(&e);
}

void sw_emit(const sw_test *test, const sw_layout *layout, sw_emit_side side, sw_text *out)
{
    sw_emitter e = { test, layout, 0, out };
    sw_emit_preamble(test, layout, side, out);
    for (e.thread = 0; e.thread < test->thread_count; e.thread++)
        if (is_on(layout, e.thread, side))
            sw_emit_body(&e);
    put_switch(e, side, "sw_play(sw_u32 role, sw_instance *in, sw_u32 ticks)", put_call);
    if (side == SW_SIDE_OF_KERNEL)
        put_kernel_parts(e);
    sw_text_format(out, "\n#include \"codegen/kernel/%s_skeleton.h\"\n",
                   side == SW_SIDE_OF_HOST ? "host" : "gpu");
}
