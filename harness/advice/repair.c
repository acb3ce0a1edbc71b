/* Fixes that are no mere strengthening: a wrong parity or count is not weaker than the right one, and a new
 * wait can hang. So each rewriting is judged by itself, then with the orders and fences that it may need, and
 * last with a second rewriting. */

#include "advice/patch.h"

#include "base/clock.h"

#include <string.h>

typedef void rewriter(sw_rewrites *list);

typedef struct {
    sw_adviser *adviser;
    sw_proposals *out;
    size_t limit;
    double deadline;
    bool has_race_free;   /* some fix has no data race, so those that have one are not wanted */
    bool wants_each_kind; /* a fix is wanted for each cost of a rewriting, and not only for the least */
} repair;

static bool has_time(repair *r)
{
    bool has = sw_clock_seconds() < r->deadline;
    r->adviser->complete &= has;
    return has;
}

static bool is_part_of(const sw_changes *a, const sw_changes *b)
{
    size_t same = 0;
    for (size_t i = 0; i < a->count; i++)
        for (size_t k = 0; k < b->count; k++)
            same += strcmp(a->lines[i], b->lines[k]) == 0;
    return same >= a->count;
}

static sw_status keep(repair *r, const sw_proposal *fix)
{
    sw_safety safety;
    SW_TRY(sw_goal_judge(&(sw_goal){ .model = r->adviser->model, .race_free = true, .shares = true },
                         fix->test, &safety, r->adviser->diag));
    if (safety == SW_SAFE && !r->has_race_free)
        r->out->count = r->out->found = 0;
    r->has_race_free |= safety == SW_SAFE;
    bool is_wanted = safety == SW_SAFE || !r->has_race_free;
    for (size_t i = 0; i < r->out->count; i++)
        is_wanted &= !is_part_of(&r->out->items[i].changes, &fix->changes);
    if (is_wanted)
        sw_proposals_add(r->out, fix, r->limit);
    return SW_OK;
}

/* Once there is a fix, dearer rewritings are of little use, and there are many. */
static bool is_worth_trying(const repair *r, const sw_proposal *rewritten)
{
    for (const sw_proposal *fix = r->out->items; r->wants_each_kind && fix < r->out->items + r->out->count;
         fix++)
        if (fix->rewritten && fix->cost == rewritten->cost)
            return false;
    if (r->wants_each_kind)
        return r->out->count < r->limit || rewritten->cost < r->out->items[r->limit - 1].cost;
    return !r->out->count || rewritten->cost <= r->out->items[0].cost;
}

static sw_status try_each(repair *r, const sw_rewrites *list, bool strengthens)
{
    const sw_goal goal = { .model = r->adviser->model, .shares = true };
    for (size_t i = 0; i < list->count && has_time(r); i++) {
        sw_proposal fix = list->items[i];
        sw_advice_answer answer = SW_ADVICE_UNFIXABLE;
        sw_safety safety = SW_UNSAFE;
        if (!is_worth_trying(r, &fix))
            continue;
        fix.rewritten = &list->items[i];
        if (strengthens)
            SW_TRY(sw_adviser_mend(r->adviser, &goal, r->deadline, &fix, &answer));
        else
            SW_TRY(sw_goal_judge(&goal, fix.test, &safety, r->adviser->diag));
        if (safety == SW_SAFE || answer == SW_ADVICE_FIXABLE)
            SW_TRY(keep(r, &fix));
    }
    return SW_OK;
}

static sw_status make(repair *r, const sw_proposal *base, rewriter *kind, sw_rewrites *out)
{
    *out = (sw_rewrites){ .adviser = r->adviser, .base = base, .test = base->test };
    kind(out);
    for (size_t i = 1; r->wants_each_kind && i < out->count;
         i++) { /* cheapest first, and else as they were */
        sw_proposal item = out->items[i];
        sw_proposals_add(&(sw_proposals){ out->items, i, 0 }, &item, i + 1);
    }
    return out->status;
}

static void rewrite_in_place(sw_rewrites *list)
{
    sw_rewrite_operands(list);
    sw_rewrite_accesses(list);
}

static sw_status try_kind(repair *r, const sw_proposal *base, rewriter *kind, bool strengthens)
{
    sw_rewrites list;
    SW_TRY(make(r, base, kind, &list));
    SW_TRY(try_each(r, &list, false));
    return strengthens ? try_each(r, &list, true) : SW_OK;
}

