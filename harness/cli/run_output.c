#include "cli/run_output.h"

#include "base/file.h"
#include "reports/plot/plot.h"
#include "reports/results/fields.h"
#include "reports/text/junit.h"
#include "reports/text/summary.h"

#include <string.h>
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

static sw_status resume(sw_run_output *output, const json_t *run, const char *model, uint64_t *seed,
                        sw_diag *diag)
{
    SW_TRY(sw_results_read_run(output->path.data, &output->results, diag));
    SW_TRY(check_same(output, SW_JSON_RUN, json_object_get(output->results, "run"), run, diag));
    *seed = (uint64_t)json_integer_value(json_object_get(output->results, "seed"));
    size_t i;
    json_t *test;
    json_array_foreach(json_object_get(output->results, "tests"), i, test)
        if (strcmp(sw_field_text(test, "model"), model) != 0)
            return refuse_resume(output, "model", diag);
    fprintf(stderr, "Resuming: %zu tests are finished already.\n", sw_field_size(output->results, "tests"));
    return SW_OK;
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

static sw_status start(sw_run_output *output, json_t *run, const char *model, uint64_t *seed, sw_diag *diag)
{
    SW_TRY(choose_paths(output, diag));
    if (sw_args_has(output->args, "resume") && access(output->path.data, F_OK) == 0)
        return resume(output, run, model, seed, diag);
    output->results = sw_results_new();
    json_t *header = json_pack("{sI s[] sO}", "seed", (json_int_t)*seed, "devices", "run", run);
    return sw_record_add(output->results, SW_JSON_FILE, header, diag);
}

sw_status sw_run_output_open(sw_run_output *output, const sw_args *args, json_t *run, const char *model,
                             uint64_t *seed, sw_diag *diag)
{
    *output = (sw_run_output){ .args = args };
    sw_status status = start(output, run, model, seed, diag);
    json_decref(run);
    return status;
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
    sw_store_close(output->store);
    output->store = NULL;
    return sw_store_open(output->path.size ? output->path.data : NULL, output->results, &output->store, diag);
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

sw_status sw_run_output_finish(sw_run_output *output, bool complete, sw_diag *diag)
{
    FILE *stream = sw_args_stream(output->args);
    sw_status status = sw_store_finish(output->store, complete, diag);
    sw_summary_print(output->results, stream);
    SW_TRY(status);
    if (stream == stderr)
        SW_TRY(save(output, sw_results_format, "-", diag));
    if (output->path.size)
        fprintf(stream, "Results: %s\n", output->path.data);
    if (sw_args_has(output->args, "junit"))
        SW_TRY(save(output, sw_junit_format, sw_args_text(output->args, "junit", NULL), diag));
    if (output->folder && complete && !sw_args_has(output->args, "no-plots"))
        SW_TRY(sw_plots_write(output->results, output->folder, SW_PLOTS_DEFAULT, stream, diag));
    return SW_OK;
}

void sw_run_output_close(sw_run_output *output)
{
    sw_store_close(output->store);
    json_decref(output->results);
    sw_text_close(&output->path);
}
