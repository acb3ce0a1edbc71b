#include "campaign/test_state.h"

#include "codegen/question.h"
#include "syntax/print.h"

#include <stdlib.h>
#include <string.h>

enum { COLUMN_VALUES = 12, MOST_CANDIDATES = 4096, MOST_ROWS = 1 << 16 };

/* Values that a column might take in a forbidden target. */
typedef struct {
    sw_value values[COLUMN_VALUES];
    size_t count;
} choices;

static void offer(choices *column, sw_value value)
{
    for (size_t i = 0; i < column->count; i++)
        if (column->values[i] == value)
            return;
    if (column->count < COLUMN_VALUES)
        column->values[column->count++] = value;
}

/* Offer each constant to the column that it is compared with. */
static void offer_constants(const sw_prop *prop, choices *columns)
{
    if (!prop)
        return;
    if (prop->kind == SW_PROP_COMPARE && (prop->a.column == SW_NONE) != (prop->b.column == SW_NONE)) {
        bool first = prop->a.column != SW_NONE;
        offer(&columns[first ? prop->a.column : prop->b.column], first ? prop->b.constant : prop->a.constant);
    }
    offer_constants(prop->left, columns);
    offer_constants(prop->right, columns);
}

static size_t list_forbidden_targets(const sw_test_state *test_state, const choices *columns, sw_value *out)
{
    const sw_test *test = test_state->test;
    size_t width = (size_t)test->state_width, found = 0;
    for (size_t number = 0; number < MOST_CANDIDATES && found < SW_FORBIDDEN_TARGETS; number++) {
        sw_value *state = out + found * width;
        size_t rest = number;
        for (size_t i = 0; i < width; i++) {
            state[i] = columns[i].values[rest % columns[i].count];
            rest /= columns[i].count;
        }
        if (rest)
            break;
        found += sw_state_is_target(test, state) && !sw_allowed_has(&test_state->allowed, test, state);
    }
    return found;
}

static sw_status find_targets(sw_arena *arena, sw_test_state *test_state, sw_diag *diag)
{
    const sw_test *test = test_state->test;
    size_t width = (size_t)test->state_width;
    choices columns[SW_MAX_COLUMNS] = { 0 };
    offer_constants(test->question, columns);
    for (size_t s = 0; s < test_state->allowed.state_count; s++) {
        const sw_value *state = test_state->allowed.states + s * width;
        for (size_t i = 0; i < width; i++)
            offer(&columns[i], state[i]);
        if (!test_state->target_state && sw_state_is_target(test, state))
            test_state->target_state = state;
    }
    for (size_t i = 0; i < width; i++)
        if (columns[i].count < 2) /* a stale 0 is the usual way to differ from the only allowed value */
            offer(&columns[i], 0);

    sw_value *targets = sw_arena_alloc(arena, SW_FORBIDDEN_TARGETS * width, sizeof *targets);
    if (!targets)
        return sw_fail_nomem(diag);
    test_state->forbidden_targets = targets;
    if (!test_state->allowed.target_allowed && !test_state->allowed.incomplete)
        test_state->forbidden_target_count = list_forbidden_targets(test_state, columns, targets);
    if (!test_state->target_state && test_state->forbidden_target_count)
        test_state->target_state = targets;
    return SW_OK;
}

static sw_status analyse(sw_arena *arena, sw_test_state *test_state, const sw_model *model, sw_lowering via,
                         const sw_device_info *info, sw_diag *diag)
{
    const sw_test *test = test_state->test;
    sw_layout *layout = &test_state->program.layout;
    sw_machine machine = { !info->native_host_atomics, !info->concurrent_managed };
    sw_status status = sw_model_check(arena, model, test, machine, &test_state->allowed, diag);
    if (status != SW_OK) {
        test_state->allowed = (sw_allowed){ .incomplete = "the model gave no answer",
                                            .target_unknown = true,
                                            .race_unknown = true };
        return status;
    }
    SW_TRY(find_targets(arena, test_state, diag));
    SW_TRY(sw_layout_make(test, info->backend, info->arch, layout, diag));
    SW_TRY(sw_lowering_apply(test, via, info->arch, layout, diag));
    if (test_state->allowed.barrier_can_hang)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "a thread can wait at a barrier for ever, and a barrier cannot time out%s%s",
                       test_state->allowed.hang ? ": " : "",
                       test_state->allowed.hang ? test_state->allowed.hang : "");
    if (layout->uses_managed && layout->host_roles && !info->concurrent_managed)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "the host may not touch managed memory while this device runs a kernel");
    if (layout->cluster_size > 1 && !info->clusters)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "this device cannot launch clusters");
    test_state->program.question = sw_question_make(arena, test);
    return test_state->program.question ? SW_OK : sw_fail_nomem(diag);
}

