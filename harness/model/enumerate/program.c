#include "model/enumerate/program.h"

#include "ir/barriers.h"
#include "ir/streams.h"
#include "model/axioms/axioms.h"
#include "model/enumerate/instruction_events.h"

/* A computation whose result nobody needs keeps nothing alive, so a counter that only feeds itself is dead.
 */
static uint64_t live_before(const sw_instruction *instruction, uint64_t after)
{
    uint64_t results = sw_registers_written(instruction);
    if (sw_op_is(instruction->op, SW_COMPUTES) && !(after & results))
        return after;
    return (after & ~results) | sw_registers_read(instruction);
}

void sw_program_find_live(sw_program *program, int t, bool for_results)
{
    const sw_test *test = program->test;
    sw_thread_paths *flow = &program->threads[t];
    const sw_thread *thread = &test->threads[t];
    memset(flow->live, 0, ((size_t)thread->code_count + 1) * sizeof *flow->live);
    for (int c = 0; for_results && c < test->column_count; c++)
        if (test->columns[c].thread == t)
            flow->live[thread->code_count] |= (uint64_t)1 << test->columns[c].index;
    for (bool changed = true; changed;) {
        changed = false;
        for (int pc = thread->code_count - 1; pc >= 0; pc--) {
            const sw_instruction *instruction = &thread->code[pc];
            bool branches = sw_op_is(instruction->op, SW_BRANCHES);
            uint64_t after = branches ? flow->live[flow->target[pc]] : 0;
            if (!branches || instruction->compare != SW_CMP_ALWAYS)
                after |= flow->live[sw_op_is(instruction->op, SW_EXITS) ? thread->code_count : pc + 1];
            uint64_t before = live_before(instruction, after);
            changed |= before != flow->live[pc];
            flow->live[pc] = before;
        }
    }
}

static void find_loops(const sw_thread *thread, sw_thread_paths *flow)
{
    for (int pc = 0; pc < thread->code_count; pc++) {
        const sw_instruction *instruction = &thread->code[pc];
        flow->waits[pc] = sw_op_is(instruction->op, SW_RETRIES) || instruction->op == SW_OP_STREAM_WAIT;
        if (!sw_op_is(instruction->op, SW_BRANCHES))
            continue;
        int to = sw_label_position(thread, instruction->label);
        flow->target[pc] = to;
        if (to < pc)
            flow->is_head[to] = flow->has_loops = true;
    }
}

static bool open_thread(sw_program *program, int t)
{
    const sw_thread *thread = &program->test->threads[t];
    sw_thread_paths *flow = &program->threads[t];
    size_t size = (size_t)thread->code_count + 1;
    flow->target = sw_arena_alloc(&program->arena, size, sizeof(int));
    flow->is_head = sw_arena_alloc(&program->arena, size, sizeof(bool));
    flow->waits = sw_arena_alloc(&program->arena, size, sizeof(bool));
    flow->ends_loop = sw_arena_alloc(&program->arena, size, sizeof(bool));
    flow->live = sw_arena_alloc(&program->arena, size, sizeof(uint64_t));
    if (!flow->target || !flow->is_head || !flow->waits || !flow->ends_loop || !flow->live)
        return false;
    find_loops(thread, flow);
    if (flow->has_loops)
        sw_program_find_live(program, t, true);
    program->has_loops |= flow->has_loops;
    return true;
}

/* Append the instruction's accesses for every offset of one address. With no room, only count them. */
static void list_accesses(sw_program *program, int t, const sw_instruction *instruction, int which, int room)
{
    const sw_address *const addresses[] = { &instruction->address, &instruction->source,
                                            &instruction->mbarrier };
    uint64_t tensors = instruction->op == SW_OP_TENSOR_COPY ? sw_tensor_arrays(program->test) : 1;
    sw_operand_offsets offsets = { instruction->address.offset, instruction->source.offset,
                                   instruction->mbarrier.offset, 0 };
    uint32_t *chosen = which == 0 ? &offsets.address : which == 1 ? &offsets.source : &offsets.mbarrier;
    sw_offset_range range = sw_address_range(program->test, instruction, addresses[which]);
    for (*chosen = range.first; *chosen <= range.last && program->access_count <= SW_MAX_ACCESSES;
         *chosen += range.step) {
        SW_EACH(tensor, tensors) {
            sw_event events[SW_MAX_EVENTS];
            offsets.tensor = tensor;
            int count = sw_instruction_events(program, t, instruction, &offsets, events, SW_MAX_EVENTS);
            for (int e = 0; e < count && e < SW_MAX_EVENTS; e++) {
                if (events[e].cell != SW_NONE && program->access_count < room)
                    program->accesses[program->access_count] = events[e];
                program->access_count += events[e].cell != SW_NONE;
            }
        }
    }
}

static void list_all_accesses(sw_program *program, int room)
{
    const sw_test *test = program->test;
    program->access_count = 0;
    for (int t = 0; t < test->thread_count; t++) {
        for (const sw_instruction *at = test->threads[t].code;
             at < test->threads[t].code + test->threads[t].code_count; at++) {
            if (at->address.base != SW_NONE || at->mbarrier.base != SW_NONE)
                list_accesses(program, t, at, 0, room);
            if (at->source.index != SW_NONE)
                list_accesses(program, t, at, 1, room);
            if (at->mbarrier.index != SW_NONE)
                list_accesses(program, t, at, 2, room);
        }
    }
}

