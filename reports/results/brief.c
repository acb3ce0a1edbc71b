#include "reports/results/brief.h"

#include "reports/results/fields.h"

#include <string.h>

/* No file can have this key, since it is not UTF-8. Its value is a span's offset and size. */
static const char span_key[] = "\xff";
enum { SIZE_BITS = 30, MOST_SHARED = 1 << 14, MOST_KEYS = 64 };

/* The one copy of an equal state or word, if it is small and there is room for it. */
static json_t *share(json_t *shared, json_t *value)
{
    char text[2048];
    size_t size = json_is_string(value)
                      ? (size_t)snprintf(text, sizeof text, "'%s", json_string_value(value))
                      : json_dumpb(value, text, sizeof text, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!size || size >= sizeof text)
        return value;
    text[size] = '\0';
    json_t *earlier = json_object_get(shared, text);
    if (!earlier && json_object_size(shared) < MOST_SHARED)
        json_object_set_nocheck(shared, text, value);
    return earlier ? earlier : value;
}

static json_t *abridge_observed(const json_t *rows, json_t *shared)
{
    json_t *kept = json_array(), *row;
    size_t i;
    json_array_foreach(rows, i, row) {
        bool is_forbidden = json_is_false(json_object_get(row, "allowed"));
        if (!is_forbidden && !json_is_true(json_object_get(row, "target")))
            continue;
        if (json_array_append_new(kept, json_pack("{sO sO sO* sO*}", "state",
                                                  share(shared, json_object_get(row, "state")), "count",
                                                  json_object_get(row, "count"), "target",
                                                  json_object_get(row, "target"), "allowed",
                                                  is_forbidden ? json_false() : NULL)) != 0) {
            json_decref(kept);
            return NULL;
        }
    }
    return kept;
}

/* Only the table of edges needs the counts. */
static json_t *abridge_control(const json_t *control, bool with_counts, json_t *shared)
{
    const json_t *counts = with_counts ? control : NULL;
    json_t *kind = json_object_get(control, "kind");
    return json_pack("{sO* sO* sO* sO*}", "instances", json_object_get(counts, "instances"), "targets",
                     json_object_get(counts, "targets"), "kind", kind ? share(shared, kind) : NULL,
                     "sightings", json_object_get(control, "sightings"));
}

/* Whether readers take the field's absence for this value. */
static bool goes_without_saying(const sw_field *field, const json_t *value)
{
    if (json_is_number(value))
        return json_number_value(value) == 0 && strcmp(field->key, "index") != 0 &&
               strcmp(field->key, "instances") != 0 && strcmp(field->key, "seed") != 0;
    if (json_is_boolean(value))
        return json_is_true(value) == (strcmp(field->key, "terminates") == 0);
    return !json_string_length(value) && !json_array_size(value) && !json_object_size(value);
}

static int add_field(json_t *brief, const sw_field *field, json_t *value, json_t *shared)
{
    if (goes_without_saying(field, value))
        return 0;
    json_t *kept = field->type == SW_JSON_OBSERVATION ? abridge_observed(value, shared)
                   : field->type == SW_JSON_CONTROL
                       ? abridge_control(value, json_object_get(brief, "edge") != NULL, shared)
                       : json_incref(value);
    if (!kept || !goes_without_saying(field, kept))
        return json_object_set_new_nocheck(brief, field->key, kept);
    json_decref(kept);
    return 0;
}

json_t *sw_brief_make(const sw_briefing *briefing, const json_t *test, sw_span span, json_t *shared)
{
    json_t *brief = json_object();
    int failed = !brief;
    for (const sw_field *field = NULL; (field = sw_field_next(field, SW_JSON_TEST, 0));)
        if (field->flags & briefing->fields)
            failed |= add_field(brief, field, json_object_get(test, field->key), shared);
    if (briefing->fields & SW_TABULATED && sw_test_failed(test) &&
        json_is_string(json_object_get(test, "source")))
        failed |= json_object_set(brief, "source", json_object_get(test, "source")); /* for JUnit */
    if (briefing->fields & SW_TABULATED)
        failed |= json_object_set_new_nocheck(
            brief, span_key, json_integer((json_int_t)(span.offset << SIZE_BITS | span.size)));
    if (failed)
        json_decref(brief);
    return failed ? NULL : brief;
}

