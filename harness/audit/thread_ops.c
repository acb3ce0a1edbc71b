#include "audit/thread_ops.h"

#include "audit/kernel/offsets.h"
#include "audit/rules.h"
#include "codegen/lowering.h"
#include "syntax/print.h"

#include <string.h>

typedef struct {
    sw_probes *probes;
    const sw_test *test;
    const sw_layout *layout;
    int thread;
    sw_source_op *ops;
    int count;
} op_maker;

/* Cells are packed below the frame's own locations and, once they no longer fit, above them. */
long sw_probe_cell_offset(const sw_layout *layout, int cell)
{
    long start = 0, end = SW_AT_CELL;
    for (int c = 0; c <= layout->cells[cell].leader; c++) {
        long span = layout->cells[c].span > SW_AT_CELL ? layout->cells[c].span : SW_AT_CELL;
        if (layout->cells[c].leader != c)
            continue;
        start = (end + span - 1) / span * span;
        if (start < SW_AT_MORE_CELLS && start + span > SW_AT_STORED_BEFORE)
            start = span > SW_AT_MORE_CELLS ? span : SW_AT_MORE_CELLS;
        end = start + span;
    }
    return start + layout->cells[cell].offset;
}

static int cell_of(const op_maker *m, sw_address address)
{
    return sw_layout_cell(m->layout, m->test, address.base, m->thread);
}

static uint32_t cells_of(const op_maker *m, const sw_instruction *at)
{
    return (at->address.base == SW_NONE ? 0 : 1U << cell_of(m, at->address)) |
           (at->source.base == SW_NONE ? 0 : 1U << cell_of(m, at->source));
}

/* ---- Accesses */

/* The access by which a semaphore or lock synchronises. Its other accesses only look. */
static unsigned deed_of_primitive(const sw_layout *layout, const sw_cell *cell, const sw_instruction *at)
{
    bool own = at->order != SW_ORDER_RELAXED && sw_lowering_has_semaphore(layout->via);
    if (at->op == SW_OP_UNLOCK || (at->op == SW_OP_SEM_RELEASE && own && cell->count_kind != SW_COUNT_ANY))
        return SW_KIND_STORE;
    return at->op == SW_OP_SEM_ACQUIRE && cell->count_kind == SW_COUNT_HANDOFF ? SW_KIND_LOAD
                                                                               : SW_KIND_UPDATE;
}

static void describe_access(const op_maker *m, int index, sw_source_op *op)
{
    const sw_instruction *at = &m->test->threads[m->thread].code[index];
    const sw_cell *cell = &m->layout->cells[cell_of(m, at->address)];
    if (cell->space == SW_CELL_LOCAL || at->proxy != SW_PROXY_GENERIC ||
        at->flags & SW_FLAG_NON_COHERENT) { /* they order nothing for anyone */
        op->order = SW_ORDER_WEAK;
        op->is_local = cell->space == SW_CELL_LOCAL;
        return;
    }
    op->kinds = !sw_op_is(at->op, SW_WRITES)  ? SW_KIND_LOAD
                : !sw_op_is(at->op, SW_READS) ? SW_KIND_STORE
                                              : SW_KIND_UPDATE;
    if (sw_op_is(at->op, SW_IS_PRIMITIVE))
        op->kinds = deed_of_primitive(m->layout, cell, at);
    op->offset = sw_probe_cell_offset(m->layout, cell_of(m, at->address)) + at->address.offset;
    op->bytes = sw_op_is(at->op, SW_IS_ACCESS) ? at->width / 8 : 4;
    op->span = at->address.size;
    op->is_shared = cell->space == SW_CELL_SHARED;
    op->is_remote =
        op->is_shared && m->layout->roles[cell->keeper].block != m->layout->roles[m->thread].block;
    op->is_volatile = at->is_volatile || at->flags & SW_FLAG_MMIO;
    op->only_writes = sw_op_is(at->op, SW_IS_REDUCTION);
    op->may_be_unplaced =
        (sw_op_is_atomic(at->op) && at->width < 32) || sw_location_mapping(m->test, at->address.base);
    if (sw_lowering_is_plain(m->test, m->layout->via, m->thread, index))
        op->order = SW_ORDER_WEAK;
    if (op->order == SW_ORDER_WEAK)
        op->extent = SW_TO_NONE;
}

