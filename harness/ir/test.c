#include "ir/test.h"

#include <string.h>
#include <strings.h>

sw_instruction sw_instruction_make(sw_op op)
{
    return (sw_instruction){ .op = op,
                             .width = 32,
                             .location = SW_NONE,
                             .source = SW_NONE,
                             .mbarrier = SW_NONE,
                             .result = SW_NONE,
                             .a = { SW_NONE, 0 },
                             .b = { SW_NONE, 0 },
                             .label = SW_NONE };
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

static uint64_t unsigned_bits(sw_value value, unsigned width)
{
    return width >= 64 ? (uint64_t)value : (uint64_t)value & (((uint64_t)1 << width) - 1);
}

sw_value sw_value_wrap(sw_value value, unsigned width)
{
    return width == 32 ? (int32_t)(uint32_t)value : (sw_value)unsigned_bits(value, width);
}

/* -1, 0 or 1, as a is below, at or above b. */
static int order_of(sw_value a, sw_value b, unsigned width, bool is_unsigned)
{
    if (is_unsigned)
        return (unsigned_bits(a, width) > unsigned_bits(b, width)) -
               (unsigned_bits(a, width) < unsigned_bits(b, width));
    a = sw_value_wrap(a, width);
    b = sw_value_wrap(b, width);
    return (a > b) - (a < b);
}

static uint64_t divide(sw_value a, sw_value b, unsigned width, bool is_unsigned)
{
    if (unsigned_bits(b, width) == 0)
        return 0;
    if (is_unsigned)
        return unsigned_bits(a, width) / unsigned_bits(b, width);
    b = sw_value_wrap(b, width);
    return b == -1 ? 0 - (uint64_t)a : (uint64_t)(sw_value_wrap(a, width) / b);
}

static uint64_t apply(const sw_instruction *instruction, sw_value a, sw_value b)
{
    unsigned width = instruction->width;
    uint64_t x = unsigned_bits(a, width), y = unsigned_bits(b, width);
    switch (instruction->alu) {
    case SW_ALU_MOV:
        break;
    case SW_ALU_ADD:
        return x + y;
    case SW_ALU_SUB:
        return x - y;
    case SW_ALU_MUL:
        return x * y;
    case SW_ALU_DIV:
        return divide(a, b, width, instruction->is_unsigned);
    case SW_ALU_AND:
        return x & y;
    case SW_ALU_OR:
        return x | y;
    case SW_ALU_XOR:
        return x ^ y;
    case SW_ALU_MIN:
        return order_of(a, b, width, instruction->is_unsigned) < 0 ? x : y;
    case SW_ALU_MAX:
        return order_of(a, b, width, instruction->is_unsigned) > 0 ? x : y;
    case SW_ALU_INC:
        return x >= y ? 0 : x + 1;
    case SW_ALU_DEC:
        return x == 0 || x > y ? y : x - 1;
    }
    return y;
}

sw_value sw_alu_apply(const sw_instruction *instruction, sw_value a, sw_value b)
{
    return sw_value_wrap((sw_value)apply(instruction, a, b), instruction->width);
}

static bool satisfies(sw_compare compare, int order)
{
    static const bool when[][3] = {
        [SW_CMP_ALWAYS] = { true, true, true }, [SW_CMP_EQ] = { false, true, false },
        [SW_CMP_NE] = { true, false, true },    [SW_CMP_LT] = { true, false, false },
        [SW_CMP_LE] = { true, true, false },    [SW_CMP_GT] = { false, false, true },
        [SW_CMP_GE] = { false, true, true },
    };
    return when[compare][order + 1];
}

bool sw_branch_taken(const sw_instruction *instruction, sw_value a, sw_value b)
{
    return satisfies(instruction->compare, order_of(a, b, instruction->width, instruction->is_unsigned));
}

static sw_value term_value(sw_term term, const sw_value *values)
{
    return term.column == SW_NONE ? term.constant : values[term.column];
}

bool sw_prop_holds(const sw_prop *prop, const sw_value *values)
{
    switch (prop->kind) {
    case SW_PROP_NOT:
        return !sw_prop_holds(prop->left, values);
    case SW_PROP_AND:
        return sw_prop_holds(prop->left, values) && sw_prop_holds(prop->right, values);
    case SW_PROP_OR:
        return sw_prop_holds(prop->left, values) || sw_prop_holds(prop->right, values);
    case SW_PROP_COMPARE:
        break;
    }
    return satisfies(prop->compare,
                     order_of(term_value(prop->a, values), term_value(prop->b, values), 64, false));
}

bool sw_state_is_target(const sw_test *test, const sw_value *state)
{
    return sw_prop_holds(test->question, state) != (test->quantifier == SW_FORALL);
}

bool sw_scope_includes(const sw_test *test, sw_test_scope scope, int from, int to)
{
    const sw_thread *a = &test->threads[from], *b = &test->threads[to];
    if (from == to || scope == SW_SCOPE_SYS)
        return true;
    if (a->is_host || b->is_host)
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

int sw_location_copy(const sw_test *test, int location, int thread)
{
    const sw_location *root = &test->locations[sw_location_root(test, location)];
    if (root->place == SW_PLACE_SHARED_OF)
        return root->owner;
    if (root->place == SW_PLACE_SHARED)
        return test->threads[thread].cta;
    return root->place == SW_PLACE_LOCAL ? thread : 0;
}

const char *sw_test_scope_name(sw_test_scope scope)
{
    static const char *const names[] = { "cta", "cluster", "gpu", "sys" };
    return names[scope];
}

const char *sw_test_order_name(sw_test_order order)
{
    static const char *const names[] = { "weak", "relaxed", "acquire", "release", "acq_rel", "sc" };
    return names[order];
}

const char *sw_place_name(sw_place place)
{
    static const char *const names[] = { "global", "shared", "local", "shared", "mapped", "managed" };
    return names[place];
}

const char *sw_proxy_name(sw_proxy proxy)
{
    static const char *const names[] = { "generic", "constant", "surface", "texture", "async", "alias" };
    return names[proxy];
}

const char *sw_alu_name(sw_alu alu)
{
    static const char *const names[] = { "mov", "add", "sub", "mul", "div", "and",
                                         "or",  "xor", "min", "max", "inc", "dec" };
    return names[alu];
}

const sw_scope_spelling sw_scope_spellings[] = {
    { "gpu", SW_SCOPE_GPU },         { "cta", SW_SCOPE_CTA },   { "sys", SW_SCOPE_SYS },
    { "cluster", SW_SCOPE_CLUSTER }, { "block", SW_SCOPE_CTA }, { "workgroup", SW_SCOPE_CTA },
    { "device", SW_SCOPE_GPU },      { "agent", SW_SCOPE_GPU }, { "system", SW_SCOPE_SYS },
    { NULL, SW_SCOPE_CTA },
};

bool sw_test_scope_find(const char *name, size_t length, sw_test_scope *out)
{
    for (const sw_scope_spelling *row = sw_scope_spellings; row->name; row++) {
        if (strlen(row->name) == length && strncasecmp(row->name, name, length) == 0) {
            *out = row->scope;
            return true;
        }
    }
    return false;
}

bool sw_name_is_register(const char *name, size_t length)
{
    size_t end = 1;
    while (end < length && name[end] >= '0' && name[end] <= '9')
        end++;
    return length > 1 && name[0] == 'r' && end == length;
}

bool sw_op_is_access(sw_op op)
{
    return op == SW_OP_LOAD || op == SW_OP_STORE || op == SW_OP_ATOM || op == SW_OP_CAS || op == SW_OP_RED;
}

bool sw_op_is_primitive(sw_op op)
{
    return op == SW_OP_SEM_ACQUIRE || op == SW_OP_SEM_RELEASE || op == SW_OP_LOCK || op == SW_OP_UNLOCK;
}

bool sw_op_is_barrier(sw_op op)
{
    return op == SW_OP_BAR_SYNC || op == SW_OP_BAR_ARRIVE || op == SW_OP_BAR_WARP || op == SW_OP_BAR_CLUSTER;
}

/* PTX has no red.acquire or red.acq_rel, but Dartagnan's tests do. */
bool sw_op_takes_order(sw_op op, sw_test_order order)
{
    bool updates = op == SW_OP_ATOM || op == SW_OP_CAS || op == SW_OP_RED;
    switch (order) {
    case SW_ORDER_WEAK:
        return op == SW_OP_LOAD || op == SW_OP_STORE;
    case SW_ORDER_RELAXED:
        return sw_op_is_access(op) || sw_op_is_primitive(op);
    case SW_ORDER_ACQUIRE:
        return updates || op == SW_OP_FENCE || op == SW_OP_LOAD || op == SW_OP_SEM_ACQUIRE ||
               op == SW_OP_LOCK;
    case SW_ORDER_RELEASE:
        return updates || op == SW_OP_FENCE || op == SW_OP_STORE || op == SW_OP_SEM_RELEASE ||
               op == SW_OP_UNLOCK;
    case SW_ORDER_ACQ_REL:
        return updates || op == SW_OP_FENCE;
    case SW_ORDER_SC:
        break;
    }
    return op == SW_OP_FENCE;
}

unsigned sw_instruction_default_width(const sw_thread *thread, const sw_instruction *instruction)
{
    const int registers[] = { instruction->a.reg, instruction->b.reg };
    if (instruction->op == SW_OP_COMPUTE || instruction->op == SW_OP_BRANCH)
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
    if (test->threads[thread].is_host)
        return root->place == SW_PLACE_MAPPED || root->place == SW_PLACE_MANAGED;
    for (int t = 0; root->place == SW_PLACE_SHARED_OF && t < test->thread_count; t++)
        if (test->threads[t].cta == root->owner)
            return test->threads[t].cluster == test->threads[thread].cluster;
    return true;
}
