#include "model/enumerate/event.h"

#include "model/axioms/axioms.h"

enum { COPIES = 256 }; /* more than there can be blocks or threads */

sw_value sw_expr_apply(const sw_expr *expr, sw_value a, sw_value b)
{
    sw_instruction operation = {
        .alu = expr->alu, .compare = expr->compare, .width = expr->width, .is_unsigned = expr->is_unsigned
    };
    return expr->kind == SW_EXPR_ALU ? sw_alu_apply(&operation, a, b) : sw_branch_taken(&operation, a, b);
}

int sw_cell_of(const sw_test *test, int location, int thread)
{
    return sw_location_root(test, location) * COPIES + sw_location_copy(test, location, thread);
}

int sw_cell_root(int cell)
{
    return cell / COPIES;
}

static void place(const sw_test *test, sw_event *event, int location)
{
    event->location = location;
    event->cell = sw_cell_of(test, location, event->thread);
    /* A constant, surface or texture alias is another way to the same address. */
    while (test->locations[location].alias_of != SW_NONE &&
           test->locations[location].proxy != SW_PROXY_GENERIC)
        location = test->locations[location].alias_of;
    event->address = location;
}

sw_event sw_event_make(const sw_model *model, const sw_test *test, int thread,
                       const sw_instruction *instruction)
{
    sw_event event = { .instruction = instruction,
                       .thread = thread,
                       .location = SW_NONE,
                       .cell = SW_NONE,
                       .address = SW_NONE,
                       .proxy = instruction->proxy,
                       .reads = sw_op_is(instruction->op, SW_READS),
                       .writes = sw_op_is(instruction->op, SW_WRITES) };
    if (event.reads || event.writes)
        place(test, &event, instruction->address.base);
    bool has_order = event.cell != SW_NONE ? !sw_event_is_async(&event) : sw_event_is_fence(&event);
    if (has_order && (!instruction->is_volatile || model->volatile_is_atomic))
        event.order = instruction->order;
    return event;
}

sw_event sw_event_copy_source(const sw_test *test, const sw_event *write)
{
    sw_event read = *write;
    read.reads = true;
    read.writes = false;
    place(test, &read, write->instruction->source.base);
    return read;
}

bool sw_event_reaches(const sw_test *test, const sw_event *from, int thread)
{
    return from->order != SW_ORDER_WEAK &&
           sw_scope_includes(test, from->instruction->scope, from->thread, thread);
}

bool sw_morally_strong(const sw_test *test, const sw_event *a, const sw_event *b)
{
    if (a->proxy != b->proxy)
        return false;
    if (a->cell != SW_NONE && b->cell != SW_NONE && (a->cell != b->cell || a->address != b->address))
        return false;
    if (a->thread == b->thread)
        return !sw_event_is_async(a); /* a bulk copy is outside program order: 8.9.1.1 */
    return sw_event_reaches(test, a, b->thread) && sw_event_reaches(test, b, a->thread);
}

static sw_value operand(sw_operand from, const sw_value *registers)
{
    return from.reg == SW_NONE ? from.constant : registers[from.reg];
}

static sw_step_result store(sw_value value, unsigned width)
{
    return (sw_step_result){ .writes = true, .stored = sw_value_wrap(value, width) };
}

static sw_step_result effect_of(const sw_instruction *instruction, sw_value a, sw_value b, sw_value loaded)
{
    const sw_step_result nothing = { 0 }, wait = { .waits = true };
    unsigned width = instruction->width;
    switch (instruction->op) {
    case SW_OP_STORE:
        return store(a, width);
    case SW_OP_ATOM:
    case SW_OP_RED:
        return store(sw_alu_apply(instruction, loaded, a), width);
    case SW_OP_CAS:
        return loaded == sw_value_wrap(a, width) ? store(b, width) : nothing;
    case SW_OP_SEM_ACQUIRE:
        return loaded > 0 ? store(loaded - 1, width) : wait;
    case SW_OP_SEM_RELEASE:
        return store((sw_value)((uint64_t)loaded + 1), width);
    case SW_OP_LOCK:
        return loaded == 0 ? store(1, width) : wait;
    case SW_OP_UNLOCK:
        return store(0, width);
    case SW_OP_BULK_COPY:
        return store(loaded, 64);
    case SW_OP_BRANCH:
        return (sw_step_result){ .jumps = sw_branch_taken(instruction, a, b) };
    case SW_OP_LOAD:
    case SW_OP_FENCE:
    case SW_OP_PROXY_FENCE:
    case SW_OP_BAR_SYNC:
    case SW_OP_BAR_ARRIVE:
    case SW_OP_BAR_WARP:
    case SW_OP_BAR_CLUSTER:
    case SW_OP_BULK_COMMIT:
    case SW_OP_BULK_WAIT:
    case SW_OP_MBARRIER_WAIT:
    case SW_OP_COMPUTE:
    case SW_OP_LABEL:
        break;
    }
    return nothing;
}

sw_step_result sw_instruction_run(const sw_instruction *instruction, sw_value *registers, sw_value loaded)
{
    sw_value a = operand(instruction->a, registers), b = operand(instruction->b, registers);
    if (instruction->result != SW_NONE)
        registers[instruction->result] =
            sw_op_is(instruction->op, SW_COMPUTES) ? sw_alu_apply(instruction, a, b) : loaded;
    return effect_of(instruction, a, b, loaded);
}
