/* What must hold between models, and between related tests, over seeded random tests. */

#include "ir/weaken.h"
#include "model/explain/explain.h"
#include "model/testing.h"

typedef struct {
    sw_arena arena;
    sw_random random;
    const sw_test *test;
    sw_allowed ptx, cxx, sc;
} sample;

static unsigned race_free, strengthened, shrunk, explained, deepened;

static bool models_nest(sample *s)
{
    bool held = EXPECT(states_within(&s->sc, &s->ptx, s->test)) &&
                EXPECT(states_within(&s->sc, &s->cxx, s->test)) &&
                EXPECT(s->sc.terminates || (!s->ptx.terminates && !s->cxx.terminates));
    if (s->cxx.racy)
        return held && EXPECT(s->cxx.undefined);
    /* Each line of a test is what its C++ form compiles to. */
    race_free++;
    return held && EXPECT(states_within(&s->ptx, &s->cxx, s->test)) && EXPECT(!s->ptx.racy);
}

static bool strengthening_adds_nothing(sample *s)
{
    sw_edits edits;
    sw_diag diag = { 0 };
    bool held = EXPECT_INT(sw_test_strengthenings(&s->arena, s->test, &edits, &diag), SW_OK);
    for (int i = 0; held && edits.count && i < 4; i++) {
        const sw_edit *edit = &edits.edits[sw_random_below(&s->random, (uint32_t)edits.count)];
        const sw_test *stronger = sw_edit_apply(&s->arena, s->test, edit);
        sw_allowed ptx = allowed_by(&s->arena, "ptx", stronger), cxx = allowed_by(&s->arena, "cxx", stronger);
        held = EXPECT(states_within(&ptx, &s->ptx, s->test)) &&
               EXPECT(states_within(&cxx, &s->cxx, s->test)) && EXPECT(s->ptx.racy || !ptx.racy) &&
               EXPECT(!s->ptx.terminates || ptx.terminates);
        strengthened++;
        shrunk += ptx.state_count < s->ptx.state_count;
    }
    return held;
}

static bool same_answer(const sw_allowed *a, const sw_allowed *b, const sw_test *test)
{
    return EXPECT(states_within(a, b, test)) && EXPECT_INT(a->state_count, b->state_count) &&
           EXPECT_INT(a->racy, b->racy) && EXPECT_INT(a->terminates, b->terminates) &&
           EXPECT_INT(a->barrier_can_hang, b->barrier_can_hang) &&
           EXPECT_INT(a->strong_waits, b->strong_waits);
}

static bool renaming_changes_nothing(sample *s)
{
    sw_test *renamed = sw_test_clone(&s->arena, s->test);
    sw_column *columns =
        sw_arena_copy(&s->arena, s->test->columns, (size_t)s->test->column_count, sizeof *columns);
    for (int t = 0; t < s->test->thread_count; t++)
        renamed->threads[(t + 1) % s->test->thread_count] = s->test->threads[t];
    for (int c = 0; c < s->test->column_count; c++)
        if (columns[c].thread != SW_NONE)
            columns[c].thread = (columns[c].thread + 1) % s->test->thread_count;
    renamed->columns = columns;
    sw_allowed ptx = allowed_by(&s->arena, "ptx", renamed), cxx = allowed_by(&s->arena, "cxx", renamed);
    return same_answer(&ptx, &s->ptx, s->test) && same_answer(&cxx, &s->cxx, s->test);
}

/* Ask for one state at a time: each gets a witness or a cycle, as the allowed set says it should. */
static bool explanations_agree(sample *s, const char *model, const sw_allowed *allowed)
{
    const sw_allowed *from = sw_random_below(&s->random, 2) ? &s->ptx : &s->cxx;
    if (!from->state_count)
        return true;
    int width = s->test->state_width;
    sw_prop *props = sw_arena_alloc(&s->arena, 2 * (size_t)width, sizeof *props);
    sw_value state[SW_MAX_COLUMNS];
    for (int c = 0; c < width; c++) {
        state[c] = from->states[sw_random_below(&s->random, (uint32_t)from->state_count) * (size_t)width +
                                (size_t)c];
        props[c] = (sw_prop){
            .kind = SW_PROP_COMPARE, .compare = SW_CMP_EQ, .a = { c, 0 }, .b = { SW_NONE, state[c] }
        };
        props[width + c] =
            (sw_prop){ .kind = SW_PROP_AND, .left = &props[c], .right = &props[c ? width + c - 1 : 0] };
    }
    sw_test asked = *s->test;
    asked.question = &props[2 * width - 1];
    sw_text text = { 0 };
    sw_diag diag = { 0 };
    bool held = EXPECT_INT(sw_explain(model_named(model), &asked, &text, &diag), SW_OK);
    if (sw_allowed_has(allowed, s->test, state))
        held &= EXPECT_CONTAINS(text.data, "Witness execution") && EXPECT_CONTAINS(text.data, "Missing link");
    else if (allowed->can_end && !strstr(text.data, "no need of an axiom"))
        held &= ++explained && EXPECT_CONTAINS(text.data, "where the cycle began");
    sw_text_close(&text);
    return held;
}

