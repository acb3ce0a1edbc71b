#include "campaign/entry.h"

#include "advice/vendor_faults.h"
#include "campaign/classify.h"
#include "campaign/judge.h"
#include "device/plan.h"
#include "model/answer_json.h"
#include "model/explain/explain.h"
#include "reports/results/fields.h"
#include "suite/coverage.h"
#include "syntax/print.h"

#include <string.h>

/* Takes the text. */
static json_t *string_from(sw_text *text)
{
    json_t *string = text->failed ? NULL : sw_json_text(sw_text_string(text));
    sw_text_close(text);
    return string;
}

static json_t *count_of(uint64_t count)
{
    return json_integer((json_int_t)count);
}

/* Takes the text. */
static json_t *list_lines(sw_text *text)
{
    json_t *list = json_array();
    for (const char *at = sw_text_string(text), *end; (end = strchr(at, '\n')) != NULL; at = end + 1)
        text->failed |= json_array_append_new(list, json_stringn(at, (size_t)(end - at))) != 0;
    if (text->failed) {
        json_decref(list);
        list = NULL;
    }
    sw_text_close(text);
    return list;
}

static json_t *describe_coverage(const sw_test *test)
{
    sw_text clauses = { 0 }, forms = { 0 };
    sw_test_covers(test, &clauses, &forms);
    return json_pack("{so so}", "clauses", list_lines(&clauses), "forms", list_lines(&forms));
}

sw_status sw_entry_add_warnings(json_t *entry, const sw_test *test, sw_text *text, sw_diag *diag)
{
    sw_arena arena = { 0 };
    sw_note_list faults = { .arena = &arena };
    sw_note_vendor_faults(test, &faults);
    if (text)
        sw_notes_print(faults.first, "  warning", text);
    bool failed = faults.failed ||
                  (faults.first && json_object_set_new(entry, "warnings", sw_notes_json(faults.first)) != 0);
    sw_arena_close(&arena);
    return failed ? sw_fail_nomem(diag) : SW_OK;
}

static int add_question(json_t *entry, const sw_test_state *test_state, const sw_test *test,
                        const sw_model *model)
{
    size_t width = (size_t)test->state_width;
    json_t *targets = json_array(), *forbidden = json_array();
    int failed = 0;
    for (size_t i = 0; i < test_state->allowed.state_count; i++)
        if (sw_state_is_target(test, test_state->allowed.states + i * width))
            failed |= json_array_append_new(targets, count_of(i));
    for (size_t i = 0; i < test_state->forbidden_target_count; i++)
        failed |= json_array_append_new(
            forbidden, sw_answer_state_json(test, test_state->forbidden_targets + i * width));

    sw_text question = { 0 }, explanation = { 0 };
    sw_diag ignored;
    sw_text_put(&question, test->quantifier == SW_FORALL ? "not (" : "");
    sw_prop_print(test, test->question, &question);
    sw_text_put(&question, test->quantifier == SW_FORALL ? ")" : "");
    if (test_state->skipped || sw_explain(model, test, &explanation, &ignored) != SW_OK)
        sw_text_clear(&explanation);
    return failed |
           json_object_update_new(entry, json_pack("{so sb so so so}", "question", string_from(&question),
                                                   "target_allowed", test_state->allowed.target_allowed,
                                                   "targets", targets, "forbidden_targets", forbidden,
                                                   "explanation", string_from(&explanation)));
}

