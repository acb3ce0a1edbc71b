#include "cli/run_output.h"

#include "base/file.h"
#include "reports/plot/plot.h"
#include "reports/text/junit.h"
#include "reports/text/summary.h"

#include <string.h>
#include <unistd.h>

typedef struct {
    char text[48];
} test_key;

static test_key key_of(size_t device, size_t index)
{
    test_key key;
    snprintf(key.text, sizeof key.text, "%zu/%zu", device, index);
    return key;
}

bool sw_run_output_has(const sw_run_output *output, size_t device, size_t index)
{
    return json_object_get(output->finished, key_of(device, index).text) != NULL;
}

static sw_status refuse_resume(const sw_run_output *output, const char *what, sw_diag *diag)
{
    sw_diag_set(
        diag, "cannot resume: its %s differs from this run's; give the same arguments, or leave out --resume",
        what);
    sw_diag_file(diag, output->path.data);
    return SW_ERR_INPUT;
}

static sw_status resume(sw_run_output *output, const json_t *run, const char *model, uint64_t *seed,
                        sw_diag *diag)
{
    static const char *const fields[] = { "suite", "shard", "shards", "via", "jit" };
    SW_TRY(sw_results_read_run(output->path.data, &output->results, diag));
    for (size_t i = 0; i < SW_COUNT(fields); i++)
        if (!json_equal(json_object_get(run, fields[i]),
                        json_object_get(json_object_get(output->results, "run"), fields[i])))
            return refuse_resume(output, i ? fields[i] : "selection of tests", diag);
    *seed = (uint64_t)json_integer_value(json_object_get(output->results, "seed"));
    size_t i;
    json_t *test;
    json_array_foreach(json_object_get(output->results, "tests"), i, test) {
        if (strcmp(sw_field_text(test, "model"), model) != 0)
            return refuse_resume(output, "model", diag);
        test_key key =
            key_of((size_t)sw_field_number(test, "device"), (size_t)sw_field_number(test, "index"));
        if (json_object_set_new(output->finished, key.text, json_true()) != 0)
            return sw_fail_nomem(diag);
    }
    fprintf(stderr, "Resuming: %zu tests are finished already.\n", json_object_size(output->finished));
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
    output->finished = json_object();
    SW_TRY(choose_paths(output, diag));
    if (sw_args_has(output->args, "resume") && access(output->path.data, F_OK) == 0)
        return resume(output, run, model, seed, diag);
    output->results = sw_results_new();
    json_t *header = json_pack("{sI s[] sO}", "seed", (json_int_t)*seed, "devices", "run", run);
    return json_object_update_new(output->results, header) == 0 ? SW_OK : sw_fail_nomem(diag);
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
    static const char *const fields[] = { "backend", "name", "arch", "driver", "compiler" };
    json_t *devices = json_object_get(output->results, "devices"),
           *earlier = json_array_get(devices, position);
    for (size_t i = 0; earlier && i < SW_COUNT(fields); i++)
        if (strcmp(sw_field_text(earlier, fields[i]), sw_field_text(description, fields[i])) != 0)
            return refuse_resume(output, i == 1 ? "device" : fields[i], diag);
    if (!earlier && json_array_append(devices, description) != 0)
        return sw_fail_nomem(diag);
    sw_store_close(output->store);
    output->store = NULL;
    return sw_store_open(output->path.size ? output->path.data : NULL, output->results, &output->store, diag);
}

static sw_status print_json(const sw_run_output *output, sw_diag *diag)
{
    sw_text text = { 0 };
    sw_results_format(output->results, &text);
    sw_status status = sw_output_text("-", &text, diag);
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
        SW_TRY(print_json(output, diag));
    if (output->path.size)
        fprintf(stream, "Results: %s\n", output->path.data);
    if (sw_args_has(output->args, "junit"))
        SW_TRY(sw_junit_write(output->results, sw_args_text(output->args, "junit", NULL), diag));
    if (output->folder && complete && !sw_args_has(output->args, "no-plots"))
        SW_TRY(sw_plots_write(output->results, output->folder, stream, diag));
    return SW_OK;
}

void sw_run_output_close(sw_run_output *output)
{
    sw_store_close(output->store);
    json_decref(output->results);
    json_decref(output->finished);
    sw_text_close(&output->path);
}
