#include "campaign/entry.h"
#include "cli/model_input.h"
#include "cli/results_output.h"
#include "model/answer_json.h"
#include "reports/results/fields.h"
#include "syntax/print.h"

enum { STATES_SHOWN = 64 };

typedef struct {
    const sw_model *model;
    sw_forward_progress progress;
    FILE *stream;
    json_t *results;
    bool writes_json; /* else the results keep only the latest name, which is enough for the judgement */
    bool in_full;     /* list each test's states */
    size_t checked, allowed, forbidden, undecided, hangs, undefined, hazards, unasked, skipped;
} checker;

static const char *answer_word(const sw_allowed *allowed)
{
    if (allowed->target_unknown)
        return "undecided";
    return allowed->target_allowed ? "allowed" : "forbidden";
}

static void add_note(sw_text *out, const char *label, const char *note)
{
    if (note)
        sw_text_format(out, "  %s: %s\n", label, note);
}

static void describe_states(const sw_test *test, const sw_allowed *allowed, sw_text *out)
{
    size_t hidden = 0;
    for (size_t i = 0; test->state_width && i < allowed->state_count; i++) {
        const sw_value *state = allowed->states + i * (size_t)test->state_width;
        if (i >= STATES_SHOWN) {
            hidden++;
            continue;
        }
        sw_text_put(out, "    ");
        sw_state_print(test, state, out);
        sw_text_put(out, sw_state_is_target(test, state) ? "  <- target\n" : "\n");
    }
    if (hidden)
        sw_text_format(out, "    and %zu more; --json lists them all\n", hidden);
}

static void describe(const checker *c, const sw_test *test, const sw_allowed *allowed, sw_text *out)
{
    static const char *const quantifiers[] = { "exists", "~exists", "forall" };
    bool asks = sw_test_has_question(test);
    sw_text_format(out, "%s: %s%s under %s (", test->name, asks ? "target " : "no question",
                   asks ? answer_word(allowed) : "", sw_model_name(c->model));
    if (asks && !allowed->target_unknown)
        sw_text_format(out, "%s %s, ", quantifiers[test->quantifier],
                       allowed->holds ? "holds" : "does not hold");
    sw_text_format(out, "%s%zu state%s%s)\n", allowed->incomplete ? "at least " : "", allowed->state_count,
                   allowed->state_count == 1 ? "" : "s", allowed->racy ? ", racy" : "");
    if (c->in_full)
        describe_states(test, allowed, out);
    bool never = allowed->hang && !allowed->can_end && !allowed->incomplete;
    if (never && allowed->separate) {
        add_note(out, "never terminates", allowed->separate);
        add_note(out, "hang", allowed->hang);
    } else {
        add_note(out, never ? "never terminates" : "may not terminate", allowed->hang);
        add_note(out, "not synchronised", allowed->separate);
    }
    add_note(out, "undefined", allowed->undefined);
    add_note(out, "incomplete", allowed->incomplete);
    add_note(out, "warning", asks ? NULL : "the test asks no question, so only termination was checked");
    sw_notes_print(allowed->hazards, "  hazard", out);
    sw_notes_print(allowed->assumptions, "  assumed", out);
}

static void count(checker *c, const sw_test *test, const sw_allowed *allowed)
{
    bool asks = sw_test_has_question(test);
    c->unasked += !asks;
    c->hazards += allowed->hazards != NULL;
    c->checked++;
    c->allowed += allowed->target_allowed;
    c->undecided += allowed->target_unknown;
    c->forbidden += asks && !allowed->target_allowed && !allowed->target_unknown;
    c->hangs += allowed->hang != NULL;
    c->undefined += allowed->undefined != NULL;
}

static sw_status check_test(checker *c, const sw_test *test, sw_arena *arena, sw_text *text, sw_diag *diag)
{
    sw_allowed allowed;
    SW_TRY(sw_model_check(arena, c->model, test, (sw_machine){ .progress = c->progress }, &allowed, diag));
    count(c, test, &allowed);
    describe(c, test, &allowed, text);

    json_t *entry = c->writes_json ? sw_answer_test_json(test, c->model, &allowed)
                                   : json_pack("{ss}", "name", test->name);
    json_t *tests = json_object_get(c->results, "tests");
    if (!c->writes_json)
        json_array_clear(tests);
    if (json_array_append_new(tests, entry) != 0)
        return sw_fail_nomem(diag);
    SW_TRY(sw_entry_add_warnings(entry, test, text, diag));
    SW_TRY(sw_text_status(text, diag));
    sw_print_plain(sw_text_string(text), c->stream);
    return sw_results_add_expectation(c->results, test, &allowed, diag);
}

