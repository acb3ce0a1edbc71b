#include "cli/command.h"
#include "reports/results/merge.h"
#include "reports/text/describe.h"
#include "reports/text/summary.h"

static const sw_option options[] = {
    { "json", "FILE|-", "where to write the merged results (required)" },
    { "retries", NULL, "accept a test twice on one device; a violation in either attempt is kept" },
    { 0 },
};

static sw_status gather(const sw_args *args, sw_merge *merge, const json_t **merged, sw_diag *diag)
{
    if (!merge)
        return sw_fail_nomem(diag);
    if (!sw_args_has(args, "json"))
        return sw_fail(diag, SW_ERR_INPUT, "merge needs --json FILE, or --json - for standard output");
    for (size_t i = 0; i < args->operand_count; i++) {
        json_t *results;
        SW_TRY(sw_results_read_run(args->operands[i], &results, diag));
        sw_status status = sw_merge_add(merge, results, args->operands[i], diag);
        json_decref(results);
        SW_TRY(status);
    }
    return sw_merge_finish(merge, merged, diag);
}

static int judge(const json_t *merged)
{
    sw_tally tally = sw_tally_tests(json_object_get(merged, "tests"));
    if (tally.of[SW_VERDICT_VIOLATION])
        return SW_EXIT_VIOLATION;
    if (tally.of[SW_VERDICT_ERROR] || !sw_results_complete(merged))
        return SW_EXIT_ERROR;
    return tally.of[SW_VERDICT_SKIPPED] == tally.tests ? SW_EXIT_SKIP : SW_EXIT_OK;
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    sw_merge *merge = sw_merge_open(sw_args_has(args, "retries"));
    const json_t *merged = NULL;
    int verdict = SW_EXIT_OK;
    sw_status status = gather(args, merge, &merged, &diag);
    if (status == SW_OK) {
        sw_text text = { 0 };
        sw_results_format(merged, &text);
        status = sw_output_text(sw_args_text(args, "json", ""), &text, &diag);
        sw_text_close(&text);
        sw_summary_print(merged, sw_args_stream(args));
        verdict = judge(merged);
    }
    sw_merge_close(merge);
    return sw_exit_first(verdict, sw_exit_for(status, &diag));
}

const sw_command sw_command_merge = {
    .name = "merge",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .operand_use = SW_OPERANDS_REPLACEABLE,
    .summary = "Join the results of shards and devices into one file",
    .details =
        "Refuses a missing shard, mismatched suites and the same test twice on one device, with exit 2.\n"
        "Otherwise it writes the file and exits as the whole run would: 1 on a violation, 3 on an error\n"
        "or an incomplete shard.",
    .options = options,
    .run = run,
};
