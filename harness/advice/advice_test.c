/* Advice is checked against the model by other means than the search uses: the single steps of ir/weaken.h.
 */

#include "advice/advice.h"

#include "advice/minimal.h"
#include "base/expect.h"
#include "suite/suite.h"
#include "syntax/parse.h"
#include "syntax/print.h"

static sw_diag diag;
static const sw_model *ptx, *cxx;

static const sw_test *parse(sw_arena *arena, const char *text)
{
    const sw_test *test = NULL;
    if (!EXPECT_INT(sw_test_parse(arena, "row", text, strlen(text), &test, &diag), SW_OK))
        sw_diag_print(&diag, stderr);
    return test;
}

/* Safe as a user would find it: printed, read back and checked. */
static bool is_safe(sw_arena *arena, const sw_model *model, const sw_test *test)
{
    sw_text text = { 0 };
    sw_allowed allowed;
    sw_test_print(test, &text);
    test = parse(arena, text.data);
    sw_text_close(&text);
    return test && sw_model_check(arena, model, test, (sw_machine){ 0 }, &allowed, &diag) == SW_OK &&
           !allowed.target_allowed && allowed.terminates && !allowed.undefined && !allowed.incomplete;
}

static sw_advice advise(sw_arena *arena, const sw_test *test, size_t limit)
{
    sw_advice advice = { 0 };
    if (test)
        EXPECT_INT(sw_advise(arena, test, (sw_advice_options){ ptx, limit, 600 }, &advice, &diag), SW_OK);
    return advice;
}

static bool all_safe(sw_arena *arena, const sw_proposals *list)
{
    bool safe = true;
    for (const sw_proposal *item = list->items; item < list->items + list->count; item++)
        safe &= is_safe(arena, ptx, item->test) && (!item->cxx || is_safe(arena, cxx, item->cxx)) &&
                !item->cxx_problem == is_safe(arena, cxx, item->test) && item->changes.count &&
                (item == list->items || item[-1].cost <= item->cost);
    return safe;
}

/* Every fix of a test that has only relaxed block-scope accesses is above it in every slot, so no step down
 * from a minimal one is safe. */
static bool none_can_be_weakened(sw_arena *arena, const sw_proposals *list)
{
    for (size_t i = 0; i < list->count; i++) {
        sw_edits steps;
        EXPECT_INT(sw_test_weakenings(arena, list->items[i].test, &steps, &diag), SW_OK);
        for (size_t k = 0; k < steps.count; k++)
            if (is_safe(arena, ptx, sw_edit_apply(arena, list->items[i].test, &steps.edits[k])))
                return false;
    }
    return true;
}

static void test_built_in(const char *filter, bool is_weakest)
{
    sw_suite suite;
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = "standard", .filter = filter }, stderr, &diag),
               SW_OK);
    for (size_t i = 0; i < suite.count; i++) {
        sw_arena arena = { 0 };
        const sw_test *test = suite.entries[i].test;
        sw_advice advice = advise(&arena, test, 8);
        bool right = advice.complete && all_safe(&arena, &advice.fixes) &&
                     all_safe(&arena, &advice.weakenings) && all_safe(&arena, &advice.alternatives) &&
                     (advice.answer == SW_ADVICE_FIXABLE) == (advice.fixes.count > 0);
        if (is_weakest)
            right &= advice.fixes.count && none_can_be_weakened(&arena, &advice.fixes);
        for (const sw_layout_advice *row = advice.layouts; row < advice.layouts + SW_ADVICE_LAYOUTS; row++)
            right &= !row->test || is_safe(&arena, ptx, row->test) == (row->answer != SW_ADVICE_UNFIXABLE);
        sw_expect(right, __FILE__, __LINE__, test->name);
        sw_arena_close(&arena);
    }
    sw_suite_close(&suite);
}

#define ACROSS "P0@cta 0|P1@cta 1;"
#define STALE "exists 1:r0=1 /\\ 1:r1=0"

