/* `sc` against plain interleaving, for tests with branches, loops, semaphores, locks and barriers: the final
 * states, and whether a fair execution can go on for ever. It shares no semantics with the model. */

#include "model/enumerate/state_set.h"
#include "model/testing.h"

enum { THREADS = 3, REGISTERS = 8, LOCATIONS = 4, MOST_STATES = 1500 };

typedef struct {
    sw_value pc[THREADS], registers[THREADS][REGISTERS], memory[LOCATIONS];
} machine;

typedef struct {
    const sw_test *test;
    sw_state_set seen, finals;
    int next[MOST_STATES][THREADS]; /* the state after each thread's step; SW_NONE if it has none */
    bool reaches[MOST_STATES][MOST_STATES];
} oracle;

static const sw_instruction *next_of(const sw_test *test, const machine *m, int t)
{
    return m->pc[t] < test->threads[t].code_count ? &test->threads[t].code[m->pc[t]] : NULL;
}

static bool is_barrier(const sw_instruction *op, sw_value number)
{
    return op && op->op == SW_OP_BAR_SYNC && op->a.constant == number;
}

static bool pass_barrier(const sw_test *test, machine *m, int t, sw_value number)
{
    for (int u = 0; u < test->thread_count; u++) {
        bool names_it = false;
        for (int pc = 0; pc < test->threads[u].code_count; pc++)
            names_it |= test->threads[u].cta == test->threads[t].cta &&
                        is_barrier(&test->threads[u].code[pc], number);
        if (names_it && !is_barrier(next_of(test, m, u), number))
            return false;
        m->pc[u] += names_it;
    }
    return true;
}

static sw_value new_value(const sw_instruction *op, sw_value old, sw_value a)
{
    if (op->op == SW_OP_LOAD)
        return old;
    if (op->op == SW_OP_CAS)
        return old == a ? op->b.constant : old;
    if (op->op == SW_OP_SEM_ACQUIRE)
        return old - 1;
    if (op->op == SW_OP_SEM_RELEASE || op->op == SW_OP_LOCK)
        return old + 1;
    return op->alu == SW_ALU_ADD ? old + a : a;
}

/* False if the thread has ended or is at a barrier that stays shut. A failed attempt is a step. */
static bool step(const sw_test *test, machine *m, int t)
{
    const sw_instruction *op = next_of(test, m, t);
    if (!op || op->op == SW_OP_BAR_SYNC)
        return op && pass_barrier(test, m, t, op->a.constant);
    sw_value a = op->a.reg == SW_NONE ? op->a.constant : m->registers[t][op->a.reg];
    if (op->address.base != SW_NONE) {
        sw_value old = m->memory[op->address.base];
        if ((op->op == SW_OP_SEM_ACQUIRE && old == 0) || (op->op == SW_OP_LOCK && old != 0))
            return true;
        m->memory[op->address.base] = new_value(op, old, a);
        if (op->result != SW_NONE)
            m->registers[t][op->result] = old;
    }
    m->pc[t]++;
    if (op->op == SW_OP_BRANCH && (a == op->b.constant) == (op->compare == SW_CMP_EQ))
        for (int pc = 0; pc < test->threads[t].code_count; pc++)
            if (test->threads[t].code[pc].op == SW_OP_LABEL && test->threads[t].code[pc].label == op->label)
                m->pc[t] = pc;
    return true;
}

static bool has_ended(const sw_test *test, const machine *m)
{
    for (int t = 0; t < test->thread_count; t++)
        if (next_of(test, m, t))
            return false;
    return true;
}

static machine state_at(const oracle *o, size_t number)
{
    machine m;
    memcpy(&m, sw_state_set_at(&o->seen, number), sizeof m);
    return m;
}

static int number_of(oracle *o, const machine *m)
{
    sw_value row[sizeof *m / sizeof(sw_value)];
    memcpy(row, m, sizeof row);
    return sw_state_set_add(&o->seen, row);
}

static bool explore(oracle *o)
{
    number_of(o, &(machine){ .pc = { 0 } });
    for (size_t s = 0; s < o->seen.count; s++) {
        if (s == MOST_STATES)
            return false;
        for (int t = 0; t < THREADS; t++) {
            machine m = state_at(o, s);
            o->next[s][t] = t < o->test->thread_count && step(o->test, &m, t) ? number_of(o, &m) : SW_NONE;
        }
        machine m = state_at(o, s);
        sw_value state[SW_MAX_COLUMNS];
        for (int c = 0; c < o->test->state_width; c++) {
            const sw_column *column = &o->test->columns[c];
            state[c] = column->thread == SW_NONE ? m.memory[column->index]
                                                 : m.registers[column->thread][column->index];
        }
        if (has_ended(o->test, &m))
            sw_state_set_add(&o->finals, state);
    }
    return true;
}

static void mark(const oracle *o, bool *reached, int state)
{
    if (state == SW_NONE || reached[state])
        return;
    reached[state] = true;
    for (int t = 0; t < THREADS; t++)
        mark(o, reached, o->next[state][t]);
}

/* A state recurs fairly if each thread that can step there steps on some way back to it. */
static bool can_hang(oracle *o)
{
    for (size_t s = 0; s < o->seen.count; s++) {
        memset(o->reaches[s], 0, o->seen.count);
        mark(o, o->reaches[s], (int)s);
    }
    for (size_t s = 0; s < o->seen.count; s++) {
        machine m = state_at(o, s);
        bool is_fair = !has_ended(o->test, &m);
        for (int t = 0; t < THREADS && is_fair; t++) {
            is_fair = o->next[s][t] == SW_NONE;
            for (size_t via = 0; via < o->seen.count && !is_fair; via++)
                is_fair = o->reaches[s][via] && o->next[via][t] != SW_NONE && o->reaches[o->next[via][t]][s];
        }
        if (is_fair)
            return true;
    }
    return false;
}

int main(void)
{
    static const unsigned features[] = { 0, WITH_BRANCHES | WITH_SPINS,
                                         WITH_PRIMITIVES | WITH_BARRIERS | WITH_SPINS,
                                         WITH_LOOPS | WITH_SPINS | WITH_BRANCHES | WITH_BARRIERS };
    static oracle o;
    sw_text brief = { 0 };
    unsigned compared = 0, hangs = 0;
    for (unsigned seed = 0; seed < rounds(4000) && sw_expect_failures < 5; seed++) {
        sw_arena arena = { 0 };
        sample_brief(seed, features[seed % SW_COUNT(features)], 3 + seed % 5, &brief);
        o.test = parse_brief(&arena, brief.data);
        o.seen.width = sizeof(machine) / sizeof(sw_value);
        o.finals.width = (size_t)o.test->state_width;
        if (explore(&o)) {
            sw_allowed want = { .states = sw_state_set_sorted(&o.finals, &arena),
                                .state_count = o.finals.count };
            sw_allowed got = allowed_by(&arena, "sc", o.test);
            if (!EXPECT(states_within(&want, &got, o.test)) ||
                !EXPECT_INT(got.state_count, want.state_count) ||
                !EXPECT_INT(got.terminates, !can_hang(&o)) ||
                !EXPECT_INT(got.can_end, want.state_count > 0) || !EXPECT(!got.incomplete))
                fprintf(stderr, "  seed %u: %s\n", seed, brief.data);
            compared++;
            hangs += !got.terminates;
        }
        sw_state_set_close(&o.seen);
        sw_state_set_close(&o.finals);
        sw_arena_close(&arena);
    }
    sw_text_close(&brief);
    EXPECT(hangs > compared / 10 && hangs < compared - compared / 10 && compared > rounds(3000));
    return sw_expect_status();
}
