/* The hash of a test. Results files store it: keep what is hashed, and the numbers of the enumerators,
 * as they are. A new field may be hashed only where it differs from what older tests have. */

#include "ir/test_hash.h"

#include "ir/barriers.h"

static void add_number(sw_hash *hash, int64_t number)
{
    unsigned char bytes[10]; /* seven bits a byte, so that the usual small numbers are quick */
    size_t count = 0;
    uint64_t bits = (uint64_t)number + 1;
    for (; bits >= 0x80; bits >>= 7)
        bytes[count++] = (unsigned char)(bits | 0x80);
    bytes[count++] = (unsigned char)bits;
    sw_hash_bytes(hash, bytes, count);
}

static void add_numbers(sw_hash *hash, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_number(hash, numbers[i]);
}

/* Fields that release 0.1.0 did not have. They are hashed unless all are 0. */
static void add_later_fields(sw_hash *hash, const int64_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fields[i]) {
            sw_hash_string(hash, "+");
            add_numbers(hash, fields, count);
            return;
        }
    }
}

/* Hashed where it is used, so that the order of declarations, and unused ones, do not count. */
static void add_location(sw_hash *hash, const sw_test *test, int index)
{
    while (index != SW_NONE) {
        const sw_location *location = &test->locations[index];
        bool is_map = location->object == SW_OBJECT_TENSORMAP;
        const int64_t fields[] = { is_map ? 0 : location->initial,
                                   location->width,
                                   location->place,
                                   location->owner,
                                   location->proxy,
                                   location->alias_of != SW_NONE };
        sw_hash_string(hash, location->name);
        add_numbers(hash, fields, SW_COUNT(fields));
        add_later_fields(hash, (const int64_t[]){ location->length, location->object }, 2);
        index = is_map                          ? (int)location->initial
                : location->alias_of != SW_NONE ? location->alias_of
                                                : location->after;
    }
    sw_hash_string(hash, "");
}

static void add_register(sw_hash *hash, const sw_thread *thread, int index)
{
    sw_hash_string(hash, index == SW_NONE ? "" : thread->registers[index].name);
    add_number(hash, index == SW_NONE ? 0 : thread->registers[index].initial);
}

/* Whether an access that a fence for one state space leaves out might need it. */
static bool space_matters(const sw_test *test, int t, const sw_instruction *fence)
{
    uint64_t copied = 0, accessed = 0;
    for (int u = 0; fence->space != SW_IN_ANY_SPACE && u < test->thread_count; u++) {
        for (const sw_instruction *at = test->threads[u].code;
             at < test->threads[u].code + test->threads[u].code_count; at++) {
            const int ends[] = { at->address.base, at->source.base };
            for (size_t i = 0; i < SW_COUNT(ends); i++) {
                if (ends[i] == SW_NONE ||
                    sw_space_covers(test, fence->space, t, ends[i], sw_location_copy(test, ends[i], u)))
                    continue;
                bool may_need = sw_op_is(at->op, SW_WRITES) || u != t || at < fence;
                *(sw_op_is(at->op, SW_IS_BULK) ? &copied : &accessed) |= (uint64_t)may_need
                                                                         << sw_location_root(test, ends[i]);
            }
        }
    }
    return (copied | (fence->space ? sw_tensor_arrays(test) : 0)) & accessed;
}

/* A mask, count, size or state space counts only where it may change the answer. */
static void add_later_operands(sw_hash *hash, const sw_test *test, const sw_thread *thread,
                               const sw_instruction *at)
{
    int t = (int)(thread - test->threads);
    bool is_barrier = sw_op_is_barrier(at->op),
         is_counted = at->mbarrier.base != SW_NONE && test->locations[at->mbarrier.base].object;
    bool is_sized = sw_op_is(at->op, SW_COPIES) &&
                    (test->locations[at->address.base].length || test->locations[at->source.base].length);
    unsigned idle =
        at->flags & SW_FLAG_UNALIGNED && !sw_barrier_may_diverge(test, t, at) ? SW_FLAG_UNALIGNED : 0U;
    const int64_t fields[] = { at->type,
                               space_matters(test, t, at) ? at->space : 0,
                               at->flags & ~(idle | SW_FLAG_MEMBAR),
                               at->vector,
                               is_barrier && !sw_barrier_count_matters(test, t, at) ? 0 : at->count,
                               is_sized ? at->address.size : 0,
                               is_counted ? sw_transaction_bytes(at) : 0,
                               at->address.offset,
                               at->source.offset,
                               at->mbarrier.offset };
    add_later_fields(hash, fields, SW_COUNT(fields));
    const int indexes[] = { at->address.index, at->source.index, at->mbarrier.index };
    for (size_t i = 0; i < SW_COUNT(indexes); i++) {
        if (indexes[i] != SW_NONE) {
            const int64_t which = (int64_t)i + 1;
            add_later_fields(hash, &which, 1);
            add_register(hash, thread, indexes[i]);
        }
    }
    for (int i = 0; i < at->vector; i++) {
        add_register(hash, thread, at->elements[i].result);
        add_register(hash, thread, at->elements[i].value.reg);
        add_number(hash, at->elements[i].value.constant);
    }
}

