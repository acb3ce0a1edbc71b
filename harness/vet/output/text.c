/* Findings as a compiler prints its errors, so that editors can follow them. */
#include "vet/vet.h"

#include "vet/launch/kernels.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_EXCERPT = 160, MOST_LISTED = 40 };

static void put_location(const sw_vet_source *source, sw_line at, const char *severity, sw_text *out)
{
    sw_text_format(out, "%s:%u: %s: ", source->files[at.file].path, at.line, severity);
}

static void put_excerpt(const sw_vet_source *source, sw_line at, uint32_t usual_file, sw_text *out)
{
    int length;
    const char *line = sw_source_line(source, at, &length);
    int indent = (int)strspn(line, " \t");
    if (at.file != usual_file)
        sw_text_format(out, "  %s:\n", source->files[at.file].path);
    if (length > indent)
        sw_text_format(out, "%5u | %.*s\n", at.line,
                       length - indent < LONGEST_EXCERPT ? length - indent : LONGEST_EXCERPT, line + indent);
}

static void put_finding(const sw_vet_source *source, const sw_vet_finding *finding, sw_text *out)
{
    const sw_origin *origins = finding->origins;
    put_location(source, origins->outer, sw_finding_fails(finding) ? "error" : "note", out);
    if (finding->fault.kind != SW_FAULT_SAME_VALUE)
        sw_text_format(out, "%s%s: ", finding->is_waived ? "waived " : "", sw_finding_kind(finding));
    sw_text_format(out, "%s\n", finding->summary);
    for (uint32_t i = 0; sw_finding_fails(finding) && i < 2 * finding->fault.party_count; i++) {
        sw_line line = i % 2 ? origins[i / 2].inner : origins[i / 2].outer;
        bool is_new = true;
        for (uint32_t j = 0; j < i; j++)
            is_new &= !sw_line_equals(line, j % 2 ? origins[j / 2].inner : origins[j / 2].outer);
        if (is_new)
            put_excerpt(source, line, origins->outer.file, out);
    }
    if (finding->reason.text) {
        put_location(source, finding->reason.at, "note", out);
        sw_text_format(out, "%s\n", finding->reason.text);
    }
    for (uint32_t i = 0; i < finding->fix_count; i++) {
        put_location(source, finding->fix[i].at, "note", out);
        sw_text_format(out, "fix: %s\n", finding->fix[i].text);
        put_excerpt(source, finding->fix[i].at, finding->fix[i].at.file, out);
    }
}

static void put_unreached(const sw_vetted_launch *vetted, sw_text *out)
{
    const sw_line *lines = vetted->unreached;
    for (uint32_t i = 0, listed = 0; i < vetted->unreached_count; i++) {
        bool is_last = i + 1 == vetted->unreached_count || lines[i + 1].file != lines[i].file;
        if (!listed) {
            put_location(vetted->launch.source, lines[i], "note", out);
            sw_text_format(out, "no schedule reached the accesses or waits at line%s ", is_last ? "" : "s");
        }
        if (listed++ < MOST_LISTED)
            sw_text_format(out, "%s%u", listed > 1 ? ", " : "", lines[i].line);
        if (is_last && listed > MOST_LISTED)
            sw_text_format(out, " and %u more", listed - MOST_LISTED);
        sw_text_put(out, is_last ? "\n" : "");
        listed = is_last ? 0 : listed;
    }
}

static void put_summary(const sw_vetted_launch *vetted, sw_text *out)
{
    const sw_exploration *exploration = &vetted->exploration;
    uint32_t failures = 0, waived = 0;
    for (uint32_t i = 0; i < exploration->finding_count; i++) {
        failures += sw_finding_fails(&exploration->findings[i]);
        waived += exploration->findings[i].is_waived;
    }
    sw_text_format(
        out, "%s: ", sw_plain_name(vetted->launch.source->arena, vetted->launch.setup.code->kernel->name));
    if (failures)
        sw_text_format(out, "%u finding%s%s", failures, failures == 1 ? "" : "s",
                       exploration->has_more ? ", and more past the limit," : "");
    else
        sw_text_put(out, exploration->status != SW_OK ? "no verdict; nothing was found"
                         : waived                     ? "no other race"
                                                      : "no race");
    sw_text_format(out, " in %u schedule%s (%" PRIu64 " instructions", exploration->schedules,
                   exploration->schedules == 1 ? "" : "s", exploration->instructions);
    if (waived)
        sw_text_format(out, "; %u waived", waived);
    sw_text_put(out, exploration->status == SW_OK ? ")\n" : "; the next did not finish)\n");
}

void sw_vet_print(const sw_vet_report *report, sw_text *out)
{
    for (const sw_vetted_launch *vetted = report->launches; vetted < report->launches + report->launch_count;
         vetted++) {
        for (uint32_t i = 0; i < vetted->exploration.finding_count; i++)
            put_finding(report->source, &vetted->exploration.findings[i], out);
        put_unreached(vetted, out);
        for (const char *const *assumption = vetted->assumptions; *assumption; assumption++)
            sw_text_format(out, "assumed: %s\n", *assumption);
        put_summary(vetted, out);
    }
}
