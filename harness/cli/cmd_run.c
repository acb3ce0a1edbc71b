#include "base/clock.h"
#include "campaign/assignment.h"
#include "cli/hardware.h"
#include "cli/interruption.h"
#include "cli/progress.h"
#include "cli/run_output.h"
#include "ir/test_hash.h"
#include "reports/results/attempts.h"
#include "reports/results/fields.h"
#include "reports/text/describe.h"
#include "suite/coverage.h"
#include "suite/random.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct run_state run_state;

typedef struct {
    run_state *run;
    size_t position; /* in "devices" */
    sw_hardware hardware;
    sw_job *jobs;
    json_t **earlier; /* by index: the entries from before --resume that this device adds to */
} device_run;

struct run_state {
    const sw_args *args;
    sw_suite suite;
    uint64_t shard, shards, min_held;
    size_t tests; /* in this shard */
    double seconds, soak_seconds;
    bool extended;        /* --resume gives the run more seconds than it had */
    bool unmarked;        /* it goes on from an unfinished file, which release 0.1.0 may have written */
    bool has_finished;    /* the selection: a signal during the soak then cuts nothing short */
    sw_campaign campaign; /* what the devices have in common */
    device_run *devices;
    sw_assignment *assignments; /* one for each device */
    size_t device_count;
    sw_run_output output;
    sw_progress_line progress;
};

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

static sw_status parse_soak(run_state *s, sw_diag *diag)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = { { "", 1 }, { "s", 1 }, { "m", 60 }, { "h", 3600 }, { "d", 86400 } };
    const char *text = sw_args_text(s->args, "soak", NULL);
    if (!text)
        return SW_OK;
    size_t digits = strspn(text, "0123456789.");
    char *end;
    double number = strtod(text, &end);
    for (size_t i = 0; i < SW_COUNT(units) && end == text + digits; i++)
        if (strcmp(end, units[i].name) == 0)
            s->soak_seconds = number * units[i].seconds;
    if (s->soak_seconds > 0 && s->soak_seconds <= 366 * 86400)
        return SW_OK;
    return sw_fail(diag, SW_ERR_INPUT,
                   "--soak takes a time of up to 366 days, such as 90s, 30m, 8h or 2d, not '%s'", text);
}

static bool is_conformance(const run_state *s)
{
    return strcmp(sw_args_text(s->args, "suite", ""), "conformance") == 0;
}

static sw_status read_options(run_state *s, sw_diag *diag)
{
    const sw_args *args = s->args;
    SW_TRY(parse_shard(s, diag));
    SW_TRY(parse_soak(s, diag));
    SW_TRY(sw_args_real(args, "seconds", 0.001, 1e7, &s->seconds, diag));
    SW_TRY(sw_args_real(args, "confidence", 0.01, 0.999999, &s->campaign.confidence, diag));
    SW_TRY(sw_args_count(args, "min-held", 0, UINT32_MAX, &s->min_held, diag));
    SW_TRY(sw_args_seed(args, &s->campaign.seed, diag));
    if (sw_args_has(args, "known"))
        SW_TRY(sw_known_open(&s->output.known, sw_args_text(args, "known", NULL), diag));
    s->campaign.jit = sw_args_has(args, "jit");

    s->campaign.fresh = sw_args_has(args, "fresh");
    s->campaign.self_check = sw_args_has(args, "self-check");
    sw_selection selection = { args->operands, args->operand_count, sw_args_text(args, "suite", NULL),
                               sw_args_text(args, "filter", NULL) };
    SW_TRY(sw_suite_open(&s->suite, &selection, stderr, diag));
    s->tests = (s->suite.count + s->shards - 1 - s->shard) / s->shards;
    if (!sw_args_has(args, "seconds"))
        s->seconds = sw_campaign_usual_seconds(s->tests, is_conformance(s) ? 100 : 60);
    return SW_OK;
}

