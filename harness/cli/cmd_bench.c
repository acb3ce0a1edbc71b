#include "base/embedded.h"
#include "campaign/campaign.h"
#include "cli/hardware.h"
#include "cli/results_output.h"
#include "reports/text/describe.h"
#include "syntax/parse.h"

#include <string.h>

static const char folder[] = "harness/cli/assets/bench/";

typedef struct {
    sw_campaign campaign;
    json_t *rows;
    FILE *stream;
} bench;

static double rate(const json_t *entry, double count)
{
    double seconds = sw_field_number(entry, "seconds");
    return seconds > 0 ? count / seconds : 0;
}

/* The best of many short trials overstates a rate, so the best settings are measured afresh. */
static sw_status tune_and_measure(const bench *b, const sw_suite_entry *test, sw_search_goal goal,
                                  json_t **measured, sw_diag *diag)
{
    sw_campaign campaign = b->campaign;
    sw_stress best;
    json_t *tuned;
    campaign.goal = goal;
    sw_status status = sw_campaign_run_one(&campaign, test, &tuned, diag);
    *measured = tuned;
    if (status != SW_OK || !sw_stress_from_json(json_object_get(tuned, "stress"), &best) || !best.blocks ||
        sw_test_failed(tuned))
        return status;
    json_decref(tuned);
    campaign.settings = &best;
    campaign.seconds /= 8;
    return sw_campaign_run_one(&campaign, test, measured, diag);
}

static sw_status measure(const bench *b, const sw_suite_entry *test, sw_search_goal goal, sw_diag *diag)
{
    json_t *entry;
    sw_status status = tune_and_measure(b, test, goal, &entry, diag);
    const char *tuned_for = goal == SW_GOAL_TARGETS ? "targets" : "instances";
    double instances = rate(entry, sw_field_number(entry, "instances")),
           targets = rate(entry, sw_test_targets(entry));
    double sightings = rate(entry, sw_field_number(entry, "sightings"));
    if (status == SW_OK) {
        fprintf(b->stream, "%-10s %12.2e %12.2e %12.2e  %-9s ", tuned_for, targets, sightings, instances,
                sw_field_text(entry, "verdict"));
        sw_print_plain(test->test->name, b->stream);
        fputc('\n', b->stream);
        json_t *row = json_pack("{ss ss sO sf sf sf sO}", "name", test->test->name, "tuned_for", tuned_for,
                                "verdict", json_object_get(entry, "verdict"), "targets_per_second", targets,
                                "sightings_per_second", sightings, "instances_per_second", instances,
                                "stress", json_object_get(entry, "stress"));
        status = json_array_append_new(b->rows, row) == 0 ? SW_OK : sw_fail_nomem(diag);
    }
    json_decref(entry);
    return status;
}

/* The built-in set: each classic shape for its targets, and relaxed message passing for sheer rate. */
static sw_status measure_built_in(const bench *b, sw_arena *arena, sw_diag *diag)
{
    sw_suite_entry entry = { .origin = "bench", .family = "bench" };
    for (const sw_embedded *file = sw_embedded_files; file->path; file++) {
        if (strncmp(file->path, folder, strlen(folder)) != 0)
            continue;
        SW_TRY(sw_test_parse(arena, file->path, file->text, file->size, &entry.test, diag));
        SW_TRY(measure(b, &entry, strstr(file->path, "/throughput") ? SW_GOAL_INSTANCES : SW_GOAL_TARGETS,
                       diag));
    }
    return SW_OK;
}

static sw_status measure_all(bench *b, const sw_args *args, sw_suite *suite, sw_hardware *hardware,
                             sw_diag *diag)
{
    SW_TRY(sw_args_real(args, "seconds", 0.001, 1e7, &b->campaign.seconds, diag));
    SW_TRY(sw_args_seed(args, &b->campaign.seed, diag));
    if (args->operand_count)
        SW_TRY(sw_suite_open(suite,
                             &(sw_selection){ .paths = args->operands, .path_count = args->operand_count },
                             stderr, diag));
    SW_TRY(sw_hardware_choose(args, hardware, diag));
    b->campaign.device = hardware->device;
    SW_TRY(sw_hardware_model(args, hardware->device->info.backend, &b->campaign.model, diag));
    fprintf(b->stream, "%s, %g s of tuning for each row, from nothing\n%-10s %12s %12s %12s  %-9s %s\n",
            hardware->device->info.name, b->campaign.seconds, "tuned for", "targets/s", "sightings/s",
            "instances/s", "verdict", "test");
    for (size_t i = 0; i < suite->count; i++)
        SW_TRY(measure(b, &suite->entries[i], SW_GOAL_TARGETS, diag));
    if (!args->operand_count)
        SW_TRY(measure_built_in(b, &suite->arena, diag));
    if (!sw_args_has(args, "json"))
        return SW_OK;
    json_t *document = json_pack("{sO sf sO}", "device", hardware->description, "seconds",
                                 b->campaign.seconds, "tests", b->rows);
    sw_status status = sw_output_json(sw_args_text(args, "json", NULL), document, diag);
    json_decref(document);
    return status;
}

static int run(const sw_args *args)
{
    bench b = { { .seconds = 4, .fresh = true }, json_array(), sw_args_stream(args) };
    sw_suite suite = { 0 };
    sw_hardware hardware = { 0 };
    sw_diag diag = { 0 };
    int status = sw_exit_for(measure_all(&b, args, &suite, &hardware, &diag), &diag);
    json_t *results = json_pack("{so}", "tests", b.rows);
    if (json_array_size(json_object_get(results, "tests")))
        status = sw_exit_first(status, sw_exit_for_results(results));
    status = sw_exit_first(status, suite.bad_files ? SW_EXIT_USAGE : SW_EXIT_OK);
    json_decref(results);
    sw_hardware_close(&hardware);
    sw_suite_close(&suite);
    return status;
}

static const sw_option options[] = {
    SW_OPTION_BACKEND,
    { "device", "N", "which device, from 0" },
    SW_OPTION_TOOLKIT,
    { "seconds", "S", "device time to tune each test (default 4)" },
    { "seed", "N", "seed of the search" },
    { "json", "FILE|-", "write the rates and the settings as JSON" },
    { "require-gpu", NULL, "fail, with exit 3, if there is no GPU" },
    { NULL, NULL, NULL },
};

const sw_command sw_command_bench = {
    .name = "bench",
    .operands = "[FILE|DIR...]",
    .max_operands = SIZE_MAX,
    .summary = "Measure how fast weak states can be provoked",
    .details =
        "Each test is tuned from nothing, and its best settings are then measured, counting included.\n"
        "With no path: WRC, IRIW, ISA2, RWC, 2+2W, block-scope MP, and relaxed MP for instances a second.",
    .options = options,
    .run = run,
};
