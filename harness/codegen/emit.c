#include "codegen/emit.h"

#include "codegen/barrier.h"
#include "codegen/lowering.h"
#include "codegen/statement.h"

static bool is_on(const sw_layout *layout, int role, sw_emit_side side)
{
    return layout->roles[role].is_host == (side == SW_SIDE_OF_HOST);
}

bool sw_emit_has(const sw_layout *layout, sw_emit_side side)
{
    return side == SW_SIDE_OF_HOST ? layout->host_roles > 0 : layout->host_roles < layout->role_count;
}

static bool is_all_32_bits(const sw_test *test)
{
    for (int i = 0; i < test->location_count; i++)
        if (test->locations[i].width != 32)
            return false;
    return true;
}

static void put_preamble(const sw_test *test, const sw_layout *layout, sw_emit_side side, sw_text *out)
{
    bool kernel = side == SW_SIDE_OF_KERNEL, clusters = kernel && layout->cluster_size > 1;
    const struct {
        const char *name;
        unsigned value;
    } facts[] = {
        { "LOOPS", layout->loops },
        { "SHARED", kernel && layout->shared_bytes },
        { "LANES", layout->members > 1 },
        { "CLUSTERS", clusters },
        { "GROUPS", clusters || (kernel && sw_test_uses(test, SW_ARRIVES)) },
        { "BARRIER_IDS", layout->barrier_ids },
        { "CLUSTER_BARRIERS", layout->cluster_barriers },
    };
    for (size_t i = 0; i < SW_COUNT(facts); i++)
        sw_text_format(out, "#define SW_TEST_%s %u\n", facts[i].name, facts[i].value);
    sw_text_format(out, "#define SW_TEST_REACH %s\n\n", layout->host_roles ? "SW_SYSTEM" : "SW_DEVICE");
    if (is_all_32_bits(test) && !sw_test_uses(test, SW_ARRIVES) && !clusters)
        sw_text_put(out, "#define SW_ATOMIC_MINIMAL\n");
    const char *vendor = kernel ? sw_lowering_header(layout->via, sw_test_uses(test, SW_IS_SEMAPHORE)) : NULL;
    if (vendor)
        sw_text_format(out, "#include %s\n", vendor);
    sw_text_put(out, "#include \"codegen/kernel/body.h\"\n");
    if (!vendor && sw_test_uses(test, SW_IS_PRIMITIVE))
        sw_text_put(out, "#include <scopewise/handoff.h>\n#include <scopewise/mutex.h>\n#include "
                         "<scopewise/semaphore.h>\n");
    if (kernel && sw_test_uses(test, SW_IS_PROXY_FENCE | SW_IS_BULK))
        sw_text_put(out, "#include <scopewise/async.h>\n");
}

static void declare_cell(const sw_emitter *e, int index)
{
    const sw_cell *cell = &e->layout->cells[index];
    const char *type = sw_emit_type(8U * (cell->count_kind == SW_COUNT_HANDOFF ? 4 : cell->bytes));
    if (cell->space == SW_CELL_LOCAL) {
        sw_text_format(e->out, "    %s own%d = %s(", type, index, cell->bytes == 16 ? "sw_both_halves" : "");
        sw_emit_constant(cell->initial, e->out);
        sw_text_put(e->out, ");\n");
    }
    sw_text_format(e->out, "    %s *const ", type);
    sw_emit_cell_name(e, index);
    const sw_role *owner = &e->layout->roles[cell->keeper];
    if (cell->space == SW_CELL_LOCAL)
        sw_text_format(e->out, " = &own%d;\n", index);
    else if (cell->space != SW_CELL_SHARED)
        sw_text_format(e->out, " = (%s *)SW_OPEN_CELL(in, %d);\n", type, index);
    else if (owner->block == e->layout->roles[e->thread].block)
        sw_text_format(e->out, " = (%s *)SW_SHARED_CELL(in, %d);\n", type, index);
    else
        sw_text_format(e->out, " = (%s *)sw_cluster_map(SW_SHARED_CELL(in, %d), %u);\n", type, index,
                       owner->rank);
}

static uint32_t cells_used(const sw_emitter *e)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    uint32_t cells = 0;
    for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
        const int locations[] = { at->address.base, at->source.base, at->mbarrier.base };
        for (size_t i = 0; i < SW_COUNT(locations); i++)
            if (locations[i] != SW_NONE)
                cells |= 1U << sw_layout_cell(e->layout, e->test, locations[i], e->thread);
        if (sw_op_is_barrier(at->op) && e->layout->backend == SW_CPU)
            cells |= 1U << sw_layout_barrier_cell(e->layout, sw_barrier_key(e->test, e->thread, at));
    }
    return cells;
}

