#include "advice/advice.h"
#include "cli/command.h"
#include "syntax/parse.h"

static sw_status read_options(const sw_args *args, sw_advice_options *options, sw_diag *diag)
{
    uint64_t limit = 3;
    options->seconds = 10;
    SW_TRY(sw_args_count(args, "limit", 1, 1000, &limit, diag));
    options->limit = (size_t)limit;
    SW_TRY(sw_args_real(args, "seconds", 0.001, 86400, &options->seconds, diag));
    return sw_model_find(sw_args_text(args, "model", "ptx"), &options->model, diag);
}

static sw_status write_json(const sw_advice *advice, const char *path, sw_diag *diag)
{
    json_t *json = sw_advice_json(advice);
    if (!json)
        return sw_fail_nomem(diag);
    sw_status status = sw_output_json(path, json, diag);
    json_decref(json);
    return status;
}

static sw_status advise(const sw_args *args, sw_arena *arena, sw_text *text, sw_diag *diag)
{
    sw_advice_options options;
    const sw_test *test;
    sw_advice advice;
    SW_TRY(read_options(args, &options, diag));
    SW_TRY(sw_test_load(arena, args->operands[0], &test, diag));
    sw_status status = sw_advise(arena, test, options, &advice, diag);
    if (status != SW_OK) {
        sw_diag_file(diag, args->operands[0]);
        return status;
    }
    sw_advice_print(&advice, text);
    SW_TRY(sw_text_status(text, diag));
    sw_print_plain(sw_text_string(text), sw_args_stream(args));
    return sw_args_has(args, "json") ? write_json(&advice, sw_args_text(args, "json", "-"), diag) : SW_OK;
}

static int run_advise(const sw_args *args)
{
    sw_arena arena = { 0 };
    sw_text text = { 0 };
    sw_diag diag = { 0 };
    sw_status status = advise(args, &arena, &text, &diag);
    sw_text_close(&text);
    sw_arena_close(&arena);
    return sw_exit_for(status, &diag);
}

const sw_command sw_command_advise = {
    .name = "advise",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Find the cheapest orders, scopes, fences and waits that make a test safe",
    .details =
        "For a test that is already safe, it finds what can be weakened. Advice comes from the models\n"
        "alone, and every proposal has been checked. Any answer exits 0.",
    .options = (const sw_option[]){ { "model", "ptx|cxx|sc", "the memory model (default ptx)" },
                                    { "limit", "N", "show the N cheapest proposals (default 3)" },
                                    { "seconds", "S", "stop searching after this long (default 10)" },
                                    { "json", "FILE|-", "also write the advice as JSON" },
                                    { NULL, NULL, NULL } },
    .run = run_advise,
};