static json_t *list_observed(const sw_test_state *test_state, const sw_test *test)
{
    json_t *list = json_array();
    for (size_t i = 0; i < test_state->observed_count; i++) {
        const sw_observed *seen = &test_state->observed[i];
        if (json_array_append_new(
                list, json_pack("{so so sb sb}", "state", sw_answer_state_json(test, seen->state), "count",
                                count_of(seen->count), "allowed", seen->allowed, "target", seen->target))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *describe_control(const sw_control *control)
{
    if (!control)
        return json_null();
    sw_text source = { 0 };
    sw_test_print(control->test_state->test, &source);
    return json_pack("{so so so ss so so}", "instances", count_of(control->test_state->total.instances),
                     "targets", count_of(control->test_state->total.targets), "name",
                     sw_json_text(control->test_state->test->name), "kind",
                     sw_control_kind_name(control->kind), "sightings",
                     count_of(control->test_state->total.sightings), "source", string_from(&source));
}

/* The settings that showed the most; for a test that held, those that exposed its control. */
static json_t *describe_stress(const sw_test_state *test_state, const sw_control *control,
                               const sw_device_info *info)
{
    const sw_test_state *source = control && !test_state->total.forbidden ? control->test_state : test_state;
    if (test_state->violating.variant)
        return sw_stress_to_json(&test_state->violating, &test_state->program.layout);
    if (!source->tuning.best_count)
        return json_object();
    sw_stress stress = sw_test_state_lend(source, &source->tuning.best[0].stress, test_state);
    sw_stress_fit(&stress, &test_state->program.layout, info);
    return sw_stress_to_json(&stress, &test_state->program.layout);
}

static json_t *describe_peak(const sw_test_state *test_state)
{
    const sw_trial_stats *best = &test_state->tuning.best[0].stats;
    double seconds = best->seconds > 0 ? best->seconds : 1;
    return json_pack("{sf sf sf}", "instances_per_second", test_state->peak_instances, "targets_per_second",
                     (double)best->targets / seconds, "sightings_per_second",
                     (double)best->sightings / seconds);
}

static json_t *list_variants(const sw_test_state *test_state)
{
    sw_text names = { 0 };
    for (uint32_t left = test_state->variants; left; left &= left - 1)
        sw_text_format(&names, "%s\n", sw_stream_variant_name((sw_stream_variant)__builtin_ctz(left)));
    return list_lines(&names);
}

static int add_run(json_t *entry, const sw_test_state *test_state, const sw_test *test,
                   const sw_device_info *info)
{
    const sw_trial_stats *total = &test_state->total;
    const sw_control *control = sw_judge_control(test_state);
    sw_text reason = { 0 };
    sw_verdict verdict = sw_judge(test_state, &reason);
    int failed = json_object_update_new(
        entry,
        json_pack("{so so so so so so sf ss so so so so}", "observed", list_observed(test_state, test),
                  "instances", count_of(total->instances), "timeouts", count_of(total->timeouts), "filtered",
                  count_of(total->filtered), "sightings", count_of(total->sightings), "launches",
                  count_of(total->launches), "seconds", total->seconds, "verdict", sw_verdict_name(verdict),
                  "reason", string_from(&reason), "control", describe_control(control), "stress",
                  describe_stress(test_state, control, info), "peak", describe_peak(test_state)));
    if (test_state->variants)
        failed |= json_object_set_new(entry, "variants", list_variants(test_state));
    if (verdict == SW_VERDICT_HELD)
        failed |= json_object_set_new(entry, "confidence", json_real(sw_judge_confidence(test_state)));
    return failed;
}

sw_status sw_entry_make(const sw_campaign *campaign, const sw_job *job, const sw_test_state *test_state,
                        json_t **out, sw_diag *diag)
{
    const sw_test *test = job->entry->test;
    json_t *entry = sw_answer_test_json(test, campaign->model, &test_state->allowed);
    int failed = json_object_update_new(entry, json_pack("{so ss so}", "index", count_of(job->index),
                                                         "description", test->description, "family",
                                                         sw_json_text(job->entry->family)));
    failed |= json_object_update_new(entry, sw_test_classify(test));
    failed |= json_object_update_new(entry, describe_coverage(test));
    failed |= sw_entry_add_warnings(entry, test, NULL, diag) != SW_OK;
    failed |= add_question(entry, test_state, test, campaign->model);
    failed |= add_run(entry, test_state, test, &campaign->device->info);
    *out = failed ? NULL : json_object();
    sw_status status = sw_record_add(*out, SW_JSON_TEST, entry, diag);
    if (status != SW_OK)
        json_decref(*out);
    return status;
}
