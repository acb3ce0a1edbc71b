#include "ir/canonical_hash.h"

#include "base/random.h"

enum { MOST_PERMUTED = 4, MOST_NAMES = 128 };
enum { GRIDS = 4, STREAMS, EVENTS }; /* numbered apart from warps, blocks, clusters and GPUs */

/* Numbers things from 1 in the order in which they are first met. */
typedef struct {
    int count;
    uint64_t keys[MOST_NAMES];
} numbering;

typedef struct {
    const sw_test *test;
    bool renames_values;
    numbering locations, registers, labels, groups, values;
} renaming;

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return sw_random_mix(hash + 0x9e3779b97f4a7c15U * (value + 1));
}

static uint64_t number(numbering *names, int space, int64_t name)
{
    uint64_t key = (uint64_t)name << 8 | (uint8_t)space;
    for (int i = 0; i < names->count; i++)
        if (names->keys[i] == key)
            return (uint64_t)i + 1;
    if (names->count == MOST_NAMES)
        return mix(0, key);
    names->keys[names->count++] = key;
    return (uint64_t)names->count;
}

static uint64_t location_hash(renaming *in, int index)
{
    if (index == SW_NONE)
        return 0;
    const sw_location *location = &in->test->locations[index];
    uint64_t hash = number(&in->locations, 0, index) << 16 | location->place << 8 | location->proxy;
    if (location->owner != SW_NONE)
        hash = mix(hash, number(&in->groups, 1, location->owner));
    if (location->alias_of != SW_NONE || location->after != SW_NONE)
        hash = mix(mix(hash, location_hash(in, location->alias_of)), location_hash(in, location->after));
    return mix(hash, (uint64_t)location->initial);
}

static uint64_t register_hash(renaming *in, int thread, int index)
{
    if (index == SW_NONE)
        return 0;
    return mix(number(&in->registers, thread, index),
               (uint64_t)in->test->threads[thread].registers[index].initial);
}

static uint64_t value_hash(renaming *in, int location, sw_value value)
{
    return in->renames_values && location != SW_NONE && value ? number(&in->values, location, value)
                                                              : (uint64_t)value;
}

static uint64_t instruction_hash(renaming *in, int thread, const sw_instruction *instruction)
{
    uint64_t hash = (uint64_t)instruction->op << 48 | (uint64_t)instruction->order << 40 |
                    (uint64_t)instruction->alu << 32 | instruction->scope << 28 | instruction->proxy << 24 |
                    instruction->compare << 20 | instruction->width << 4 |
                    (unsigned)instruction->is_volatile << 2 | (unsigned)instruction->is_unsigned << 1 |
                    instruction->reads_only;
    hash = mix(hash, location_hash(in, instruction->address.base));
    hash = mix(hash, register_hash(in, thread, instruction->result));
    hash = mix(hash, value_hash(in, instruction->address.base, instruction->a.constant));
    hash = mix(hash, (uint64_t)instruction->flags << 40 | (uint64_t)instruction->address.offset << 16 |
                         instruction->type << 8 | instruction->space);
    if (in->renames_values)
        return hash;
    if (sw_op_is(instruction->op, SW_IS_API)) {
        hash = mix(hash, number(&in->groups, GRIDS, instruction->grid));
        hash = mix(hash, number(&in->groups, EVENTS, instruction->event));
        hash = mix(hash, number(&in->groups, STREAMS, instruction->stream));
        hash = mix(hash, instruction->stream == SW_NONE ? 0 : in->test->streams[instruction->stream].kind);
    }
    hash = mix(hash, (uint64_t)instruction->count << 32 | instruction->bytes);
    hash = mix(hash, (uint64_t)instruction->source.offset << 32 | instruction->mbarrier.offset);
    hash = mix(hash, register_hash(in, thread, instruction->address.index));
    for (int i = 0; i < instruction->vector; i++) {
        hash = mix(hash, register_hash(in, thread, instruction->elements[i].result));
        hash = mix(hash, register_hash(in, thread, instruction->elements[i].value.reg));
        hash = mix(hash, (uint64_t)instruction->elements[i].value.constant);
    }
    hash = mix(hash, location_hash(in, instruction->source.base));
    hash = mix(hash, location_hash(in, instruction->mbarrier.base));
    hash = mix(hash, register_hash(in, thread, instruction->a.reg));
    hash = mix(hash, register_hash(in, thread, instruction->b.reg));
    hash = mix(hash, number(&in->labels, thread, instruction->label));
    return mix(hash, (uint64_t)instruction->b.constant);
}

