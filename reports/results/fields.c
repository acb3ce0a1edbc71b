#include "reports/results/fields.h"

#include <math.h>

const sw_field sw_fields[] = {
#define SW_FIELD(record, key, type, flags, label, ...) \
    { key, sizeof(label) > 1 ? (label) : (key), SW_JSON_##record, SW_JSON_##type, flags },
#include "reports/results/fields.def"
    { 0 },
};

const sw_field *sw_field_next(const sw_field *field, sw_json_type record, unsigned flags)
{
    for (field = field ? field + 1 : sw_fields; field->key; field++)
        if (field->record == record && (field->flags & flags) == flags)
            return field;
    return NULL;
}

static bool is_state(const json_t *state)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)state, key, value)
        if (!json_is_number(value) && !json_is_string(value))
            return false;
    return json_is_object(state);
}

/* What `value` should have been, or NULL if it is that. Other programs may have saved a count as a real. */
static const char *unmet(const json_t *value, sw_json_type type)
{
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (type == SW_JSON_TEXT)
        return json_is_string(value) ? NULL : "a string";
    if (type == SW_JSON_FLAG)
        return json_is_boolean(value) ? NULL : "true or false";
    if (type == SW_JSON_INDEX)
        return number >= 0 && number <= 1e15 && number == floor(number) ? NULL
                                                                        : "a whole number from 0 to 1e15";
    if (type == SW_JSON_COUNT || type == SW_JSON_AMOUNT)
        return number >= 0 && number <= 1e30 ? NULL : "a number from 0 to 1e30";
    if (type == SW_JSON_STATE)
        return is_state(value) ? NULL : "an object whose values are numbers";
    return json_is_object(value) ? NULL : "an object";
}

static sw_status check_field(const json_t *value, const sw_field *field, sw_diag *diag)
{
    bool is_list = field->flags & SW_LIST;
    if (is_list && !json_is_array(value))
        return sw_fail(diag, SW_ERR_INPUT, "\"%s\" must be an array", field->key);
    for (size_t i = 0; i < (is_list ? json_array_size(value) : 1); i++) {
        const json_t *item = is_list ? json_array_get(value, i) : value;
        const char *wanted = unmet(item, field->type);
        if (wanted)
            return sw_fail(diag, SW_ERR_INPUT, "%s\"%s\" must be %s", is_list ? "each entry of " : "",
                           field->key, wanted);
        if (field->type > SW_JSON_OBJECT && field->type != SW_JSON_TEST &&
            sw_record_check(item, field->type, diag) != SW_OK)
            return sw_fail(diag, SW_ERR_INPUT, "in \"%s\", %s", field->key, diag->message);
    }
    return SW_OK;
}

sw_status sw_record_check(const json_t *object, sw_json_type record, sw_diag *diag)
{
    for (const sw_field *field = NULL; (field = sw_field_next(field, record, 0));) {
        const json_t *value = json_object_get(object, field->key);
        if (value && !json_is_null(value))
            SW_TRY(check_field(value, field, diag));
        else if (field->flags & SW_NEEDED)
            return sw_fail(diag, SW_ERR_INPUT, "\"%s\" is missing", field->key);
    }
    return SW_OK;
}

static bool is_listed(const json_t *object, sw_json_type record)
{
    size_t listed = 0;
    for (const sw_field *field = NULL; (field = sw_field_next(field, record, 0));) {
        const json_t *value = json_object_get(object, field->key);
        const json_t *sample = field->flags & SW_LIST ? json_array_get(value, 0) : value;
        listed += value && (field->type <= SW_JSON_OBJECT || field->type == SW_JSON_TEST ||
                            is_listed(sample, field->type));
    }
    return listed == json_object_size(object);
}

sw_status sw_record_add(json_t *object, sw_json_type record, json_t *fields, sw_diag *diag)
{
    bool listed = is_listed(fields, record);
    if (json_object_update_new(object, fields) != 0)
        return sw_fail_nomem(diag);
    return listed ? sw_record_check(object, record, diag)
                  : sw_fail(diag, SW_ERR_SYSTEM, "internal error: a field has no row in fields.def");
}

bool sw_record_add_up(json_t *sum, sw_json_type record, const json_t *more)
{
    int failed = 0;
    for (const sw_field *field = NULL; (field = sw_field_next(field, record, SW_ADDS_UP));) {
        double total = sw_field_number(sum, field->key) + sw_field_number(more, field->key);
        bool is_whole = field->type == SW_JSON_COUNT && total < 9e18;
        failed |= json_object_set_new(sum, field->key,
                                      is_whole ? json_integer((json_int_t)total) : json_real(total));
    }
    return !failed;
}
