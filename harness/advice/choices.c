#include "advice/choices.h"

enum {
    BOTH_SIDES = SW_LEVEL_ACQUIRE | SW_LEVEL_RELEASE,
    ORDER_BITS = SW_LEVEL_STRONG | BOTH_SIDES | SW_LEVEL_SC,
    SCOPE_BITS = SW_LEVEL_CLUSTER | SW_LEVEL_GPU | SW_LEVEL_SYS,
    SLOTS_AN_INSTRUCTION = 7, /* itself, a fence and five proxy fences */
};

static const unsigned order_bits[] = {
    [SW_ORDER_WEAK] = 0,
    [SW_ORDER_RELAXED] = SW_LEVEL_STRONG,
    [SW_ORDER_ACQUIRE] = SW_LEVEL_STRONG | SW_LEVEL_ACQUIRE,
    [SW_ORDER_RELEASE] = SW_LEVEL_STRONG | SW_LEVEL_RELEASE,
    [SW_ORDER_ACQ_REL] = SW_LEVEL_STRONG | BOTH_SIDES,
    [SW_ORDER_SC] = ORDER_BITS,
};
static const unsigned scope_bits[] = { 0, SW_LEVEL_CLUSTER, SW_LEVEL_CLUSTER | SW_LEVEL_GPU, SCOPE_BITS };

int sw_instruction_cost(const sw_instruction *instruction)
{
    static const int reach[] = { 1, 3, 4, 8 };
    static const int access[] = { 0, 1, 4, 4, 7, 0 }, fence[] = { 0, 0, 5, 5, 8, 10 }; /* by order */
    enum { PROXY_FENCE = 6, WARP_BARRIER = 4, BLOCK_BARRIER = 12, CLUSTER_BARRIER = 36 };
    if (sw_op_is(instruction->op, SW_IS_PROXY_FENCE))
        return PROXY_FENCE;
    if (sw_op_is_barrier(instruction->op))
        return sw_ops[instruction->op].barrier == SW_BARRIER_WARP      ? WARP_BARRIER
               : sw_ops[instruction->op].barrier == SW_BARRIER_CLUSTER ? CLUSTER_BARRIER
                                                                       : BLOCK_BARRIER;
    return reach[instruction->scope] *
           (sw_op_is(instruction->op, SW_IS_MEMORY_FENCE) ? fence : access)[instruction->order];
}

static bool is_fence(const sw_instruction *instruction)
{
    return sw_op_is(instruction->op, SW_IS_FENCE);
}

static bool is_absent(const sw_slot *slot, sw_level level)
{
    return !level && is_fence(&slot->instruction);
}

static sw_level level_of(const sw_instruction *instruction)
{
    if (sw_op_is(instruction->op, SW_IS_PROXY_FENCE))
        return SW_LEVEL_STRONG;
    return (sw_level)(order_bits[instruction->order] | scope_bits[instruction->scope]);
}

/* The last entry of the table that has only bits of `bits`. The first is 0. */
static unsigned best_of(const unsigned *table, unsigned count, unsigned bits)
{
    while (table[--count] & ~bits)
        continue;
    return count;
}

static sw_instruction instruction_at(const sw_slot *slot, sw_level level)
{
    if (level == slot->written || sw_op_is(slot->instruction.op, SW_IS_PROXY_FENCE))
        return slot->instruction;
    sw_instruction changed = sw_instruction_with(
        slot->instruction, (sw_test_order)best_of(order_bits, SW_COUNT(order_bits), level),
        (sw_test_scope)best_of(scope_bits, SW_COUNT(scope_bits), level));
    changed.is_volatile = false;
    return changed;
}

sw_level sw_choices_within(const sw_choices *choices, size_t index, unsigned bits)
{
    const sw_slot *slot = &choices->slots[index];
    if (sw_op_is(slot->instruction.op, SW_IS_PROXY_FENCE))
        return bits & SW_LEVEL_STRONG;
    if (slot->instruction.is_volatile && !(bits & SW_LEVEL_NOT_VOLATILE))
        bits &= ~(unsigned)BOTH_SIDES;
    unsigned order = order_bits[best_of(order_bits, SW_COUNT(order_bits), bits)];
    unsigned scope = scope_bits[best_of(scope_bits, SW_COUNT(scope_bits), bits)];
    if (!order || (order == SW_LEVEL_STRONG && sw_op_is(slot->instruction.op, SW_IS_MEMORY_FENCE)))
        return 0;
    if (scope == SW_LEVEL_CLUSTER && !choices->has_cluster && !(choices->floor[index] & scope))
        scope = 0;
    return (sw_level)(order | scope | (bits & SW_LEVEL_NOT_VOLATILE));
}

