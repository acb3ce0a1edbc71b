#include "reports/results.h"

#include "base/version.h"

#include <string.h>

static const char *const verdict_names[SW_VERDICT_COUNT + 1] = {
    "skipped", "error",  "undefined", "violation",   "deadlock",
    "seen",    "unseen", "held",      "unexercised", "checked",
};

const char *sw_verdict_name(sw_verdict verdict)
{
    return verdict_names[verdict];
}

sw_verdict sw_results_verdict(const json_t *test)
{
    const char *name = json_string_value(json_object_get(test, "verdict"));
    for (unsigned i = 0; name && i < SW_VERDICT_COUNT; i++)
        if (strcmp(name, verdict_names[i]) == 0)
            return (sw_verdict)i;
    return SW_VERDICT_COUNT;
}

json_t *sw_results_new(void)
{
    return json_pack("{s:i, s:{s:s, s:s}, s:[]}", "schema", SW_RESULTS_SCHEMA, "tool", "version", sw_version,
                     "commit", sw_commit, "tests");
}
