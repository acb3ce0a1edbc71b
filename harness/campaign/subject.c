#include "campaign/subject.h"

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

static size_t list_forbidden_targets(const sw_subject *subject, const choices *columns, sw_value *out)
{
    const sw_test *test = subject->test;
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
        found += sw_state_is_target(test, state) && !sw_allowed_has(&subject->allowed, test, state);
    }
    return found;
}

static sw_status find_targets(sw_arena *arena, sw_subject *subject, sw_diag *diag)
{
    const sw_test *test = subject->test;
    size_t width = (size_t)test->state_width;
    choices columns[SW_MAX_COLUMNS] = { 0 };
    offer_constants(test->question, columns);
    for (size_t s = 0; s < subject->allowed.state_count; s++) {
        const sw_value *state = subject->allowed.states + s * width;
        for (size_t i = 0; i < width; i++)
            offer(&columns[i], state[i]);
        if (!subject->aim && sw_state_is_target(test, state))
            subject->aim = state;
    }
    for (size_t i = 0; i < width; i++)
        if (columns[i].count < 2) /* a stale 0 is the usual way to differ from the only allowed value */
            offer(&columns[i], 0);

    sw_value *targets = sw_arena_alloc(arena, SW_FORBIDDEN_TARGETS * width, sizeof *targets);
    if (!targets)
        return sw_fail_nomem(diag);
    subject->forbidden_targets = targets;
    if (!subject->allowed.target_allowed && !subject->allowed.incomplete)
        subject->forbidden_target_count = list_forbidden_targets(subject, columns, targets);
    if (!subject->aim && subject->forbidden_target_count)
        subject->aim = targets;
    return SW_OK;
}

static sw_status analyse(sw_arena *arena, sw_subject *subject, const sw_model *model, sw_lowering via,
                         const sw_device_info *facts, sw_diag *diag)
{
    const sw_test *test = subject->test;
    sw_layout *layout = &subject->program.layout;
    sw_machine machine = { !facts->native_host_atomics, !facts->concurrent_managed };
    sw_status status = sw_model_check(arena, model, test, machine, &subject->allowed, diag);
    if (status != SW_OK) {
        subject->allowed = (sw_allowed){ .incomplete = "the model gave no answer",
                                         .target_unknown = true,
                                         .race_unknown = true };
        return status;
    }
    SW_TRY(find_targets(arena, subject, diag));
    SW_TRY(sw_layout_make(test, facts->backend, facts->arch, layout, diag));
    SW_TRY(sw_lowering_apply(test, via, facts->arch, layout, diag));
    if (subject->allowed.barrier_can_hang)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "a thread can wait at a barrier for ever, and a barrier cannot time out%s%s",
                       subject->allowed.hang ? ": " : "", subject->allowed.hang ? subject->allowed.hang : "");
    if (layout->uses_managed && layout->host_roles && !facts->concurrent_managed)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "the host may not touch managed memory while this device runs a kernel");
    if (layout->cluster_size > 1 && !facts->clusters)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "this device cannot launch clusters");
    subject->program.question = sw_question_make(arena, test);
    return subject->program.question ? SW_OK : sw_fail_nomem(diag);
}

sw_status sw_subject_open(sw_arena *arena, sw_subject *subject, const sw_test *test, const sw_model *model,
                          sw_lowering via, const sw_device_info *facts, sw_diag *diag)
{
    subject->test = test;
    subject->hash = sw_test_hash(test);
    sw_status status = analyse(arena, subject, model, via, facts, diag);
    subject->capacity = test->filter ? 512 : 32;
    while (subject->capacity < 4 * subject->allowed.state_count && subject->capacity < MOST_ROWS)
        subject->capacity *= 2;
    if (status != SW_ERR_UNSUPPORTED && status != SW_ERR_LIMIT)
        return status;
    subject->skipped = sw_arena_format(arena, "%s", diag->message);
    return subject->skipped ? SW_OK : sw_fail_nomem(diag);
}