static sw_status find_accesses(sw_program *program, sw_diag *diag)
{
    int room = 0; /* enough unless an instruction has several events */
    for (int t = 0; t < program->test->thread_count; t++)
        room += program->test->threads[t].code_count;
    for (;; room = program->access_count) {
        program->accesses = sw_arena_alloc(&program->arena, (size_t)room, sizeof(sw_event));
        if (!program->accesses)
            return sw_fail_nomem(diag);
        list_all_accesses(program, room);
        if (program->access_count <= room)
            return SW_OK;
        if (program->access_count > SW_MAX_ACCESSES)
            return sw_fail(diag, SW_ERR_LIMIT,
                           "the instructions could touch more than %d parts of memory in all, which is the "
                           "model's limit: use smaller arrays",
                           SW_MAX_ACCESSES);
    }
}

static sw_status find_shown_cells(sw_program *program, sw_diag *diag)
{
    const sw_test *test = program->test;
    sw_shown_cell shown[SW_MAX_SHOWN_CELLS] = { 0 };
    int count = 0;
    for (int c = 0; c < test->column_count; c++) {
        if (test->columns[c].thread != SW_NONE)
            continue;
        int root = sw_location_root(test, test->columns[c].index), last = 0;
        uint32_t size = test->locations[root].width / 8, start = test->columns[c].element * size;
        for (uint32_t offset = start, end; offset < start + size; offset = end) {
            end = sw_cell_end(&program->cells, test, root, offset);
            int at = 0;
            while (at < count && shown[at].cell != sw_cell_make(root, offset, 0))
                at++;
            if (at == SW_MAX_SHOWN_CELLS)
                return sw_fail(diag, SW_ERR_LIMIT,
                               "the final state has more than %d parts, which is the model's limit", at);
            if (at == count)
                shown[count++] = (sw_shown_cell){ sw_cell_make(root, offset, 0), end - offset, 0 };
            last = at > last ? at : last;
        }
        shown[last].completes |= (uint64_t)1 << c;
    }
    program->shown = sw_arena_copy(&program->arena, shown, (size_t)count, sizeof *shown);
    program->shown_count = count;
    return program->shown ? SW_OK : sw_fail_nomem(diag);
}

sw_status sw_program_open(sw_program *program, const sw_model *model, const sw_test *test,
                          sw_forward_progress progress, sw_diag *diag)
{
    *program = (sw_program){ .model = model,
                             .test = test,
                             .progress = progress,
                             .has_waits = sw_test_uses(test, SW_ARRIVES | SW_WAITS | SW_IS_ASYNC | SW_IS_API),
                             .submitter = sw_test_submitter(test) };
    for (int t = 0; t < test->thread_count; t++)
        if (!open_thread(program, t))
            return sw_fail_nomem(diag);
    SW_TRY(sw_cells_find(&program->arena, test, &program->cells, diag));
    SW_TRY(find_accesses(program, diag));
    SW_TRY(find_shown_cells(program, diag));
    return model->admit ? model->admit(program, diag) : SW_OK;
}

void sw_program_close(sw_program *program)
{
    sw_arena_close(&program->arena);
}

bool sw_access_may_race(const sw_program *program, const sw_event *access)
{
    if (!program->model->has_races || access->cell == SW_NONE)
        return false;
    for (int i = 0; i < program->access_count; i++) {
        const sw_event *other = &program->accesses[i];
        if (other->cell == access->cell && (other->writes || access->writes) &&
            !sw_morally_strong(program->test, access, other))
            return true;
    }
    return false;
}

bool sw_cell_may_race(const sw_program *program, int cell)
{
    for (int i = 0; i < program->access_count; i++)
        if ((cell == SW_NONE || program->accesses[i].cell == cell) &&
            sw_access_may_race(program, &program->accesses[i]))
            return true;
    return false;
}

bool sw_writes_alone(const sw_program *program, const sw_event *write)
{
    for (int i = 0; i < program->access_count; i++) {
        const sw_event *other = &program->accesses[i];
        if (other->writes && other->cell == write->cell &&
            (other->thread != write->thread || !sw_morally_strong(program->test, write, other)))
            return false;
    }
    return true;
}

bool sw_writes_unobserved(const sw_program *program, const sw_event *write)
{
    if (!program->model->has_races || program->model->races_are_undefined)
        return false; /* coherence order is total there, so every write is ordered with every other */
    for (int i = 0; i < program->access_count; i++) {
        const sw_event *other = &program->accesses[i];
        if (other->cell == write->cell &&
            (other->thread == write->thread) != sw_morally_strong(program->test, write, other))
            return false;
    }
    return true;
}

bool sw_same_barrier(const sw_test *test, const sw_event *a, const sw_event *b)
{
    return sw_same_barrier_group(test, a->thread, a->instruction, b->thread, b->instruction) &&
           a->number == b->number;
}

sw_status sw_fail_work(sw_diag *diag)
{
    return sw_fail(diag, SW_ERR_LIMIT,
                   "too many executions: the model's limit is some hundreds of thousands; use fewer "
                   "threads, or fewer accesses to each location");
}
