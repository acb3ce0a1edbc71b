/* Fills assets/stream_launcher.in: a kernel for each grid, and the host's column as calls of the runtime. */
#include "campaign/shrink/short_source.h"

#include "codegen/body.h"
#include "codegen/statement.h"

enum { INSTANCES = 2048 }; /* few enough for every block of a cooperative launch to be resident */

static const char *find_lack(const sw_short_case *c)
{
    const sw_layout *layout = c->layout;
    const sw_submission *submission = &layout->submission;
    if (layout->backend != SW_CUDA)
        return "the cpu back end only imitates streams";
    if (submission->gpus > 1 || submission->submitter == SW_NONE)
        return "it has two GPUs";
    if (submission->call_each_instance)
        return "each instance needs calls of its own";
    if (layout->shared_bytes || layout->role_warps > 1 || layout->members > 1 || layout->cluster_size > 1 ||
        sw_test_uses(c->test, SW_ARRIVES))
        return "it has calls of the driver as well as threads that share a block or a cluster";
    if (submission->host_roles & ~(1U << submission->submitter))
        return "a host thread runs beside the one that calls the driver";
    const sw_thread *host = &c->test->threads[submission->submitter];
    for (const sw_instruction *at = host->code; at < host->code + host->code_count; at++)
        if (sw_op_is(at->op, SW_BRANCHES) || (sw_op_is(at->op, SW_IS_API) && at->result != SW_NONE))
            return "the thread that calls the driver has a branch or a query";
    for (uint32_t i = 0; i < layout->cell_count; i++)
        if (layout->cells[i].leader != i || layout->cells[i].space == SW_CELL_LOCAL)
            return "it has local or neighbouring locations";
    return NULL;
}

/* One copy covers every instance of a dense location, and one word of a flag serves them all. */
static size_t step_of(const sw_layout *layout, int index)
{
    const sw_cell *cell = &layout->cells[index];
    if (layout->submission.common_flags >> index & 1)
        return 0;
    return layout->submission.dense_cells >> index & 1 ? (size_t)cell->bytes * cell->length : cell->span;
}

static void put_sizes(void *context, sw_text *out)
{
    const sw_short_case *c = context;
    unsigned blocking = 0;
    for (int i = 0; i < c->test->stream_count; i++)
        blocking |= (unsigned)(c->test->streams[i].kind == SW_STREAM_BLOCKING) << i;
    sw_text_format(
        out,
        "enum { INSTANCES = %d, LOCATIONS = %u, COLUMNS = %u, STREAMS = %d, BLOCKING = 0x%x, EVENTS = %d",
        INSTANCES, c->layout->cell_count, c->layout->column_count, c->test->stream_count, blocking,
        c->test->event_count);
    for (int i = 0; i < (int)c->layout->cell_count; i++)
        sw_text_format(out, ", STEP_%d = %zu", i, step_of(c->layout, i));
    sw_text_put(out, " };\nstatic const size_t bytes[] = { ");
    for (int i = 0; i < (int)c->layout->cell_count; i++)
        sw_text_format(out, "%zu, ",
                       step_of(c->layout, i) ? step_of(c->layout, i) * INSTANCES : c->layout->cells[i].span);
    sw_text_put(out, "0 };\n");
}

static void put_grids(void *context, sw_text *out)
{
    const sw_submission *submission = &((const sw_short_case *)context)->layout->submission;
    for (int g = 0; g < SW_RUN_GRIDS; g++) {
        const sw_planned_grid *grid = &submission->grids[g];
        int count = __builtin_popcount(grid->roles), place = 0;
        if (count && grid->is_callback)
            sw_text_format(out,
                           "static void callback_%d(void *all) { EACH_INSTANCE(*(sw_instance *)all) "
                           "sw_thread_p%d(in); }\n",
                           g, __builtin_ctz(grid->roles));
        if (!count || grid->is_callback)
            continue;
        sw_text_format(out,
                       "__global__ void grid_%d(sw_instance in)\n{\n    in.number = blockIdx.x / %d * 32 + "
                       "threadIdx.x, spin(in.ticks);\n",
                       g, count);
        for (uint32_t left = grid->roles; left; left &= left - 1)
            sw_text_format(out, "    if (blockIdx.x %% %d == %d) sw_thread_p%d(&in);\n", count, place++,
                           __builtin_ctz(left));
        sw_text_put(out, "}\n");
    }
}

static void put_allocation(void *context, sw_text *out)
{
    const sw_short_case *c = context;
    for (int i = 0; i < c->test->stream_count; i++)
        if (c->test->streams[i].kind == SW_STREAM_LEGACY)
            sw_text_format(out, "    streams[%d] = cudaStreamLegacy;\n", i);
    for (uint32_t i = 0; i < c->layout->cell_count; i++) {
        sw_cell_space space = c->layout->cells[i].space;
        sw_text_format(out, "    CHECK(cudaMalloc%s((void **)&all.at[%u], bytes[%u]));\n",
                       space == SW_CELL_MAPPED    ? "Host"
                       : space == SW_CELL_MANAGED ? "Managed"
                                                  : "",
                       i, i);
    }
    /* A kernel that is first loaded during a round would wait for the device, and so hide what is sought. */
    for (int g = 0; g < SW_RUN_GRIDS; g++)
        if (c->layout->submission.grids[g].roles && !c->layout->submission.grids[g].is_callback)
            sw_text_format(out,
                           "    { cudaFuncAttributes unused; CHECK(cudaFuncGetAttributes(&unused, grid_%d)); "
                           "} /* loads it */\n",
                           g);
}

