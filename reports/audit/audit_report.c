#include "base/embedded.h"
#include "reports/audit/audit_results.h"
#include "reports/text/describe.h"
#include "reports/text/escape.h"

#include <string.h>

enum { MAX_MARKDOWN_ROWS = 100, MAX_CELL = 2000 };

typedef struct {
    sw_syntax syntax;
    const char *before_title, *before_run, *before_problem, *before_rows, *row, *between, *end_row, *end;
    bool in_full; /* else only the checks that are not as asked, and not their code */
} markup;

static void put_text(sw_text *out, const markup *as, const char *before, sw_text *plain)
{
    sw_text_put(out, before);
    sw_escape_cut(out, as->syntax, sw_text_string(plain), MAX_CELL);
    out->failed |= plain->failed;
    sw_text_clear(plain);
}

static void put_row(sw_text *out, const markup *as, const json_t *check)
{
    static const char *const keys[] = { "audit_verdict", "name", "reason", "source" };
    for (size_t i = 0; i < SW_COUNT(keys) - !as->in_full; i++) {
        sw_text_put(out, i ? as->between : as->row);
        sw_escape_cut(out, as->syntax, sw_field_text(check, keys[i]), MAX_CELL);
    }
    sw_text_put(out, as->end_row);
}

static void format(const json_t *results, const markup *as, sw_text *out)
{
    static const char *const worst_first[] = { "too-weak", "unreadable", "skipped", "stronger", "as-asked" };
    const json_t *audit = json_object_get(results, "audit");
    sw_text plain = { 0 };
    sw_describe_outcome(results, &plain);
    put_text(out, as, as->before_title, &plain);
    sw_text_format(&plain, "scopewise audit of %s, compiled by %s, via %s%s", sw_field_text(audit, "arch"),
                   sw_field_text(audit, "compiler"), sw_field_text(audit, "via"),
                   json_is_false(json_object_get(audit, "workarounds")) ? ", without workarounds" : "");
    sw_describe_date(results, &plain);
    put_text(out, as, as->before_run, &plain);
    size_t i, rows = 0;
    json_t *item;
    json_array_foreach(json_object_get(results, "problems"), i, item) {
        sw_describe_problem(item, &plain);
        put_text(out, as, as->before_problem, &plain);
    }
    sw_text_put(out, as->before_rows);
    for (size_t kind = 0; kind < SW_COUNT(worst_first) - !as->in_full; kind++)
        json_array_foreach(json_object_get(results, "tests"), i, item)
            if (strcmp(sw_test_verdict_word(item), worst_first[kind]) == 0 &&
                (as->in_full || ++rows <= MAX_MARKDOWN_ROWS))
                put_row(out, as, item);
    if (rows > MAX_MARKDOWN_ROWS)
        sw_text_format(out, "\nAnd %zu more.\n", rows - MAX_MARKDOWN_ROWS);
    sw_text_put(out, as->end);
    sw_text_close(&plain);
}

void sw_audit_markdown(const json_t *results, sw_text *out)
{
    static const markup as = { .syntax = SW_AS_MARKDOWN,
                               .before_title = "## ",
                               .before_run = "\n\n",
                               .before_problem = "\n\n",
                               .before_rows = "\n\n| verdict | check | findings |\n|---|---|---|\n",
                               .row = "| ",
                               .between = " | ",
                               .end_row = " |\n",
                               .end = "\nChecks that are as asked are left out.\n" };
    format(results, &as, out);
}

void sw_audit_html(const json_t *results, sw_text *out)
{
    static const markup as = {
        .syntax = SW_AS_XML,
        .before_title = "<header id=\"banner\">\n<h1>",
        .before_run = "</h1>\n<p>",
        .before_problem = "</p>\n<p>",
        .before_rows = "</p>\n</header>\n<main><div class=\"wide\"><table class=\"facts "
                       "checks\">\n<tr><th>verdict</th><th>check</th><th>findings</th><th>code</th></tr>\n",
        .row = "<tr><td>",
        .between = "</td><td>",
        .end_row = "</td></tr>\n",
        .end = "</table></div></main>\n</body>\n</html>\n",
        .in_full = true
    };
    sw_text unused = { 0 };
    const sw_verdict_style *style = sw_style_of_verdict(sw_describe_outcome(results, &unused));
    sw_text_close(&unused);
    sw_text_format(out,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<title>scopewise "
                   "audit</title>\n"
                   "<style>\n%s#banner { background: %s; color: %s; }\n</style>\n</head>\n<body>\n",
                   sw_embedded_find("reports/html/assets/report.css")->text, style->fill, style->ink);
    format(results, &as, out);
}
