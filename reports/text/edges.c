#include "reports/text/edges.h"

#include "reports/text/describe.h"

#include <math.h>
#include <string.h>

/* PTX ISA 8.9.4, "griddepcontrol", and the driver's reference for each call. */
static const struct {
    const char *edge, *guarantee;
} guarantees[] = {
    { "stream order",
      "a task ends before the next in its stream starts, and follows what the host did before the call" },
    { "legacy stream", "it waits for the blocking streams, and they for it" },
    { "event.wait", "the stream waits for all that came before the event's last record" },
    { "event.sync", "the host waits for all that came before the event's last record" },
    { "event.query", "a query that succeeds orders what a wait would" },
    { "stream.sync", "the host waits for the stream's tasks" },
    { "stream.query", "a query that succeeds orders what a wait would" },
    { "device.sync", "the host waits for every task" },
    { "stream.wait",
      "the stream sees what came before the write of the value; the ISA does not list this edge" },
    { "griddepcontrol.wait", "the thread sees all that the kernel before its own did" },
    { "griddepcontrol.launch_dependents",
      "only what a fence released before it is visible to the next kernel" },
};

static const char *guarantee_of(const char *edge)
{
    for (size_t i = 0; i < SW_COUNT(guarantees); i++)
        if (strcmp(guarantees[i].edge, edge) == 0)
            return guarantees[i].guarantee;
    return "";
}

static void describe_verdicts(const json_t *tests, sw_text *out)
{
    sw_tally tally = sw_tally_tests(tests);
    for (unsigned style = 0; style < SW_STYLES; style++)
        if (tally.by_style[style])
            sw_text_format(out, "%s%zu %s", out->size ? ", " : "", tally.by_style[style],
                           sw_styles[style].label);
}

/* The counts include the whole search for settings, so the best settings give more. */
static void describe_controls(const json_t *tests, sw_text *out)
{
    double least = 1, most = 0;
    size_t i;
    json_t *test;
    json_array_foreach(tests, i, test) {
        const json_t *control = json_object_get(test, "control");
        if (sw_test_grade(test) != SW_GRADE_FIRST || !(sw_field_number(control, "targets") > 0))
            continue;
        double share = sw_field_number(control, "targets") / fmax(sw_field_number(control, "instances"), 1);
        least = fmin(least, share);
        most = fmax(most, share);
    }
    if (most > least)
        sw_text_format(out, "%.2g%% to ", 100 * least);
    if (most > 0)
        sw_text_format(out, "%.3g%% of instances went wrong", 100 * most);
    else
        sw_text_put(out, "nothing was seen, which is not safe");
}

static void describe_variants(const json_t *tests, sw_text *out)
{
    json_t *named = json_object(), *test, *name;
    size_t i, j;
    json_array_foreach(tests, i, test)
        json_array_foreach(json_object_get(test, "variants"), j, name)
            if (!json_object_get(named, json_string_value(name)) &&
                json_object_set(named, json_string_value(name), name) == 0)
                sw_text_format(out, "%s%s", out->size ? ", " : "", json_string_value(name));
    json_decref(named);
}

static json_t *make_row(const char *edge, const json_t *tests)
{
    static void (*const describe[])(const json_t *, sw_text *) = { describe_verdicts, describe_controls,
                                                                   describe_variants };
    json_t *row = json_pack("[ss]", edge, guarantee_of(edge));
    sw_text cell = { 0 };
    for (size_t i = 0; i < SW_COUNT(describe); i++) {
        sw_text_clear(&cell);
        describe[i](tests, &cell);
        cell.failed |= json_array_append_new(row, json_string(sw_text_string(&cell))) != 0;
    }
    if (cell.failed) {
        json_decref(row);
        row = NULL;
    }
    sw_text_close(&cell);
    return row;
}

json_t *sw_edge_table(const json_t *results)
{
    json_t *groups = json_object(), *rows = json_array(), *item;
    const char *edge;
    size_t i;
    int failed = !groups;
    json_array_foreach(json_object_get(results, "tests"), i, item)
        if (*sw_field_text(item, "edge") && !json_is_true(json_object_get(item, "target_allowed")))
            failed |= !sw_group_add(groups, sw_field_text(item, "edge"), item);
    if (json_object_size(groups))
        failed |= json_array_append_new(
            rows, json_pack("[sssss]", "edge", "guarantees", "tests", "without it", "ran as"));
    json_object_foreach(groups, edge, item)
        failed |= json_array_append_new(rows, make_row(edge, item));
    json_decref(groups);
    if (failed)
        json_decref(rows);
    return failed ? NULL : rows;
}
