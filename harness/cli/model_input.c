#include "cli/model_input.h"

#include <string.h>

sw_forward_progress sw_args_progress(const sw_args *args)
{
    const char *name = sw_args_text(args, "progress", "resident");
    return strcmp(name, "launch") == 0     ? SW_PROGRESS_LAUNCH
           : strcmp(name, "lockstep") == 0 ? SW_PROGRESS_LOCKSTEP
                                           : SW_PROGRESS_RESIDENT;
}

sw_status sw_open_model_and_tests(const sw_args *args, const sw_model **model, sw_suite *suite, sw_diag *diag)
{
    const char *command = args->command->name;
    sw_selection selection = { .paths = args->operands,
                               .path_count = args->operand_count,
                               .suite = sw_args_text(args, "suite", NULL),
                               .filter = sw_args_text(args, "filter", NULL) };
    if (!selection.path_count && !selection.suite)
        return sw_fail(diag, SW_ERR_INPUT, "%s needs a file, a folder or --suite; see 'scopewise %s --help'",
                       command, command);
    SW_TRY(sw_model_find(sw_args_text(args, "model", "ptx"), model, diag));
    return sw_suite_open(suite, &selection, stderr, diag);
}
