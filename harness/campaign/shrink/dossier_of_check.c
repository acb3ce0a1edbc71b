#include "campaign/shrink/dossier.h"

#include "base/flatten.h"
#include "campaign/reproducer.h"
#include "reports/results/files.h"
#include "reports/results/results.h"
#include "reports/text/escape.h"

#include <string.h>

void sw_dossier_put_check(sw_text *report, const json_t *check)
{
    size_t i;
    json_t *item;
    sw_text_put(report, "## What the audit found in ");
    sw_escape(report, SW_AS_MARKDOWN, sw_field_text(check, "name"));
    sw_text_put(report, ", at the level ");
    sw_escape(report, SW_AS_MARKDOWN, sw_field_text(check, "level"));
    sw_text_put(report, "\n\n");
    json_array_foreach(json_object_get(check, "findings"), i, item) {
        sw_text_put(report, "- ");
        sw_escape(report, SW_AS_MARKDOWN, sw_field_text(item, "text"));
        sw_text_put(report, *sw_field_text(item, "rule") ? ". Rule: " : "");
        sw_escape(report, SW_AS_MARKDOWN, sw_field_text(item, "rule"));
        sw_text_put(report, "\n");
    }
    sw_text_put(report, "\nThe source:\n\n");
    sw_dossier_put_block(report, sw_field_text(check, "statements"));
    sw_text_put(report, "The instructions that stand for it:\n\n");
    sw_text code = { 0 };
    json_array_foreach(json_object_get(check, "code"), i, item)
        sw_text_format(&code, "%s\n", json_is_string(item) ? json_string_value(item) : "");
    sw_dossier_put_block(report, code.size ? code.data : "(none)");
    sw_text_close(&code);
}

typedef struct {
    const json_t *audit, *check;
    const char *folder, *arch;
    sw_blame blame;
    sw_text text;
} check_writer;

/* Comments and blank lines are half of it. */
static sw_status write_ptx(check_writer *w, sw_diag *diag)
{
    for (const char *line = sw_field_text(w->check, "probe"); *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n"), blanks = strspn(line, " \t");
        if (blanks < length && strncmp(line + blanks, "//", 2) != 0)
            sw_text_format(&w->text, "%.*s\n", (int)length, line);
        line += length;
    }
    return sw_text_save(&w->text, w->folder, "repro.ptx", diag);
}

/* Each is a macro that the headers define unless it is defined already. */
static void turn_off_workarounds(const char *headers, sw_text *out)
{
    static const char test[] = "#ifndef ", ending[] = "_WORKAROUND\n";
    for (const char *at = headers; (at = strstr(at, test)) != NULL;) {
        size_t length = strcspn(at += strlen(test), "\n") + 1;
        if (length > strlen(ending) && strncmp(at + length - strlen(ending), ending, strlen(ending)) == 0)
            sw_text_format(out, "#define %.*s 0\n", (int)length - 1, at);
    }
}

/* Here the library is part of what is at fault, so its headers go along, in a file of their own. */
static sw_status write_source(check_writer *w, sw_diag *diag)
{
    const sw_probe probe = { .source = sw_field_text(w->check, "statements") }, *const list[] = { &probe };
    sw_lowering via = sw_lowering_named(sw_field_text(w->audit, "via"));
    sw_text whole = { 0 }, headers = { 0 }, library = { 0 };
    sw_probes_source(list, 1, via, &whole);
    const char *kernel = strstr(sw_text_string(&whole), "\n\n");
    sw_text_append(&headers, whole.data, kernel ? (size_t)(kernel + 1 - whole.data) : 0);
    sw_source_flatten(sw_text_string(&headers), &library);
    if (json_is_false(json_object_get(w->audit, "workarounds")))
        turn_off_workarounds(sw_text_string(&library), &w->text);
    library.failed |= !kernel || headers.failed;
    sw_status status = sw_text_save(&library, w->folder, "library.h", diag);
    sw_text_format(&w->text, "#include \"library.h\"%s", kernel ? kernel : "");
    sw_text_close(&library);
    sw_text_close(&whole);
    sw_text_close(&headers);
    return status == SW_OK ? sw_text_save(&w->text, w->folder, "repro.cu", diag) : status;
}