/* ---- Qualifiers */

static void add_word(sw_text *words, bool is_wanted, const char *word)
{
    if (is_wanted)
        sw_text_format(words, " %s", word);
}

/* What a qualifier means is not a matter of order, so it must simply be there. A library may choose how to
 * write an access. */
static const char *ptx_words(const op_maker *m, const sw_instruction *at)
{
    static const char *const types[] = { "", "f16*", "bf16*", "f32", "f64" };
    bool is_exact = !sw_op_is(at->op, SW_IS_ACCESS | SW_IS_PRIMITIVE) || m->layout->via == SW_THROUGH_PTX;
    bool has_operation = is_exact && sw_op_takes(at->op, SW_TAKES_ALU) && at->alu != SW_ALU_SUB;
    bool has_scope = !sw_op_is(at->op, SW_IS_ACCESS | SW_IS_PRIMITIVE) && sw_op_takes(at->op, SW_TAKES_SCOPE);
    sw_text words = { 0 };
    sw_text_put(&words, "*");
    add_word(&words, has_operation, at->alu == SW_ALU_MOV ? "exch" : sw_alu_name(at->alu));
    add_word(&words, has_operation && at->type, types[at->type]);
    add_word(&words, has_operation && !at->type && (at->alu == SW_ALU_MIN || at->alu == SW_ALU_MAX),
             at->is_unsigned   ? (at->width == 64 ? "u64" : "u32")
             : at->width == 64 ? "s64"
                               : "s32");
    add_word(&words, is_exact && at->is_volatile, "volatile");

    add_word(&words, at->flags & SW_FLAG_MMIO, "mmio");
    add_word(&words, sw_op_is(at->op, SW_TESTS_PHASE), at->flags & SW_FLAG_PARITY ? "parity" : "!parity");
    add_word(&words, at->op == SW_OP_ASYNC_ARRIVE, at->flags & SW_FLAG_NO_INCREMENT ? "noinc" : "!noinc");
    add_word(&words, at->flags & SW_FLAG_MULTICAST, "multicast*");
    add_word(&words, at->op == SW_OP_MBARRIER_DROP || at->op == SW_OP_MBARRIER_DROP_EXPECT, "arrive_drop");
    add_word(&words, at->op == SW_OP_MBARRIER_COMPLETE, "complete_tx");
    add_word(&words, sw_op_is(at->op, SW_AWAITS_GROUPS), sw_op_is(at->op, SW_IS_BULK) ? "bulk" : "!bulk");
    add_word(&words, sw_op_is(at->op, SW_COMMITS), sw_op_is(at->op, SW_IS_BULK) ? "bulk" : "!bulk");
    add_word(&words, sw_op_is(at->op, SW_AWAITS_GROUPS) && !at->reads_only, "!read");
    add_word(&words, sw_ops[at->op].suffix && !sw_op_is(at->op, SW_IS_ACCESS), sw_ops[at->op].suffix);
    add_word(&words, sw_op_is(at->op, SW_IS_RESTRICTED_FENCE), sw_test_order_name(at->order));
    if (sw_op_is(at->op, SW_IS_FENCE) && at->proxy != SW_PROXY_GENERIC)
        sw_text_format(&words, " %s*", sw_proxy_name(at->proxy));
    if (sw_op_is(at->op, SW_IS_PROXY_FENCE)) {
        add_word(&words, at->space != SW_IN_GLOBAL, "!global");
        add_word(&words, at->space != SW_IN_SHARED, "!shared::cta");
        add_word(&words, at->space == SW_IN_GLOBAL || at->space == SW_IN_ANY_SPACE, "!shared::cluster");
    }
    for (sw_test_scope scope = SW_SCOPE_CTA; has_scope && scope < at->scope; scope++)
        sw_text_format(&words, " !%s", sw_test_scope_name(scope));
    const char *kept = words.failed ? NULL : sw_arena_string(m->probes->arena, words.data, words.size);
    m->probes->failed |= !kept;
    sw_text_close(&words);
    return kept;
}

