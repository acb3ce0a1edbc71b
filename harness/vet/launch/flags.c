/* Compiler flags, from a comment or from a build's compile_commands.json. */
#include "vet/launch/compile.h"

#include "base/file.h"

#include <ctype.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_OPTIONS_BYTES = 1 << 20 };

sw_status sw_words_add(sw_words *words, const char *word, sw_diag *diag)
{
    if (!word)
        return sw_fail_nomem(diag);
    if (words->count == SW_MOST_WORDS)
        return sw_fail(diag, SW_ERR_INPUT, "there are more flags than the limit of %d", SW_MOST_WORDS);
    words->items[words->count++] = word;
    return SW_OK;
}

sw_status sw_words_split(sw_arena *arena, const char *text, size_t length, sw_words *words, sw_diag *diag)
{
    char *out = sw_arena_alloc(arena, length + 1, 1);
    if (!out)
        return sw_fail_nomem(diag);
    for (const char *at = text, *end = text + length; at < end; at++) {
        if (isspace((unsigned char)*at))
            continue;
        SW_TRY(sw_words_add(words, out, diag));
        char quote = 0;
        for (; at < end && (quote || !isspace((unsigned char)*at)); at++)
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else
                *out++ = *(at += *at == '\\' && quote != '\'' && at + 1 < end);
        if (quote)
            return sw_fail(diag, SW_ERR_INPUT, "a quotation is not closed");
        out++;
    }
    return SW_OK;
}

static const char *path_from(sw_arena *arena, const char *folder, const char *path)
{
    return *path == '/' ? path : sw_arena_format(arena, "%s/%s", folder, path);
}

typedef enum { IS_SWITCH, TAKES_TEXT, TAKES_PATH, TAKES_TARGET, TAKES_OPTIONS } flag_kind;

/* clang-format off */
static const struct {
    const char *name, *as;
    flag_kind kind;
} known_flags[] = {
    { "-isystem", "-isystem=", TAKES_PATH }, { "--system-include", "-isystem=", TAKES_PATH },
    { "-include", "-include=", TAKES_PATH }, { "--pre-include", "-include=", TAKES_PATH },
    { "-I", "-I", TAKES_PATH }, { "--include-path", "-I", TAKES_PATH },
    { "-D", "-D", TAKES_TEXT }, { "--define-macro", "-D", TAKES_TEXT }, { "-U", "-U", TAKES_TEXT },
    { "-std", "-std=", TAKES_TEXT }, { "--std", "-std=", TAKES_TEXT },
    { "-rdc", "-rdc=", TAKES_TEXT }, { "-ftz", "-ftz=", TAKES_TEXT }, { "--ftz", "-ftz=", TAKES_TEXT },
    { "-fmad", "-fmad=", TAKES_TEXT }, { "--fmad", "-fmad=", TAKES_TEXT },
    { "-arch", "", TAKES_TARGET }, { "--gpu-architecture", "", TAKES_TARGET }, { "-gencode", "", TAKES_TARGET },
    { "--generate-code", "", TAKES_TARGET }, { "--cuda-gpu-arch", "", TAKES_TARGET },
    { "--options-file", "", TAKES_OPTIONS }, { "-optf", "", TAKES_OPTIONS },
    { "-G", "-G", IS_SWITCH }, { "--device-debug", "-G", IS_SWITCH },
    { "-use_fast_math", "-use_fast_math", IS_SWITCH }, { "--use_fast_math", "-use_fast_math", IS_SWITCH },
    { "--expt-relaxed-constexpr", "--expt-relaxed-constexpr", IS_SWITCH },
    { "--expt-extended-lambda", "--extended-lambda", IS_SWITCH }, { "--extended-lambda", "--extended-lambda", IS_SWITCH },
};
/* clang-format on */

typedef struct {
    sw_arena *arena;
    const char *folder, *dropped;
    const char *target; /* "90a": the newest that the flags name */
    bool is_in_file;
    sw_words *out;
} flag_selection;

static sw_status select_flags(flag_selection *selection, const sw_words *flags, sw_diag *diag);

static sw_status select_from_file(flag_selection *selection, const char *path, sw_diag *diag)
{
    sw_text text = { 0 };
    sw_words *words = sw_arena_alloc(selection->arena, 1, sizeof *words);
    sw_status status =
        words && path ? sw_file_read(path, MOST_OPTIONS_BYTES, &text, diag) : sw_fail_nomem(diag);
    if (status == SW_OK)
        status = sw_words_split(selection->arena, sw_text_string(&text), text.size, words, diag);
    sw_text_close(&text);
    selection->is_in_file = true;
    if (status == SW_OK)
        status = select_flags(selection, words, diag);
    selection->is_in_file = false;
    return status;
}

