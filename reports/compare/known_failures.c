#include "reports/compare/known_failures.h"

#include "base/file.h"
#include "reports/results/fields.h"
#include "reports/results/files.h"

#include <fnmatch.h>
#include <string.h>
#include <strings.h>

enum { MAX_BYTES = 4 << 20, MAX_ENTRIES = 20000 };
static const char blanks[] = " \t";

/* A line ends in LF, CR LF or CR. *rest is NULL after the last. */
static char *next_line(char **rest)
{
    char *line = *rest, *end = line + strcspn(line, "\r\n");
    *rest = *end ? end + (strncmp(end, "\r\n", 2) == 0 ? 2 : 1) : NULL;
    *end = '\0';
    for (char *at = line; (at = strstr(at, "\u00a0")) != NULL;) /* as pasted from a web page */
        at[0] = at[1] = ' ';
    return line;
}

static const char *next_word(char **rest)
{
    char *word = *rest, *end = word + strcspn(word, blanks);
    *rest = end + strspn(end, blanks);
    *end = '\0';
    return word;
}

/* False if the next word is no condition, and so starts the reason. */
static bool take_condition(char **rest, sw_known_entry *entry)
{
    const struct {
        const char *key, **value;
    } keys[] = { { "device=", &entry->device },
                 { "compiler=", &entry->compiler },
                 { "shape=", &entry->shape } };
    for (size_t i = 0; i < SW_COUNT(keys); i++) {
        if (!*keys[i].value && strncmp(*rest, keys[i].key, strlen(keys[i].key)) == 0) {
            *keys[i].value = next_word(rest) + strlen(keys[i].key);
            return true;
        }
    }
    return false;
}

static sw_status parse_entry(char *rest, sw_known_entry *entry, sw_diag *diag)
{
    static const char *const kinds[] = { "violation", "error", "skipped", "missing" };

    const char *kind = next_word(&rest);
    for (size_t i = 0; i < SW_COUNT(kinds); i++)
        if (strcasecmp(kind, kinds[i]) == 0)
            entry->kind = kinds[i];
    if (!entry->kind)
        return sw_fail(
            diag, SW_ERR_INPUT,
            "a line is 'KIND TEST REASON', where KIND is violation, error, skipped or missing, not '%.80s'",
            kind);
    entry->test = next_word(&rest);
    while (take_condition(&rest, entry))
        continue;
    for (size_t end = strlen(rest); end && strchr(blanks, rest[end - 1]);)
        rest[--end] = '\0';
    entry->reason = rest;
    if (!*rest)
        return sw_fail(diag, SW_ERR_INPUT, "a known failure needs a test and a reason: 'KIND TEST REASON'");
    return SW_OK;
}

static sw_status parse(sw_known *known, const sw_text *text, sw_diag *diag)
{
    char *rest = sw_arena_string(&known->arena, sw_text_string(text), text->size);
    known->entries = sw_arena_alloc(&known->arena, MAX_ENTRIES, sizeof *known->entries);
    if (!rest || !known->entries)
        return sw_fail_nomem(diag);
    for (unsigned number = 1; rest; number++) {
        char *line = next_line(&rest);
        line += strspn(line, blanks);
        if (!*line || *line == '#')
            continue;
        if (known->count == MAX_ENTRIES)
            return sw_fail(diag, SW_ERR_LIMIT, "more than the limit of %d entries", MAX_ENTRIES);
        sw_known_entry *entry = &known->entries[known->count++];
        entry->line = number;
        if (parse_entry(line, entry, diag) != SW_OK) {
            diag->line = number;
            return SW_ERR_INPUT;
        }
    }
    return SW_OK;
}

sw_status sw_known_open(sw_known *known, const char *path, sw_diag *diag)
{
    sw_text bytes = { 0 }, text = { 0 };
    sw_status status = sw_file_read(path, MAX_BYTES, &bytes, diag);
    if (status == SW_OK)
        status = sw_text_from_file(&bytes, &text, diag);
    if (status == SW_OK)
        status = parse(known, &text, diag);
    if (status != SW_OK)
        sw_diag_file(diag, path);
    sw_text_close(&bytes);
    sw_text_close(&text);
    return status;
}

void sw_known_close(sw_known *known)
{
    sw_arena_close(&known->arena);
    *known = (sw_known){ 0 };
}

static bool matches(const char *pattern, const char *text)
{
    return strcmp(pattern, text) == 0 || fnmatch(pattern, text, 0) == 0;
}

static bool matches_any(const char *patterns, const char *text)
{
    char one[256];
    for (const char *at = patterns;; at += strcspn(at, ",") + 1) {
        snprintf(one, sizeof one, "%.*s", (int)strcspn(at, ","), at);
        if (matches(one, text))
            return true;
        if (!strchr(at, ','))
            return false;
    }
}

static bool has_shape(const json_t *test, const char *shape)
{
    size_t i;
    json_t *warning;
    json_array_foreach(json_object_get(test, "warnings"), i, warning)
        if (strcmp(sw_field_text(warning, "kind"), shape) == 0)
            return true;
    return false;
}

bool sw_known_names(const sw_known_entry *entry, const json_t *results, const json_t *test)
{
    bool is_of_its_control =
        sw_test_is_control(test) && matches(entry->test, sw_field_text(test, "control_of"));
    if (!matches(entry->test, sw_field_text(test, "name")) && !is_of_its_control &&
        strcmp(entry->test, sw_field_text(test, "hash")) != 0)
        return false;
    if ((entry->shape && !has_shape(test, entry->shape)) ||
        (entry->compiler &&
         !matches_any(entry->compiler, sw_field_text(sw_results_device(results, test), "compiler"))))
        return false;
    for (const sw_field *field = NULL;
         entry->device && (field = sw_field_next(field, SW_JSON_DEVICE, SW_IN_KNOWN));)
        if (matches(entry->device, sw_field_text(sw_results_device(results, test), field->key)))
            return true;
    return !entry->device;
}

const char *sw_known_excuse(sw_known *known, const char *kind, const json_t *results, const json_t *test)
{
    const char *reason = NULL;
    for (size_t i = 0; i < known->count; i++) {
        sw_known_entry *entry = &known->entries[i];
        if (strcmp(entry->kind, kind) == 0 && sw_known_names(entry, results, test)) {
            entry->used = true;
            reason = reason ? reason : entry->reason;
        }
    }
    return reason;
}