static void add_slot(sw_choices *choices, sw_slot slot, unsigned floor, unsigned ceiling)
{
    size_t index = choices->count;
    choices->slots[index] = slot;
    choices->floor[index] = (sw_level)floor;
    choices->ceiling[index] = slot.is_new ? sw_choices_within(choices, index, ceiling) : (sw_level)ceiling;
    choices->count += floor != ceiling;
}

static bool start(sw_arena *arena, const sw_test *test, sw_choices *out)
{
    size_t most = 0;
    for (int t = 0; t < test->thread_count; t++)
        most += (size_t)test->threads[t].code_count * SLOTS_AN_INSTRUCTION;
    *out = (sw_choices){ .test = test,
                         .has_cluster = sw_test_has_cluster(test),
                         .slots = sw_arena_alloc(arena, most, sizeof(sw_slot)),
                         .floor = sw_arena_alloc(arena, most, 1),
                         .ceiling = sw_arena_alloc(arena, most, 1) };
    return out->slots && out->floor && out->ceiling;
}

static bool has_order(const sw_instruction *instruction)
{
    return sw_op_takes(instruction->op, SW_TAKES_ORDER);
}

static unsigned strongest_order(const sw_instruction *instruction)
{
    sw_test_order order = SW_ORDER_SC;
    while (!sw_op_takes_order(instruction->op, order))
        order--;
    if (sw_op_is(instruction->op, SW_IS_REDUCTION))
        order = SW_ORDER_RELEASE; /* PTX ISA 8.8: a reduction forms no acquire pattern */
    return order_bits[order] | (instruction->is_volatile ? SW_LEVEL_NOT_VOLATILE : 0U);
}

static bool touches_memory(const sw_instruction *instruction)
{
    return !sw_op_is(instruction->op, SW_IS_LOCAL | SW_COMMITS | SW_IS_FENCE);
}

static bool is_entered_from_above(const sw_thread *thread, int at)
{
    for (int i = 0; i < at; i++)
        if (sw_op_is(thread->code[i].op, SW_BRANCHES) && thread->code[i].label == thread->code[at].label)
            return true;
    return false;
}

/* A fence for the instruction at `at` goes just before it, but outside a loop that it starts. */
static int gap_before(const sw_thread *thread, int at)
{
    while (at > 0 && sw_op_is(thread->code[at - 1].op, SW_IS_LABEL) && !is_entered_from_above(thread, at - 1))
        at--;
    return at;
}

static bool uses_proxy(const sw_test *test, sw_proxy proxy)
{
    for (int i = 0; proxy == SW_PROXY_ALIAS && i < test->location_count; i++)
        if (test->locations[i].alias_of != SW_NONE && test->locations[i].proxy == SW_PROXY_GENERIC)
            return true;
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            if (test->threads[t].code[i].proxy == proxy &&
                !sw_op_is(test->threads[t].code[i].op, SW_IS_PROXY_FENCE))
                return true;
    return false;
}

static void add_gap(sw_choices *choices, int t, int at, sw_test_scope widest)
{
    /* In the order in which a value crosses them: out of the writer's proxy, between addresses, into the
     * reader's. */
    static const sw_proxy proxies[] = { SW_PROXY_SURFACE, SW_PROXY_ALIAS, SW_PROXY_TEXTURE, SW_PROXY_CONSTANT,
                                        SW_PROXY_ASYNC };
    const sw_thread *thread = &choices->test->threads[t];
    sw_slot slot = { t, at, true, sw_instruction_make(SW_OP_FENCE), 0 };
    if (!sw_op_is(thread->code[at - 1].op, SW_IS_MEMORY_FENCE))
        add_slot(choices, slot, 0, ORDER_BITS | scope_bits[widest]);
    slot.instruction.op = SW_OP_PROXY_FENCE;
    for (size_t i = 0; !sw_thread_is_host(thread) && i < SW_COUNT(proxies); i++) {
        slot.instruction.proxy = proxies[i];
        if (uses_proxy(choices->test, proxies[i]))
            add_slot(choices, slot, 0, SW_LEVEL_STRONG);
    }
}

