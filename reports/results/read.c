#include "base/file.h"
#include "reports/audit/audit_results.h"
#include "reports/results/fields.h"
#include "reports/results/files.h"
#include "reports/results/journal.h"
#include "reports/results/limits.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static sw_status parse(const char *text, size_t size, json_t **out, sw_diag *diag)
{
    json_error_t error;
    *out = json_loadb(text, size, JSON_REJECT_DUPLICATES, &error);
    if (*out)
        return SW_OK;
    bool has_nul = json_error_code(&error) == json_error_null_character;
    sw_diag_set(diag, "bad JSON: %s", has_nul ? "a string holds a NUL character" : error.text);
    diag->line = error.line > 0 ? (unsigned)error.line : 1;
    return SW_ERR_INPUT;
}

static sw_status check_header(json_t *results, sw_diag *diag)
{
    const json_t *schema = json_object_get(results, "schema");
    if (!json_is_number(schema))
        return sw_fail(diag, SW_ERR_INPUT, "not a results file: it has no number \"schema\"");
    if (json_number_value(schema) != SW_RESULTS_SCHEMA)
        return sw_fail(diag, SW_ERR_INPUT, "the file has schema %g, and this release reads schema %d",
                       json_number_value(schema), SW_RESULTS_SCHEMA);
    if (sw_results_is_audit(results) && !json_object_get(results, "tests"))
        SW_TRY(sw_audit_to_results(results, diag));
    SW_TRY(sw_record_check(results, SW_JSON_FILE, diag));
    const json_t *run = json_object_get(results, "run");
    if (sw_field_number(run, "shard") > 0 && sw_field_number(run, "shard") >= sw_field_number(run, "shards"))
        return sw_fail(diag, SW_ERR_INPUT, "in \"run\", \"shard\" must be less than \"shards\"");
    return SW_OK;
}

/* A state outside the allowed set is a violation, whatever milder verdict or flag an edited file gives. A
 * search that was cut short may have missed the state. */
static sw_status find_violation(json_t *test, sw_diag *diag)
{
    if (sw_results_verdict(test) <= SW_VERDICT_VIOLATION || !sw_field_size(test, "observed") ||
        *sw_field_text(test, "incomplete"))
        return SW_OK;
    const json_t *states = json_object_get(test, "allowed");
    json_t *allowed = json_object(), *item;
    size_t i;
    int failed = 0;
    json_array_foreach(states, i, item)
        failed |= json_object_set_new(allowed, sw_state_key_of(item).text, json_true());
    json_array_foreach(json_object_get(test, "observed"), i, item) {
        if (json_is_array(states) &&
            !json_object_get(allowed, sw_state_key_of(json_object_get(item, "state")).text))
            failed |= json_object_set_new(item, "allowed", json_false());
        if (json_is_false(json_object_get(item, "allowed")) && sw_field_number(item, "count") > 0)
            failed |= json_object_set_new(test, "verdict", json_string("violation"));
    }
    json_decref(allowed);
    return failed ? sw_fail_nomem(diag) : SW_OK;
}

static sw_status check_test(const json_t *results, json_t *test, sw_diag *diag)
{
    const char *name = sw_field_text(test, "name");
    if (sw_record_check(test, SW_JSON_TEST, diag) != SW_OK)
        return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': %s", name, diag->message);
    if (json_object_get(test, "verdict") && sw_results_verdict(test) == SW_VERDICT_COUNT)
        return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': unknown verdict '%.80s'", name,
                       sw_field_text(test, "verdict"));
    if (json_object_get(test, "device") && !sw_results_device(results, test))
        return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': \"device\" is %.0f, but \"devices\" lists %zu",
                       name, sw_field_number(test, "device"), sw_field_size(results, "devices"));
    return find_violation(test, diag);
}

/* The first parts of a large file are checked on their own, so that one past a limit is refused early. */
static sw_status read_text(FILE *stream, sw_text *bytes, sw_text *text, sw_diag *diag)
{
    for (size_t part = 4 << 20; !feof(stream); part *= 16) {
        char chunk[16384];
        for (size_t got = 1;
             got && bytes->size <= part && bytes->size <= SW_RESULTS_MAX_BYTES && !bytes->failed;
             sw_text_append(bytes, chunk, got))
            got = fread(chunk, 1, sizeof chunk, stream);
        if (ferror(stream))
            return sw_fail(diag, SW_ERR_INPUT, "cannot read: %s", strerror(errno));
        if (bytes->size > SW_RESULTS_MAX_BYTES)
            return sw_fail(diag, SW_ERR_LIMIT, "larger than the limit of %d MiB", SW_RESULTS_MAX_BYTES >> 20);
        SW_TRY(sw_text_status(bytes, diag));
        SW_TRY(sw_text_from_file(bytes, text, diag));
        const char *start = sw_text_string(text) + strspn(sw_text_string(text), " \t\r\n");
        if (*start != '{')
            return sw_fail(diag, SW_ERR_INPUT, "not a results file: %s",
                           *start == 0x1f ? "it is compressed; unpack it first"
                           : *start       ? "it does not start with '{'"
                                          : "it is empty");
        SW_TRY(sw_limits_check(text->data, feof(stream), diag));
    }
    return SW_OK;
}

