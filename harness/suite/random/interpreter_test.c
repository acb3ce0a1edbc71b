/* The model against every interleaving of random tests. It must allow each final state that one reaches, find
 * each undefined step, and not promise that a test ends if one is stuck.
 *
 * usage: interpreter_test [FIRST_SEED COUNT] */

#include "base/expect.h"
#include "base/random.h"
#include "model/model.h"
#include "suite/random.h"
#include "suite/random/testing_interpreter.h"
#include "syntax/print.h"

enum { TESTS = 300, SLOTS = 1 << 15, MOST_STATES = SLOTS / 2 };

typedef struct {
    const sw_test *test;
    sw_allowed allowed;
    bool has_halves;
    uint64_t seen[SLOTS]; /* hashes of machines, in an open-addressed set */
    size_t states, finals;
    bool is_stuck, is_undefined;
    sw_text forbidden; /* the first such state */
} explorer;

static bool is_new(explorer *e, const interleaver *m)
{
    uint64_t words[sizeof *m / sizeof(uint64_t)], hash = 0;
    memcpy(words, m, sizeof words);
    for (size_t i = 0; i < SW_COUNT(words); i++)
        hash += words[i] ? sw_random_mix(words[i] + i * 0x9e3779b97f4a7c15) : 0;
    size_t slot = hash % SLOTS;
    for (hash |= 1; e->seen[slot]; slot = (slot + 1) % SLOTS)
        if (e->seen[slot] == hash)
            return false;
    e->seen[slot] = hash;
    e->states++;
    return true;
}

static void judge_final(explorer *e, interleaver *m)
{
    const sw_test *test = e->test;
    sw_value state[SW_MAX_COLUMNS];
    for (int c = 0; c < test->state_width; c++) {
        const sw_column *column = &test->columns[c];
        if (column->thread != SW_NONE)
            state[c] = m->registers[column->thread][column->index];
        else
            state[c] = signed_bits(
                load_bits(m->memory[column->index][0].bytes + (size_t)4 * column->element, 32), 32);
    }
    e->finals++;
    if (!e->forbidden.size && !sw_allowed_has(&e->allowed, test, state))
        sw_state_print(test, state, &e->forbidden);
}

static void explore(explorer *e, interleaver *m)
{
    e->is_undefined |= m->is_undefined;
    if (m->is_undefined || e->states == MOST_STATES || !is_new(e, m))
        return;
    bool moved = false, ended = true;
    int thread_steps = e->test->thread_count * SW_MAX_VECTOR;
    interleaver next = *m;
    for (int step = 0; step < thread_steps + 2 * FLIGHTS; step++) {
        bool is_thread = step < thread_steps;
        int t = step / SW_MAX_VECTOR;
        if (is_thread ? step_thread(e->test, &next, t, step % SW_MAX_VECTOR)
                      : step_flight(e->test, &next, &next.flights[(step - thread_steps) / 2],
                                    (uint32_t)step % 2, e->has_halves)) {
            moved = true;
            explore(e, &next);
            next = *m;
        } else if (is_thread) {
            next.threads[t] = m->threads[t];
        }
        ended &= !is_thread || has_ended(e->test, m, t);
    }
    if (!moved && ended)
        judge_final(e, m);
    e->is_stuck |= !moved && !ended;
}

static bool fits_machine(const sw_test *test, bool *has_halves)
{
    bool fits = test->thread_count <= THREADS && test->location_count <= LOCATIONS;
    *has_halves = true;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        fits &= thread->register_count <= REGISTERS;
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            *has_halves &= at->width <= 64;
    }
    return fits;
}

/* Says whether the states were compared. */
static bool compare(explorer *e)
{
    const sw_allowed *allowed = &e->allowed;
    interleaver start;
    start_machine(e->test, &start);
    explore(e, &start);
    bool never_ends = e->is_stuck || (!e->finals && e->states < MOST_STATES);
    const char *fault = allowed->undefined || allowed->incomplete ? NULL
                        : e->is_undefined                         ? "a step is undefined"
                        : never_ends && allowed->terminates       ? "it can hang"
                        : e->forbidden.size                       ? e->forbidden.data
                                                                  : NULL;
    if (!EXPECT(!fault)) {
        sw_text text = { 0 };
        sw_test_print(e->test, &text);
        fprintf(stderr, "%sThe model misses: %s\n\n", sw_text_string(&text), fault);
        sw_text_close(&text);
    }
    sw_text_close(&e->forbidden);
    return e->finals && !allowed->undefined && !allowed->incomplete;
}

int main(int argc, char **argv)
{
    static explorer e;
    uint64_t first = argc > 2 ? strtoull(argv[1], NULL, 10) : 1,
             count = argc > 2 ? strtoull(argv[2], NULL, 10) : TESTS;
    uint64_t compared = 0, refused = 0, finals = 0;
    const sw_model *ptx;
    sw_diag diag = { 0 };
    EXPECT_INT(sw_model_find("ptx", &ptx, &diag), SW_OK);
    for (uint64_t seed = first; seed < first + count && sw_expect_failures < 20; seed++) {
        sw_arena arena = { 0 };
        memset(&e, 0, sizeof e);
        if (EXPECT_INT(sw_random_test(&arena, seed, &e.test, &diag), SW_OK) &&
            EXPECT(fits_machine(e.test, &e.has_halves))) {
            bool has_answer =
                sw_model_check(&arena, ptx, e.test, (sw_machine){ 0 }, &e.allowed, &diag) == SW_OK;
            refused += !has_answer;
            compared += has_answer && compare(&e);
            finals += e.finals;
        }
        sw_arena_close(&arena);
    }
    printf("%llu tests compared, with %llu final states; the model refused %llu\n",
           (unsigned long long)compared, (unsigned long long)finals, (unsigned long long)refused);
    EXPECT(compared > count * 8 / 10 && finals > 3 * compared);
    return sw_expect_status();
}