bool sw_choices_above(sw_arena *arena, const sw_test *test, sw_test_scope widest, sw_choices *out)
{
    if (!start(arena, test, out))
        return false;
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        bool follows_memory = false;
        for (int i = 0; i < thread->code_count; i++) {
            const sw_instruction *instruction = &thread->code[i];
            sw_level written = level_of(instruction);
            if (follows_memory && touches_memory(instruction))
                add_gap(out, t, gap_before(thread, i), widest);
            follows_memory |= touches_memory(instruction);
            if (has_order(instruction))
                add_slot(out, (sw_slot){ t, i, false, *instruction, written }, written,
                         written | strongest_order(instruction) | scope_bits[widest]);
        }
    }
    return true;
}

bool sw_choices_below(sw_arena *arena, const sw_test *test, sw_choices *out)
{
    if (!start(arena, test, out))
        return false;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *instruction = &test->threads[t].code[i];
            if (instruction->is_volatile || (!has_order(instruction) && !is_fence(instruction)))
                continue;
            sw_level written = level_of(instruction);
            unsigned kept = sw_op_is(instruction->op, SW_IS_PRIMITIVE) ? ORDER_BITS : SW_LEVEL_STRONG;
            if (sw_thread_is_host(&test->threads[t]))
                kept |= SCOPE_BITS;
            add_slot(out, (sw_slot){ t, i, false, *instruction, written },
                     is_fence(instruction) ? 0 : written & kept, written);
        }
    }
    return true;
}

sw_test *sw_choices_apply(sw_arena *arena, const sw_choices *choices, const sw_level *choice)
{
    sw_test *test = sw_test_clone(arena, choices->test);
    size_t next = 0;
    for (int t = 0; test && t < test->thread_count; t++) {
        const sw_thread *old = &choices->test->threads[t];
        size_t end = next;
        while (end < choices->count && choices->slots[end].thread == t)
            end++;
        sw_instruction *code = sw_arena_alloc(arena, (size_t)old->code_count + end - next, sizeof *code);
        if (!code)
            return NULL;
        int count = 0;
        for (int i = 0; i < old->code_count; i++) {
            bool is_replaced = false;
            for (; next < end && choices->slots[next].at == i; next++) {
                is_replaced |= !choices->slots[next].is_new;
                if (!is_absent(&choices->slots[next], choice[next]))
                    code[count++] = instruction_at(&choices->slots[next], choice[next]);
            }
            if (!is_replaced)
                code[count++] = old->code[i];
        }
        test->threads[t].code = code;
        test->threads[t].code_count = count;
    }
    return test;
}

bool sw_choices_edits(sw_arena *arena, const sw_choices *choices, const sw_level *choice, sw_edits *out)
{
    *out = (sw_edits){ sw_arena_alloc(arena, choices->count, sizeof(sw_edit)), 0 };
    for (size_t i = 0; out->edits && i < choices->count; i++) {
        const sw_slot *slot = &choices->slots[i];
        if (choice[i] == slot->written)
            continue;
        sw_edit edit = { SW_EDIT_REMOVE, slot->thread, slot->at, slot->instruction };
        if (!is_absent(slot, choice[i])) {
            edit.instruction = instruction_at(slot, choice[i]);
            edit.kind = slot->is_new                                        ? SW_EDIT_INSERT
                        : edit.instruction.scope != slot->instruction.scope ? SW_EDIT_SCOPE
                                                                            : SW_EDIT_ORDER;
        }
        out->edits[out->count++] = edit;
    }
    return out->edits != NULL;
}

static int cost_at(const sw_slot *slot, sw_level level)
{
    sw_instruction instruction = instruction_at(slot, level);
    return is_absent(slot, level) ? 0 : sw_instruction_cost(&instruction);
}

int sw_choices_cost(const sw_choices *choices, const sw_level *choice)
{
    int cost = 0;
    for (size_t i = 0; i < choices->count; i++)
        cost +=
            cost_at(&choices->slots[i], choice[i]) - cost_at(&choices->slots[i], choices->slots[i].written);
    return cost;
}
