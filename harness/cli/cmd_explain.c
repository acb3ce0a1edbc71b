#include "cli/model_input.h"
#include "model/explain/explain.h"

#include <string.h>

static sw_status explain_entry(const sw_model *model, const sw_suite_entry *entry, const sw_args *args,
                               sw_diag *diag)
{
    const char *dot = sw_args_text(args, "dot", NULL);
    sw_text text = { 0 }, graph = { 0 };
    sw_text_format(&text, "%s\n", entry->test->name);
    sw_status status =
        sw_explain_with_graph(model, entry->test, sw_args_progress(args), &text, dot ? &graph : NULL, diag);
    if (status == SW_OK)
        sw_print_plain(sw_text_string(&text), dot && strcmp(dot, "-") == 0 ? stderr : stdout);
    else
        sw_diag_file(diag, entry->origin);
    if (status == SW_OK && dot)
        status = sw_output_text(dot, &graph, diag);
    sw_text_close(&text);
    sw_text_close(&graph);
    return status;
}

static int explain_suite(const sw_model *model, const sw_suite *suite, const sw_args *args)
{
    sw_diag diag = { 0 };
    if (sw_args_has(args, "dot") && suite->count > 1)
        return sw_exit_for(sw_fail(&diag, SW_ERR_INPUT,
                                   "--dot draws one test, and %zu were chosen: add --filter", suite->count),
                           &diag);
    int status = suite->bad_files ? SW_EXIT_USAGE : SW_EXIT_OK;
    size_t skipped = 0;
    for (size_t i = 0; i < suite->count; i++) {
        if (i)
            putchar('\n');
        int outcome = sw_exit_for(explain_entry(model, &suite->entries[i], args, &diag), &diag);
        if (outcome != SW_EXIT_SKIP || ++skipped == suite->count)
            status = sw_exit_first(status, outcome);
    }
    return status;
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    const sw_model *model = NULL;
    sw_suite suite = { 0 };
    sw_status status = sw_open_model_and_tests(args, &model, &suite, &diag);
    int exit_status = status == SW_OK ? explain_suite(model, &suite, args) : sw_exit_for(status, &diag);
    sw_suite_close(&suite);
    return exit_status;
}

static const sw_option options[] = {
    { "model", "ptx|cxx|sc", "the memory model (default ptx)" },
    { "dot", "FILE|-", "also write the execution as a Graphviz graph" },
    SW_PROGRESS_OPTION,
    { "suite", SW_SUITE_CHOICES, "take the tests from a built-in suite" },
    { "filter", "GLOB", "only the tests whose names match" },
    { NULL, NULL, NULL },
};

const sw_command sw_command_explain = {
    .name = "explain",
    .operands = "FILE...",
    .max_operands = SIZE_MAX,
    .summary = "Say why a target is allowed or forbidden, or why a test hangs",
    .details = "For a forbidden target: the axiom, and the cycle that it forbids. For an allowed one: the\n"
               "missing link, and a witness execution. To see the graph:\n\n"
               "  scopewise explain FILE --dot - | dot -Tsvg > why.svg",
    .options = options,
    .run = run,
};
