#include "reports/text/describe.h"

#include "reports/results/judgement.h"

#include <string.h>

const sw_verdict_style sw_styles[SW_STYLES] = {
    [SW_STYLE_VIOLATION] = { SW_VERDICT_VIOLATION, "violation", "✖", "#c4122f", "#ffffff",
                             "the device showed a state that the model forbids" },
    [SW_STYLE_ERROR] = { SW_VERDICT_ERROR, "error", "!", "#24292f", "#ffffff",
                         "the compiler or the device failed" },
    [SW_STYLE_KNOWN] = { SW_VERDICT_VIOLATION, "known", "×", "#f7c9cf", "#8c0b20",
                         "a violation that --known lists: it fails nothing" },
    [SW_STYLE_SEEN] = { SW_VERDICT_SEEN, "seen", "●", "#f0932b", "#4a2500", "target allowed, and observed" },
    [SW_STYLE_DEADLOCK] = { SW_VERDICT_DEADLOCK, "deadlock", "∞", "#8d76b8", "#ffffff",
                            "never ends, as the model predicts" },
    [SW_STYLE_SEPARATE] = { SW_VERDICT_UNEXERCISED, "unexercised", "≠", "#e4d9f2", "#4b3377",
                            "the threads have separate copies: nothing is synchronised" },
    [SW_STYLE_UNDEFINED] = { SW_VERDICT_UNDEFINED, "undefined", "?", "#e9d3cb", "#6b2d1a",
                             "the model promises nothing" },
    [SW_STYLE_UNSEEN] = { SW_VERDICT_UNSEEN, "unseen", "○", "#fde6c4", "#8a4b00",
                          "target allowed, not observed: not safe" },
    [SW_STYLE_HELD] = { SW_VERDICT_HELD, "held", "✓", "#16808c", "#ffffff",
                        "target forbidden; a weaker control showed it, this did not" },
    [SW_STYLE_SECOND_GRADE] = { SW_VERDICT_HELD, "held (2nd)", "◆", "#86c5cc", "#073b40",
                                "target forbidden; only a reordered or split control showed it" },
    [SW_STYLE_UNEXERCISED] = { SW_VERDICT_UNEXERCISED, "unexercised", "–", "#d2eaec", "#0d5961",
                               "target forbidden, but the run shows nothing" },
    [SW_STYLE_SKIPPED] = { SW_VERDICT_SKIPPED, "skipped", "/", "#e6e8eb", "#57606a",
                           "could not run here: not a pass" },
    [SW_STYLE_CHECKED] = { SW_VERDICT_COUNT, "checked", "·", "#e6e8eb", "#57606a",
                           "checked against the model, not run" },
};

const sw_verdict_style *sw_style_of_verdict(sw_verdict verdict)
{
    const sw_verdict_style *style = sw_styles;
    while (style->verdict != verdict || style == &sw_styles[SW_STYLE_SEPARATE])
        style++;
    return style;
}

unsigned sw_style_of(const json_t *test)
{
    sw_verdict verdict = sw_results_verdict(test);
    if (verdict == SW_VERDICT_UNEXERCISED && *sw_field_text(test, "separate"))
        return SW_STYLE_SEPARATE;
    if (verdict == SW_VERDICT_HELD && sw_test_grade(test) == SW_GRADE_SECOND)
        return SW_STYLE_SECOND_GRADE;
    if (verdict == SW_VERDICT_VIOLATION && sw_test_is_known(test))
        return SW_STYLE_KNOWN;
    return (unsigned)(sw_style_of_verdict(verdict) - sw_styles);
}

const json_t *sw_tests_find_style(const json_t *tests, unsigned style)
{
    for (size_t i = 0; i < json_array_size(tests); i++)
        if (sw_style_of(json_array_get(tests, i)) == style)
            return json_array_get(tests, i);
    return NULL;
}

sw_tally sw_tally_tests(const json_t *tests)
{
    sw_tally tally = { .tests = json_array_size(tests) };
    for (size_t i = 0; i < tally.tests; i++) {
        const json_t *test = json_array_get(tests, i);

        tally.by_style[sw_style_of(test)]++;
        tally.with_hazards += sw_field_size(test, "hazards") > 0;
        tally.instances += sw_field_number(test, "instances");
        tally.seconds += sw_field_number(test, "seconds");
    }
    return tally;
}

sw_amount sw_amount_of(double value)
{
    static const char *const units[] = { "", "k", "M", "G", "T", "P" };
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < SW_COUNT(units); unit++)
        value /= 1000;
    sw_amount amount;
    snprintf(amount.text, sizeof amount.text, "%.3g%s", value, units[unit]);
    return amount;
}

