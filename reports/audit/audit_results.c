#include "reports/audit/audit_results.h"

#include "reports/results/fields.h"

#include <string.h>

static const struct {
    const char *name;
    sw_verdict verdict;
} verdicts[] = { { "as-asked", SW_VERDICT_HELD },
                 { "stronger", SW_VERDICT_HELD },
                 { "skipped", SW_VERDICT_SKIPPED },
                 { "unreadable", SW_VERDICT_ERROR },
                 { "too-weak", SW_VERDICT_VIOLATION } };

/* A new string of the list's strings, or of the "text" of its objects. */
static json_t *join(const json_t *list, const char *gap)
{
    sw_text text = { 0 };
    size_t i;
    json_t *item;
    json_array_foreach(list, i, item)
        sw_text_format(&text, "%s%s", i ? gap : "",
                       json_is_string(item) ? json_string_value(item) : sw_field_text(item, "text"));
    json_t *string = text.failed ? NULL : json_string(sw_text_string(&text));
    sw_text_close(&text);
    return string;
}

static sw_status add_check(json_t *tests, const json_t *check, sw_diag *diag)
{
    const char *word = sw_field_text(check, "verdict"), *level = sw_field_text(check, "level");
    size_t i = 0;
    while (i < SW_COUNT(verdicts) && strcmp(verdicts[i].name, word) != 0)
        i++;
    if (i == SW_COUNT(verdicts))
        return sw_fail(diag, SW_ERR_INPUT, "check '%.200s': unknown verdict '%.80s'",
                       sw_field_text(check, "name"), word);
    json_t *test = json_pack("{ss+++ ss ss ss so so}", "name", sw_field_text(check, "name"), " [", level, "]",
                             "family", level, "verdict", sw_verdict_name(verdicts[i].verdict),
                             "audit_verdict", word, "reason", join(json_object_get(check, "findings"), "; "),
                             "source", join(json_object_get(check, "code"), "\n"));
    if (test && verdicts[i].verdict == SW_VERDICT_VIOLATION) /* for `shrink` */
        json_object_set(test, "check", (json_t *)check);
    else if (test)
        json_object_set_new(test, "check", json_pack("{ss}", "name", sw_field_text(check, "name")));
    return json_array_append_new(tests, test) == 0 ? SW_OK : sw_fail_nomem(diag);
}

sw_status sw_audit_to_results(json_t *document, sw_diag *diag)
{
    SW_TRY(sw_record_check(document, SW_JSON_AUDIT_FILE, diag));
    const json_t *audit = json_object_get(document, "audit");
    const char *arch = sw_field_text(audit, "arch");
    json_t *fields =
        json_pack("{s[{ss ss ss ss}] s{ss} s[]}", "devices", "backend", sw_field_text(audit, "backend"),
                  "name", arch, "arch", arch, "compiler", sw_field_text(audit, "compiler"), "run", "via",
                  sw_field_text(audit, "via"), "tests");
    if (json_object_update_new(document, fields) != 0)
        return sw_fail_nomem(diag);
    for (size_t i = 0; i < sw_field_size(document, "checks"); i++)
        SW_TRY(add_check(json_object_get(document, "tests"),
                         json_array_get(json_object_get(document, "checks"), i), diag));
    json_object_del(document, "checks");
    return SW_OK;
}
