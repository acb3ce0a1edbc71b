#include "reports/text/junit.h"

#include "reports/text/describe.h"
#include "reports/text/escape.h"

static const char *const elements[SW_VERDICT_COUNT + 1] = {
    [SW_VERDICT_VIOLATION] = "failure", [SW_VERDICT_ERROR] = "error",
    [SW_VERDICT_SKIPPED] = "skipped",   [SW_VERDICT_UNEXERCISED] = "skipped",
    [SW_VERDICT_UNDEFINED] = "skipped", [SW_VERDICT_COUNT] = "skipped",
};

static void put_attribute(sw_text *out, const char *name, const char *value)
{
    sw_text_format(out, " %s=\"", name);
    sw_escape(out, SW_AS_XML, value);
    sw_text_put(out, "\"");
}

static void put_counts(sw_text *out, const json_t *tests, bool cut_short)
{
    sw_tally tally = sw_tally_tests(tests);
    size_t skipped = tally.of[SW_VERDICT_SKIPPED] + tally.of[SW_VERDICT_UNEXERCISED] +
                     tally.of[SW_VERDICT_UNDEFINED] + tally.of[SW_VERDICT_COUNT];
    sw_text_format(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n",
                   tally.tests + cut_short, tally.of[SW_VERDICT_VIOLATION],
                   tally.of[SW_VERDICT_ERROR] + cut_short, skipped, tally.seconds);
}

static void put_case(sw_text *out, const json_t *test, size_t devices, sw_text *scratch)
{
    sw_verdict verdict = sw_results_verdict(test);
    const char *element = elements[verdict], *family = sw_field_text(test, "family");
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
    sw_text_format(scratch, "%s: ", sw_verdict_name(verdict));
    sw_describe_evidence(test, scratch);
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
    put_counts(out, tests, false);
    for (size_t i = 0; i < json_array_size(tests); i++)
        put_case(out, json_array_get(tests, i), json_array_size(devices), scratch);
    sw_text_put(out, "  </testsuite>\n");
}

void sw_junit_format(const json_t *results, sw_text *out)
{
    const json_t *tests = json_object_get(results, "tests");
    json_t *suites = json_array(), *item;
    sw_text scratch = { 0 };
    size_t i;
    for (i = 0; i == 0 || i < sw_field_size(results, "devices"); i++)
        out->failed |= json_array_append_new(suites, json_array()) != 0;
    json_array_foreach(tests, i, item)
        out->failed |=
            json_array_append(json_array_get(suites, (size_t)sw_field_number(item, "device")), item) != 0;

    sw_text_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"scopewise\"");
    put_counts(out, tests, !sw_results_complete(results));
    json_array_foreach(suites, i, item)
        put_suite(out, results, i, item, &scratch);
    if (!sw_results_complete(results))
        sw_text_put(out,
                    "  <testsuite name=\"run\" tests=\"1\" failures=\"0\" errors=\"1\" skipped=\"0\">\n"
                    "    <testcase classname=\"scopewise\" name=\"run is complete\">\n"
                    "      <error message=\"the run is incomplete\"/>\n    </testcase>\n  </testsuite>\n");
    sw_text_put(out, "</testsuites>\n");
    out->failed |= scratch.failed;
    sw_text_close(&scratch);
    json_decref(suites);
}
