/* The report as JSON, and as SARIF 2.1.0. docs/reference/vet.md lists the fields. */
#include "vet/vet.h"

#include "base/encoding.h"
#include "base/version.h"
#include "vet/launch/kernels.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Paths and names come from the user's file, and may be any bytes. */
static json_t *string_of(const char *bytes)
{
    sw_text text = { 0 };
    sw_diag ignored;
    json_t *string = sw_text_decode(bytes, strlen(bytes), &text, &ignored) == SW_OK
                         ? json_string(sw_text_string(&text))
                         : NULL;
    sw_text_close(&text);
    return string;
}

static json_t *take_string(sw_text *text)
{
    json_t *string = text->failed ? NULL : string_of(sw_text_string(text));
    sw_text_close(text);
    return string;
}

/* NULL, from then on, if memory has run out. */
static void append(json_t **array, json_t *item)
{
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

static json_t *message_of(const sw_vet_finding *finding)
{
    sw_text text = { 0 };
    sw_text_format(&text, "%s%s%s", finding->summary, finding->reason.text ? ": " : "",
                   finding->reason.text ? finding->reason.text : "");
    return take_string(&text);
}

static json_t *fix_of(const sw_vet_finding *finding)
{
    sw_text text = { 0 };
    for (uint32_t i = 0; i < finding->fix_count; i++)
        sw_text_format(&text, "%sline %u: %s", i ? "; " : "", finding->fix[i].at.line, finding->fix[i].text);
    return take_string(&text);
}

/* In order, and each once. */
static json_t *lines_of(const sw_vet_finding *finding)
{
    json_t *lines = json_array();
    for (uint32_t last = 0;;) {
        uint32_t next = UINT32_MAX;
        for (uint32_t i = 0; i < finding->fault.party_count; i++) {
            uint32_t line = finding->origins[i].outer.line;
            next = line > last && line < next ? line : next;
        }
        if (next == UINT32_MAX)
            return lines;
        append(&lines, json_integer(last = next));
    }
}

static json_t *finding_json(const sw_vetted_launch *vetted, const sw_vet_finding *finding)
{
    const sw_vet_source *source = vetted->launch.source;
    json_t *locations = json_array();
    for (const sw_origin *origin = finding->origins; origin < finding->origins + finding->fault.party_count;
         origin++)
        append(&locations,
               json_pack("{so sI sI sI}", "file", string_of(source->files[origin->outer.file].path), "line",
                         (json_int_t)origin->outer.line, "column", (json_int_t)origin->outer.column,
                         "inlined_from", (json_int_t)origin->inner.line));
    return json_pack("{ss so so so ss so so sI}", "kind", sw_finding_kind(finding), "lines",
                     lines_of(finding), "message", message_of(finding), "fix", fix_of(finding), "litmus",
                     finding->litmus ? finding->litmus : "", "kernel",
                     string_of(sw_demangled(source->arena, vetted->launch.setup.code->kernel->name)),
                     "locations", locations, "schedule", (json_int_t)finding->schedule);
}

static json_t *why_incomplete(const sw_vet_report *report)
{
    sw_text text = { 0 };
    if (report->why.line)
        sw_text_format(&text, "%s:%u: ", report->why.file, report->why.line);
    sw_text_put(&text, report->why.message);
    return take_string(&text);
}

json_t *sw_vet_json(const sw_vet_report *report)
{
    json_t *findings = json_array(), *notes = json_array(), *waived = json_array(), *unreached = json_array(),
           *assumptions = json_array();
    uint64_t schedules = 0, instructions = 0, peak = 0;
    for (const sw_vetted_launch *vetted = report->launches; vetted < report->launches + report->launch_count;
         vetted++) {
        const sw_exploration *exploration = &vetted->exploration;
        for (const sw_vet_finding *finding = exploration->findings;
             finding < exploration->findings + exploration->finding_count; finding++)
            append(sw_finding_fails(finding) ? &findings
                   : finding->is_waived      ? &waived
                                             : &notes,
                   finding_json(vetted, finding));
        for (uint32_t i = 0; i < vetted->unreached_count; i++)
            append(&unreached, json_integer(vetted->unreached[i].line));
        for (const char *const *assumption = vetted->assumptions; *assumption; assumption++)
            append(&assumptions, json_string(*assumption));
        schedules += exploration->schedules;
        instructions += exploration->instructions;
        peak = exploration->peak_bytes > peak ? exploration->peak_bytes : peak;
    }
    return json_pack("{so sI sI so so so so so sI sI ss}", "findings", findings, "schedules",
                     (json_int_t)schedules, "instructions", (json_int_t)instructions, "unreached", unreached,
                     "notes", notes, "waived", waived, "assumptions", assumptions, "incomplete",
                     report->is_incomplete ? why_incomplete(report) : json_null(), "peak_bytes",
                     (json_int_t)peak, "seed", (json_int_t)report->seed, "version", sw_version);
}

static json_t *uri_of(const char *path)
{
    sw_text uri = { 0 };
    sw_text_put(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        sw_text_format(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    return take_string(&uri);
}

static json_t *sarif_location(const sw_vet_source *source, sw_line at, const char *message)
{
    return json_pack("{s{s{so} s{sI}} s{so}}", "physicalLocation", "artifactLocation", "uri",
                     uri_of(source->files[at.file].path), "region", "startLine",
                     (json_int_t)(at.line ? at.line : 1), "message", "text", string_of(message));
}

static json_t *sarif_result(const sw_vet_source *source, const sw_vet_finding *finding)
{
    json_t *related = json_array();
    sw_text text = { 0 };
    for (uint32_t i = 1; i < finding->fault.party_count; i++)
        if (i == 1 || !sw_line_equals(finding->origins[i].outer, finding->origins[i - 1].outer))
            append(&related, sarif_location(source, finding->origins[i].outer,
                                            finding->fault.kind == SW_FAULT_HANG ? "another wait"
                                                                                 : "the other access"));
    sw_text_format(&text, "%s%s%s", finding->summary, finding->reason.text ? ": " : "",
                   finding->reason.text ? finding->reason.text : "");
    for (uint32_t i = 0; i < finding->fix_count; i++) {
        append(&related, sarif_location(source, finding->fix[i].at, finding->fix[i].text));
        sw_text_format(&text, "%sline %u: %s", i ? "; " : ". Fix: ", finding->fix[i].at.line,
                       finding->fix[i].text);
    }
    return json_pack("{ss ss s{so} s[o] so so}", "ruleId", sw_finding_kind(finding), "level",
                     finding->fault.kind == SW_FAULT_SAME_VALUE ? "note" : "error", "message", "text",
                     take_string(&text), "locations",
                     sarif_location(source, finding->origins[0].outer, sw_finding_kind(finding)),
                     "relatedLocations", related, "suppressions",
                     finding->is_waived ? json_pack("[{ss}]", "kind", "inSource") : json_array());
}

json_t *sw_vet_sarif(const sw_vet_report *report)
{
    static const char *const rules[][2] = {
        { "race", "Two conflicting accesses that the PTX memory model does not order" },
        { "hang", "Threads that wait for ever" },
        { "undefined", "An access or a barrier for which PTX promises nothing" },
        { "note", "Unordered writes of the same value" },
    };
    json_t *results = json_array(), *described = json_array(), *notifications = json_array();
    for (size_t i = 0; i < SW_COUNT(rules); i++)
        append(&described,
               json_pack("{ss s{ss}}", "id", rules[i][0], "shortDescription", "text", rules[i][1]));
    for (const sw_vetted_launch *vetted = report->launches; vetted < report->launches + report->launch_count;
         vetted++)
        for (uint32_t i = 0; i < vetted->exploration.finding_count; i++)
            append(&results, sarif_result(report->source, &vetted->exploration.findings[i]));
    if (report->is_incomplete)
        append(&notifications,
               json_pack("{ss s{so}}", "level", "error", "message", "text", why_incomplete(report)));
    return json_pack("{ss ss s[{s{s{ss ss so}} s[{sb so}] so}]}", "$schema",
                     "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0", "runs", "tool",
                     "driver", "name", "scopewise vet", "version", sw_version, "rules", described,
                     "invocations", "executionSuccessful", !report->is_incomplete,
                     "toolExecutionNotifications", notifications, "results", results);
}
