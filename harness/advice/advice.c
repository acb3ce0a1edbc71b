#include "advice/adviser.h"

#include "advice/vendor_faults.h"
#include "base/clock.h"
#include "ir/streams.h"

#include <string.h>

static const char *problem_in_cxx(const sw_allowed *allowed)
{
    if (allowed->racy)
        return "it has a data race, which C++ leaves undefined";
    if (sw_allowed_safety(allowed) == SW_UNDECIDED)
        return "a loop bound leaves its safety in C++ undecided";
    if (allowed->target_allowed)
        return "C++ still allows the target";
    if (allowed->hazards)
        return "it has a hazard in C++";
    return sw_allowed_safety(allowed) == SW_SAFE ? NULL : "it may not terminate in C++";
}

static sw_status settle_cxx(sw_adviser *adviser, sw_proposal *proposal)
{
    sw_allowed allowed;
    sw_status status = sw_model_check(adviser->arena, adviser->cxx, proposal->test, (sw_machine){ 0 },
                                      &allowed, adviser->diag);
    if (status == SW_ERR_NOMEM)
        return status;
    if (status != SW_OK) {
        proposal->cxx_problem = status == SW_ERR_UNSUPPORTED
                                    ? "C++ has no proxies, aliases, mbarriers or asynchronous copies"
                                    : "it is past the limits of the cxx model";
        return SW_OK;
    }
    proposal->cxx_problem = problem_in_cxx(&allowed);
    sw_proposal mended = { .test = proposal->test };
    sw_advice_answer answer = SW_ADVICE_SAFE;
    if (proposal->cxx_problem)
        SW_TRY(sw_adviser_mend(adviser, &(sw_goal){ .model = adviser->cxx, .also = adviser->model },
                               sw_adviser_deadline(adviser, 0.2), &mended, &answer));
    proposal->cxx = answer == SW_ADVICE_SAFE || answer == SW_ADVICE_FIXABLE ? mended.test : NULL;
    proposal->cxx_changes = mended.changes;
    proposal->cxx_needs_atomics = sw_count_plain(mended.test) < sw_count_plain(proposal->test);
    return SW_OK;
}

/* The test's own description tells of what was wrong with it, so a proposal has none. */
static sw_status finish(sw_adviser *adviser, const sw_test *original, sw_proposals *list, const char *kind)
{
    enum { SUFFIX_ROOM = 32 };
    for (size_t i = 0; i < list->count; i++) {
        sw_test *named = sw_test_clone(adviser->arena, list->items[i].test);
        if (named && strlen(named->name) + SUFFIX_ROOM < SW_MAX_TEST_NAME)
            named->name = sw_arena_format(adviser->arena, "%s-%s%zu", named->name, kind, i + 1);
        if (!named || !named->name)
            return sw_fail_nomem(adviser->diag);
        named->description = "";
        list->items[i].test = named;
        SW_TRY(sw_advise_warnings(adviser, original, &list->items[i]));
        SW_TRY(settle_cxx(adviser, &list->items[i]));
    }
    return SW_OK;
}

/* A weakening keeps what the test has: no race, waits that are morally strong, and safety in C++. */
static sw_status find_weakenings(sw_adviser *adviser, size_t limit, sw_advice *advice)
{
    advice->own.test = advice->test;
    SW_TRY(settle_cxx(adviser, &advice->own));
    sw_goal goal = { .model = adviser->model,
                     .also = advice->own.cxx_problem ? NULL : adviser->cxx,
                     .race_free = !advice->allowed.racy,
                     .strong_waits = advice->allowed.strong_waits };
    sw_choices choices;
    double deadline = sw_adviser_deadline(adviser, 0.6);
    if (!sw_choices_below(adviser->arena, advice->test, &choices))
        return sw_fail_nomem(adviser->diag);
    SW_TRY(sw_adviser_propose(adviser, &choices, &goal, limit, deadline, &advice->weakenings));
    SW_TRY(sw_advise_removals(adviser, &goal, limit, advice));
    return finish(adviser, advice->test, &advice->weakenings, "weaker");
}

static sw_status find_fixes(sw_adviser *adviser, size_t limit, sw_advice *advice)
{
    sw_choices choices;
    if (!sw_choices_above(adviser->arena, advice->test, SW_SCOPE_SYS, &choices))
        return sw_fail_nomem(adviser->diag);
    bool is_vacuous = advice->allowed.hazard_kinds >> SW_HAZARD_VACUOUS & 1;
    SW_TRY(sw_adviser_propose(adviser, &choices, &(sw_goal){ .model = adviser->model }, limit,
                              sw_adviser_deadline(adviser, 0.5), &advice->fixes));
    if (sw_test_submitter(advice->test) != SW_NONE && !is_vacuous)
        SW_TRY(sw_advise_edges(adviser, limit, advice));
    if (!advice->fixes.count && !is_vacuous)
        SW_TRY(sw_advise_repairs(adviser, limit, advice));
    advice->answer = advice->fixes.count ? SW_ADVICE_FIXABLE
                     : adviser->complete ? SW_ADVICE_UNFIXABLE
                                         : SW_ADVICE_UNDECIDED;
    return finish(adviser, advice->test, &advice->fixes, "fix");
}

static sw_status find_answer(sw_adviser *adviser, size_t limit, sw_advice *advice)
{
    bool is_safe = sw_allowed_safety(&advice->allowed) == SW_SAFE;
    if (is_safe && !advice->allowed.separate)
        return find_weakenings(adviser, limit, advice);
    if (!is_safe)
        SW_TRY(find_fixes(adviser, limit, advice));
    if (advice->answer == SW_ADVICE_FIXABLE)
        return SW_OK;
    if (advice->allowed.separate) {
        advice->answer = SW_ADVICE_PLACEMENT;
        SW_TRY(sw_advise_placement(adviser, advice));
    }
    return finish(adviser, advice->test, &advice->alternatives, "alternative");
}

sw_status sw_advise(sw_arena *arena, const sw_test *test, sw_advice_options options, sw_advice *out,
                    sw_diag *diag)
{
    *out = (sw_advice){ .test = test, .model = options.model, .answer = SW_ADVICE_SAFE };
    SW_TRY(sw_model_check(arena, options.model, test, (sw_machine){ 0 }, &out->allowed, diag));
    sw_adviser adviser = { arena, options.model, NULL, sw_clock_seconds() + options.seconds, true, diag };
    SW_TRY(sw_model_find("cxx", &adviser.cxx, diag));
    sw_proposals *lists[] = { &out->fixes, &out->weakenings, &out->alternatives };
    for (size_t i = 0; i < SW_COUNT(lists); i++) {
        lists[i]->items = sw_arena_alloc(arena, options.limit + 1, sizeof(sw_proposal));
        if (!lists[i]->items)
            return sw_fail_nomem(diag);
    }
    sw_note_list faults = { .arena = arena };
    sw_note_vendor_faults(test, &faults);
    if (faults.failed)
        return sw_fail_nomem(diag);
    out->vendor_faults = faults.first;
    sw_text layout = { 0 };
    sw_topology_describe(test, &layout);
    SW_TRY(sw_adviser_keep(&adviser, &layout, &out->layout));
    SW_TRY(find_answer(&adviser, options.limit, out));
    SW_TRY(sw_advise_layouts(&adviser, out));
    out->complete = adviser.complete;
    return SW_OK;
}