static char no_memory[] = "out of memory";

void sw_subject_fail(sw_subject *subject, const char *why)
{
    if (!subject->failed)
        subject->failed = strdup(why);
    if (!subject->failed)
        subject->failed = no_memory;
}

void sw_subject_close(sw_subject *subject)
{
    sw_text_close(&subject->program.kernel);
    sw_text_close(&subject->program.host_code);
    free(subject->observed);
    if (subject->failed != no_memory)
        free(subject->failed);
}

static int compare_states(const sw_value *a, const sw_value *b, int width)
{
    for (int i = 0; i < width; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static sw_observed *observation_of(sw_arena *arena, sw_subject *subject, const sw_value *state)
{
    const sw_test *test = subject->test;
    size_t low = 0, high = subject->observed_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = compare_states(state, subject->observed[middle].state, test->state_width);
        if (order == 0)
            return &subject->observed[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    sw_value *copy = sw_arena_copy(arena, state, (size_t)test->state_width, sizeof *state);
    sw_observed *list =
        copy ? realloc(subject->observed, (subject->observed_count + 1) * sizeof *list) : NULL;
    if (!list)
        return NULL;
    memmove(list + low + 1, list + low, (subject->observed_count++ - low) * sizeof *list);
    list[low] = (sw_observed){ copy, 0, sw_allowed_has(&subject->allowed, test, state),
                               sw_state_is_target(test, state) };
    subject->observed = list;
    return &list[low];
}

static double nearness(const sw_subject *subject, const sw_outcome *outcome, uint64_t instances)
{
    double expected = (double)instances;
    for (int i = 0; subject->aim && instances && i < subject->test->state_width; i++) {
        sw_value agree = 0;
        for (const sw_value *row = outcome->rows;
             row < outcome->rows + outcome->row_count * outcome->row_words; row += outcome->row_words)
            agree += row[1 + i] == subject->aim[i] ? row[0] : 0;
        expected *= ((double)agree + 0.01) / (double)instances;
    }
    return expected;
}

void sw_yield_add(sw_yield *sum, const sw_yield *more)
{
    sum->launches += more->launches;
    sum->instances += more->instances;
    sum->timeouts += more->timeouts;
    sum->filtered += more->filtered;
    sum->targets += more->targets;
    sum->sightings += more->sightings;
    sum->forbidden += more->forbidden;
    sum->seconds += more->seconds;
    sum->nearness += more->nearness;
}

uint64_t sw_yield_counted(const sw_yield *yield)
{
    return yield->instances - yield->timeouts - yield->filtered;
}

sw_status sw_subject_absorb(sw_arena *arena, sw_subject *subject, const sw_outcome *outcome,
                            uint32_t launches, sw_yield *out, sw_diag *diag)
{
    const sw_test *test = subject->test;
    *out = (sw_yield){ .launches = launches,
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
        sw_observed *seen = observation_of(arena, subject, values);
        if (!seen)
            return sw_fail_nomem(diag);
        seen->count += count;
        out->targets += seen->target ? count : 0;
        out->forbidden += seen->allowed ? 0 : count;
    }
    out->nearness = nearness(subject, outcome, out->instances);
    sw_yield_add(&subject->total, out);

    subject->trials++;
    if (out->sightings && !subject->trials_to_first_sighting)
        subject->trials_to_first_sighting = subject->trials;
    if (out->seconds > 1e-4 && (double)out->instances / out->seconds > subject->peak_instances)
        subject->peak_instances = (double)out->instances / out->seconds;
    if (outcome->lost && subject->capacity < MOST_ROWS)
        subject->capacity *= 2;
    else if (outcome->lost && !sw_subject_violated(subject))
        sw_subject_fail(subject, "the device showed more distinct states than can be counted");
    return SW_OK;
}

bool sw_subject_violated(const sw_subject *subject)
{
    return subject->total.forbidden && !subject->allowed.undefined && !subject->allowed.incomplete;
}
