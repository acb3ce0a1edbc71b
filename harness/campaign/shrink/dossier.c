#include "campaign/shrink/dossier.h"

#include "base/file.h"
#include "base/process.h"
#include "base/version.h"
#include "campaign/reproducer.h"
#include "campaign/shrink/short_source.h"
#include "model/explain/explain.h"
#include "reports/results/files.h"
#include "reports/text/describe.h"
#include "reports/text/escape.h"
#include "syntax/print.h"

#include <string.h>

enum { BUILD_SECONDS = 300, RUN_SECONDS = 60 };

sw_status sw_dossier_begin(const char *folder, sw_blame blame, json_t *recorded, json_t *now, sw_diag *diag)
{
    json_t *facts = json_pack("{s{ss ss} ss so so*}", "tool", "version", sw_version, "commit", sw_commit,
                              "at_fault", sw_blame_name(blame), "recorded", recorded, "shrunk", now);
    sw_text text = { 0 };
    sw_json_put(&text, facts);
    sw_text_put(&text, "\n");
    sw_status status = sw_folder_make(folder, diag);
    if (status == SW_OK)
        status = sw_text_save(&text, folder, "facts.json", diag);
    sw_text_close(&text);
    json_decref(facts);
    return status;
}

void sw_dossier_put_block(sw_text *report, const char *text)
{
    for (const char *line = text; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        sw_text_format(report, "    %.*s\n", (int)length, line);
        line += length;
    }
    sw_text_put(report, "\n");
}

void sw_dossier_put_fact(sw_text *report, const char *label, const char *value)
{
    if (!*value)
        return;
    sw_text_format(report, "| %s | ", label);
    sw_escape(report, SW_AS_MARKDOWN, value);
    sw_text_put(report, " |\n");
}

typedef struct {
    sw_shrinker *shrinker;
    const char *folder;
    sw_test_state state; /* of the smallest test */
    sw_text report, text;
} dossier_writer;

static void put_summary(dossier_writer *w, const json_t *results, const json_t *recorded)
{
    static const char *const facts[] = { "name", "arch", "driver", "compiler" };
    const sw_shrinker *s = w->shrinker;
    const json_t *device = sw_results_device(results, recorded);
    sw_text_put(&w->report, "# A state that the memory model forbids: ");
    sw_escape(&w->report, SW_AS_MARKDOWN, sw_field_text(recorded, "name"));
    sw_text_format(&w->report, "\n\n**At fault: %s.** ", sw_blame_name(s->blame));
    sw_escape(&w->report, SW_AS_MARKDOWN, sw_text_string(&s->grounds));
    sw_text_put(&w->report, "\n\n| | |\n|---|---|\n");
    for (size_t i = 0; i < SW_COUNT(facts); i++)
        sw_dossier_put_fact(&w->report, i ? facts[i] : "device", sw_field_text(device, facts[i]));
    sw_dossier_put_fact(&w->report, "model", sw_model_name(s->campaign.model));
    sw_dossier_put_fact(&w->report, "written with",
                        s->info.backend == SW_CPU ? "" : sw_lowering_name(s->campaign.via));
    if (s->settings.variant && s->settings.variant <= SW_VARIANT_COUNT)
        sw_dossier_put_fact(&w->report, "ran as",
                            sw_stream_variant_name((sw_stream_variant)(s->settings.variant - 1)));
    sw_describe_evidence(recorded, &w->text);
    sw_dossier_put_fact(&w->report, "first seen", sw_text_string(&w->text));
    sw_text_clear(&w->text);
    if (s->entry)
        sw_describe_evidence(s->entry, &w->text);
    else
        sw_text_put(&w->text, s->campaign.device ? "it did not show again" : "not run: there was no device");
    sw_dossier_put_fact(&w->report, "the test below", sw_text_string(&w->text));
    sw_text_clear(&w->text);
    sw_dossier_put_fact(&w->report, "compiler now",
                        sw_field_text(json_object_get(s->audit, "audit"), "compiler"));
}

