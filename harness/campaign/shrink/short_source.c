#include "campaign/shrink/short_source.h"

#include "base/embedded.h"
#include "codegen/barrier.h"
#include "codegen/body.h"
#include "codegen/statement.h"
#include "syntax/print.h"

#include <inttypes.h>

/* A name is the only text of a user's here, and is letters, digits and the like: it cannot end the comment.
 */
void sw_short_put_heading(void *context, sw_text *out)
{
    const sw_short_case *c = context;
    sw_text_put(out, "/* The memory model forbids the final state ");
    sw_state_print(c->test, c->state, out);
    sw_text_put(out,
                " of the threads below.\n * ./repro [SECONDS] exits 1 once it has seen that state. */\n");
    if (c->layout->backend == SW_CUDA && c->layout->via == SW_THROUGH_LIBCU)
        sw_text_put(out, "#include <cuda/atomic>\n");
}

void sw_short_put_reports(const sw_emitter *e, const char *indent)
{
    for (int i = 0; i < e->test->column_count; i++)
        if (e->test->columns[i].thread == e->thread)
            sw_text_format(e->out, "%ssw_report(in, %d, %u, r%d); /* %s */\n", indent, i,
                           e->layout->column_bytes[i], e->test->columns[i].index, e->test->columns[i].name);
}

/* A copy must not outlive its block, nor an arrival at the cluster's barrier go without its wait. */
static void put_ending(const sw_emitter *e)
{
    const sw_thread *thread = &e->test->threads[e->thread];
    int key = sw_cluster_barrier_key(e->test, e->thread), end = thread->code_count;
    if (sw_barrier_uses(e->test, key, e->thread, end, SW_ARRIVES) >
        sw_barrier_uses(e->test, key, e->thread, end, SW_WAITS))
        sw_text_put(e->out, "    asm volatile(\"barrier.cluster.wait;\" ::: \"memory\");\n");
    if (sw_comes_before(thread, SW_IS_ASYNC, end) && !e->layout->roles[e->thread].is_host)
        sw_text_format(
            e->out, "    asm volatile(\"cp.async.wait_all; %snanosleep.u32 20000;\" ::: \"memory\");\n",
            e->layout->bulk_copies ? "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; " : "");
    sw_short_put_reports(e, "    ");
    sw_emit_cell_reports(e, SW_CELL_LOCAL);
}

void sw_short_put_threads(void *context, sw_text *out)
{
    const sw_short_case *c = context;
    for (sw_emitter e = { c->test, c->layout, 0, out }; e.thread < c->test->thread_count; e.thread++) {
        const sw_thread *thread = &c->test->threads[e.thread];
        if (c->layout->submission.is_used && c->layout->submission.submitter == e.thread)
            continue;
        sw_text_format(out, "static %svoid sw_thread_p%d(sw_instance *in)\n{\n",
                       c->layout->roles[e.thread].is_host ? "" : "__device__ ", e.thread);
        sw_emit_cells(&e);
        for (int r = 0; r < thread->register_count; r++) {
            sw_text_format(out, "%sr%d = ", r ? ", " : "    sw_i64 ", r);
            sw_emit_constant(thread->registers[r].initial, out);
            sw_text_put(out, r + 1 == thread->register_count ? ";\n" : "");
        }
        for (int i = 0; i < thread->code_count; i++)
            sw_emit_statement(&e, i);
        put_ending(&e);
        sw_text_put(out, "}\n\n");
    }
}

static const char *cell_macro(const sw_cell *cell)
{
    return cell->space == SW_CELL_SHARED ? "SW_SHARED_CELL" : "SW_OPEN_CELL";
}

void sw_short_put_initial_value(const sw_layout *layout, uint32_t index, sw_text *out)
{
    const sw_cell *cell = &layout->cells[index];
    if (cell->object == SW_OBJECT_MBARRIER)
        sw_text_format(out,
                       "for (int i = 0; i < %u; i++) asm volatile(\"mbarrier.init.b64 [%%0], %" PRId64
                       ";\" :: \"l\"(SW_SHARED_CELL(in, %u) + 8 * i) : \"memory\");\n",
                       cell->length, cell->initial, index);
    else
        sw_text_format(out, "sw_values_write(%s(in, %u), %u, %u, %" PRIu64 "ULL);\n", cell_macro(cell), index,
                       cell->bytes, cell->length, (uint64_t)cell->initial);
}

const sw_cell *sw_short_column_cell(const sw_short_case *c, int column)
{
    const sw_column *shown = &c->test->columns[column];
    for (const sw_cell *cell = c->layout->cells;
         shown->thread == SW_NONE && cell < c->layout->cells + c->layout->cell_count; cell++)
        if (cell->location == sw_location_root(c->test, shown->index))
            return cell;
    return NULL;
}

void sw_short_put_final_value(const sw_short_case *c, int column, sw_text *out)
{
    const sw_cell *cell = sw_short_column_cell(c, column);
    sw_text_format(out, "sw_report(in, %d, 8, sw_value_read(%s(in, %td) + %u, %u)); /* %s */\n", column,
                   cell_macro(cell), cell - c->layout->cells, c->layout->column_offset[column], cell->bytes,
                   c->test->columns[column].name);
}

void sw_short_put_reset(void *context, sw_text *out)
{
    const sw_short_case *c = context;
    for (uint32_t left = sw_layout_open_cells(c->layout); left; left &= left - 1) {
        sw_text_put(out, "            ");
        sw_short_put_initial_value(c->layout, (uint32_t)__builtin_ctz(left), out);
    }
}

void sw_short_put_count(void *context, sw_text *out)
{
    const sw_short_case *c = context;
    for (int i = 0; i < c->test->column_count; i++) {
        const sw_cell *cell = sw_short_column_cell(c, i);
        if (cell && cell->space < SW_CELL_SHARED) {
            sw_text_put(out, "            ");
            sw_short_put_final_value(c, i, out);
        }
    }
    sw_text_put(out, "            instances += !state[COLUMNS], forbidden += !state[COLUMNS]");
    for (int i = 0; i < c->test->state_width; i++) {
        sw_text_format(out, " && state[%d] == ", i);
        sw_emit_constant(c->state[i], out);
    }
    sw_text_put(out, ";\n");
}

sw_status sw_short_fill(const char *launcher, const sw_template_part *parts, void *context, sw_text *out,
                        sw_diag *diag)
{
    sw_text code = { 0 };
    sw_template_fill(sw_embedded_find(launcher)->text, parts, context, &code);
    sw_status status = sw_text_status(&code, diag);
    if (status == SW_OK)
        status = sw_template_add_helpers(code.data, "/* @helpers */\n",
                                         sw_embedded_find("harness/campaign/shrink/assets/helpers.in")->text,
                                         out, diag);
    sw_text_close(&code);
    return status;
}

sw_status sw_short_source(const sw_test *test, const sw_layout *layout, const sw_value *state, sw_text *out,
                          sw_diag *diag)
{
    const char *lack = layout->backend == SW_HIP ? "it is for HIP"
                       : layout->backend == SW_CUDA && layout->via == SW_THROUGH_PRIMITIVES
                           ? "it shows only through primitives/"
                       : layout->is_gated    ? "its barriers need guarding against a hang"
                       : layout->tensor_maps ? "it has a tensor map"
                       : layout->mappings > 1 || layout->uses_texture || layout->constant_bytes
                           ? "it reads through an alias"
                           : NULL;
    if (lack)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s", lack);
    return (layout->submission.is_used ? sw_short_streams
                                       : sw_short_kernel)((sw_short_case){ test, layout, state }, out, diag);
}