/* The location whose value a term shows, or SW_NONE. */
static int shown_location(const sw_test *test, sw_term term)
{
    if (term.column == SW_NONE)
        return SW_NONE;
    const sw_column *column = &test->columns[term.column];
    if (column->thread == SW_NONE)
        return column->index;
    const sw_thread *thread = &test->threads[column->thread];
    for (int i = thread->code_count - 1; i >= 0; i--)
        if (thread->code[i].result == column->index)
            return thread->code[i].address.base;
    return SW_NONE;
}

static uint64_t term_hash(renaming *in, sw_term term, sw_term other)
{
    if (term.column == SW_NONE)
        return value_hash(in, shown_location(in->test, other), term.constant);
    const sw_column *column = &in->test->columns[term.column];
    return column->thread == SW_NONE ? location_hash(in, column->index) + column->element
                                     : register_hash(in, column->thread, column->index);
}

/* A sum, so that the order and grouping of a chain of one connective do not count. */
static uint64_t prop_hash(renaming *in, const sw_prop *prop, sw_prop_kind parent)
{
    if (!prop)
        return 0;
    if (prop->kind == SW_PROP_COMPARE) {
        uint64_t left = mix(prop->compare, term_hash(in, prop->a, prop->b));
        return mix(left, term_hash(in, prop->b, prop->a));
    }
    uint64_t sum = prop_hash(in, prop->left, prop->kind);
    sum += prop_hash(in, prop->right, prop->kind);
    return prop->kind == parent && parent != SW_PROP_NOT ? sum : mix(sum, prop->kind);
}

static uint64_t ordered_hash(renaming *in, const int *order)
{
    const sw_test *test = in->test;
    in->locations.count = in->registers.count = in->labels.count = in->groups.count = in->values.count = 0;
    uint64_t hash = test->quantifier;
    for (int p = 0; p < test->thread_count; p++) {
        const sw_thread *thread = &test->threads[order[p]];
        const int groups[] = { thread->warp, thread->cta, thread->cluster, thread->gpu };
        uint64_t place = thread->agent.kind;
        for (int level = 0; level < (int)SW_COUNT(groups); level++)
            place = place << 8 | number(&in->groups, level, groups[level]);
        if (thread->agent.grid)
            place = place << 8 | number(&in->groups, GRIDS, thread->agent.grid);
        hash = mix(hash, place);
        for (int i = 0; i < thread->code_count; i++)
            hash = mix(hash, instruction_hash(in, order[p], &thread->code[i]));
    }
    hash = mix(hash, prop_hash(in, test->question, SW_PROP_COMPARE));
    return mix(hash, prop_hash(in, test->filter, SW_PROP_COMPARE));
}

/* The least hash over every order of the threads from `first` on. */
static uint64_t least_hash(renaming *in, int *order, int first)
{
    int count = in->test->thread_count;
    if (first + 1 >= count || count > MOST_PERMUTED)
        return ordered_hash(in, order);
    uint64_t least = UINT64_MAX;
    for (int i = first; i < count; i++) {
        int chosen = order[i];
        order[i] = order[first];
        order[first] = chosen;
        uint64_t hash = least_hash(in, order, first + 1);
        least = hash < least ? hash : least;
        order[first] = order[i];
        order[i] = chosen;
    }
    return least;
}

static bool only_stores_constants(const sw_test *test)
{
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *instruction = &test->threads[t].code[i];
            if (instruction->vector || instruction->address.offset || instruction->address.index != SW_NONE)
                return false;
            if (instruction->op != SW_OP_LOAD && !sw_op_is(instruction->op, SW_IS_MEMORY_FENCE) &&
                (instruction->op != SW_OP_STORE || instruction->a.reg != SW_NONE))
                return false;
        }
    }
    return true;
}

uint64_t sw_canonical_hash(const sw_test *test)
{
    renaming in = { .test = test, .renames_values = only_stores_constants(test) };
    int order[SW_MAX_THREADS];
    for (int t = 0; t < SW_MAX_THREADS; t++)
        order[t] = t;
    return least_hash(&in, order, 0);
}
