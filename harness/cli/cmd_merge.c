#include "cli/results_output.h"
#include "reports/results/brief.h"
#include "reports/results/fields.h"
#include "reports/results/merge.h"
#include "reports/text/summary.h"

#include <string.h>
#include <sys/stat.h>

static const sw_option options[] = {
    { "json", "FILE|-", "where to write the merged results (required)" },
    { "retries", NULL, "accept a test twice on one device; a violation in either attempt is kept" },
    { 0 },
};

static sw_status gather(const sw_args *args, sw_merge *merge, sw_briefing *briefing, const json_t **merged,
                        sw_diag *diag)
{
    if (!merge)
        return sw_fail_nomem(diag);
    if (!sw_args_has(args, "json"))
        return sw_fail(diag, SW_ERR_INPUT, "merge needs --json FILE, or --json - for standard output");
    for (size_t i = 0; i < args->operand_count; i++) {
        json_t *results;
        SW_TRY(sw_results_read_run(args->operands[i], false, briefing, &results, diag));
        sw_status status = sw_merge_add(merge, results, args->operands[i], diag);
        json_decref(results);
        SW_TRY(status);
    }
    return sw_merge_finish(merge, merged, diag);
}

/* The output may be one of the inputs, or all that is left of an earlier campaign, so it is not removed. */
static void warn_of_older_output(const char *path)
{
    struct stat info;
    if (strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISREG(info.st_mode))
        sw_printf_plain(
            stderr, "note: %s was not replaced: what it holds is older, and not this merge's result\n", path);
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    sw_briefing briefing = { .fields = SW_TABULATED };
    sw_merge *merge = sw_merge_open(sw_args_has(args, "retries"));
    const char *path = sw_args_text(args, "json", "");
    const json_t *merged = NULL;
    int verdict = SW_EXIT_OK;
    sw_status status = gather(args, merge, &briefing, &merged, &diag);
    if (status == SW_OK) {
        status = sw_output_results(path, merged, &briefing, &diag);
        sw_summary_print(merged, &briefing, sw_args_stream(args));
        verdict = sw_exit_for_results(merged);
    }
    sw_merge_close(merge);
    sw_spool_close(&briefing.spool);
    verdict = sw_exit_first(verdict, sw_exit_for(status, &diag));
    if (status != SW_OK)
        warn_of_older_output(path);
    return verdict;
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
