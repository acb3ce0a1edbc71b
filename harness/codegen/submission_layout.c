/* How a test's calls are made for many instances at once, and which variants keep its meaning. */

#include "codegen/submission_layout.h"

#include "ir/streams.h"

#define refuse(diag, ...) sw_fail(diag, SW_ERR_UNSUPPORTED, __VA_ARGS__)
#define EACH_INSTRUCTION(at, thread) \
    for (const sw_instruction *(at) = (thread)->code; (at) < (thread)->code + (thread)->code_count; (at)++)

/* What the whole test has. */
typedef struct {
    uint32_t written_by_threads, waited_on; /* cells */
    unsigned places;                        /* of the locations, as bits */
    int kernels;
    bool has_callback, has_event_wait, has_stream_memory, has_blocking_stream, copies_within_host;
    bool has_programmatic_launch, has_grid_wait;
    bool syncs_below_system, syncs_on_gpu, syncs_on_host, has_atomic;
    bool has_fixed_addresses; /* an alias, a texture or a tensor map names the address of a cell */
} test_features;

static void note_access(const sw_test *test, const sw_layout *layout, int t, const sw_instruction *at,
                        test_features *has)
{
    bool is_host = sw_thread_is_host(&test->threads[t]), is_strong = at->order != SW_ORDER_WEAK;
    has->has_grid_wait |= at->op == SW_OP_GRID_WAIT;
    has->syncs_on_host |= is_strong && is_host;
    has->syncs_on_gpu |= is_strong && !is_host;
    has->syncs_below_system |= is_strong && !is_host && at->scope != SW_SCOPE_SYS;
    if (at->address.base == SW_NONE)
        return;
    uint32_t cell = 1U << sw_layout_cell(layout, test, at->address.base, t);
    has->written_by_threads |= sw_op_is(at->op, SW_WRITES) ? cell : 0;
    has->has_atomic |= sw_op_is(at->op, SW_READS) && sw_op_is(at->op, SW_WRITES) &&
                       sw_place_is_global(test->locations[at->address.base].place);
}

static void study_threads(const sw_test *test, const sw_layout *layout, test_features *has)
{
    for (int t = 0; t < test->thread_count; t++)
        EACH_INSTRUCTION(at, &test->threads[t])
    if (!sw_op_is(at->op, SW_IS_API))
        note_access(test, layout, t, at, has);
    for (const sw_location *location = test->locations; location < test->locations + test->location_count;
         location++) {
        has->places |= 1U << location->place;
        has->has_fixed_addresses |= location->alias_of != SW_NONE || location->object == SW_OBJECT_TENSORMAP;
    }
}

static sw_status group_roles(const sw_test *test, sw_submission *out, test_features *has, sw_diag *diag)
{
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        bool is_host = sw_thread_is_host(thread);
        if (thread->gpu >= SW_RUN_GPUS)
            return refuse(diag, "the test has more than %d GPUs", SW_RUN_GPUS);
        if (is_host && !thread->agent.grid) {
            out->host_roles |= (uint32_t)(t != out->submitter) << t;
            continue;
        }
        sw_planned_grid *grid = &out->grids[thread->agent.grid ? thread->agent.grid + 1 : thread->gpu];
        has->kernels += !is_host && !grid->roles;
        has->has_callback |= is_host;
        *grid = (sw_planned_grid){ grid->roles | 1U << t, (uint8_t)(is_host ? 0 : thread->gpu), is_host };
        out->gpus = thread->gpu > 0 ? 2 : out->gpus;
    }
    return SW_OK;
}

/* Whether the address is all of a cell that has an array to itself. */
static bool is_whole(const sw_test *test, const sw_layout *layout, sw_address address, int cell)
{
    if (layout->cells[cell].space == SW_CELL_CONSTANT) /* which takes no stride */
        return false;
    for (uint32_t c = 0; c < layout->cell_count; c++)
        if (((int)c == cell) != (layout->cells[c].leader == cell))
            return false;
    return address.size == sw_location_bytes(&test->locations[address.base]);
}

