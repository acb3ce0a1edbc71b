/* Advice that changes more than orders, scopes and fences: other layouts, other placements, and barriers. */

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

static sw_status find_scope(sw_adviser *adviser, sw_layout_advice *out)
{
    sw_allowed allowed;
    sw_status status = sw_model_check(adviser->arena, adviser->model, out->test,
                                      (sw_machine){ .mapped_rmw_tears = true, .managed_rmw_tears = true },
                                      &allowed, adviser->diag);
    if (status != SW_OK)
        return status == SW_ERR_NOMEM ? status : SW_OK;
    out->caveat = allowed.undefined;
    sw_goal goal = { .model = adviser->model, .strong_waits = allowed.strong_waits };
    bool decided = true;
    for (sw_test_scope scope = SW_SCOPE_CTA; scope <= SW_SCOPE_SYS && decided && !out->has_scope; scope++)
        if (scope != SW_SCOPE_CLUSTER || out->apart == SW_APART_CLUSTER)
            SW_TRY(try_scope(adviser, &goal, scope, out, &decided));
    return SW_OK;
}

static sw_status advise_layout(sw_adviser *adviser, const sw_advice *advice, sw_layout_advice *out)
{
    if (advice->test->thread_count == 1 && out->apart != SW_APART_BLOCK) {
        out->impossible = "the test has one thread";
        return SW_OK;
    }
    sw_test *moved = sw_topology_move(adviser->arena, advice->test, out->apart);
    if (!moved)
        return sw_fail_nomem(adviser->diag);
    sw_topology_share(moved, advice->test, advice->answer == SW_ADVICE_PLACEMENT);
    SW_TRY(find_problem(adviser, moved, &out->impossible));
    if (out->impossible)
        return SW_OK;
    sw_text layout = { 0 };
    sw_topology_describe(moved, &layout);
    SW_TRY(sw_adviser_keep(adviser, &layout, &out->layout));
    SW_TRY(sw_adviser_moves(adviser, advice->test, moved, &out->moves));
    sw_proposal mended = { .test = moved };
    SW_TRY(sw_adviser_mend(adviser, &(sw_goal){ .model = adviser->model }, sw_adviser_deadline(adviser, 0.3),
                           &mended, &out->answer));
    out->test = mended.test;
    out->changes = mended.changes;
    return out->answer == SW_ADVICE_SAFE || out->answer == SW_ADVICE_FIXABLE ? find_scope(adviser, out)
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

/* Keep the proposal if it is well-formed, and safe or fixable. */
static sw_status offer(sw_adviser *adviser, sw_advice *advice, sw_proposal proposal, double deadline)
{
    const char *problem;
    sw_advice_answer answer;
    SW_TRY(find_problem(adviser, proposal.test, &problem));
    if (problem)
        return SW_OK;
    SW_TRY(sw_adviser_mend(adviser, &(sw_goal){ .model = adviser->model }, deadline, &proposal, &answer));
    sw_proposals *best = &advice->alternatives;
    if ((answer == SW_ADVICE_SAFE || answer == SW_ADVICE_FIXABLE) &&
        (!best->count || proposal.cost < best->items[0].cost)) {
        best->items[0] = proposal;
        best->count = best->found = 1;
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
    return offer(adviser, advice, proposal, sw_adviser_deadline(adviser, 0.5));
}

static int free_barrier(const sw_test *test)
{
    unsigned used = 0;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *instruction = &test->threads[t].code[i];
            if (sw_ops[instruction->op].barrier == SW_BARRIER_BLOCK)
                used |= 1U << instruction->a.constant;
        }
    }
    int number = 0;
    while (number + 1 < SW_BLOCK_BARRIERS && used >> number & 1)
        number++;
    return number;
}

static sw_status try_barrier(sw_adviser *adviser, sw_advice *advice, sw_edit pair[2], double deadline)
{
    const sw_test *half = sw_edit_apply(adviser->arena, advice->test, &pair[0]);
    sw_proposal proposal = { .test = half ? sw_edit_apply(adviser->arena, half, &pair[1]) : NULL,
                             .cost = 2 * sw_instruction_cost(&pair[0].instruction) };
    if (!proposal.test)
        return sw_fail_nomem(adviser->diag);
    SW_TRY(sw_adviser_edits(adviser, advice->test, (sw_edits){ pair, 2 }, &proposal.changes));
    return offer(adviser, advice, proposal, deadline);
}

/* The narrowest barrier that the two threads share, at each pair of positions. */
static sw_status try_barriers(sw_adviser *adviser, sw_advice *advice, int t, int u, double deadline)
{
    enum { MOST_POSITIONS = 1024 };
    const sw_thread *a = &advice->test->threads[t], *b = &advice->test->threads[u];
    if (sw_thread_is_host(a) || a->cluster != b->cluster ||
        (a->code_count + 1) * (b->code_count + 1) > MOST_POSITIONS)
        return SW_OK;
    sw_instruction barrier = sw_instruction_make(a->warp == b->warp ? SW_OP_BAR_WARP
                                                 : a->cta == b->cta ? SW_OP_BAR_SYNC
                                                                    : SW_OP_BAR_CLUSTER);
    barrier.a.constant = sw_ops[barrier.op].barrier == SW_BARRIER_BLOCK ? free_barrier(advice->test) : 0;
    for (int i = 0; i <= a->code_count; i++) {
        for (int j = 0; j <= b->code_count && sw_clock_seconds() < deadline; j++) {
            sw_edit pair[] = { { SW_EDIT_INSERT, t, i, barrier }, { SW_EDIT_INSERT, u, j, barrier } };
            SW_TRY(try_barrier(adviser, advice, pair, deadline));
        }
    }
    return SW_OK;
}

sw_status sw_advise_barrier(sw_adviser *adviser, sw_advice *advice)
{
    double deadline = sw_adviser_deadline(adviser, 0.3);
    for (int t = 0; t < advice->test->thread_count; t++)
        for (int u = t + 1; u < advice->test->thread_count; u++)
            SW_TRY(try_barriers(adviser, advice, t, u, deadline));
    return SW_OK;
}