/* False if the entry is whole. */
static bool read_text(const sw_briefing *briefing, const json_t *test, sw_text *out)
{
    size_t span = (size_t)json_integer_value(json_object_get(test, span_key));
    if (span)
        sw_spool_read(&briefing->spool, span >> SIZE_BITS, span & ((1U << SIZE_BITS) - 1), out);
    return span != 0;
}

json_t *sw_brief_expand(const sw_briefing *briefing, const json_t *test)
{
    sw_text text = { 0 };
    json_t *whole = read_text(briefing, test, &text) ? json_loadb(sw_text_string(&text), text.size, 0, NULL)
                                                     : json_incref((json_t *)test);
    sw_text_close(&text);
    return whole;
}

static const char *const replaced[] = { "device", "seed" };

/* The members to keep, or else those to leave out. */
typedef struct {
    const char *keys[MOST_KEYS];
    size_t count;
    bool are_kept;
} key_choice;

static key_choice choose_keys(const json_t *brief, unsigned flags)
{
    key_choice choice = { .are_kept = flags != 0 };
    for (const sw_field *field = NULL;
         flags && choice.count < MOST_KEYS && (field = sw_field_next(field, SW_JSON_TEST, flags));)
        choice.keys[choice.count++] = field->key;
    for (size_t i = 0; !flags && i < SW_COUNT(replaced); i++)
        if (json_object_get(brief, replaced[i]))
            choice.keys[choice.count++] = replaced[i];
    return choice;
}

/* `key` ends in a quote. */
static bool is_wanted(const key_choice *choice, const char *key)
{
    for (const char *const *listed = choice->keys; listed < choice->keys + choice->count; listed++)
        if (**listed == *key && strncmp(*listed, key, strlen(*listed)) == 0 && key[strlen(*listed)] == '"')
            return choice->are_kept;
    return !choice->are_kept;
}

/* jansson has accepted the text, so it is enough to follow its strings and brackets. This moves the wanted
 * members to its start, each with a comma behind it and no white space. */
static void pack_members(sw_text *text, key_choice choice)
{
    char *to = text->data, *member = to;
    size_t depth = 1;
    for (const char *at = text->data + 1; depth; at++) {
        while (*at == ' ')
            at++;
        if (*at == '"') {
            for (*to++ = *at++; *at != '"'; *to++ = *at++)
                if (*at == '\\')
                    *to++ = *at++;
        }
        depth += (size_t)(*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (!depth || (depth == 1 && *at == ',')) {
            *to++ = ',';
            member = to = *member == '"' && is_wanted(&choice, member + 1) ? to : member;
        } else if ((unsigned char)*at > ' ') {
            *to++ = *at;
        }
    }
    text->size = (size_t)(to - text->data);
}

static void put_whole(const json_t *test, unsigned flags, sw_text *out)
{
    json_t *chosen = flags ? json_object() : json_incref((json_t *)test);
    for (const sw_field *field = NULL; flags && (field = sw_field_next(field, SW_JSON_TEST, flags));)
        if (json_object_get(test, field->key))
            out->failed |= json_object_set(chosen, field->key, json_object_get(test, field->key)) != 0;
    sw_json_put(out, chosen);
    json_decref(chosen);
}

void sw_brief_put(const sw_briefing *briefing, const json_t *test, unsigned flags, sw_text *out)
{
    sw_text text = { 0 };
    if (!read_text(briefing, test, &text)) {
        put_whole(test, flags, out);
        return;
    }
    if (!text.failed)
        pack_members(&text, choose_keys(test, flags));
    for (size_t i = 0; !flags && i < SW_COUNT(replaced); i++) {
        if (json_object_get(test, replaced[i])) {
            sw_text_format(&text, "\"%s\":", replaced[i]);
            sw_json_put(&text, json_object_get(test, replaced[i]));
            sw_text_put(&text, ",");
        }
    }
    sw_text_put(out, "{");
    sw_text_append(out, text.data, text.size ? text.size - 1 : 0);
    sw_text_put(out, "}");
    out->failed |= text.failed;
    sw_text_close(&text);
}
