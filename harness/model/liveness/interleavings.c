#include "model/liveness/interleavings.h"

#include "ir/barriers.h"
#include "model/enumerate/instruction_events.h"

#include <stdlib.h>

/* These keep a graph within about 60 MB. */
enum { MAX_STATE_VALUES = 1 << 22, MAX_STATES = 1 << 18, MAX_TRANSITIONS = 1 << 20 };

typedef struct {
    sw_interleavings *graph;
    sw_diag *diag;
    uint32_t from;
    sw_value *now, *next;
    bool learned; /* a loose cell gained a value */
} explorer;

/* Whether it is at most one event on a whole scalar, or a barrier that its threads just meet at. */
static bool is_plain(const sw_program *program, int t, const sw_instruction *at)
{
    const sw_test *test = program->test;
    sw_op op = at->op;
    if (at->vector || at->type ||
        sw_op_is(op, SW_IS_MBARRIER | SW_IS_ASYNC | SW_IS_API | SW_EXITS | SW_USES_TENSORMAP) ||
        at->mbarrier.base != SW_NONE)
        return false;
    if (sw_op_is_barrier(op))
        return sw_op_is(op, SW_ARRIVES) && sw_op_is(op, SW_WAITS) && at->a.reg == SW_NONE &&
               !sw_barrier_count_matters(test, t, at);
    const sw_location *location = at->address.base == SW_NONE ? NULL : &test->locations[at->address.base];
    return !location ||
           (at->proxy == SW_PROXY_GENERIC && !(at->flags & SW_FLAG_NON_COHERENT) &&
            location->alias_of == SW_NONE && !location->length && !program->cells.is_cut[at->address.base]);
}

/* What a plain instruction does to concrete values. */
typedef struct {
    bool waits; /* a semaphore or lock did not let it through: nothing happened */
    bool jumps, writes;
    sw_value stored;
} step_result;

/* Run it on `registers`. `loaded` is what it reads, if it reads. */
static step_result run_instruction(const sw_instruction *at, sw_value *registers, sw_value loaded)
{
    sw_op op = at->op;
    sw_value a = at->a.reg == SW_NONE ? at->a.constant : registers[at->a.reg];
    sw_value b = at->b.reg == SW_NONE ? at->b.constant : registers[at->b.reg];
    if (at->result != SW_NONE)
        registers[at->result] = !sw_op_is(op, SW_COMPUTES)  ? loaded
                                : sw_op_is(op, SW_COMPARES) ? sw_branch_taken(at, a, b)
                                                            : sw_alu_apply(at, a, b);
    step_result result = { .jumps = sw_op_is(op, SW_BRANCHES) && sw_branch_taken(at, a, b),
                           .writes = sw_op_is(op, SW_WRITES) };
    if (sw_op_is(op, SW_RETRIES))
        result.waits = sw_op_is(op, SW_IS_LOCK) ? loaded != 0 : loaded <= 0;
    if (sw_op_is(op, SW_IS_SEMAPHORE))
        a = (sw_value)((uint64_t)loaded + (sw_op_is(op, SW_RETRIES) ? UINT64_MAX : 1));
    else if (sw_op_is(op, SW_IS_LOCK))
        a = sw_op_is(op, SW_RETRIES);
    if (op == SW_OP_CAS) {
        result.writes = loaded == sw_value_wrap(a, at->width);
        a = b;
    }
    result.writes &= !result.waits;
    result.stored = result.writes ? sw_alu_apply(at, loaded, a) : 0;
    return result;
}

static int find_cell(const sw_interleavings *graph, int id)
{
    for (int c = 0; c < graph->cell_count; c++)
        if (graph->cells[c].id == id)
            return c;
    return SW_NONE;
}

static sw_interleaving_cell describe_cell(const sw_program *program, const sw_event *access)
{
    bool is_shared = false, is_written = false;
    for (int i = 0; i < program->access_count; i++)
        if (program->accesses[i].cell == access->cell) {
            is_shared |= program->accesses[i].thread != access->thread;
            is_written |= program->accesses[i].writes;
        }
    return (sw_interleaving_cell){ .id = access->cell,
                                   .is_private = !is_shared || !is_written,
                                   .may_race = sw_cell_may_race(program, access->cell),
                                   .values = { program->test->locations[sw_cell_root(access->cell)].initial },
                                   .value_count = 1 };
}

