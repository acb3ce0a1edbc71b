#include "reports/text/junit.h"

#include "reports/results/judgement.h"
#include "reports/text/describe.h"
#include "reports/text/escape.h"

#include <string.h>

static const char *const elements[SW_VERDICT_COUNT + 1] = {
    [SW_VERDICT_VIOLATION] = "failure", [SW_VERDICT_ERROR] = "error",
    [SW_VERDICT_SKIPPED] = "skipped",   [SW_VERDICT_UNEXERCISED] = "skipped",
    [SW_VERDICT_UNDEFINED] = "skipped", [SW_VERDICT_COUNT] = "skipped",
};

/* NULL for a pass. JUnit has no expected failure, and a known one is usually written as skipped. */
static const char *element_of_test(const json_t *test)
{
    return sw_test_is_known(test) ? "skipped" : elements[sw_results_verdict(test)];
}

static const char *element_of_problem(const json_t *problem)
{
    sw_problem kind = sw_problem_kind(problem);
    return kind == SW_PROBLEM_EXPECT ? "failure" : kind == SW_PROBLEM_UNSUPPORTED ? "skipped" : "error";
}

static void put_attribute(sw_text *out, const char *name, const char *value)
{
    sw_text_format(out, " %s=\"", name);
    sw_escape(out, SW_AS_XML, value);
    sw_text_put(out, "\"");
}

static void put_counts(sw_text *out, const json_t *tests, const json_t *problems)
{
    static const char *const counted[] = { "failure", "error", "skipped" };
    size_t counts[SW_COUNT(counted)] = { 0 }, i;
    json_t *item;
    double seconds = 0;
    json_array_foreach(tests, i, item) {
        const char *element = element_of_test(item);
        for (size_t kind = 0; element && kind < SW_COUNT(counted); kind++)
            counts[kind] += strcmp(element, counted[kind]) == 0;
        seconds += sw_field_number(item, "seconds");
    }
    json_array_foreach(problems, i, item)
        for (size_t kind = 0; kind < SW_COUNT(counted); kind++)
            counts[kind] += strcmp(element_of_problem(item), counted[kind]) == 0;
    sw_text_format(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
                   json_array_size(tests) + json_array_size(problems), counts[0], counts[1], counts[2],
                   seconds);
}

/* Ant's schema has no time zone. */
static void put_timestamp(sw_text *out, const json_t *results)
{
    const char *date = sw_field_text(results, "date");
    json_t *bare = json_stringn(date, strcspn(date, "Z"));
    if (bare && *date)
        put_attribute(out, "timestamp", json_string_value(bare));
    json_decref(bare);
}

static void put_case(sw_text *out, const json_t *test, size_t devices, sw_text *scratch)
{
    const char *element = element_of_test(test), *family = sw_field_text(test, "family");
    sw_text_clear(scratch);
    sw_text_format(scratch, "scopewise%s%s", *family ? "." : "", family);
    if (devices > 1) /* CI servers fold cases with one class and name together */
        sw_text_format(scratch, ".device%.0f", sw_field_number(test, "device"));
    sw_text_put(out, "    <testcase");
    put_attribute(out, "classname", sw_text_string(scratch));
    put_attribute(out, "name", sw_field_text(test, "name"));
    sw_text_format(out, " time=\"%.3f\">\n      <%s", sw_field_number(test, "seconds"),
                   element ? element : "system-out");

    sw_text_clear(scratch);
    sw_text_format(scratch, "%s: ", sw_test_verdict_word(test));
    sw_describe_evidence(test, scratch);
    sw_describe_notes(test, "\n", scratch);
    if (element)
        put_attribute(out, "message", sw_text_string(scratch));
    sw_text_put(out, ">");
    if (!element)
        sw_escape(out, SW_AS_XML, sw_text_string(scratch));
    else if (sw_test_failed(test))
        sw_escape(out, SW_AS_XML, sw_field_text(test, "source"));
    sw_text_format(out, "</%s>\n    </testcase>\n", element ? element : "system-out");
}

static void put_suite(sw_text *out, const json_t *results, size_t index, const json_t *tests,
                      sw_text *scratch)
{
    const json_t *devices = json_object_get(results, "devices"), *device = json_array_get(devices, index);
    sw_text_clear(scratch);
    if (device)
        sw_describe_device(device, scratch);
    sw_text_put(out, "  <testsuite");
    put_attribute(out, "name", device ? sw_text_string(scratch) : "model check");
    if (*sw_field_text(device, "host"))
        put_attribute(out, "hostname", sw_field_text(device, "host"));
    put_timestamp(out, results);
    put_counts(out, tests, NULL);
    for (size_t i = 0; i < json_array_size(tests); i++)
        put_case(out, json_array_get(tests, i), json_array_size(devices), scratch);
    sw_text_put(out, "  </testsuite>\n");
}

/* The file's problems, and what else its judgement finds that no test's case shows. */
static json_t *list_problems(const json_t *results, sw_text *out)
{
    sw_judgement judgement = sw_results_judge(results);
    json_t *problems = sw_results_problems(results);
    const char *name = "run is complete", *message = NULL;
    if (judgement.cut_short || judgement.absent) {
        message = judgement.cut_short ? "the run is incomplete" : "the results lack some of the run's tests";
    } else if (judgement.outcome == SW_OUTCOME_NOTHING_RAN && !judgement.problems[SW_PROBLEM_UNAVAILABLE]) {
        name = "something ran";
        message = "nothing ran, and a skip is not a pass";
    }
    out->failed |=
        !problems || (message && json_array_append_new(
                                     problems, json_pack("{ss ss}", "name", name, "message", message)) != 0);
    return problems;
}

static void put_problems(sw_text *out, const json_t *results, const json_t *problems)
{
    sw_text_put(out, "  <testsuite name=\"run\"");
    put_timestamp(out, results);
    put_counts(out, NULL, problems);
    size_t i;
    json_t *problem;
    json_array_foreach(problems, i, problem) {
        const char *kind = sw_field_text(problem, "kind"), *name = sw_field_text(problem, "name");
        sw_text_format(out, "    <testcase classname=\"scopewise%s", *kind ? "." : "");
        sw_escape(out, SW_AS_XML, kind);
        sw_text_put(out, "\"");
        put_attribute(out, "name", *name ? name : kind);
        sw_text_format(out, ">\n      <%s", element_of_problem(problem));
        put_attribute(out, "message", sw_field_text(problem, "message"));
        sw_text_put(out, "/>\n    </testcase>\n");
    }
    sw_text_put(out, "  </testsuite>\n");
}

void sw_junit_format(const json_t *results, sw_text *out)
{
    const json_t *tests = json_object_get(results, "tests");
    json_t *suites = json_array(), *problems = list_problems(results, out), *item;
    sw_text scratch = { 0 };
    size_t i;
    for (i = 0; i == 0 || i < sw_field_size(results, "devices"); i++)
        out->failed |= json_array_append_new(suites, json_array()) != 0;
    json_array_foreach(tests, i, item)
        out->failed |=
            json_array_append(json_array_get(suites, (size_t)sw_field_number(item, "device")), item) != 0;

    sw_text_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"scopewise\"");
    put_counts(out, tests, problems);
    json_array_foreach(suites, i, item)
        put_suite(out, results, i, item, &scratch);
    if (json_array_size(problems))
        put_problems(out, results, problems);
    sw_text_put(out, "</testsuites>\n");
    json_decref(problems);
    out->failed |= scratch.failed;
    sw_text_close(&scratch);
    json_decref(suites);
}
