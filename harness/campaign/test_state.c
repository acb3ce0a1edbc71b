#include "campaign/test_state.h"
#include "ir/test_hash.h"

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

static size_t list_forbidden_targets(const sw_test_state *self, const choices *columns, sw_value *out)
{
    const sw_test *test = self->test;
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
        found += sw_state_is_target(test, state) && !sw_allowed_has(&self->allowed, test, state);
    }
    return found;
}

static sw_status find_targets(sw_arena *arena, sw_test_state *self, sw_diag *diag)
{
    const sw_test *test = self->test;
    size_t width = (size_t)test->state_width;
    choices columns[SW_MAX_COLUMNS] = { 0 };
    offer_constants(test->question, columns);
    for (size_t s = 0; s < self->allowed.state_count; s++) {
        const sw_value *state = self->allowed.states + s * width;
        for (size_t i = 0; i < width; i++)
            offer(&columns[i], state[i]);
        if (!self->target_state && sw_state_is_target(test, state))
            self->target_state = state;
    }
    for (size_t i = 0; i < width; i++)
        if (columns[i].count < 2) /* a stale 0 is the usual way to differ from the only allowed value */
            offer(&columns[i], 0);

    sw_value *targets = sw_arena_alloc(arena, SW_FORBIDDEN_TARGETS * width, sizeof *targets);
    if (!targets)
        return sw_fail_nomem(diag);
    self->forbidden_targets = targets;
    if (!self->allowed.target_allowed && !self->allowed.incomplete)
        self->forbidden_target_count = list_forbidden_targets(self, columns, targets);
    if (!self->target_state && self->forbidden_target_count)
        self->target_state = targets;
    return SW_OK;
}

static sw_status analyse(sw_arena *arena, sw_test_state *self, const sw_model *model, sw_lowering via,
                         const sw_device_info *info, sw_diag *diag)
{
    const sw_test *test = self->test;
    sw_layout *layout = &self->program.layout;
    sw_machine machine = { !info->native_host_atomics, !sw_managed_is_atomic(info), SW_PROGRESS_RESIDENT };
    sw_status status = sw_model_check(arena, model, test, machine, &self->allowed, diag);
    if (status != SW_OK) {
        self->allowed = (sw_allowed){ .incomplete = "the model gave no answer",
                                      .target_unknown = true,
                                      .race_unknown = true };
        return status;
    }
    SW_TRY(find_targets(arena, self, diag));
    SW_TRY(sw_layout_make(test, info->backend, info->arch, layout, diag));
    SW_TRY(sw_lowering_apply(test, via, info->arch, layout, diag));
    if (self->allowed.barrier_can_hang)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "a thread can wait at a barrier for ever, and a barrier cannot time out%s%s",
                       self->allowed.hang ? ": " : "", self->allowed.hang ? self->allowed.hang : "");
    if (layout->uses_managed && layout->host_roles && !info->concurrent_managed)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "the host may not touch managed memory while this device runs a kernel");
    if (layout->cluster_size > 1 && !info->clusters)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "this device cannot launch clusters");
    self->program.question = sw_question_make(arena, test);
    return self->program.question ? SW_OK : sw_fail_nomem(diag);
}

sw_status sw_test_state_open(sw_arena *arena, sw_test_state *self, const sw_test *test, const sw_model *model,
                             sw_lowering via, const sw_device_info *info, sw_diag *diag)
{
    self->test = test;
    self->hash = sw_test_hash(test);
    sw_status status = analyse(arena, self, model, via, info, diag);
    self->capacity = test->filter ? 512 : 32;
    while (self->capacity < 4 * self->allowed.state_count && self->capacity < MOST_ROWS)
        self->capacity *= 2;
    if (status != SW_ERR_UNSUPPORTED && status != SW_ERR_LIMIT)
        return status;
    self->skipped = sw_arena_format(arena, "%s", diag->message);
    return self->skipped ? SW_OK : sw_fail_nomem(diag);
}

static char no_memory[] = "out of memory";

void sw_test_state_fail(sw_test_state *self, const char *why)
{
    if (!self->failed)
        self->failed = strdup(why);
    if (!self->failed)
        self->failed = no_memory;
}

void sw_test_state_close(sw_test_state *self)
{
    sw_text_close(&self->program.kernel);
    sw_text_close(&self->program.host_code);
    free(self->observed);
    if (self->failed != no_memory)
        free(self->failed);
}

static int compare_states(const sw_value *a, const sw_value *b, int width)
{
    for (int i = 0; i < width; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static sw_observed *observation_of(sw_arena *arena, sw_test_state *self, const sw_value *state)
{
    const sw_test *test = self->test;
    size_t low = 0, high = self->observed_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = compare_states(state, self->observed[middle].state, test->state_width);
        if (order == 0)
            return &self->observed[middle];
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    sw_value *copy = sw_arena_copy(arena, state, (size_t)test->state_width, sizeof *state);
    sw_observed *list = copy ? realloc(self->observed, (self->observed_count + 1) * sizeof *list) : NULL;
    if (!list)
        return NULL;
    memmove(list + low + 1, list + low, (self->observed_count++ - low) * sizeof *list);
    list[low] = (sw_observed){ copy, 0, sw_allowed_has(&self->allowed, test, state),
                               sw_state_is_target(test, state) };
    self->observed = list;
    return &list[low];
}

static double nearness(const sw_test_state *self, const sw_outcome *outcome, uint64_t instances)
{
    double expected = (double)instances;
    for (int i = 0; self->target_state && instances && i < self->test->state_width; i++) {
        sw_value agree = 0;
        for (const sw_value *row = outcome->rows;
             row < outcome->rows + outcome->row_count * outcome->row_words; row += outcome->row_words)
            agree += row[1 + i] == self->target_state[i] ? row[0] : 0;
        expected *= ((double)agree + 0.01) / (double)instances;
    }
    return expected;
}

sw_status sw_test_state_record(sw_arena *arena, sw_test_state *self, const sw_outcome *outcome,
                               uint32_t launches, sw_trial_stats *out, sw_diag *diag)
{
    const sw_test *test = self->test;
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
        sw_observed *seen = observation_of(arena, self, values);
        if (!seen)
            return sw_fail_nomem(diag);
        seen->count += count;
        out->targets += seen->target ? count : 0;
        out->forbidden += seen->allowed ? 0 : count;
    }
    out->nearness = nearness(self, outcome, out->instances);
    sw_stats_add(&self->total, out);

    self->trials++;
    if (out->sightings && !self->trials_to_first_sighting)
        self->trials_to_first_sighting = self->trials;
    if (out->seconds > 1e-4 && (double)out->instances / out->seconds > self->peak_instances)
        self->peak_instances = (double)out->instances / out->seconds;
    if (outcome->lost && self->capacity < MOST_ROWS)
        self->capacity *= 2;
    else if (outcome->lost && !sw_test_state_violated(self))
        sw_test_state_fail(self, "the device showed more distinct states than can be counted");
    return SW_OK;
}

bool sw_test_state_violated(const sw_test_state *self)
{
    return self->total.forbidden && !self->allowed.undefined && !self->allowed.incomplete;
}