sw_status sw_interleavings_open(sw_interleavings *graph, sw_program *program, sw_diag *diag)
{
    const sw_test *test = program->test;
    *graph = (sw_interleavings){ .program = program };
    for (int t = 0; t < test->thread_count; t++) {

        for (int pc = 0; pc < test->threads[t].code_count; pc++)
            if (!is_plain(program, t, &test->threads[t].code[pc]))
                return sw_fail(diag, SW_ERR_UNSUPPORTED,
                               "the test has more than accesses and plain barriers");
    }
    for (int i = 0; i < test->location_count; i++)
        if (test->locations[i].length)
            return sw_fail(diag, SW_ERR_UNSUPPORTED, "the test has an array");
    for (int i = 0; i < program->access_count; i++) {
        if (find_cell(graph, program->accesses[i].cell) != SW_NONE)
            continue;
        if (graph->cell_count == SW_MAX_CELLS)
            return sw_fail_work(diag);
        graph->cells[graph->cell_count++] = describe_cell(program, &program->accesses[i]);
    }
    return SW_OK;
}

void sw_interleavings_close(sw_interleavings *graph)
{
    sw_state_set_close(&graph->states);
    free(graph->transitions);
    graph->transitions = NULL;
    graph->transition_count = graph->transition_capacity = 0;
}

static bool is_loose(const sw_interleavings *graph, int cell)
{
    return cell != SW_NONE && (graph->loose >> cell & 1);
}

static int pc_in(const sw_interleavings *graph, const sw_value *state, int t)
{
    int pc = (int)state[graph->thread_at[t]];
    return pc < graph->program->test->threads[t].code_count ? pc : SW_NONE;
}

int sw_interleavings_pc(const sw_interleavings *graph, size_t state, int thread)
{
    return pc_in(graph, sw_state_set_at(&graph->states, state), thread);
}

/* The barrier that the thread stands at. Its instruction is NULL if it stands at none. */
static sw_event barrier_at(const sw_interleavings *graph, const sw_value *state, int t)
{
    int pc = pc_in(graph, state, t);
    const sw_instruction *instruction = pc == SW_NONE ? NULL : &graph->program->test->threads[t].code[pc];
    if (!instruction || !sw_op_is_barrier(instruction->op))
        return (sw_event){ 0 };
    return (sw_event){ .instruction = instruction, .thread = t, .number = (int)instruction->a.constant };
}

/* The threads that pass the barrier together, or 0 if one has yet to come. */
static unsigned passers(const sw_interleavings *graph, const sw_value *state, const sw_event *barrier)
{
    unsigned threads =
        sw_barrier_participants(graph->program->test, barrier->thread, barrier->instruction, barrier->number);
    SW_EACH(t, threads) {
        sw_event other = barrier_at(graph, state, t);
        if (!other.instruction || !sw_same_barrier(graph->program->test, barrier, &other))
            return 0;
    }
    return threads;
}

bool sw_interleavings_blocked(const sw_interleavings *graph, size_t state, int thread)
{
    const sw_value *values = sw_state_set_at(&graph->states, state);
    sw_event barrier = barrier_at(graph, values, thread);
    return barrier.instruction && !passers(graph, values, &barrier);
}

unsigned sw_interleavings_last_values(const sw_interleavings *graph, size_t state, int cell)
{
    const sw_value *written = sw_state_set_at(&graph->states, state) + graph->cell_at[cell];
    unsigned values = 0;
    for (int t = 0; t < graph->program->test->thread_count; t++)
        values |= written[t] == SW_NONE ? 0 : 1U << written[t];
    return values ? values : 1;
}

/* Move on from `pc` to the next instruction that another thread could notice, or loop head, and forget the
 * registers that no longer matter. */
static void run_on(const sw_interleavings *graph, sw_value *state, int t, int pc)
{
    const sw_thread *thread = &graph->program->test->threads[t];
    const sw_thread_paths *flow = &graph->program->threads[t];
    sw_value *registers = state + graph->thread_at[t] + 1;
    for (bool went_back = false; pc < thread->code_count && !went_back;) {
        const sw_instruction *instruction = &thread->code[pc];
        if (instruction->address.base != SW_NONE || sw_op_is_barrier(instruction->op))
            break;
        int next = run_instruction(instruction, registers, 0).jumps ? flow->target[pc] : pc + 1;
        went_back = next < pc;
        pc = next;
    }
    state[graph->thread_at[t]] = pc;
    for (int r = 0; r < thread->register_count; r++)
        registers[r] = flow->live[pc] >> r & 1 ? registers[r] : 0;
}