/* ---- Everything else */

enum { PTX = SW_ISA_PTX, SASS = SW_ISA_SASS, OWN = 0xff };

/* An instruction is each of its rows in turn. A row with no kind is a fence. OWN is the instruction's order
 * or scope. A row for SASS alone is what ptxas 13.0 makes of it. */
/* clang-format off */
static const struct { sw_op op; unsigned kinds, order, extent, isas; } parts[] = {
    { SW_OP_BAR_SYNC,          SW_KIND_ARRIVE,           SW_ORDER_RELEASE, SW_TO_BLOCK,   0 },
    { SW_OP_BAR_SYNC,          SW_KIND_AWAIT,            SW_ORDER_ACQUIRE, SW_TO_BLOCK,   0 },
    { SW_OP_BAR_ARRIVE,        SW_KIND_ARRIVE,           SW_ORDER_RELEASE, SW_TO_BLOCK,   0 },
    { SW_OP_BAR_CLUSTER,       SW_KIND_CLUSTER_ARRIVE,   SW_ORDER_RELEASE, SW_TO_CLUSTER, 0 },
    { SW_OP_BAR_CLUSTER,       SW_KIND_CLUSTER_AWAIT,    SW_ORDER_ACQUIRE, SW_TO_CLUSTER, 0 },
    { SW_OP_CLUSTER_ARRIVE,    SW_KIND_CLUSTER_ARRIVE,   OWN,              SW_TO_CLUSTER, 0 },
    { SW_OP_CLUSTER_WAIT,      SW_KIND_CLUSTER_AWAIT,    OWN,              SW_TO_CLUSTER, 0 },
    { SW_OP_BAR_WARP,          0,                        SW_ORDER_ACQ_REL, SW_TO_WARP,    0 },
    { SW_OP_PROXY_FENCE,       SW_KIND_PROXY_FENCE,      SW_ORDER_WEAK,    SW_TO_NONE,    0 },
    { SW_OP_MBARRIER_WAIT,     SW_KIND_MBARRIER_TEST,    SW_ORDER_ACQUIRE, SW_TO_BLOCK,   0 },
    { SW_OP_MBARRIER_INIT,     SW_KIND_PROXY_FENCE,      SW_ORDER_WEAK,    SW_TO_NONE,    SASS },
    { SW_OP_MBARRIER_INIT,     SW_KIND_MBARRIER_SET,     SW_ORDER_WEAK,    SW_TO_NONE,    0 },
    { SW_OP_MBARRIER_INVAL,    SW_KIND_MBARRIER_SET,     SW_ORDER_WEAK,    SW_TO_NONE,    0 },
    { SW_OP_MBARRIER_EXPECT,   SW_KIND_MBARRIER_EXPECT,  SW_ORDER_WEAK,    SW_TO_NONE,    0 },
    { SW_OP_MBARRIER_COMPLETE, SW_KIND_MBARRIER_EXPECT,  OWN,              OWN,           0 },
    { SW_OP_ASYNC_ARRIVE,      SW_KIND_TRACK_COPY,       SW_ORDER_WEAK,    SW_TO_NONE,    0 },
    { SW_OP_ASYNC_WAIT_ALL,    SW_KIND_COMMIT,           SW_ORDER_WEAK,    SW_TO_NONE,    SASS },
    { SW_OP_ASYNC_WAIT_ALL,    SW_KIND_AWAIT_COPY,       SW_ORDER_WEAK,    SW_TO_NONE,    0 },
    { SW_OP_INIT_FENCE,        SW_KIND_RESTRICTED_FENCE, SW_ORDER_WEAK,    SW_TO_NONE,    PTX },
    { SW_OP_SHARED_RELEASE,    SW_KIND_RESTRICTED_FENCE, SW_ORDER_WEAK,    SW_TO_NONE,    PTX },
    { SW_OP_SHARED_RELEASE,    0,                        SW_ORDER_RELEASE, SW_TO_BLOCK,   SASS },
    { SW_OP_SHARED_RELEASE,    SW_KIND_PROXY_FENCE,      SW_ORDER_WEAK,    SW_TO_NONE,    SASS },
    { SW_OP_ASYNC_RELEASE,     SW_KIND_RESTRICTED_FENCE, SW_ORDER_WEAK,    SW_TO_NONE,    PTX },
    { SW_OP_ASYNC_RELEASE,     0,                        SW_ORDER_RELEASE, SW_TO_BLOCK,   SASS },
    { SW_OP_ASYNC_RELEASE,     SW_KIND_PROXY_FENCE,      SW_ORDER_WEAK,    SW_TO_NONE,    SASS },
    { SW_OP_SHARED_ACQUIRE,    SW_KIND_RESTRICTED_FENCE, SW_ORDER_WEAK,    SW_TO_NONE,    PTX },
    { SW_OP_ASYNC_ACQUIRE,     SW_KIND_RESTRICTED_FENCE, SW_ORDER_WEAK,    SW_TO_NONE,    PTX },
    { SW_OP_TENSORMAP_RELEASE, SW_KIND_RESTRICTED_FENCE, SW_ORDER_WEAK,    SW_TO_NONE,    PTX },
    { SW_OP_TENSORMAP_RELEASE, 0,                        SW_ORDER_RELEASE, OWN,           SASS },
    { SW_OP_TENSORMAP_ACQUIRE, SW_KIND_ACQUIRE_MAP,      SW_ORDER_WEAK,    SW_TO_NONE,    0 },
    { SW_OP_TENSORMAP_PUBLISH, SW_KIND_COPY,             SW_ORDER_WEAK,    SW_TO_NONE,    PTX },
    { SW_OP_GRID_TRIGGER,      SW_KIND_GRID_TRIGGER,     SW_ORDER_WEAK,    SW_TO_NONE,    0 },
    { SW_OP_GRID_WAIT,         SW_KIND_GRID_WAIT,        SW_ORDER_WEAK,    SW_TO_NONE,    0 },
};
/* clang-format on */

