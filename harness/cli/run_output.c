#include "cli/run_output.h"

#include "base/clock.h"
#include "base/file.h"
#include "reports/plot/plot.h"
#include "reports/results/fields.h"
#include "reports/results/soak_record.h"
#include "reports/text/describe.h"
#include "reports/text/junit.h"
#include "reports/text/summary.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static sw_status refuse_resume(const sw_run_output *output, const char *what, sw_diag *diag)
{
    sw_diag_set(
        diag, "cannot resume: its %s differs from this run's; give the same arguments, or leave out --resume",
        what);
    sw_diag_file(diag, output->path.data);
    return SW_ERR_INPUT;
}

static sw_status check_same(const sw_run_output *output, sw_json_type record, const json_t *earlier,
                            const json_t *now, sw_diag *diag)
{
    for (const sw_field *field = NULL; (field = sw_field_next(field, record, SW_RESUME_CHECKS));) {
        const json_t *was = json_object_get(earlier, field->key), *is = json_object_get(now, field->key);
        if ((was || is) && !json_equal(was, is))
            return refuse_resume(output, field->label, diag);
    }
    return SW_OK;
}

static sw_status mark_if_known(sw_run_output *output, const json_t *results, json_t *test, sw_diag *diag)
{
    const char *reason = sw_results_verdict(test) == SW_VERDICT_VIOLATION
                             ? sw_known_excuse(&output->known, "violation", results, test)
                             : NULL;
    json_object_del(test, "known");
    return reason ? sw_record_add(test, SW_JSON_TEST, json_pack("{ss}", "known", reason), diag) : SW_OK;
}

/* What the command line and the files say now replaces what they said before. */
static sw_status take_over(sw_run_output *output, json_t *earlier, const char *model, sw_diag *diag)
{
    static const char *const renewed[] = { "expect", "problems" };
    SW_TRY(check_same(output, SW_JSON_RUN, json_object_get(earlier, "run"),
                      json_object_get(output->results, "run"), diag));
    size_t i, finished = 0;
    json_t *test;
    json_array_foreach(json_object_get(earlier, "tests"), i, test) {
        if (strcmp(sw_field_text(test, "model"), model) != 0)
            return refuse_resume(output, "model", diag);
        SW_TRY(mark_if_known(output, earlier, test, diag));
        finished += !json_object_get(test, "provisional");
    }
    fprintf(stderr, "Resuming: %zu tests are finished already, and %zu more are begun.\n", finished,
            i - finished);
    for (i = 0; i < SW_COUNT(renewed); i++)
        json_object_del(earlier, renewed[i]);
    return json_object_update(output->results, earlier) == 0 ? SW_OK : sw_fail_nomem(diag);
}

sw_status sw_run_output_resume(sw_run_output *output, const char *model, sw_diag *diag)
{
    json_t *earlier;
    if (!output->resumes)
        return SW_OK;
    SW_TRY(sw_results_read_run(output->path.data, false, NULL, &earlier, diag));
    bool began = sw_field_size(earlier, "devices") || sw_field_size(earlier, "tests");
    sw_status status = began ? take_over(output, earlier, model, diag) : SW_OK;
    json_decref(earlier);
    return status;
}

static sw_status choose_paths(sw_run_output *output, sw_diag *diag)
{
    const char *json = sw_args_text(output->args, "json", NULL);
    output->folder = sw_args_text(output->args, "out", json ? NULL : "scopewise-results");
    if (output->folder)
        SW_TRY(sw_folder_make(output->folder, diag));
    if (json && strcmp(json, "-") != 0)
        sw_text_put(&output->path, json);
    else if (output->folder)
        sw_text_format(&output->path, "%s/results.json", output->folder);
    else if (sw_args_has(output->args, "resume"))
        return sw_fail(diag, SW_ERR_INPUT, "--resume needs a results file: give --json FILE or --out DIR");
    return sw_text_status(&output->path, diag);
}

static sw_status lock_outputs(sw_run_output *output, const char *junit, sw_diag *diag)
{
    if (output->path.size)
        SW_TRY(sw_lock_open(&output->locks[0], output->path.data, diag));
    if (junit)
        SW_TRY(sw_lock_open(&output->locks[1], junit, diag));
    if (!output->folder || sw_args_has(output->args, "no-plots"))
        return SW_OK;
    sw_text overview = { 0 };
    sw_text_format(&overview, "%s/overview.gp", output->folder);
    sw_status status =
        overview.failed ? sw_fail_nomem(diag) : sw_lock_open(&output->locks[2], overview.data, diag);
    sw_text_close(&overview);
    return status;
}

static sw_status save(const sw_run_output *output, void (*format)(const json_t *, sw_text *),
                      const char *path, sw_diag *diag)
{
    sw_text text = { 0 };
    format(output->results, &text);
    sw_status status = sw_output_text(path, &text, diag);
    sw_text_close(&text);
    return status;
}

