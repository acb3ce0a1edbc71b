#include "base/file.h"
#include "cli/command.h"
#include "reports/audit/audit_results.h"
#include "reports/html/html.h"
#include "reports/plot/plot.h"
#include "reports/results/brief.h"
#include "reports/results/fields.h"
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

static sw_status write_text(void (*format)(const json_t *, sw_text *), const json_t *results,
                            const char *folder, const char *name, sw_diag *diag)
{
    sw_text text = { 0 };
    format(results, &text);
    sw_status status = sw_text_save(&text, folder, name, diag);
    sw_text_close(&text);
    return status;
}

static sw_status write_page(const json_t *results, const sw_briefing *briefing, const char *folder,
                            sw_diag *diag)
{
    if (sw_results_is_audit(results))
        return write_text(sw_audit_html, results, folder, "index.html", diag);
    sw_spool page = { 0 };
    sw_text path = { 0 };
    sw_text_format(&path, "%s/index.html", folder);
    sw_status status = path.failed ? sw_fail_nomem(diag) : sw_html_format(results, briefing, &page, diag);
    if (status == SW_OK)
        status = sw_spool_save(&page, path.data, diag);
    sw_text_close(&path);
    sw_spool_close(&page);
    return status;
}

static sw_status write_documents(const json_t *results, const sw_briefing *briefing, const char *folder,
                                 sw_diag *diag)
{
    SW_TRY(sw_folder_make(folder, diag));
    SW_TRY(write_page(results, briefing, folder, diag));
    sw_printf_plain(stdout, "Page:     %s/index.html\n", folder);
    SW_TRY(write_text(sw_results_is_audit(results) ? sw_audit_markdown : sw_markdown_format, results, folder,
                      "report.md", diag));
    sw_printf_plain(stdout, "Markdown: %s/report.md\n", folder);
    SW_TRY(write_text(sw_junit_format, results, folder, "junit.xml", diag));
    sw_printf_plain(stdout, "JUnit:    %s/junit.xml\n", folder);
    return SW_OK;
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    sw_briefing briefing = { .fields = SW_TABULATED };
    json_t *results = NULL;
    uint64_t plots = SW_PLOTS_DEFAULT;
    const char *folder = sw_args_text(args, "out", "scopewise-results");
    sw_status status = sw_args_count(args, "plots", 0, UINT32_MAX, &plots, &diag);
    if (status == SW_OK)
        status = sw_results_read(args->operands[0], &briefing, &results, &diag);
    if (status == SW_OK) {
        sw_text outcome = { 0 };
        sw_describe_outcome(results, &outcome);
        sw_printf_plain(stdout, "%s.\n", sw_text_string(&outcome));
        sw_text_close(&outcome);
        status = write_documents(results, &briefing, folder, &diag);
    }
    if (status == SW_OK && !sw_args_has(args, "no-plots") && !sw_results_is_audit(results))
        status = sw_plots_write(results, &briefing, folder, (size_t)plots, stdout, &diag);
    json_decref(results);
    sw_spool_close(&briefing.spool);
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
