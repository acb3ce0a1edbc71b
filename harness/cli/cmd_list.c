#include "cli/command.h"
#include "ir/test_hash.h"
#include "reports/results/results.h"
#include "suite/suite.h"
#include "syntax/print.h"

#include <string.h>

static void print_list(const sw_suite *suite, FILE *stream)
{
    enum { WIDEST_COLUMN = 48 };
    size_t column = 0;
    for (size_t i = 0; i < suite->count; i++) {
        size_t length = strlen(suite->entries[i].test->name);
        column = length > column && length <= WIDEST_COLUMN ? length : column;
    }
    sw_text line = { 0 };
    for (size_t i = 0; i < suite->count; i++) {
        const sw_test *test = suite->entries[i].test;
        int length = (int)strcspn(test->description, "\n");
        sw_text_clear(&line);
        sw_text_format(&line, "%-*s%s%.*s\n", length ? (int)column : 0, test->name, length ? "  " : "",
                       length, test->description);
        sw_print_plain(sw_text_string(&line), stream);
    }
    sw_text_close(&line);
}

static json_t *entry_json(const sw_suite_entry *entry)
{
    char hash[SW_HASH_HEX];
    sw_text source = { 0 };
    sw_hash_hex(sw_test_hash(entry->test), hash);
    sw_test_print(entry->test, &source);
    json_t *family = json_string(entry->family); /* a folder's name need not be UTF-8 */
    json_t *json = json_pack("{ss ss so ss ss}", "name", entry->test->name, "hash", hash, "family",
                             family ? family : json_string("other"), "description", entry->test->description,
                             "source", source.failed ? NULL : source.data);
    sw_text_close(&source);
    return json;
}

static sw_status write_json(const sw_suite *suite, const char *path, sw_diag *diag)
{
    json_t *root = sw_results_new();
    bool failed = json_object_set_new(root, "tests", json_array()) != 0;
    for (size_t i = 0; !failed && i < suite->count; i++)
        failed = json_array_append_new(json_object_get(root, "tests"), entry_json(&suite->entries[i])) != 0;
    sw_status status = failed ? (sw_status)sw_fail_nomem(diag) : sw_output_json(path, root, diag);
    json_decref(root);
    return status;
}

static int run_list(const sw_args *args)
{
    sw_selection selection = { args->operands, args->operand_count, sw_args_text(args, "suite", NULL),
                               sw_args_text(args, "filter", NULL) };
    const char *json = sw_args_text(args, "json", NULL);
    sw_suite suite;
    sw_diag diag = { 0 };
    sw_status status = sw_suite_open(&suite, &selection, stderr, &diag);
    if (status == SW_OK && json)
        status = write_json(&suite, json, &diag);
    else if (status == SW_OK)
        print_list(&suite, stdout);
    int exit_status = sw_exit_first(sw_exit_for(status, &diag), suite.bad_files ? SW_EXIT_USAGE : SW_EXIT_OK);
    sw_suite_close(&suite);
    return exit_status;
}

const sw_command sw_command_list = {
    .name = "list",
    .operands = "[FILE|DIR...]",
    .max_operands = SIZE_MAX,
    .summary = "Name the tests of a suite, file or folder",
    .details = "One line a test: its name, then its description. With no path, it lists the core suite.",
    .options = (const sw_option[]){ { "suite", SW_SUITE_CHOICES, "list this built-in suite" },
                                    { "filter", "GLOB", "only the tests whose names match" },
                                    { "json", "FILE|-",
                                      "write name, hash, family, description and source as JSON instead" },
                                    { NULL, NULL, NULL } },
    .run = run_list,
};
