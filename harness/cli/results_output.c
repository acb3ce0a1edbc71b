#include "cli/results_output.h"

#include "reports/results/fields.h"
#include "reports/results/lock.h"

#include <string.h>

int sw_exit_for_results(const json_t *results)
{
    static const int exits[] = { [SW_OUTCOME_VIOLATION] = SW_EXIT_VIOLATION,
                                 [SW_OUTCOME_ERROR] = SW_EXIT_ERROR,
                                 [SW_OUTCOME_BAD_INPUT] = SW_EXIT_USAGE,
                                 [SW_OUTCOME_NOTHING_RAN] = SW_EXIT_SKIP,
                                 [SW_OUTCOME_PASS] = SW_EXIT_OK };
    return exits[sw_results_judge(results).outcome];
}

sw_status sw_output_results(const char *path, const json_t *results, const sw_briefing *briefing,
                            sw_diag *diag)
{
    sw_lock lock = { 0 };
    sw_status status = strcmp(path, "-") == 0 ? SW_OK : sw_lock_open(&lock, path, diag);
    if (status == SW_OK)
        status = sw_results_write(results, briefing, path, diag);
    sw_lock_close(&lock);
    return status;
}

sw_status sw_results_add_input(json_t *results, const sw_args *args, const sw_suite *suite, sw_diag *diag)
{
    for (const sw_bad_file *bad = suite->first_bad; bad; bad = bad->next)
        SW_TRY(sw_results_add_failure(results, SW_ERR_INPUT, &bad->why, diag));
    return sw_record_add(results, SW_JSON_FILE,
                         json_pack("{ss*}", "expect", sw_args_text(args, "expect", NULL)), diag);
}

static const char *why_not_safe(const sw_allowed *allowed)
{
    const char *const reasons[] = { allowed->target_allowed ? "the model allows the target" : NULL,
                                    allowed->separate,
                                    allowed->hang,
                                    allowed->hazards ? allowed->hazards->message : NULL,
                                    allowed->undefined,
                                    allowed->incomplete,
                                    allowed->terminates ? NULL : "the model could not show that it ends" };
    for (size_t i = 0; i < SW_COUNT(reasons); i++)
        if (reasons[i])
            return reasons[i];
    return "it has a data race";
}

sw_status sw_results_add_expectation(json_t *results, const sw_test *test, const sw_allowed *allowed,
                                     sw_diag *diag)
{
    const char *expect = sw_field_text(results, "expect");
    if (!*expect || (sw_allowed_is_safe(allowed) && (!allowed->racy || strcmp(expect, "race-free") != 0)))
        return SW_OK;
    char message[1024];
    snprintf(message, sizeof message, "not shown to be %s: %s", expect, why_not_safe(allowed));
    return sw_results_add_problem(results, SW_PROBLEM_EXPECT, test->name, message, diag);
}
