/* Advice that changes more than orders, scopes and fences: other layouts and other placements. */

#include "advice/adviser.h"

#include "base/clock.h"
#include "ir/verify.h"

/* *problem is what makes the test ill-formed, or NULL. */
static sw_status find_problem(sw_adviser *adviser, const sw_test *test, const char **problem)
{
    sw_diag diag = { 0 };
    sw_site site;
    bool is_well_formed = sw_test_verify(test, &site, &diag) == SW_OK;
    *problem = is_well_formed ? NULL : sw_arena_format(adviser->arena, "%s", diag.message);
    return is_well_formed || *problem ? SW_OK : sw_fail_nomem(adviser->diag);
}

static sw_test *with_scopes_up_to(sw_arena *arena, const sw_test *test, sw_test_scope widest)
{
    sw_test *narrow = sw_test_clone(arena, test);
    for (int t = 0; narrow && t < narrow->thread_count; t++) {
        for (int i = 0; i < narrow->threads[t].code_count; i++) {
            sw_instruction *instruction = &narrow->threads[t].code[i];
            if (instruction->scope > widest)
                *instruction = sw_instruction_with(*instruction, instruction->order, widest);
        }
    }
    return narrow;
}

/* Whether some choice with no scope wider than `scope` is safe. */
static sw_status try_scope(sw_adviser *adviser, const sw_goal *goal, sw_test_scope scope,
                           sw_layout_advice *out, bool *decided)
{
    sw_choices choices;
    sw_minimal found;
    const sw_test *narrow = with_scopes_up_to(adviser->arena, out->test, scope);
    if (!narrow || !sw_choices_above(adviser->arena, narrow, scope, &choices))
        return sw_fail_nomem(adviser->diag);
    SW_TRY(sw_minimal_find(adviser->arena, &choices, goal, 1, sw_adviser_deadline(adviser, 0.2), &found,
                           adviser->diag));
    *decided = found.count || found.complete;
    out->has_scope = found.count > 0;
    out->scope = scope;
    return SW_OK;
}

static sw_status find_scope(sw_adviser *adviser, sw_goal goal, sw_layout_advice *out)
{
    if (sw_clock_seconds() > adviser->end) {
        adviser->complete = false;
        return SW_OK;
    }
    sw_allowed allowed;
    sw_status status =
        sw_model_check(adviser->arena, adviser->model, out->test, (sw_machine){ 0 }, &allowed, adviser->diag);
    if (status != SW_OK)
        return status == SW_ERR_NOMEM ? status : SW_OK;
    SW_TRY(sw_adviser_caveat(adviser, out->test, &out->caveat));
    goal.strong_waits = allowed.strong_waits;
    goal.race_free |= !allowed.racy;
    bool decided = true;
    for (sw_test_scope scope = SW_SCOPE_CTA; scope <= SW_SCOPE_SYS && decided && !out->has_scope; scope++)
        if (scope != SW_SCOPE_CLUSTER || out->apart == SW_APART_CLUSTER)
            SW_TRY(try_scope(adviser, &goal, scope, out, &decided));
    return SW_OK;
}

static sw_status advise_layout(sw_adviser *adviser, const sw_advice *advice, sw_layout_advice *out)
{
    if (sw_test_uses(advice->test, SW_IS_API)) {
        out->impossible = "its launches say where its threads are";
        return SW_OK;
    }
    if (advice->test->thread_count == 1 && out->apart != SW_APART_BLOCK) {
        out->impossible = "the test has one thread";
        return SW_OK;
    }
    const sw_proposal *rewritten = advice->fixes.count ? advice->fixes.items[0].rewritten : NULL;
    const sw_test *test = rewritten ? rewritten->test : advice->test;
    sw_test *moved = sw_topology_move(adviser->arena, test, out->apart);
    if (!moved)
        return sw_fail_nomem(adviser->diag);
    sw_topology_share(moved, test, advice->answer == SW_ADVICE_PLACEMENT);
    SW_TRY(find_problem(adviser, moved, &out->impossible));
    if (out->impossible)
        return SW_OK;
    sw_text layout = { 0 };
    sw_topology_describe(moved, &layout);
    SW_TRY(sw_adviser_keep(adviser, &layout, &out->layout));
    SW_TRY(sw_adviser_moves(adviser, test, moved, &out->moves));
    /* Where all is atomic, or there was no race before the move, a race can only be a scope that is too
     * narrow. */
    sw_goal goal = { .model = adviser->model,
                     .race_free = (advice->answer == SW_ADVICE_SAFE && !advice->allowed.racy) ||
                                  (!sw_count_plain(moved) && !sw_test_uses(moved, SW_IS_ASYNC)) };
    sw_proposal mended = { .test = moved, .changes = rewritten ? rewritten->changes : (sw_changes){ 0 } };
    SW_TRY(sw_adviser_mend(adviser, &goal, sw_adviser_deadline(adviser, 0.3), &mended, &out->answer));
    if (rewritten && out->answer == SW_ADVICE_SAFE)
        out->answer = SW_ADVICE_FIXABLE;
    if (out->answer != SW_ADVICE_SAFE && out->answer != SW_ADVICE_FIXABLE)
        mended.changes.count = 0;
    out->test = mended.test;
    out->changes = mended.changes;
    if (!advice->vendor_faults)
        SW_TRY(sw_adviser_warn_of_faults(adviser, mended.test, &out->warnings));
    return out->answer == SW_ADVICE_SAFE || out->answer == SW_ADVICE_FIXABLE ? find_scope(adviser, goal, out)
                                                                             : SW_OK;
}

sw_status sw_advise_layouts(sw_adviser *adviser, sw_advice *advice)
{
    for (unsigned i = 0; i < SW_ADVICE_LAYOUTS; i++) {
        advice->layouts[i].apart = (sw_apart)(SW_APART_BLOCK + i);
        SW_TRY(advise_layout(adviser, advice, &advice->layouts[i]));
    }
    return SW_OK;
}

sw_status sw_advise_placement(sw_adviser *adviser, sw_advice *advice)
{
    sw_test *moved = sw_test_clone(adviser->arena, advice->test);
    if (!moved)
        return sw_fail_nomem(adviser->diag);
    sw_topology_share(moved, advice->test, true);
    sw_proposal proposal = { .test = moved };
    SW_TRY(sw_adviser_moves(adviser, advice->test, moved, &proposal.changes));
    const char *problem;
    sw_advice_answer answer = SW_ADVICE_UNFIXABLE;
    SW_TRY(find_problem(adviser, moved, &problem));
    if (!problem)
        SW_TRY(sw_adviser_mend(adviser, &(sw_goal){ .model = adviser->model },
                               sw_adviser_deadline(adviser, 0.5), &proposal, &answer));
    if (answer == SW_ADVICE_SAFE || answer == SW_ADVICE_FIXABLE)
        sw_proposals_add(&advice->alternatives, &proposal, 1);
    return SW_OK;
}
