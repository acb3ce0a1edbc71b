#include "cli/hardware.h"
#include "cli/progress.h"
#include "cli/run_output.h"
#include "ir/test_hash.h"
#include "reports/text/describe.h"
#include "syntax/print.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const sw_args *args;
    sw_suite suite;
    uint64_t shard, shards, min_held;
    size_t tests; /* in this shard */
    double seconds;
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
    if (json_object_set_new(test, "device", json_integer((json_int_t)s->position)) == 0)
        return sw_store_put(s->output.store, test, diag);
    json_decref(test);
    return sw_fail_nomem(diag);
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

static sw_status run_on_device(run_state *s, size_t devices, sw_diag *diag)
{
    SW_TRY(sw_run_output_begin_device(&s->output, s->position, s->hardware.description, diag));
    sw_job *jobs = calloc(s->tests + 1, sizeof *jobs);
    if (!jobs)
        return sw_fail_nomem(diag);
    size_t count = 0;
    for (size_t i = s->shard; i < s->suite.count; i += s->shards)
        if (!sw_store_has(s->output.store, s->position, i))
            jobs[count++] = (sw_job){ &s->suite.entries[i], i };
    s->campaign.device = s->hardware.device;
    s->campaign.seconds = count ? s->seconds * (double)count / (double)(s->tests * devices) : 0;
    announce(s, count);
    s->progress = sw_progress_line_start(s->campaign.seconds);
    sw_status status = sw_campaign_run(&s->campaign, jobs, count, diag);
    sw_progress_line_clear(&s->progress);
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
static int check_expectation(const run_state *s)
{
    size_t unsafe = 0;
    const sw_device_info *facts = s->hardware.device ? &s->hardware.device->info : NULL;
    sw_machine machine = { facts && !facts->native_host_atomics, facts && !facts->concurrent_managed };
    for (size_t i = s->shard; i < s->suite.count; i += s->shards) {
        sw_arena arena = { 0 };
        sw_allowed allowed;
        sw_diag diag;
        unsafe += sw_model_check(&arena, s->campaign.model, s->suite.entries[i].test, machine, &allowed,
                                 &diag) != SW_OK ||
                  !sw_allowed_is_safe(&allowed);
        sw_arena_close(&arena);
    }
    if (unsafe)
        fprintf(sw_args_stream(s->args), "--expect safe: %zu of %zu not shown to be safe\n", unsafe,
                s->tests);
    return unsafe ? SW_EXIT_VIOLATION : SW_EXIT_OK;
}

static int status_of_results(const run_state *s)
{
    sw_tally tally = sw_tally_tests(json_object_get(s->output.results, "tests"));
    bool too_few = tally.of[SW_VERDICT_HELD] < s->min_held;
    if (too_few)
        fprintf(sw_args_stream(s->args), "--min-held: %zu held, fewer than %zu\n", tally.of[SW_VERDICT_HELD],
                (size_t)s->min_held);
    int status = too_few || interrupted ? SW_EXIT_ERROR : s->suite.bad_files ? SW_EXIT_USAGE : SW_EXIT_OK;
    return sw_exit_first(status, sw_exit_for_verdicts(s->output.results));
}

static int run_and_record(run_state *s)
{
    sw_diag diag = { 0 };
    catch_signals();
    sw_status status = sw_run_output_open(&s->output, s->args, describe_run(s),
                                          sw_model_name(s->campaign.model), &s->campaign.seed, &diag);
    if (status == SW_OK)
        status = run_on_devices(s, &diag);
    int exit_status = sw_exit_for(status, &diag);
    if (!s->output.store)
        return exit_status;
    exit_status = sw_exit_first(
        exit_status,
        sw_exit_for(sw_run_output_finish(&s->output, status == SW_OK && !interrupted, &diag), &diag));
    if (interrupted)
        fputs("Interrupted. The same command with --resume goes on from here.\n", stderr);
    return sw_exit_first(exit_status, status_of_results(s));
}

static int run_selection(run_state *s)
{
    sw_diag diag = { 0 }, no_device = { 0 };
    sw_status status = read_options(s, &diag);
    if (status != SW_OK || !s->suite.count)
        return sw_exit_first(sw_exit_for(status, &diag), SW_EXIT_USAGE);
    sw_status found = sw_hardware_choose(s->args, &s->hardware, &no_device);
    sw_backend backend = s->hardware.device ? s->hardware.device->info.backend : SW_CPU;
    sw_backend_find(sw_args_text(s->args, "backend", "auto"), &backend);
    status = sw_hardware_model(s->args, backend, &s->campaign.model, &diag);
    if (status != SW_OK || found == SW_ERR_INPUT)
        return status != SW_OK ? sw_exit_for(status, &diag) : sw_exit_for(found, &no_device);
    int exit_status = found == SW_OK ? run_and_record(s)
                                     : sw_exit_first(sw_exit_for(found, &no_device), status_of_results(s));
    return sw_exit_first(exit_status, sw_args_has(s->args, "expect") ? check_expectation(s) : SW_EXIT_OK);
}

static int run(const sw_args *args)
{
    run_state s = { .args = args };
    s.campaign = (sw_campaign){
        .finish = finish_test, .progress = show_progress, .context = &s, .stop = &interrupted
    };
    int status = run_selection(&s);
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
    SW_OPTION_JIT,
    { "self-check", NULL, "check the harness itself in every launch; slow" },
    { "json", "FILE|-", "write the results here; with no --out, make no plots" },
    { "out", "DIR", "folder for results.json and plots (default scopewise-results)" },
    { "no-plots", NULL, "make no plots" },
    { "junit", "FILE", "also write JUnit XML" },
    { "resume", NULL, "keep what the results file has finished, and run the rest" },
    { "require-gpu", NULL, "fail, with exit 3, if there is no GPU" },
    { "min-held", "N", "fail, with exit 3, if fewer than N tests held" },
    { "expect", "safe", "exit 1 unless every target is forbidden, and nothing hangs or is undefined" },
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