static sw_status put_test(dossier_writer *w, sw_diag *diag)
{
    const sw_shrinker *s = w->shrinker;
    sw_text_format(&w->report,
                   "\n## The test\n\nEach column is a thread. The last line is the forbidden state. %zu "
                   "step%s made it smaller.\n\n",
                   s->steps, sw_plural(s->steps));
    sw_test_print(s->smallest.test, &w->text);
    sw_dossier_put_block(&w->report, sw_text_string(&w->text));
    SW_TRY(sw_text_save(&w->text, w->folder, "test.litmus", diag));
    if (sw_explain(s->campaign.model, s->smallest.test, &w->text, &(sw_diag){ 0 }) == SW_OK) {
        sw_text_put(&w->report, "## Why it is forbidden\n\n");
        sw_dossier_put_block(&w->report, sw_text_string(&w->text));
    }
    sw_text_clear(&w->text);
    size_t i;
    json_t *check;
    json_array_foreach(json_object_get(s->audit, "checks"), i, check)
        if (strcmp(sw_field_text(check, "verdict"), "too-weak") == 0)
            sw_dossier_put_check(&w->report, check);
    return SW_OK;
}

/* Say what the reproducer itself does here. True if it saw the state. */
static bool try_short(dossier_writer *w)
{
    static const char *const build[] = { "sh", "build.sh", NULL }, *const run[] = { "./repro", "3", NULL };
    sw_diag why = { 0 };
    bool is_built = sw_process_run(build, w->folder, BUILD_SECONDS, &w->text, &why) == SW_OK, showed = false;
    sw_text_clear(&w->text);
    if (is_built && w->shrinker->campaign.device) {
        sw_status status = sw_process_run(run, w->folder, RUN_SECONDS, &w->text, &why);
        showed = status != SW_OK && strstr(sw_text_string(&w->text), "showed in") &&
                 !strstr(w->text.data, "showed in 0 ");
        sw_text_put(&w->report, "Here it printed:\n\n");
        sw_dossier_put_block(&w->report, w->text.size ? w->text.data : why.message);
        sw_printf_plain(w->shrinker->log, "It ran: %s", w->text.size ? w->text.data : "it printed nothing\n");
    } else if (is_built) {
        sw_text_put(&w->report, "It was compiled, but has not been run.\n\n");
    } else {
        sw_text_put(&w->report, "It could not be built here:\n\n");
        sw_dossier_put_block(&w->report, why.message);
        sw_printf_plain(w->shrinker->log, "It could not be built here: %s\n", why.message);
    }
    sw_text_clear(&w->text);
    return showed;
}

static void put_script(const dossier_writer *w, sw_text *out)
{
    const sw_shrinker *s = w->shrinker;
    sw_text_put(out, "#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\n");
    if (s->info.backend == SW_CPU) {
        sw_text_put(
            out,
            "${CC:-${SCOPEWISE_CC:-cc}} -std=gnu11 -O2 -fno-strict-aliasing -pthread -o repro repro.c\n");
        return;
    }
    unsigned sm = sw_arch_sm(s->info.arch);
    sw_script_find_toolkit(SW_CUDA, out);
    sw_text_format(
        out,
        "nvcc -w -gencode arch=compute_%u,code=%s_%u -Xcompiler -fno-strict-aliasing -o repro repro.cu%s\n",
        sm, s->campaign.jit ? "compute" : "sm", sm,
        w->state.program.layout.submission.is_used ? " -lcuda" : "");
}

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; (text = strchr(text, '\n')) != NULL; text++)
        lines++;
    return lines;
}