static void plan_operands(const sw_test *test, sw_layout *layout, const sw_instruction *at,
                          sw_planned_call *call, test_features *has)
{
    sw_submission *out = &layout->submission;
    call->cell = sw_layout_cell(layout, test, at->address.base, out->submitter);
    call->offset = at->address.offset;
    call->bytes = at->address.size;
    call->element_bytes = at->width / 8;
    call->value = (uint32_t)at->a.constant;
    if (at->order != SW_ORDER_WEAK) {
        out->common_flags |= 1U << call->cell;
        has->waited_on |= (uint32_t)sw_op_is(at->op, SW_READS) << call->cell;
        has->has_stream_memory = true;
        return;
    }
    out->dense_cells |= 1U << call->cell;
    out->call_each_instance |= !is_whole(test, layout, at->address, call->cell);
    if (at->source.base == SW_NONE)
        return;
    call->source = sw_layout_cell(layout, test, at->source.base, out->submitter);
    call->source_offset = at->source.offset;
    out->dense_cells |= 1U << call->source;
    out->call_each_instance |= !is_whole(test, layout, at->source, call->source) ||
                               layout->cells[call->cell].span != layout->cells[call->source].span;
    has->copies_within_host |= test->locations[at->address.base].place == SW_PLACE_MAPPED &&
                               test->locations[at->source.base].place == SW_PLACE_MAPPED;
}

/* The transitive reduction of the order, among the calls that do work. */
static uint32_t find_edges(const sw_submission *out, const sw_call_order *order, int at)
{
    uint32_t edges = 0, implied = 0;
    for (int i = 0; i < at; i++) {
        if (sw_call_does_work(&out->calls[i]) && sw_call_in(order->complete[at], i)) {
            edges |= 1U << i;
            implied |= (uint32_t)order->complete[i];
        }
    }
    return edges & ~implied;
}

static void plan_call(const sw_test *test, sw_layout *layout, sw_call_order *order, const sw_instruction *at,
                      test_features *has)
{
    sw_submission *out = &layout->submission;
    const sw_thread *host = &test->threads[out->submitter];
    int number = sw_call_order_add(order, at, sw_call_is_query(at));
    sw_planned_call *call = &out->calls[out->call_count++];
    *call = (sw_planned_call){ .op = at->op,
                               .flags = at->flags,
                               .stream = at->stream,
                               .event = at->event,
                               .grid = at->grid == SW_NONE ? SW_NONE : at->grid + 1,
                               .cell = SW_NONE,
                               .source = SW_NONE,
                               .continues = !sw_call_is_query(at) && at + 1 < host->code + host->code_count &&
                                            sw_op_is(at[1].op, SW_IS_API) };
    if (at->address.base != SW_NONE)
        plan_operands(test, layout, at, call, has);
    /* Host threads cannot wait for a primary, or be started by one. They overlap it only if nothing asks for
     * that. */
    if (layout->backend == SW_CPU &&
        (order->primary[number] == SW_NONE || has->has_grid_wait || out->triggers_once))
        call->flags &= ~(unsigned)SW_FLAG_PROGRAMMATIC;
    has->has_programmatic_launch |= call->flags & SW_FLAG_PROGRAMMATIC;
    call->edges = find_edges(out, order, number);
    if (order->primary[number] != SW_NONE && !(call->flags & SW_FLAG_PROGRAMMATIC))
        call->edges |= 1U << order->primary[number];
    for (int i = 0; i < number; i++)
        call->is_matched |= out->calls[i].op == SW_OP_EVENT_RECORD && out->calls[i].event == at->event;
    if (at->stream != SW_NONE) {
        out->streams |= 1U << at->stream;
        out->stream_kinds[at->stream] = (uint8_t)test->streams[at->stream].kind;
        out->stream_gpus[at->stream] = (uint8_t)sw_stream_gpu(test, at->stream);
        has->has_blocking_stream |= test->streams[at->stream].kind != SW_STREAM_NON_BLOCKING;
    }
    if (at->op == SW_OP_EVENT_RECORD)
        out->event_gpus[at->event] = out->stream_gpus[at->stream];
    has->has_event_wait |= at->op == SW_OP_EVENT_WAIT;
    if (sw_op_is(at->op, SW_ENQUEUES)) {
        out->first_task = out->first_task == SW_NONE ? number : out->first_task;
        out->last_task = number;
    }
}

