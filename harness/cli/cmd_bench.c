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
    bool self_check;
} bench;

/* Entries of one test under its best settings. Either of the last two is NULL if it was not made. */
typedef struct {
    json_t *general, *specialised, *self_checked;
} measurements;

static double rate(const json_t *entry, double count)
{
    double seconds = sw_field_number(entry, "seconds");
    return seconds > 0 ? count / seconds : 0;
}

static double instance_rate(const json_t *entry)
{
    return rate(entry, sw_field_number(entry, "instances"));
}

/* A general kernel is bound by instruction issue, and is fastest with the largest launch. A specialised one
 * may be faster with a launch that fits in L2. So try `settings` with fewer rounds, and keep the better. */
static sw_status try_smaller_launch(sw_campaign campaign, const sw_suite_entry *test, sw_stress *settings,
                                    json_t **best, sw_diag *diag)
{
    sw_stress smaller = *settings;
    json_t *entry = NULL;
    smaller.rounds -= smaller.rounds / 4;
    campaign.settings = &smaller;
    sw_status status = sw_campaign_run_one(&campaign, test, &entry, diag);
    bool is_kept = status == SW_OK && (sw_test_failed(entry) || instance_rate(entry) > instance_rate(*best));
    json_decref(is_kept ? *best : entry);
    if (is_kept) {
        *best = entry;
        *settings = smaller;
    }
    return status;
}

/* The best of many short trials overstates a rate, so the best settings are measured afresh. */
static sw_status tune_and_measure(const bench *b, const sw_suite_entry *test, sw_search_goal goal,
                                  measurements *out, sw_diag *diag)
{
    sw_campaign campaign = b->campaign;
    sw_stress best;
    campaign.goal = goal;
    SW_TRY(sw_campaign_run_one(&campaign, test, &out->general, diag));
    if (!sw_stress_from_json(json_object_get(out->general, "stress"), &best) || !best.blocks ||
        sw_test_failed(out->general))
        return SW_OK;
    json_decref(out->general);
    campaign.settings = &best;
    campaign.seconds /= 8;
    SW_TRY(sw_campaign_run_one(&campaign, test, &out->general, diag));
    campaign.without_controls = true;
    campaign.specialises = SW_SPECIALISE_ALWAYS;
    if (campaign.device->info.backend == SW_CUDA)
        SW_TRY(sw_campaign_run_one(&campaign, test, &out->specialised, diag));
    if (out->specialised && goal == SW_GOAL_INSTANCES && !sw_test_failed(out->specialised))
        SW_TRY(try_smaller_launch(campaign, test, &best, &out->specialised, diag));
    campaign.self_check = true;
    return b->self_check ? sw_campaign_run_one(&campaign, test, &out->self_checked, diag) : SW_OK;
}

/* Print the entry's rates, and give them as a new object. */
static json_t *report_rates(const bench *b, const char *label, const json_t *entry)
{
    double instances = instance_rate(entry), targets = rate(entry, sw_test_targets(entry));
    double sightings = rate(entry, sw_field_number(entry, "sightings"));
    fprintf(b->stream, "%-13s %12.2e %12.2e %12.2e  %-9s ", label, targets, sightings, instances,
            sw_field_text(entry, "verdict"));
    sw_printf_plain(b->stream, "%s%s%s\n", sw_field_text(entry, "name"), sw_test_failed(entry) ? ": " : "",
                    sw_test_failed(entry) ? sw_field_text(entry, "reason") : "");
    return json_pack("{sO* sO sf sf sf}", "stress", json_object_get(entry, "stress"), "verdict",
                     json_object_get(entry, "verdict"), "targets_per_second", targets, "sightings_per_second",
                     sightings, "instances_per_second", instances);
}

/* A failure of any measurement is the row's verdict. */
static sw_status add_row(const bench *b, const char *tuned_for, const measurements *m, sw_diag *diag)
{
    const struct {
        const char *key, *label;
        const json_t *entry;
    } further[] = { { "specialised", "  specialised", m->specialised },
                    { "self_check", "  self-check", m->self_checked } };
    json_t *row = json_pack("{sO ss sO}", "name", json_object_get(m->general, "name"), "tuned_for", tuned_for,
                            "stress", json_object_get(m->general, "stress"));
    int failed = json_object_update_new(row, report_rates(b, tuned_for, m->general));
    for (size_t i = 0; i < SW_COUNT(further); i++) {
        if (further[i].entry)
            failed |=
                json_object_set_new(row, further[i].key, report_rates(b, further[i].label, further[i].entry));
        if (sw_test_failed(further[i].entry) && sw_results_verdict(row) != SW_VERDICT_VIOLATION)
            failed |= json_object_set(row, "verdict", json_object_get(further[i].entry, "verdict"));
    }
    return (json_array_append_new(b->rows, row) | failed) == 0 ? SW_OK : sw_fail_nomem(diag);
}

static sw_status measure(const bench *b, const sw_suite_entry *test, sw_search_goal goal, sw_diag *diag)
{
    measurements m = { 0 };
    sw_status status = tune_and_measure(b, test, goal, &m, diag);
    if (status == SW_OK)
        status = add_row(b, goal == SW_GOAL_TARGETS ? "targets" : "instances", &m, diag);
    json_decref(m.general);
    json_decref(m.specialised);
    json_decref(m.self_checked);
    return status;
}

/* The built-in set: each classic shape for its targets, and relaxed message passing for sheer rate. */
static sw_status measure_built_in(const bench *b, sw_arena *arena, sw_diag *diag)
{
    sw_suite_entry entry = { .origin = "bench", .family = "bench" };
    for (const sw_embedded *file = sw_embedded_files; file->path; file++) {
        if (strncmp(file->path, folder, strlen(folder)) != 0)
            continue;
        SW_TRY(sw_test_parse_decoded(arena, file->path, file->text, &entry.test, diag));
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
    fprintf(b->stream, "%s, %g s of tuning for each row, from nothing\n%-13s %12s %12s %12s  %-9s %s\n",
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
    bench b = {
        { .seconds = 4, .fresh = true }, json_array(), sw_args_stream(args), sw_args_has(args, "self-check")
    };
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
    { "self-check", NULL, "also run the last kernel of each test under the harness's own checks" },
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
        "On NVIDIA they are measured again in a specialised kernel, which has them compiled in.\n"
        "With no path: WRC, IRIW, ISA2, RWC, 2+2W, block-scope MP, and, for instances a second, relaxed MP\n"
        "between blocks and to the host.",
    .options = options,
    .run = run,
};
