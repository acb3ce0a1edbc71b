#include "reports/results/recurring.h"

#include "reports/results/fields.h"

#include <string.h>

enum { MOST_NEW = 48, LONGEST_KEY = 32 };

/* The comma or brace that ends the member at `at`, or the text's NUL. */
static char *member_end(char *at)
{
    for (size_t depth = 0; *at; at++) {
        if (*at == '"') {
            for (at += 1 + strcspn(at + 1, "\"\\"); *at == '\\' && at[1];)
                at += 2 + strcspn(at + 2, "\"\\");
            if (*at != '"')
                return at + strlen(at);
        } else if (*at == '{' || *at == '[') {
            depth++;
        } else if ((*at == ',' && !depth) || ((*at == '}' || *at == ']') && !depth--)) {
            break;
        }
    }
    return at;
}

/* The member's key as a JSON string, if its field recurs; else NULL. */
static json_t *recurring_key(const sw_recurring *memory, const char *member)
{
    char key[LONGEST_KEY];
    size_t length = *member == '"' ? strcspn(member + 1, "\"") : sizeof key;
    if (length >= sizeof key)
        return NULL;
    memcpy(key, member + 1, length);
    key[length] = '\0';
    return json_object_get(memory->keys, key);
}

static void prepare(sw_recurring *memory)
{
    if (!memory->keys) {
        memory->keys = json_object();
        memory->values = json_object();
        for (const sw_field *field = NULL; (field = sw_field_next(field, SW_JSON_TEST, SW_RECURS));)
            json_object_set_new(memory->keys, field->key, json_string(field->key));
    }
    if (memory->bytes > memory->budget) {
        json_object_clear(memory->values);
        memory->bytes = 0;
    }
    sw_text_clear(&memory->rest);
}

typedef struct {
    char *start, *end;
    json_t *key;
} member_text;

/* jansson's keys end in a NUL, so the member gets one for a moment. With a `value` it is stored. */
static json_t *look_up(sw_recurring *memory, member_text member, json_t *value)
{
    char after = *member.end;
    *member.end = '\0';
    if (value &&
        json_object_set_new_nocheck(memory->values, member.start, json_pack("[OO]", member.key, value)) == 0)
        memory->bytes += (size_t)(member.end - member.start) + 256;
    json_t *found = json_object_get(memory->values, member.start);
    *member.end = after;
    return found;
}

json_t *sw_recurring_parse(sw_recurring *memory, sw_text *text)
{
    member_text fresh[MOST_NEW], member = { .end = text->data };
    const json_t *known[MOST_NEW];
    size_t fresh_count = 0, known_count = 0;
    prepare(memory);
    do {
        member.start = member.end + 1 + strspn(member.end + 1, " \t\r\n");
        member.end = member_end(member.start);
        if (member.start == member.end)
            return NULL;
        member.key =
            fresh_count < MOST_NEW && known_count < MOST_NEW ? recurring_key(memory, member.start) : NULL;
        if (member.key && (known[known_count] = look_up(memory, member, NULL)) != NULL) {
            known_count++;
            continue;
        }
        if (member.key)
            fresh[fresh_count++] = member;
        sw_text_put(&memory->rest, memory->rest.size ? "," : "{");
        sw_text_append(&memory->rest, member.start, (size_t)(member.end - member.start));
    } while (*member.end == ',');
    if (member.end + 1 != text->data + text->size)
        return NULL;
    sw_text_put(&memory->rest, memory->rest.size ? "" : "{");
    sw_text_append(&memory->rest, member.end, 1);
    json_t *object = json_loads(sw_text_string(&memory->rest), JSON_REJECT_DUPLICATES, NULL);
    size_t members = json_object_size(object) + known_count;
    for (size_t i = 0; i < known_count; i++)
        json_object_set_nocheck(object, json_string_value(json_array_get(known[i], 0)),
                                json_array_get(known[i], 1));
    for (size_t i = 0; object && i < fresh_count; i++)
        look_up(memory, fresh[i], json_object_get(object, json_string_value(fresh[i].key)));
    if (json_object_size(object) == members) /* else a key stands twice */
        return object;
    json_decref(object);
    return NULL;
}

void sw_recurring_close(sw_recurring *memory)
{
    json_decref(memory->keys);
    json_decref(memory->values);
    sw_text_close(&memory->rest);
}
