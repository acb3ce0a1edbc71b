/* Probes of litmus tests: each device thread's body, statement for statement as the emitter writes it. */
#include "audit/kernel/offsets.h"
#include "audit/probe.h"
#include "codegen/lowering.h"
#include "codegen/statement.h"
#include "syntax/parse.h"
#include "syntax/print.h"

#include <string.h>

typedef struct {
    sw_probes *probes;
    sw_emitter emitter;
    sw_source_op ops[3 * SW_MAX_INSTRUCTIONS];
    int count;
} maker;

static long offset_of(const sw_layout *layout, int cell)
{
    return SW_AT_CELL * (layout->cells[cell].leader + 1L) + layout->cells[cell].offset;
}

static void declare_cells(const sw_emitter *e)
{
    for (int c = 0; c < (int)e->layout->cell_count; c++) {
        const sw_cell *cell = &e->layout->cells[c];
        const sw_role *owner = &e->layout->roles[cell->keeper];
        const char *type = sw_emit_type(8U * (cell->count_kind == SW_COUNT_HANDOFF ? 4 : cell->bytes));
        if (cell->space == SW_CELL_LOCAL) /* not the initial value, with which a wait could be folded away */
            sw_text_format(e->out, "    %s own%d = { (%s)number };\n", type, c,
                           cell->bytes > 8 ? "sw_u64" : type);
        sw_text_format(e->out, "    %s *const ", type);
        sw_emit_cell_name(e, c);
        if (cell->space == SW_CELL_LOCAL)
            sw_text_format(e->out, " = &own%d;\n", c);
        else if (cell->space == SW_CELL_SHARED && owner->block != e->layout->roles[e->thread].block)
            sw_text_format(e->out, " = (%s *)((char *)sw_cluster_map(shared, %u) + %ld);\n", type,
                           owner->rank, offset_of(e->layout, c));
        else
            sw_text_format(e->out, " = (%s *)(%s + %ld);\n", type,
                           cell->space == SW_CELL_SHARED ? "shared" : "global", offset_of(e->layout, c));
    }
}

/* Every value that is read is kept, since a compiler may drop a load that nothing uses. */
static void put_statements(const sw_emitter *e)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    declare_cells(e);
    for (int r = 0; r < thread->register_count; r++) {
        sw_text_format(e->out, "    sw_i64 r%d = ", r);
        sw_emit_constant(thread->registers[r].initial, e->out);
        sw_text_put(e->out, ";\n");
    }
    for (int i = 0; i < thread->code_count; i++)
        if (thread->code[i].result != SW_NONE)
            sw_text_format(e->out, "    sw_i64 read%d = 0;\n", i);
    for (int i = 0; i < thread->code_count; i++) {
        sw_emit_statement(e, i);
        if (thread->code[i].result != SW_NONE)
            sw_text_format(e->out, "    read%d = r%d;\n", i, thread->code[i].result);
    }
    sw_text_put(e->out, "    SW_PROBE_AFTER;\n");
    for (int i = 0; i < thread->code_count; i++)
        if (thread->code[i].result != SW_NONE)
            sw_text_format(e->out, "    kept = 3 * kept + (sw_u64)read%d;\n", i);
}

/* The access by which a semaphore or lock synchronises. Its other accesses only look. */
static unsigned deed_of_primitive(const sw_layout *layout, const sw_cell *cell, const sw_instruction *at)
{
    bool own = at->order != SW_ORDER_RELAXED && sw_lowering_has_semaphore(layout->via);
    if (at->op == SW_OP_UNLOCK || (at->op == SW_OP_SEM_RELEASE && own && cell->count_kind != SW_COUNT_ANY))
        return SW_KIND_STORE;
    return at->op == SW_OP_SEM_ACQUIRE && cell->count_kind == SW_COUNT_HANDOFF ? SW_KIND_LOAD
                                                                               : SW_KIND_UPDATE;
}

static void add_access(const sw_emitter *e, int index, sw_source_op *op)
{
    const sw_instruction *at = &e->test->threads[e->thread].code[index];
    int c = sw_layout_cell(e->layout, e->test, at->address.base, e->thread);
    const sw_cell *cell = &e->layout->cells[c];
    if (cell->space == SW_CELL_LOCAL) { /* plain accesses that order nothing for anyone */
        op->order = SW_ORDER_WEAK;
        return;
    }
    op->kinds = at->op == SW_OP_LOAD ? SW_KIND_LOAD : at->op == SW_OP_STORE ? SW_KIND_STORE : SW_KIND_UPDATE;
    if (sw_op_is(at->op, SW_IS_PRIMITIVE))
        op->kinds = deed_of_primitive(e->layout, cell, at);
    op->offset = offset_of(e->layout, c);
    op->bytes = at->width / 8;
    op->is_shared = cell->space == SW_CELL_SHARED;
    op->is_volatile = at->is_volatile;
    op->only_writes = sw_op_is(at->op, SW_IS_REDUCTION);
    if (sw_lowering_is_plain(e->test, e->layout->via, e->thread, index))
        op->order = SW_ORDER_WEAK;
    if (op->order == SW_ORDER_WEAK)
        op->extent = SW_TO_NONE;
}

