/* A shell makes `check --json *.litmus` into `check --json a.litmus b.litmus`, so a forgotten word must not
 * cost the user a file. */
#include "cli/output_guard.h"

#include "syntax/parse.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *path;
    const char *option; /* NULL for an operand */
    bool is_output;
} named_file;

/* The options come first, and then the operands. `path` is NULL for one that names no file. */
static named_file file_at(const sw_args *args, size_t at)
{
    if (at >= SW_MAX_OPTIONS)
        return (named_file){ args->operands[at - SW_MAX_OPTIONS], NULL,
                             args->command->operand_use == SW_OPERANDS_WRITTEN };
    const sw_option *option = args->values[at] ? &args->command->options[at] : NULL;
    if (!option || !option->value)
        return (named_file){ 0 };
    bool is_output = strcmp(option->value, "FILE|-") == 0 || strcmp(option->name, "junit") == 0;
    bool is_file = is_output || strcmp(option->value, "FILE") == 0 || strcmp(option->value, "PATH") == 0;
    return (named_file){ is_file ? args->values[at] : NULL, option->name, is_output };
}

static bool is_same_inode(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Also of two files that do not exist yet. */
static bool is_same_file(const char *a, const char *b)
{
    char folders[2][PATH_MAX], names[2][PATH_MAX];
    for (int i = 0; i < 2; i++) {
        snprintf(folders[i], PATH_MAX, "%s", i ? b : a);
        snprintf(names[i], PATH_MAX, "%s", i ? b : a);
    }
    return is_same_inode(a, b) || (strcmp(basename(names[0]), basename(names[1])) == 0 &&
                                   is_same_inode(dirname(folders[0]), dirname(folders[1])));
}

static bool has_ending(const char *path, const char *const *endings, size_t count)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < count; i++)
        if (strcasecmp(dot + 1, endings[i]) == 0)
            return true;
    return false;
}

static bool is_test(const char *path)
{
    sw_arena arena = { 0 };
    sw_diag ignored = { 0 };
    const sw_test *test;
    bool parses = sw_test_load(&arena, path, &test, &ignored) == SW_OK;
    sw_arena_close(&arena);
    return parses;
}

/* What a file is, if it is one that a person wrote; else NULL. A folder's tests are all covered by this, so
 * folders need no walk. */
static const char *kind_of_source(const char *path)
{
    static const char *const tests[] = { "litmus" };
    static const char *const sources[] = { "c",  "h",   "cc",  "hh",  "cpp", "hpp", "cxx", "hxx", "inl",
                                           "cu", "cuh", "hip", "ptx", "cl",  "s",   "ll",  "sh",  "py" };
    char real[PATH_MAX];
    if (!realpath(path, real))
        return NULL;
    if (has_ending(path, tests, 1) || has_ending(real, tests, 1) || is_test(path))
        return "a test";
    bool is_source =
        has_ending(path, sources, SW_COUNT(sources)) || has_ending(real, sources, SW_COUNT(sources));
    return is_source ? "a source file" : NULL;
}

/* What else on the command line is that file, besides the word at `output`; or NULL. */
static const char *other_use(const sw_args *args, size_t output, const char *path)
{
    for (size_t at = 0; at < SW_MAX_OPTIONS + args->operand_count; at++) {
        named_file other = file_at(args, at);
        bool is_spared = !other.option && args->command->operand_use == SW_OPERANDS_REPLACEABLE;
        if (at != output && other.path && !is_spared && is_same_file(path, other.path))
            return other.is_output ? "another output of this command" : "an input of this command";
    }
    return NULL;
}

static sw_status refuse(const sw_args *args, const char *option, const char *path, const char *lost,
                        sw_diag *diag)
{
    sw_diag_set(diag, "%s%s would overwrite this file, which is %s; name another %s for the output",
                option ? "--" : "", option ? option : args->command->name, lost,
                option && strcmp(option, "out") == 0 ? "folder" : "file");
    sw_diag_file(diag, path);
    return SW_ERR_INPUT;
}

static sw_status guard_file(const sw_args *args, size_t at, named_file file, sw_diag *diag)
{
    struct stat info;
    if (!file.path || !file.is_output || strcmp(file.path, "-") == 0 ||
        (stat(file.path, &info) == 0 && !S_ISREG(info.st_mode)))
        return SW_OK;
    const char *lost = other_use(args, at, file.path);
    lost = lost ? lost : kind_of_source(file.path);
    return lost ? refuse(args, file.option, file.path, lost, diag) : SW_OK;
}

static sw_status guard_folder(const sw_args *args, sw_diag *diag)
{
    static const struct {
        const char *command, *name;
        bool is_json; /* --json FILE takes its place */
    } files[] = { { "run", "results.json", true },     { "run", "overview.gp", false },
                  { "run", "overview.svg", false },    { "run", "overview.png", false },
                  { "report", "index.html", false },   { "report", "report.md", false },
                  { "report", "junit.xml", false },    { "report", "overview.gp", false },
                  { "report", "overview.svg", false }, { "report", "overview.png", false },
                  { "cost", "cost.json", true } };
    for (size_t i = 0; i < SW_COUNT(files); i++) {
        if (strcmp(files[i].command, args->command->name) != 0 ||
            (files[i].is_json && strcmp(sw_args_text(args, "json", "-"), "-") != 0))
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", sw_args_text(args, "out", "scopewise-results"), files[i].name);
        SW_TRY(guard_file(args, SIZE_MAX, (named_file){ path, "out", true }, diag));
    }
    return SW_OK;
}

sw_status sw_outputs_guard(const sw_args *args, sw_diag *diag)
{
    for (size_t at = 0; at < SW_MAX_OPTIONS + args->operand_count; at++)
        SW_TRY(guard_file(args, at, file_at(args, at), diag));
    return guard_folder(args, diag);
}

sw_status sw_folder_claim(const sw_args *args, const char *folder, sw_diag *diag)
{
    /* The last is there in every reproducer's folder. */
    static const char *const names[] = { "test.litmus",    "build.sh",       "repro.c",      "repro.cu",
                                         "repro.ptx",      "repro",          "library.h",    "repro.cubin",
                                         "listing.txt",    "report.md",      "recorded.so",  "recorded.ptx",
                                         "recorded.cubin", "recorded.hsaco", "recorded.txt", "facts.json" };
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, names[SW_COUNT(names) - 1]);
    json_t *facts = json_load_file(path, 0, NULL);
    bool is_ours = json_object_get(facts, "tool") && json_object_get(facts, "recorded");
    json_decref(facts);
    for (size_t i = 0; i < SW_COUNT(names); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        const char *lost = other_use(args, SIZE_MAX, path);
        if (lost || (!is_ours && access(path, F_OK) == 0))
            return refuse(args, "out", path, lost ? lost : "no part of an earlier reproducer", diag);
    }
    for (size_t i = 0; is_ours && i + 1 < SW_COUNT(names); i++) {
        snprintf(path, sizeof path, "%s/%s", folder, names[i]);
        unlink(path);
    }
    return SW_OK;
}
