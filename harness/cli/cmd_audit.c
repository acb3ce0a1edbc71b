#include "audit/audit.h"
#include "cli/results_output.h"
#include "cli/toolkit_option.h"
#include "reports/results/results.h"
#include "suite/suite.h"

#include <string.h>

enum { SHOWN_FAULTS = 20, SHOWN_OTHERS = 5 };

static sw_status choose_levels(const sw_args *args, sw_audit_target *target, sw_diag *diag)
{
    const char *level = sw_args_text(args, "level", NULL);
    unsigned all = sw_isas_of(target->arch);
    if (!all)
        return sw_fail(diag, SW_ERR_INPUT,
                       "there are no rules for '%.100s'. --arch takes sm_70 or later, gfx90a, gfx942, "
                       "gfx950, gfx10xx, gfx11xx or gfx120x",
                       target->arch);
    if ((target->backend == SW_CUDA) != (all == SW_ISA_NVIDIA))
        return sw_fail(diag, SW_ERR_INPUT, "%s is not a target of the %s back end", target->arch,
                       sw_backend_name(target->backend));
    for (unsigned isa = 1; isa <= all; isa *= 2)
        if (all & isa && (!level || strcmp(level, sw_isa_level((sw_isa)isa)) == 0))
            target->isas |= isa;
    if (!target->isas)
        return sw_fail(diag, SW_ERR_INPUT, "%s has no level %s", target->arch, level);
    if (target->wave && !(all & SW_ISA_WGP) && target->wave != (target->backend == SW_CUDA ? 32U : 64U))
        return sw_fail(diag, SW_ERR_INPUT, "%s has no waves of %u lanes", target->arch, target->wave);
    return SW_OK;
}

static sw_status read_target(const sw_args *args, sw_audit_target *target, sw_diag *diag)
{
    const char *wave = sw_args_text(args, "wave", "");
    *target = (sw_audit_target){ .arch = sw_args_text(args, "arch", NULL),
                                 .via = sw_lowering_named(sw_args_text(
                                     args, "via", sw_suite_default_via(sw_args_text(args, "suite", NULL)))),
                                 .compiler = sw_args_text(args, "compiler", NULL),
                                 .wave = !*wave                    ? 0
                                         : strcmp(wave, "64") == 0 ? 64
                                                                   : 32,
                                 .no_workarounds = sw_args_has(args, "no-workarounds") };
    if (*wave && strcmp(wave, "32") != 0 && strcmp(wave, "64") != 0)
        return sw_fail(diag, SW_ERR_INPUT, "--wave takes 32 or 64, not '%.100s'", wave);
    SW_TRY(sw_args_toolkit_folder(args, diag));
    if (target->compiler && *sw_toolkit_chosen())
        return sw_fail(diag, SW_ERR_INPUT,
                       "--toolkit: %.800s would not be used, since --compiler names the compiler",
                       sw_toolkit_chosen());
    if (!target->arch)
        return sw_fail(diag, SW_ERR_INPUT, "audit needs --arch, such as sm_90 or gfx942");
    target->backend = strncmp(target->arch, "gfx", 3) == 0 ? SW_HIP : SW_CUDA;
    sw_backend_find(sw_args_text(args, "backend", ""), &target->backend);
    return choose_levels(args, target, diag);
}

static sw_status make_probes(const sw_args *args, sw_suite *suite, sw_probes *probes, sw_diag *diag)
{
    sw_selection selection = { args->operands, args->operand_count, sw_args_text(args, "suite", NULL),
                               sw_args_text(args, "filter", NULL) };
    if (selection.path_count || selection.suite) {
        SW_TRY(sw_suite_open(suite, &selection, stderr, diag));
        for (size_t i = 0; i < suite->count; i++)
            sw_probes_of_test(probes, suite->entries[i].test);
        return suite->count ? SW_OK : sw_fail(diag, SW_ERR_INPUT, "there is no test to audit");
    }
    probes->filter = selection.filter;
    if (probes->via == SW_THROUGH_PRIMITIVES)
        sw_probes_of_primitives(probes, sw_args_has(args, "exhaustive"));
    else
        sw_probes_of_language(probes);
    if (probes->count || probes->failed)
        return SW_OK;
    if (selection.filter)
        return sw_fail(diag, SW_ERR_INPUT, "nothing to audit matches '%.200s'", selection.filter);
    return sw_fail(diag, SW_ERR_UNSUPPORTED, "--via %s can express nothing on %s",
                   sw_lowering_name(probes->via), probes->arch);
}

