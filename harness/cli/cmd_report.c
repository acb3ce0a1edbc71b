#include "base/file.h"
#include "cli/command.h"
#include "reports/audit/audit_results.h"
#include "reports/html/html.h"
#include "reports/plot/plot.h"
#include "reports/results/files.h"
#include "reports/text/describe.h"
#include "reports/text/junit.h"
#include "reports/text/markdown.h"

static const sw_option options[] = {
    { "out", "DIR", "the folder to write (default scopewise-results)" },
    { "plots", "N", "draw at most N tests with gnuplot, failures first (default 2000)" },
    { "no-plots", NULL, "write no gnuplot scripts or pictures; the page still plots every test" },
    { 0 },
};

static const struct {
    const char *label, *name;
    void (*format[2])(const json_t *results, sw_text *out); /* of a run, and of an audit */
} documents[] = {
    { "Page:    ", "index.html", { sw_html_format, sw_audit_html } },
    { "Markdown:", "report.md", { sw_markdown_format, sw_audit_markdown } },
    { "JUnit:   ", "junit.xml", { sw_junit_format, sw_junit_format } },
};

static sw_status write_documents(const json_t *results, const char *folder, sw_diag *diag)
{
    sw_text text = { 0 };
    sw_status status = sw_folder_make(folder, diag);
    for (size_t i = 0; status == SW_OK && i < SW_COUNT(documents); i++) {
        documents[i].format[sw_results_is_audit(results)](results, &text);
        status = sw_text_save(&text, folder, documents[i].name, diag);
        if (status == SW_OK)
            sw_printf_plain(stdout, "%s %s/%s\n", documents[i].label, folder, documents[i].name);
    }
    sw_text_close(&text);
    return status;
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    json_t *results = NULL;
    uint64_t plots = SW_PLOTS_DEFAULT;
    const char *folder = sw_args_text(args, "out", "scopewise-results");
    sw_status status = sw_args_count(args, "plots", 0, UINT32_MAX, &plots, &diag);
    if (status == SW_OK)
        status = sw_results_read(args->operands[0], &results, &diag);
    if (status == SW_OK) {
        sw_text outcome = { 0 };
        sw_describe_outcome(results, &outcome);
        sw_printf_plain(stdout, "%s.\n", sw_text_string(&outcome));
        sw_text_close(&outcome);
        status = write_documents(results, folder, &diag);
    }
    if (status == SW_OK && !sw_args_has(args, "no-plots") && !sw_results_is_audit(results))
        status = sw_plots_write(results, folder, (size_t)plots, stdout, &diag);
    json_decref(results);
    return sw_exit_for(status, &diag);
}

const sw_command sw_command_report = {
    .name = "report",
    .operands = "RESULTS",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Turn results or an audit into a web page, Markdown, JUnit XML and plots",
    .details =
        "Writes index.html, which needs no other file, report.md, junit.xml, overview.png and plots/.\n"
        "The page and the JUnit file show whether the results pass. The command exits 0 once they are "
        "written.",
    .options = options,
    .run = run,
};
