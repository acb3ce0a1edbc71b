#include "cli/ledger.h"

#include "base/file.h"
#include "reports/junit.h"
#include "reports/plot.h"
#include "reports/summary.h"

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

bool sw_ledger_has(const sw_ledger *ledger, size_t device, size_t index)
{
    return json_object_get(ledger->finished, key_of(device, index).text) != NULL;
}

static sw_status refuse_resume(const sw_ledger *ledger, const char *what, sw_diag *diag)
{
    sw_diag_set(
        diag, "cannot resume: its %s differs from this run's; give the same arguments, or leave out --resume",
        what);
    sw_diag_file(diag, ledger->path.data);
    return SW_ERR_INPUT;
}

static sw_status resume(sw_ledger *ledger, const json_t *run, const char *model, uint64_t *seed,
                        sw_diag *diag)
{
    static const char *const fields[] = { "suite", "shard", "shards", "via", "jit" };
    SW_TRY(sw_results_read_run(ledger->path.data, &ledger->results, diag));
    for (size_t i = 0; i < SW_COUNT(fields); i++)
        if (!json_equal(json_object_get(run, fields[i]),
                        json_object_get(json_object_get(ledger->results, "run"), fields[i])))
            return refuse_resume(ledger, i ? fields[i] : "selection of tests", diag);
    *seed = (uint64_t)json_integer_value(json_object_get(ledger->results, "seed"));
    size_t i;
    json_t *test;
    json_array_foreach(json_object_get(ledger->results, "tests"), i, test) {
        if (strcmp(sw_field_text(test, "model"), model) != 0)
            return refuse_resume(ledger, "model", diag);
        test_key key =
            key_of((size_t)sw_field_number(test, "device"), (size_t)sw_field_number(test, "index"));
        if (json_object_set_new(ledger->finished, key.text, json_true()) != 0)
            return sw_fail_nomem(diag);
    }
    fprintf(stderr, "Resuming: %zu tests are finished already.\n", json_object_size(ledger->finished));
    return SW_OK;
}

static sw_status choose_paths(sw_ledger *ledger, sw_diag *diag)
{
    const char *json = sw_args_text(ledger->args, "json", NULL);
    ledger->folder = sw_args_text(ledger->args, "out", json ? NULL : "scopewise-results");
    if (ledger->folder)
        SW_TRY(sw_folder_make(ledger->folder, diag));
    if (json && strcmp(json, "-") != 0)
        sw_text_put(&ledger->path, json);
    else if (ledger->folder)
        sw_text_format(&ledger->path, "%s/results.json", ledger->folder);
    else if (sw_args_has(ledger->args, "resume"))
        return sw_fail(diag, SW_ERR_INPUT, "--resume needs a results file: give --json FILE or --out DIR");
    return sw_text_status(&ledger->path, diag);
}

static sw_status start(sw_ledger *ledger, json_t *run, const char *model, uint64_t *seed, sw_diag *diag)
{
    ledger->finished = json_object();
    SW_TRY(choose_paths(ledger, diag));
    if (sw_args_has(ledger->args, "resume") && access(ledger->path.data, F_OK) == 0)
        return resume(ledger, run, model, seed, diag);
    ledger->results = sw_results_new();
    json_t *header = json_pack("{sI s[] sO}", "seed", (json_int_t)*seed, "devices", "run", run);
    return json_object_update_new(ledger->results, header) == 0 ? SW_OK : sw_fail_nomem(diag);
}

sw_status sw_ledger_open(sw_ledger *ledger, const sw_args *args, json_t *run, const char *model,
                         uint64_t *seed, sw_diag *diag)
{
    *ledger = (sw_ledger){ .args = args };
    sw_status status = start(ledger, run, model, seed, diag);
    json_decref(run);
    return status;
}

sw_status sw_ledger_begin_device(sw_ledger *ledger, size_t position, json_t *description, sw_diag *diag)
{
    /* A job that is queued again may land on another card, but one file never mixes drivers or models of
     * card. */
    static const char *const fields[] = { "backend", "name", "arch", "driver", "compiler" };
    json_t *devices = json_object_get(ledger->results, "devices"),
           *earlier = json_array_get(devices, position);
    for (size_t i = 0; earlier && i < SW_COUNT(fields); i++)
        if (strcmp(sw_field_text(earlier, fields[i]), sw_field_text(description, fields[i])) != 0)
            return refuse_resume(ledger, i == 1 ? "device" : fields[i], diag);
    if (!earlier && json_array_append(devices, description) != 0)
        return sw_fail_nomem(diag);
    sw_store_close(ledger->store);
    ledger->store = NULL;
    return sw_store_open(ledger->path.size ? ledger->path.data : NULL, ledger->results, &ledger->store, diag);
}

static sw_status print_json(const sw_ledger *ledger, sw_diag *diag)
{
    sw_text text = { 0 };
    sw_results_format(ledger->results, &text);
    sw_status status = sw_output_text("-", &text, diag);
    sw_text_close(&text);
    return status;
}

sw_status sw_ledger_finish(sw_ledger *ledger, bool complete, sw_diag *diag)
{
    FILE *stream = sw_args_stream(ledger->args);
    sw_status status = sw_store_finish(ledger->store, complete, diag);
    sw_summary_print(ledger->results, stream);
    SW_TRY(status);
    if (stream == stderr)
        SW_TRY(print_json(ledger, diag));
    if (ledger->path.size)
        fprintf(stream, "Results: %s\n", ledger->path.data);
    if (sw_args_has(ledger->args, "junit"))
        SW_TRY(sw_junit_write(ledger->results, sw_args_text(ledger->args, "junit", NULL), diag));
    if (ledger->folder && complete && !sw_args_has(ledger->args, "no-plots"))
        SW_TRY(sw_plots_write(ledger->results, ledger->folder, stream, diag));
    return SW_OK;
}

void sw_ledger_close(sw_ledger *ledger)
{
    sw_store_close(ledger->store);
    json_decref(ledger->results);
    json_decref(ledger->finished);
    sw_text_close(&ledger->path);
}
