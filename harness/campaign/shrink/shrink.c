#include "campaign/shrink/shrink.h"

#include "reports/results/results.h"
#include "syntax/print.h"

#include <string.h>

enum { FIRST_TRY_FACTOR = 10 }; /* a step that fails costs a try, and this one everything */

/* The commonest forbidden state of an entry. False if it has none. */
static bool read_violation(const json_t *entry, const sw_test *test, sw_value *values)
{
    const json_t *commonest = NULL;
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(entry, "observed"), i, row)
        if (json_is_false(json_object_get(row, "allowed")) &&
            sw_field_number(row, "count") > sw_field_number(commonest, "count"))
            commonest = row;
    for (int c = 0; commonest && c < test->state_width; c++) {
        const json_t *value = json_object_get(json_object_get(commonest, "state"), test->columns[c].name);
        if (!json_is_integer(value))
            return false;
        values[c] = json_integer_value(value);
    }
    return commonest != NULL;
}

/* Results do not record what only the filter names. Values from any execution that let the state pass will
 * do: the state is then forbidden with no filter too. */
static sw_status pass_filter(sw_shrinker *s, const sw_test *test, sw_value *values, sw_diag *diag)
{
    sw_test unfiltered = *test;
    sw_allowed allowed;
    unfiltered.state_width = test->column_count;
    unfiltered.filter = NULL;
    SW_TRY(sw_model_check(&s->arena, s->campaign.model, &unfiltered, (sw_machine){ 0 }, &allowed, diag));
    for (size_t i = 0; i < allowed.state_count && !sw_prop_holds(test->filter, values); i++)
        for (int c = test->state_width; c < test->column_count; c++)
            values[c] = allowed.states[i * (size_t)test->column_count + (size_t)c];
    return SW_OK;
}

/* With `settings`, or else searching for some. *entry is NULL unless there was a violation. */
static sw_status run_once(const sw_campaign *usual, const sw_test *test, const sw_stress *settings,
                          json_t **entry, sw_diag *diag)
{
    sw_campaign campaign = *usual;
    campaign.settings = settings;
    campaign.seconds /= 2;
    campaign.confidence = 0.99; /* so that it ends once the state is well seen */
    campaign.without_controls = campaign.forgets = campaign.fresh = true;
    sw_status status =
        sw_campaign_run_one(&campaign, &(sw_suite_entry){ test, "shrink", "shrink" }, entry, diag);
    if (status != SW_OK || sw_results_verdict(*entry) != SW_VERDICT_VIOLATION) {
        json_decref(*entry);
        *entry = NULL;
    }
    return status;
}

static sw_status run_test(const sw_campaign *campaign, const sw_test *test, const sw_stress *settings,
                          json_t **entry, sw_diag *diag)
{
    *entry = NULL;
    if (settings->blocks)
        SW_TRY(run_once(campaign, test, settings, entry, diag));
    return *entry ? SW_OK : run_once(campaign, test, NULL, entry, diag);
}

sw_status sw_shrink_retry(sw_shrinker *s, bool jit, bool *shows, sw_diag *diag)
{
    sw_campaign campaign = s->campaign;
    json_t *entry;
    campaign.jit = jit;
    campaign.seconds *= FIRST_TRY_FACTOR;
    sw_status status = run_test(&campaign, s->smallest.test, &s->settings, &entry, diag);
    *shows = entry != NULL;
    json_decref(entry);
    return status;
}

/* If the candidate shows a violation, it becomes the smallest, and asks for the state that it showed most. */
static sw_status try_finding(sw_shrinker *s, const sw_campaign *campaign, const sw_finding *candidate,
                             const sw_stress *settings, bool *shows, sw_diag *diag)
{
    sw_value values[SW_MAX_COLUMNS];
    memcpy(values, candidate->state, sizeof values);
    json_t *evidence;
    s->tries++;
    if (campaign->device) {
        SW_TRY(run_test(campaign, candidate->test, settings, &evidence, diag));
        *shows = read_violation(evidence, candidate->test, values);
    } else {
        evidence = sw_shrink_audit(s, candidate->test, &(sw_diag){ 0 });
        *shows = sw_audit_find_check(evidence, "too-weak", NULL) != NULL;
    }
    if (*shows && campaign->device) {
        json_decref(s->entry);
        s->entry = json_incref(evidence);
        sw_stress_from_json(json_object_get(evidence, "stress"), &s->settings);
    }
    json_decref(evidence);
    sw_finding aimed = { 0 };
    if (*shows)
        SW_TRY(sw_finding_make(&s->arena, candidate->test, values, &aimed, diag));
    *shows = aimed.test != NULL;
    s->smallest = *shows ? aimed : s->smallest;
    return SW_OK;
}

static int count_instructions(const sw_test *test)
{
    int count = 0;
    for (int t = 0; t < test->thread_count; t++)
        count += test->threads[t].code_count;
    return count;
}

static bool has_control(sw_arena *arena, const sw_model *model, const sw_test *test)
{
    sw_diag ignored;
    for (sw_control_kind kind = SW_CONTROL_WEAKENED; kind <= SW_CONTROL_SPLIT; kind++) {
        sw_control_candidate next = { 0 };
        sw_allowed allowed;
        for (int number = 0;
             !next.is_last && sw_control_make(arena, test, kind, number, &next, &ignored) == SW_OK; number++)
            if (next.test &&
                sw_model_check(arena, model, next.test, (sw_machine){ 0 }, &allowed, &ignored) == SW_OK &&
                allowed.target_allowed)
                return true;
    }
    return false;
}

