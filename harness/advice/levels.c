#include "advice/levels.h"

#include <string.h>

enum {
    BOTH_SIDES = SW_LEVEL_ACQUIRE | SW_LEVEL_RELEASE,
    ORDER_BITS = SW_LEVEL_STRONG | BOTH_SIDES | SW_LEVEL_SC,
    SCOPE_BITS = SW_LEVEL_CLUSTER | SW_LEVEL_GPU | SW_LEVEL_SYS,
    SPACE_BITS = SW_LEVEL_GLOBAL | SW_LEVEL_SHARED,
    MANY_PENDING = 6, /* groups: the least count that has no bit */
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

/* What it is that varies. */
typedef enum { BY_PRESENCE, BY_ORDER_AND_SCOPE, BY_SPACE, BY_GROUPS } variation;

static variation variation_of(const sw_instruction *instruction)
{
    sw_op op = instruction->op;
    if (op == SW_OP_PROXY_FENCE && instruction->proxy == SW_PROXY_ASYNC)
        return BY_SPACE;
    if (sw_op_is(op, SW_AWAITS_GROUPS) && !sw_op_is(op, SW_COMMITS))
        return BY_GROUPS;
    return instruction->order != SW_ORDER_WEAK || sw_op_is(op, SW_IS_ACCESS) ? BY_ORDER_AND_SCOPE
                                                                             : BY_PRESENCE;
}

bool sw_is_optional(const sw_instruction *instruction)
{
    return sw_op_is(instruction->op, SW_IS_FENCE | SW_COMMITS | SW_AWAITS_GROUPS);
}

sw_instruction sw_vector_element(const sw_instruction *vector, int k)
{
    sw_instruction element = *vector;
    element.vector = 0;
    memcpy(element.elements, sw_instruction_make(vector->op).elements, sizeof element.elements);
    element.address.size = vector->width / 8;
    element.address.offset += (uint32_t)k * element.address.size;
    if (sw_op_is(vector->op, SW_READS))
        element.result = vector->elements[k].result;
    if (sw_op_is(vector->op, SW_WRITES))
        element.a = vector->elements[k].value;
    return element;
}

static unsigned pending_bits(sw_value pending)
{
    return pending >= MANY_PENDING ? 0 : ((1U << (MANY_PENDING - pending)) - 1) * SW_LEVEL_FEW_PENDING;
}

static int fewest_pending(unsigned bits)
{
    int pending = 0;
    while (pending_bits(pending) & ~bits)
        pending++;
    return pending;
}

/* The last entry of the table that has only bits of `bits`. The first is 0. */
static unsigned best_of(const unsigned *table, unsigned count, unsigned bits)
{
    while (table[--count] & ~bits)
        continue;
    return count;
}

static bool is_special(const sw_instruction *instruction)
{
    return instruction->is_volatile || instruction->flags & (SW_FLAG_NON_COHERENT | SW_FLAG_MMIO);
}

sw_level sw_level_of(const sw_instruction *instruction)
{
    switch (variation_of(instruction)) {
    case BY_ORDER_AND_SCOPE:
        return (sw_level)(order_bits[instruction->order] | scope_bits[instruction->scope]);
    case BY_SPACE:
        return instruction->space == SW_IN_ANY_SPACE ? SPACE_BITS
               : instruction->space == SW_IN_GLOBAL  ? SW_LEVEL_GLOBAL
                                                     : SW_LEVEL_SHARED;
    case BY_GROUPS:
        return (sw_level)(SW_LEVEL_STRONG | pending_bits(instruction->a.constant) |
                          (instruction->op == SW_OP_BULK_WAIT && !instruction->reads_only ? SW_LEVEL_GENERAL
                                                                                          : 0U));
    case BY_PRESENCE:
        break;
    }
    return sw_is_optional(instruction) ? SW_LEVEL_STRONG : 0;
}

static unsigned strongest_order(const sw_instruction *instruction)
{
    /* PTX ISA 8.8: a reduction forms no acquire pattern. */
    sw_test_order order = sw_op_is(instruction->op, SW_IS_REDUCTION) ? SW_ORDER_RELEASE : SW_ORDER_SC;
    while (order != SW_ORDER_WEAK && !sw_op_takes_order(instruction->op, order))
        order--;
    return order_bits[order];
}

sw_level sw_level_ceiling(const sw_instruction *instruction, sw_test_scope widest)
{
    unsigned level = sw_level_of(instruction);
    if (variation_of(instruction) != BY_ORDER_AND_SCOPE)
        return level ? sw_level_within(instruction, SW_LEVEL_ALL) : 0;
    while (widest != SW_SCOPE_CTA && !sw_op_takes_scope(instruction->op, widest))
        widest--;
    return (sw_level)(level | strongest_order(instruction) | scope_bits[widest] |
                      (is_special(instruction) ? SW_LEVEL_GENERAL : 0U));
}

sw_level sw_level_floor(const sw_instruction *instruction)
{
    sw_op op = instruction->op;
    if (sw_is_optional(instruction))
        return 0;
    unsigned kept = sw_op_is(op, SW_IS_PRIMITIVE) || !sw_op_takes_order(op, SW_ORDER_RELAXED)
                        ? ORDER_BITS
                        : SW_LEVEL_STRONG;
    if (is_special(instruction) || !sw_op_takes_scope(op, SW_SCOPE_CTA))
        kept |= SCOPE_BITS;
    return (sw_level)(sw_level_of(instruction) & kept);
}

static unsigned order_and_scope_within(const sw_instruction *instruction, unsigned bits)
{
    if (is_special(instruction) && !(bits & SW_LEVEL_GENERAL))
        return bits & sw_level_of(instruction);
    unsigned order = order_bits[best_of(order_bits, SW_COUNT(order_bits), bits)];
    sw_test_scope scope = (sw_test_scope)best_of(scope_bits, SW_COUNT(scope_bits), bits);
    if (sw_op_is(instruction->op, SW_IS_FENCE) &&
        (order <= SW_LEVEL_STRONG || !sw_op_takes_scope(instruction->op, scope)))
        return 0;
    return order | (order ? scope_bits[scope] : 0) | (bits & SW_LEVEL_GENERAL);
}

sw_level sw_level_within(const sw_instruction *instruction, unsigned bits)
{
    switch (variation_of(instruction)) {
    case BY_ORDER_AND_SCOPE:
        return (sw_level)order_and_scope_within(instruction, bits);
    case BY_SPACE:
        return bits & SPACE_BITS;
    case BY_GROUPS:
        if (!(bits & SW_LEVEL_STRONG))
            return 0;
        return (sw_level)(SW_LEVEL_STRONG | pending_bits(fewest_pending(bits)) |
                          (instruction->op == SW_OP_BULK_WAIT ? bits & SW_LEVEL_GENERAL : 0));
    case BY_PRESENCE:
        break;
    }
    return bits & SW_LEVEL_STRONG;
}

sw_instruction sw_level_apply(const sw_instruction *instruction, sw_level level)
{
    sw_instruction changed = *instruction;
    if (level == sw_level_of(instruction))
        return changed;
    switch (variation_of(instruction)) {
    case BY_ORDER_AND_SCOPE:
        changed =
            sw_instruction_with(changed, (sw_test_order)best_of(order_bits, SW_COUNT(order_bits), level),
                                (sw_test_scope)best_of(scope_bits, SW_COUNT(scope_bits), level));
        changed.is_volatile = false;
        changed.flags &= ~(unsigned)(SW_FLAG_NON_COHERENT | SW_FLAG_MMIO);
        break;
    case BY_SPACE:
        changed.space = level == SPACE_BITS        ? SW_IN_ANY_SPACE
                        : level == SW_LEVEL_GLOBAL ? SW_IN_GLOBAL
                                                   : SW_IN_SHARED;
        break;
    case BY_GROUPS:
        if (pending_bits(changed.a.constant) != pending_bits(fewest_pending(level)))
            changed.a.constant = fewest_pending(level);
        changed.reads_only = changed.op == SW_OP_BULK_WAIT && !(level & SW_LEVEL_GENERAL);
        break;
    case BY_PRESENCE:
        break;
    }
    return changed;
}

static int barrier_cost(const sw_instruction *barrier)
{
    static const int whole[] = { [SW_BARRIER_WARP] = 4, [SW_BARRIER_BLOCK] = 12, [SW_BARRIER_CLUSTER] = 36 };
    int cost = whole[sw_ops[barrier->op].barrier];
    if (barrier->order == SW_ORDER_WEAK) /* else it is half of a cluster barrier */
        return cost;
    return barrier->order == SW_ORDER_RELAXED ? cost / 4 : cost / 2;
}

/* A wait of the host leaves the device idle, and one of a stream or kernel does not. */
static int task_wait_cost(const sw_instruction *wait)
{
    enum { IN_KERNEL = 4, IN_STREAM = 5, FOR_EVENT = 30, FOR_STREAM = 32, FOR_DEVICE = 48 };
    if (!sw_op_is(wait->op, SW_IS_API))
        return IN_KERNEL;
    if (sw_op_is(wait->op, SW_ENQUEUES))
        return IN_STREAM;
    return wait->event != SW_NONE ? FOR_EVENT : wait->stream != SW_NONE ? FOR_STREAM : FOR_DEVICE;
}

int sw_instruction_cost(const sw_instruction *instruction)
{
    static const int reach[] = { 1, 3, 4, 8 };
    static const int access[] = { 0, 1, 4, 4, 7, 0 }, fence[] = { 0, 0, 5, 5, 8, 10 }; /* by order */
    enum { PROXY_FENCE = 6, COMMIT = 1, WAIT = 4, FULL_WAIT = 2, RECORD = 3 };
    sw_op op = instruction->op;
    if (sw_op_is(op, SW_AWAITS_TASKS))
        return task_wait_cost(instruction);
    if (op == SW_OP_EVENT_RECORD)
        return RECORD;
    if (sw_op_is(op, SW_IS_PROXY_FENCE))
        return PROXY_FENCE - (instruction->space != SW_IN_ANY_SPACE);
    if (sw_op_is_barrier(op))
        return barrier_cost(instruction);
    if (sw_op_is(op, SW_AWAITS_GROUPS))
        return WAIT + (instruction->reads_only ? 0 : FULL_WAIT) +
               __builtin_popcount(pending_bits(instruction->a.constant));
    if (sw_op_is(op, SW_COMMITS))
        return COMMIT;
    if (sw_op_is(op, SW_IS_RESTRICTED_FENCE))
        return reach[instruction->scope] * (op == SW_OP_INIT_FENCE ? 2 : access[instruction->order]);
    return reach[instruction->scope] *
           (sw_op_is(op, SW_IS_MEMORY_FENCE) ? fence : access)[instruction->order];
}
