#include "base/file.h"
#include "cli/toolkit_option.h"
#include "cost/cost.h"
#include "reports/plot/cost_plot.h"

static const sw_option options[] = {
    { "backend", "auto|cuda|hip|cpu", "where to measure; auto takes a GPU if there is one" },
    { "device", "N", "which GPU (default 0)" },
    SW_OPTION_TOOLKIT,
    { "filter", "GLOB", "only the operations whose names match, such as fence or '*semaphore'" },
    { "json", "FILE|-", "where to write the costs (default cost.json in the output folder)" },
    { "out", "DIR", "the folder for the plot (default scopewise-results; none under --json -)" },
    { "require-gpu", NULL, "exit 3 rather than measure the host or skip" },
    { 0 },
};

/* Leaves *gpu NULL for the host. */
static sw_status open_device(const sw_args *args, sw_gpu **gpu, sw_diag *diag)
{
    uint64_t index = 0;
    SW_TRY(sw_args_count(args, "device", 0, 1023, &index, diag));
    sw_backend backend = SW_CUDA;
    bool chosen = sw_backend_find(sw_args_text(args, "backend", "auto"), &backend);
    bool required = sw_args_has(args, "require-gpu");
    SW_TRY(sw_args_toolkit(args, chosen ? &backend : NULL, diag));
    if (!chosen && !sw_toolkit_serves(SW_CUDA))
        backend = SW_HIP;
    if (backend == SW_CPU && !required)
        return SW_OK;
    sw_diag other;
    sw_status status = sw_gpu_open(backend, (unsigned)index, gpu, diag);
    if (status == SW_ERR_UNSUPPORTED && !chosen && sw_toolkit_serves(SW_HIP) &&
        sw_gpu_open(SW_HIP, (unsigned)index, gpu, &other) == SW_OK)
        return SW_OK;
    if (status != SW_OK && *sw_toolkit_chosen())
        sw_diag_set(diag, "%.300s was not used: %.700s", sw_toolkit_chosen(), diag->message);
    if (status != SW_ERR_UNSUPPORTED || required)
        return status == SW_ERR_UNSUPPORTED ? SW_ERR_SYSTEM : status;
    if (chosen || sw_args_has(args, "device") || *sw_toolkit_chosen())
        return status;
    fprintf(sw_args_stream(args), "No GPU (%s): measuring the host processor.\n", diag->message);
    return SW_OK;
}

static sw_status present(const sw_args *args, const json_t *document, const char *folder, sw_diag *diag)
{
    sw_text text = { 0 }, usual = { 0 };
    FILE *stream = sw_args_stream(args);
    sw_cost_table(document, &text);
    sw_print_plain(sw_text_string(&text), stream);
    sw_text_clear(&text);
    sw_results_format(document, &text);
    sw_text_format(&usual, "%s/cost.json", folder ? folder : ".");
    const char *path = sw_args_text(args, "json", sw_text_string(&usual));
    sw_status status = sw_output_text(path, &text, diag);
    if (status == SW_OK && stream == stdout)
        sw_printf_plain(stream, "\nJSON: %s\n", path);
    sw_text_close(&text);
    sw_text_close(&usual);
    return status == SW_OK && folder ? sw_cost_plot(document, folder, stream, diag) : status;
}

static sw_status measure(const sw_args *args, json_t *document, sw_gpu **gpu, sw_diag *diag)
{
    const char *folder =
        sw_args_text(args, "out", sw_args_stream(args) == stdout ? "scopewise-results" : NULL);
    if (!document)
        return sw_fail_nomem(diag);
    SW_TRY(open_device(args, gpu, diag));
    if (folder)
        SW_TRY(sw_folder_make(folder, diag));
    SW_TRY(sw_cost_measure(*gpu, sw_args_text(args, "filter", "*"), document, diag));
    return present(args, document, folder, diag);
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    sw_gpu *gpu = NULL;
    json_t *document = sw_results_new();
    sw_status status = measure(args, document, &gpu, &diag);
    sw_gpu_close(gpu);
    json_decref(document);
    return sw_exit_for(status, &diag);
}

const sw_command sw_command_cost = {
    .name = "cost",
    .operands = "",
    .summary = "Measure the price of each fence, atomic and primitive",
    .details =
        "Times each call of primitives/ by order, scope and placement, without contention: for one thread\n"
        "alone, and for each thread of a busy card. Prints a table, and writes JSON and a plot.",
    .options = options,
    .run = run,
};