/* The audit reads one thread at a time, and keeps every result alive. It would not notice that a step had
 * made the state one that no fault could give, or had left a load for the compiler to drop. */
static bool audit_can_judge(sw_arena *arena, const sw_shrinker *s, const sw_test *test)
{
    const sw_test *was = s->smallest.test;
    bool only_drops_name =
        test->state_width < was->state_width && count_instructions(test) == count_instructions(was);
    return !only_drops_name && has_control(arena, s->campaign.model, test);
}

/* Whether the candidate can run, and the model forbids its state. *settings are the smallest's, as they
 * apply to it. */
static bool is_worth_trying(const sw_shrinker *s, const sw_reduction *step, sw_stress *settings)
{
    sw_arena arena = { 0 };
    sw_diag ignored;
    sw_test_state from = { 0 }, to = { 0 };
    const sw_campaign *campaign = &s->campaign;
    bool is_forbidden = sw_test_state_open(&arena, &to, step->finding.test, campaign->model, campaign->via,
                                           &s->info, &ignored) == SW_OK &&
                        !to.skipped && !to.allowed.target_allowed && to.allowed.can_end &&
                        !to.allowed.undefined && !to.allowed.incomplete;
    *settings = s->settings;
    if (is_forbidden && sw_test_state_open(&arena, &from, s->smallest.test, campaign->model, campaign->via,
                                           &s->info, &ignored) == SW_OK) {
        *settings = sw_test_state_lend(&from, &s->settings, &to);
        is_forbidden = campaign->device || audit_can_judge(&arena, s, step->finding.test);
    }
    for (int t = step->removed_thread; t != SW_NONE && t + 1 < SW_RUN_ROLES; t++)
        settings->roles[t] = settings->roles[t + 1];
    sw_arena_close(&arena);
    return is_forbidden;
}

static void log_step(const sw_shrinker *s)
{
    const sw_test *test = s->smallest.test;

    fprintf(s->log, "step %zu, after %zu tries: threads %d, instructions %d, names in the question %d\n",
            s->steps, s->tries, test->thread_count, count_instructions(test), test->state_width);
}

/* Go round the steps until a whole round takes none. A test that was tried once is not tried again. */
static sw_status reduce(sw_shrinker *s, json_t *tried, sw_diag *diag)
{
    bool progressed = false;
    for (int number = 0; !sw_campaign_is_stopped(&s->campaign);) {
        sw_reduction step;
        sw_stress settings;
        bool shows = false;
        char hash[SW_HASH_HEX] = "";
        SW_TRY(sw_finding_reduce(&s->arena, &s->smallest, number, &step, diag));
        if (step.is_last && !progressed)
            break;
        if (step.finding.test)
            sw_hash_hex(sw_test_hash(step.finding.test), hash);
        if (*hash && !json_object_get(tried, hash) && is_worth_trying(s, &step, &settings))
            SW_TRY(try_finding(s, &s->campaign, &step.finding, &settings, &shows, diag));
        if (json_object_set_new(tried, hash, json_true()) != 0)
            return sw_fail_nomem(diag);
        s->steps += shows;
        if (shows)
            log_step(s);
        progressed = !step.is_last && (progressed || shows);
        number = step.is_last ? 0 : number + !shows;
    }
    return SW_OK;
}

/* A violation that shows with each instruction written as the test has it owes nothing to any library. */
static sw_status try_as_recorded(sw_shrinker *s, sw_diag *diag)
{
    const sw_finding whole = s->smallest;
    const sw_stress settings = s->settings;
    const sw_lowering recorded = s->campaign.via, choices[] = { SW_THROUGH_PTX, recorded };
    for (size_t i = s->info.backend != SW_CUDA || recorded == SW_THROUGH_PTX;
         i < SW_COUNT(choices) && !s->showed; i++) {
        s->campaign.via = choices[i];
        sw_campaign patient = s->campaign;
        patient.seconds *= FIRST_TRY_FACTOR;
        SW_TRY(try_finding(s, &patient, &whole, &settings, &s->showed, diag));
    }
    return SW_OK;
}

sw_status sw_shrink(sw_shrinker *s, const sw_test *test, const json_t *recorded, sw_diag *diag)
{
    sw_value values[SW_MAX_COLUMNS] = { 0 };
    if (!read_violation(recorded, test, values))
        return sw_fail(diag, SW_ERR_INPUT, "%.200s has no recorded forbidden state", test->name);
    if (test->filter)
        SW_TRY(pass_filter(s, test, values, diag));
    SW_TRY(sw_finding_make(&s->arena, test, values, &s->smallest, diag));
    if (!s->smallest.test)
        return sw_fail(diag, SW_ERR_INPUT, "the recorded state of %.200s is none that it could ask for",
                       test->name);
    if (!sw_stress_from_json(json_object_get(recorded, "stress"), &s->settings))
        s->settings = (sw_stress){ 0 };
    SW_TRY(try_as_recorded(s, diag));
    json_t *tried = json_object();
    sw_status status = s->showed ? reduce(s, tried, diag) : SW_OK;
    json_decref(tried);
    return status == SW_OK ? sw_shrink_blame(s, diag) : status;
}

void sw_shrinker_close(sw_shrinker *s)
{
    json_decref(s->entry);
    json_decref(s->audit);
    sw_text_close(&s->grounds);
    sw_arena_close(&s->arena);
}
