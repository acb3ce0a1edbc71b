#include "reports/results/soak_record.h"

#include "reports/results/fields.h"

sw_status sw_soak_add(json_t *results, const json_t *more, sw_diag *diag)
{
    if (!json_is_object(json_object_get(results, "soak")))
        json_object_set_new(results, "soak", json_object());
    return sw_record_add_up(json_object_get(results, "soak"), SW_JSON_SOAK, more) ? SW_OK
                                                                                  : sw_fail_nomem(diag);
}

sw_status sw_soak_count(json_t *results, const json_t *test, bool *keep, sw_diag *diag)
{
    sw_verdict verdict = sw_results_verdict(test);
    const char *kind = sw_test_is_known(test)            ? "known"
                       : verdict == SW_VERDICT_VIOLATION ? "violations"
                       : verdict == SW_VERDICT_ERROR     ? "errors"
                       : verdict == SW_VERDICT_SKIPPED   ? "skipped"
                                                         : NULL;
    *keep = kind && verdict != SW_VERDICT_SKIPPED &&
            sw_field_number(json_object_get(results, "soak"), kind) < SW_SOAK_KEPT;
    json_t *one = json_pack("{si sf}", "tests", !sw_test_is_control(test), "instances",
                            sw_field_number(test, "instances"));
    sw_status status = one && (!kind || json_object_set_new(one, kind, json_integer(1)) == 0)
                           ? sw_soak_add(results, one, diag)
                           : sw_fail_nomem(diag);
    json_decref(one);
    return status;
}