/* Giving each loop a counter makes it keep its idle rounds. Those that it keeps must add nothing. */
static bool idle_rounds_add_nothing(sample *s, const char *brief)
{
    sw_text counted = { 0 };
    int loops = 0;
    for (const char *at = brief; *at;) {
        size_t length = strcspn(at, ";");
        const char *label = memmem(at, length, ", LC", 4);
        char head[16] = "";
        if (label)
            snprintf(head, sizeof head, "%.*s:", (int)(at + length - label - 2), label + 2);
        if (label && strstr(brief, head) < at) {
            sw_text_format(&counted, "add r40, r40, 1; blt r40, 5, On%d; Stop%d:; goto Stop%d; On%d:;", loops,
                           loops, loops, loops);
            loops++;
        }
        length += at[length] != '\0';
        sw_text_append(&counted, at, length);
        at += length;
    }
    sw_allowed more = allowed_by(&s->arena, "ptx", parse_brief(&s->arena, sw_text_string(&counted)));
    deepened += loops > 0;
    sw_text_close(&counted);
    return EXPECT(states_within(&more, &s->ptx, s->test)) && EXPECT(s->ptx.racy || !more.racy);
}

static bool properties_hold(sample *s, const char *brief, unsigned features)
{
    s->ptx = allowed_by(&s->arena, "ptx", s->test);
    if (features & WITH_LOOPS) {
        s->sc = allowed_by(&s->arena, "sc", s->test);
        return s->ptx.incomplete ||
               (EXPECT(states_within(&s->sc, &s->ptx, s->test)) &&
                EXPECT(s->sc.terminates || !s->ptx.terminates) && idle_rounds_add_nothing(s, brief));
    }
    s->cxx = allowed_by(&s->arena, "cxx", s->test);
    s->sc = allowed_by(&s->arena, "sc", s->test);
    return EXPECT(!s->ptx.incomplete && !s->cxx.incomplete) && models_nest(s) &&
           strengthening_adds_nothing(s) && renaming_changes_nothing(s) &&
           explanations_agree(s, "ptx", &s->ptx) && explanations_agree(s, "cxx", &s->cxx) &&
           explanations_agree(s, "sc", &s->sc) &&
           (!(features & WITH_SPINS) || s->test->thread_count > 2 || idle_rounds_add_nothing(s, brief));
}

static void try_samples(unsigned count, unsigned features, unsigned statements)
{
    sw_text brief = { 0 };
    for (unsigned seed = 0; seed < rounds(count) && sw_expect_failures < 5; seed++) {
        sample s = { .random = { seed } };
        sample_brief(seed, features, statements + seed % 3, &brief);
        s.test = parse_brief(&s.arena, brief.data);
        if (!properties_hold(&s, brief.data, features))
            fprintf(stderr, "  seed %u: %s\n", seed, brief.data);
        sw_arena_close(&s.arena);
    }
    sw_text_close(&brief);
}

int main(void)
{
    try_samples(400, 0, 5);
    try_samples(400, WIDE_SCOPES, 5);
    try_samples(400, WITH_BRANCHES | WITH_SPINS, 4);
    try_samples(400, WITH_BRANCHES | WITH_SPINS | WITH_PRIMITIVES | WITH_BARRIERS, 5);
    try_samples(150, WITH_LOOPS | WITH_SPINS | WIDE_SCOPES, 3);
    try_samples(100, WITH_LOOPS, 2);
    printf("%u race-free, %u strengthened (%u shrank), %u cycles, %u with more rounds\n", race_free,
           strengthened, shrunk, explained, deepened);
    EXPECT(race_free > 200 && shrunk > 50 && explained > 200 && deepened > 100);
    return sw_expect_status();
}
