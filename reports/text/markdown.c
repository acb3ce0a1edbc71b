#include "reports/text/markdown.h"

#include "reports/results/judgement.h"
#include "reports/text/escape.h"
#include "reports/text/scope_matrix.h"

#include <stdlib.h>

enum { MAX_FAILURES = 50, MAX_DEVICES = 64, MAX_CELL = 400 };

static void put_cell(sw_text *out, const char *text)
{
    sw_text_put(out, "| ");
    sw_escape_cut(out, SW_AS_MARKDOWN, text, MAX_CELL);
    sw_text_put(out, " ");
}

static void put_failures(sw_text *out, const json_t *results, sw_text *plain)
{
    static const sw_verdict verdicts[] = { SW_VERDICT_VIOLATION, SW_VERDICT_ERROR };
    json_t *groups = sw_results_group(results, true), *group;
    const char *key;
    size_t count = 0;
    out->failed |= !groups;
    for (size_t i = 0; i < SW_COUNT(verdicts); i++) {
        json_object_foreach(groups, key, group) {
            const json_t *test = sw_tests_find(group, verdicts[i]);
            if (!test || ++count > MAX_FAILURES)
                continue;
            if (count == 1)
                sw_text_put(out, "| failure | test | what happened |\n|---|---|---|\n");
            sw_text_format(out, "| **%s** ", sw_verdict_name(verdicts[i]));
            put_cell(out, sw_field_text(test, "name"));
            sw_text_clear(plain);
            sw_describe_failure(results, group, test, plain);
            put_cell(out, sw_text_string(plain));
            sw_text_put(out, "|\n");
        }
    }
    if (count > MAX_FAILURES)
        sw_text_format(out, "\nAnd %zu more failures.\n", count - MAX_FAILURES);
    sw_text_put(out, count ? "\n" : "");
    json_decref(groups);
}

/* A list of those `items` of which `describe` says something. */
static void put_list(sw_text *out, const char *title, const json_t *items,
                     void (*describe)(const json_t *, sw_text *), sw_text *plain)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(items); i++) {
        sw_text_clear(plain);
        describe(json_array_get(items, i), plain);
        if (!plain->size || ++count > MAX_FAILURES)
            continue;
        if (count == 1)
            sw_text_format(out, "| %s |\n|---|\n", title);
        put_cell(out, plain->data);
        sw_text_put(out, "|\n");
    }
    if (count > MAX_FAILURES)
        sw_text_format(out, "\nAnd %zu more.\n", count - MAX_FAILURES);
    sw_text_put(out, count ? "\n" : "");
}

static void describe_notes(const json_t *test, sw_text *out)
{
    if (sw_field_size(test, "hazards") || sw_field_size(test, "assumptions"))
        sw_text_format(out, "%s:", sw_field_text(test, "name"));
    sw_describe_notes(test, " ", out);
}

static void put_counts(sw_text *out, const json_t *results)
{
    sw_tally tally = sw_tally_tests(json_object_get(results, "tests"));
    sw_text_put(out, "| verdict | tests | meaning |\n|---|--:|---|\n");
    for (const sw_verdict_style *style = sw_styles; style < sw_styles + SW_STYLES; style++)
        if (tally.by_style[style - sw_styles] || style->verdict == SW_VERDICT_VIOLATION)
            sw_text_format(out, "| %s %s | %zu | %s |\n", style->mark, sw_verdict_name(style->verdict),
                           tally.by_style[style - sw_styles], style->meaning);
}

static void put_matrix(sw_text *out, const sw_matrix *matrix)
{
    sw_text_put(out, "\n| shape | orders |");
    for (size_t i = 0; i < matrix->column_count; i++)
        sw_text_format(out, " %s<br>%s<br>%s |", matrix->columns[i].placement, matrix->columns[i].relation,
                       matrix->columns[i].scope);
    sw_text_put(out, "\n|---|---|");
    for (size_t i = 0; i < matrix->column_count; i++)
        sw_text_put(out, ":-:|");
    const sw_matrix_cell *cell = matrix->cells;
    for (size_t row = 0; row < matrix->row_count; row++) {
        sw_text_put(out, "\n");
        put_cell(out, matrix->rows[row].family);
        put_cell(out, matrix->rows[row].orders);
        for (size_t column = 0; column < matrix->column_count; column++, cell++) {
            sw_text_put(out, "| ");
            for (unsigned style = 0; style < SW_STYLES; style++)
                if (cell->of[style])
                    sw_text_format(out, "%s ", sw_styles[style].mark);
        }
        sw_text_put(out, "|");
    }
    sw_text_put(out, "\n");
}

static void put_devices(sw_text *out, const json_t *devices)
{
    static const char *const facts[] = { "name", "backend", "arch", "driver", "compiler", "host" };
    if (json_array_size(devices))
        sw_text_put(out, "\n| device | name | back end | architecture | driver | compiler | host "
                         "|\n|--:|---|---|---|---|---|---|\n");
    for (size_t i = 0; i < json_array_size(devices) && i < MAX_DEVICES; i++) {
        sw_text_format(out, "| %zu ", i);
        for (size_t j = 0; j < SW_COUNT(facts); j++)
            put_cell(out, sw_field_text(json_array_get(devices, i), facts[j]));
        sw_text_put(out, "|\n");
    }
    if (json_array_size(devices) > MAX_DEVICES)
        sw_text_format(out, "\nAnd %zu more devices.\n", json_array_size(devices) - MAX_DEVICES);
}

void sw_markdown_format(const json_t *results, sw_text *out)
{
    sw_text plain = { 0 };
    sw_text_put(out, "## ");
    sw_describe_outcome(results, out);
    sw_text_put(out, "\n\nscopewise on ");
    sw_describe_run(results, &plain);
    sw_describe_date(results, &plain);
    sw_escape(out, SW_AS_MARKDOWN, sw_text_string(&plain));
    sw_text_put(out, "\n\n");
    put_failures(out, results, &plain);
    json_t *problems = sw_results_problems(results);
    put_list(out, "problems", problems, sw_describe_problem, &plain);
    json_decref(problems);
    put_list(out, "hazards and assumptions", json_object_get(results, "tests"), describe_notes, &plain);
    put_counts(out, results);

    sw_matrix *matrix = sw_matrix_make(results);
    if (matrix && matrix->row_count)
        put_matrix(out, matrix);
    put_devices(out, json_object_get(results, "devices"));
    out->failed |= !matrix || plain.failed;
    free(matrix);
    sw_text_close(&plain);
}