static void add_call(sw_hash *hash, const sw_test *test, const sw_instruction *call)
{
    add_number(hash, call->grid);
    sw_hash_string(hash, call->event == SW_NONE ? "" : test->events[call->event]);
    sw_hash_string(hash, call->stream == SW_NONE ? "" : test->streams[call->stream].name);
    add_number(hash, call->stream == SW_NONE ? 0 : test->streams[call->stream].kind);
}

static void add_instruction(sw_hash *hash, const sw_test *test, const sw_thread *thread,
                            const sw_instruction *instruction)
{
    const int64_t fields[] = { instruction->op,
                               instruction->order,
                               instruction->order == SW_ORDER_WEAK ? SW_SCOPE_CTA : instruction->scope,
                               instruction->proxy,
                               instruction->alu,
                               instruction->compare,
                               instruction->width,
                               instruction->is_volatile,
                               instruction->is_unsigned,
                               instruction->reads_only,
                               instruction->a.constant,
                               instruction->b.constant,
                               sw_label_position(thread, instruction->label) };
    add_numbers(hash, fields, SW_COUNT(fields));
    add_location(hash, test, instruction->address.base);
    add_location(hash, test, instruction->source.base);
    add_location(hash, test, instruction->mbarrier.base);
    add_register(hash, thread, instruction->result);
    add_register(hash, thread, instruction->a.reg);
    add_register(hash, thread, instruction->b.reg);
    add_later_operands(hash, test, thread, instruction);
    if (sw_op_is(instruction->op, SW_IS_API))
        add_call(hash, test, instruction);
}

static void add_term(sw_hash *hash, const sw_test *test, sw_term term)
{
    sw_hash_string(hash, term.column == SW_NONE ? "" : test->columns[term.column].name);
    add_number(hash, term.constant);
}

static void add_prop(sw_hash *hash, const sw_test *test, const sw_prop *prop)
{
    add_number(hash, prop ? (int)prop->kind : SW_NONE);
    if (prop && prop->kind == SW_PROP_COMPARE) {
        add_number(hash, prop->compare);
        add_term(hash, test, prop->a);
        add_term(hash, test, prop->b);
    } else if (prop) {
        add_prop(hash, test, prop->left);
        add_prop(hash, test, prop->right);
    }
}

sw_hash sw_test_hash(const sw_test *test)
{
    sw_hash hash = sw_hash_start();
    const int64_t sizes[] = { test->thread_count, test->column_count, test->state_width, test->quantifier };
    add_numbers(&hash, sizes, SW_COUNT(sizes));
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        const int64_t fields[] = { thread->warp, thread->cta, thread->cluster, thread->gpu,
                                   thread->code_count };
        add_numbers(&hash, fields, SW_COUNT(fields));
        const int64_t grid = thread->agent.grid;
        add_later_fields(&hash, &grid, 1);
        for (int i = 0; i < thread->code_count; i++)
            add_instruction(&hash, test, thread, &thread->code[i]);
    }
    for (const sw_column *column = test->columns; column < test->columns + test->column_count; column++) {
        add_number(&hash, column->thread);
        const int64_t element = column->element;
        add_later_fields(&hash, &element, 1);
        if (column->thread == SW_NONE)
            add_location(&hash, test, column->index);
        else
            add_register(&hash, &test->threads[column->thread], column->index);
    }
    add_prop(&hash, test, test->question);
    add_prop(&hash, test, test->filter);
    return hash;
}