/* A test that cannot be checked is reported, and the rest still are. */
static sw_status check_entry(checker *c, const sw_suite_entry *entry, sw_diag *diag)
{
    sw_arena arena = { 0 };
    sw_text text = { 0 };
    sw_diag cause = { 0 };
    sw_status status = check_test(c, entry->test, &arena, &text, &cause);
    if (status != SW_OK) {
        sw_diag_set(&cause, "%.200s was not checked: %.800s", entry->test->name, cause.message);
        sw_diag_file(&cause, entry->origin);
        sw_diag_print(&cause, stderr);
        bool is_skip = status == SW_ERR_UNSUPPORTED;
        c->skipped += is_skip;
        status = is_skip ? sw_results_add_problem(c->results, SW_PROBLEM_UNSUPPORTED, entry->origin,
                                                  cause.message, diag)
                         : sw_results_add_failure(c->results, status, &cause, diag);
    }
    sw_text_close(&text);
    sw_arena_close(&arena);
    return status;
}

static void summarise(const checker *c, size_t total)
{
    const struct {
        size_t count;
        const char *label;
    } extras[] = { { c->undecided, "undecided" },      { c->hangs, "may not terminate" },
                   { c->undefined, "undefined" },      { c->hazards, "with a hazard" },
                   { c->unasked, "with no question" }, { total - c->checked, "not checked" } };
    fprintf(c->stream, "\n%zu tests under %s: target allowed in %zu, forbidden in %zu", total,
            sw_model_name(c->model), c->allowed, c->forbidden);
    for (size_t i = 0; i < SW_COUNT(extras); i++)
        if (extras[i].count)
            fprintf(c->stream, "; %zu %s", extras[i].count, extras[i].label);
    fputc('\n', c->stream);
}

static sw_status check_suite(checker *c, const sw_suite *suite, sw_diag *diag)
{
    c->in_full = suite->count == 1;
    for (size_t i = 0; i < suite->count; i++)
        SW_TRY(check_entry(c, &suite->entries[i], diag));
    if (suite->count + suite->bad_files > 1)
        summarise(c, suite->count + suite->bad_files);
    const char *expect = sw_field_text(c->results, "expect");
    size_t unmet = *expect ? sw_results_judge(c->results).problems[SW_PROBLEM_EXPECT] : 0;
    if (unmet)
        fprintf(c->stream, "--expect %s: %zu of %zu not shown to be %s\n", expect, unmet, c->checked, expect);
    /* A gate does not pass what it could not look at. */
    if (*expect && c->skipped && c->checked)
        return sw_results_add_problem(c->results, SW_PROBLEM_BAD_INPUT, "--expect",
                                      "not every test could be checked", diag);
    return SW_OK;
}

static sw_status check_all(checker *c, const sw_args *args, sw_suite *suite, sw_diag *diag)
{
    sw_diag cause = { 0 };
    if (!c->results)
        return sw_fail_nomem(diag);
    sw_status status = sw_open_model_and_tests(args, &c->model, suite, &cause);
    SW_TRY(sw_results_add_input(c->results, args, suite, diag));
    c->progress = sw_args_progress(args);
    SW_TRY(sw_record_add(
        c->results, SW_JSON_FILE,
        json_pack("{so ss*}", "date", sw_json_now(), "progress", sw_args_text(args, "progress", NULL)),
        diag));
    if (status != SW_OK)
        sw_diag_print(&cause, stderr);
    SW_TRY(status == SW_OK ? check_suite(c, suite, diag)
                           : sw_results_add_failure(c->results, status, &cause, diag));
    if (sw_field_size(c->results, "problems"))
        SW_TRY(sw_results_conclude(c->results, true, diag));
    return sw_args_has(args, "json")
               ? sw_output_results(sw_args_text(args, "json", NULL), c->results, NULL, diag)
               : SW_OK;
}

static int run(const sw_args *args)
{
    sw_diag diag = { 0 };
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* under --json - it carries a line a test */
    checker c = { .stream = sw_args_stream(args), .results = sw_results_new() };
    c.writes_json = sw_args_has(args, "json");
    sw_suite suite = { 0 };
    int status = sw_exit_for(check_all(&c, args, &suite, &diag), &diag);
    status = sw_exit_first(status, sw_exit_for_results(c.results));
    json_decref(c.results);
    sw_suite_close(&suite);
    return status;
}

static const sw_option options[] = {
    { "model", "ptx|cxx|sc", "the memory model (default ptx)" },
    { "suite", SW_SUITE_CHOICES, "check a built-in suite" },
    { "filter", "GLOB", "only the tests whose names match" },
    { "json", "FILE|-", "write the results as JSON" },
    { "expect", "safe|race-free",
      "exit 1 unless each test is shown to end, forbid its target and have no hazard; or also no data race" },
    SW_PROGRESS_OPTION,
    { NULL, NULL, NULL },
};

const sw_command sw_command_check = {
    .name = "check",
    .operands = "FILE|DIR...",
    .max_operands = SIZE_MAX,
    .summary = "Compute what a memory model allows, with no device",
    .details = "The target is the states that satisfy an exists or ~exists, or falsify a forall. A single\n"
               "test is shown with its allowed states. Without --expect, any answer exits 0.",
    .options = options,
    .run = run,
};
