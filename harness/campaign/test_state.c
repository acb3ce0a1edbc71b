#include "campaign/test_state.h"
#include "ir/streams.h"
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

/* A thread that waits for ever in a loop, or for a copy, keeps the others at their barrier in the model. On a
 * device it gives up and goes on. So if no branch decides which barriers are met, they are judged alone. */
static bool barriers_can_deadlock(const sw_test *test, const sw_model *model)
{
    sw_arena arena = { 0 };
    sw_test *bare = sw_test_clone(&arena, test);
    bool has_barrier = false, is_fixed = bare != NULL;
    for (int t = 0; bare && t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        bare->threads[t].code_count = 0;
        for (int i = 0; i < thread->code_count; i++) {
            const sw_instruction *at = &thread->code[i];
            if (!sw_op_is_barrier(at->op) && !sw_op_is(at->op, SW_ENTERS | SW_EXITS) &&
                at->op != SW_OP_LAUNCH)
                continue;
            has_barrier |= sw_op_is_barrier(at->op);
            is_fixed &= !sw_is_jumped_over(thread, i) && !sw_registers_read(at);
            bare->threads[t].code[bare->threads[t].code_count++] = *at;
        }
    }
    sw_allowed allowed = { .barrier_can_hang = has_barrier || !bare };
    if (has_barrier && is_fixed) {
        bare->filter = NULL;
        if (sw_model_check(&arena, model, bare, (sw_machine){ 0 }, &allowed, &(sw_diag){ 0 }) != SW_OK)
            allowed.barrier_can_hang = true;
    }
    sw_arena_close(&arena);
    return allowed.barrier_can_hang;
}

/* A barrier that is misused may never complete, and an mbarrier may trap. The exception is lanes that reach
 * an aligned barrier on different branches, since a kernel then uses the form that is not aligned. */
static bool misuses_barrier(const sw_test *test, const sw_model *model)
{
    sw_arena arena = { 0 };
    sw_test *unaligned = sw_test_clone(&arena, test);
    for (int t = 0; unaligned && t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            unaligned->threads[t].code[i].flags |=
                sw_op_is_barrier(test->threads[t].code[i].op) ? SW_FLAG_UNALIGNED : 0U;
    sw_allowed allowed;
    bool misuses =
        !unaligned ||
        sw_model_check(&arena, model, unaligned, (sw_machine){ 0 }, &allowed, &(sw_diag){ 0 }) != SW_OK ||
        allowed.hazard_kinds >> SW_HAZARD_BARRIER & 1;
    sw_arena_close(&arena);
    return misuses;
}

static bool has_stream_wait(const sw_test *test)
{
    int host = sw_test_submitter(test);
    for (int i = 0; host != SW_NONE && i < test->threads[host].code_count; i++)
        if (test->threads[host].code[i].op == SW_OP_STREAM_WAIT)
            return true;
    return false;
}

/* What no bound on a wait makes safe to run. */
static sw_status check_safe_to_run(const sw_test_state *self, const sw_model *model, sw_backend backend,
                                   sw_diag *diag)
{
    const sw_allowed *allowed = &self->allowed;
    for (const sw_note *hazard = allowed->hazards; hazard; hazard = hazard->next) {
        if (strcmp(hazard->kind, sw_hazard_name(SW_HAZARD_LIFETIME)) == 0)
            return sw_fail(diag, SW_ERR_UNSUPPORTED, "a lifetime hazard could fault the device: %s",
                           hazard->message);
        if (strcmp(hazard->kind, sw_hazard_name(SW_HAZARD_BARRIER)) == 0 && backend != SW_CPU &&
            misuses_barrier(self->test, model))
            return sw_fail(diag, SW_ERR_UNSUPPORTED,
                           "a misused barrier can deadlock, and cannot time out: %s", hazard->message);
    }
    bool in_stream = has_stream_wait(self->test);
    if (allowed->barrier_can_hang && (in_stream || barriers_can_deadlock(self->test, model)))
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s cannot time out%s%s",
                       in_stream ? "a stream wait may never be satisfied, and it"
                                 : "a thread can wait at a barrier for ever, and a barrier",
                       allowed->hang ? ": " : "", allowed->hang ? allowed->hang : "");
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
    SW_TRY(check_safe_to_run(self, model, info->backend, diag));
    SW_TRY(sw_layout_make(test, info->backend, info->arch, layout, diag));
    SW_TRY(sw_lowering_apply(test, via, info->arch, layout, diag));
    SW_TRY(sw_submission_check(&layout->submission, info, diag));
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

sw_status sw_test_state_record(sw_arena *arena, sw_test_state *self, const sw_trial *trial,
                               const sw_outcome *outcome, sw_trial_stats *out, sw_diag *diag)
{
    const sw_test *test = self->test;
    *out = (sw_trial_stats){ .launches = trial->launches,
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

    if (outcome->variant && sw_stats_counted(out))
        self->variants |= 1U << (outcome->variant - 1);
    if (outcome->variant && out->forbidden && !self->violating.variant) {
        self->violating = trial->stress;
        self->violating.variant = (uint32_t)outcome->variant;
    }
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

static bool is_same_cell(const sw_test_state *a, uint32_t of_a, const sw_test_state *b, uint32_t of_b)
{
    const sw_cell *one = &a->program.layout.cells[of_a], *other = &b->program.layout.cells[of_b];
    if (one->location == SW_NONE || other->location == SW_NONE)
        return one->location == other->location && one->copy == other->copy;
    return one->copy == other->copy &&
           strcmp(a->test->locations[one->location].name, b->test->locations[other->location].name) == 0;
}

sw_stress sw_test_state_lend(const sw_test_state *from, const sw_stress *stress, const sw_test_state *to)
{
    const sw_layout *theirs = &from->program.layout, *ours = &to->program.layout;
    sw_stress given = *stress, lent = *stress;
    uint32_t bit_for[SW_RUN_CELLS] = { 0 };
    for (uint32_t c = 0; c < theirs->cell_count; c++) {
        for (uint32_t d = 0; d < ours->cell_count; d++) {
            if (is_same_cell(from, c, to, d)) {
                lent.cells[d] = given.cells[c];
                bit_for[c] = 1U << d;
            }
        }
    }
    for (const sw_knob *knob = sw_knobs; knob->name; knob++) {
        bool names_cells = knob->kind == SW_KNOB_CELL_SET || knob->kind == SW_KNOB_ONE_CELL;
        for (uint32_t i = 0; names_cells && i < sw_knob_capacity(knob); i++) {
            uint32_t *cells = sw_knob_value(&lent, knob, i);
            *cells = 0;
            for (uint32_t left = *sw_knob_value(&given, knob, i); left; left &= left - 1)
                *cells |= bit_for[__builtin_ctz(left)];
        }
    }
    return lent;
}

bool sw_test_state_violated(const sw_test_state *self)
{
    return self->total.forbidden && !self->allowed.undefined && !self->allowed.incomplete;
}
