#include "reports/results/validate.h"

#include <math.h>

typedef enum { TEXT, FLAG, AMOUNT, INDEX, STATE, RECORD, OBJECT } kind;

static const char *const kind_names[] = {
    [TEXT] = "a string",
    [FLAG] = "true or false",
    [AMOUNT] = "a number from 0 to 1e30",
    [INDEX] = "a whole number from 0 to 1e15",
    [STATE] = "an object whose values are numbers",
    [RECORD] = "an object",
    [OBJECT] = "an object",
};

enum { REQUIRED = 1, LIST = 2 };

typedef struct field {
    const char *name;
    kind kind;
    unsigned flags;
    const struct field *fields; /* of a RECORD, ended by a NULL name */
} field;

#define FIELD(name, kind)   \
    {                       \
        name, kind, 0, NULL \
    }
#define END FIELD(NULL, TEXT)

static const field tool_fields[] = { FIELD("version", TEXT), FIELD("commit", TEXT), END };
static const field control_fields[] = { FIELD("name", TEXT), FIELD("sightings", AMOUNT),
                                        FIELD("source", TEXT), END };
static const field run_fields[] = {
    FIELD("suite", TEXT),     FIELD("tests", INDEX), FIELD("shard", INDEX), FIELD("shards", INDEX),
    FIELD("seconds", AMOUNT), FIELD("via", TEXT),    FIELD("jit", FLAG),    END,
};
static const field device_fields[] = {
    FIELD("backend", TEXT), FIELD("name", TEXT),   FIELD("arch", TEXT),     FIELD("host", TEXT),
    FIELD("uuid", TEXT),    FIELD("driver", TEXT), FIELD("compiler", TEXT), END,
};
static const field observed_fields[] = {
    { "state", STATE, REQUIRED, NULL },
    { "count", AMOUNT, REQUIRED, NULL },
    FIELD("allowed", FLAG),
    FIELD("target", FLAG),
    END,
};
static const field header_fields[] = {
    { "tool", RECORD, 0, tool_fields },
    { "run", RECORD, 0, run_fields },
    { "devices", RECORD, LIST, device_fields },
    { "tests", OBJECT, LIST | REQUIRED, NULL },
    FIELD("complete", FLAG),
    END,
};
static const field test_fields[] = {
    { "name", TEXT, REQUIRED, NULL },
    FIELD("hash", TEXT),
    FIELD("source", TEXT),
    FIELD("model", TEXT),
    { "allowed", STATE, LIST, NULL },
    { "forbidden_targets", STATE, LIST, NULL },
    { "targets", INDEX, LIST, NULL },
    { "observed", RECORD, LIST, observed_fields },
    { "control", RECORD, 0, control_fields },
    FIELD("holds", FLAG),
    FIELD("terminates", FLAG),
    FIELD("racy", FLAG),
    FIELD("target_allowed", FLAG),
    FIELD("device", INDEX),
    FIELD("index", INDEX),
    FIELD("instances", AMOUNT),
    FIELD("timeouts", AMOUNT),
    FIELD("filtered", AMOUNT),
    FIELD("sightings", AMOUNT),
    FIELD("seconds", AMOUNT),
    FIELD("confidence", AMOUNT),
    FIELD("verdict", TEXT),
    FIELD("reason", TEXT),
    FIELD("description", TEXT),
    FIELD("question", TEXT),
    FIELD("explanation", TEXT),
    FIELD("family", TEXT),
    FIELD("scope", TEXT),
    FIELD("placement", TEXT),
    FIELD("relation", TEXT),
    FIELD("orders", TEXT),
    FIELD("separate", TEXT),
    END,
};

static bool is_state(const json_t *state)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)state, key, value)
        if (!json_is_number(value) && !json_is_string(value))
            return false;
    return json_is_object(state);
}

static bool is_of_kind(const json_t *value, kind wanted)
{
    double number = json_number_value(value);
    switch (wanted) {
    case TEXT:
        return json_is_string(value);
    case FLAG:
        return json_is_boolean(value);
    case AMOUNT:
        return json_is_number(value) && number >= 0 && number <= 1e30;
    case INDEX:
        return json_is_number(value) && number >= 0 && number <= 1e15 && number == floor(number);
    case STATE:
        return is_state(value);
    default:
        return json_is_object(value);
    }
}

static sw_status check_record(const json_t *record, const field *fields, sw_diag *diag);

static sw_status check_value(const json_t *value, const field *rule, sw_diag *diag)
{
    if (!is_of_kind(value, rule->kind))
        return sw_fail(diag, SW_ERR_INPUT, "%s\"%s\" must be %s", rule->flags & LIST ? "each entry of " : "",
                       rule->name, kind_names[rule->kind]);
    if (rule->kind == RECORD && check_record(value, rule->fields, diag) != SW_OK)
        return sw_fail(diag, SW_ERR_INPUT, "in \"%s\", %s", rule->name, diag->message);
    return SW_OK;
}

static sw_status check_record(const json_t *record, const field *fields, sw_diag *diag)
{
    for (const field *rule = fields; rule->name; rule++) {
        const json_t *value = json_object_get(record, rule->name);
        if (!value || json_is_null(value)) {
            if (rule->flags & REQUIRED)
                return sw_fail(diag, SW_ERR_INPUT, "\"%s\" is missing", rule->name);
        } else if (!(rule->flags & LIST)) {
            SW_TRY(check_value(value, rule, diag));
        } else if (!json_is_array(value)) {
            return sw_fail(diag, SW_ERR_INPUT, "\"%s\" must be an array", rule->name);
        } else {
            for (size_t i = 0; i < json_array_size(value); i++)
                SW_TRY(check_value(json_array_get(value, i), rule, diag));
        }
    }
    return SW_OK;
}

sw_status sw_validate_header(const json_t *results, sw_diag *diag)
{
    const json_t *schema = json_object_get(results, "schema"), *run = json_object_get(results, "run");
    if (!json_is_number(schema))
        return sw_fail(diag, SW_ERR_INPUT, "not a results file: it has no number \"schema\"");
    if (json_number_value(schema) != SW_RESULTS_SCHEMA)
        return sw_fail(diag, SW_ERR_INPUT, "the file has schema %g, and this release reads schema %d",
                       json_number_value(schema), SW_RESULTS_SCHEMA);
    SW_TRY(check_record(results, header_fields, diag));
    double shard = sw_field_number(run, "shard"), shards = sw_field_number(run, "shards");
    if (shard >= (shards > 0 ? shards : 1))
        return sw_fail(diag, SW_ERR_INPUT, "in \"run\", \"shard\" must be less than \"shards\"");
    return SW_OK;
}

sw_status sw_validate_test(const json_t *test, sw_diag *diag)
{
    const char *name = sw_field_text(test, "name"), *verdict = sw_field_text(test, "verdict");
    if (check_record(test, test_fields, diag) != SW_OK)
        return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': %s", name, diag->message);
    if (json_object_get(test, "verdict") && sw_results_verdict(test) == SW_VERDICT_COUNT)
        return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': unknown verdict '%.80s'", name, verdict);
    return SW_OK;
}

sw_status sw_validate_devices(const json_t *results, sw_diag *diag)
{
    size_t i;
    json_t *test;
    json_array_foreach(json_object_get(results, "tests"), i, test)
        if (json_object_get(test, "device") && !sw_results_device(results, test))
            return sw_fail(diag, SW_ERR_INPUT, "test '%.200s': \"device\" is %.0f, but \"devices\" lists %zu",
                           sw_field_text(test, "name"), sw_field_number(test, "device"),
                           json_array_size(json_object_get(results, "devices")));
    return SW_OK;
}