static void print_check(const json_t *check, bool with_code, FILE *stream)
{
    sw_text text = { 0 };
    size_t i;
    const json_t *item;
    sw_text_format(&text, "%-10s  %-4s  %s\n", sw_field_text(check, "verdict"), sw_field_text(check, "level"),
                   sw_field_text(check, "name"));
    json_array_foreach(json_object_get(check, "findings"), i, item) {
        sw_text_format(&text, "    %s\n", sw_field_text(item, "text"));
        if (*sw_field_text(item, "rule") && i == 0)
            sw_text_format(&text, "      (%s)\n", sw_field_text(item, "rule"));
    }
    const json_t *code = with_code ? json_object_get(check, "code") : NULL;
    json_array_foreach(code, i, item)
        sw_text_format(&text, "%s%s%s", i ? "; " : "    code: ", json_string_value(item),
                       i + 1 == json_array_size(code) ? "\n" : "");
    sw_print_plain(sw_text_string(&text), stream);
    sw_text_close(&text);
}

/* Prints some of the checks with that verdict, and returns how many there are. */
static size_t print_checks(const json_t *document, sw_audit_verdict verdict, bool all, FILE *stream)
{
    static const size_t shown[SW_AUDIT_VERDICTS] = { 0, SHOWN_OTHERS, SHOWN_OTHERS, SHOWN_OTHERS,
                                                     SHOWN_FAULTS };
    size_t i, count = 0;
    const json_t *check;
    json_array_foreach(json_object_get(document, "checks"), i, check)
        if (strcmp(sw_field_text(check, "verdict"), sw_audit_verdict_name(verdict)) == 0 &&
            (count++ < shown[verdict] || all))
            print_check(check, all || verdict == SW_AUDIT_TOO_WEAK, stream);
    if (!all && shown[verdict] && count > shown[verdict])
        fprintf(stream, "%-10s  and %zu more: see --verbose\n", sw_audit_verdict_name(verdict),
                count - shown[verdict]);
    return count;
}

static void print_hidden_faults(const json_t *audit, FILE *stream)
{
    size_t i;
    const json_t *fault;
    json_array_foreach(json_object_get(audit, "hidden_faults"), i, fault)
        fprintf(stream, "%s  %s (%s)\n",
                i ? ""
                  : "\nThis does not clear the compiler. Workarounds in primitives/ hide these known faults, "
                    "which\n--no-workarounds shows if it has them:\n",
                sw_field_text(fault, "fault"), sw_field_text(fault, "workaround"));
}

static int summarise(const json_t *document, bool all, FILE *stream)
{
    const json_t *audit = json_object_get(document, "audit"), *level;
    size_t i, counts[SW_AUDIT_VERDICTS];
    fprintf(stream, "%s, compiled by %s, via %s\n", sw_field_text(audit, "arch"),
            sw_field_text(audit, "compiler"), sw_field_text(audit, "via"));
    json_array_foreach(json_object_get(audit, "levels"), i, level)
        fprintf(stream, "  %-4s rules: %s\n", sw_field_text(level, "level"), sw_field_text(level, "rules"));
    fputc('\n', stream);
    for (sw_audit_verdict verdict = 0; verdict < SW_AUDIT_VERDICTS; verdict++)
        counts[verdict] = print_checks(document, verdict, all, stream);
    fprintf(stream, "\n%zu as asked, %zu stronger than asked, %zu too weak, %zu unreadable, %zu skipped\n",
            counts[SW_AUDIT_AS_ASKED], counts[SW_AUDIT_STRONGER], counts[SW_AUDIT_TOO_WEAK],
            counts[SW_AUDIT_UNREADABLE], counts[SW_AUDIT_SKIPPED]);
    print_hidden_faults(audit, stream);
    if (counts[SW_AUDIT_TOO_WEAK])
        return SW_EXIT_VIOLATION;
    if (counts[SW_AUDIT_UNREADABLE])
        return SW_EXIT_ERROR;
    return counts[SW_AUDIT_AS_ASKED] + counts[SW_AUDIT_STRONGER] ? SW_EXIT_OK : SW_EXIT_SKIP;
}