static void test_rows(void)
{
    static const struct {
        const char *text;
        sw_advice_answer answer;
        size_t found;
        const char *change; /* the last of the first proposal */
    } rows[] = {
        /* A release or a fence, an acquire or a fence, and two sc fences with a flag that stays plain. */
        { "PTX mp\n{}" ACROSS "st x,1|ld r0,y; st y,1|ld r1,x;" STALE, SW_ADVICE_FIXABLE, 5,
          "P1: ld.weak r0, y becomes ld.acquire.gpu r0, y" },
        { "PTX sb\n{}" ACROSS "st x,1|st y,1; ld r0,y|ld r0,x; exists 0:r0=0 /\\ 1:r0=0", SW_ADVICE_FIXABLE,
          1, "P1: add fence.sc.gpu before ld.weak r0, x" },
        { "PTX volatile\n{}" ACROSS "st x,1|ld.volatile r0,y; st.release.sys y,1|ld r1,x;" STALE,
          SW_ADVICE_FIXABLE, 2, "P1: add fence.acquire.gpu before ld.weak r1, x" },
        { "PTX spin\n{}" ACROSS
          "st x,1|L: ld.volatile r0,y; fence.gpu|beq r0,0,L; st.volatile y,1|ld r1,x;" STALE,
          SW_ADVICE_FIXABLE, 2, "P1: add fence.acquire.gpu before ld.weak r1, x" },
        { "PTX alias\n{y @ generic aliases x;} P0@cta 0; st x,1; ld r0,y; exists 0:r0=0", SW_ADVICE_FIXABLE,
          1, "P0: add fence.proxy.alias before ld.weak r0, y" },
        { "PTX wide\n{} P0@cta 0|P1@cta 0; st x,1|sem.acquire.sys s; sem.release.sys s|ld r0,x; exists "
          "1:r0=0",
          SW_ADVICE_SAFE, 1, "P1: sem.acquire.sys s becomes sem.acquire.cta s" },
        { "PTX twice\n{} P0@cta 0|P1@cta 0; st x,1|bar.sync 0; bar.sync 0|bar.sync 0; bar.sync 0|ld r0,x; "
          "exists 1:r0=0",
          SW_ADVICE_SAFE, 2, "P1: remove bar.cta.sync 0 (number 1 of the 2 such lines)" },
        { "PTX least\n{}" ACROSS "st x,1|sem.acquire.gpu s; sem.release.gpu s|ld r0,x; exists 1:r0=0",
          SW_ADVICE_SAFE, 0, NULL },
        { "PTX copies\n{y @ shared;}" ACROSS "st x,1|ld.acquire.sys r0,y; st.release.sys y,1|ld r1,x;" STALE,
          SW_ADVICE_PLACEMENT, 1, "move y to global memory" },
        { "PTX lanes\n{} P0@warp 0,cta 0|P1@warp 0,cta 0; st x,1|ld r0,x; exists 1:r0=0", SW_ADVICE_UNFIXABLE,
          1, "P1: add bar.warp.sync before ld.weak r0, x" },
        { "PTX logic\n{}" ACROSS "st x,1|ld r0,x; exists 1:r0=0", SW_ADVICE_UNFIXABLE, 0, NULL },
        { "PTX hang\n{}" ACROSS "st x,1|sem.acquire.gpu s; exists x=0", SW_ADVICE_UNFIXABLE, 0, NULL },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_arena arena = { 0 };
        sw_advice advice = advise(&arena, parse(&arena, rows[i].text), 8);
        const sw_proposals *list = advice.fixes.count        ? &advice.fixes
                                   : advice.weakenings.count ? &advice.weakenings
                                                             : &advice.alternatives;
        if (!EXPECT_INT(advice.answer, rows[i].answer) || !EXPECT_INT(list->found, rows[i].found))
            fprintf(stderr, "  in %s\n", rows[i].text);
        else if (rows[i].change)
            EXPECT_STRING(list->items[0].changes.lines[list->items[0].changes.count - 1], rows[i].change);
        EXPECT(all_safe(&arena, list));
        sw_arena_close(&arena);
    }
}

static void test_no_time(void)
{
    sw_arena arena = { 0 };
    sw_advice advice;
    const sw_test *test = parse(&arena, "PTX mp\n{}" ACROSS "st x,1|ld r0,y; st y,1|ld r1,x;" STALE);
    EXPECT_INT(sw_advise(&arena, test, (sw_advice_options){ ptx, 3, -1 }, &advice, &diag), SW_OK);
    EXPECT(advice.answer == SW_ADVICE_UNDECIDED && !advice.complete && !advice.fixes.count);
    sw_arena_close(&arena);
}

int main(void)
{
    EXPECT_INT(sw_model_find("ptx", &ptx, &diag), SW_OK);
    EXPECT_INT(sw_model_find("cxx", &cxx, &diag), SW_OK);
    test_rows();
    test_no_time();

    test_built_in("[mrsl]*-across-global-cta-relaxed", true);
    test_built_in("*-fixed", false);
    test_built_in("*-broken", false);
    test_built_in("semaphore-*", false);
    test_built_in("async-*", false);
    return sw_expect_status();
}
