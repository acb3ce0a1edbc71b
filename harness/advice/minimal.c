/* Strengthening never adds a state, so every choice above a safe one is safe. The search keeps the greatest
 * choices that are above no solution yet: its ceilings. A safe ceiling is lowered to a new solution, which
 * splits the ceilings above it. When every ceiling is unsafe, all solutions are known. */

#include "advice/minimal.h"

#include "base/clock.h"
#include "model/probe.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CEILINGS = 4096, MOST_REMEMBERED = 256 };

static const double SLOW_CHECK_SECONDS = 0.02;

sw_safety sw_allowed_safety(const sw_allowed *allowed)
{
    if (allowed->target_allowed || allowed->hang || allowed->undefined || allowed->hazards)
        return SW_UNSAFE;
    return allowed->incomplete || !allowed->terminates ? SW_UNDECIDED : SW_SAFE;
}

static sw_status judge_under(const sw_goal *goal, const sw_model *model, const sw_test *test, sw_safety *out,
                             sw_diag *diag)
{
    sw_arena arena = { 0 };
    sw_allowed allowed;
    sw_status status = sw_model_check(&arena, model, test, (sw_machine){ 0 }, &allowed, diag);
    *out = status == SW_OK ? sw_allowed_safety(&allowed) : SW_UNDECIDED;
    if (*out == SW_SAFE &&
        ((goal->race_free && allowed.racy) || (goal->strong_waits && !allowed.strong_waits) ||
         (goal->shares && allowed.separate)))
        *out = SW_UNSAFE;
    sw_arena_close(&arena);
    return status == SW_ERR_NOMEM ? status : SW_OK;
}

/* `if_unrefuted` is the answer if a probe finds no fault. SW_UNDECIDED asks for the whole check then. */
static sw_status judge_test(const sw_goal *goal, const sw_test *test, sw_safety if_unrefuted, sw_safety *out,
                            sw_diag *diag)
{
    *out = SW_UNDECIDED;
    for (int t = 0; t < test->thread_count; t++)
        if (test->threads[t].code_count > SW_MAX_INSTRUCTIONS)
            return SW_OK;
    bool is_refuted;
    SW_TRY(sw_model_probe(goal->model, test, &is_refuted, diag));
    *out = is_refuted ? SW_UNSAFE : if_unrefuted;
    if (*out != SW_UNDECIDED)
        return SW_OK;
    SW_TRY(judge_under(goal, goal->model, test, out, diag));
    return *out == SW_SAFE && goal->also ? judge_under(goal, goal->also, test, out, diag) : SW_OK;
}

sw_status sw_goal_judge(const sw_goal *goal, const sw_test *test, sw_safety *out, sw_diag *diag)
{
    return judge_test(goal, test, SW_UNDECIDED, out, diag);
}

typedef struct {
    sw_level *levels;
    bool is_tried;
} ceiling;

typedef struct {
    sw_arena *arena;
    const sw_choices *choices;
    const sw_goal *goal;
    double deadline;
    sw_minimal *found;
    ceiling *ceilings;
    size_t ceiling_count;
    const sw_level *unsafe[MOST_REMEMBERED]; /* the latest choices that were judged so */
    size_t unsafe_count;
    bool is_slow;      /* a check has taken long */
    bool trusts_probe; /* for now, a choice in which a probe finds no fault counts as safe */
    sw_status status;
    sw_diag *diag;
} search;

static bool must_stop(search *s)
{
    bool stop = s->status != SW_OK || sw_clock_seconds() > s->deadline;
    s->found->complete &= !stop;
    return stop;
}

static bool is_below(const search *s, const sw_level *low, const sw_level *high)
{
    for (size_t i = 0; i < s->choices->count; i++)
        if (low[i] & ~high[i])
            return false;
    return true;
}

static sw_level *copy_of(search *s, const sw_level *choice)
{
    sw_level *copy = sw_arena_copy(s->arena, choice, s->choices->count, sizeof *choice);
    if (!copy)
        s->status = sw_fail_nomem(s->diag);
    return copy;
}

