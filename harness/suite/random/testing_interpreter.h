#ifndef SW_SUITE_RANDOM_TESTING_INTERPRETER_H
#define SW_SUITE_RANDOM_TESTING_INTERPRETER_H

/* For interpreter_test.c: a machine with one memory, which runs a random test a step at a time. It is written
 * from the PTX ISA's page on each instruction, and uses none of the model's code. Orders, scopes and fences
 * mean nothing to it. */

#include "suite/random/testing_arithmetic.h"

#include <stdlib.h>

enum { THREADS = 3, REGISTERS = 24, LOCATIONS = 14, BYTES = 32, FLIGHTS = 4, BOX = 16 };
enum { CLUSTER_BARRIER = SW_BLOCK_BARRIERS, BARRIERS };

typedef union {
    uint8_t bytes[BYTES];
    struct {
        int32_t is_valid, phase, pending, expected, transactions;
    } mbarrier;
    int32_t tensor; /* the array that a tensor map describes */
} object;

/* An asynchronous operation. Each half of it is read, and then written, and then the whole completes. */
typedef struct {
    enum { FREE, STARTED, COMPLETE } stage;
    int32_t thread, pc, blocks, group, from;
    uint32_t to_offset, from_offset;
    uint8_t steps[4], data[BOX];
} flight;

/* It has no padding, so equal machines have equal bytes. */
typedef struct {
    int64_t registers[THREADS][REGISTERS];
    object memory[LOCATIONS][THREADS];
    flight flights[FLIGHTS];
    struct {
        uint32_t pc, elements_done, has_arrived, has_exited, commits[2], arrivals[BARRIERS];
    } threads[THREADS];
    uint64_t is_undefined;
} interleaver;

static inline object *object_of(const sw_test *test, interleaver *m, int location, int block)
{
    const sw_location *at = &test->locations[location];
    return &m->memory[location][at->place == SW_PLACE_SHARED ? block : 0];
}

static inline void start_machine(const sw_test *test, interleaver *m)
{
    memset(m, 0, sizeof *m);
    for (int i = 0; i < test->location_count; i++) {
        const sw_location *at = &test->locations[i];
        for (object *copy = m->memory[i]; copy < m->memory[i] + THREADS; copy++) {
            int32_t initial = (int32_t)at->initial;
            if (at->object == SW_OBJECT_MBARRIER) {
                copy->mbarrier.is_valid = initial != 0;
                copy->mbarrier.pending = copy->mbarrier.expected = initial;
            }
            for (size_t word = 0; at->object != SW_OBJECT_MBARRIER && word < BYTES / 4; word++)
                memcpy(copy->bytes + 4 * word, &initial, 4);
        }
    }
}

static inline uint64_t operand_value(const interleaver *m, int t, sw_operand operand)
{
    return (uint64_t)(operand.reg == SW_NONE ? operand.constant : m->registers[t][operand.reg]);
}

static inline void set_register(interleaver *m, int t, int reg, uint64_t bits, unsigned width)
{
    if (reg != SW_NONE)
        m->registers[t][reg] = width < 32 ? (int64_t)low_bits(bits, width) : signed_bits(bits, width);
}

/* 128 bits stand for one value, in both halves. */
static inline uint64_t load_bits(const uint8_t *from, unsigned width)
{
    uint64_t halves[2] = { 0, 0 };
    memcpy(halves, from, width / 8);
    return width <= 64 || halves[0] == halves[1] ? halves[0] : SW_TORN_VALUE;
}

static inline void store_bits(uint8_t *to, unsigned width, uint64_t bits)
{
    memcpy(to, (const uint64_t[]){ bits, bits }, width / 8);
}

static inline uint32_t offset_of(const sw_test *test, interleaver *m, int t, sw_address address)
{
    uint64_t offset = address.offset + operand_value(m, t, (sw_operand){ address.index, 0 });
    bool is_sound = offset % address.size == 0 &&
                    offset + address.size <= sw_location_bytes(&test->locations[address.base]);
    m->is_undefined |= !is_sound;
    return is_sound ? (uint32_t)offset : 0;
}

/* ---- "Phase Completion of the mbarrier object" */

static inline void count_down(interleaver *m, object *at, int32_t arrivals, int32_t bytes)
{
    at->mbarrier.pending -= arrivals;
    at->mbarrier.transactions -= bytes;
    m->is_undefined |= !at->mbarrier.is_valid || at->mbarrier.pending < 0;
    if (!at->mbarrier.pending && !at->mbarrier.transactions) {
        at->mbarrier.phase++;
        at->mbarrier.pending = at->mbarrier.expected;
    }
}