static void add_requirement(void *context, bool is_clause, const char *name, const char *why_not)
{
    json_t **list = context;
    if (json_array_append_new(*list, json_pack("{ss ss ss*}", "kind", is_clause ? "clause" : "form", "name",
                                               name, "untested", why_not)) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

static sw_status add_requirements(json_t *results, sw_diag *diag)
{
    json_t *list = json_array();
    sw_conformance_items(add_requirement, &list);
    return sw_record_add(results, SW_JSON_FILE, json_pack("{so}", "requirements", list), diag);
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
                     sw_lowering_name(s->campaign.via), "jit", s->campaign.jit);
}

static sw_status finish_test(void *context, json_t *test, sw_diag *diag)
{
    const device_run *d = context;
    const json_t *earlier =
        sw_test_is_extra(test) ? NULL : d->earlier[(size_t)sw_field_number(test, "index")];
    sw_status status =
        sw_record_add(test, SW_JSON_TEST, json_pack("{sI}", "device", (json_int_t)d->position), diag);
    if (status == SW_OK && earlier)
        status = sw_attempt_add(test, earlier, diag);
    if (status == SW_OK)
        return sw_run_output_put(&d->run->output, test, diag);
    json_decref(test);
    return status;
}

static void show_progress(void *context, const sw_progress *progress)
{
    sw_progress_line_show(&((device_run *)context)->run->progress, progress);
}

static void announce(const device_run *d, const sw_assignment *assignment)
{
    sw_text text = { 0 };
    size_t count = assignment->job_count;
    sw_describe_device(d->hardware.description, &text);
    fprintf(stderr, "Running %zu test%s for %.3g s on %s\n", count, sw_plural(count),
            assignment->campaign.seconds, sw_text_string(&text));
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
static void plan_jobs(const run_state *s, const device_run *d, double seconds, sw_assignment *out)
{
    size_t count = 0, fresh = 0;
    double spent = 0;
    for (size_t i = s->shard; i < s->suite.count; i += s->shards) {
        json_t *entry = sw_store_find(s->output.store, d->position, i);
        spent += sw_field_number(entry, json_object_get(entry, "spent") ? "spent" : "seconds");
        if (entry && !needs_more(s, entry))
            continue;
        fresh += !entry || lacks_self_check(s, entry);
        d->earlier[i] = json_incref(entry);
        d->jobs[count++] = (sw_job){ &s->suite.entries[i], i };
    }
    out->jobs = d->jobs;
    out->job_count = count;
    out->campaign.seconds =
        count ? fmax(seconds - spent, seconds * fmax((double)fresh, 0.01) / (double)s->tests) : 0;
}

static sw_status assign_device(run_state *s, device_run *d, double seconds, sw_diag *diag)
{
    SW_TRY(sw_run_output_begin_device(&s->output, d->position, d->hardware.description, diag));
    d->jobs = calloc(s->tests + 1, sizeof *d->jobs);
    d->earlier = calloc(s->suite.count, sizeof(json_t *));
    if (!d->jobs || !d->earlier)
        return sw_fail_nomem(diag);
    sw_assignment *assignment = &s->assignments[d->position];
    assignment->campaign = s->campaign;
    assignment->campaign.device = d->hardware.device;
    assignment->campaign.context = d;
    assignment->campaign.progress = d->position ? NULL : show_progress; /* they keep about one pace */
    plan_jobs(s, d, seconds, assignment);
    announce(d, assignment);
    return SW_OK;
}

/* Takes `first`. A card that cannot be opened fails the run, but those before it still run. */
static sw_status open_devices(run_state *s, sw_hardware *first, size_t wanted, sw_diag *diag)
{
    sw_backend backend = first->device->info.backend;
    s->devices[s->device_count++] = (device_run){ .run = s, .hardware = *first };
    *first = (sw_hardware){ 0 };
    for (; s->device_count < wanted; s->device_count++) {
        device_run *d = &s->devices[s->device_count];
        *d = (device_run){ .run = s, .position = s->device_count };
        if (sw_hardware_open(backend, (unsigned)d->position, s->campaign.jit, &d->hardware, diag) != SW_OK)
            return SW_ERR_SYSTEM;
    }
    return SW_OK;
}

static void close_devices(run_state *s)
{
    for (size_t i = 0; i < s->device_count; i++) {
        device_run *d = &s->devices[i];
        for (size_t index = 0; d->earlier && index < s->suite.count; index++)
            json_decref(d->earlier[index]);
        free(d->earlier);
        free(d->jobs);
        sw_hardware_close(&d->hardware);
    }
    free(s->devices);
    free(s->assignments);
}

static sw_status run_on_devices(run_state *s, sw_hardware *first, sw_diag *diag)
{
    size_t wanted =
        strcmp(sw_args_text(s->args, "device", ""), "all") == 0 ? first->device->info.device_count : 1;
    s->devices = calloc(wanted + 1, sizeof *s->devices);
    s->assignments = calloc(wanted + 1, sizeof *s->assignments);
    if (!s->devices || !s->assignments)
        return sw_fail_nomem(diag);
    sw_diag why = { 0 };
    sw_status opened = open_devices(s, first, wanted, &why);
    for (size_t i = 0; i < s->device_count; i++)
        SW_TRY(assign_device(s, &s->devices[i], s->seconds / (double)wanted, diag));
    s->progress = sw_progress_line_start(s->assignments[0].campaign.seconds);
    sw_status status = sw_assignments_run(s->assignments, s->device_count, diag);
    sw_progress_line_clear(&s->progress);
    SW_TRY(status);
    s->has_finished = !sw_campaign_is_stopped(&s->campaign);
    *diag = why;
    return opened;
}

/* A worker process ends with the thread that started it, and a card that faulted has a worker of a thread
 * that is gone. So every card but the first is opened afresh. */
static sw_status assign_soak(run_state *s, device_run *d, double seconds, sw_diag *diag)
{
    sw_assignment *assignment = &s->assignments[d->position];
    sw_backend backend = d->hardware.device->info.backend;
    if (d->position) {
        sw_hardware_close(&d->hardware);
        if (sw_hardware_open(backend, (unsigned)d->position, s->campaign.jit, &d->hardware, diag) != SW_OK)
            return SW_ERR_SYSTEM;
    }
    double earlier_tests = sw_field_number(json_object_get(s->output.results, "soak"), "tests");
    const uint64_t sources[] = { s->campaign.seed, s->shard, d->position,
                                 (uint64_t)fmin(earlier_tests, 1e18) };
    assignment->soak = (sw_soak){ .make = sw_soak_test };
    for (size_t i = 0; i < SW_COUNT(sources); i++)
        assignment->soak.seed = sw_random_mix(assignment->soak.seed + 1) ^ sources[i];
    assignment->campaign.device = d->hardware.device;
    assignment->campaign.deadline = sw_clock_seconds() + seconds;
    return SW_OK;
}

static sw_status soak_devices(run_state *s, sw_diag *diag)
{
    double left = s->soak_seconds - sw_field_number(json_object_get(s->output.results, "soak"), "seconds");
    if (left <= 0 || sw_campaign_is_stopped(&s->campaign))
        return SW_OK;
    for (size_t i = 0; i < s->device_count; i++)
        SW_TRY(assign_soak(s, &s->devices[i], left, diag));
    SW_TRY(sw_run_output_note_soak(&s->output, diag));
    fprintf(stderr, "Soaking with random tests for %.0f s. Ctrl-C ends that early, with complete results.\n",
            left);
    SW_TRY(sw_assignments_run(s->assignments, s->device_count, diag));
    return sw_run_output_note_soak(&s->output, diag);
}

/* --expect rests on the model, so it holds whether or not there is a device. */
static sw_status check_expectation(run_state *s, const sw_device *device, sw_diag *diag)
{
    const sw_device_info *info = device ? &device->info : NULL;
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

static sw_status run_selection(run_state *s, sw_hardware *first, sw_diag *diag)
{
    json_t *results = s->output.results;
    sw_diag other = { 0 };
    sw_status status = read_options(s, diag);
    if (sw_results_add_input(results, s->args, &s->suite, &other) != SW_OK)
        return sw_fail_nomem(diag);
    SW_TRY(status);
    sw_status found = sw_hardware_choose(s->args, first, &other);
    sw_backend backend = first->device ? first->device->info.backend : SW_CPU;
    sw_backend_find(sw_args_text(s->args, "backend", "auto"), &backend);
    const char *usual_via =
        sw_suite_default_via(backend == SW_CUDA ? sw_args_text(s->args, "suite", NULL) : NULL);
    s->campaign.via = sw_lowering_named(sw_args_text(s->args, "via", usual_via));
    SW_TRY(sw_record_add(
        results, SW_JSON_FILE,
        json_pack("{sI s[] so}", "seed", (json_int_t)s->campaign.seed, "devices", "run", describe_run(s)),
        diag));
    if (is_conformance(s))
        SW_TRY(add_requirements(results, diag));
    SW_TRY(sw_hardware_model(s->args, backend, &s->campaign.model, diag));
    if (sw_args_has(s->args, "expect") && found != SW_ERR_INPUT)
        SW_TRY(check_expectation(s, first->device, diag));
    *diag = other;
    if (found != SW_OK || !first->device)
        return found;
    s->campaign.stop = sw_catch_interruption();
    SW_TRY(resume(s, diag));
    SW_TRY(run_on_devices(s, first, diag));
    return soak_devices(s, diag);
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
    char message[120];
    snprintf(message, sizeof message, "%zu held%s, fewer than %zu", judgement.held,
             judgement.held_second ? " against a weakened control" : "", (size_t)s->min_held);
    if (!s->output.store) /* else the summary says it */
        fprintf(sw_args_stream(s->args), "--min-held: %s\n", message);
    return sw_results_add_problem(s->output.results, SW_PROBLEM_MIN_HELD, "--min-held", message, diag);
}

static sw_status run_and_record(run_state *s, sw_diag *diag)
{
    sw_diag cause = { 0 };
    SW_TRY(sw_run_output_open(&s->output, diag));
    sw_hardware first = { 0 };
    sw_status status = run_selection(s, &first, &cause);
    sw_hardware_close(&first);
    if (status != SW_OK) {
        sw_diag_print(&cause, stderr);
        SW_TRY(sw_results_add_failure(s->output.results, status, &cause, diag));
    }
    bool finished = status == SW_OK && s->has_finished;
    SW_TRY(check_demands(s, finished || status == SW_ERR_UNSUPPORTED, diag));
    SW_TRY(sw_run_output_finish(&s->output, finished, diag));
    if (sw_campaign_is_stopped(&s->campaign) && !finished)
        fputs("Interrupted. The same command with --resume goes on from here.\n", stderr);
    return SW_OK;
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    run_state s = { .args = args, .output.args = args };
    s.campaign = (sw_campaign){ .specialises = SW_SPECIALISE_REPEATED, .finish = finish_test };
    int status = sw_exit_for(run_and_record(&s, &diag), &diag);
    if (s.output.results)
        status = sw_exit_first(status, sw_exit_for_results(s.output.results));
    sw_run_output_close(&s.output);
    close_devices(&s);
    sw_suite_close(&s.suite);
    return status;
}

static const sw_option options[] = {
    SW_OPTION_BACKEND,
    { "device", "N|all", "which device, from 0; all uses every one at once" },
    { "model", "ptx|cxx|sc", "the model to judge by (default ptx; cxx on hip, and via libcu++ or hip)" },
    { "suite", SW_SUITE_CHOICES, "a built-in suite (default core)" },
    { "filter", "GLOB", "only the tests whose names match" },
    { "shard", "I/N", "only every N-th test, from test I; I counts from 0" },
    { "seconds", "S", "device time for the whole run (default 2 to 60, by its size; 100 for conformance)" },
    { "soak", "DURATION", "then run fresh random tests for that long, such as 30m or 8h" },
    { "confidence", "P", "stop a test once it has held with this confidence, or is well seen" },
    { "seed", "N", "seed of the search for stress settings (default: a new one)" },
    { "fresh", NULL, "ignore the settings that earlier runs learnt" },
    { "via", SW_VIA_CHOICES,
      "what the tests' operations are written with (default primitives; ptx for conformance on cuda)" },
    SW_OPTION_TOOLKIT,
    SW_OPTION_JIT,
    { "self-check", NULL, "check the harness itself in every launch; slow" },
    { "json", "FILE|-", "write the results here; with no --out, make no plots" },
    { "out", "DIR", "folder for results.json and plots (default scopewise-results)" },
    { "no-plots", NULL, "make no plots" },
    { "junit", "FILE", "also write JUnit XML" },
    { "resume", NULL, "keep what the results file has finished, and run the rest" },
    { "require-gpu", NULL, "fail, with exit 3, if there is no GPU" },
    { "min-held", "N", "fail, with exit 3, if fewer than N tests held against a weakened control" },
    { "known", "FILE", "known violations, which are reported and fail nothing: see 'diff --help'" },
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
