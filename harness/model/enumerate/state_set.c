#include "model/enumerate/state_set.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>

int sw_state_compare(const sw_value *a, const sw_value *b, size_t width)
{
    for (size_t i = 0; i < width; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

/* The slot that holds the row, or the empty one where it belongs. */
static uint32_t *slot_of(const sw_state_set *rows, const sw_value *row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < rows->width; i++)
        hash = (hash + (uint64_t)row[i]) * 0x9e3779b97f4a7c15U;
    for (hash = sw_random_mix(hash);; hash++) {
        uint32_t *slot = &rows->slots[hash & (2 * rows->capacity - 1)];
        if (!*slot || sw_state_compare(sw_state_set_at(rows, *slot - 1), row, rows->width) == 0)
            return slot;
    }
}

static bool grow(sw_state_set *rows)
{
    size_t capacity = rows->capacity ? 2 * rows->capacity : 16;
    sw_value *values = realloc(rows->values, (capacity * rows->width + 1) * sizeof *values);
    if (!values)
        return false;
    rows->values = values;
    uint32_t *slots = calloc(2 * capacity, sizeof *slots);
    if (!slots)
        return false;
    free(rows->slots);
    rows->slots = slots;
    rows->capacity = capacity;
    for (size_t number = 0; number < rows->count; number++)
        *slot_of(rows, sw_state_set_at(rows, number)) = (uint32_t)number + 1;
    return true;
}

int sw_state_set_find(const sw_state_set *rows, const sw_value *row)
{
    return rows->count ? (int)*slot_of(rows, row) - 1 : SW_NONE;
}

int sw_state_set_add(sw_state_set *rows, const sw_value *row)
{
    if (rows->count == rows->capacity && !grow(rows))
        return SW_NONE;
    uint32_t *slot = slot_of(rows, row);
    if (!*slot) {
        memcpy(rows->values + rows->count * rows->width, row, rows->width * sizeof *row);
        *slot = (uint32_t)++rows->count;
    }
    return (int)*slot - 1;
}

sw_status sw_states_add(sw_state_set *states, const sw_value *state, sw_diag *diag)
{
    if (states->count == SW_MAX_STATES && sw_state_set_find(states, state) == SW_NONE)
        return sw_fail(diag, SW_ERR_LIMIT, "more than %d final states, which is the model's limit",
                       SW_MAX_STATES);
    return sw_state_set_add(states, state) == SW_NONE ? sw_fail_nomem(diag) : SW_OK;
}

typedef struct {
    const sw_value *values;
    size_t width;
} view;

static int compare_views(const void *a, const void *b)
{
    const view *one = a, *other = b;
    return sw_state_compare(one->values, other->values, one->width);
}

sw_value *sw_state_set_sorted(const sw_state_set *rows, sw_arena *arena)
{
    view *views = malloc((rows->count + 1) * sizeof *views);
    sw_value *sorted = views ? sw_arena_alloc(arena, rows->count * rows->width, sizeof *sorted) : NULL;
    if (sorted) {
        for (size_t i = 0; i < rows->count; i++)
            views[i] = (view){ sw_state_set_at(rows, i), rows->width };
        qsort(views, rows->count, sizeof *views, compare_views);
        for (size_t i = 0; i < rows->count; i++)
            memcpy(sorted + i * rows->width, views[i].values, rows->width * sizeof *sorted);
    }
    free(views);
    return sorted;
}

void sw_state_set_close(sw_state_set *rows)
{
    free(rows->values);
    free(rows->slots);
    *rows = (sw_state_set){ .width = rows->width };
}