static sw_status add_turn(explorer *e, sw_transition turn)
{
    sw_interleavings *graph = e->graph;
    sw_state_set *states = &graph->states;
    graph->program->work -= 200 + 4 * (int64_t)states->width;
    if (graph->program->work < 0 || graph->transition_count == MAX_TRANSITIONS ||
        states->count + 1 >= MAX_STATES || states->count * states->width > MAX_STATE_VALUES)
        return sw_fail_work(e->diag);
    if (graph->transition_count == graph->transition_capacity) {
        size_t capacity = graph->transition_capacity ? 2 * graph->transition_capacity : 64;
        sw_transition *transitions = realloc(graph->transitions, capacity * sizeof *transitions);
        if (!transitions)
            return sw_fail_nomem(e->diag);
        graph->transitions = transitions;
        graph->transition_capacity = capacity;
    }
    int to = sw_state_set_add(states, e->next);
    if (to == SW_NONE)
        return sw_fail_nomem(e->diag);
    turn.from = e->from;
    turn.to = (uint32_t)to;
    graph->transitions[graph->transition_count++] = turn;
    return SW_OK;
}

static sw_transition start_turn(explorer *e, unsigned threads)
{
    memcpy(e->next, e->now, e->graph->states.width * sizeof *e->next);
    return (sw_transition){ .threads = (uint16_t)threads,
                            .pc = (int16_t)pc_in(e->graph, e->now, sw_first(threads)),
                            .cell = SW_NONE,
                            .read = SW_NONE,
                            .written = SW_NONE };
}

/* The index of a value among those of a cell, which learns it if need be. SW_NONE if it has too many. */
static int learn(explorer *e, sw_interleaving_cell *cell, sw_value value)
{
    for (int v = 0; v < cell->value_count; v++)
        if (cell->values[v] == value)
            return v;
    if (cell->value_count == SW_MAX_CELL_VALUES)
        return SW_NONE;
    e->learned = true;
    cell->values[cell->value_count] = value;
    return cell->value_count++;
}

/* `read` is which value of a loose cell the access reads, if it does. */
static sw_status take_access(explorer *e, int t, int cell, int read)
{
    sw_interleavings *graph = e->graph;
    sw_transition turn = start_turn(e, 1U << t);
    sw_value *memory = e->next + graph->cell_at[cell];
    step_result effect =
        run_instruction(&graph->program->test->threads[t].code[turn.pc], e->next + graph->thread_at[t] + 1,
                        read == SW_NONE ? *memory : graph->cells[cell].values[read]);
    if (is_loose(graph, cell)) {
        turn.cell = (int8_t)cell;
        turn.read = (int8_t)read;
        if (effect.writes) {
            memory[t] = learn(e, &graph->cells[cell], effect.stored);
            turn.written = (int8_t)memory[t];
            if (turn.written == SW_NONE)
                return sw_fail_work(e->diag);
        }
    } else if (effect.writes) {
        *memory = effect.stored;
    }
    if (!effect.waits)
        run_on(graph, e->next, t, turn.pc + 1);
    return add_turn(e, turn);
}

static sw_status take_turns(explorer *e, int t)
{
    sw_interleavings *graph = e->graph;
    const sw_test *test = graph->program->test;
    int pc = pc_in(graph, e->now, t);
    if (pc == SW_NONE)
        return SW_OK;
    sw_event event;
    sw_instruction_events(graph->program, t, &test->threads[t].code[pc], &(sw_operand_offsets){ 0 }, &event,
                          1);
    if (event.cell != SW_NONE) {
        int cell = find_cell(graph, event.cell);
        if (!is_loose(graph, cell) || !event.reads)
            return take_access(e, t, cell, SW_NONE);
        for (int read = 0; read < graph->cells[cell].value_count; read++)
            SW_TRY(take_access(e, t, cell, read));
        return SW_OK;
    }
    sw_event barrier = barrier_at(graph, e->now, t);
    unsigned threads = barrier.instruction ? passers(graph, e->now, &barrier) : 1U << t;
    if (!threads || sw_first(threads) != t)
        return SW_OK;
    sw_transition turn = start_turn(e, threads);
    SW_EACH(u, threads)
        run_on(graph, e->next, u, pc_in(graph, e->now, u) + (barrier.instruction != NULL));
    return add_turn(e, turn);
}