static sw_safety judge(search *s, const sw_level *choice)
{
    sw_safety safety = SW_UNDECIDED;
    if (must_stop(s))
        return safety;
    for (size_t i = 0; i < MOST_REMEMBERED && s->unsafe[i]; i++)
        if (is_below(s, choice, s->unsafe[i]))
            return SW_UNSAFE;
    sw_arena arena = { 0 };
    const sw_test *test = sw_choices_apply(&arena, s->choices, choice);
    double start = sw_clock_seconds();
    s->status = test ? judge_test(s->goal, test, s->trusts_probe ? SW_SAFE : SW_UNDECIDED, &safety, s->diag)
                     : (sw_status)sw_fail_nomem(s->diag);
    s->is_slow |= sw_clock_seconds() - start > SLOW_CHECK_SECONDS;
    sw_arena_close(&arena);
    s->found->complete &= safety != SW_UNDECIDED;
    if (safety == SW_UNSAFE)
        s->unsafe[s->unsafe_count++ % MOST_REMEMBERED] = copy_of(s, choice);
    return safety;
}

static sw_level without(const search *s, size_t slot, sw_level level, unsigned bits)
{
    return sw_choices_within(s->choices, slot, (level & ~bits) | s->choices->floor[slot]);
}

/* The ceiling, with those bits taken from each new memory fence, and from each other new instruction. */
static void thin_out(const search *s, const sw_level *top, unsigned of_fences, unsigned of_others,
                     sw_level *choice)
{
    for (size_t i = 0; i < s->choices->count; i++) {
        const sw_slot *slot = &s->choices->slots[i];
        bool is_fence = sw_op_is(slot->instruction.op, SW_IS_MEMORY_FENCE);
        choice[i] = slot->is_new ? without(s, i, top[i], is_fence ? of_fences : of_others) : top[i];
    }
}

/* For a ceiling that is too large for the model. */
static bool find_safe_with_one(search *s, const sw_level *top, sw_level *choice)
{
    for (size_t i = 0; i < s->choices->count; i++) {
        thin_out(s, top, SW_LEVEL_ALL, SW_LEVEL_ALL, choice);
        choice[i] = without(s, i, top[i], SW_LEVEL_SC);
        if (judge(s, choice) == SW_SAFE)
            return true;
    }
    return false;
}

/* A ceiling is full of fences, which are slow to check, so it is first tried with fewer. */
static bool find_safe_below(search *s, const sw_level *top, sw_level *choice)
{
    static const struct {
        unsigned of_fences, of_others;
    } stages[] = { { SW_LEVEL_ALL, SW_LEVEL_ALL }, { SW_LEVEL_ALL, 0 }, { SW_LEVEL_SC, 0 }, { 0, 0 } };
    for (size_t i = 0; i < SW_COUNT(stages); i++) {
        thin_out(s, top, stages[i].of_fences, stages[i].of_others, choice);
        sw_safety safety = judge(s, choice);
        if (safety == SW_SAFE)
            return true;
        if (safety == SW_UNDECIDED && i > 0)
            return find_safe_with_one(s, top, choice);
    }
    return false;
}

static void try_without(search *s, sw_level *choice, size_t slot, unsigned bits)
{
    sw_level old = choice[slot];
    choice[slot] = without(s, slot, old, bits);
    if (choice[slot] != old && judge(s, choice) != SW_SAFE)
        choice[slot] = old;
}

/* What costs most goes first, so that a search which is cut short has still found something cheap. */
static void lower(search *s, sw_level *choice)
{
    for (size_t i = 0; i < s->choices->count; i++)
        if (s->choices->slots[i].is_new)
            try_without(s, choice, i, SW_LEVEL_ALL);
    for (size_t i = 0; i < s->choices->count; i++)
        if (!s->choices->slots[i].is_new)
            try_without(s, choice, i, SW_LEVEL_ALL);
    for (unsigned bit = SW_LEVEL_HIGHEST; bit; bit >>= 1)
        for (size_t i = 0; i < s->choices->count; i++)
            try_without(s, choice, i, bit);
}

/* To show that a test is safe takes far longer than to find its fault. So a slow one is lowered until probes
 * find faults, and only the result is checked. */
