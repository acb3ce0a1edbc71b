#include "campaign/shrink/reduce.h"

#include "ir/weaken.h"
#include "syntax/parse.h"
#include "syntax/print.h"

#include <string.h>

/* A test while it is being changed. It need only print: parsing that puts the rest in order. */
typedef struct {
    sw_arena *arena;
    sw_test *test;
    sw_column columns[SW_MAX_COLUMNS];
    sw_value values[SW_MAX_COLUMNS];
} cut_test;

static bool start(cut_test *cut, sw_arena *arena, sw_test *copy, const sw_value *values)
{
    *cut = (cut_test){ .arena = arena, .test = copy };
    for (int c = 0; copy && c < copy->column_count; c++) {
        cut->columns[c] = copy->columns[c];
        cut->values[c] = values[c];
    }
    return copy != NULL;
}

static void remove_column(cut_test *cut, int c)
{
    size_t after = (size_t)(--cut->test->column_count - c);
    memmove(&cut->columns[c], &cut->columns[c + 1], after * sizeof *cut->columns);
    memmove(&cut->values[c], &cut->values[c + 1], after * sizeof *cut->values);
}

static void remove_instruction(sw_thread *thread, int at)
{
    memmove(&thread->code[at], &thread->code[at + 1],
            (size_t)(--thread->code_count - at) * sizeof *thread->code);
}

static void remove_thread(cut_test *cut, int t)
{
    sw_test *test = cut->test;
    memmove(&test->threads[t], &test->threads[t + 1],
            (size_t)(--test->thread_count - t) * sizeof *test->threads);
    for (int c = test->column_count - 1; c >= 0; c--) {
        if (cut->columns[c].thread == t)
            remove_column(cut, c);
        else
            cut->columns[c].thread -= cut->columns[c].thread > t;
    }
}

/* ---- What nothing uses any more */

static bool is_idle(const sw_test *test, const sw_thread *thread, const sw_instruction *at)
{
    bool has_use = false;
    for (int i = 0; sw_op_is(at->op, SW_IS_LABEL) && i < thread->code_count; i++)
        has_use |= sw_op_is(thread->code[i].op, SW_BRANCHES) && thread->code[i].label == at->label;
    for (int t = 0; at->op == SW_OP_LAUNCH && t < test->thread_count; t++)
        has_use |= test->threads[t].agent.grid == at->grid;
    return !has_use && (sw_op_is(at->op, SW_IS_LABEL) || at->op == SW_OP_LAUNCH);
}

static void renumber(sw_instruction *at, const int *number_of)
{
    int *registers[6 + 2 * SW_MAX_VECTOR] = { &at->result,        &at->a.reg,        &at->b.reg,
                                              &at->address.index, &at->source.index, &at->mbarrier.index };
    for (size_t i = 0; i < SW_MAX_VECTOR; i++) {
        registers[6 + 2 * i] = &at->elements[i].result;
        registers[7 + 2 * i] = &at->elements[i].value.reg;
    }
    for (size_t i = 0; i < SW_COUNT(registers); i++)
        if (*registers[i] != SW_NONE)
            *registers[i] = number_of[*registers[i]];
}

static bool tidy_thread(cut_test *cut, int t)
{
    sw_thread *thread = &cut->test->threads[t];
    uint64_t written = 0, used = 0;
    for (int i = thread->code_count - 1; i >= 0; i--) {
        written |= sw_registers_written(&thread->code[i]);
        used |= sw_registers_read(&thread->code[i]) | written;
        if (is_idle(cut->test, thread, &thread->code[i]))
            remove_instruction(thread, i);
    }
    sw_register *kept = sw_arena_alloc(cut->arena, (size_t)thread->register_count, sizeof *kept);
    int number_of[SW_MAX_REGISTERS] = { 0 }, count = 0;
    for (int r = 0; kept && r < thread->register_count; r++)
        if (used >> r & 1)
            kept[number_of[r] = count++] = thread->registers[r];
    for (int i = 0; i < thread->code_count; i++)
        renumber(&thread->code[i], number_of);
    thread->registers = kept;
    thread->register_count = count;
    for (int c = cut->test->column_count - 1; kept && c >= 0; c--) {
        sw_column *column = &cut->columns[c];
        if (column->thread == t && !(written >> column->index & 1)) {
            remove_column(cut, c);
        } else if (column->thread == t && column->name) {
            column->index = number_of[column->index];
            column->name = sw_arena_format(cut->arena, "P%d%s", t, strchr(column->name, ':'));
            kept = column->name ? kept : NULL;
        }
    }
    return kept != NULL;
}

static void mark_location(const sw_test *test, int index, uint64_t *used)
{
    if (index == SW_NONE || *used >> index & 1)
        return;
    const sw_location *location = &test->locations[index];
    *used |= (uint64_t)1 << index;
    mark_location(test, location->alias_of, used);
    mark_location(test, location->after, used);
    mark_location(test, location->object == SW_OBJECT_TENSORMAP ? (int)location->initial : SW_NONE, used);
}