static sw_status select_value(flag_selection *selection, size_t row, const char *value, sw_diag *diag)
{
    flag_kind kind = known_flags[row].kind;
    const char *number = strchr(value, '_');
    if (kind == TAKES_TARGET) {
        if (number &&
            (!selection->target || strtoul(number + 1, NULL, 10) > strtoul(selection->target, NULL, 10)))
            selection->target =
                sw_arena_string(selection->arena, number + 1, strspn(number + 1, "0123456789af"));
        return SW_OK;
    }
    if (strpbrk(value, "$`\\\n")) /* nvcc would hand it to a shell */
        return sw_fail(diag, SW_ERR_INPUT,
                       "the flag %s%.200s has $, ` or \\; give it on the command line, after --",
                       known_flags[row].name, value);
    value = kind == TAKES_TEXT ? value : path_from(selection->arena, selection->folder, value);
    if (kind == TAKES_OPTIONS)
        return selection->is_in_file ? SW_OK : select_from_file(selection, value, diag);
    return sw_words_add(selection->out,
                        value ? sw_arena_format(selection->arena, "%s%s", known_flags[row].as, value) : NULL,
                        diag);
}

static sw_status select_flags(flag_selection *selection, const sw_words *flags, sw_diag *diag)
{
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        size_t row = 0;
        while (row < SW_COUNT(known_flags) &&
               strncmp(flag, known_flags[row].name,
                       strlen(known_flags[row].name) + (known_flags[row].kind == IS_SWITCH)) != 0)
            row++;
        if (row == SW_COUNT(known_flags)) {
            selection->dropped = selection->dropped ? selection->dropped : flag;
        } else if (known_flags[row].kind == IS_SWITCH) {
            SW_TRY(sw_words_add(selection->out, known_flags[row].as, diag));
        } else {
            const char *value = flag + strlen(known_flags[row].name);
            SW_TRY(select_value(selection, row,
                                *value                 ? value + (*value == '=')
                                : i + 1 < flags->count ? flags->items[++i]
                                                       : "",
                                diag));
        }
    }
    return SW_OK;
}

sw_status sw_flags_select(sw_arena *arena, const sw_words *flags, const char *folder, sw_words *out,
                          const char **dropped, sw_diag *diag)
{
    flag_selection selection = { .arena = arena, .folder = folder, .out = out };
    SW_TRY(select_flags(&selection, flags, diag));
    *dropped = selection.dropped;
    return selection.target
               ? sw_words_add(out, sw_arena_format(arena, "-arch=compute_%s", selection.target), diag)
               : SW_OK;
}

static sw_status select_from_entry(sw_arena *arena, const json_t *entry, const char *folder, sw_words *out,
                                   sw_diag *diag)
{
    const char *command = json_string_value(json_object_get(entry, "command")), *dropped;
    sw_words *words = sw_arena_alloc(arena, 1, sizeof *words);
    if (!words)
        return sw_fail_nomem(diag);
    size_t index;
    const json_t *word;
    json_array_foreach(json_object_get(entry, "arguments"), index, word)
        SW_TRY(sw_words_add(words, json_is_string(word) ? json_string_value(word) : "", diag));
    if (command && !words->count)
        SW_TRY(sw_words_split(arena, command, strlen(command), words, diag));
    return sw_flags_select(arena, words, folder, out, &dropped, diag);
}

sw_status sw_flags_from_database(sw_arena *arena, const char *database, const char *path, sw_words *out,
                                 sw_diag *diag)
{
    struct stat info;
    char wanted[PATH_MAX] = "", real[PATH_MAX];
    if (stat(database, &info) == 0 && S_ISDIR(info.st_mode) &&
        !(database = path_from(arena, database, "compile_commands.json")))
        return sw_fail_nomem(diag);
    json_error_t error;
    json_t *entries = json_load_file(database, 0, &error), *entry;
    sw_status status = entries ? sw_fail(diag, SW_ERR_INPUT, "it has no command for %.900s", path)
                               : sw_fail(diag, SW_ERR_INPUT, "%s", error.text);
    size_t index;
    json_array_foreach(realpath(path, wanted) ? entries : NULL, index, entry) {
        const char *folder = json_string_value(json_object_get(entry, "directory")),
                   *file = json_string_value(json_object_get(entry, "file"));
        if (folder && file && (file = path_from(arena, folder, file)) && realpath(file, real) &&
            strcmp(real, wanted) == 0) {
            status = select_from_entry(arena, entry, folder, out, diag);
            break;
        }
    }
    json_decref(entries);
    if (status != SW_OK)
        sw_diag_file(diag, database);
    return status;
}