const char *sw_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void describe_verdicts(const sw_judgement *j, bool is_audit, sw_text *out)
{
    if (!j->ran) {
        sw_text_put(out, j->checked ? "Model check only: nothing ran" : "Nothing ran");
        return;
    }
    if (j->violations)
        sw_text_format(out, "FAILED: %zu %s%s", j->violations, is_audit ? "too weak" : "violation",
                       is_audit ? "" : sw_plural(j->violations));
    if (j->errors)
        sw_text_format(out, "%s%zu %s%s", j->violations ? " and " : "FAILED: ", j->errors,
                       is_audit ? "unreadable" : "error", is_audit ? "" : sw_plural(j->errors));
    if (!j->violations && !j->errors)
        sw_text_put(out, is_audit ? "Nothing too weak" : j->known ? "No new violation" : "No violation");
    sw_text_format(out, is_audit ? " in %zu check%s" : " in %zu test%s run", j->ran, sw_plural(j->ran));
    if (j->known)
        sw_text_format(out, ", besides %zu known", j->known);
    if (j->violations || j->errors || is_audit)
        return;
    if (j->held)
        sw_text_format(out, "; %zu held against a control", j->held);
    if (j->held_second)
        sw_text_format(out,
                       j->held ? ", and %zu only against a reordered or split one"
                               : "; %zu held, but only against a reordered or split control",
                       j->held_second);
    if (!j->held && !j->held_second && j->unexercised)
        sw_text_put(out, ", but no guarantee was exercised");
}

sw_verdict sw_describe_outcome(const json_t *results, sw_text *out)
{
    sw_judgement j = sw_results_judge(results);
    size_t unmet = j.problems[SW_PROBLEM_EXPECT], refused = j.problems[SW_PROBLEM_BAD_INPUT];
    if (unmet)
        sw_text_format(out, "FAILED --expect: %zu test%s. ", unmet, sw_plural(unmet));
    if (j.problems[SW_PROBLEM_MIN_HELD])
        sw_text_put(out, "FAILED --min-held. ");
    if (refused)
        sw_text_format(out, "FAILED: %zu input%s refused. ", refused, sw_plural(refused));
    if (j.cut_short || j.problems[SW_PROBLEM_FAILED])
        sw_text_put(out, "INCOMPLETE run. ");
    else if (j.absent)
        sw_text_format(out, "INCOMPLETE: the results lack %zu test%s. ", j.absent, sw_plural(j.absent));
    describe_verdicts(&j, sw_results_is_audit(results), out);
    if (j.outcome == SW_OUTCOME_VIOLATION)
        return SW_VERDICT_VIOLATION;
    if (j.outcome < SW_OUTCOME_NOTHING_RAN)
        return SW_VERDICT_ERROR;
    return !j.ran || j.outcome != SW_OUTCOME_PASS ? SW_VERDICT_SKIPPED
           : j.held                               ? SW_VERDICT_HELD
                                                  : SW_VERDICT_UNEXERCISED;
}

void sw_describe_soak(const json_t *results, sw_text *out)
{
    static const char *const counts[] = { "violations", "known", "errors", "skipped" };
    const json_t *soak = json_object_get(results, "soak");
    if (!json_is_object(soak))
        return;
    double seconds = sw_field_number(soak, "seconds");
    sw_text_format(out, "Soak: %.0f random tests and %s instances in %.1f %s", sw_field_number(soak, "tests"),
                   sw_amount_of(sw_field_number(soak, "instances")).text,
                   seconds < 3600 ? seconds : seconds / 3600, seconds < 3600 ? "s" : "h");
    for (size_t i = 0; i < SW_COUNT(counts); i++)
        if (!i || sw_field_number(soak, counts[i]) > 0)
            sw_text_format(out, "%s %s: %.0f", i ? "," : ";", counts[i], sw_field_number(soak, counts[i]));
    sw_text_put(out, ".");
}

void sw_describe_problem(const json_t *problem, sw_text *out)
{
    const char *name = sw_field_text(problem, "name");
    sw_text_format(out, "%s%s%s", name, *name ? ": " : "", sw_field_text(problem, "message"));
}