static bool find_with_probes(search *s, const sw_level *top, sw_level *choice)
{
    s->trusts_probe = true;
    bool found = find_safe_below(s, top, choice);
    if (found)
        lower(s, choice);
    s->trusts_probe = false;
    return found && judge(s, choice) == SW_SAFE;
}

static bool find_minimal(search *s, const sw_level *top, sw_level *choice)
{
    bool was_slow = s->is_slow;
    if (was_slow && find_with_probes(s, top, choice))
        return true;
    if (!find_safe_below(s, top, choice))
        return false;
    sw_level *lowered = s->is_slow && !was_slow ? copy_of(s, choice) : NULL;
    if (lowered && find_with_probes(s, top, lowered))
        memcpy(choice, lowered, s->choices->count * sizeof *choice);
    else
        lower(s, choice);
    return true;
}

static void add_ceiling(search *s, sw_level *levels, size_t slot, sw_level level)
{
    sw_level old = levels[slot];
    levels[slot] = level;
    bool is_covered = false;
    for (size_t i = 0; !is_covered && i < s->ceiling_count; i++)
        is_covered = s->ceilings[i].levels && is_below(s, levels, s->ceilings[i].levels);
    if (!is_covered && s->ceiling_count == MOST_CEILINGS)
        s->found->complete = false;
    else if (!is_covered)
        s->ceilings[s->ceiling_count++] = (ceiling){ copy_of(s, levels), false };
    levels[slot] = old;
}

static void split_ceilings(search *s, const sw_level *solution)
{
    for (size_t c = 0; c < s->ceiling_count && !must_stop(s);) {
        ceiling old = s->ceilings[c];
        if (old.is_tried || !is_below(s, solution, old.levels)) {
            c++;
            continue;
        }
        s->ceilings[c] = s->ceilings[--s->ceiling_count];
        for (size_t i = 0; i < s->choices->count; i++)
            for (unsigned bit = SW_LEVEL_HIGHEST; bit; bit >>= 1)
                if (bit & solution[i] & ~(unsigned)s->choices->floor[i])
                    add_ceiling(s, old.levels, i, without(s, i, old.levels[i], bit));
    }
}

static void add_solution(search *s, const sw_level *solution)
{
    sw_minimal *found = s->found;
    int cost = sw_choices_cost(s->choices, solution);
    size_t at = found->count++;
    for (; at > 0 && sw_choices_cost(s->choices, found->choices[at - 1]) > cost; at--)
        found->choices[at] = found->choices[at - 1];
    found->choices[at] = solution;
}

static ceiling *next_ceiling(const search *s)
{
    for (size_t i = 0; i < s->ceiling_count; i++)
        if (!s->ceilings[i].is_tried)
            return &s->ceilings[i];
    return NULL;
}

static void run(search *s, size_t most)
{
    sw_level *choice = copy_of(s, s->choices->ceiling);
    s->ceilings[s->ceiling_count++] = (ceiling){ copy_of(s, s->choices->ceiling), false };
    for (ceiling *top; (top = next_ceiling(s)) && !must_stop(s);) {
        if (s->found->count == most) {
            s->found->complete = false;
            return;
        }
        if (!find_minimal(s, top->levels, choice)) {
            top->is_tried = true;
            continue;
        }
        add_solution(s, choice);
        split_ceilings(s, choice);
        choice = copy_of(s, choice);
    }
}

sw_status sw_minimal_find(sw_arena *arena, const sw_choices *choices, const sw_goal *goal, size_t most,
                          double deadline, sw_minimal *out, sw_diag *diag)
{
    *out = (sw_minimal){ sw_arena_alloc(arena, most, sizeof *out->choices), 0, true };
    search s = { .arena = arena,
                 .choices = choices,
                 .goal = goal,
                 .deadline = deadline,
                 .found = out,
                 .ceilings = malloc(MOST_CEILINGS * sizeof(ceiling)),
                 .diag = diag };
    if (out->choices && s.ceilings)
        run(&s, most);
    else
        s.status = sw_fail_nomem(diag);
    free(s.ceilings);
    return s.status;
}
