/* results.schema.json is what fields.def says. With SCOPEWISE_UPDATE_GOLDEN set, this test makes it so. */

#include "base/expect.h"
#include "reports/results/fields.h"

#include <stdlib.h>

static const char schema_path[] = "reports/results.schema.json";

static const char *const additions[] = {
#define SW_FIELD(record, key, type, flags, label, ...) #__VA_ARGS__,
#include "reports/results/fields.def"
};

static const char *const plain_types[] = {
    [SW_JSON_TEXT] = "{\"type\": \"string\"}",
    [SW_JSON_FLAG] = "{\"type\": \"boolean\"}",
    [SW_JSON_INDEX] = "{\"type\": \"integer\", \"minimum\": 0}",
    [SW_JSON_COUNT] = "{\"type\": \"integer\", \"minimum\": 0}",
    [SW_JSON_AMOUNT] = "{\"type\": \"number\", \"minimum\": 0}",
    [SW_JSON_STATE] = "{\"type\": \"object\", \"additionalProperties\": {\"type\": \"integer\"}}",
    [SW_JSON_OBJECT] = "{\"type\": \"object\"}",
};

static json_t *keys_with(sw_json_type record, unsigned flags)
{
    json_t *keys = json_array();
    for (const sw_field *field = NULL; (field = sw_field_next(field, record, flags));)
        json_array_append_new(keys, json_string(field->key));
    return keys;
}

static json_t *schema_of(sw_json_type type)
{
    if (type <= SW_JSON_OBJECT)
        return json_loads(plain_types[type], 0, NULL);
    json_t *properties = json_object();
    for (const sw_field *field = NULL; (field = sw_field_next(field, type, 0));) {
        json_t *value = schema_of(field->type);
        if (field->flags & SW_LIST)
            value = json_pack("{ss so}", "type", "array", "items", value);
        if (field->flags & SW_NULLABLE)
            json_object_set_new(value, "type", json_pack("[O s]", json_object_get(value, "type"), "null"));
        EXPECT_INT(json_object_update_new(value, json_loads(additions[field - sw_fields], 0, NULL)), 0);
        EXPECT(!json_object_get(properties, field->key));
        json_object_set_new(properties, field->key, value);
    }
    json_t *dependencies =
        type == SW_JSON_TEST ? json_pack("{so}", "verdict", keys_with(type, SW_WRITTEN_BY_RUN)) : NULL;
    return json_pack("{ss so so* so}", "type", "object", "required", keys_with(type, SW_WRITTEN),
                     "dependencies", dependencies, "properties", properties);
}

static void test_schema(void)
{
    json_t *schema = json_pack("{ss ss ss}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                               "scopewise results, schema 1", "description",
                               "What run, check and merge write. Later releases may add fields.");
    json_object_update_new(schema, schema_of(SW_JSON_FILE));
    if (getenv("SCOPEWISE_UPDATE_GOLDEN"))
        EXPECT_INT(json_dump_file(schema, schema_path, JSON_INDENT(2)), 0);
    json_t *stored = json_load_file(schema_path, 0, NULL);
    if (!EXPECT(json_equal(schema, stored)))
        fprintf(stderr, "%s is not what fields.def says: set SCOPEWISE_UPDATE_GOLDEN=1\n", schema_path);
    json_decref(stored);
    json_decref(schema);
}

static void test_only_listed_fields_are_written(void)
{
    sw_diag diag = { 0 };
    json_t *run = json_object();
    EXPECT_INT(sw_record_add(run, SW_JSON_RUN, json_pack("{ss}", "via", "hip"), &diag), SW_OK);
    EXPECT_STRING(sw_field_text(run, "via"), "hip");
    EXPECT_INT(sw_record_add(run, SW_JSON_RUN, json_pack("{ss}", "name", "a"), &diag), SW_ERR_SYSTEM);
    EXPECT_INT(sw_record_add(run, SW_JSON_RUN, json_pack("{ss}", "jit", "yes"), &diag), SW_ERR_INPUT);
    json_decref(run);
}

int main(void)
{
    test_schema();
    test_only_listed_fields_are_written();
    return sw_expect_status();
}