static sw_status plan_calls(const sw_test *test, sw_layout *layout, test_features *has, sw_diag *diag)
{
    sw_submission *out = &layout->submission;
    const sw_thread *host = &test->threads[out->submitter];
    sw_call_order order = { .test = test };
    out->only_calls = true;
    out->registers = (uint32_t)host->register_count;
    EACH_INSTRUCTION(at, host)
    {
        out->only_calls &= sw_op_is(at->op, SW_IS_API) && !sw_call_is_query(at);
        if (!sw_op_is(at->op, SW_IS_API))
            continue;
        if (out->call_count == SW_RUN_CALLS)
            return refuse(diag, "the test makes more than %d calls of the driver", SW_RUN_CALLS);
        if (sw_op_is(at->op, SW_ENQUEUES) && sw_is_jumped_over(host, (int)(at - host->code)))
            return refuse(diag,
                          "a branch decides whether a task is submitted, and all instances share each task");
        plan_call(test, layout, &order, at, has);
    }
    out->only_calls &= !host->register_count;
    for (int c = 0; c < test->column_count; c++)
        has->written_by_threads |=
            layout->column_cell[c] == SW_NO_CELL ? 0 : out->common_flags & 1U << layout->column_cell[c];
    out->call_each_instance |= (out->common_flags & (has->written_by_threads | out->dense_cells)) != 0;
    out->waits_on_memory = has->waited_on;
    if (out->call_each_instance)
        out->common_flags = 0;
    return SW_OK;
}

/* A block signals at the first trigger of any of its threads, which must not come before another instance's
 * fence. */
static sw_status plan_triggers(const sw_test *test, sw_submission *out, sw_diag *diag)
{
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        bool has_fenced = false, may_diverge = false;
        EACH_INSTRUCTION(at, thread)
        {
            has_fenced |= sw_op_is(at->op, SW_IS_MEMORY_FENCE);
            may_diverge |= sw_op_is(at->op, SW_BRANCHES | SW_RETRIES);
            if (at->op != SW_OP_GRID_TRIGGER || !has_fenced)
                continue;
            if (may_diverge)
                return refuse(diag, "a fence and a branch precede launch_dependents, which a block signals "
                                    "for all its instances at once");
            out->triggers_once = true;
        }
    }
    return SW_OK;
}

static sw_status check_for_hip(const sw_submission *submission, const test_features *has, sw_diag *diag)
{
    if (has->has_programmatic_launch)
        return refuse(diag, "the test has a programmatic launch, which HIP lacks");
    if (has->has_stream_memory)
        return refuse(diag,
                      "HIP's stream memory operations need signal memory, which no test's location is in");
    if (submission->gpus > 1 && has->syncs_on_gpu)
        return refuse(diag, "HIP's device memory is coherent between two GPUs only at kernel boundaries");
    return SW_OK;
}

/* Nothing can bound a stream's wait, so whatever satisfies it must be certain to run. */
static sw_status check_waits(const sw_layout *layout, const test_features *has, sw_diag *diag)
{
    if ((layout->loops && has->waited_on & has->written_by_threads) ||
        (has->waited_on && layout->stops_at_timeout && !layout->submission.only_calls))
        return refuse(diag, "a stream waits for a thread that may time out, and a stream's wait cannot");
    if (has->waited_on && (has->copies_within_host || has->places & 1U << SW_PLACE_MANAGED))
        return refuse(
            diag,
            "a stream's wait may hold up the host, in a call on managed memory or a copy within host memory");
    return SW_OK;
}

/* A graph stands for all the tasks at once. It knows no legacy stream, and may run a wait before its write.
 */
static unsigned graph_variants(const sw_layout *layout, const test_features *has)
{
    const sw_submission *in = &layout->submission;
    unsigned variants = 1U << SW_VARIANT_CAPTURED_GRAPH | 1U << SW_VARIANT_EXPLICIT_GRAPH;
    bool does_work = false;
    for (int i = in->first_task; i != SW_NONE && i <= in->last_task; i++) {
        const sw_planned_call *call = &in->calls[i];
        does_work |= sw_call_does_work(call);
        if (!sw_op_is(call->op, SW_ENQUEUES) || (i < in->last_task && !call->continues))
            return 0;
        /* A node follows only the one before it, and capture may make any edge into this one programmatic. */
        if (call->flags & SW_FLAG_PROGRAMMATIC)
            variants &= i == in->last_task && !has->has_event_wait ? 1U << SW_VARIANT_CAPTURED_GRAPH : 0;
    }
    bool is_barred = in->grids[0].roles || has->has_blocking_stream || has->has_stream_memory ||
                     in->gpus > 1 || (layout->backend == SW_HIP && has->has_callback);
    return does_work && !is_barred ? variants : 0;
}