static bool keeps(const sw_emitter *e, uint32_t cell, sw_cell_space space)
{
    return e->layout->cells[cell].space == space && e->layout->cells[cell].keeper == e->thread;
}

/* Report the columns that are this role's cells in `space`. */
static void report_cells(const sw_emitter *e, sw_cell_space space)
{
    for (int i = 0; i < e->test->column_count; i++) {
        for (uint32_t c = 0; e->test->columns[i].thread == SW_NONE && c < e->layout->cell_count; c++) {
            if (e->layout->cells[c].location != e->test->columns[i].index || !keeps(e, c, space))
                continue;
            sw_text_format(e->out, "    sw_report(in, %d, %u, sw_value_read(", i, e->layout->column_bytes[i]);
            if (space == SW_CELL_SHARED)
                sw_text_format(e->out, "SW_SHARED_CELL(in, %u)", c);
            else
                sw_emit_cell_name(e, (int)c);
            sw_text_format(e->out, ", %u));\n", e->layout->cells[c].bytes);
        }
    }
}

static void put_body(const sw_emitter *e)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    sw_text_format(e->out, "\nSW_FUNCTION void sw_thread_p%d(sw_instance *in)\n{\n", e->thread);
    uint32_t used = cells_used(e);
    for (uint32_t c = 0; c < e->layout->cell_count; c++)
        if (used >> c & 1 || keeps(e, c, SW_CELL_LOCAL))
            declare_cell(e, (int)c);
    for (int r = 0; r < thread->register_count; r++) {
        sw_text_format(e->out, "    sw_i64 r%d = ", r);
        sw_emit_constant(thread->registers[r].initial, e->out);
        sw_text_put(e->out, ";\n");
    }
    sw_text_put(e->out, "\n");
    for (int i = 0; i < thread->code_count; i++)
        sw_emit_statement(e, i);
    sw_text_put(e->out, "\n");
    sw_emit_drain(e);
    for (int i = 0; i < e->test->column_count; i++)
        if (e->test->columns[i].thread == e->thread)
            sw_text_format(e->out, "    sw_report(in, %d, %u, r%d);\n", i, e->layout->column_bytes[i],
                           e->test->columns[i].index);
    report_cells(e, SW_CELL_LOCAL);
    sw_text_put(e->out, "}\n");
}

static void put_call(const sw_emitter *e)
{
    if (e->layout->members > 1 && !e->layout->roles[e->thread].is_host)
        sw_text_put(e->out, "    sw_let_lanes_pass(ticks);\n");
    sw_text_format(e->out, "    sw_thread_p%d(in);\n", e->thread);
}

static void put_set_up(const sw_emitter *e)
{
    for (uint32_t c = 0; c < e->layout->cell_count; c++) {
        const sw_cell *cell = &e->layout->cells[c];
        if (keeps(e, c, SW_CELL_SHARED) && cell->is_mbarrier)
            sw_text_format(e->out, "    sw_mbarrier_init((sw_mbarrier *)SW_SHARED_CELL(in, %u), 1);\n", c);
        else if (keeps(e, c, SW_CELL_SHARED))
            sw_text_format(e->out,
                           "    sw_value_write(SW_SHARED_CELL(in, %u), %u, in->launch->cell_initial[%u]);\n",
                           c, cell->bytes, c);
    }
    if (e->layout->bulk_copies) /* initial values precede everything, in every proxy */
        sw_text_put(e->out, "    sw_fence_proxy_async();\n");
}

static void put_collect(const sw_emitter *e)
{
    report_cells(e, SW_CELL_SHARED);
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

void sw_emit(const sw_test *test, const sw_layout *layout, sw_emit_side side, sw_text *out)
{
    sw_emitter e = { test, layout, 0, out };
    put_preamble(test, layout, side, out);
    for (e.thread = 0; e.thread < test->thread_count; e.thread++)
        if (is_on(layout, e.thread, side))
            put_body(&e);
    put_switch(e, side, "sw_play(sw_u32 role, sw_instance *in, sw_u32 ticks)", put_call);
    if (side == SW_SIDE_OF_KERNEL && layout->shared_bytes) {
        put_switch(e, side, "sw_set_up(sw_u32 role, sw_instance *in)", put_set_up);
        put_switch(e, side, "sw_collect(sw_u32 role, sw_instance *in)", put_collect);
    }
    sw_text_format(out, "\n#include \"codegen/kernel/%s_skeleton.h\"\n",
                   side == SW_SIDE_OF_HOST ? "host" : "gpu");
}
