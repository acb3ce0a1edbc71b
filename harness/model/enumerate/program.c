#include "model/enumerate/program.h"

#include "model/axioms/axioms.h"

static uint64_t register_bit(int index)
{
    return index == SW_NONE ? 0 : (uint64_t)1 << index;
}

/* A computation whose result nobody needs keeps nothing alive, so a counter that only feeds itself is dead.
 */
static uint64_t live_before(const sw_instruction *instruction, uint64_t after)
{
    uint64_t result = register_bit(instruction->result);
    if (sw_op_is(instruction->op, SW_COMPUTES) && !(after & result))
        return after;
    return (after & ~result) | register_bit(instruction->a.reg) | register_bit(instruction->b.reg);
}

void sw_program_find_live(sw_program *program, int t, bool for_results)
{
    const sw_test *test = program->test;
    sw_thread_paths *flow = &program->threads[t];
    const sw_thread *thread = &test->threads[t];
    memset(flow->live, 0, ((size_t)thread->code_count + 1) * sizeof *flow->live);
    for (int c = 0; for_results && c < test->column_count; c++)
        if (test->columns[c].thread == t)
            flow->live[thread->code_count] |= register_bit(test->columns[c].index);
    for (bool changed = true; changed;) {
        changed = false;
        for (int pc = thread->code_count - 1; pc >= 0; pc--) {
            const sw_instruction *instruction = &thread->code[pc];
            bool branches = sw_op_is(instruction->op, SW_BRANCHES);
            uint64_t after = branches ? flow->live[flow->target[pc]] : 0;
            if (!branches || instruction->compare != SW_CMP_ALWAYS)
                after |= flow->live[pc + 1];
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
        flow->waits[pc] = sw_op_is(instruction->op, SW_RETRIES);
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
    flow->live = sw_arena_alloc(&program->arena, size, sizeof(uint64_t));
    if (!flow->target || !flow->is_head || !flow->waits || !flow->live)
        return false;
    find_loops(thread, flow);
    if (flow->has_loops)
        sw_program_find_live(program, t, true);
    program->has_loops |= flow->has_loops;
    return true;
}

static void list_accesses(sw_program *program, int t)
{
    const sw_thread *thread = &program->test->threads[t];
    for (int pc = 0; pc < thread->code_count; pc++) {
        sw_op op = thread->code[pc].op;
        sw_event event = sw_event_make(program->model, program->test, t, &thread->code[pc]);
        program->has_waits |= sw_op_is(op, SW_ARRIVES | SW_IS_ASYNC);
        if (sw_op_is(op, SW_IS_ASYNC))
            program->accesses[program->access_count++] = sw_event_copy_source(program->test, &event);
        if (event.cell != SW_NONE)
            program->accesses[program->access_count++] = event;
    }
}

sw_status sw_program_open(sw_program *program, const sw_model *model, const sw_test *test, sw_diag *diag)
{
    *program = (sw_program){ .model = model, .test = test };
    size_t accesses = 0;
    for (int t = 0; t < test->thread_count; t++)
        for (int pc = 0; pc < test->threads[t].code_count; pc++)
            accesses += sw_op_is(test->threads[t].code[pc].op, SW_IS_ASYNC) ? 2 : 1;
    program->accesses = sw_arena_alloc(&program->arena, accesses, sizeof(sw_event));
    if (!program->accesses)
        return sw_fail_nomem(diag);
    for (int t = 0; t < test->thread_count; t++) {
        if (!open_thread(program, t))
            return sw_fail_nomem(diag);
        list_accesses(program, t);
    }
    return model->admit ? model->admit(test, diag) : SW_OK;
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

unsigned sw_barrier_threads(const sw_program *program, const sw_event *arrival)
{
    const sw_test *test = program->test;
    unsigned threads = 0;
    for (int t = 0; t < test->thread_count; t++)
        for (int pc = 0; pc < test->threads[t].code_count; pc++) {
            const sw_instruction *instruction = &test->threads[t].code[pc];
            if (!sw_op_is_barrier(instruction->op) || instruction->a.reg != SW_NONE)
                continue;
            sw_event other = { .instruction = instruction,
                               .thread = t,
                               .number = (int)instruction->a.constant };
            if (sw_same_barrier(test, arrival, &other))
                threads |= 1U << t;
        }
    return threads;
}

sw_status sw_fail_work(sw_diag *diag)
{
    return sw_fail(diag, SW_ERR_LIMIT,
                   "too many executions: the model's limit is some hundreds of thousands; use fewer "
                   "threads, or fewer accesses to each location");
}