sw_status sw_test_state_open(sw_arena *arena, sw_test_state *test_state, const sw_test *test,
                             const sw_model *model, sw_lowering via, const sw_device_info *info,
                             sw_diag *diag)
{
    test_state->test = test;
    test_state->hash = sw_test_hash(test);
    sw_status status = analyse(arena, test_state, model, via, info, diag);
    test_state->capacity = test->filter ? 512 : 32;
    while (test_state->capacity < 4 * test_state->allowed.state_count && test_state->capacity < MOST_ROWS)
        test_state->capacity *= 2;
    if (status != SW_ERR_UNSUPPORTED && status != SW_ERR_LIMIT)
        return status;
    test_state->skipped = sw_arena_format(arena, "%s", diag->message);
    return test_state->skipped ? SW_OK : sw_fail_nomem(diag);
}

static char no_memory[] = "out of memory";

void sw_test_state_fail(sw_test_state *test_state, const char *why)
{
    if (!test_state->failed)
        test_state->failed = strdup(why);
    if (!test_state->failed)
        test_state->failed = no_memory;
}

void sw_test_state_close(sw_test_state *test_state)
{
    sw_text_close(&test_state->program.kernel);
    sw_text_close(&test_state->program.host_code);
    free(test_state->observed);
    if (test_state->failed != no_memory)
        free(test_state->failed);
}

static int compare_states(const sw_value *a, const sw_value *b, int width)
{
    for (int i = 0; i < width; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static sw_observed *observation_of(sw_arena *arena, sw_test_state *test_state, const sw_value *state)
{
    const sw_test *test = test_state->test;
    size_t low = 0, high = test_state->observed_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = compare_states(state, test_state->observed[middle].state, test->state_width);
        if (order == 0)
            return &test_state->observed[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    sw_value *copy = sw_arena_copy(arena, state, (size_t)test->state_width, sizeof *state);
    sw_observed *list =
        copy ? realloc(test_state->observed, (test_state->observed_count + 1) * sizeof *list) : NULL;
    if (!list)
        return NULL;
    memmove(list + low + 1, list + low, (test_state->observed_count++ - low) * sizeof *list);
    list[low] = (sw_observed){ copy, 0, sw_allowed_has(&test_state->allowed, test, state),
                               sw_state_is_target(test, state) };
    test_state->observed = list;
    return &list[low];
}

static double nearness(const sw_test_state *test_state, const sw_outcome *outcome, uint64_t instances)
{
    double expected = (double)instances;
    for (int i = 0; test_state->target_state && instances && i < test_state->test->state_width; i++) {
        sw_value agree = 0;
        for (const sw_value *row = outcome->rows;
             row < outcome->rows + outcome->row_count * outcome->row_words; row += outcome->row_words)
            agree += row[1 + i] == test_state->target_state[i] ? row[0] : 0;
        expected *= ((double)agree + 0.01) / (double)instances;
    }
    return expected;
}

sw_status sw_test_state_record(sw_arena *arena, sw_test_state *test_state, const sw_outcome *outcome,
                               uint32_t launches, sw_trial_stats *out, sw_diag *diag)
{
    const sw_test *test = test_state->test;
    *out = (sw_trial_stats){ .launches = launches,
                             .instances = outcome->timeouts,
                             .timeouts = outcome->timeouts,
                             .sightings = outcome->sightings,
                             .seconds = outcome->seconds };
    for (size_t r = 0; r < outcome->row_count; r++) {
        const sw_value *values = outcome->rows + r * outcome->row_words + 1;
        uint64_t count = (uint64_t)values[-1];
        out->instances += count;
        if (test->filter && !sw_prop_holds(test->filter, values)) {
            out->filtered += count;
            continue;
        }
        sw_observed *seen = observation_of(arena, test_state, values);
        if (!seen)
            return sw_fail_nomem(diag);
        seen->count += count;
        out->targets += seen->target ? count : 0;
        out->forbidden += seen->allowed ? 0 : count;
    }
    out->nearness = nearness(test_state, outcome, out->instances);
    sw_stats_add(&test_state->total, out);

    test_state->trials++;
    if (out->sightings && !test_state->trials_to_first_sighting)
        test_state->trials_to_first_sighting = test_state->trials;
    if (out->seconds > 1e-4 && (double)out->instances / out->seconds > test_state->peak_instances)
        test_state->peak_instances = (double)out->instances / out->seconds;
    if (outcome->lost && test_state->capacity < MOST_ROWS)
        test_state->capacity *= 2;
    else if (outcome->lost && !sw_test_state_violated(test_state))
        sw_test_state_fail(test_state, "the device showed more distinct states than can be counted");
    return SW_OK;
}

bool sw_test_state_violated(const sw_test_state *test_state)
{
    return test_state->total.forbidden && !test_state->allowed.undefined && !test_state->allowed.incomplete;
}
