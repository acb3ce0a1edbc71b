#include "reports/compare/diff.h"
#include "reports/results/fields.h"
#include "reports/text/describe.h"
#include "reports/text/escape.h"

#include <string.h>

enum { MAX_LINE = 600, MAX_VALUES = 8 };

static const struct {
    const char *name, *heading;
    sw_diff_outcome outcome;
    size_t listed;
} kinds[SW_CHANGE_KINDS] = {
    [SW_CHANGE_NEW_VIOLATION] = { "new_violations", "NEW VIOLATIONS", SW_DIFF_VIOLATION, 100 },
    [SW_CHANGE_NEW_ERROR] = { "new_errors", "NEWLY IN ERROR", SW_DIFF_BROKEN, 20 },
    [SW_CHANGE_MISSING] = { "missing", "MISSING from the new run", SW_DIFF_BROKEN, 20 },
    [SW_CHANGE_NEW_SKIP] = { "new_skips", "NEWLY SKIPPED", SW_DIFF_BROKEN, 20 },
    [SW_CHANGE_UNTESTED] = { "untested", "NOT TESTED AS ASKED", SW_DIFF_BROKEN, 20 },
    [SW_CHANGE_NO_LONGER_HELD] = { "no_longer_held", "NO LONGER HELD", SW_DIFF_BROKEN, 20 },
    [SW_CHANGE_TIMEOUTS] = { "timeouts", "NEWLY TIMING OUT", SW_DIFF_BROKEN, 20 },
    [SW_CHANGE_COLLAPSED] = { "collapsed", "COLLAPSED EVIDENCE", SW_DIFF_BROKEN, 20 },
    [SW_CHANGE_LOST_COVERAGE] = { "lost_coverage", "Lost coverage", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_HAZARDS] = { "hazards", "Other hazards or assumptions", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_APPEARED] = { "appeared", "Weak states that appeared", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_VANISHED] = { "vanished", "Weak states that vanished", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_RATE] = { "rates", "Changes of rate beyond noise", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_VERDICT] = { "verdicts", "Other changes of verdict", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_STILL_FAILING] = { "still_failing", "Failing in both runs", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_KNOWN] = { "known", "Known failures", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_STALE_KNOWN] = { "stale_known", "Known failures that no longer fail", SW_DIFF_CLEAN, 100 },
    [SW_CHANGE_FIXED] = { "fixed", "No longer failing", SW_DIFF_CLEAN, 20 },
    [SW_CHANGE_GAINED_COVERAGE] = { "gained_coverage", "Gained coverage", SW_DIFF_CLEAN, 5 },
    [SW_CHANGE_ADDED] = { "added", "Only in the new run", SW_DIFF_CLEAN, 5 },
    [SW_CHANGE_NOISE] = { "noise", "Within noise: rare states and controls that came or went", SW_DIFF_CLEAN,
                          5 },
};

const char *sw_change_name(sw_change change)
{
    return kinds[change].name;
}

void sw_change_add(json_t *list, const char *name, const char *hash, sw_text *detail)
{
    json_t *change =
        json_pack("{s:s, s:s, s:s}", "name", name, "hash", hash, "detail", sw_text_string(detail));
    detail->failed |= json_array_append_new(list, change) != 0;
    sw_text_clear(detail);
}

static const json_t *changes_of(const json_t *diff, unsigned change)
{
    return json_object_get(json_object_get(diff, "changes"), kinds[change].name);
}

static bool is_incomplete(const json_t *diff, const char *key)
{
    return json_is_false(json_object_get(diff, key));
}

sw_diff_outcome sw_diff_judge(const json_t *diff)
{
    for (unsigned change = 0; change < SW_CHANGE_KINDS; change++)
        if (kinds[change].outcome != SW_DIFF_CLEAN && json_array_size(changes_of(diff, change)))
            return kinds[change].outcome;
    return is_incomplete(diff, "old_complete") || is_incomplete(diff, "new_complete") ? SW_DIFF_BROKEN
                                                                                      : SW_DIFF_CLEAN;
}

/* The distinct values of `field` in the file. */
static json_t *distinct_values(const json_t *results, const sw_field *field)
{
    const json_t *holder = results; /* an object, or an array of them */
    for (const sw_field *part = sw_fields; part->key; part++)
        if (part->type == field->record)
            holder = json_object_get(results, part->key);
    json_t *values = json_object();
    sw_text text = { 0 };
    for (size_t i = 0; i < (json_is_array(holder) ? json_array_size(holder) : 1); i++) {
        const json_t *value =
            json_object_get(json_is_array(holder) ? json_array_get(holder, i) : holder, field->key);
        sw_text_clear(&text);
        if (json_is_string(value))
            sw_text_put(&text, json_string_value(value));
        else if (value)
            sw_json_put(&text, value);
        if (text.size)
            json_object_set_new(values, text.data, json_true());
    }
    sw_text_close(&text);
    return values;
}

/* A new string of the keys of `values`; of many, only those that `others` lacks. */
static json_t *join_keys(json_t *values, const json_t *others)
{
    sw_text text = { 0 };
    size_t listed = 0;
    const char *key;
    json_t *unused;
    json_object_foreach(values, key, unused)
        if (listed < MAX_VALUES && (json_object_size(values) <= MAX_VALUES || !json_object_get(others, key)))
            sw_text_format(&text, "%s%s", listed++ ? ", " : "", key);
    if (json_object_size(values) > listed)
        sw_text_format(&text, "%s%zu more", listed ? " and " : "", json_object_size(values) - listed);
    json_t *joined = json_string(json_object_size(values) ? sw_text_string(&text) : "(not recorded)");
    sw_text_close(&text);
    return joined;
}

