#include "reports/results/journal.h"

#include <stdlib.h>

void sw_journal_path(const char *path, sw_text *out)
{
    char *real = realpath(path, NULL);
    sw_text_format(out, "%s.journal", real ? real : path);
    free(real);
}

sw_journal_key sw_journal_key_of(double device, double index)
{
    sw_journal_key key;
    snprintf(key.text, sizeof key.text, "%.0f/%.0f", device, index);
    return key;
}

static sw_journal_key key_of(const json_t *test)
{
    sw_journal_key key = sw_journal_key_of(sw_field_number(test, "device"), sw_field_number(test, "index"));
    if (sw_test_is_extra(test))
        snprintf(key.text, sizeof key.text, "%.0f/#%.40s", sw_field_number(test, "device"),
                 sw_field_text(test, "hash"));
    return key;
}

json_t *sw_journal_positions(const json_t *tests)
{
    json_t *positions = json_object();
    for (size_t i = 0; i < json_array_size(tests); i++)
        if (json_object_set_new(positions, key_of(json_array_get(tests, i)).text,
                                json_integer((json_int_t)i)) != 0) {
            json_decref(positions);
            return NULL;
        }
    return positions;
}

sw_status sw_journal_apply(json_t *tests, json_t *positions, json_t *test, sw_diag *diag)
{
    sw_journal_key key = key_of(test);
    const json_t *position = json_object_get(test, "index") || sw_test_is_extra(test)
                                 ? json_object_get(positions, key.text)
                                 : NULL;
    json_int_t end = (json_int_t)json_array_size(tests);
    bool failed = position ? json_array_set_new(tests, (size_t)json_integer_value(position), test) != 0
                           : json_array_append_new(tests, test) != 0 ||
                                 json_object_set_new(positions, key.text, json_integer(end)) != 0;
    return failed ? sw_fail_nomem(diag) : SW_OK;
}
