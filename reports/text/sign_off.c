#include "reports/text/sign_off.h"

#include <stdlib.h>
#include <string.h>

enum { TESTS, VIOLATIONS, HELD, SECOND_GRADE };

const char *const sw_sign_off_headings[SW_SIGN_OFF_COUNTS] = { "tests", "violations", "held", "held (2nd)" };

const sw_row_status_info sw_row_statuses[SW_ROW_STATUSES] = {
    [SW_ROW_VIOLATED] = { "violated", SW_STYLE_VIOLATION },
    [SW_ROW_KNOWN] = { "known fault", SW_STYLE_KNOWN },
    [SW_ROW_ERROR] = { "in error", SW_STYLE_ERROR },
    [SW_ROW_UNTESTED] = { "not covered", SW_STYLE_SKIPPED },
    [SW_ROW_NOT_HELD] = { "not held", SW_STYLE_UNEXERCISED },
    [SW_ROW_SECOND_GRADE] = { "held (2nd)", SW_STYLE_SECOND_GRADE },
    [SW_ROW_HELD] = { "held", SW_STYLE_HELD },
};

static const struct {
    const char *key, *name;
} kinds[] = { { "clauses", "clause" }, { "forms", "form" } };

typedef struct {
    sw_sign_off table;
    size_t capacity;
    json_t *positions[SW_COUNT(kinds)]; /* from a name to its row */
} builder;

static sw_sign_off_row *row_for(builder *b, size_t kind, const char *name)
{
    sw_sign_off *table = &b->table;
    const json_t *position = json_object_get(b->positions[kind], name);
    if (position)
        return &table->rows[json_integer_value(position)];
    if (table->count == b->capacity) {
        sw_sign_off_row *rows = realloc(table->rows, (2 * b->capacity + 64) * sizeof *rows);
        if (rows) {
            table->rows = rows;
            b->capacity = 2 * b->capacity + 64;
        }
    }
    table->failed |=
        table->count == b->capacity ||
        json_object_set_new(b->positions[kind], name, json_integer((json_int_t)table->count)) != 0;
    if (table->failed)
        return NULL;
    table->rows[table->count] =
        (sw_sign_off_row){ name, kinds[kind].name, SW_ROW_UNTESTED, .why_untested = "" };
    return &table->rows[table->count++];
}

static sw_row_status status_of(unsigned style)
{
    for (sw_row_status status = 0; status < SW_ROW_STATUSES; status++)
        if (sw_row_statuses[status].style == style)
            return status;
    return SW_ROW_NOT_HELD;
}

/* One failure decides a row. Without any, its best test does. */
static bool outweighs(sw_row_status status, const sw_sign_off_row *row)
{
    if (!row->witness)
        return true;
    return status < SW_ROW_UNTESTED || row->status < SW_ROW_UNTESTED ? status < row->status
                                                                     : status > row->status;
}

static void add_test(builder *b, const json_t *test)
{
    sw_row_status status = status_of(sw_style_of(test));
    bool explains = sw_results_verdict(test) == SW_VERDICT_UNEXERCISED;
    size_t i;
    json_t *name;
    for (size_t kind = 0; kind < SW_COUNT(kinds); kind++) {
        json_array_foreach(json_object_get(test, kinds[kind].key), i, name) {
            sw_sign_off_row *row = row_for(b, kind, json_string_value(name));
            if (!row)
                return;
            row->counts[TESTS]++;
            row->counts[VIOLATIONS] += status <= SW_ROW_KNOWN;
            row->counts[HELD] += status == SW_ROW_HELD;
            row->counts[SECOND_GRADE] += status == SW_ROW_SECOND_GRADE;
            if (outweighs(status, row) || (explains && status == row->status)) {
                row->status = status;
                row->witness = test;
            }
        }
    }
}

static int compare_rows(const void *left, const void *right)
{
    const sw_sign_off_row *a = left, *b = right;
    if (a->status != b->status)
        return a->status < b->status ? -1 : 1;
    return a->kind != b->kind ? strcmp(a->kind, b->kind) : strcmp(a->name, b->name);
}

sw_sign_off sw_sign_off_make(const json_t *results)
{
    builder b = { .positions = { json_object(), json_object() } };
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(results, "requirements"), i, item) {
        sw_sign_off_row *row =
            row_for(&b, strcmp(sw_field_text(item, "kind"), kinds[0].name) != 0, sw_field_text(item, "name"));
        if (row)
            row->why_untested = sw_field_text(item, "untested");
    }
    json_array_foreach(json_object_get(results, "tests"), i, item)
        if (sw_results_verdict(item) != SW_VERDICT_COUNT)
            add_test(&b, item);
    for (i = 0; i < b.table.count; i++)
        b.table.of[b.table.rows[i].status]++;
    if (b.table.count)
        qsort(b.table.rows, b.table.count, sizeof *b.table.rows, compare_rows);
    for (i = 0; i < SW_COUNT(kinds); i++)
        json_decref(b.positions[i]);
    return b.table;
}

void sw_sign_off_close(sw_sign_off *table)
{
    free(table->rows);
    *table = (sw_sign_off){ 0 };
}

void sw_sign_off_describe(const sw_sign_off *table, sw_text *out)
{
    const char *gap = ": ";
    sw_text_format(out, "%zu clauses and forms", table->count);
    for (sw_row_status status = 0; status < SW_ROW_STATUSES; status++) {
        if (table->of[status])
            sw_text_format(out, "%s%zu %s", gap, table->of[status], sw_row_statuses[status].name);
        gap = table->of[status] ? ", " : gap;
    }
}

void sw_sign_off_explain(const sw_sign_off_row *row, sw_text *out)
{
    if (!row->witness) {
        sw_text_put(out, *row->why_untested ? row->why_untested : "none of its tests is in these results");
    } else if (row->status < SW_ROW_SECOND_GRADE) {
        sw_text_format(out, "%s: ", sw_field_text(row->witness, "name"));
        if (json_is_true(json_object_get(row->witness, "target_allowed")) && row->status == SW_ROW_NOT_HELD)
            sw_text_put(out, "the model allows its target, so it tests no guarantee");
        else
            sw_describe_evidence(row->witness, out);
    }
}