static void add_ops(maker *m, int index, sw_source_op op)
{
    /* clang-format off */
    static const struct { sw_op op; unsigned kinds; sw_test_order order; sw_extent extent; } specials[] = {
        { SW_OP_BAR_SYNC,      SW_KIND_ARRIVE,        SW_ORDER_RELEASE, SW_TO_BLOCK },
        { SW_OP_BAR_SYNC,      SW_KIND_AWAIT,         SW_ORDER_ACQUIRE, SW_TO_BLOCK },
        { SW_OP_BAR_ARRIVE,    SW_KIND_ARRIVE,        SW_ORDER_RELEASE, SW_TO_BLOCK },
        { SW_OP_BAR_CLUSTER,   SW_KIND_CLUSTER_ARRIVE, SW_ORDER_RELEASE, SW_TO_CLUSTER },
        { SW_OP_BAR_CLUSTER,   SW_KIND_CLUSTER_AWAIT, SW_ORDER_ACQUIRE, SW_TO_CLUSTER },
        { SW_OP_BAR_WARP,      0,                     SW_ORDER_ACQ_REL, SW_TO_WARP },
        { SW_OP_PROXY_FENCE,   SW_KIND_PROXY_FENCE,   SW_ORDER_WEAK,    SW_TO_NONE },
        { SW_OP_BULK_COPY,     SW_KIND_COPY,          SW_ORDER_WEAK,    SW_TO_NONE },
        { SW_OP_BULK_COMMIT,   SW_KIND_COMMIT,        SW_ORDER_WEAK,    SW_TO_NONE },
        { SW_OP_BULK_WAIT,     SW_KIND_AWAIT_COPY,    SW_ORDER_WEAK,    SW_TO_NONE },
        { SW_OP_MBARRIER_WAIT, SW_KIND_MBARRIER_TEST, SW_ORDER_ACQUIRE, SW_TO_BLOCK },
    };
    /* clang-format on */
    const sw_instruction *at = &m->emitter.test->threads[m->emitter.thread].code[index];
    int first = m->count;
    if (sw_op_is(at->op, SW_IS_ASYNC) && at->mbarrier.base != SW_NONE)
        m->ops[m->count++] = (sw_source_op){ .text = op.text,
                                             .kinds = SW_KIND_MBARRIER_ARRIVE,
                                             .order = SW_ORDER_RELEASE,
                                             .extent = SW_TO_BLOCK,
                                             .jump = -1 };
    for (size_t i = 0; i < SW_COUNT(specials); i++)
        if (specials[i].op == at->op)
            m->ops[m->count++] = (sw_source_op){ .text = op.text,
                                                 .kinds = specials[i].kinds,
                                                 .order = specials[i].order,
                                                 .extent = specials[i].extent,
                                                 .stays = sw_op_is(at->op, SW_IS_PROXY_FENCE),
                                                 .sources_only = at->reads_only,
                                                 .jump = -1 };
    if (m->count > first)
        return;
    if (sw_op_is(at->op, SW_IS_ACCESS | SW_IS_PRIMITIVE))
        add_access(&m->emitter, index, &op);
    m->ops[m->count++] = op;
}

static void add_thread_ops(maker *m)
{
    const sw_thread *thread = &m->emitter.test->threads[m->emitter.thread];
    int op_of_label[SW_MAX_INSTRUCTIONS] = { 0 };
    m->count = 0;
    for (int i = 0; i < thread->code_count; i++) {
        const sw_instruction *at = &thread->code[i];
        sw_text text = { 0 };
        sw_instruction_print(m->emitter.test, m->emitter.thread, at, &text);
        bool branches = sw_op_is(at->op, SW_BRANCHES);
        if (sw_op_is(at->op, SW_IS_LABEL))
            op_of_label[at->label] = m->count;
        add_ops(m, i,
                (sw_source_op){ .text = sw_arena_format(m->probes->arena, "'%s'", sw_text_string(&text)),
                                .order = at->order,
                                .extent = sw_extent_of_scope(at->scope),
                                .jump = branches ? at->label : -1,
                                .stops = branches && at->compare == SW_CMP_ALWAYS &&
                                         !sw_branch_goes_back(thread, i) });
        m->probes->failed |= text.failed;
        sw_text_close(&text);
    }
    for (int i = 0; i < m->count; i++)
        m->ops[i].jump = m->ops[i].jump < 0 ? -1 : op_of_label[m->ops[i].jump];
}