static void write_start(const sw_interleavings *graph, sw_value *state)
{
    const sw_test *test = graph->program->test;
    for (int t = 0; t < test->thread_count; t++) {
        for (int r = 0; r < test->threads[t].register_count; r++)
            state[graph->thread_at[t] + 1 + (size_t)r] = test->threads[t].registers[r].initial;
        run_on(graph, state, t, 0);
    }
    for (int c = 0; c < graph->cell_count; c++) {
        state[graph->cell_at[c]] = graph->cells[c].values[0];
        for (int t = 0; is_loose(graph, c) && t < test->thread_count; t++)
            state[graph->cell_at[c] + (size_t)t] = SW_NONE;
    }
}

static sw_status explore_once(explorer *e)
{
    sw_interleavings *graph = e->graph;
    sw_interleavings_close(graph);
    write_start(graph, e->now);
    if (sw_state_set_add(&graph->states, e->now) == SW_NONE)
        return sw_fail_nomem(e->diag);
    for (e->from = 0; e->from < graph->states.count; e->from++) {
        memcpy(e->now, sw_state_set_at(&graph->states, e->from), graph->states.width * sizeof *e->now);
        for (int t = 0; t < graph->program->test->thread_count; t++)
            SW_TRY(take_turns(e, t));
    }
    return SW_OK;
}

sw_status sw_interleavings_explore(sw_interleavings *graph, uint64_t loose, sw_diag *diag)
{
    const sw_test *test = graph->program->test;
    size_t width = 0;
    graph->loose = loose;
    for (int t = 0; t < test->thread_count; t++) {
        graph->thread_at[t] = width;
        width += 1 + (size_t)test->threads[t].register_count;
    }
    for (int c = 0; c < graph->cell_count; c++) {
        graph->cell_at[c] = width;
        width += is_loose(graph, c) ? (size_t)test->thread_count : 1;
    }
    graph->states.width = width;
    sw_value *rows = sw_arena_alloc(&graph->program->arena, 2 * width, sizeof *rows);
    if (!rows)
        return sw_fail_nomem(diag);
    for (explorer e = { graph, diag, 0, rows, rows + width, true }; e.learned;) {
        e.learned = false;
        SW_TRY(explore_once(&e));
    }
    return SW_OK;
}

/* Fill in the columns from `column` on, in each way that the state permits. */
static sw_status add_results(const sw_interleavings *graph, size_t state, sw_value *row, int column,
                             sw_state_set *results, sw_diag *diag)
{
    const sw_test *test = graph->program->test;
    const sw_value *values = sw_state_set_at(&graph->states, state);
    if ((graph->program->work -= 20) < 0)
        return sw_fail_work(diag);
    if (column == test->column_count)
        return !test->filter || sw_prop_holds(test->filter, row) ? sw_states_add(results, row, diag) : SW_OK;
    const sw_column *shown = &test->columns[column];
    int root = shown->thread == SW_NONE ? sw_location_root(test, shown->index) : SW_NONE, cell = SW_NONE;
    for (int c = 0; c < graph->cell_count; c++)
        cell = sw_cell_root(graph->cells[c].id) == root ? c : cell;
    if (is_loose(graph, cell)) {
        SW_EACH(v, sw_interleavings_last_values(graph, state, cell)) {
            row[column] = graph->cells[cell].values[v];
            SW_TRY(add_results(graph, state, row, column + 1, results, diag));
        }
        return SW_OK;
    }
    if (root == SW_NONE)
        row[column] = values[graph->thread_at[shown->thread] + 1 + (size_t)shown->index];
    else
        row[column] = cell == SW_NONE ? test->locations[root].initial : values[graph->cell_at[cell]];
    return add_results(graph, state, row, column + 1, results, diag);
}

sw_status sw_interleavings_results(const sw_interleavings *graph, sw_state_set *results, bool *ends,
                                   sw_diag *diag)
{
    sw_value row[SW_MAX_COLUMNS] = { 0 };
    for (size_t state = 0; state < graph->states.count; state++) {
        bool is_final = true;
        for (int t = 0; t < graph->program->test->thread_count; t++)
            is_final &= sw_interleavings_pc(graph, state, t) == SW_NONE;
        *ends |= is_final;
        if (is_final)
            SW_TRY(add_results(graph, state, row, 0, results, diag));
    }
    return SW_OK;
}