/* As the results of a run list them. */
static sw_status add_bad_files(json_t *document, const sw_args *args, const sw_suite *suite, sw_diag *diag)
{
    json_t *results = sw_results_new();
    sw_status status = results ? sw_results_add_input(results, args, suite, diag) : sw_fail_nomem(diag);
    json_t *problems = json_object_get(results, "problems");
    if (status == SW_OK && problems && json_object_set(document, "problems", problems) != 0)
        status = sw_fail_nomem(diag);
    json_decref(results);
    return status;
}

static sw_status audit(const sw_args *args, sw_suite *suite, sw_arena *arena, json_t **document,
                       sw_diag *diag)
{
    sw_audit_target target;
    SW_TRY(read_target(args, &target, diag));
    sw_probes probes = { .arena = arena, .backend = target.backend, .arch = target.arch, .via = target.via };
    SW_TRY(make_probes(args, suite, &probes, diag));
    SW_TRY(sw_audit_run(&target, &probes, document, diag));
    return add_bad_files(*document, args, suite, diag);
}

static int run(const sw_args *args)
{
    sw_suite suite = { 0 };
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    json_t *document = NULL;
    int status = sw_exit_for(audit(args, &suite, &arena, &document, &diag), &diag);
    if (document && status == SW_EXIT_OK)
        status = summarise(document, sw_args_has(args, "verbose"), sw_args_stream(args));
    if (document && sw_args_has(args, "json"))
        status = sw_exit_first(
            status, sw_exit_for(sw_output_json(sw_args_text(args, "json", "-"), document, &diag), &diag));
    status = sw_exit_first(status, suite.bad_files ? SW_EXIT_USAGE : SW_EXIT_OK);
    json_decref(document);
    sw_arena_close(&arena);
    sw_suite_close(&suite);
    return status;
}

static const sw_option options[] = {
    { "backend", "cuda|hip", "whose compiler (default: that of --arch)" },
    { "arch", "ARCH", "the target, such as sm_90 or gfx1100; needed" },
    { "compiler", "PATH", "an nvcc or clang to audit (default NVRTC or hipRTC, if installed)" },
    SW_OPTION_TOOLKIT,
    { "level", "ptx|sass|wgp|cu", "only this level, or mode (default: all that the target has)" },
    { "wave", "N", "32 or 64 lanes a wave, where the target has both (default 32)" },
    { "via", SW_VIA_CHOICES,
      "what the operations are written with (default primitives; ptx for the conformance suite)" },
    { "no-workarounds", NULL, "turn off what primitives/ does about compilers' known faults" },
    { "suite", SW_SUITE_CHOICES, "audit a built-in suite" },
    { "filter", "GLOB", "only the tests, or with no test the calls, whose names match" },
    { "exhaustive", NULL, "with no test: every atomic in every combination of order, scope and placement" },
    { "verbose", NULL, "list every check, with its code" },
    { "json", "FILE|-", "write every check here" },
    { NULL, NULL, NULL },
};

const sw_command sw_command_audit = {
    .name = "audit",
    .operands = "[FILE|DIR...]",
    .max_operands = SIZE_MAX,
    .summary = "Check that a compiler's code is as strong as its source asks; needs no GPU",
    .details =
        "With no path, it audits every atomic, fence and primitive of primitives/. The exit status is the\n"
        "first that applies: 1 too weak; 3 code that could not be compiled or read; 2 bad input; 77 no\n"
        "toolchain, or nothing to audit; else 0.",
    .options = options,
    .run = run,
};