/* A global location that is neither declared nor written is not printed. */
static void tidy_locations(cut_test *cut)
{
    sw_test *test = cut->test;
    uint64_t used = 0;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            mark_location(test, at->address.base, &used);
            mark_location(test, at->source.base, &used);
            mark_location(test, at->mbarrier.base, &used);
        }
    }
    for (int c = 0; c < test->column_count; c++)
        mark_location(test, cut->columns[c].thread == SW_NONE ? cut->columns[c].index : SW_NONE, &used);
    for (int i = 0; i < test->location_count; i++) {
        test->locations[i].is_declared = true;
        if (!(used >> i & 1))
            test->locations[i] = (sw_location){ test->locations[i].name, .owner = SW_NONE,
                                                .alias_of = SW_NONE, .after = SW_NONE };
    }
}

/* ---- Back to a test */

static void ask_for_values(cut_test *cut, sw_prop props[static 2 * SW_MAX_COLUMNS])
{
    sw_test *test = cut->test;
    for (int c = 0; c < test->column_count; c++) {
        sw_prop *equal = &props[2 * (size_t)c], *so_far = equal + 1;
        *equal = (sw_prop){ SW_PROP_COMPARE, SW_CMP_EQ, { c, 0 }, { SW_NONE, cut->values[c] }, NULL, NULL };
        *so_far =
            c ? (sw_prop){ SW_PROP_AND, SW_CMP_ALWAYS, { SW_NONE, 0 }, { SW_NONE, 0 }, test->question, equal }
              : *equal;
        test->question = so_far;
    }
    test->columns = cut->columns;
    test->state_width = test->column_count;
    test->quantifier = SW_EXISTS;
    test->filter = NULL;
    test->description = "";
}

static sw_status finish(cut_test *cut, sw_arena *arena, sw_finding *out, sw_diag *diag)
{
    sw_prop props[2 * SW_MAX_COLUMNS];
    sw_text text = { 0 };
    out->test = NULL;
    if (!cut->test->column_count || !cut->test->thread_count)
        return SW_OK;
    ask_for_values(cut, props);
    sw_test_print(cut->test, &text);
    sw_status status = sw_text_status(&text, diag);
    if (status == SW_OK && sw_test_parse(arena, "", text.data, text.size, &out->test, diag) == SW_ERR_NOMEM)
        status = SW_ERR_NOMEM;
    for (int c = 0; out->test && c < out->test->column_count; c++)
        for (int old = 0; old < cut->test->column_count; old++)
            if (strcmp(out->test->columns[c].name, cut->columns[old].name) == 0)
                out->state[c] = cut->values[old];
    sw_text_close(&text);
    return status;
}

sw_status sw_finding_make(sw_arena *arena, const sw_test *test, const sw_value *values, sw_finding *out,
                          sw_diag *diag)
{
    cut_test cut;
    return start(&cut, arena, sw_test_clone(arena, test), values) ? finish(&cut, arena, out, diag)
                                                                  : sw_fail_nomem(diag);
}

/* Count *number down through the removals, and make the one at which it is 0. */
static bool remove_part(cut_test *cut, int *number, int *removed_thread)
{
    sw_test *test = cut->test;
    if (*number < test->thread_count) {
        remove_thread(cut, *removed_thread = *number);
        return true;
    }
    *number -= test->thread_count;
    for (sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        if (*number < thread->code_count) {
            remove_instruction(thread, *number);
            return true;
        }
        *number -= thread->code_count;
    }
    if (*number < test->column_count) {
        remove_column(cut, *number);
        return true;
    }
    *number -= test->column_count;
    return false;
}

static sw_status take_step(cut_test *cut, const sw_finding *finding, int number, sw_reduction *out,
                           sw_diag *diag)
{
    sw_arena *scratch = cut->arena;
    if (!start(cut, scratch, sw_test_clone(scratch, finding->test), finding->state))
        return sw_fail_nomem(diag);
    if (!remove_part(cut, &number, &out->removed_thread)) {
        sw_edits edits;
        SW_TRY(sw_test_weakenings(scratch, finding->test, &edits, diag));
        out->is_last = (size_t)number >= edits.count;
        if (!out->is_last && !(cut->test = sw_edit_apply(scratch, finding->test, &edits.edits[number])))
            return sw_fail_nomem(diag);
    }
    for (int t = 0; t < cut->test->thread_count; t++)
        if (!tidy_thread(cut, t))
            return sw_fail_nomem(diag);
    tidy_locations(cut);
    return SW_OK;
}

sw_status sw_finding_reduce(sw_arena *arena, const sw_finding *finding, int number, sw_reduction *out,
                            sw_diag *diag)
{
    sw_arena scratch = { 0 };
    cut_test cut = { .arena = &scratch };
    *out = (sw_reduction){ .removed_thread = SW_NONE };
    sw_status status = take_step(&cut, finding, number, out, diag);
    if (status == SW_OK && !out->is_last)
        status = finish(&cut, arena, &out->finding, diag);
    sw_arena_close(&scratch);
    return status;
}
