#include "ir/test.h"

sw_instruction sw_instruction_make(sw_op op)
{
    const sw_element no_element = { SW_NONE, { SW_NONE, 0 } };
    const sw_address none = { SW_NONE, SW_NONE, 0, 0 };
    return (sw_instruction){ .op = op,
                             .order = sw_ops[op].default_order,
                             .scope = sw_ops[op].scopes ? (sw_test_scope)__builtin_ctz(sw_ops[op].scopes)
                                                        : SW_SCOPE_CTA,
                             .width = 32,
                             .address = none,
                             .source = none,
                             .mbarrier = none,
                             .result = SW_NONE,
                             .a = { SW_NONE, 0 },
                             .b = { SW_NONE, 0 },
                             .elements = { no_element, no_element, no_element, no_element },
                             .label = SW_NONE,
                             .grid = SW_NONE,
                             .stream = SW_NONE,
                             .event = SW_NONE };
}

const sw_spelling *sw_instruction_spelling(const sw_instruction *instruction)
{
    sw_op op = instruction->op;
    int variant = sw_op_is(op, SW_COMPARES)                              ? (int)instruction->compare
                  : sw_op_is(op, SW_COMPUTES)                            ? (int)instruction->alu
                  : sw_op_is(op, SW_IS_MEMORY_FENCE | SW_IS_PROXY_FENCE) ? 0
                                                                         : (int)instruction->proxy;
    for (const sw_spelling *spelling = sw_ops[op].spellings; spelling->name; spelling++)
        if (spelling->variant == variant)
            return spelling;
    return NULL;
}

sw_instruction sw_instruction_spelt(sw_op op, const sw_spelling *spelling)
{
    sw_instruction instruction = sw_instruction_make(op);
    if (sw_op_is(op, SW_COMPARES))
        instruction.compare = (sw_compare)spelling->variant;
    else if (sw_op_is(op, SW_COMPUTES))
        instruction.alu = (sw_alu)spelling->variant;
    else if (!sw_op_is(op, SW_IS_MEMORY_FENCE))
        instruction.proxy = (sw_proxy)spelling->variant;
    else if (spelling->variant) {
        instruction.order = (sw_test_order)spelling->variant;
        instruction.flags = SW_FLAG_MEMBAR;
    }
    return instruction;
}

int sw_label_position(const sw_thread *thread, int label)
{
    for (int i = 0; label != SW_NONE && i < thread->code_count; i++)
        if (thread->code[i].label == label && sw_op_is(thread->code[i].op, SW_IS_LABEL))
            return i;
    return SW_NONE;
}

bool sw_branch_goes_back(const sw_thread *thread, int at)
{
    return sw_op_is(thread->code[at].op, SW_BRANCHES) &&
           sw_label_position(thread, thread->code[at].label) < at;
}

bool sw_is_jumped_over(const sw_thread *thread, int at)
{
    for (int from = 0; from < thread->code_count; from++) {
        const sw_instruction *jump = &thread->code[from];
        if (sw_op_is(jump->op, SW_BRANCHES) && (from < at) != (sw_label_position(thread, jump->label) < at))
            return true;
    }
    return false;
}

bool sw_test_uses(const sw_test *test, unsigned effects)
{
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            if (sw_op_is(test->threads[t].code[i].op, effects))
                return true;
    return false;
}

uint32_t sw_transaction_bytes(const sw_instruction *instruction)
{
    return instruction->bytes ? instruction->bytes
           : sw_op_is(instruction->op, SW_IS_BULK) && instruction->address.size < 16
               ? 16
               : instruction->address.size;
}

uint32_t sw_address_alignment(const sw_test *test, const sw_instruction *instruction,
                              const sw_address *address)
{
    const sw_location *location = &test->locations[address->base];
    if (sw_op_is(instruction->op, SW_IS_API) && instruction->order == SW_ORDER_WEAK)
        return location->width / 8;
    return sw_op_is(instruction->op, SW_IS_BULK) && location->length && location->object == SW_OBJECT_DATA
               ? 16
               : address->size;
}

int sw_cluster_block(const sw_test *test, int thread, int rank)
{
    int last = SW_NONE; /* blocks are numbered in order of first use */
    for (int t = 0; t < test->thread_count; t++) {
        if (test->threads[t].cluster != test->threads[thread].cluster || test->threads[t].cta <= last)
            continue;
        last = test->threads[t].cta;
        if (rank-- == 0)
            return last;
    }
    return SW_NONE;
}

uint64_t sw_tensor_arrays(const sw_test *test)
{
    uint64_t arrays = 0;
    for (int i = 0; i < test->location_count; i++)
        if (test->locations[i].object == SW_OBJECT_TENSORMAP)
            arrays |= (uint64_t)1 << test->locations[i].initial;
    for (const sw_thread *thread = test->threads; arrays && thread < test->threads + test->thread_count;
         thread++)
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            if (at->op == SW_OP_TENSORMAP_REPLACE)
                arrays |= (uint64_t)1 << at->source.base;
    return arrays;
}

bool sw_space_covers(const sw_test *test, sw_state_space space, int thread, int location, int copy)
{
    sw_place place = test->locations[location].place;
    if (space == SW_IN_ANY_SPACE || !sw_place_is_shared(place))
        return space == SW_IN_ANY_SPACE || space == (place == SW_PLACE_LOCAL ? SW_IN_LOCAL : SW_IN_GLOBAL);
    return space == SW_IN_SHARED_CLUSTER || (space == SW_IN_SHARED && copy == test->threads[thread].cta);
}