/* The kind of an instruction that has no row above. */
static unsigned kind_of(sw_op op)
{
    if (sw_op_is(op, SW_IS_MBARRIER))
        return sw_op_is(op, SW_TESTS_PHASE) ? SW_KIND_MBARRIER_TEST : SW_KIND_MBARRIER_ARRIVE;
    return sw_op_is(op, SW_IS_ASYNC)        ? SW_KIND_COPY
           : sw_op_is(op, SW_COMMITS)       ? SW_KIND_COMMIT
           : sw_op_is(op, SW_AWAITS_GROUPS) ? SW_KIND_AWAIT_COPY
                                            : 0;
}

static void add_part(op_maker *m, const sw_instruction *at, sw_source_op op)
{
    if (op.kinds == SW_KIND_AWAIT_COPY) {
        op.sources_only = at->reads_only;
        op.fills_shared = !sw_op_is(at->op, SW_IS_BULK);
        op.pending = 1 + (unsigned)at->a.constant;
    }
    if (op.kinds == SW_KIND_PROXY_FENCE && sw_op_is(at->op, SW_IS_PROXY_FENCE)) {
        op.stays = at->space == SW_IN_ANY_SPACE;
        op.space = at->space;
        op.sass_words = at->space == SW_IN_GLOBAL ? NULL : "* !G";
        op.isas = at->proxy == SW_PROXY_ALIAS ? PTX : 0; /* SASS has a choice of two MEMBARs */
    }
    op.stays |= op.kinds == SW_KIND_RESTRICTED_FENCE;
    op.may_be_unplaced |= at->op == SW_OP_TENSORMAP_PUBLISH;
    m->ops[m->count++] = op;
}