static sw_status write_short(dossier_writer *w, bool *is_enough, sw_diag *diag)
{
    const sw_shrinker *s = w->shrinker;
    const char *name = s->info.backend == SW_CPU ? "repro.c" : "repro.cu";
    sw_diag why = { 0 };
    sw_status status =
        sw_short_source(s->smallest.test, &w->state.program.layout, s->smallest.state, &w->text, &why);
    if (status == SW_ERR_UNSUPPORTED) {
        sw_text_clear(&w->text);
        sw_text_format(&w->report, "The test has no short reproducer, since %s.\n\n", why.message);
        return SW_OK;
    }
    size_t lines = count_lines(sw_text_string(&w->text));
    SW_TRY(sw_text_save(&w->text, w->folder, name, diag));
    put_script(w, &w->text);
    SW_TRY(sw_text_save(&w->text, w->folder, "build.sh", diag));
    sw_text_format(
        &w->report,
        "`%s` has %zu lines, and needs nothing of scopewise's. It exits 1 once it has seen the state.\n\n"
        "    sh build.sh && ./repro\n\n",
        name, lines);
    if (s->settings.variant > 1 + SW_VARIANT_STREAMS)
        sw_text_put(&w->report, "It uses plain streams and plain memory, which is not how the test ran.\n\n");
    sw_printf_plain(s->log, "Reproducer: %s/%s (%zu lines)\n", w->folder, name, lines);
    *is_enough = try_short(w) || !s->campaign.device;
    return SW_OK;
}

/* The short one has only a little of the engine's stress. */
static sw_status write_long(dossier_writer *w, const json_t *recorded, sw_diag *diag)
{
    sw_shrinker *s = w->shrinker;
    sw_device absent = { .info = s->info };
    sw_campaign campaign = s->campaign;
    campaign.device = campaign.device ? campaign.device : &absent;
    campaign.settings = &s->settings;
    const char *folder = sw_arena_format(&s->arena, "%s/engine", w->folder);
    json_t *facts =
        json_pack("{s{ss} sO sO?}", "tool", "version", sw_version, "recorded", recorded, "shrunk", s->entry);
    sw_status status = folder && facts ? sw_reproducer_write(&campaign, s->smallest.test, facts, folder, diag)
                                       : sw_fail_nomem(diag);
    json_decref(facts);
    if (status == SW_ERR_UNSUPPORTED) {
        sw_text_put(&w->report, "Run it with `scopewise run test.litmus`.\n");
        return SW_OK;
    }
    SW_TRY(status);
    sw_text_put(&w->report, "`engine/` has a long reproducer, with scopewise's whole engine and the stress "
                            "settings that showed the state.\n");
    sw_printf_plain(s->log, "Long reproducer: %s\n", folder);
    return SW_OK;
}

static sw_status write_all(dossier_writer *w, const json_t *results, const json_t *recorded, sw_diag *diag)
{
    sw_shrinker *s = w->shrinker;
    bool is_enough = false;
    SW_TRY(sw_test_state_open(&s->arena, &w->state, s->smallest.test, s->campaign.model, s->campaign.via,
                              &s->info, diag));
    if (w->state.skipped)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the test cannot run here: %.900s", w->state.skipped);
    SW_TRY(sw_dossier_begin(
        w->folder, s->blame,
        json_pack("{sO? sO}", "device", sw_results_device(results, recorded), "test", recorded),
        json_pack("{sO* sO*}", "test", s->entry, "audit", s->audit), diag));
    put_summary(w, results, recorded);
    SW_TRY(put_test(w, diag));
    sw_text_put(&w->report, "## To reproduce it\n\n");
    SW_TRY(write_short(w, &is_enough, diag));
    if (!is_enough)
        SW_TRY(write_long(w, recorded, diag));
    SW_TRY(sw_text_save(&w->report, w->folder, "report.md", diag));
    sw_printf_plain(s->log, "Report: %s/report.md\n", w->folder);
    return SW_OK;
}

sw_status sw_dossier_of_violation(sw_shrinker *shrinker, const json_t *results, const json_t *recorded,
                                  const char *folder, sw_diag *diag)
{
    dossier_writer w = { .shrinker = shrinker, .folder = folder };
    sw_status status = write_all(&w, results, recorded, diag);
    sw_text_close(&w.report);
    sw_text_close(&w.text);
    return status;
}
