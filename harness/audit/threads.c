/* Probes of litmus tests: each device thread's body, statement for statement as the emitter writes it. */
#include "audit/thread_ops.h"
#include "codegen/lowering.h"
#include "codegen/statement.h"

static void declare_cell(const sw_emitter *e, int c)
{
    const sw_cell *cell = &e->layout->cells[c];
    const sw_role *owner = &e->layout->roles[cell->keeper];
    const char *type = sw_emit_cell_type(cell);
    long offset = sw_probe_cell_offset(e->layout, c);
    if (cell->space == SW_CELL_LOCAL) /* not the initial value, with which a wait could be folded away */
        sw_text_format(e->out, "    SW_IMPL_ALIGNED(16) %s own%d[%u] = { %s(%s)number%s };\n", type, c,
                       cell->length ? cell->length : 1, cell->bytes > 8 ? "{ " : "",
                       cell->bytes > 8 ? "sw_u64" : type, cell->bytes > 8 ? " }" : "");
    sw_text_format(e->out, "    %s *const ", type);
    sw_emit_cell_name(e, c);
    if (cell->space == SW_CELL_LOCAL)
        sw_text_format(e->out, " = own%d;\n", c);
    else if (cell->space == SW_CELL_SHARED && owner->block != e->layout->roles[e->thread].block)
        sw_text_format(e->out, " = (%s *)((char *)sw_cluster_map(shared, %u) + %ld);\n", type, owner->rank,
                       offset);
    else
        sw_text_format(e->out, " = (%s *)(%s + %ld);\n", type,
                       cell->space == SW_CELL_SHARED ? "shared" : "global", offset);
}

/* Every value that is read is kept, since a compiler may drop a load that nothing uses. */
static void put_statements(const sw_emitter *e)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    for (int c = 0; c < (int)e->layout->cell_count; c++)
        if (e->layout->cells[c].location != SW_NONE)
            declare_cell(e, c);
    for (int r = 0; r < thread->register_count; r++) {
        sw_text_format(e->out, "    sw_i64 r%d = ", r);
        sw_emit_constant(thread->registers[r].initial, e->out);
        sw_text_put(e->out, ";\n");
    }
    for (int i = 0; i < thread->code_count; i++)
        if (sw_registers_written(&thread->code[i]))
            sw_text_format(e->out, "    sw_i64 read%d = 0;\n", i);
    for (int i = 0; i < thread->code_count; i++) {
        sw_emit_statement(e, i);
        if (sw_op_is(thread->code[i].op, SW_COMPUTES) &&
            thread->code[i].result != SW_NONE) /* so that no branch is dead */
            sw_text_format(e->out, "    r%d ^= number;\n", thread->code[i].result);
        for (uint64_t left = sw_registers_written(&thread->code[i]); left; left &= left - 1)
            sw_text_format(
                e->out, "    read%d %s r%d;\n", i,
                left == sw_registers_written(&thread->code[i]) ? "=" : "+=", __builtin_ctzll(left));
    }
    sw_text_put(e->out, "    SW_PROBE_AFTER;\n");
    for (int i = 0; i < thread->code_count; i++)
        if (sw_registers_written(&thread->code[i]))
            sw_text_format(e->out, "    kept = 3 * kept + (sw_u64)read%d;\n", i);
}

static sw_status lay_out(const sw_probes *probes, const sw_test *test, sw_layout *layout, sw_diag *why)
{
    SW_TRY(sw_layout_make(test, probes->backend, probes->arch, layout, why));
    SW_TRY(sw_lowering_apply(test, probes->via, probes->arch, layout, why));
    if (layout->uses_texture || layout->constant_bytes)
        return sw_fail(why, SW_ERR_UNSUPPORTED,
                       "the audit has no rules for the constant and texture proxies");
    for (int t = 0; t < test->thread_count; t++)
        if (!sw_thread_is_host(&test->threads[t]))
            return SW_OK;
    return sw_fail(why, SW_ERR_UNSUPPORTED, "the test has no device thread");
}

static void add_threads(sw_probes *probes, const sw_test *test, bool numbered)
{
    sw_layout *layout = sw_arena_alloc(probes->arena, 1, sizeof *layout);
    sw_diag why = { 0 };
    probes->failed |= !layout;
    if (!layout || lay_out(probes, test, layout, &why) != SW_OK) {
        if (numbered)
            sw_probes_add(probes, (sw_probe){ .name = test->name,
                                              .skipped = sw_arena_format(probes->arena, "%s", why.message) });
        return;
    }
    for (int t = 0; t < test->thread_count; t++) {
        if (sw_thread_is_host(&test->threads[t]))
            continue;
        sw_text source = { 0 };
        sw_source_op ops[SW_MOST_THREAD_OPS];
        put_statements(&(sw_emitter){ test, layout, t, &source });
        int count = sw_thread_ops(probes, test, layout, t, ops);
        sw_probes_add(
            probes,
            (sw_probe){
                .name = numbered ? sw_arena_format(probes->arena, "%s P%d", test->name, t) : test->name,
                .source = source.failed ? NULL : sw_arena_string(probes->arena, source.data, source.size),
                .ops = ops,
                .count = count,
                .layout = layout,
                .is_of_test = true });
        sw_text_close(&source);
    }
}

/* An index would hide which location an instruction is for, and the wait for it could stand in for a missing
 * one. */
static void drop_indexes(sw_thread *thread)
{
    for (sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
        at->address.index = at->source.index = at->mbarrier.index = SW_NONE;
}

void sw_probes_of_test(sw_probes *probes, const sw_test *test)
{
    sw_test *plain = sw_test_clone(probes->arena, test);
    probes->failed |= !plain;
    for (int t = 0; plain && t < plain->thread_count; t++)
        drop_indexes(&plain->threads[t]);
    if (plain)
        add_threads(probes, plain, true);
}

void sw_probes_of_statement(sw_probes *probes, const sw_test *test)
{
    add_threads(probes, test, false);
}
