#include "model/analysis.h"
#include "model/assumptions.h"
#include "model/axioms/axioms.h"
#include "model/placement.h"
#include "model/vacuity.h"

static const sw_model *const models[] = { &sw_model_ptx, &sw_model_cxx, &sw_model_sc };

sw_status sw_model_find(const char *name, const sw_model **out, sw_diag *diag)
{
    for (size_t i = 0; i < SW_COUNT(models); i++)
        if (strcmp(models[i]->name, name) == 0) {
            *out = models[i];
            return SW_OK;
        }
    return sw_fail(diag, SW_ERR_INPUT, "unknown model '%s': choose ptx, cxx or sc", name);
}

const char *sw_model_name(const sw_model *model)
{
    return model->name;
}

/* Copy a text into the arena; NULL if it is empty. */
static sw_status keep_text(sw_arena *arena, const sw_text *text, const char **out, sw_diag *diag)
{
    SW_TRY(sw_text_status(text, diag));
    *out = text->size ? sw_arena_string(arena, text->data, text->size) : NULL;
    return *out || !text->size ? SW_OK : sw_fail_nomem(diag);
}

static void describe_incomplete(const sw_analysis *analysis, const sw_allowed *allowed, sw_text *out)
{
    const char *const doubts[] = { analysis->all_states ? NULL : "final states",
                                   allowed->terminates || allowed->hang ? NULL : "a hang",
                                   allowed->race_unknown ? "a data race" : NULL,
                                   sw_analysis_lacks_hazards(analysis) ? "a hazard" : NULL };
    const char *separator = "";
    sw_text_format(out, "the loop bound cut the search short after %d round%s, so it may have missed ",
                   analysis->bound, analysis->bound == 1 ? "" : "s");
    for (size_t i = 0; i < SW_COUNT(doubts); i++)
        if (doubts[i]) {
            sw_text_format(out, "%s%s", separator, doubts[i]);
            separator = " or ";
        }
}

static sw_status report_texts(const sw_analysis *analysis, sw_arena *arena, sw_machine machine,
                              sw_text *scratch, sw_allowed *out, sw_diag *diag)
{
    const sw_findings *found = &analysis->search.found;
    SW_TRY(keep_text(arena, &found->hang, &out->hang, diag));
    sw_describe_separate(&analysis->program, scratch);
    SW_TRY(keep_text(arena, scratch, &out->separate, diag));
    sw_text_clear(scratch);
    sw_describe_torn(&analysis->program, machine, scratch);
    unsigned unspecified = out->hazard_kinds & ~(1U << SW_HAZARD_RACE | 1U << SW_HAZARD_VACUOUS);
    if (!scratch->size && !found->race.size && unspecified)
        sw_text_format(scratch, "the PTX ISA promises nothing of a test with a %s hazard",
                       sw_hazard_name((sw_hazard)__builtin_ctz(unspecified)));
    SW_TRY(keep_text(arena, scratch->size ? scratch : &found->race, &out->undefined, diag));
    sw_text_clear(scratch);
    if (!sw_analysis_is_complete(analysis))
        describe_incomplete(analysis, out, scratch);
    return keep_text(arena, scratch, &out->incomplete, diag);
}

static sw_status report_notes(const sw_analysis *analysis, sw_arena *arena, sw_allowed *out, sw_diag *diag)
{
    const sw_findings *found = &analysis->search.found;
    sw_note_list hazards = { .arena = arena }, assumptions = hazards;
    out->hazard_kinds = found->hazards & ~(unsigned)SW_ANY_RACE;
    SW_EACH(hazard, out->hazard_kinds) {
        SW_TRY(sw_text_status(&found->hazard[hazard], diag));
        for (int i = 0; i < 2; i++)
            sw_note_add(&hazards, sw_hazard_name((sw_hazard)hazard), found->hazard_lines[hazard][i], "%s",
                        sw_text_string(&found->hazard[hazard]));
    }
    if (sw_note_vacuity(analysis->program.test, out, analysis->all_states, &hazards))
        out->hazard_kinds |= 1U << SW_HAZARD_VACUOUS;
    sw_note_assumptions(&analysis->program, &assumptions);
    out->hazards = hazards.first;
    out->assumptions = assumptions.first;
    return hazards.failed || assumptions.failed ? sw_fail_nomem(diag) : SW_OK;
}

sw_status sw_analysis_report(const sw_analysis *analysis, sw_arena *arena, sw_machine machine,
                             sw_allowed *out, sw_diag *diag)
{
    const sw_test *test = analysis->program.test;
    const sw_findings *found = &analysis->search.found;
    *out = (sw_allowed){ .states = sw_state_set_sorted(&found->states, arena),
                         .state_count = found->states.count,
                         .can_end = found->can_end,
                         .terminates = analysis->all_hangs && !found->hangs,
                         .racy = found->hazards & SW_ANY_RACE,
                         .race_unknown = !analysis->all_races && !(found->hazards & SW_ANY_RACE),
                         .strong_waits = sw_waits_are_strong(&analysis->program),
                         .barrier_can_hang = found->barrier_hangs ||
                                             (!analysis->all_barrier_hangs && analysis->program.has_waits) };
    if (!out->states)
        return sw_fail_nomem(diag);
    for (size_t i = 0; i < found->states.count && !out->target_allowed; i++)
        out->target_allowed = sw_state_is_target(test, sw_state_set_at(&found->states, i));
    out->holds = out->target_allowed == (test->quantifier == SW_EXISTS);
    out->target_unknown = !out->target_allowed && !analysis->all_states;

    SW_TRY(report_notes(analysis, arena, out, diag));

    sw_text scratch = { 0 };
    sw_status status = report_texts(analysis, arena, machine, &scratch, out, diag);
    sw_text_close(&scratch);
    return status;
}

sw_status sw_model_check(sw_arena *arena, const sw_model *model, const sw_test *test, sw_machine machine,
                         sw_allowed *out, sw_diag *diag)
{
    sw_analysis analysis;
    sw_status status = sw_analysis_open(&analysis, model, test, machine.progress, diag);
    if (status == SW_OK)
        status = sw_analysis_report(&analysis, arena, machine, out, diag);
    sw_analysis_close(&analysis);
    return status;
}

bool sw_allowed_has(const sw_allowed *allowed, const sw_test *test, const sw_value *state)
{
    size_t width = (size_t)test->state_width, low = 0, high = allowed->state_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = sw_state_compare(allowed->states + middle * width, state, width);
        if (order == 0)
            return true;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}
