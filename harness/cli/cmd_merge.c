#include "cli/results_output.h"
#include "reports/results/merge.h"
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
        SW_TRY(sw_results_read_run(args->operands[i], false, &results, diag));
        sw_status status = sw_merge_add(merge, results, args->operands[i], diag);
        json_decref(results);
        SW_TRY(status);
    }
    return sw_merge_finish(merge, merged, diag);
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    sw_merge *merge = sw_merge_open(sw_args_has(args, "retries"));
    const json_t *merged = NULL;
    int verdict = SW_EXIT_OK;
    sw_status status = gather(args, merge, &merged, &diag);
    if (status == SW_OK) {
        status = sw_output_results(sw_args_text(args, "json", ""), merged, &diag);
        sw_summary_print(merged, sw_args_stream(args));
        verdict = sw_exit_for_results(merged);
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
        "Otherwise it writes the file and exits as the whole run would: 1 on a violation or a failed\n"
        "--expect, 3 on an error, an incomplete shard or a failed --min-held, 2 if a test could not be read.",
    .options = options,
    .run = run,
};
