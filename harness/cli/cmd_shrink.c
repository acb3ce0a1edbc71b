#include "campaign/shrink/dossier.h"
#include "cli/interruption.h"
#include "cli/output_guard.h"
#include "cli/recorded.h"
#include "reports/results/results.h"
#include "syntax/print.h"

#include <math.h>

typedef struct {
    const sw_args *args;
    json_t *results, *entry;
    sw_hardware hardware;
    sw_shrinker shrinker;
} shrink_command;

/* With no such GPU here, the audit can still judge the code that is compiled for it. */
static sw_status choose_device(shrink_command *c, sw_diag *diag)
{
    sw_shrinker *s = &c->shrinker;
    sw_backend backend;
    SW_TRY(sw_recorded_backend(c->args, c->results, c->entry, &backend, diag));
    sw_status status = sw_recorded_open(c->args, backend, s->campaign.jit, &c->hardware, diag);
    s->campaign.device = c->hardware.device;
    if (status == SW_OK)
        s->info = c->hardware.device->info;
    const json_t *device = sw_results_device(c->results, c->entry);
    const char *arch = sw_field_text(device, "arch");
    if (status != SW_ERR_UNSUPPORTED || !sw_arch_sm(arch) || backend != SW_CUDA)
        return status;
    sw_printf_plain(stderr, "note: %s\nNothing will run. The audit of the machine code judges each step.\n",
                    diag->message);
    s->info = (sw_device_info){ .backend = backend,
                                .sms = (uint32_t)fmin(fmax(sw_field_number(device, "sms"), 1), 4096),
                                .lanes = SW_WARP_LANES,
                                .threads_per_sm = 1024,
                                .processors = 1,
                                .clusters = sw_arch_has_clusters(arch),
                                .concurrent_managed = true,
                                .native_host_atomics =
                                    json_is_true(json_object_get(device, "native_host_atomics")) };
    snprintf(s->info.arch, sizeof s->info.arch, "sm_%u", sw_arch_sm(arch));
    return SW_OK;
}

static sw_status shrink_violation(shrink_command *c, const char *folder, sw_diag *diag)
{
    sw_shrinker *s = &c->shrinker;
    const sw_test *test;
    SW_TRY(sw_recorded_lowering(c->args, c->results, &s->campaign, diag));
    SW_TRY(sw_recorded_test(&s->arena, c->entry, &s->campaign, &test, diag));
    SW_TRY(choose_device(c, diag));
    s->campaign.stop = sw_catch_interruption();
    SW_TRY(sw_shrink(s, test, c->entry, diag));

    sw_text text = { 0 };
    sw_test_print(s->smallest.test, &text);
    sw_printf_plain(stdout, "\n%s\nAt fault: %s. %s\n", sw_text_string(&text), sw_blame_name(s->blame),
                    sw_text_string(&s->grounds));
    sw_text_close(&text);
    SW_TRY(sw_dossier_of_violation(s, c->results, c->entry, folder, diag));
    if (sw_campaign_is_stopped(&s->campaign))
        return sw_fail(diag, SW_ERR_SYSTEM, "interrupted: the test may not be the smallest");
    if (!s->showed)
        return sw_fail(diag, s->campaign.device ? SW_ERR_SYSTEM : SW_ERR_UNSUPPORTED,
                       "the test was not made smaller: %s",
                       s->campaign.device ? "the violation did not show again; try more --seconds"
                                          : "that needs the device");
    return SW_OK;
}

static sw_status shrink(shrink_command *c, sw_diag *diag)
{
    const sw_args *args = c->args;
    SW_TRY(sw_args_real(args, "seconds", 0.001, 1e6, &c->shrinker.campaign.seconds, diag));
    SW_TRY(sw_results_read_run(args->operands[0], true, NULL, &c->results, diag));
    SW_TRY(sw_recorded_find(args, c->results, args->operands[1], &c->entry, diag));
    if (sw_results_verdict(c->entry) != SW_VERDICT_VIOLATION)
        return sw_fail(diag, SW_ERR_INPUT,
                       "%.200s is %s, and only a violation or a check that is too weak can be shrunk",
                       args->operands[1], sw_test_verdict_word(c->entry));
    sw_hash name = sw_hash_start();
    char hex[SW_HASH_HEX], usual[64];
    sw_hash_string(&name, sw_field_text(c->entry, "name"));
    sw_hash_hex(name, hex);
    snprintf(usual, sizeof usual, "scopewise-results/shrunk-%.12s", hex);
    const char *folder = sw_args_text(args, "out", usual);
    const char *inner = sw_arena_format(&c->shrinker.arena, "%s/engine", folder);
    SW_TRY(inner ? sw_folder_claim(args, inner, diag) : sw_fail_nomem(diag));
    SW_TRY(sw_folder_claim(args, folder, diag));
    if (!sw_results_is_audit(c->results))
        return shrink_violation(c, folder, diag);
    return sw_dossier_of_check(json_object_get(c->results, "audit"), json_object_get(c->entry, "check"),
                               folder, stdout, diag);
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    shrink_command c = { .args = args, .shrinker = { .campaign.seconds = 1, .log = stdout } };
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    int status = sw_exit_for(shrink(&c, &diag), &diag);
    sw_shrinker_close(&c.shrinker);
    sw_hardware_close(&c.hardware);
    json_decref(c.results);
    return status;
}

static const sw_option options[] = {
    { "out", "DIR", "the folder to write (default: one in scopewise-results)" },
    { "seconds", "S", "device time for each smaller test (default 1)" },
    { "backend", "cuda|hip|cpu", "the back end (default: the recorded one)" },
    { "device", "N", "which device, from 0" },
    SW_OPTION_TOOLKIT,
    { NULL, NULL, NULL },
};

const sw_command sw_command_shrink = {
    .name = "shrink",
    .operands = "RESULTS NAME",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Cut a violation down, say who is at fault, and write a report for the vendor",
    .details =
        "RESULTS is of 'run' or of 'audit'. NAME is a test's name or hash, or a check's name. The report has "
        "a\n"
        "short reproducer that needs no scopewise. Exits 0 once it is written, and 3 if the violation did\n"
        "not show again.",
    .options = options,
    .run = run,
};