static sw_status parse_and_check(const sw_text *text, json_t **out, sw_diag *diag)
{
    SW_TRY(parse(text->data, text->size, out, diag));
    SW_TRY(check_header(*out, diag));
    for (size_t i = 0; i < sw_field_size(*out, "tests"); i++) {
        sw_status status = check_test(*out, json_array_get(json_object_get(*out, "tests"), i), diag);
        if (status != SW_OK) {
            diag->line = sw_limits_line_of_test(text->data, i);
            return status;
        }
    }
    return SW_OK;
}

/* On a failure, name the file and drop what was read. */
static sw_status conclude(sw_status status, const char *name, json_t **results, sw_diag *diag)
{
    if (status != SW_OK) {
        sw_diag_file(diag, name);
        json_decref(*results);
        *results = NULL;
    }
    return status;
}

sw_status sw_results_load(FILE *stream, const char *name, json_t **out, sw_diag *diag)
{
    sw_text bytes = { 0 }, text = { 0 };
    *out = NULL;
    sw_status status = read_text(stream, &bytes, &text, diag);
    sw_text_close(&bytes);
    if (status == SW_OK)
        status = parse_and_check(&text, out, diag);
    sw_text_close(&text);
    if (status != SW_OK && !diag->line && !ferror(stream))
        diag->line = 1;
    return conclude(status, name, out, diag);
}

static sw_status apply_line(const char *line, json_t *results, json_t *positions, sw_diag *diag)
{
    json_t *test;
    SW_TRY(sw_limits_check(line, false, diag));
    SW_TRY(parse(line, strlen(line), &test, diag));
    SW_TRY(sw_journal_apply(json_object_get(results, "tests"), positions, test, diag));
    if (sw_field_size(results, "tests") > SW_RESULTS_MAX_TESTS)
        return sw_fail(diag, SW_ERR_LIMIT, "more than the limit of %d tests", SW_RESULTS_MAX_TESTS);
    return check_test(results, test, diag);
}

/* A last line with no newline was torn by a kill, and does not count. */
static sw_status apply_journal(char *rest, json_t *results, sw_diag *diag)
{
    if (strcmp(strsep(&rest, "\n"), sw_field_text(results, "journal")) != 0)
        return SW_OK;
    json_t *positions = sw_journal_positions(json_object_get(results, "tests"));
    sw_status status = positions ? SW_OK : sw_fail_nomem(diag);
    for (unsigned number = 2; status == SW_OK && rest && strchr(rest, '\n'); number++)
        if ((status = apply_line(strsep(&rest, "\n"), results, positions, diag)) != SW_OK)
            diag->line = number;
    json_decref(positions);
    return status;
}

static sw_status add_journal(const char *path, json_t **results, sw_diag *diag)
{
    sw_text name = { 0 }, lines = { 0 };
    sw_journal_path(path, &name);
    sw_status status = sw_text_status(&name, diag);
    if (status == SW_OK && (access(name.data, F_OK) == 0 || errno != ENOENT))
        status = sw_file_read(name.data, SW_RESULTS_MAX_BYTES, &lines, diag);
    if (status == SW_OK && lines.size)
        status = apply_journal(lines.data, *results, diag);
    json_object_del(*results, "journal");
    status = conclude(status, sw_text_string(&name), results, diag);
    sw_text_close(&name);
    sw_text_close(&lines);
    return status;
}

static sw_status check_file(FILE *stream, sw_diag *diag)
{
    struct stat info;
    if (!stream || fstat(fileno(stream), &info) != 0)
        return sw_fail(diag, SW_ERR_INPUT, "cannot read: %s", strerror(errno));
    if (S_ISDIR(info.st_mode))
        return sw_fail(diag, SW_ERR_INPUT, "this is a folder; name the results file in it");
    if (info.st_size > SW_RESULTS_MAX_BYTES)
        return sw_fail(diag, SW_ERR_LIMIT, "larger than the limit of %d MiB", SW_RESULTS_MAX_BYTES >> 20);
    return SW_OK;
}

sw_status sw_results_read(const char *path, json_t **out, sw_diag *diag)
{
    *out = NULL;
    FILE *stream = fopen(path, "re");
    sw_status status = conclude(check_file(stream, diag), path, out, diag);
    if (status == SW_OK)
        status = sw_results_load(stream, path, out, diag);
    if (stream)
        fclose(stream);
    return status == SW_OK && json_object_get(*out, "journal") ? add_journal(path, out, diag) : status;
}

sw_status sw_results_read_run(const char *path, bool or_audit, json_t **out, sw_diag *diag)
{
    SW_TRY(sw_results_read(path, out, diag));
    if (sw_results_is_audit(*out) && !or_audit)
        return conclude(sw_fail(diag, SW_ERR_INPUT, "this needs the results of 'run', not of 'audit'"), path,
                        out, diag);
    const json_t *test = sw_tests_find(json_object_get(*out, "tests"), SW_VERDICT_COUNT);
    if (test)
        sw_diag_set(diag, "test '%.200s' has no \"verdict\": this needs the results of 'run', not of 'check'",
                    sw_field_text(test, "name"));
    return conclude(test ? SW_ERR_INPUT : SW_OK, path, out, diag);
}