static sw_status write_script(check_writer *w, sw_diag *diag)
{
    sw_text_put(&w->text, "#!/bin/sh\n# Writes the compiled code to listing.txt. Nothing runs, so no GPU is "
                          "needed.\nset -e\ncd \"$(dirname \"$0\")\"\n");
    sw_script_find_toolkit(w->blame == SW_BLAME_COMPILER ? SW_HIP : SW_CUDA, &w->text);
    if (w->blame == SW_BLAME_ASSEMBLER)
        sw_text_format(&w->text,
                       "nvcc -cubin -arch=%s -o repro.cubin repro.ptx\n"
                       "nvdisasm -c repro.cubin >listing.txt || echo 'No listing: it needs nvdisasm.'\n",
                       w->arch);
    else if (w->blame == SW_BLAME_PTX)
        sw_text_format(&w->text, "nvcc -w -ptx -arch=%s -o listing.txt repro.cu\n", w->arch);
    else
        sw_text_format(&w->text,
                       "hipcc -x hip -O3 -S --cuda-device-only --offload-arch=%s%s -o listing.txt repro.cu\n",
                       w->arch, strcmp(sw_field_text(w->check, "level"), "cu") == 0 ? " -mcumode" : "");
    return sw_text_save(&w->text, w->folder, "build.sh", diag);
}

static sw_status write_report(check_writer *w, const char *file, sw_diag *diag)
{
    sw_text_put(&w->text, "# Compiled code that is weaker than its source: ");
    sw_escape(&w->text, SW_AS_MARKDOWN, sw_field_text(w->check, "name"));
    sw_text_format(
        &w->text,
        "\n\n**At fault: %s.** This comes from reading the code. Nothing was run.\n\n| | |\n|---|---|\n",
        sw_blame_name(w->blame));
    sw_dossier_put_fact(&w->text, "arch", w->arch);
    sw_dossier_put_fact(&w->text, "compiler", sw_field_text(w->audit, "compiler"));
    sw_dossier_put_fact(&w->text, "written with", sw_field_text(w->audit, "via"));
    sw_text_put(&w->text, "\n");
    sw_dossier_put_check(&w->text, w->check);
    sw_text_format(&w->text,
                   "## To reproduce it\n\n`%s` is one kernel. The accesses around that source are there so "
                   "that it has something to order.\n\n"
                   "    sh build.sh && cat listing.txt\n",
                   file);
    return sw_text_save(&w->text, w->folder, "report.md", diag);
}

static sw_status write_all(check_writer *w, FILE *log, sw_diag *diag)
{
    bool has_ptx = *sw_field_text(w->check, "probe");
    const char *file = w->blame == SW_BLAME_ASSEMBLER ? "repro.ptx" : "repro.cu";
    if (!*sw_field_text(w->check, "statements") || (w->blame == SW_BLAME_ASSEMBLER && !has_ptx))
        return sw_fail(diag, SW_ERR_INPUT,
                       "this audit has no source for the check: run it again with this release");
    if (!sw_isas_of(w->arch) || w->arch[strspn(w->arch, "abcdefghijklmnopqrstuvwxyz0123456789_:+-")])
        return sw_fail(diag, SW_ERR_INPUT, "the audit's \"arch\" is no known target: '%.80s'", w->arch);
    SW_TRY(sw_dossier_begin(w->folder, w->blame, json_pack("{sO sO}", "audit", w->audit, "check", w->check),
                            NULL, diag));
    if (has_ptx)
        SW_TRY(write_ptx(w, diag));
    if (w->blame != SW_BLAME_ASSEMBLER)
        SW_TRY(write_source(w, diag));
    SW_TRY(write_script(w, diag));
    SW_TRY(write_report(w, file, diag));
    sw_printf_plain(log, "At fault: %s.\nReproducer: %s/%s\nReport: %s/report.md\n", sw_blame_name(w->blame),
                    w->folder, file, w->folder);
    return SW_OK;
}

sw_status sw_dossier_of_check(const json_t *audit, const json_t *check, const char *folder, FILE *log,
                              sw_diag *diag)
{
    check_writer w = {
        audit, check, folder, sw_field_text(audit, "arch"), sw_blame_of_level(sw_field_text(check, "level")),
        { 0 }
    };
    sw_status status = write_all(&w, log, diag);
    sw_text_close(&w.text);
    return status;
}