json_t *sw_diff_setups(const json_t *before, const json_t *after)
{
    json_t *setups = json_array();
    for (const sw_field *field = sw_fields; field->key; field++) {
        if (!(field->flags & SW_IN_DIFF))
            continue;
        json_t *old = distinct_values(before, field), *now = distinct_values(after, field);
        if (!json_equal(old, now))
            json_array_append_new(setups, json_pack("{s:s, s:o, s:o}", "fact", field->label, "old",
                                                    join_keys(old, now), "new", join_keys(now, old)));
        json_decref(old);
        json_decref(now);
    }
    return setups;
}

static void put_field(sw_text *out, const char *before, const json_t *object, const char *key)
{
    sw_text_put(out, before);
    sw_escape_cut(out, SW_AS_LINE, sw_field_text(object, key), MAX_LINE);
}

static void put_changes(sw_text *out, const json_t *changes, unsigned kind, bool all)
{
    size_t count = json_array_size(changes),
           listed = all || count <= kinds[kind].listed ? count : kinds[kind].listed;
    if (!count)
        return;
    sw_text_format(out, "%s (%zu)\n", kinds[kind].heading, count);
    for (size_t i = 0; i < listed; i++) {
        put_field(out, "  ", json_array_get(changes, i), "name");
        put_field(out, ": ", json_array_get(changes, i), "detail");
        sw_text_put(out, "\n");
    }
    if (listed < count)
        sw_text_format(out, "  ... and %zu more (--all lists them)\n", count - listed);
    sw_text_put(out, "\n");
}

static void put_setups(sw_text *out, const json_t *setups)
{
    sw_text_put(out, json_array_size(setups) ? "What differs between the runs\n"
                                             : "The runs have the same machine and settings.\n");
    for (size_t i = 0; i < json_array_size(setups); i++) {
        put_field(out, "  ", json_array_get(setups, i), "fact");
        put_field(out, ": ", json_array_get(setups, i), "old");
        put_field(out, " -> ", json_array_get(setups, i), "new");
        sw_text_put(out, "\n");
    }
    sw_text_put(out, "\n");
}

static size_t count_changes(const json_t *diff, sw_change first, sw_change last)
{
    size_t count = 0;
    for (unsigned change = first; change <= last; change++)
        count += json_array_size(changes_of(diff, change));
    return count;
}

static void put_conclusion(sw_text *out, const json_t *diff)
{
    size_t matched = (size_t)sw_field_number(diff, "matched"),
           lost = json_array_size(changes_of(diff, SW_CHANGE_LOST_COVERAGE));
    size_t violations = json_array_size(changes_of(diff, SW_CHANGE_NEW_VIOLATION)),
           broken = count_changes(diff, SW_CHANGE_NEW_ERROR, SW_CHANGE_NEW_SKIP);
    size_t lasting = json_array_size(changes_of(diff, SW_CHANGE_STILL_FAILING));
    sw_text_format(out,
                   json_is_true(json_object_get(diff, "audits")) ? "%zu check%s matched by name."
                                                                 : "%zu test%s matched by hash.",
                   matched, sw_plural(matched));
    if (sw_field_number(diff, "median_rate_ratio") > 0)
        sw_text_format(out, " Targets come at %.3g times the old rate (median).",
                       sw_field_number(diff, "median_rate_ratio"));
    sw_text_put(out, "\n");
    if (is_incomplete(diff, "old_complete"))
        sw_text_put(out, "INCOMPLETE: the old run did not finish, or lacks tests.\n");
    if (is_incomplete(diff, "new_complete"))
        sw_text_put(out, "INCOMPLETE: the new run did not finish, or lacks tests.\n");
    if (violations)
        sw_text_format(out, "REGRESSION: %zu new violation%s.\n", violations, sw_plural(violations));
    if (broken)
        sw_text_format(out, "REGRESSION: %zu test%s newly missing, skipped or in error.\n", broken,
                       sw_plural(broken));
    if (json_array_size(changes_of(diff, SW_CHANGE_UNTESTED)))
        sw_text_put(out, "INCONCLUSIVE: what was asked for was not tested.\n");
    if (count_changes(diff, SW_CHANGE_NO_LONGER_HELD, SW_CHANGE_COLLAPSED))
        sw_text_put(out, "REGRESSION: the new run shows much less than the old.\n");
    if (sw_diff_judge(diff) != SW_DIFF_CLEAN)
        return;
    sw_text_put(out, "No regression");
    if (lost)
        sw_text_format(out, ", but %zu test%s lost coverage", lost, sw_plural(lost));
    if (lasting)
        sw_text_format(out, "; %zu failed in both runs", lasting);
    sw_text_put(out, ".\n");
}

void sw_diff_format(const json_t *diff, bool all, sw_text *out)
{
    for (unsigned change = 0; change < SW_CHANGE_KINDS; change++)
        put_changes(out, changes_of(diff, change), change, all);
    put_setups(out, json_object_get(diff, "setups"));
    put_conclusion(out, diff);
}