/* The stream of the last work, if that is not the stream of the first. */
static int choose_second_process_stream(const sw_submission *in)
{
    int first = SW_NONE, last = SW_NONE;
    for (const sw_planned_call *call = in->calls; call < in->calls + in->call_count; call++) {
        last = sw_call_does_work(call) ? call->stream : last;
        first = first == SW_NONE ? last : first;
    }
    return last == first || last == in->calls[in->first_task].stream ? SW_NONE : last;
}

static unsigned find_variants(const sw_layout *layout, const test_features *has)
{
    const sw_submission *in = &layout->submission;
    unsigned variants = 1U << SW_VARIANT_STREAMS | graph_variants(layout, has);
    if (layout->backend == SW_CPU || in->gpus > 1)
        return variants;
    bool moves = !has->has_fixed_addresses, is_cuda = layout->backend == SW_CUDA;
    bool in_global = moves && has->places & 1U << SW_PLACE_GLOBAL,
         in_mapped = moves && has->places & 1U << SW_PLACE_MAPPED;
    bool in_managed = has->places & 1U << SW_PLACE_MANAGED, in_device_only = !in_mapped && !in_managed;
    /* Between memory synchronisation domains, only system scope orders. The host's caches do not order
     * write-combined memory. Two processes take turns on the device, so neither can wait for the other. */
    const bool suits[SW_VARIANT_COUNT] = {
        [SW_VARIANT_PRIORITIES] =
            in->streams & (in->streams - 1) && !in->waits_on_memory && !has->has_blocking_stream,
        [SW_VARIANT_SYNC_DOMAINS] = is_cuda && has->kernels > 1 && !has->syncs_below_system,
        [SW_VARIANT_STREAM_ORDERED_MEMORY] = in_global,
        [SW_VARIANT_VIRTUAL_MEMORY] = in_global && is_cuda,
        [SW_VARIANT_WRITE_COMBINED_MEMORY] = in_mapped && !has->syncs_on_host && !has->has_atomic,
        [SW_VARIANT_REGISTERED_MEMORY] = in_mapped,
        [SW_VARIANT_PREFETCH_TO_DEVICE] = in_managed,
        [SW_VARIANT_PREFETCH_TO_HOST] = in_managed,
        [SW_VARIANT_SECOND_PROCESS] = moves && in_device_only && !in->grids[0].roles &&
                                      in->second_process_stream != SW_NONE && !layout->host_roles &&
                                      !layout->loops && !has->has_blocking_stream &&
                                      !has->has_stream_memory && !has->syncs_on_gpu,
    };
    for (unsigned v = 0; v < SW_VARIANT_COUNT; v++)
        variants |= (unsigned)suits[v] << v;
    return variants;
}

sw_status sw_submission_lay_out(const sw_test *test, sw_layout *layout, sw_diag *diag)
{
    sw_submission *out = &layout->submission;
    test_features has = { 0 };
    *out = (sw_submission){ .gpus = 1,
                            .first_task = SW_NONE,
                            .last_task = SW_NONE,
                            .submitter = sw_test_submitter(test),
                            .second_process_stream = SW_NONE };
    SW_TRY(group_roles(test, out, &has, diag));
    out->is_used = out->submitter != SW_NONE || out->gpus > 1;
    if (!out->is_used)
        return SW_OK;
    study_threads(test, layout, &has);
    has.has_fixed_addresses |= layout->uses_texture || layout->constant_bytes;
    SW_TRY(plan_triggers(test, out, diag));
    if (out->submitter != SW_NONE)
        SW_TRY(plan_calls(test, layout, &has, diag));
    SW_TRY(layout->backend == SW_HIP ? check_for_hip(out, &has, diag) : check_waits(layout, &has, diag));
    if (out->gpus > 1 && has.has_fixed_addresses)
        return refuse(diag, "aliases, textures, constants and tensor maps belong to one GPU");
    layout->host_roles -= out->only_calls;
    out->needs_peer_atomics = out->gpus > 1 && has.has_atomic;
    out->second_process_stream = choose_second_process_stream(out);
    out->variants = find_variants(layout, &has);
    return SW_OK;
}
