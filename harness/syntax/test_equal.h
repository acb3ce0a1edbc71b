#ifndef SW_SYNTAX_TEST_EQUAL_H
#define SW_SYNTAX_TEST_EQUAL_H

/* For tests and fuzzing: whether a test comes back from its printed form the same, field by field. */

#include "ir/test_hash.h"
#include "syntax/parse.h"
#include "syntax/print.h"

#include <string.h>

static inline bool sw_address_equal(sw_address a, sw_address b)
{
    return a.index == b.index && a.offset == b.offset && a.size == b.size;
}

static inline bool sw_instruction_equal(const sw_instruction *a, const sw_instruction *b)
{
    return a->op == b->op && a->order == b->order && a->scope == b->scope && a->proxy == b->proxy &&
           a->alu == b->alu && a->compare == b->compare && a->width == b->width &&
           a->is_volatile == b->is_volatile && a->is_unsigned == b->is_unsigned &&
           a->reads_only == b->reads_only && sw_address_equal(a->address, b->address) &&
           sw_address_equal(a->source, b->source) && sw_address_equal(a->mbarrier, b->mbarrier) &&
           a->result == b->result && a->a.reg == b->a.reg && a->a.constant == b->a.constant &&
           a->b.reg == b->b.reg && a->b.constant == b->b.constant && a->label == b->label &&
           a->type == b->type && a->space == b->space &&
           !((a->flags ^ b->flags) & ~(unsigned)SW_FLAG_MEMBAR) &&
           sw_instruction_is_membar(a) == sw_instruction_is_membar(b) && a->vector == b->vector &&
           a->count == b->count && a->bytes == b->bytes;
}

static inline bool sw_thread_equal(const sw_thread *a, const sw_thread *b)
{
    bool same = sw_thread_is_host(a) == sw_thread_is_host(b) && a->warp == b->warp && a->cta == b->cta &&
                a->cluster == b->cluster && a->gpu == b->gpu && a->code_count == b->code_count &&
                a->register_count == b->register_count && a->label_count == b->label_count;
    for (int i = 0; same && i < a->code_count; i++)
        same = sw_instruction_equal(&a->code[i], &b->code[i]);
    for (int i = 0; same && i < a->register_count; i++)
        same = strcmp(a->registers[i].name, b->registers[i].name) == 0 &&
               a->registers[i].initial == b->registers[i].initial &&
               a->registers[i].width == b->registers[i].width;
    return same;
}

static inline const char *sw_location_name(const sw_test *test, int index)
{
    return index == SW_NONE ? "" : test->locations[index].name;
}

/* By name, since a location that is not declared is numbered after those that are. */
static inline bool sw_has_location(const sw_test *test, const sw_test *of, const sw_location *a)
{
    for (const sw_location *b = test->locations; b < test->locations + test->location_count; b++)
        if (strcmp(a->name, b->name) == 0)
            return (a->initial == b->initial || a->object == SW_OBJECT_TENSORMAP) && a->width == b->width &&
                   a->place == b->place && a->owner == b->owner && a->proxy == b->proxy &&
                   a->length == b->length && a->object == b->object &&
                   strcmp(sw_location_name(of, a->alias_of), sw_location_name(test, b->alias_of)) == 0 &&
                   strcmp(sw_location_name(of, a->after), sw_location_name(test, b->after)) == 0;
    return false;
}

/* The hash stands for what each address names, the elements of vectors, grids, streams, events, the columns
 * and the question. */
static inline bool sw_test_equal(const sw_test *a, const sw_test *b)
{
    sw_hash first = sw_test_hash(a), second = sw_test_hash(b);
    bool same = strcmp(a->name, b->name) == 0 && strcmp(a->description, b->description) == 0 &&
                first.high == second.high && first.low == second.low && a->thread_count == b->thread_count &&
                a->location_count == b->location_count;
    for (int t = 0; same && t < a->thread_count; t++)
        same = sw_thread_equal(&a->threads[t], &b->threads[t]);
    for (int i = 0; same && i < a->location_count; i++)
        same = sw_has_location(b, a, &a->locations[i]);
    return same;
}

/* On failure, shows the printed form on standard error. */
static inline bool sw_round_trips(const sw_test *test)
{
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    sw_text text = { 0 };
    const sw_test *again;
    sw_test_print(test, &text);
    bool same = sw_test_parse(&arena, "printed", sw_text_string(&text), text.size, &again, &diag) == SW_OK &&
                sw_test_equal(test, again);
    if (!same)
        fprintf(stderr, "does not come back the same: %s\n%s", diag.message, sw_text_string(&text));
    sw_text_close(&text);
    sw_arena_close(&arena);
    return same;
}

#endif
