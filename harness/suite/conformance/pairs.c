#include "suite/conformance/pairs.h"

#include <stdlib.h>

enum {
    PROPERTIES = 7,
    OF_FORM = 4, /* the first so many */
    VALUES = 16,
    PAIR_KEYS = PROPERTIES * PROPERTIES * VALUES * VALUES,
    FORM_KEYS = VALUES * VALUES * VALUES * VALUES,
    MOST_KEYS = 1 + PROPERTIES * (PROPERTIES + 1) / 2,
    MOST_CANDIDATES = 4096,
    FORM_WEIGHT = MOST_KEYS, /* forms come first: the pairs then come nearly free */
};

typedef struct {
    sw_instruction access;
    uint32_t keys[MOST_KEYS];
    int key_count, most_gain;
} cover_candidate;

struct sw_cover {
    sw_cover_depth depth;
    bool has_orders, is_covered[PAIR_KEYS + FORM_KEYS];
    size_t count;
    cover_candidate candidates[MOST_CANDIDATES];
};

sw_cover *sw_cover_open(sw_cover_depth depth)
{
    sw_cover *cover = calloc(1, sizeof *cover);
    if (cover)
        cover->depth = depth;
    return cover;
}

static uint32_t type_property(const sw_instruction *access)
{
    uint32_t width = (uint32_t)__builtin_ctz(access->width / 8);
    if (access->type)
        return 6 + 2 * access->type + (access->flags & SW_FLAG_PACKED ? 1 : 0);
    return access->is_unsigned ? 3 + width : width;
}

void sw_cover_offer(sw_cover *cover, sw_instruction candidate)
{
    if (cover->count == MOST_CANDIDATES)
        return;
    cover_candidate *c = &cover->candidates[cover->count++];
    uint32_t order = candidate.flags & SW_FLAG_MMIO ? VALUES - 1
                     : candidate.is_volatile        ? VALUES - 2
                                                    : candidate.order;
    const uint32_t values[PROPERTIES] = { candidate.op % VALUES,
                                          candidate.alu,
                                          type_property(&candidate),
                                          (uint32_t)candidate.vector,
                                          order,
                                          candidate.scope,
                                          candidate.flags & SW_FLAG_GENERIC };
    *c = (cover_candidate){ .access = candidate, .most_gain = 2 * FORM_WEIGHT };
    cover->has_orders |= candidate.order != SW_ORDER_RELAXED;
    for (uint32_t i = 0; cover->depth >= SW_COVER_SINGLES && i < PROPERTIES; i++)
        for (uint32_t j = cover->depth >= SW_COVER_PAIRS ? 0 : i; j <= i; j++)
            c->keys[c->key_count++] = ((i * PROPERTIES + j) * VALUES + values[i]) * VALUES + values[j];
    uint32_t form = 0;
    for (int i = 0; i < OF_FORM; i++)
        form = form * VALUES + values[i];
    if (cover->depth == SW_COVER_FORMS)
        c->keys[c->key_count++] = PAIR_KEYS + form;
}

static bool counts(const sw_cover *cover, const cover_candidate *c, uint32_t key)
{
    return key < PAIR_KEYS || !cover->has_orders || c->access.order != SW_ORDER_RELAXED;
}

static int gain_of(const sw_cover *cover, const cover_candidate *c)
{
    int gain = 0;
    for (const uint32_t *key = c->keys; key < c->keys + c->key_count; key++)
        if (!cover->is_covered[*key] && counts(cover, c, *key))
            gain += *key < PAIR_KEYS ? 1 : FORM_WEIGHT;
    return gain;
}

const sw_instruction *sw_cover_take(sw_cover *cover, bool must_add,
                                    bool (*fits)(const sw_instruction *candidate,
                                                 const sw_instruction *other),
                                    const sw_instruction *other)
{
    cover_candidate *best = NULL;
    int most = must_add ? 0 : -1;
    for (cover_candidate *c = cover->candidates; c < cover->candidates + cover->count; c++) {
        if (c->most_gain <= most || (fits && !fits(&c->access, other))) /* a gain only ever falls */
            continue;
        c->most_gain = gain_of(cover, c);
        best = c->most_gain > most ? c : best;
        most = c->most_gain > most ? c->most_gain : most;
    }
    for (int i = 0; best && i < best->key_count; i++)
        cover->is_covered[best->keys[i]] |= counts(cover, best, best->keys[i]);
    return best ? &best->access : NULL;
}
