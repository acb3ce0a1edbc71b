#include "reports/text/state_table.h"

#include "reports/text/describe.h"

#include <stdlib.h>
#include <string.h>

const char *const sw_state_kind_names[SW_STATE_KINDS] = {
    [SW_STATE_VIOLATION] = "forbidden, SEEN",
    [SW_STATE_FORBIDDEN] = "forbidden, not seen",
    [SW_STATE_SEEN] = "allowed, seen",
    [SW_STATE_UNSEEN] = "allowed, not seen",
};

/* The row of `state`, which is of `kind` if it is new. */
static sw_state_row *row_for(sw_states *states, const json_t *state, sw_state_kind kind)
{
    sw_state_key key = sw_state_key_of(state);
    const json_t *known = json_object_get(states->positions, key.text);
    if (known)
        return &states->rows[json_integer_value(known)];
    json_t *position = json_integer((json_int_t)states->count);
    bool failed = json_object_set_new(states->positions, key.text, position) != 0;
    sw_text_clear(&states->scratch);
    sw_describe_state(state, &states->scratch);
    const char *label =
        sw_arena_string(&states->arena, sw_text_string(&states->scratch), states->scratch.size);
    states->scratch.failed |= failed || !label;
    sw_state_row *row = &states->rows[states->count++];
    *row = (sw_state_row){ .label = label ? label : "", .kind = kind };
    return row;
}

static void add_observed(sw_states *states, const json_t *observed)
{
    const json_t *allowed = json_object_get(observed, "allowed");
    sw_state_row *row = row_for(states, json_object_get(observed, "state"),
                                json_is_true(allowed) ? SW_STATE_UNSEEN : SW_STATE_FORBIDDEN);
    row->count += sw_field_number(observed, "count");
    row->target = row->target || json_is_true(json_object_get(observed, "target"));
    if (json_is_false(allowed) || row->kind <= SW_STATE_FORBIDDEN)
        row->kind = row->count > 0 ? SW_STATE_VIOLATION : SW_STATE_FORBIDDEN;
    else
        row->kind = row->count > 0 ? SW_STATE_SEEN : SW_STATE_UNSEEN;
}

static int rank(const sw_state_row *row)
{
    return row->kind <= SW_STATE_FORBIDDEN ? (int)row->kind : row->target ? 2 : 3;
}

static int compare_rows(const void *left, const void *right)
{
    const sw_state_row *a = left, *b = right;
    if (rank(a) != rank(b))
        return rank(a) - rank(b);
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return strcmp(a->label, b->label);
}

static void add_all(sw_states *states, const json_t *test)
{
    const json_t *allowed = json_object_get(test, "allowed");
    size_t i;
    json_t *item;
    json_array_foreach(allowed, i, item)
        row_for(states, item, SW_STATE_UNSEEN);
    json_array_foreach(json_object_get(test, "targets"), i, item) {
        const json_t *state = json_array_get(allowed, (size_t)json_number_value(item));
        if (state)
            row_for(states, state, SW_STATE_UNSEEN)->target = true;
    }
    json_array_foreach(json_object_get(test, "forbidden_targets"), i, item)
        row_for(states, item, SW_STATE_FORBIDDEN)->target = true;
    json_array_foreach(json_object_get(test, "observed"), i, item)
        add_observed(states, item);
}

/* A forbidden target gets a row even where nobody listed its states. */
static void add_question(const json_t *test, sw_states *states)
{
    sw_verdict verdict = sw_results_verdict(test);
    if (!json_is_false(json_object_get(test, "target_allowed")) && verdict != SW_VERDICT_HELD &&
        verdict != SW_VERDICT_UNEXERCISED)
        return;
    for (size_t i = 0; i < states->count; i++)
        if (states->rows[i].target)
            return;
    const char *question = sw_field_text(test, "question");
    states->rows[states->count++] = (sw_state_row){ .label = *question ? question : "the target",
                                                    .kind = SW_STATE_FORBIDDEN,
                                                    .target = true };
}

sw_states sw_states_join(const json_t *test)
{
    size_t most = 1 + sw_field_size(test, "allowed") + sw_field_size(test, "forbidden_targets") +
                  sw_field_size(test, "observed");
    sw_states states = { .positions = json_object() };
    states.rows = sw_arena_alloc(&states.arena, most, sizeof *states.rows);
    if (states.rows) {
        add_all(&states, test);
        add_question(test, &states);
        qsort(states.rows, states.count, sizeof *states.rows, compare_rows);
    }
    return states;
}

void sw_states_close(sw_states *states, sw_text *out)
{
    out->failed |= !states->rows || states->scratch.failed;
    json_decref(states->positions);
    sw_text_close(&states->scratch);
    sw_arena_close(&states->arena);
}
