#include "cli/hardware.h"
#include "cli/progress.h"
#include "cli/run_output.h"
#include "ir/test_hash.h"
#include "reports/results/attempts.h"
#include "reports/results/fields.h"
#include "reports/text/describe.h"
#include "syntax/print.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const sw_args *args;
    sw_suite suite;
    uint64_t shard, shards, min_held;
    size_t tests; /* in this shard */
    double seconds;
    bool extended;    /* --resume gives the run more seconds than it had */
    bool unmarked;    /* it goes on from an unfinished file, which release 0.1.0 may have written */
    json_t **earlier; /* by index: the entries from before --resume that this device adds to */
    sw_campaign campaign;
    sw_hardware hardware;
    sw_run_output output;
    sw_progress_line progress;
    size_t position; /* of the device in hand, in "devices" */
} run_state;

static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = 1;
}

/* The first signal ends the run in good order. A second of the same kind is not caught. */
static void catch_signals(void)
{
    struct sigaction action = { .sa_handler = interrupt, .sa_flags = (int)(SA_RESETHAND | SA_RESTART) };
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static sw_status parse_shard(run_state *s, sw_diag *diag)
{
    const char *text = sw_args_text(s->args, "shard", "0/1");
    char *slash, *end = NULL;
    s->shard = strtoull(text, &slash, 10);
    s->shards = *slash == '/' && isdigit((unsigned char)slash[1]) ? strtoull(slash + 1, &end, 10) : 0;
    if (!isdigit((unsigned char)*text) || !end || *end || s->shard >= s->shards || s->shards > 100000)
        return sw_fail(diag, SW_ERR_INPUT,
                       "--shard takes I/N, with I from 0 to N - 1 and N up to 100000, not '%s'", text);
    return SW_OK;
}

static sw_status read_options(run_state *s, sw_diag *diag)
{
    const sw_args *args = s->args;
    SW_TRY(parse_shard(s, diag));
    SW_TRY(sw_args_real(args, "seconds", 0.001, 1e7, &s->seconds, diag));
    SW_TRY(sw_args_real(args, "confidence", 0.01, 0.999999, &s->campaign.confidence, diag));
    SW_TRY(sw_args_count(args, "min-held", 0, UINT32_MAX, &s->min_held, diag));
    SW_TRY(sw_args_seed(args, &s->campaign.seed, diag));
    s->campaign.jit = sw_args_has(args, "jit");
    s->campaign.via = sw_lowering_named(sw_args_text(args, "via", "primitives"));
    s->campaign.fresh = sw_args_has(args, "fresh");
    s->campaign.self_check = sw_args_has(args, "self-check");
    sw_selection selection = { args->operands, args->operand_count, sw_args_text(args, "suite", NULL),
                               sw_args_text(args, "filter", NULL) };
    SW_TRY(sw_suite_open(&s->suite, &selection, stderr, diag));
    s->tests = (s->suite.count + s->shards - 1 - s->shard) / s->shards;
    if (!sw_args_has(args, "seconds"))
        s->seconds = sw_campaign_usual_seconds(s->tests);
    return SW_OK;
}

static json_t *describe_run(const run_state *s)
{
    sw_hash all = sw_hash_start();
    char hex[SW_HASH_HEX];
    for (size_t i = 0; i < s->suite.count; i++) {
        sw_hash_hex(sw_test_hash(s->suite.entries[i].test), hex);
        sw_hash_string(&all, hex);
    }
    sw_hash_hex(all, hex);
    return json_pack("{ss sI sI sI sf ss sb}", "suite", hex, "tests", (json_int_t)s->suite.count, "shard",
                     (json_int_t)s->shard, "shards", (json_int_t)s->shards, "seconds", s->seconds, "via",
                     sw_args_text(s->args, "via", "primitives"), "jit", s->campaign.jit);
}

static sw_status finish_test(void *context, json_t *test, sw_diag *diag)
{
    run_state *s = context;
    const json_t *earlier =
        sw_test_is_control(test) ? NULL : s->earlier[(size_t)sw_field_number(test, "index")];
    sw_status status =
        sw_record_add(test, SW_JSON_TEST, json_pack("{sI}", "device", (json_int_t)s->position), diag);
    if (status == SW_OK && earlier)
        status = sw_attempt_add(test, earlier, diag);
    if (status == SW_OK)
        return sw_store_put(s->output.store, test, diag);
    json_decref(test);
    return status;
}

static void show_progress(void *context, const sw_progress *progress)
{
    sw_progress_line_show(&((run_state *)context)->progress, progress);
}

static void announce(const run_state *s, size_t count)
{
    sw_text text = { 0 };
    sw_describe_device(s->hardware.description, &text);
    fprintf(stderr, "Running %zu test%s for %.3g s on %s\n", count, sw_plural(count), s->campaign.seconds,
            sw_text_string(&text));
    sw_text_close(&text);
}

static bool lacks_self_check(const run_state *s, const json_t *entry)
{
    return s->campaign.self_check && !json_is_true(json_object_get(entry, "self_checked"));
}

/* A failure is final: a second attempt must not replace it. */
static bool needs_more(const run_state *s, const json_t *entry)
{
    if (sw_test_failed(entry) || sw_results_verdict(entry) == SW_VERDICT_SKIPPED)
        return false;
    bool needs_time = s->extended || json_is_true(json_object_get(entry, "provisional")) ||
                      (s->unmarked && !json_object_get(entry, "spent"));
    return lacks_self_check(s, entry) || (needs_time && sw_results_verdict(entry) != SW_VERDICT_DEADLOCK);
}

/* Choose this device's jobs, and give them what its entries have left of `seconds`. A test that starts afresh
 * gets its share however little is left. */
static size_t plan_jobs(run_state *s, double seconds, sw_job *jobs)
{
    size_t count = 0, fresh = 0;
    double spent = 0;
    for (size_t i = s->shard; i < s->suite.count; i += s->shards) {
        json_t *entry = sw_store_find(s->output.store, s->position, i);
        spent += sw_field_number(entry, json_object_get(entry, "spent") ? "spent" : "seconds");
        if (entry && !needs_more(s, entry))
            continue;
        fresh += !entry || lacks_self_check(s, entry);
        s->earlier[i] = json_incref(entry);
        jobs[count++] = (sw_job){ &s->suite.entries[i], i };
    }
    s->campaign.seconds =
        count ? fmax(seconds - spent, seconds * fmax((double)fresh, 0.01) / (double)s->tests) : 0;
    return count;
}

static sw_status run_on_device(run_state *s, size_t devices, sw_diag *diag)
{
    SW_TRY(sw_run_output_begin_device(&s->output, s->position, s->hardware.description, diag));
    sw_job *jobs = calloc(s->tests + 1, sizeof *jobs);
    s->earlier = calloc(s->suite.count, sizeof(json_t *));
    if (!jobs || !s->earlier) {
        free(jobs);
        free(s->earlier);
        return sw_fail_nomem(diag);
    }
    size_t count = plan_jobs(s, s->seconds / (double)devices, jobs);
    s->campaign.device = s->hardware.device;
    announce(s, count);
    s->progress = sw_progress_line_start(s->campaign.seconds);
    sw_status status = sw_campaign_run(&s->campaign, jobs, count, diag);
    sw_progress_line_clear(&s->progress);
    for (size_t i = 0; i < count; i++)
        json_decref(s->earlier[jobs[i].index]);
    free(s->earlier);
    free(jobs);
    return status;
}

static sw_status run_on_devices(run_state *s, sw_diag *diag)
{
    sw_device_info first = s->hardware.device->info;
    size_t devices = strcmp(sw_args_text(s->args, "device", ""), "all") == 0 ? first.device_count : 1;
    SW_TRY(run_on_device(s, devices, diag));
    while (++s->position < devices && !interrupted) {
        sw_hardware_close(&s->hardware);
        if (sw_hardware_open(first.backend, (unsigned)s->position, s->campaign.jit, &s->hardware, diag) !=
            SW_OK)
            return SW_ERR_SYSTEM;
        SW_TRY(run_on_device(s, devices, diag));
    }
    return SW_OK;
}

/* --expect rests on the model, so it holds whether or not there is a device. */
static sw_status check_expectation(run_state *s, sw_diag *diag)
{
    const sw_device_info *info = s->hardware.device ? &s->hardware.device->info : NULL;
    sw_machine machine = { info && !info->native_host_atomics, info && !sw_managed_is_atomic(info),
                           SW_PROGRESS_RESIDENT };
    for (size_t i = s->shard; i < s->suite.count; i += s->shards) {
        const sw_test *test = s->suite.entries[i].test;
        sw_arena arena = { 0 };
        sw_allowed allowed;
        sw_diag cause = { 0 };
        if (sw_model_check(&arena, s->campaign.model, test, machine, &allowed, &cause) != SW_OK)
            allowed = (sw_allowed){ .incomplete = cause.message };
        sw_status status = sw_results_add_expectation(s->output.results, test, &allowed, diag);
        sw_arena_close(&arena);
        SW_TRY(status);
    }
    return SW_OK;
}

/* Without --seconds, a resumed run keeps the time that it was given. */
static sw_status resume(run_state *s, sw_diag *diag)
{
    json_t *results = s->output.results;
    SW_TRY(sw_run_output_resume(&s->output, sw_model_name(s->campaign.model), diag));
    json_t *run = json_object_get(results, "run");
    double recorded = sw_field_number(run, "seconds");
    s->campaign.seed = (uint64_t)json_integer_value(json_object_get(results, "seed"));
    s->unmarked = !sw_results_finished(results);
    if (recorded > 0 && (!sw_args_has(s->args, "seconds") || (s->seconds < recorded && !s->unmarked)))
        s->seconds = recorded;
    s->extended = s->seconds > recorded * 1.000001; /* the file has nine digits */
    return sw_record_add(run, SW_JSON_RUN, json_pack("{sf}", "seconds", s->seconds), diag);
}

static sw_status run_selection(run_state *s, sw_diag *diag)
{
    json_t *results = s->output.results;
    sw_diag other = { 0 };
    sw_status status = read_options(s, diag);
    if (sw_results_add_input(results, s->args, &s->suite, &other) != SW_OK)
        return sw_fail_nomem(diag);
    SW_TRY(status);
    SW_TRY(sw_record_add(
        results, SW_JSON_FILE,
        json_pack("{sI s[] so}", "seed", (json_int_t)s->campaign.seed, "devices", "run", describe_run(s)),
        diag));
    sw_status found = sw_hardware_choose(s->args, &s->hardware, &other);
    sw_backend backend = s->hardware.device ? s->hardware.device->info.backend : SW_CPU;
    sw_backend_find(sw_args_text(s->args, "backend", "auto"), &backend);
    SW_TRY(sw_hardware_model(s->args, backend, &s->campaign.model, diag));
    if (sw_args_has(s->args, "expect") && found != SW_ERR_INPUT)
        SW_TRY(check_expectation(s, diag));
    *diag = other;
    SW_TRY(found);
    catch_signals();
    SW_TRY(resume(s, diag));
    return run_on_devices(s, diag);
}

/* Say what the options asked for and did not get. */
static sw_status check_demands(run_state *s, bool is_over, sw_diag *diag)
{
    sw_judgement judgement = sw_results_judge(s->output.results);
    const char *expect = sw_field_text(s->output.results, "expect");
    if (judgement.problems[SW_PROBLEM_EXPECT])
        fprintf(sw_args_stream(s->args), "--expect %s: %zu of %zu not shown to be %s\n", expect,
                judgement.problems[SW_PROBLEM_EXPECT], s->tests, expect);
    if (judgement.held >= s->min_held || !is_over)
        return SW_OK;
    char message[80];
    snprintf(message, sizeof message, "%zu held, fewer than %zu", judgement.held, (size_t)s->min_held);
    if (!s->output.store) /* else the summary says it */
        fprintf(sw_args_stream(s->args), "--min-held: %s\n", message);
    return sw_results_add_problem(s->output.results, SW_PROBLEM_MIN_HELD, "--min-held", message, diag);
}

static sw_status run_and_record(run_state *s, sw_diag *diag)
{
    sw_diag cause = { 0 };
    SW_TRY(sw_run_output_open(&s->output, diag));
    sw_status status = run_selection(s, &cause);
    if (status != SW_OK) {
        sw_diag_print(&cause, stderr);
        SW_TRY(sw_results_add_failure(s->output.results, status, &cause, diag));
    }
    bool finished = status == SW_OK && !interrupted;
    SW_TRY(check_demands(s, finished || status == SW_ERR_UNSUPPORTED, diag));
    SW_TRY(sw_run_output_finish(&s->output, finished, diag));
    if (interrupted)
        fputs("Interrupted. The same command with --resume goes on from here.\n", stderr);
    return SW_OK;
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    run_state s = { .args = args, .output.args = args };
    s.campaign = (sw_campaign){
        .finish = finish_test, .progress = show_progress, .context = &s, .stop = &interrupted
    };
    int status = sw_exit_for(run_and_record(&s, &diag), &diag);
    if (s.output.results)
        status = sw_exit_first(status, sw_exit_for_results(s.output.results));
    sw_run_output_close(&s.output);
    sw_hardware_close(&s.hardware);
    sw_suite_close(&s.suite);
    return status;
}

static const sw_option options[] = {
    SW_OPTION_BACKEND,
    { "device", "N|all", "which device, from 0; all takes each in turn" },
    { "model", "ptx|cxx|sc", "the model to judge by (default ptx; cxx on hip, and via libcu++ or hip)" },
    { "suite", "NAME", "a built-in suite: core (default), standard or full" },
    { "filter", "GLOB", "only the tests whose names match" },
    { "shard", "I/N", "only every N-th test, from test I; I counts from 0" },
    { "seconds", "S", "device time for the whole run (default 2 to 60, by its size)" },
    { "confidence", "P", "stop a test once it has held with this confidence, or is well seen" },
    { "seed", "N", "seed of the search for stress settings (default: a new one)" },
    { "fresh", NULL, "ignore the settings that earlier runs learnt" },
    { "via", SW_VIA_CHOICES, "what the tests' operations are written with (default primitives)" },
    SW_OPTION_TOOLKIT,
    SW_OPTION_JIT,
    { "self-check", NULL, "check the harness itself in every launch; slow" },
    { "json", "FILE|-", "write the results here; with no --out, make no plots" },
    { "out", "DIR", "folder for results.json and plots (default scopewise-results)" },
    { "no-plots", NULL, "make no plots" },
    { "junit", "FILE", "also write JUnit XML" },
    { "resume", NULL, "keep what the results file has finished, and run the rest" },
    { "require-gpu", NULL, "fail, with exit 3, if there is no GPU" },
    { "min-held", "N", "fail, with exit 3, if fewer than N tests held" },
    { "expect", "safe|race-free",
      "exit 1 unless every target is forbidden, and nothing hangs or has a hazard; or also no data race" },
    { NULL, NULL, NULL },
};

const sw_command sw_command_run = {
    .name = "run",
    .operands = "[FILE|DIR...]",
    .max_operands = SIZE_MAX,
    .summary = "Run tests on a device under stress, and judge what it shows",
    .details = "With no path, it runs the built-in core suite. The exit status is the first that applies:\n"
               "1 a violation; 3 an error or an interrupted run; 2 bad input; 77 nothing could run; else 0.",
    .options = options,
    .run = run,
};
