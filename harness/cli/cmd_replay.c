#include "campaign/reproducer.h"
#include "cli/hardware.h"
#include "reports/results/fields.h"
#include "reports/text/describe.h"
#include "syntax/parse.h"

#include <string.h>

typedef struct {
    const sw_args *args;
    json_t *recorded, *results;
    sw_hardware hardware;
    sw_arena arena;
    double seconds;
} replay;

/* Of the entries with that name or hash, the one with the most alarming verdict. */
static sw_status find_entry(const replay *r, const char *name, json_t **out, sw_diag *diag)
{
    size_t i;
    json_t *test;
    *out = NULL;
    json_array_foreach(json_object_get(r->recorded, "tests"), i, test) {
        bool named =
            strcmp(sw_field_text(test, "name"), name) == 0 || strcmp(sw_field_text(test, "hash"), name) == 0;
        if (named && (!*out || sw_style_of(test) < sw_style_of(*out)))
            *out = test;
    }
    if (*out)
        return SW_OK;
    sw_diag_set(diag, "no test is named '%.200s'", name);
    sw_diag_file(diag, r->args->operands[0]);
    return SW_ERR_INPUT;
}

static sw_status open_device(replay *r, const json_t *entry, bool jit, sw_diag *diag)
{
    const char *name =
        sw_args_text(r->args, "backend", sw_field_text(sw_results_device(r->recorded, entry), "backend"));
    sw_backend backend;
    uint64_t index = 0;
    if (!sw_backend_find(name, &backend))
        return sw_fail(diag, SW_ERR_INPUT, "the results name no known back end; give --backend");
    SW_TRY(sw_args_count(r->args, "device", 0, 4095, &index, diag));
    SW_TRY(sw_hardware_open(backend, (unsigned)index, jit, &r->hardware, diag));
    r->results = sw_results_new();
    json_t *header = json_pack("{si s[O]}", "seed", 0, "devices", r->hardware.description);
    return sw_record_add(r->results, SW_JSON_FILE, header, diag);
}

static sw_status write_reproducer(replay *r, const sw_campaign *campaign, const sw_test *test, json_t *before,
                                  json_t *now, sw_diag *diag)
{
    const char *folder = sw_args_text(r->args, "out", NULL);
    if (!folder || r->args->operand_count > 2)
        folder = sw_arena_format(&r->arena, "%s/reproducer-%.12s", folder ? folder : "scopewise-results",
                                 sw_field_text(now, "hash"));
    json_t *facts = json_pack("{sO s{sO? sO} s{sO sO}}", "tool", json_object_get(r->results, "tool"),
                              "recorded", "device", sw_results_device(r->recorded, before), "test", before,
                              "replayed", "device", r->hardware.description, "test", now);
    sw_status status =
        folder && facts ? sw_reproducer_write(campaign, test, facts, folder, diag) : sw_fail_nomem(diag);
    json_decref(facts);
    if (status == SW_OK)
        fprintf(sw_args_stream(r->args), "Reproducer: %s\n", folder);
    return status;
}

static void print_outcome(const replay *r, const json_t *before, const json_t *now)
{
    sw_text line = { 0 };
    sw_text_format(&line, "%s: %s (recorded: %s); ", sw_field_text(now, "name"),
                   sw_field_text(now, "verdict"), sw_field_text(before, "verdict"));
    sw_describe_evidence(now, &line);
    sw_text_put(&line, "\n");
    sw_print_plain(sw_text_string(&line), sw_args_stream(r->args));
    sw_text_close(&line);
}

static sw_status replay_test(replay *r, const char *name, sw_diag *diag)
{
    json_t *before, *now;
    SW_TRY(find_entry(r, name, &before, diag));
    const json_t *run = json_object_get(r->recorded, "run");
    const char *source = sw_field_text(before, "source");
    sw_suite_entry entry = { .origin = r->args->operands[0], .family = sw_field_text(before, "family") };
    sw_stress settings;
    sw_campaign campaign = { .seconds = r->seconds,
                             .jit = json_is_true(json_object_get(run, "jit")),
                             .fresh = true,
                             .settings = &settings };
    campaign.via = sw_lowering_named(sw_field_text(run, "via"));
    SW_TRY(sw_test_parse(&r->arena, "the recorded source", source, strlen(source), &entry.test, diag));
    SW_TRY(sw_model_find(sw_field_text(before, "model"), &campaign.model, diag));
    if (!sw_stress_from_json(json_object_get(before, "stress"), &settings) || !settings.blocks)
        return sw_fail(diag, SW_ERR_INPUT, "%.200s has no recorded stress settings that can be used", name);
    if (!r->hardware.device)
        SW_TRY(open_device(r, before, campaign.jit, diag));
    campaign.device = r->hardware.device;

    json_t *tests = json_object_get(r->results, "tests");
    sw_status status = sw_campaign_run_one(&campaign, &entry, &now, diag);
    if (status == SW_OK)
        status = sw_record_add(now, SW_JSON_TEST,
                               json_pack("{si sI}", "device", 0, "index", (json_int_t)json_array_size(tests)),
                               diag);
    if (json_array_append_new(tests, now) != 0 && status == SW_OK)
        return sw_fail_nomem(diag);
    SW_TRY(status);
    print_outcome(r, before, now);
    bool violation =
        sw_results_verdict(before) == SW_VERDICT_VIOLATION || sw_results_verdict(now) == SW_VERDICT_VIOLATION;
    return violation || sw_args_has(r->args, "out")
               ? write_reproducer(r, &campaign, entry.test, before, now, diag)
               : SW_OK;
}

static sw_status replay_all(replay *r, sw_diag *diag)
{
    SW_TRY(sw_args_real(r->args, "seconds", 0.001, 1e7, &r->seconds, diag));
    SW_TRY(sw_results_read_run(r->args->operands[0], &r->recorded, diag));
    for (size_t i = 1; i < r->args->operand_count; i++)
        SW_TRY(replay_test(r, r->args->operands[i], diag));
    return sw_args_has(r->args, "json")
               ? sw_output_json(sw_args_text(r->args, "json", NULL), r->results, diag)
               : SW_OK;
}

static int run(const sw_args *args)
{
    replay r = { .args = args, .seconds = 1 };
    sw_diag diag = { 0 };
    int status = sw_exit_for(replay_all(&r, &diag), &diag);
    if (json_array_size(json_object_get(r.results, "tests")))
        status = sw_exit_first(status, sw_exit_for_verdicts(r.results));
    json_decref(r.recorded);
    json_decref(r.results);
    sw_hardware_close(&r.hardware);
    sw_arena_close(&r.arena);
    return status;
}

static const sw_option options[] = {
    { "backend", "cuda|hip|cpu", "the back end (default: the recorded one)" },
    { "device", "N", "which device, from 0" },
    { "seconds", "S", "device time for each test (default 1)" },
    { "json", "FILE|-", "write the new results as JSON" },
    { "out", "DIR", "write the reproducer here, even if there is no violation" },
    { NULL, NULL, NULL },
};

const sw_command sw_command_replay = {
    .name = "replay",
    .operands = "RESULTS NAME...",
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .summary = "Run a test again with its recorded stress settings",
    .details =
        "NAME is a test's name or hash. For a violation it also writes a folder that a vendor can use\n"
        "without scopewise: one source file, its compile command, the machine code and the device facts.",
    .options = options,
    .run = run,
};