void sw_describe_notes(const json_t *test, const char *start, sw_text *out)
{
    static const char *const lists[][2] = { { "hazards", "hazard" },
                                            { "assumptions", "assumption" },
                                            { "warnings", "warning" } };
    size_t i, j;
    json_t *note, *line;
    for (size_t list = 0; list < SW_COUNT(lists); list++)
        json_array_foreach(json_object_get(test, lists[list][0]), i, note) {
            sw_text_format(out, "%s%s (%s", start, lists[list][1], sw_field_text(note, "kind"));
            json_array_foreach(json_object_get(note, "lines"), j, line)
                sw_text_format(out, ", %s%.0f",
                               j                                  ? ""
                               : sw_field_size(note, "lines") > 1 ? "lines "
                                                                  : "line ",
                               json_number_value(line));
            sw_text_format(out, "): %s", sw_field_text(note, "message"));
        }
}

void sw_describe_date(const json_t *results, sw_text *out)
{
    if (*sw_field_text(results, "date"))
        sw_text_format(out, ", on %s", sw_field_text(results, "date"));
}

/* " (a, b)" of those fields that are not empty. */
static void put_fields(const json_t *device, const char *const *keys, size_t count, sw_text *out)
{
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        const char *value = sw_field_text(device, keys[i]);
        if (*value)
            sw_text_format(out, "%s%s%s", any ? ", " : " (", strcmp(keys[i], "driver") ? "" : "driver ",
                           value);
        any = any || *value;
    }
    sw_text_put(out, any ? ")" : "");
}

void sw_describe_device(const json_t *device, sw_text *out)
{
    static const char *const keys[] = { "backend", "arch", "driver" };
    sw_text_put(out, *sw_field_text(device, "name") ? sw_field_text(device, "name") : "unnamed device");
    put_fields(device, keys, SW_COUNT(keys), out);
}

void sw_describe_run(const json_t *results, sw_text *out)
{
    const json_t *devices = json_object_get(results, "devices"), *run = json_object_get(results, "run");
    const char *model = sw_field_text(json_array_get(json_object_get(results, "tests"), 0), "model");
    if (json_array_size(devices) == 1)
        sw_describe_device(json_array_get(devices, 0), out);
    else if (json_array_size(devices))
        sw_text_format(out, "%zu devices", json_array_size(devices));
    else
        sw_text_put(out, "no device");
    if (*model)
        sw_text_format(out, ", model %s", model);
    if (*sw_field_text(run, "via") && strcmp(sw_field_text(run, "via"), "primitives") != 0)
        sw_text_format(out, ", via %s", sw_field_text(run, "via"));
    if (json_is_true(json_object_get(run, "jit")))
        sw_text_put(out, ", driver JIT");
    if (sw_field_number(run, "shards") > 1)
        sw_text_format(out, ", shard %.0f/%.0f", sw_field_number(run, "shard"),
                       sw_field_number(run, "shards"));
    if (json_object_get(results, "seed")) {
        sw_text_put(out, ", seed ");
        sw_json_put(out, json_object_get(results, "seed"));
    }
}

void sw_describe_card(const json_t *results, const json_t *test, sw_text *out)
{
    static const char *const keys[] = { "name", "host", "uuid" };
    sw_text_format(out, "device %.0f", sw_field_number(test, "device"));
    put_fields(sw_results_device(results, test), keys, SW_COUNT(keys), out);
}

void sw_describe_state(const json_t *state, sw_text *out)
{
    const char *key, *gap = "";
    json_t *value;
    json_object_foreach((json_t *)state, key, value) {
        sw_text_format(out, "%s%s=", gap, key);
        if (json_is_string(value))
            sw_text_put(out, json_string_value(value));
        else
            sw_json_put(out, value);
        gap = " ";
    }
    sw_text_put(out, *gap ? "" : "(ended)");
}

double sw_test_targets(const json_t *test)
{
    double count = 0;
    size_t i;
    json_t *row;
    json_array_foreach(json_object_get(test, "observed"), i, row)
        if (json_is_true(json_object_get(row, "target")))
            count += sw_field_number(row, "count");
    return count;
}

static bool describe_violation(const json_t *test, sw_text *out)
{
    const json_t *commonest = NULL;
    size_t i, states = 0;
    json_t *row;
    json_array_foreach(json_object_get(test, "observed"), i, row) {
        if (!json_is_false(json_object_get(row, "allowed")) || sw_field_number(row, "count") <= 0)
            continue;
        states++;
        if (sw_field_number(row, "count") > sw_field_number(commonest, "count"))
            commonest = row;
    }
    if (!commonest)
        return false;
    sw_text_put(out, "forbidden state ");
    sw_describe_state(json_object_get(commonest, "state"), out);
    sw_text_format(out, " in %s of %s instances", sw_amount_of(sw_field_number(commonest, "count")).text,
                   sw_amount_of(sw_field_number(test, "instances")).text);
    if (states > 1)
        sw_text_format(out, ", and %zu more such state%s", states - 1, sw_plural(states - 1));
    return true;
}