static inline void use_mbarrier(interleaver *m, int t, const sw_instruction *at, object *on)
{
    int32_t a = (int32_t)operand_value(m, t, at->a), phase = on->mbarrier.phase;
    bool expects = at->op == SW_OP_MBARRIER_ARRIVE_EXPECT || at->op == SW_OP_MBARRIER_DROP_EXPECT;
    m->is_undefined |= on->mbarrier.is_valid == (at->op == SW_OP_MBARRIER_INIT);
    if (at->op == SW_OP_MBARRIER_INIT || at->op == SW_OP_MBARRIER_INVAL) {
        *on = (object){ .bytes = { 0 } };
        on->mbarrier.is_valid = at->op == SW_OP_MBARRIER_INIT;
        on->mbarrier.pending = on->mbarrier.expected = a;
    } else if (at->op == SW_OP_MBARRIER_TEST || at->op == SW_OP_MBARRIER_TRY) {
        m->registers[t][at->result] = at->flags & SW_FLAG_PARITY ? phase % 2 != a : phase > a;
    } else if (at->op == SW_OP_MBARRIER_EXPECT || at->op == SW_OP_MBARRIER_COMPLETE) {
        count_down(m, on, 0, at->op == SW_OP_MBARRIER_EXPECT ? -a : a);
    } else {
        if (at->op == SW_OP_MBARRIER_DROP || at->op == SW_OP_MBARRIER_DROP_EXPECT)
            on->mbarrier.expected -= expects ? 1 : a;
        count_down(m, on, expects ? 1 : a, expects ? -a : 0);
        m->is_undefined |= at->flags & SW_FLAG_NO_COMPLETE && on->mbarrier.phase != phase;
        set_register(m, t, at->result, (uint64_t)phase, 32);
    }
}

/* ---- Asynchronous operations */

static inline const sw_instruction *instruction_of(const sw_test *test, const flight *f)
{
    return &test->threads[f->thread].code[f->pc];
}

static inline void start_async(const sw_test *test, interleaver *m, int t, const sw_instruction *at)
{
    int block = test->threads[t].cta, blocks = at->flags & SW_FLAG_MULTICAST ? 0 : 1 << block;
    for (int rank = 0; at->flags & SW_FLAG_MULTICAST && rank < THREADS; rank++)
        blocks |= at->count >> rank & 1 ? 1 << sw_cluster_block(test, t, rank) : 0;
    flight *f = m->flights;
    while (f->stage != FREE)
        if (++f == m->flights + FLIGHTS)
            abort();
    *f = (flight){ .stage = STARTED,
                   .thread = t,
                   .pc = (int32_t)m->threads[t].pc,
                   .blocks = blocks,
                   .group = (int32_t)m->threads[t].commits[sw_op_is(at->op, SW_IS_BULK)],
                   .from = at->source.base };
    if (at->address.base != SW_NONE)
        f->to_offset = offset_of(test, m, t, at->address);
    if (at->op == SW_OP_TENSOR_COPY)
        f->from_offset = 4 * (uint32_t)at->a.constant;
    else if (at->source.base != SW_NONE)
        f->from_offset = offset_of(test, m, t, at->source);
    for (int i = 0; at->source.base == SW_NONE && i < (at->vector ? at->vector : 1); i++)
        store_bits(f->data + (size_t)i * at->width / 8, at->width,
                   operand_value(m, t, at->vector ? at->elements[i].value : at->a));
    if (at->op == SW_OP_ASYNC_ARRIVE && !(at->flags & SW_FLAG_NO_INCREMENT))
        count_down(m, object_of(test, m, at->mbarrier.base, block), -1, 0);
}

static inline void write_part(const sw_test *test, interleaver *m, const flight *f, uint32_t first,
                              uint32_t size)
{
    const sw_instruction *at = instruction_of(test, f);
    for (unsigned left = (unsigned)f->blocks; left; left &= left - 1) {
        uint8_t *to = object_of(test, m, at->address.base, __builtin_ctz(left))->bytes + f->to_offset;
        if (!sw_op_is(at->op, SW_READS))
            memcpy(to + first, f->data + first, size);
        for (uint32_t i = first; sw_op_is(at->op, SW_READS) && i < first + size; i += at->width / 8)
            store_bits(
                to + i, at->width,
                operation_result(at, false, load_bits(to + i, at->width), load_bits(f->data + i, at->width)));
    }
}

static inline void complete(const sw_test *test, interleaver *m, flight *f, int32_t arrivals, int32_t bytes)
{
    int mbarrier = instruction_of(test, f)->mbarrier.base;
    for (unsigned left = mbarrier == SW_NONE ? 0 : (unsigned)f->blocks; left; left &= left - 1)
        count_down(m, object_of(test, m, mbarrier, __builtin_ctz(left)), arrivals, bytes);
    *f = (flight){ .stage = COMPLETE };
}

