#include "reports/results/journal.h"
#include "reports/results/results.h"
#include "reports/results/split.h"
#include "reports/results/validate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    json_t *tests, *document;
} loader;

static sw_status parse(const sw_piece *piece, json_t **out, sw_diag *diag)
{
    json_error_t error;
    *out = json_loadb(sw_text_string(&piece->text), piece->text.size, JSON_REJECT_DUPLICATES, &error);
    if (*out)
        return SW_OK;
    if (json_error_code(&error) == json_error_invalid_utf8)
        sw_diag_set(diag, "the text is not UTF-8 or UTF-16; save the file as UTF-8 (%s)", error.text);
    else if (json_error_code(&error) == json_error_null_character)
        sw_diag_set(diag, "bad JSON: a string holds a NUL character");
    else
        sw_diag_set(diag, "bad JSON: %s", error.text);
    diag->line = piece->line + (error.line > 0 ? (unsigned)error.line - 1 : 0) +
                 ((size_t)error.position > piece->gap_offset ? piece->gap_lines : 0);
    return SW_ERR_INPUT;
}

/* A forbidden state is a violation whatever milder verdict an edited file gives. */
static sw_status admit(json_t *test, sw_diag *diag)
{
    SW_TRY(sw_validate_test(test, diag));
    if (sw_results_verdict(test) <= SW_VERDICT_VIOLATION)
        return SW_OK;
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(test, "observed"), i, row)
        if (json_is_false(json_object_get(row, "allowed")) && sw_field_number(row, "count") > 0)
            return json_object_set_new(test, "verdict", json_string("violation")) ? sw_fail_nomem(diag)
                                                                                  : SW_OK;
    return SW_OK;
}

static sw_status admit_document(loader *load, sw_diag *diag)
{
    SW_TRY(sw_validate_header(load->document, diag));
    json_t *tests = json_object_get(load->document, "tests"), *test;
    size_t i;
    json_array_foreach(tests, i, test) /* not split off if the key was spelt with escapes */
        SW_TRY(admit(test, diag));
    return json_array_extend(tests, load->tests) ? sw_fail_nomem(diag) : SW_OK;
}

static sw_status take(void *context, const sw_piece *piece, bool is_test, sw_diag *diag)
{
    loader *load = context;
    json_t *value;
    SW_TRY(parse(piece, &value, diag));
    if (!is_test)
        load->document = value;
    else if (json_array_append_new(load->tests, value) != 0)
        return sw_fail_nomem(diag);
    sw_status status = is_test ? admit(value, diag) : admit_document(load, diag);
    if (status != SW_OK)
        diag->line = piece->line;
    return status;
}

/* Where the stream can be read twice, refuse what is past a limit before any memory is spent on it. */
static sw_status check_first(FILE *stream, sw_diag *diag)
{
    if (fseek(stream, 0, SEEK_SET) != 0)
        return SW_OK;
    SW_TRY(sw_results_split(stream, NULL, NULL, diag));
    if (fseek(stream, 0, SEEK_SET) != 0)
        return sw_fail(diag, SW_ERR_INPUT, "cannot read: %s", strerror(errno));
    return SW_OK;
}

static sw_status hand_over(sw_status status, const char *name, json_t **results, sw_diag *diag)
{
    if (status == SW_OK)
        status = sw_validate_devices(*results, diag);
    if (status != SW_OK) {
        sw_diag_file(diag, name);
        json_decref(*results);
        *results = NULL;
    }
    return status;
}

sw_status sw_results_load(FILE *stream, const char *name, json_t **out, sw_diag *diag)
{
    loader load = { .tests = json_array() };
    sw_status status = check_first(stream, diag);
    if (status == SW_OK)
        status = sw_results_split(stream, take, &load, diag);
    json_decref(load.tests);
    *out = load.document;
    return hand_over(status, name, out, diag);
}

/* False at the end of the file. A last line with no newline was torn by a kill, and does not count. */
static bool read_line(FILE *stream, sw_piece *line)
{
    sw_text_clear(&line->text);
    line->line++;
    char chunk[4096];
    while (line->text.size <= SW_PIECE_MAX_BYTES && fgets(chunk, sizeof chunk, stream) && chunk[0]) {
        sw_text_put(&line->text, chunk);
        if (strchr(chunk, '\n'))
            return true;
    }
    return false;
}

static sw_status replay_line(const sw_piece *line, json_t *tests, json_t *positions, sw_diag *diag)
{
    json_t *test;
    SW_TRY(parse(line, &test, diag));
    SW_TRY(sw_journal_apply(tests, positions, test, diag));
    if (json_array_size(tests) > SW_RESULTS_MAX_TESTS)
        return sw_fail(diag, SW_ERR_LIMIT, "more than the limit of %d tests", SW_RESULTS_MAX_TESTS);
    sw_status status = admit(test, diag);
    if (status != SW_OK)
        diag->line = line->line;
    return status;
}

static sw_status replay(FILE *journal, json_t *results, sw_diag *diag)
{
    json_t *tests = json_object_get(results, "tests"), *positions = sw_journal_positions(tests);
    sw_piece line = { 0 };
    const char *token = sw_field_text(results, "journal");
    sw_status status = positions ? SW_OK : sw_fail_nomem(diag);
    if (read_line(journal, &line) && line.text.size == strlen(token) + 1 &&
        strncmp(line.text.data, token, strlen(token)) == 0)
        while (status == SW_OK && read_line(journal, &line))
            status = replay_line(&line, tests, positions, diag);
    if (status == SW_OK)
        status = sw_text_status(&line.text, diag);
    sw_text_close(&line.text);
    json_decref(positions);
    return status;
}

static sw_status add_journal(const char *path, json_t **results, sw_diag *diag)
{
    sw_text name = { 0 };
    sw_journal_path(path, &name);
    sw_status status = sw_text_status(&name, diag);
    FILE *journal = status == SW_OK ? fopen(name.data, "re") : NULL;
    if (journal) {
        status = replay(journal, *results, diag);
        fclose(journal);
    } else if (status == SW_OK && errno != ENOENT) {
        status = sw_fail(diag, SW_ERR_INPUT, "cannot read: %s", strerror(errno));
    }
    json_object_del(*results, "journal");
    status = hand_over(status, sw_text_string(&name), results, diag);
    sw_text_close(&name);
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
    sw_status status = check_file(stream, diag);
    if (status == SW_OK)
        status = sw_results_load(stream, path, out, diag);
    else
        sw_diag_file(diag, path);
    if (stream)
        fclose(stream);
    return status == SW_OK && json_object_get(*out, "journal") ? add_journal(path, out, diag) : status;
}

sw_status sw_results_read_run(const char *path, json_t **out, sw_diag *diag)
{
    SW_TRY(sw_results_read(path, out, diag));
    size_t i;
    json_t *test;
    json_array_foreach(json_object_get(*out, "tests"), i, test) {
        if (sw_results_verdict(test) != SW_VERDICT_COUNT)
            continue;
        sw_diag_set(diag, "test '%.200s' has no \"verdict\": this needs the results of 'run', not of 'check'",
                    sw_field_text(test, "name"));
        return hand_over(SW_ERR_INPUT, path, out, diag);
    }
    return SW_OK;
}
