#include "base/embedded.h"
#include "base/file.h"
#include "cli/command.h"
#include "suite/random.h"
#include "suite/suite.h"
#include "syntax/print.h"

#include <string.h>
#include <unistd.h>

/* Built-in names and families are safe in a path. */
/* A file that is there with other contents may hold the user's work. */
static sw_status check_unedited(const char *path, const sw_text *source, sw_diag *diag)
{
    sw_text old = { 0 };
    bool differs = access(path, F_OK) == 0 &&
                   (sw_file_read(path, SW_MAX_SOURCE, &old, diag) != SW_OK || old.size != source->size ||
                    memcmp(sw_text_string(&old), sw_text_string(source), old.size) != 0);
    sw_text_close(&old);
    return differs
               ? sw_fail(diag, SW_ERR_INPUT,
                         "%.800s is there already, with other contents; remove it, or choose another --out",
                         path)
               : SW_OK;
}

static sw_status write_entry(const sw_suite_entry *entry, const char *folder, sw_text *path, sw_text *source,
                             sw_diag *diag)
{
    sw_text_clear(source);
    sw_test_print(entry->test, source);
    if (!folder)
        return sw_output_text("-", source, diag);
    sw_text_clear(path);
    sw_text_format(path, "%s/%s", folder, entry->family);
    SW_TRY(sw_text_status(path, diag));
    SW_TRY(sw_folder_make(path->data, diag));
    sw_text_format(path, "/%s.litmus", entry->test->name);
    SW_TRY(sw_text_status(path, diag));
    SW_TRY(check_unedited(path->data, source, diag));
    return sw_output_text(path->data, source, diag);
}

static void report_written(size_t count, const char *folder)
{
    if (folder)
        sw_printf_plain(stdout, "Wrote %zu test%s below %s\n", count, count == 1 ? "" : "s", folder);
}

static sw_status generate_random(const sw_args *args, const char *folder, sw_diag *diag)
{
    enum { MOST_TESTS = 1000000 };
    uint64_t count = 0, seed = 1;
    SW_TRY(sw_args_count(args, "random", 1, MOST_TESTS, &count, diag));
    SW_TRY(sw_args_count(args, "seed", 0, INT64_MAX, &seed, diag));
    sw_text path = { 0 }, source = { 0 };
    sw_status status = SW_OK;
    for (uint64_t i = 0; status == SW_OK && i < count; i++) {
        sw_arena arena = { 0 };
        sw_suite_entry entry = { .family = "random" };
        if (i && !folder)
            putchar('\n');
        status = (sw_args_has(args, "baits") ? sw_random_bait : sw_random_test)(&arena, seed + i, &entry.test,
                                                                                diag);
        if (status == SW_OK)
            status = write_entry(&entry, folder, &path, &source, diag);
        sw_arena_close(&arena);
    }
    if (status == SW_OK)
        report_written(count, folder);
    sw_text_close(&path);
    sw_text_close(&source);
    return status;
}

static sw_status generate_suite(const sw_args *args, const char *folder, sw_diag *diag)
{
    sw_selection selection = { .suite = sw_args_text(args, "suite", NULL),
                               .filter = sw_args_text(args, "filter", NULL) };
    sw_suite suite;
    sw_text path = { 0 }, source = { 0 };
    sw_status status = sw_suite_open(&suite, &selection, stderr, diag);
    for (size_t i = 0; status == SW_OK && i < suite.count; i++) {
        if (i && !folder)
            putchar('\n');
        status = write_entry(&suite.entries[i], folder, &path, &source, diag);
    }
    if (status == SW_OK)
        report_written(suite.count, folder);
    sw_text_close(&path);
    sw_text_close(&source);
    sw_suite_close(&suite);
    return status;
}

static sw_status write_template(const sw_embedded *file, const char *path, sw_diag *diag)
{
    if (access(path, F_OK) == 0)
        return sw_fail(diag, SW_ERR_INPUT,
                       "%s exists, and may hold your edits: move it, or choose another folder", path);
    SW_TRY(sw_file_write(path, file->text, file->size, diag));
    sw_printf_plain(stdout, "Wrote %s\n", path);
    return SW_OK;
}

static sw_status generate_template(sw_arena *arena, const char *name, const char *folder, sw_diag *diag)
{
    const char *asset = sw_arena_format(arena, "harness/suite/assets/%s.litmus", name);
    const char *path = sw_arena_format(arena, "%s/%s.litmus", folder ? folder : ".", name);
    const sw_embedded *file = asset ? sw_embedded_find(asset) : NULL;
    if (!file || !path)
        return sw_fail_nomem(diag);
    if (!folder) {
        fputs(file->text, stdout);
        return SW_OK;
    }
    SW_TRY(sw_folder_make(folder, diag));
    return write_template(file, path, diag);
}

static int run_generate(const sw_args *args)
{
    const char *name = sw_args_text(args, "template", NULL), *folder = sw_args_text(args, "out", NULL);
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    sw_status status;
    bool selects = sw_args_has(args, "suite") || sw_args_has(args, "filter");
    if (name && selects)
        status =
            sw_fail(&diag, SW_ERR_INPUT, "--template gives one test, so it takes no --suite or --filter");
    else if (sw_args_has(args, "random") && (name || selects))
        status = sw_fail(&diag, SW_ERR_INPUT, "--random takes no --template, --suite or --filter");
    else if (sw_args_has(args, "random"))
        status = generate_random(args, folder, &diag);
    else if (sw_args_has(args, "seed") || sw_args_has(args, "baits"))
        status = sw_fail(&diag, SW_ERR_INPUT, "--seed and --baits are for --random");
    else
        status = name ? generate_template(&arena, name, folder, &diag) : generate_suite(args, folder, &diag);
    sw_arena_close(&arena);
    return sw_exit_for(status, &diag);
}

const sw_command sw_command_generate = {
    .name = "generate",
    .operands = "",
    .summary = "Print a test to edit, or write out a built-in suite or random tests",
    .details =
        "The standard and full suites are made from cycles of relations, crossed with orders, scopes,\n"
        "fences, thread layouts and placements. No two tests are the same up to renaming.",
    .options =
        (const sw_option[]){
            { "template", "flag|semaphore|lock", "a commented test to start from" },
            { "suite", SW_SUITE_CHOICES, "the suite to write (default: core)" },
            { "filter", "GLOB", "only the tests whose names match" },
            { "random", "COUNT", "random tests of arrays, barriers, mbarriers and copies" },
            { "baits", NULL, "make those tests baits for optimisers instead" },
            { "seed", "N", "the first of their seeds (default: 1)" },
            { "out", "DIR", "write a file a test, in a folder a family, instead of printing" },
            { NULL, NULL, NULL } },
    .run = run_generate,
};
