#include "reports/results/journal.h"

#include <stdlib.h>

enum { KEY_SIZE = 80 };

void sw_journal_path(const char *path, sw_text *out)
{
    char *real = realpath(path, NULL);
    sw_text_format(out, "%s.journal", real ? real : path);
    free(real);
}

static void make_key(const json_t *test, char key[KEY_SIZE])
{
    snprintf(key, KEY_SIZE, "%.0f/%.0f", sw_field_number(test, "device"), sw_field_number(test, "index"));
}

json_t *sw_journal_positions(const json_t *tests)
{
    json_t *positions = json_object();
    for (size_t i = 0; i < json_array_size(tests); i++) {
        char key[KEY_SIZE];
        make_key(json_array_get(tests, i), key);
        if (json_object_set_new(positions, key, json_integer((json_int_t)i)) != 0) {
            json_decref(positions);
            return NULL;
        }
    }
    return positions;
}

sw_status sw_journal_apply(json_t *tests, json_t *positions, json_t *test, sw_diag *diag)
{
    char key[KEY_SIZE];
    make_key(test, key);
    const json_t *position = json_object_get(test, "index") ? json_object_get(positions, key) : NULL;
    json_int_t end = (json_int_t)json_array_size(tests);
    bool failed = position ? json_array_set_new(tests, (size_t)json_integer_value(position), test) != 0
                           : json_array_append_new(tests, test) != 0 ||
                                 json_object_set_new(positions, key, json_integer(end)) != 0;
    return failed ? sw_fail_nomem(diag) : SW_OK;
}
