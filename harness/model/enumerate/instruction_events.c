/* The events that one run of an instruction makes, before any value is known. */

#include "model/enumerate/instruction_events.h"

#include "model/axioms/axioms.h"

typedef struct {
    const sw_program *program;
    sw_event pattern;
    sw_event *out;
    int count, room;
} event_maker;

static void add(event_maker *m, sw_event event)
{
    if (m->count < m->room)
        m->out[m->count] = event;
    m->count++;
}

/* One event for each cell of the `size` bytes. `block` is whose copy of a shared location, or SW_NONE for the
 * thread's own choice. */
static void add_cells(event_maker *m, sw_event event, int location, uint32_t offset, uint32_t size, int block)
{
    const sw_test *test = m->program->test;
    int root = sw_location_root(test, location),
        copy = block == SW_NONE ? sw_location_copy(test, location, event.thread) : block;
    uint32_t unit = event.role == SW_ROLE_DESCRIPTOR || event.role == SW_ROLE_COMPLETION
                        ? size
                        : sw_access_unit(event.instruction);
    event.location = location;
    /* A constant, surface or texture alias is another way to the same address. */
    while (test->locations[location].alias_of != SW_NONE &&
           test->locations[location].proxy != SW_PROXY_GENERIC)
        location = test->locations[location].alias_of;
    event.address = location;
    for (uint32_t at = 0, index = 0; at < size && m->count <= m->room; at += event.size, index++) {
        event.size = sw_cell_end(&m->program->cells, test, root, offset + at) - offset - at;
        event.cell = sw_cell_make(root, offset + at, copy);
        event.initial = sw_cell_initial(test, root, offset + at, event.size);
        event.unit = (uint16_t)(unit ? at / unit : index);
        event.unit_size = (uint8_t)unit;
        event.shift = (uint8_t)(unit ? at % unit : 0);
        add(m, event);
    }
}

static sw_event as(const event_maker *m, sw_event_role role, bool reads, bool writes)
{
    sw_event event = m->pattern;
    event.role = role;
    event.reads = reads;
    event.writes = writes;
    if (role != SW_ROLE_TARGET)
        event.order = SW_ORDER_WEAK;
    return event;
}

/* PTX ISA, "cp.async.bulk": the complete-tx operation is a release at cluster scope, in the generic proxy.
 * The arrival for cp.async stays in its block. */
static void add_completion(event_maker *m, uint32_t offset, int block)
{
    const sw_instruction *instruction = m->pattern.instruction;
    sw_event event = as(m, SW_ROLE_COMPLETION, true, true);
    event.proxy = SW_PROXY_GENERIC;
    event.is_mbarrier = event.acquires_nothing = true;
    event.scope = instruction->address.base == SW_NONE ? SW_SCOPE_CTA : SW_SCOPE_CLUSTER;
    if (instruction->address.base == SW_NONE && !(instruction->flags & SW_FLAG_NO_INCREMENT)) {
        sw_event increment = event;
        increment.role = SW_ROLE_DESCRIPTOR;
        increment.order = SW_ORDER_RELAXED;
        increment.is_async = false;
        add_cells(m, increment, instruction->mbarrier.base, offset, 8, block);
    }
    event.order = SW_ORDER_RELEASE;
    add_cells(m, event, instruction->mbarrier.base, offset, 8, block);
}

static void add_sources(event_maker *m, const sw_operand_offsets *offsets)
{
    const sw_instruction *instruction = m->pattern.instruction;
    sw_event read = as(m, SW_ROLE_SOURCE, true, false);
    if (!sw_op_is(instruction->op, SW_USES_TENSORMAP) || !read.is_async) {
        add_cells(m, read, instruction->source.base, offsets->source, instruction->source.size, SW_NONE);
        return;
    }
    sw_event descriptor = as(m, SW_ROLE_DESCRIPTOR, true, false);
    descriptor.proxy = SW_PROXY_TENSORMAP;
    add_cells(m, descriptor, instruction->source.base, 0, 8, SW_NONE);
    add_cells(m, read, offsets->tensor, 4 * (uint32_t)instruction->a.constant, instruction->address.size,
              SW_NONE);
}

static sw_event pattern_of(const sw_program *program, int thread, const sw_instruction *instruction)
{
    sw_op op = instruction->op;
    sw_event event = { .instruction = instruction,
                       .thread = thread,
                       .location = SW_NONE,
                       .cell = SW_NONE,
                       .address = SW_NONE,
                       .order = instruction->order,
                       .scope = instruction->scope,
                       .proxy = instruction->proxy,
                       .role = SW_ROLE_TARGET,
                       .is_async = sw_op_is(op, SW_IS_ASYNC | SW_ENQUEUES),
                       .is_mbarrier = sw_op_is(op, SW_IS_MBARRIER),
                       .acquires_nothing = sw_op_is(op, SW_IS_REDUCTION),
                       .is_fence = sw_op_is(op, SW_IS_MEMORY_FENCE | SW_IS_RESTRICTED_FENCE) };
    if (event.is_fence)
        event.proxy = SW_PROXY_GENERIC;
    else if (instruction->address.base == SW_NONE || sw_op_is(op, SW_COPIES) ||
             (instruction->is_volatile && !program->model->volatile_is_atomic))
        event.order = SW_ORDER_WEAK;
    if (instruction->flags & SW_FLAG_NON_COHERENT)
        event.proxy = SW_PROXY_NON_COHERENT;
    if (sw_op_is(op, SW_COPIES) && sw_op_is(op, SW_READS)) { /* PTX ISA, "cp.reduce.async.bulk" */
        event.order = SW_ORDER_RELAXED;
        event.scope = SW_SCOPE_GPU;
    }
    return event;
}

int sw_instruction_events(const sw_program *program, int thread, const sw_instruction *instruction,
                          const sw_operand_offsets *offsets, sw_event *out, int room)
{
    const sw_test *test = program->test;
    event_maker m = { program, pattern_of(program, thread, instruction), out, 0, room };
    bool completes =
        instruction->mbarrier.base != SW_NONE && test->locations[instruction->mbarrier.base].object;
    if (instruction->address.base == SW_NONE && !completes)
        add(&m, m.pattern);
    if (sw_op_is(instruction->op, SW_COPIES))
        add_sources(&m, offsets);
    bool is_multicast = instruction->flags & SW_FLAG_MULTICAST;
    for (uint32_t ranks = is_multicast ? instruction->count : 1; ranks; ranks &= ranks - 1) {
        int block = is_multicast ? sw_cluster_block(test, thread, __builtin_ctz(ranks)) : SW_NONE;
        if (instruction->address.base != SW_NONE)
            add_cells(&m,
                      as(&m, SW_ROLE_TARGET, sw_op_is(instruction->op, SW_READS),
                         sw_op_is(instruction->op, SW_WRITES)),
                      instruction->address.base, offsets->address, instruction->address.size, block);
        if (completes)
            add_completion(&m, offsets->mbarrier, block);
    }
    if (instruction->op == SW_OP_TENSORMAP_PUBLISH) {
        sw_event fence = as(&m, SW_ROLE_COMPLETION, false, false);
        fence.order = SW_ORDER_RELEASE;
        fence.is_fence = true;
        add(&m, fence);
    }
    return m.count;
}