/* What comes with the instruction: the arrival of a copy whose mbarrier has no phases, and the increment that
 * SASS makes for a cp.async.mbarrier.arrive. */
static void add_companion(op_maker *m, const sw_instruction *at, const char *text)
{
    if (sw_op_is(at->op, SW_IS_ASYNC) && at->mbarrier.base != SW_NONE &&
        !m->test->locations[at->mbarrier.base].object)
        m->ops[m->count++] = (sw_source_op){ .text = text,
                                             .kinds = SW_KIND_MBARRIER_ARRIVE,
                                             .order = SW_ORDER_RELEASE,
                                             .extent = SW_TO_BLOCK,
                                             .jump = -1 };
    if (at->op == SW_OP_ASYNC_ARRIVE && !(at->flags & SW_FLAG_NO_INCREMENT))
        m->ops[m->count++] =
            (sw_source_op){ .text = text, .kinds = SW_KIND_MBARRIER_EXPECT, .isas = SASS, .jump = -1 };
}

static void add_instruction(op_maker *m, int index, sw_source_op op)
{
    const sw_instruction *at = &m->test->threads[m->thread].code[index];
    add_companion(m, at, op.text);
    int first = m->count;
    for (size_t i = 0; i < SW_COUNT(parts); i++) {
        if (parts[i].op != at->op)
            continue;
        sw_source_op part = op;
        part.kinds = parts[i].kinds;
        part.order = parts[i].order == OWN ? op.order : (sw_test_order)parts[i].order;
        part.extent = parts[i].extent == OWN ? op.extent : (sw_extent)parts[i].extent;
        part.isas = parts[i].isas;
        add_part(m, at, part);
    }
    if (m->count > first)
        return;
    op.kinds = kind_of(at->op);
    if (sw_op_is(at->op, SW_IS_ACCESS | SW_IS_PRIMITIVE) || at->op == SW_OP_TENSORMAP_REPLACE)
        describe_access(m, index, &op);
    add_part(m, at, op);
}

int sw_thread_ops(sw_probes *probes, const sw_test *test, const sw_layout *layout, int thread,
                  sw_source_op ops[SW_MOST_THREAD_OPS])
{
    enum { END = SW_MAX_INSTRUCTIONS }; /* the label that `exit` goes to */
    const sw_thread *code = &test->threads[thread];
    op_maker m = { probes, test, layout, thread, ops, 0 };
    int op_of_label[END + 1] = { 0 };
    for (int i = 0; i < code->code_count; i++) {
        const sw_instruction *at = &code->code[i];
        sw_text text = { 0 };
        sw_instruction_print(test, thread, at, &text);
        bool branches = sw_op_is(at->op, SW_BRANCHES), exits = sw_op_is(at->op, SW_EXITS);
        if (sw_op_is(at->op, SW_IS_LABEL))
            op_of_label[at->label] = m.count;
        add_instruction(&m, i,
                        (sw_source_op){ .text = sw_arena_format(probes->arena, "'%s'", sw_text_string(&text)),
                                        .ptx_words = ptx_words(&m, at),
                                        .cells = cells_of(&m, at),
                                        .order = at->order,
                                        .extent = sw_extent_of_scope(at->scope),
                                        .jump = branches ? at->label
                                                : exits  ? END
                                                         : -1,
                                        .stops = exits || (branches && at->compare == SW_CMP_ALWAYS &&
                                                           !sw_branch_goes_back(code, i)) });
        probes->failed |= text.failed;
        sw_text_close(&text);
    }
    op_of_label[END] = m.count;
    ops[m.count++] = (sw_source_op){ .text = "", .jump = -1 };
    for (int i = 0; i < m.count; i++)
        ops[i].jump = ops[i].jump < 0 ? -1 : op_of_label[ops[i].jump];
    return m.count;
}