/* Whether a second rewriting of `base` is enough. They are many, so their memory is given back. */
static sw_status has_fix(repair *r, const sw_proposal *base, rewriter *kind, bool strengthens, bool *out)
{
    sw_arena arena = { 0 };
    sw_adviser scratch = *r->adviser;
    sw_proposal items[2];
    sw_proposals found = { items, 0, 0 };
    scratch.arena = &arena;
    sw_status status =
        try_kind(&(repair){ .adviser = &scratch, .out = &found, .limit = 1, .deadline = r->deadline }, base,
                 kind, strengthens);
    r->adviser->complete = scratch.complete;
    *out = found.count > 0;
    sw_arena_close(&arena);
    return status;
}

/* Two faults. */
static sw_status try_pairs(repair *r, const sw_proposal *base, rewriter *first, rewriter *second,
                           bool strengthens)
{
    sw_rewrites list;
    SW_TRY(make(r, base, first, &list));
    for (size_t i = 0; i < list.count && !r->out->count && has_time(r); i++) {
        bool is_promising;
        SW_TRY(has_fix(r, &list.items[i], second, strengthens, &is_promising));
        if (is_promising)
            SW_TRY(try_kind(r, &list.items[i], second, strengthens));
    }
    return SW_OK;
}

/* In a test of nothing but accesses, fences, locks and whole barriers, a new or moved barrier is a new
 * protocol. */
static bool is_signalled(const sw_advice *advice)
{
    bool found = advice->allowed.hazards ||
                 sw_test_uses(advice->test, SW_IS_ASYNC | SW_IS_MBARRIER | SW_ENTERS | SW_EXITS);
    for (int t = 0; t < advice->test->thread_count; t++)
        for (int i = 0; i < advice->test->threads[t].code_count; i++)
            found |= advice->test->threads[t].code[i].op == SW_OP_CLUSTER_ARRIVE;
    return found;
}

sw_status sw_advise_edges(sw_adviser *adviser, size_t limit, sw_advice *advice)
{
    const sw_proposal base = { .test = advice->test };
    repair r = { adviser, &advice->fixes, limit, sw_adviser_deadline(adviser, 0.4), advice->fixes.count > 0,
                 true };
    SW_TRY(try_kind(&r, &base, sw_rewrite_streams, false));
    if (!r.out->count)
        SW_TRY(try_pairs(&r, &base, sw_rewrite_streams, sw_rewrite_streams, false));
    if (!r.out->count)
        SW_TRY(try_kind(&r, &base, sw_rewrite_streams, true));
    r.deadline = sw_adviser_deadline(adviser, 0.3);
    return r.out->count ? SW_OK : try_kind(&r, &base, sw_rewrite_one_stream, true);
}

sw_status sw_advise_repairs(sw_adviser *adviser, size_t limit, sw_advice *advice)
{
    const sw_proposal base = { .test = advice->test };
    repair r = { adviser, &advice->fixes, limit, sw_adviser_deadline(adviser, 0.8), false, false };
    SW_TRY(try_kind(&r, &base, rewrite_in_place, true));
    if (r.out->count || advice->allowed.separate)
        return SW_OK;
    if (!is_signalled(advice)) {
        r.out = &advice->alternatives;
        r.limit = 1;
    }
    SW_TRY(try_kind(&r, &base, sw_rewrite_signals, true));
    if (!r.out->count)
        SW_TRY(try_pairs(&r, &base, rewrite_in_place, rewrite_in_place, true));
    if (!r.out->count)
        SW_TRY(try_kind(&r, &base, sw_rewrite_new_barriers, true));
    if (!r.out->count)
        SW_TRY(try_pairs(&r, &base, rewrite_in_place, sw_rewrite_signals, false));
    if (!r.out->count && advice->allowed.hazard_kinds >> SW_HAZARD_LIFETIME & 1) /* one at each end, say */
        SW_TRY(try_pairs(&r, &base, sw_rewrite_new_barriers, sw_rewrite_new_barriers, false));
    if (!r.out->count && advice->allowed.hang)
        SW_TRY(try_kind(&r, &base, sw_rewrite_counters, true));
    advice->alternatives.found = advice->alternatives.count;
    return SW_OK;
}

sw_status sw_advise_removals(sw_adviser *adviser, const sw_goal *goal, size_t limit, sw_advice *advice)
{
    const sw_proposal base = { .test = advice->test };
    repair r = { adviser, &advice->weakenings, limit, sw_adviser_deadline(adviser, 0.5), false, false };
    sw_rewrites list;
    SW_TRY(make(&r, &base, sw_rewrite_fewer_barriers, &list));
    for (size_t i = 0; i < list.count && has_time(&r); i++) {
        sw_safety safety;
        SW_TRY(sw_goal_judge(goal, list.items[i].test, &safety, adviser->diag));
        if (safety == SW_SAFE)
            sw_proposals_add(r.out, &list.items[i], limit);
    }
    return SW_OK;
}
