#include "advice/adviser.h"

#include "base/clock.h"
#include "syntax/print.h"

#include <string.h>

enum { MOST_SOLUTIONS = 512 };

double sw_adviser_deadline(const sw_adviser *adviser, double share)
{
    double now = sw_clock_seconds();
    return now + share * (adviser->end - now);
}

sw_status sw_adviser_keep(sw_adviser *adviser, sw_text *text, const char **out)
{
    *out = text->failed ? NULL : sw_arena_string(adviser->arena, sw_text_string(text), text->size);
    sw_text_close(text);
    return *out ? SW_OK : sw_fail_nomem(adviser->diag);
}

/* Changes may be shared between proposals, so the list grows into a copy. */
sw_status sw_adviser_say(sw_adviser *adviser, sw_text *line, sw_changes *changes)
{
    const char *kept;
    SW_TRY(sw_adviser_keep(adviser, line, &kept));
    const char **lines = sw_arena_alloc(adviser->arena, changes->count + 1, sizeof *lines);
    if (!lines)
        return sw_fail_nomem(adviser->diag);
    for (size_t i = 0; i < changes->count; i++)
        lines[i] = changes->lines[i];
    lines[changes->count++] = kept;
    changes->lines = lines;
    return SW_OK;
}

void sw_proposals_add(sw_proposals *list, const sw_proposal *proposal, size_t limit)
{
    size_t at = list->count;
    for (; at > 0 && list->items[at - 1].cost > proposal->cost; at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = *proposal;
    list->count += list->count < limit;
    list->found++;
}

int sw_count_plain(const sw_test *test)
{
    int count = 0;
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            count += sw_op_is(test->threads[t].code[i].op, SW_IS_ACCESS) &&
                     test->threads[t].code[i].order == SW_ORDER_WEAK;
    return count;
}

void sw_describe_position(const sw_test *test, int thread, int at, sw_text *out)
{
    const sw_thread *own = &test->threads[thread];
    sw_text named = { 0 }, other = { 0 };
    int rank = 0, count = 0;
    if (at < own->code_count)
        sw_instruction_print(test, thread, &own->code[at], &named);
    for (int i = 0; i < own->code_count; i++) {
        sw_text_clear(&other);
        sw_instruction_print(test, thread, &own->code[i], &other);
        count += strcmp(sw_text_string(&named), sw_text_string(&other)) == 0;
        rank = i == at ? count : rank;
    }
    if (count > 1)
        sw_text_format(out, " (number %d of the %d such lines)", rank, count);
    out->failed |= named.failed || other.failed;
    sw_text_close(&named);
    sw_text_close(&other);
}

sw_status sw_adviser_edits(sw_adviser *adviser, const sw_test *test, sw_edits edits, sw_changes *changes)
{
    for (size_t i = 0; i < edits.count; i++) {
        sw_text line = { 0 };
        sw_edit_print(test, &edits.edits[i], &line);
        sw_describe_position(test, edits.edits[i].thread, edits.edits[i].at, &line);
        SW_TRY(sw_adviser_say(adviser, &line, changes));
    }
    return SW_OK;
}

sw_status sw_adviser_moves(sw_adviser *adviser, const sw_test *test, const sw_test *moved,
                           sw_changes *changes)
{
    for (int i = 0; i < test->location_count; i++) {
        const sw_location *location = &moved->locations[i];
        if (location->place == test->locations[i].place || location->alias_of != SW_NONE)
            continue;
        sw_text line = { 0 };
        sw_text_format(&line, "move %s to %s memory", location->name, sw_place_name(location->place));
        if (location->place == SW_PLACE_SHARED_OF)
            sw_text_format(&line, " of block %d alone", location->owner);
        SW_TRY(sw_adviser_say(adviser, &line, changes));
    }
    return SW_OK;
}

static sw_status apply_choice(sw_adviser *adviser, const sw_choices *choices, const sw_level *choice,
                              sw_proposal *proposal)
{
    sw_edits edits;
    proposal->test = sw_choices_apply(adviser->arena, choices, choice);
    if (!proposal->test || !sw_choices_edits(adviser->arena, choices, choice, &edits))
        return sw_fail_nomem(adviser->diag);
    proposal->cost += sw_choices_cost(choices, choice);
    return sw_adviser_edits(adviser, choices->test, edits, &proposal->changes);
}

static bool is_as_written(const sw_choices *choices, const sw_level *choice)
{
    for (size_t i = 0; i < choices->count; i++)
        if (choice[i] != choices->slots[i].written)
            return false;
    return true;
}

sw_status sw_adviser_propose(sw_adviser *adviser, const sw_choices *choices, const sw_goal *goal,
                             size_t limit, double deadline, sw_proposals *out)
{
    sw_minimal found;
    SW_TRY(sw_minimal_find(adviser->arena, choices, goal, MOST_SOLUTIONS, deadline, &found, adviser->diag));
    adviser->complete &= found.complete;
    for (size_t i = 0; i < found.count; i++) {
        if (is_as_written(choices, found.choices[i]))
            continue;
        out->found++;
        if (out->count < limit)
            SW_TRY(apply_choice(adviser, choices, found.choices[i], &out->items[out->count++]));
    }
    return SW_OK;
}

sw_status sw_adviser_mend(sw_adviser *adviser, const sw_goal *goal, double deadline, sw_proposal *proposal,
                          sw_advice_answer *answer)
{
    sw_safety safety = SW_UNDECIDED;
    if (sw_clock_seconds() < deadline)
        SW_TRY(sw_goal_judge(goal, proposal->test, &safety, adviser->diag));
    *answer = SW_ADVICE_SAFE;
    if (safety == SW_SAFE)
        return SW_OK;
    sw_choices choices;
    sw_minimal found;
    if (!sw_choices_above(adviser->arena, proposal->test, SW_SCOPE_SYS, &choices))
        return sw_fail_nomem(adviser->diag);
    SW_TRY(sw_minimal_find(adviser->arena, &choices, goal, MOST_SOLUTIONS, deadline, &found, adviser->diag));
    adviser->complete &= found.complete;
    *answer = found.count ? SW_ADVICE_FIXABLE : found.complete ? SW_ADVICE_UNFIXABLE : SW_ADVICE_UNDECIDED;
    return found.count ? apply_choice(adviser, &choices, found.choices[0], proposal) : SW_OK;
}
