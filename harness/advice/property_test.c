/* Whatever is proposed, printed and read back, is safe and has no hazard. A test that one or two steps have
 * broken gets a fix. $SCOPEWISE_ROUNDS makes the hunt longer. */

#include "advice/advice.h"
#include "ir/weaken.h"
#include "model/explain/explain.h"
#include "model/testing.h"
#include "suite/random.h"
#include "suite/suite.h"

static sw_diag diag;
static int proposals, mended;

static void report(const sw_test *test, const char *what)
{
    sw_text text = { 0 };
    sw_test_print(test, &text);
    fprintf(stderr, "%s:\n%s", what, sw_text_string(&text));
    sw_text_close(&text);
}

/* NULL if it is ill-formed. */
static const sw_test *read_back(sw_arena *arena, const sw_test *test)
{
    sw_text text = { 0 };
    sw_test_print(test, &text);
    sw_status status = sw_test_parse(arena, "printed", text.data, text.size, &test, &diag);
    sw_text_close(&text);
    return status == SW_OK ? test : NULL;
}

static bool is_sound(sw_arena *arena, const sw_test *proposed)
{
    const sw_test *test = read_back(arena, proposed);
    sw_allowed allowed = test ? allowed_by(arena, "ptx", test) : (sw_allowed){ 0 };
    allowed.separate = NULL; /* an answer of its own */
    proposals++;
    if (!sw_allowed_is_safe(&allowed))
        report(proposed, "proposed");
    return sw_allowed_is_safe(&allowed);
}

static int count_cluster_arrivals(const sw_test *test)
{
    int count = 0;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++)
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            count += sw_ops[at->op].barrier == SW_BARRIER_CLUSTER && sw_op_is(at->op, SW_ARRIVES);
    return count;
}

static bool warns_of_lifetime(const sw_test *test, const sw_proposal *proposal)
{
    return count_cluster_arrivals(proposal->test) >= count_cluster_arrivals(test) ||
           (sw_test_uses(test, SW_ENTERS) && sw_test_uses(test, SW_EXITS)) ||
           (proposal->warnings.count && strstr(proposal->warnings.lines[0], "lifetime"));
}

/* An allowed target has a missing link, and each hazard of an execution a remedy. */
static bool is_explained(const sw_test *test, const sw_allowed *allowed)
{
    sw_text text = { 0 }, graph = { 0 };
    bool held =
        sw_explain_with_graph(model_named("ptx"), test, SW_PROGRESS_RESIDENT, &text, &graph, &diag) == SW_OK;
    if (allowed->target_allowed && !allowed->separate && test->state_width)
        held &= strstr(sw_text_string(&text), "Missing link: ") != NULL;
    if (allowed->hazard_kinds & ~(1U << SW_HAZARD_VACUOUS))
        held &= strstr(sw_text_string(&text), "To remove the ") != NULL;
    sw_text_close(&text);
    sw_text_close(&graph);
    return held;
}

static sw_advice expect_sound_advice(sw_arena *arena, const sw_test *test, double seconds)
{
    sw_advice advice;
    bool held = EXPECT_INT(
        sw_advise(arena, test, (sw_advice_options){ model_named("ptx"), 3, seconds }, &advice, &diag), SW_OK);
    const sw_proposals *lists[] = { &advice.fixes, &advice.weakenings, &advice.alternatives };
    for (size_t i = 0; held && i < SW_COUNT(lists); i++)
        for (const sw_proposal *item = lists[i]->items; item < lists[i]->items + lists[i]->count; item++)
            held &= EXPECT(is_sound(arena, item->test)) && EXPECT(warns_of_lifetime(test, item));
    for (const sw_layout_advice *row = advice.layouts; held && row < advice.layouts + SW_ADVICE_LAYOUTS;
         row++)
        if (row->test && (row->answer == SW_ADVICE_SAFE || row->answer == SW_ADVICE_FIXABLE))
            held &= EXPECT(is_sound(arena, row->test));
    if (!held || !EXPECT(is_explained(test, &advice.allowed)))
        report(test, "for");
    return advice;
}

/* The test, asking for one of the states that it allows. */
static const sw_test *with_target(sw_arena *arena, const sw_test *test, sw_random *random)
{
    sw_allowed allowed = allowed_by(arena, "ptx", test);
    sw_test *asking = sw_test_clone(arena, test);
    sw_prop *props = sw_arena_alloc(arena, 2 * (size_t)test->state_width, sizeof *props);
    size_t row = allowed.state_count ? sw_random_below(random, (uint32_t)allowed.state_count) : 0;
    for (int i = 0; allowed.state_count && i < test->state_width; i++, props += 2) {
        sw_term value = { SW_NONE, allowed.states[row * (size_t)test->state_width + (size_t)i] };
        props[0] = (sw_prop){ .kind = SW_PROP_COMPARE, .compare = SW_CMP_EQ, .a = { i, 0 }, .b = value };
        props[1] = (sw_prop){ .kind = SW_PROP_AND, .left = asking->question, .right = props };
        asking->question = &props[i > 0];
        asking->quantifier = SW_EXISTS;
    }
    return asking;
}

static void test_random_protocols(void)
{
    sw_random random = { 13 };
    for (unsigned seed = 0; seed < rounds(20); seed++) {
        sw_arena arena = { 0 };
        const sw_test *test;
        if (EXPECT_INT(sw_random_test(&arena, seed, &test, &diag), SW_OK))
            expect_sound_advice(&arena, with_target(&arena, test, &random), 0.05);
        sw_arena_close(&arena);
    }
}

/* NULL if there is no step, or it leaves the test ill-formed. */
static const sw_test *weakened(sw_arena *arena, const sw_test *test, sw_random *random)
{
    sw_edits steps;
    EXPECT_INT(sw_test_weakenings(arena, test, &steps, &diag), SW_OK);
    return steps.count
               ? read_back(arena, sw_edit_apply(arena, test,
                                                &steps.edits[sw_random_below(random, (uint32_t)steps.count)]))
               : NULL;
}

static void expect_mended(sw_arena *arena, const sw_test *test, const sw_test *original)
{
    sw_advice advice = expect_sound_advice(arena, test, 600);
    bool has_fix = advice.answer == SW_ADVICE_SAFE || advice.fixes.count || advice.alternatives.count;
    mended += advice.answer != SW_ADVICE_SAFE && has_fix;
    if (!EXPECT(has_fix))
        report(test, original->name);
}

static void test_broken_protocols(void)
{
    static const char *const paths[] = { "litmus/protocols", "litmus/field", "litmus/driver",
                                         "litmus/async" };
    sw_random random = { 14 };
    sw_suite suite;
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .paths = paths, .path_count = SW_COUNT(paths) }, stderr,
                             &diag),
               SW_OK);
    for (size_t i = 0; i < suite.count * rounds(1); i++) {
        sw_arena arena = { 0 };
        const sw_test *original = suite.entries[i % suite.count].test, *test = original;
        sw_allowed allowed = allowed_by(&arena, "ptx", test);
        if (strstr(test->name, "-broken"))
            expect_mended(&arena, test, original);
        for (int step = 0;
             step < 2 && sw_allowed_is_safe(&allowed) && (test = weakened(&arena, test, &random)); step++)
            expect_mended(&arena, test, original);
        sw_arena_close(&arena);
    }
    sw_suite_close(&suite);
}

int main(void)
{
    test_broken_protocols();
    test_random_protocols();
    printf("%d proposals were checked, and %d broken tests mended\n", proposals, mended);
    EXPECT(proposals > 300 && mended > 50);
    return sw_expect_status();
}