static void put_launch(const sw_submission *submission, const sw_planned_call *call, sw_text *out)
{
    const sw_planned_grid *grid = &submission->grids[call->grid];
    if (grid->is_callback)
        sw_text_format(out, "CHECK(cudaLaunchHostFunc(streams[%d], callback_%d, &all));\n", call->stream,
                       call->grid);
    else
        sw_text_format(out, "launch(grid_%d, %d, streams[%d], %s, all);\n", call->grid,
                       __builtin_popcount(grid->roles), call->stream,
                       call->flags & SW_FLAG_PROGRAMMATIC
                           ? "cudaLaunchAttributeProgrammaticStreamSerialization"
                       : call->flags & SW_FLAG_COOPERATIVE ? "cudaLaunchAttributeCooperative"
                                                           : "0");
}

static void put_call(const sw_layout *layout, const sw_planned_call *call, sw_text *out)
{
    int stream = call->stream, cell = call->cell;
    sw_text_put(out, "        ");
    if (call->op == SW_OP_LAUNCH)
        put_launch(&layout->submission, call, out);
    else if (call->op == SW_OP_EVENT_RECORD)
        sw_text_format(out, "CHECK(cudaEventRecord(events[%d], streams[%d]));\n", call->event, stream);
    else if (call->op == SW_OP_EVENT_WAIT)
        sw_text_format(out, "CHECK(cudaStreamWaitEvent(streams[%d], events[%d]));\n", stream, call->event);
    else if (call->op == SW_OP_MEMCPY)
        sw_text_format(
            out,
            "CHECK(cudaMemcpyAsync(all.at[%d], all.at[%d], bytes[%d], cudaMemcpyDefault, streams[%d]));\n",
            cell, call->source, cell, stream);
    else if (call->op == SW_OP_MEMSET)
        sw_text_format(
            out, "CHECK(cuMemsetD%uAsync((CUdeviceptr)all.at[%d], %uu, bytes[%d] / %u, streams[%d]));\n",
            8 * call->element_bytes, cell, call->value, cell, call->element_bytes, stream);
    else if (call->op == SW_OP_STREAM_WRITE || call->op == SW_OP_STREAM_WAIT)
        sw_text_format(out, "CHECK(cuStream%sValue32(streams[%d], (CUdeviceptr)all.at[%d] + %u, %uu, 0));\n",
                       call->op == SW_OP_STREAM_WAIT ? "Wait" : "Write", stream, cell, call->offset,
                       call->value);
    else if (call->op == SW_OP_EVENT_SYNC)
        sw_text_format(out, "CHECK(cudaEventSynchronize(events[%d]));\n", call->event);
    else if (call->op == SW_OP_STREAM_SYNC)
        sw_text_format(out, "CHECK(cudaStreamSynchronize(streams[%d]));\n", stream);
    else
        sw_text_put(out, "CHECK(cudaDeviceSynchronize());\n");
}

/* The host's own instructions from *at to its next call, for each instance in turn. */
static void put_host_code(const sw_emitter *e, int *at)
{
    const sw_thread *host = &e->test->threads[e->thread];
    sw_text_put(e->out, "        EACH_INSTANCE(all) {\n");
    sw_emit_cells(e);
    for (int r = 0; r < host->register_count; r++)
        sw_text_format(e->out, "    sw_i64 &r%d = registers[in->number][%d];\n", r, r);
    for (; *at < host->code_count && !sw_op_is(host->code[*at].op, SW_IS_API); ++*at)
        sw_emit_statement(e, *at);
    sw_short_put_reports(e, "    ");
    sw_text_put(e->out, "        }\n");
}

/* The first task waits behind a kernel that only spins, so that the later ones have time to overtake it. */
static void put_calls(void *context, sw_text *out)
{
    const sw_short_case *c = context;
    const sw_submission *submission = &c->layout->submission;
    const sw_emitter e = { c->test, c->layout, submission->submitter, out };
    const sw_thread *host = &c->test->threads[e.thread];
    if (host->register_count)
        sw_text_format(out, "        static sw_i64 registers[INSTANCES][%d];\n", host->register_count);
    for (int r = 0; r < host->register_count; r++) {
        sw_text_format(out, "        EACH_INSTANCE(all) registers[in->number][%d] = ", r);
        sw_emit_constant(host->registers[r].initial, out);
        sw_text_put(out, ";\n");
    }
    if (submission->grids[0].roles)
        sw_text_format(out, "        launch(grid_0, %d, streams[STREAMS], 0, all);\n",
                       __builtin_popcount(submission->grids[0].roles));
    if (submission->first_task != SW_NONE)
        sw_text_format(out, "        if (rand() %% 2) stall<<<1, 1, 0, streams[%d]>>>(rand() %% 200000);\n",
                       submission->calls[submission->first_task].stream);
    const sw_planned_call *call = submission->calls;
    for (int at = 0; at < host->code_count;) {
        if (!sw_op_is(host->code[at].op, SW_IS_API)) {
            put_host_code(&e, &at);
            continue;
        }
        put_call(c->layout, call++, out);
        at++;
    }
}

sw_status sw_short_streams(sw_short_case test, sw_text *out, sw_diag *diag)
{
    static const sw_template_part parts[] = {
        { "heading", .put = sw_short_put_heading },
        { "sizes", .put = put_sizes },
        { "threads", .put = sw_short_put_threads },
        { "grids", .put = put_grids },
        { "allocation", .put = put_allocation },
        { "reset", .put = sw_short_put_reset },
        { "calls", .put = put_calls },
        { "count", .put = sw_short_put_count },
        { 0 },
    };
    const char *lack = find_lack(&test);
    if (lack)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s", lack);
    return sw_short_fill("harness/campaign/shrink/assets/stream_launcher.in", parts, &test, out, diag);
}
