#include "cli/command.h"
#include "reports/compare/diff.h"
#include "reports/results/brief.h"
#include "reports/results/fields.h"

static const sw_option options[] = {
    { "strict", NULL, "also exit 3 if tests no longer hold, now time out, or have far less evidence" },
    { "known", "FILE", "known failures, a line each: violation|error|skipped|missing TEST REASON" },
    { "noise", "FACTOR", "by how much a rate may change between healthy runs (default 100)" },
    { "all", NULL, "list every change, however many" },
    { "json", "FILE|-", "also write the changes as JSON" },
    { 0 },
};

static sw_status read_briefs(const char *path, json_t **out, sw_diag *diag)
{
    sw_briefing briefing = { .fields = SW_COMPARED };
    sw_status status = sw_results_read_run(path, true, &briefing, out, diag);
    sw_spool_close(&briefing.spool); /* a comparison needs no whole entry */
    return status;
}

static sw_status compare(const sw_args *args, json_t **diff, sw_diag *diag)
{
    json_t *before = NULL, *after = NULL;
    sw_known known = { 0 };
    sw_diff_options how = { .noise = SW_DIFF_NOISE, .strict = sw_args_has(args, "strict") };
    sw_status status = sw_args_real(args, "noise", 1.01, 1e12, &how.noise, diag);
    if (status == SW_OK && sw_args_has(args, "known"))
        status = sw_known_open(&known, sw_args_text(args, "known", ""), diag);
    if (status == SW_OK)
        status = read_briefs(args->operands[0], &before, diag);
    if (status == SW_OK)
        status = read_briefs(args->operands[1], &after, diag);
    if (status == SW_OK)
        status = sw_diff_compare(before, after, &known, how, diff, diag);
    json_decref(before);
    json_decref(after);
    sw_known_close(&known);
    return status;
}

static int run(const sw_args *args)
{
    static const int exits[] = { [SW_DIFF_CLEAN] = SW_EXIT_OK,
                                 [SW_DIFF_BROKEN] = SW_EXIT_ERROR,
                                 [SW_DIFF_VIOLATION] = SW_EXIT_VIOLATION };
    sw_diag diag = { 0 };
    json_t *diff = NULL;
    int verdict = SW_EXIT_OK;
    sw_status status = compare(args, &diff, &diag);
    if (status == SW_OK) {
        sw_text text = { 0 };
        sw_diff_format(diff, sw_args_has(args, "all"), &text);
        sw_print_plain(sw_text_string(&text), sw_args_stream(args));
        status = sw_text_status(&text, &diag);
        sw_text_close(&text);
        verdict = exits[sw_diff_judge(diff)];
    }
    verdict = sw_exit_first(verdict, sw_exit_for(status, &diag));
    if (!diff) /* the JSON of an earlier comparison must not pass for this one's */
        diff = json_pack("{si sb so}", "schema", SW_RESULTS_SCHEMA, "regression", true, "error",
                         sw_json_text(diag.message));
    if (sw_args_has(args, "json"))
        verdict = sw_exit_first(
            verdict, sw_exit_for(sw_output_json(sw_args_text(args, "json", ""), diff, &diag), &diag));
    json_decref(diff);
    return verdict;
}

const sw_command sw_command_diff = {
    .name = "diff",
    .operands = "OLD NEW",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Compare the results of two runs or two audits, such as before and after a driver update",
    .details =
        "Tests are matched by hash. Exits 1 on a new violation. Exits 3 if a run is incomplete or tested\n"
        "nothing, if the GPU is gone, or if a test is newly missing, skipped or in error. Weak states and\n"
        "rates are only reported, and so is lost coverage without --strict.",
    .options = options,
    .run = run,
};
