#include "ir/test.h"

sw_instruction sw_instruction_make(sw_op op)
{
    const sw_address none = { SW_NONE, SW_NONE, 0, 0 };
    return (sw_instruction){ .op = op,
                             .order = sw_ops[op].default_order,
                             .width = 32,
                             .address = none,
                             .source = none,
                             .mbarrier = none,
                             .result = SW_NONE,
                             .a = { SW_NONE, 0 },
                             .b = { SW_NONE, 0 },
                             .label = SW_NONE };
}

const sw_spelling *sw_instruction_spelling(const sw_instruction *instruction)
{
    sw_op op = instruction->op;
    int variant = sw_op_is(op, SW_COMPUTES)   ? (int)instruction->alu
                  : sw_op_is(op, SW_BRANCHES) ? (int)instruction->compare
                  : sw_op_is(op, SW_IS_FENCE) ? 0
                                              : (int)instruction->proxy;
    for (const sw_spelling *spelling = sw_ops[op].spellings; spelling->name; spelling++)
        if (spelling->variant == variant)
            return spelling;
    return NULL;
}

sw_instruction sw_instruction_spelt(sw_op op, const sw_spelling *spelling)
{
    sw_instruction instruction = sw_instruction_make(op);
    if (sw_op_is(op, SW_COMPUTES))
        instruction.alu = (sw_alu)spelling->variant;
    else if (sw_op_is(op, SW_BRANCHES))
        instruction.compare = (sw_compare)spelling->variant;
    else if (!sw_op_is(op, SW_IS_FENCE))
        instruction.proxy = (sw_proxy)spelling->variant;
    else if (spelling->variant)
        instruction.order = (sw_test_order)spelling->variant;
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
    for (int from = 0; from < thread->code_count; from++)
        if (sw_op_is(thread->code[from].op, SW_BRANCHES) &&
            (from < at) != (sw_label_position(thread, thread->code[from].label) < at))
            return true;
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

bool sw_same_barrier_group(const sw_test *test, int t, const sw_instruction *a, int u,
                           const sw_instruction *b)
{
    const sw_thread *one = &test->threads[t], *other = &test->threads[u];
    const bool together[] = { [SW_BARRIER_WARP] = one->warp == other->warp,
                              [SW_BARRIER_BLOCK] = one->cta == other->cta,
                              [SW_BARRIER_CLUSTER] = one->cluster == other->cluster };
    return sw_ops[a->op].barrier == sw_ops[b->op].barrier && together[sw_ops[a->op].barrier];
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
    const int registers[] = { instruction->a.reg, instruction->b.reg };
    if (sw_op_is(instruction->op, SW_IS_LOCAL))
        for (size_t i = 0; i < SW_COUNT(registers); i++)
            if (registers[i] != SW_NONE && thread->registers[registers[i]].width == 64)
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
    return register_bit(instruction->a.reg) | register_bit(instruction->b.reg);
}

uint64_t sw_registers_written(const sw_instruction *instruction)
{
    return register_bit(instruction->result);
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