/* Whether the thread has a cp.async, or a bulk copy, in one of its first `groups` that is not yet that far.
 */
static inline bool has_pending(const sw_test *test, const interleaver *m, int t, bool is_bulk, int64_t groups,
                               bool reads_only)
{
    for (const flight *f = m->flights; f < m->flights + FLIGHTS; f++) {
        const sw_instruction *at = instruction_of(test, f);
        if (f->stage == STARTED && f->thread == t && f->group < groups && at->mbarrier.base == SW_NONE &&
            sw_op_is(at->op, SW_IS_BULK) == is_bulk && !(reads_only && f->steps[0] && f->steps[1]))
            return true;
    }
    return false;
}

/* The next step of one half, or of the whole if it has no halves. False if there is none. */
static inline bool step_flight(const sw_test *test, interleaver *m, flight *f, uint32_t half, bool has_halves)
{
    const sw_instruction *at = instruction_of(test, f);
    has_halves &= at->address.size == BOX;
    if (f->stage != STARTED || (half && !has_halves))
        return false;
    uint32_t size = has_halves ? BOX / 2 : at->address.size, first = half * size;
    if (at->op == SW_OP_ASYNC_ARRIVE) {
        if (has_pending(test, m, f->thread, false, INT32_MAX, false))
            return false;
        complete(test, m, f, 1, 0);
    } else if (f->from != SW_NONE && test->locations[f->from].object == SW_OBJECT_TENSORMAP) {
        f->from = m->memory[f->from][0].tensor;
    } else if (f->steps[half] < 2) {
        if (f->steps[half]++)
            write_part(test, m, f, first, size);
        else if (f->from != SW_NONE)
            memcpy(f->data + first,
                   object_of(test, m, f->from, test->threads[f->thread].cta)->bytes + f->from_offset + first,
                   size);
        f->steps[1] = has_halves ? f->steps[1] : f->steps[0];
    } else if (f->steps[1 - half] == 2) {
        complete(test, m, f, 0, (int32_t)at->address.size);
    } else {
        return false;
    }
    return true;
}

/* ---- Barriers. A random test's block and cluster barriers are for every thread there. */

static inline bool is_in_mask(const sw_test *test, int u, uint32_t mask)
{
    uint32_t lanes = 0;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++)
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            lanes |= at->op == SW_OP_BAR_WARP && thread->warp == test->threads[u].warp ? at->count : 0;
    for (int earlier = 0; earlier < u; earlier++)
        lanes &= test->threads[earlier].warp == test->threads[u].warp ? lanes - 1 : lanes;
    return mask & lanes & -lanes;
}

static inline bool pass_warp_barrier(const sw_test *test, interleaver *m, int t, uint32_t mask)
{
    unsigned lanes = 1U << t;
    for (int u = 0; u < test->thread_count; u++) {
        const sw_thread *other = &test->threads[u];
        if (other->warp != test->threads[t].warp || !is_in_mask(test, u, mask) || m->threads[u].has_exited)
            continue;
        const sw_instruction *at = &other->code[m->threads[u].pc];
        if (at == other->code + other->code_count || at->op != SW_OP_BAR_WARP || at->count != mask)
            return false;
        lanes |= 1U << u;
    }
    m->is_undefined |= !is_in_mask(test, t, mask);
    for (; lanes; lanes &= lanes - 1)
        m->threads[__builtin_ctz(lanes)].pc++;
    return true;
}

/* Arrive or pass, whichever is next. False if the barrier is shut. */
static inline bool step_barrier(const sw_test *test, interleaver *m, int t, const sw_instruction *at)
{
    const sw_thread *self = &test->threads[t];
    bool is_of_block = sw_ops[at->op].barrier == SW_BARRIER_BLOCK;
    size_t number = is_of_block ? (size_t)at->a.constant : CLUSTER_BARRIER;
    if (at->op == SW_OP_BAR_WARP)
        return pass_warp_barrier(test, m, t, at->count);
    if (sw_op_is(at->op, SW_ARRIVES) && !m->threads[t].has_arrived) {
        m->threads[t].arrivals[number]++;
        m->threads[t].has_arrived = sw_op_is(at->op, SW_WAITS);
        m->threads[t].pc += !m->threads[t].has_arrived;
        return true;
    }
    for (int u = 0; u < test->thread_count; u++) {
        const sw_thread *other = &test->threads[u];
        bool takes_part = is_of_block ? other->cta == self->cta : other->cluster == self->cluster;
        if (takes_part && m->threads[u].arrivals[number] < m->threads[t].arrivals[number] &&
            !m->threads[u].has_exited)
            return false;
    }
    m->threads[t].has_arrived = 0;
    m->threads[t].pc++;
    return true;
}