static void add_threads(sw_probes *probes, const sw_test *test, bool numbered)
{
    sw_layout layout;
    sw_diag why = { 0 };
    if (sw_layout_make(test, probes->backend, probes->arch, &layout, &why) != SW_OK ||
        sw_lowering_apply(test, probes->via, probes->arch, &layout, &why) != SW_OK ||
        (layout.host_roles == layout.role_count &&
         sw_fail(&why, SW_ERR_UNSUPPORTED, "the test has no device thread"))) {
        if (numbered)
            sw_probes_add(probes, (sw_probe){ .name = test->name,
                                              .skipped = sw_arena_format(probes->arena, "%s", why.message) });
        return;
    }
    for (int t = 0; t < test->thread_count; t++) {
        if (sw_thread_is_host(&test->threads[t]))
            continue;
        sw_text source = { 0 };
        maker m = { .probes = probes, .emitter = { test, &layout, t, &source } };
        put_statements(&m.emitter);
        add_thread_ops(&m);
        sw_probes_add(
            probes,
            (sw_probe){
                .name = numbered ? sw_arena_format(probes->arena, "%s P%d", test->name, t) : test->name,
                .source = source.failed ? NULL : sw_arena_string(probes->arena, source.data, source.size),
                .ops = m.ops,
                .count = m.count,
                .is_of_test = true });
        sw_text_close(&source);
    }
}

void sw_probes_of_test(sw_probes *probes, const sw_test *test)
{
    add_threads(probes, test, true);
}

static void add_statement(sw_probes *probes, const char *statement, const char *place)
{
    const char *text =
        sw_arena_format(probes->arena, "PTX one\n{ x=0; x @ %s; }\nP0@cta 0,gpu 0 ;\n%s ;\nexists (0 == 0)\n",
                        place, statement);
    const sw_test *parsed = NULL;
    sw_diag diag = { 0 };
    sw_test *test = text && sw_test_parse(probes->arena, "", text, strlen(text), &parsed, &diag) == SW_OK
                        ? sw_test_clone(probes->arena, parsed)
                        : NULL;
    if (test)
        test->name = sw_arena_format(probes->arena, "%s%s", statement,
                                     strcmp(place, "shared") == 0 ? " (shared)" : "");
    probes->failed |= !test;
    if (test)
        add_threads(probes, test, false);
}

void sw_probes_of_language(sw_probes *probes)
{
    /* clang-format off */
    static const struct { sw_op op; const char *head, *tail; } forms[] = {
        { SW_OP_LOAD, "ld", " r0, x" },          { SW_OP_LOAD, "ld", ".b64 r0, x" },
        { SW_OP_STORE, "st", " x, 1" },          { SW_OP_STORE, "st", ".b64 x, 1" },
        { SW_OP_ATOM, "atom", ".add r0, x, 1" }, { SW_OP_ATOM, "atom", ".exch r0, x, 1" },
        { SW_OP_CAS, "atom", ".cas r0, x, 0, 1" }, { SW_OP_RED, "red", ".add x, 1" },
        { SW_OP_FENCE, "fence", "" },
        { SW_OP_SEM_ACQUIRE, "sem.acquire", " x" }, { SW_OP_SEM_RELEASE, "sem.release", " x" },
        { SW_OP_LOCK, "lock", " x" },            { SW_OP_UNLOCK, "unlock", " x" },
    };
    /* clang-format on */
    for (size_t f = 0; f < SW_COUNT(forms); f++) {
        for (sw_test_order order = SW_ORDER_RELAXED; order <= SW_ORDER_SC; order++) {
            bool implied = sw_op_is(forms[f].op, SW_IS_PRIMITIVE); /* its order is not written */
            if (!sw_op_takes_order(forms[f].op, order) || (implied && order == SW_ORDER_RELAXED))
                continue;
            for (sw_test_scope scope = SW_SCOPE_CTA; scope <= SW_SCOPE_SYS; scope++) {
                char statement[64];
                snprintf(statement, sizeof statement, "%s%s%s.%s%s", forms[f].head, implied ? "" : ".",
                         implied ? "" : sw_test_order_name(order), sw_test_scope_name(scope), forms[f].tail);
                add_statement(probes, statement, "global");
                if (!sw_op_is(forms[f].op, SW_IS_MEMORY_FENCE) && scope == SW_SCOPE_CTA)
                    add_statement(probes, statement, "shared");
            }
        }
    }
}