static void describe_control(const json_t *test, sw_text *out)
{
    const json_t *control = json_object_get(test, "control");
    double confidence = sw_field_number(test, "confidence");
    bool is_second = sw_test_grade(test) == SW_GRADE_SECOND;
    sw_text_format(out, "; its %s%scontrol had %s sightings", is_second ? sw_field_text(control, "kind") : "",
                   is_second ? " " : "", sw_amount_of(sw_field_number(control, "sightings")).text);
    if (confidence > 0.999)
        sw_text_put(out, ", confidence over 99.9%");
    else if (confidence > 0)
        sw_text_format(out, ", confidence %.1f%%", 100 * confidence);
}

static void describe_verdict(const json_t *test, sw_text *out)
{
    sw_verdict verdict = sw_results_verdict(test);
    double instances = sw_field_number(test, "instances"), timeouts = sw_field_number(test, "timeouts");
    if (verdict == SW_VERDICT_VIOLATION && describe_violation(test, out))
        return;
    if (verdict < SW_VERDICT_SEEN || verdict > SW_VERDICT_HELD) {
        const char *reason = sw_field_text(test, "reason");
        sw_text_put(out, *reason ? reason : sw_styles[sw_style_of(test)].meaning);
        return;
    }
    sw_text_format(out, "target in %s of %s instances", sw_amount_of(sw_test_targets(test)).text,
                   sw_amount_of(instances).text);
    if (timeouts > 0)
        sw_text_format(out, " (%s timed out)", sw_amount_of(timeouts).text);
    if (verdict == SW_VERDICT_UNSEEN)
        sw_text_put(out, ", but the model allows it");
    if (verdict == SW_VERDICT_HELD)
        describe_control(test, out);
}

void sw_describe_evidence(const json_t *test, sw_text *out)
{
    if (*sw_field_text(test, "audit_verdict"))
        sw_text_put(out, *sw_field_text(test, "reason") ? sw_field_text(test, "reason")
                                                        : sw_test_verdict_word(test));
    else
        describe_verdict(test, out);
    if (sw_test_is_control(test))
        sw_text_format(out, "; it is a control of %s", sw_field_text(test, "control_of"));
    if (sw_test_is_known(test))
        sw_text_format(out, "; known: %s", sw_field_text(test, "known"));
    size_t i;
    json_t *hazard;
    json_array_foreach(json_object_get(test, "hazards"), i, hazard)
        sw_text_format(out, "%s%s", i ? ", " : "; hazard: ", sw_field_text(hazard, "kind"));
}

void sw_describe_spread(const json_t *results, const json_t *group, sw_verdict verdict, sw_text *out)
{
    enum { MAX_NAMED = 4 };
    if (sw_field_size(results, "devices") < 2)
        return;
    json_t *ran = json_object(), *hit = json_object(), *test;
    size_t i;
    json_array_foreach(group, i, test) {
        char device[32];
        snprintf(device, sizeof device, "%.0f", sw_field_number(test, "device"));
        if (sw_results_verdict(test) == verdict)
            out->failed |= json_object_set(hit, device, test) != 0;
        if (sw_results_verdict(test) != SW_VERDICT_SKIPPED || verdict == SW_VERDICT_SKIPPED)
            out->failed |= json_object_set(ran, device, test) != 0;
    }
    size_t hits = json_object_size(hit), runs = json_object_size(ran), named = 0;
    if (hits == runs && runs > 1) {
        sw_text_format(out, "on all %zu devices", runs);
    } else {
        if (runs > 1)
            sw_text_format(out, "on %zu of %zu devices: ", hits, runs);
        else
            sw_text_put(out, "on the one device that ran it: ");
        for (void *at = json_object_iter(hit); at && named < MAX_NAMED; at = json_object_iter_next(hit, at)) {
            sw_text_put(out, named++ ? ", " : "");
            sw_describe_card(results, json_object_iter_value(at), out);
        }
        sw_text_put(out, hits > named ? ", ..." : "");
    }
    json_decref(ran);
    json_decref(hit);
}

void sw_describe_failure(const json_t *results, const json_t *group, const json_t *test, sw_text *out)
{
    sw_describe_evidence(test, out);
    if (sw_field_size(results, "devices") > 1)
        sw_text_put(out, "; ");
    sw_describe_spread(results, group, sw_results_verdict(test), out);
}
