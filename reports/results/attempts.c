#include "reports/results/attempts.h"

#include "reports/results/fields.h"

static int worth_of(const json_t *test)
{
    static const int worth[SW_VERDICT_COUNT + 1] = { [SW_VERDICT_VIOLATION] = 4,
                                                     [SW_VERDICT_SEEN] = 1,
                                                     [SW_VERDICT_HELD] = 1,
                                                     [SW_VERDICT_ERROR] = -1,
                                                     [SW_VERDICT_SKIPPED] = -2 };
    return worth[sw_results_verdict(test)] + (sw_test_grade(test) == SW_GRADE_FIRST) - sw_test_is_known(test);
}

bool sw_attempt_is_better(const json_t *test, const json_t *earlier)
{
    int lead = worth_of(test) - worth_of(earlier);
    return lead ? lead > 0 : sw_field_number(test, "instances") > sw_field_number(earlier, "instances");
}

static int add_observed(json_t *rows, const json_t *earlier_rows)
{
    json_t *by_state = json_object(), *row;
    size_t i;
    int failed = 0;
    json_array_foreach(rows, i, row)
        failed |= json_object_set(by_state, sw_state_key_of(json_object_get(row, "state")).text, row);
    json_array_foreach(earlier_rows, i, row) {
        json_t *same = json_object_get(by_state, sw_state_key_of(json_object_get(row, "state")).text);
        failed |= same ? !sw_record_add_up(same, SW_JSON_OBSERVATION, row) : json_array_append(rows, row);
    }
    json_decref(by_state);
    return failed;
}

static int add_variants(json_t *test, const json_t *earlier)
{
    size_t i, j;
    json_t *name;
    int failed = 0;
    json_array_foreach(json_object_get(earlier, "variants"), i, name) {
        const json_t *names = json_object_get(test, "variants");
        for (j = 0; j < json_array_size(names) && !json_equal(json_array_get(names, j), name);)
            j++;
        failed |= j == json_array_size(names) && !sw_group_add(test, "variants", name);
    }
    return failed;
}

sw_status sw_attempt_add(json_t *test, const json_t *earlier, sw_diag *diag)
{
    int failed = 0;
    if (worth_of(test) >= 0 && sw_attempt_is_better(earlier, test)) /* an error is never covered up */
        for (const sw_field *field = NULL; (field = sw_field_next(field, SW_JSON_TEST, SW_WITH_VERDICT));)
            if (json_object_get(earlier, field->key))
                failed |= json_object_set(test, field->key, json_object_get(earlier, field->key));
    failed |= !sw_record_add_up(test, SW_JSON_TEST, earlier);
    failed |= add_variants(test, earlier);
    failed |= add_observed(json_object_get(test, "observed"), json_object_get(earlier, "observed"));
    return failed ? sw_fail_nomem(diag) : SW_OK;
}