/* A pipe or device takes one document, at the end. */
static bool is_file(const char *path)
{
    struct stat info;
    return path && strcmp(path, "-") != 0 && stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

sw_status sw_run_output_open(sw_run_output *output, sw_diag *diag)
{
    const char *junit = sw_args_text(output->args, "junit", NULL);
    SW_TRY(choose_paths(output, diag));
    SW_TRY(lock_outputs(output, junit, diag));
    output->resumes = sw_args_has(output->args, "resume") && access(output->path.data, F_OK) == 0;
    output->results = sw_results_new();
    SW_TRY(sw_record_add(output->results, SW_JSON_FILE,
                         json_pack("{so sb}", "date", sw_json_now(), "complete", false), diag));
    if (output->folder && !sw_args_has(output->args, "no-plots"))
        sw_plots_remove(output->folder);
    if (is_file(junit))
        SW_TRY(save(output, sw_junit_format, junit, diag));
    return is_file(output->path.data) && !output->resumes
               ? save(output, sw_results_format, output->path.data, diag)
               : SW_OK;
}

sw_status sw_run_output_begin_device(sw_run_output *output, size_t position, json_t *description,
                                     sw_diag *diag)
{
    /* A job that is queued again may land on another card, but one file never mixes drivers or models of
     * card. */
    json_t *devices = json_object_get(output->results, "devices"),
           *earlier = json_array_get(devices, position);
    if (earlier)
        SW_TRY(check_same(output, SW_JSON_DEVICE, earlier, description, diag));
    if (!earlier && json_array_append(devices, description) != 0)
        return sw_fail_nomem(diag);
    if (output->store)
        return SW_OK;
    return sw_store_open(output->path.size ? output->path.data : NULL, output->results, &output->store, diag);
}

sw_status sw_run_output_note_soak(sw_run_output *output, sw_diag *diag)
{
    double now = sw_clock_seconds();
    json_t *more =
        json_pack("{sf}", "seconds", output->soak_counted_to > 0 ? now - output->soak_counted_to : 0);
    sw_status status = more ? sw_soak_add(output->results, more, diag) : sw_fail_nomem(diag);
    json_decref(more);
    output->soak_counted_to = now;
    return status == SW_OK ? sw_store_refresh(output->store, diag) : status;
}

static sw_status count_soak_test(sw_run_output *output, const json_t *test, bool *keep, sw_diag *diag)
{
    enum { NOTE_SECONDS = 60 };
    SW_TRY(sw_soak_count(output->results, test, keep, diag));
    if (sw_clock_seconds() < output->soak_counted_to + NOTE_SECONDS)
        return SW_OK;
    SW_TRY(sw_run_output_note_soak(output, diag));
    sw_text line = { 0 };
    sw_describe_soak(output->results, &line);
    fprintf(stderr, "%s\n", sw_text_string(&line));
    sw_text_close(&line);
    return SW_OK;
}

sw_status sw_run_output_put(sw_run_output *output, json_t *test, sw_diag *diag)
{
    bool keep = true;
    sw_status status = mark_if_known(output, output->results, test, diag);
    if (status == SW_OK && json_object_get(test, "soak"))
        status = count_soak_test(output, test, &keep, diag);
    if (status == SW_OK && keep)
        return sw_store_put(output->store, test, diag);
    json_decref(test);
    return status;
}

/* An entry that names tests of this run, none of which failed, may be out of date. */
static void note_stale_entries(const sw_run_output *output, FILE *stream)
{
    for (const sw_known_entry *entry = output->known.entries;
         entry && entry < output->known.entries + output->known.count; entry++) {
        size_t i, held = 0;
        json_t *test;
        if (entry->used || strcmp(entry->kind, "violation") != 0)
            continue;
        json_array_foreach(json_object_get(output->results, "tests"), i, test)
            held +=
                sw_results_verdict(test) == SW_VERDICT_HELD && sw_known_names(entry, output->results, test);
        if (held)
            sw_printf_plain(stream, "%s:%u: this known violation did not show, and %zu of its tests held.\n",
                            sw_args_text(output->args, "known", ""), entry->line, held);
    }
}

static sw_status save_failure(sw_run_output *output, sw_diag *diag)
{
    SW_TRY(sw_record_add(output->results, SW_JSON_FILE, json_pack("{s[] s[]}", "devices", "tests"), diag));
    SW_TRY(sw_results_conclude(output->results, true, diag));
    return output->path.size && !output->resumes ? save(output, sw_results_format, output->path.data, diag)
                                                 : SW_OK;
}

sw_status sw_run_output_finish(sw_run_output *output, bool finished, sw_diag *diag)
{
    FILE *stream = sw_args_stream(output->args);
    const char *junit = sw_args_text(output->args, "junit", NULL);
    sw_status status =
        output->store ? sw_store_finish(output->store, finished, diag) : save_failure(output, diag);
    if (status != SW_OK) /* so that the summary and the JUnit file are no pass */
        sw_results_add_failure(output->results, SW_ERR_SYSTEM, diag, &(sw_diag){ 0 });
    if (output->store)
        sw_summary_print(output->results, NULL, stream);
    note_stale_entries(output, stream);
    if (junit)
        SW_TRY(save(output, sw_junit_format, junit, diag));
    SW_TRY(status);
    if (stream == stderr)
        SW_TRY(save(output, sw_results_format, "-", diag));
    if (!output->store)
        return SW_OK;
    if (output->path.size)
        sw_printf_plain(stream, "Results: %s\n", output->path.data);
    if (output->folder && finished && !sw_args_has(output->args, "no-plots"))
        SW_TRY(sw_plots_write(output->results, NULL, output->folder, SW_PLOTS_DEFAULT, stream, diag));
    return SW_OK;
}

void sw_run_output_close(sw_run_output *output)
{
    for (size_t i = 0; i < SW_COUNT(output->locks); i++)
        sw_lock_close(&output->locks[i]);
    sw_known_close(&output->known);
    sw_store_close(output->store);
    json_decref(output->results);
    sw_text_close(&output->path);
}
