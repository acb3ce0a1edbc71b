#include "model/answer_json.h"
#include "ir/test_hash.h"

#include "syntax/print.h"

json_t *sw_answer_state_json(const sw_test *test, const sw_value *state)
{
    json_t *object = json_object();
    for (int c = 0; object && c < test->state_width; c++)
        if (json_object_set_new(object, test->columns[c].name, json_integer(state[c])) != 0) {
            json_decref(object);
            return NULL;
        }
    return object;
}

static json_t *record_states(const sw_test *test, const sw_allowed *allowed)
{
    json_t *states = json_array();
    for (size_t i = 0; states && i < allowed->state_count; i++)
        if (json_array_append_new(
                states, sw_answer_state_json(test, allowed->states + i * (size_t)test->state_width))) {
            json_decref(states);
            return NULL;
        }
    return states;
}

static json_t *record_source(const sw_test *test)
{
    sw_text source = { 0 };
    sw_test_print(test, &source);
    json_t *string = source.failed ? NULL : json_string(sw_text_string(&source));
    sw_text_close(&source);
    return string;
}

json_t *sw_notes_json(const sw_note *first)
{
    json_t *notes = json_array();
    for (const sw_note *note = first; notes && note; note = note->next) {
        json_t *lines = json_array();
        bool failed = false;
        for (int i = 0; i < note->line_count; i++)
            failed |= json_array_append_new(lines, json_integer(note->lines[i])) != 0;
        failed |= json_array_append_new(notes, json_pack("{ss so ss}", "kind", note->kind, "lines", lines,
                                                         "message", note->message)) != 0;
        if (failed) {
            json_decref(notes);
            return NULL;
        }
    }
    return notes;
}

static json_t *answer(bool value, bool unknown)
{
    return unknown ? json_null() : json_boolean(value);
}

json_t *sw_answer_test_json(const sw_test *test, const sw_model *model, const sw_allowed *allowed)
{
    char hash[SW_HASH_HEX];
    sw_hash_hex(sw_test_hash(test), hash);
    return json_pack(
        "{s:s, s:s, s:o, s:s, s:o, s:o, s:o, s:o, s:s*, s:s*, s:s*, s:s*, s:o, s:o}", "name", test->name,
        "hash", hash, "source", record_source(test), "model", sw_model_name(model), "allowed",
        record_states(test, allowed), "holds", answer(allowed->holds, allowed->target_unknown), "terminates",
        answer(allowed->terminates, !allowed->terminates && !allowed->hang), "racy",
        answer(allowed->racy, allowed->race_unknown), "hang", allowed->hang, "separate", allowed->separate,
        "undefined", allowed->undefined, "incomplete", allowed->incomplete, "hazards",
        sw_notes_json(allowed->hazards), "assumptions", sw_notes_json(allowed->assumptions));
}