/* ---- Threads */

/* "Memory Operations on Vector Data Types": the elements go in any order. */
static inline bool step_access(const sw_test *test, interleaver *m, int t, const sw_instruction *at,
                               int element)
{
    int count = at->vector ? at->vector : 1;
    if (element >= count || m->threads[t].elements_done >> element & 1)
        return false;
    uint8_t *bytes = object_of(test, m, at->address.base, test->threads[t].cta)->bytes +
                     offset_of(test, m, t, at->address) + (size_t)element * at->width / 8;
    uint64_t old = load_bits(bytes, at->width),
             a = operand_value(m, t, at->vector ? at->elements[element].value : at->a);
    if (at->op == SW_OP_CAS && old == low_bits(a, at->width))
        store_bits(bytes, at->width, operand_value(m, t, at->b));
    else if (at->op != SW_OP_CAS && at->op != SW_OP_LOAD)
        store_bits(bytes, at->width,
                   operation_result(at, test->locations[at->address.base].place == SW_PLACE_GLOBAL, old, a));
    set_register(m, t, at->vector ? at->elements[element].result : at->result, old, at->width);
    m->threads[t].elements_done |= 1U << element;
    if (m->threads[t].elements_done == (1U << count) - 1) {
        m->threads[t].elements_done = 0;
        m->threads[t].pc++;
    }
    return true;
}

static inline void compute(interleaver *m, int t, const sw_instruction *at)
{
    uint64_t a = operand_value(m, t, at->a), b = operand_value(m, t, at->b), result = 0;
    for (unsigned i = 0, each = at->vector ? at->width / (unsigned)at->vector : 0; i < (unsigned)at->vector;
         i++) {
        result |= low_bits(operand_value(m, t, at->elements[i].value), each) << i * each;
        set_register(m, t, at->elements[i].result, b >> i * each, each);
    }
    if (!at->vector)
        result = at->op == SW_OP_COMPARE ? comparison_holds(at, a, b) : operation_result(at, false, a, b);
    set_register(m, t, at->result, result, at->width);
}

static inline bool step_groups(const sw_test *test, interleaver *m, int t, const sw_instruction *at)
{
    bool is_bulk = sw_op_is(at->op, SW_IS_BULK);
    uint32_t *commits = &m->threads[t].commits[is_bulk];
    *commits += sw_op_is(at->op, SW_COMMITS);
    return !sw_op_is(at->op, SW_WAITS) ||
           !has_pending(test, m, t, is_bulk, *commits - at->a.constant, at->reads_only);
}

static inline bool has_ended(const sw_test *test, const interleaver *m, int t)
{
    return m->threads[t].has_exited || m->threads[t].pc == (uint32_t)test->threads[t].code_count;
}

/* False if there is no such step: then the machine is spoilt. */
static inline bool step_thread(const sw_test *test, interleaver *m, int t, int element)
{
    if (has_ended(test, m, t))
        return false;
    const sw_thread *thread = &test->threads[t];
    const sw_instruction *at = &thread->code[m->threads[t].pc];
    if (sw_op_is(at->op, SW_IS_ACCESS))
        return step_access(test, m, t, at, element);
    if (element)
        return false;
    if (sw_op_is_barrier(at->op))
        return step_barrier(test, m, t, at);
    if (sw_op_is(at->op, SW_COMMITS | SW_AWAITS_GROUPS) && !step_groups(test, m, t, at))
        return false;
    object *to = at->address.base == SW_NONE ? NULL : object_of(test, m, at->address.base, thread->cta);
    if (sw_op_is(at->op, SW_IS_ASYNC))
        start_async(test, m, t, at);
    else if (to && sw_op_is(at->op, SW_IS_MBARRIER))
        use_mbarrier(m, t, at, to);
    else if (to && sw_op_is(at->op, SW_USES_TENSORMAP))
        to->tensor = at->op == SW_OP_TENSORMAP_REPLACE
                         ? at->source.base
                         : object_of(test, m, at->source.base, thread->cta)->tensor;
    else if (sw_op_is(at->op, SW_COMPUTES))
        compute(m, t, at);
    else if (at->op == SW_OP_BRANCH &&
             comparison_holds(at, operand_value(m, t, at->a), operand_value(m, t, at->b)))
        m->threads[t].pc = (uint32_t)sw_label_position(thread, at->label);
    m->threads[t].has_exited = at->op == SW_OP_EXIT;
    m->threads[t].pc++;
    return true;
}

#endif