sw_overlap sw_address_overlap(const sw_test *test, sw_address a, sw_address b)
{
    if (a.base == SW_NONE || b.base == SW_NONE ||
        sw_location_root(test, a.base) != sw_location_root(test, b.base))
        return SW_DISJOINT;
    if (a.index != SW_NONE || b.index != SW_NONE)
        return SW_OVERLAPS_PARTLY;
    if (a.offset == b.offset && a.size == b.size)
        return SW_OVERLAPS_COMPLETELY;
    return a.offset < b.offset + b.size && b.offset < a.offset + a.size ? SW_OVERLAPS_PARTLY : SW_DISJOINT;
}

sw_test *sw_test_clone(sw_arena *arena, const sw_test *test)
{
    sw_test *copy = sw_arena_copy(arena, test, 1, sizeof *test);
    if (!copy)
        return NULL;
    copy->threads = sw_arena_copy(arena, test->threads, (size_t)test->thread_count, sizeof(sw_thread));
    copy->locations =
        sw_arena_copy(arena, test->locations, (size_t)test->location_count, sizeof(sw_location));
    if (!copy->threads || !copy->locations)
        return NULL;
    for (int t = 0; t < test->thread_count; t++) {
        sw_thread *thread = &copy->threads[t];
        thread->code = sw_arena_copy(arena, thread->code, (size_t)thread->code_count, sizeof(sw_instruction));
        if (!thread->code)
            return NULL;
    }
    return copy;
}

bool sw_scope_includes(const sw_test *test, sw_test_scope scope, int from, int to)
{
    const sw_thread *a = &test->threads[from], *b = &test->threads[to];
    if (from == to || scope == SW_SCOPE_SYS)
        return true;
    if (sw_thread_is_host(a) || sw_thread_is_host(b))
        return false;
    if (scope == SW_SCOPE_CTA)
        return a->cta == b->cta;
    return scope == SW_SCOPE_CLUSTER ? a->cluster == b->cluster : a->gpu == b->gpu;
}

int sw_location_root(const sw_test *test, int location)
{
    while (test->locations[location].alias_of != SW_NONE)
        location = test->locations[location].alias_of;
    return location;
}

int sw_location_head(const sw_test *test, int location)
{
    for (location = sw_location_root(test, location); test->locations[location].after != SW_NONE;)
        location = sw_location_root(test, test->locations[location].after);
    return location;
}

int sw_location_copy(const sw_test *test, int location, int thread)
{
    const sw_location *root = &test->locations[sw_location_root(test, location)];
    if (root->place == SW_PLACE_SHARED_OF)
        return root->owner;
    if (root->place == SW_PLACE_SHARED)
        return test->threads[thread].cta;
    return root->place == SW_PLACE_LOCAL ? thread : 0;
}

const char *sw_place_name(sw_place place)
{
    static const char *const names[] = { "global", "shared", "local", "shared", "mapped", "managed" };
    return names[place];
}

unsigned sw_instruction_default_width(const sw_thread *thread, const sw_instruction *instruction)
{
    if (sw_op_is(instruction->op, SW_IS_LOCAL))
        for (uint64_t left = sw_registers_read(instruction); left; left &= left - 1)
            if (thread->registers[__builtin_ctzll(left)].width == 64)
                return 64;
    return 32;
}

bool sw_place_is_shared(sw_place place)
{
    return place == SW_PLACE_SHARED || place == SW_PLACE_SHARED_OF;
}

bool sw_thread_reaches(const sw_test *test, int thread, int location)
{
    const sw_location *root = &test->locations[sw_location_root(test, location)];
    if (sw_thread_is_host(&test->threads[thread]))
        return root->place == SW_PLACE_MAPPED || root->place == SW_PLACE_MANAGED;
    for (int t = 0; root->place == SW_PLACE_SHARED_OF && t < test->thread_count; t++)
        if (test->threads[t].cta == root->owner)
            return test->threads[t].cluster == test->threads[thread].cluster;
    return true;
}

bool sw_place_is_global(sw_place place)
{
    return !sw_place_is_shared(place) && place != SW_PLACE_LOCAL;
}

static uint64_t register_bit(int index)
{
    return index == SW_NONE ? 0 : (uint64_t)1 << index;
}

uint64_t sw_registers_read(const sw_instruction *instruction)
{
    uint64_t registers = register_bit(instruction->a.reg) | register_bit(instruction->b.reg) |
                         register_bit(instruction->address.index) | register_bit(instruction->source.index) |
                         register_bit(instruction->mbarrier.index);
    for (int i = 0; i < instruction->vector; i++)
        registers |= register_bit(instruction->elements[i].value.reg);
    return registers;
}

uint64_t sw_registers_written(const sw_instruction *instruction)
{
    uint64_t registers = register_bit(instruction->result);
    for (int i = 0; i < instruction->vector; i++)
        registers |= register_bit(instruction->elements[i].result);
    return registers;
}

bool sw_location_is_unset(const sw_test *test, int location)
{
    if (test->locations[location].is_declared)
        return false;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++)
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            if ((at->address.base == location && sw_op_is(at->op, SW_WRITES)) ||
                at->mbarrier.base == location)
                return false;
    return true;
}

bool sw_prop_mentions(const sw_prop *prop, int column)
{
    return prop && (prop->a.column == column || prop->b.column == column ||
                    sw_prop_mentions(prop->left, column) || sw_prop_mentions(prop->right, column));
}

bool sw_test_has_question(const sw_test *test)
{
    for (int c = 0; c < test->state_width; c++)
        if (sw_prop_mentions(test->question, c))
            return true;
    return sw_state_is_target(test, NULL);
}

bool sw_is_in_loop(const sw_thread *thread, int at)
{
    for (int from = at; from < thread->code_count; from++)
        if (sw_op_is(thread->code[from].op, SW_BRANCHES) &&
            sw_label_position(thread, thread->code[from].label) <= at)
            return true;
    return false;
}
