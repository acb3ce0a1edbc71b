/* What each instruction does to a path: the events that it adds, their values, and the forks. */

#include "ir/barriers.h"
#include "model/enumerate/instruction_events.h"
#include "model/enumerate/walker.h"

/* One run of an instruction, whose events are those of the walker from `first` on. */
typedef struct {
    sw_walker *w;
    sw_path_cursor *at;
    const sw_instruction *instruction;
    int first;
} instruction_run;

#define EACH_EVENT(event, r)                                                                                \
    for (sw_event * (event) = (r)->w->events + (r)->first; (event) < (r)->w->events + (r)->at->event_count; \
         (event)++)

static sw_expr *constant(const instruction_run *r, sw_value value)
{
    return sw_expr_constant(r->w, value);
}

static sw_expr *operand(const instruction_run *r, sw_operand from)
{
    return sw_expr_operand(r->w, r->at, from);
}

static sw_expr *equal(const instruction_run *r, sw_expr *a, sw_expr *b)
{
    return sw_expr_compare(r->w, r->at, SW_CMP_EQ, a, b);
}

static void set_register(const instruction_run *r, int index, sw_expr *value)
{
    if (index != SW_NONE)
        r->at->registers[index] = value;
}

/* The instruction's own arithmetic or comparison, at that width. */
static sw_expr *compute(const instruction_run *r, unsigned width, sw_expr *a, sw_expr *b)
{
    const sw_instruction *like = r->instruction;
    bool flushes = like->type == SW_TYPE_F32 &&
                   sw_place_is_global(r->w->program->test->locations[like->address.base].place);
    sw_expr shape = { .kind = sw_op_is(like->op, SW_COMPARES) ? SW_EXPR_COMPARE : SW_EXPR_ALU,
                      .alu = like->alu,
                      .compare = like->compare,
                      .width = width,
                      .type = like->type,
                      .flags = flushes ? SW_FLAG_FLUSH : 0U,
                      .is_unsigned = like->is_unsigned };
    return sw_expr_combine(r->w, r->at, shape, a, b);
}

static bool add_events(const instruction_run *r, const sw_operand_offsets *offsets)
{
    sw_walker *w = r->w;
    int room = SW_MAX_EVENTS - r->first;
    int count = sw_instruction_events(w->program, w->t, r->instruction, offsets, w->events + r->first, room);
    if (count > room) {
        w->overflow(w, r->at);
        return false;
    }
    r->at->event_count += count;
    EACH_EVENT(event, r) {
        event->depends = r->at->control;
        event->step = r->first;
        if (event->reads)
            event->loaded = sw_expr_make(w, (sw_expr){ .kind = SW_EXPR_READ,
                                                       .thread = w->t,
                                                       .width = 8 * event->size,
                                                       .reads = sw_only((int)(event - w->events)) });
    }
    return true;
}

/* What one access reads, from its cells. A 128-bit one that is in several is torn unless its halves agree. */
static sw_expr *loaded(const instruction_run *r, sw_event_role role, int unit)
{
    sw_expr *halves[2] = { NULL, NULL };
    unsigned width = 0;
    EACH_EVENT(event, r) {
        if (event->role != role || event->unit != unit)
            continue;
        if (!event->unit_size || event->size == event->unit_size)
            return event->loaded;
        width = 8U * event->unit_size;
        halves[event->shift / 8] = sw_expr_insert(r->w, r->at, halves[event->shift / 8], event->loaded,
                                                  event->shift % 8 * 8U, 8 * event->size);
    }
    if (!halves[0] || !halves[1])
        return halves[0] ? sw_expr_extract(r->w, r->at, halves[0], 0, width) : constant(r, 0);
    sw_expr *torn = constant(r, SW_TORN_VALUE),
            *difference = sw_expr_alu(r->w, r->at, SW_ALU_XOR, 64, halves[0], torn);
    return sw_expr_alu(r->w, r->at, SW_ALU_XOR, 64, torn,
                       sw_expr_alu(r->w, r->at, SW_ALU_MUL, 64, difference, equal(r, halves[0], halves[1])));
}

static void set_stored(sw_event *event, sw_expr *stored, sw_set deciders)
{
    event->writes = true;
    event->stored = stored;
    event->depends |= stored->reads | deciders;
}

static void store(const instruction_run *r, int unit, sw_expr *value, sw_set deciders)
{
    EACH_EVENT(event, r)
        if (event->role == SW_ROLE_TARGET && event->unit == unit)
            set_stored(event, sw_expr_extract(r->w, r->at, value, event->shift % 8 * 8U, 8 * event->size),
                       deciders);
}

/* Until `store`, the instruction's events only read. */
static void only_read(const instruction_run *r)
{
    EACH_EVENT(event, r)
        event->writes = false;
}

/* A load, store or atomic, for each element of a vector and each half of a packed float. */
static void run_access(const instruction_run *r)
{
    const sw_instruction *access = r->instruction;
    int count = access->vector ? access->vector : 1, halves = access->flags & SW_FLAG_PACKED ? 2 : 1;
    unsigned width = access->width / (unsigned)halves;
    sw_expr *results[SW_MAX_VECTOR] = { NULL };
    for (int unit = 0; unit < count * halves; unit++) {
        int i = unit / halves;
        unsigned from = (unsigned)(unit % halves) * width;
        sw_expr *old = sw_op_is(access->op, SW_READS) ? loaded(r, SW_ROLE_TARGET, unit) : NULL;
        if (sw_op_is(access->op, SW_WRITES)) {
            sw_expr *value = operand(r, access->vector ? access->elements[i].value : access->a);
            value = halves > 1 ? sw_expr_extract(r->w, r->at, value, from, width) : value;
            store(r, unit, old ? compute(r, width, old, value) : value, 0);
        }
        results[i] = old && halves > 1 ? sw_expr_insert(r->w, r->at, results[i], old, from, width) : old;
    }
    for (int i = 0; i < count && results[i]; i++)
        set_register(r, access->vector ? access->elements[i].result : access->result,
                     halves > 1 ? sw_expr_extract(r->w, r->at, results[i], 0, access->width) : results[i]);
}

static void run_cas(const instruction_run *r)
{
    const sw_instruction *cas = r->instruction;
    sw_expr *old = loaded(r, SW_ROLE_TARGET, 0), *desired = operand(r, cas->b);
    sw_expr *matches = equal(r, old, sw_expr_extract(r->w, r->at, operand(r, cas->a), 0, cas->width));
    set_register(r, cas->result, old);

    sw_path_cursor failed = *r->at;
    only_read(r);
    sw_walker_assume(r->w, &failed, matches, false);
    r->w->walk(r->w, &failed);

    sw_walker_assume(r->w, r->at, matches, true);
    store(r, 0, desired, matches->reads);
}

static void set_order(const instruction_run *r, sw_test_order order)
{
    EACH_EVENT(event, r)
        event->order = order;
}

/* sem.acquire and lock: attempts that fail only read. */
static void run_retry(const instruction_run *r)
{
    sw_walker *w = r->w;
    bool is_lock = sw_op_is(r->instruction->op, SW_IS_LOCK);
    sw_expr *old = loaded(r, SW_ROLE_TARGET, 0);
    sw_expr *passes = sw_expr_compare(w, r->at, is_lock ? SW_CMP_EQ : SW_CMP_GT, old, constant(r, 0));
    r->at->control |= passes->reads;

    sw_path_cursor failed = *r->at;
    only_read(r);
    set_order(r, SW_ORDER_RELAXED);
    sw_walker_assume(w, &failed, passes, false);
    w->finish(w, &failed, SW_PATH_SPINS, r->first);
    if (!failed.idles && sw_access_may_race(w->program, &w->events[r->first])) {
        failed.idles = true;
        failed.pc--;
        w->walk(w, &failed);
    }

    set_order(r, r->instruction->order);
    sw_walker_assume(w, r->at, passes, true);
    sw_expr *one = constant(r, 1);
    store(r, 0, is_lock ? one : sw_expr_alu(w, r->at, SW_ALU_SUB, r->instruction->width, old, one),
          passes->reads);
}

static void update_mbarrier(const instruction_run *r, sw_event *event, sw_op op, sw_expr *count)
{
    sw_expr shape = { .kind = SW_EXPR_MBARRIER, .op = op, .flags = r->instruction->flags, .width = 64 };
    set_stored(event, sw_expr_combine(r->w, r->at, shape, event->loaded, count), 0);
}

static sw_expr *parity_of(const instruction_run *r, sw_expr *state)
{
    return sw_expr_alu(r->w, r->at, SW_ALU_AND, 64, state, constant(r, 1));
}

/* PTX ISA, "mbarrier.test_wait": only a test that succeeds is part of an acquire pattern. */
static void run_phase_test(const instruction_run *r)
{
    sw_event *event = &r->w->events[r->first];
    sw_expr *is_current = equal(r, parity_of(r, event->loaded), parity_of(r, operand(r, r->instruction->a)));
    r->at->control |= is_current->reads;

    sw_path_cursor failed = *r->at;
    failed.registers[r->instruction->result] = constant(r, 0);
    event->order = SW_ORDER_RELAXED;
    event->acquires_nothing = true;
    sw_walker_assume(r->w, &failed, is_current, true);
    r->w->walk(r->w, &failed);

    event->order = r->instruction->order;
    event->acquires_nothing = false;
    sw_walker_assume(r->w, r->at, is_current, false);
    set_register(r, r->instruction->result, constant(r, 1));
}

/* Whether the work is complete depends on the other threads' paths, so each result is a path. */
static void run_query(const instruction_run *r)
{
    sw_path_cursor failed = *r->at;
    failed.registers[r->instruction->result] = constant(r, 0);
    r->w->events[r->first].acquires_nothing = true;
    r->w->walk(r->w, &failed);

    r->w->events[r->first].acquires_nothing = false;
    set_register(r, r->instruction->result, constant(r, 1));
}

/* The host goes on either way. On one path the wait is never satisfied, and its stream stands still. */
static void run_stream_wait(const instruction_run *r)
{
    sw_expr *excess =
        sw_expr_alu(r->w, r->at, SW_ALU_SUB, 32, loaded(r, SW_ROLE_TARGET, 0), operand(r, r->instruction->a));
    sw_expr *passes = sw_expr_compare(r->w, r->at, SW_CMP_GE, excess, constant(r, 0));
    sw_path_cursor stuck = *r->at;
    EACH_EVENT(event, r)
        event->spins = event->acquires_nothing = true;
    sw_walker_assume(r->w, &stuck, passes, false);
    r->w->walk(r->w, &stuck);

    EACH_EVENT(event, r)
        event->spins = event->acquires_nothing = false;
    sw_walker_assume(r->w, r->at, passes, true);
}

static void run_memset(const instruction_run *r)
{
    const sw_location *location = &r->w->program->test->locations[r->instruction->address.base];
    EACH_EVENT(event, r)
        set_stored(event,
                   constant(r, sw_cell_filled(location, r->instruction->a.constant,
                                              sw_cell_offset(event->cell), event->size)),
                   0);
}

static void run_copy(const instruction_run *r, const sw_operand_offsets *offsets)
{
    int units = 0;
    EACH_EVENT(event, r) {
        units = event->role == SW_ROLE_SOURCE ? event->unit + 1 : units;
        if (event->role == SW_ROLE_DESCRIPTOR) {
            r->at->control |= event->loaded->reads;
            sw_walker_assume(r->w, r->at, equal(r, event->loaded, constant(r, offsets->tensor)), true);
        }
    }
    for (int unit = 0; unit < units; unit++) {
        sw_expr *value = loaded(r, SW_ROLE_SOURCE, unit);
        if (sw_op_is(r->instruction->op, SW_READS))
            value = compute(r, 8 * sw_access_unit(r->instruction), loaded(r, SW_ROLE_TARGET, unit), value);
        store(r, unit, value, r->at->control);
    }
}

/* What an asynchronous instruction does to its mbarrier. */
static void signal_completion(const instruction_run *r)
{
    bool counts_bytes = r->instruction->address.base != SW_NONE;
    EACH_EVENT(event, r)
        if (event->is_mbarrier)
            update_mbarrier(r, event,
                            counts_bytes      ? SW_OP_MBARRIER_COMPLETE
                            : event->is_async ? SW_OP_MBARRIER_ARRIVE
                                              : SW_OP_ASYNC_ARRIVE,
                            constant(r, counts_bytes ? sw_transaction_bytes(r->instruction) : 1));
}

/* If more warps name a barrier than its count takes, any of them may be the ones that meet. Each phase that
 * the arrival could be in is then a path. */
static void choose_phase(const instruction_run *r, sw_event *event)
{
    sw_walker *w = r->w;
    const sw_test *test = w->program->test;
    int arrivals = 0;
    SW_EACH(t, event->participants) {
        for (int i = 0; i < test->threads[t].code_count; i++)
            arrivals += sw_ops[test->threads[t].code[i].op].barrier == SW_BARRIER_BLOCK &&
                        test->threads[t].code[i].a.constant == event->number;
        for (int i = 0; i < test->threads[t].code_count && w->program->threads[t].has_loops; i++)
            if (sw_op_is_barrier(test->threads[t].code[i].op) &&
                test->threads[t].code[i].a.constant == event->number && sw_is_in_loop(&test->threads[t], i))
                w->status = sw_fail(w->diag, SW_ERR_UNSUPPORTED,
                                    "more warps name barrier %d than its count takes, which the model cannot "
                                    "follow in a loop",
                                    event->number);
    }
    int least = event->phase;
    for (event->phase = (arrivals - 1) / event->quorum; event->phase > least; event->phase--) {
        sw_path_cursor other = *r->at;
        w->walk(w, &other);
    }
    event->phase = least;
}

/* The nth arrival of a thread meets the nth of the others, and its nth wait is for that phase. */
static void join_barrier(const instruction_run *r, sw_event *event)
{
    const sw_test *test = r->w->program->test;
    unsigned kind = sw_op_is(r->instruction->op, SW_ARRIVES) ? SW_ARRIVES : SW_WAITS;
    int warps = (int)r->instruction->count / SW_WARP_LANES;
    event->phase = 0;
    for (const sw_event *earlier = r->w->events; earlier < event; earlier++)
        if (sw_op_is(earlier->instruction->op, kind) && sw_same_barrier(test, event, earlier))
            event->phase = earlier->phase + 1;
    event->participants = sw_barrier_participants(test, r->w->t, r->instruction, event->number);
    bool is_oversubscribed = sw_ops[r->instruction->op].barrier == SW_BARRIER_BLOCK && warps &&
                             warps < sw_warp_count(test, event->participants);
    event->quorum = (uint8_t)(is_oversubscribed ? warps : 0);
    if (is_oversubscribed)
        choose_phase(r, event);
}

/* A barrier's number may come from a register: then each number is a path. */
static void run_barrier(const instruction_run *r)
{
    sw_walker *w = r->w;
    sw_event *event = &w->events[r->first];
    sw_expr *number = operand(r, r->instruction->a);
    event->number = (int)number->value & (SW_BLOCK_BARRIERS - 1);
    if (!sw_expr_is_constant(number)) {
        r->at->control |= number->reads;
        event->depends |= number->reads;
        number = sw_expr_alu(w, r->at, SW_ALU_AND, r->instruction->width, number,
                             constant(r, SW_BLOCK_BARRIERS - 1));
        for (event->number = SW_BLOCK_BARRIERS - 1;; event->number--) {
            sw_path_cursor other = *r->at, *fork = event->number ? &other : r->at;
            sw_walker_assume(w, fork,
                             sw_expr_compare(w, r->at, SW_CMP_EQ, number, constant(r, event->number)), true);
            w->guards[fork->guard_count - 1].position--; /* it holds even if the thread never gets past */
            if (fork == r->at)
                break;
            join_barrier(&(instruction_run){ w, fork, r->instruction, r->first }, event);
            w->walk(w, fork);
        }
    }
    join_barrier(r, event);
}

static void run_packing(const instruction_run *r, bool packs)
{
    const sw_instruction *move = r->instruction;
    unsigned width = move->width / (unsigned)move->vector;
    sw_expr *whole = packs ? NULL : operand(r, move->b);
    for (unsigned i = 0; i < (unsigned)move->vector; i++) {
        if (packs)
            whole = sw_expr_insert(r->w, r->at, whole, operand(r, move->elements[i].value), i * width, width);
        else
            set_register(r, move->elements[i].result, sw_expr_extract(r->w, r->at, whole, i * width, width));
    }
    if (packs && whole)
        set_register(r, move->result, sw_expr_extract(r->w, r->at, whole, 0, move->width));
}

static bool run_at(const instruction_run *r, const sw_operand_offsets *offsets)
{
    const sw_instruction *instruction = r->instruction;
    sw_event *first = r->w->events + r->first;
    if (!sw_op_is(instruction->op, SW_IS_LOCAL) && !add_events(r, offsets))
        return false;
    switch (instruction->op) {
    case SW_OP_LOAD:
    case SW_OP_STORE:
    case SW_OP_ATOM:
    case SW_OP_RED:
    case SW_OP_ASYNC_STORE:
    case SW_OP_ASYNC_RED:
    case SW_OP_UNLOCK:
    case SW_OP_STREAM_WRITE:
        run_access(r);
        break;
    case SW_OP_CAS:
        run_cas(r);
        break;
    case SW_OP_SEM_RELEASE:
        store(r, 0,
              sw_expr_alu(r->w, r->at, SW_ALU_ADD, instruction->width, loaded(r, SW_ROLE_TARGET, 0),
                          constant(r, 1)),
              0);
        break;
    case SW_OP_SEM_ACQUIRE:
    case SW_OP_LOCK:
        run_retry(r);
        break;
    case SW_OP_BAR_SYNC:
    case SW_OP_BAR_ARRIVE:
    case SW_OP_BAR_WARP:
    case SW_OP_BAR_CLUSTER:
    case SW_OP_CLUSTER_ARRIVE:
    case SW_OP_CLUSTER_WAIT:
        run_barrier(r);
        break;
    case SW_OP_MBARRIER_INIT:
    case SW_OP_MBARRIER_INVAL:
    case SW_OP_MBARRIER_ARRIVE:
    case SW_OP_MBARRIER_ARRIVE_EXPECT:
    case SW_OP_MBARRIER_DROP:
    case SW_OP_MBARRIER_DROP_EXPECT:
    case SW_OP_MBARRIER_EXPECT:
    case SW_OP_MBARRIER_COMPLETE:
        update_mbarrier(r, first, instruction->op, operand(r, instruction->a));
        if (instruction->result != SW_NONE)
            set_register(r, instruction->result, parity_of(r, first->loaded));
        break;
    case SW_OP_MBARRIER_TEST:
    case SW_OP_MBARRIER_TRY:
        run_phase_test(r);
        break;
    case SW_OP_BULK_COPY:
    case SW_OP_BULK_REDUCE:
    case SW_OP_ASYNC_COPY:
    case SW_OP_TENSOR_COPY:
    case SW_OP_TENSORMAP_PUBLISH:
    case SW_OP_MEMCPY:
        run_copy(r, offsets);
        break;
    case SW_OP_TENSORMAP_REPLACE:
        store(r, 0, constant(r, instruction->source.base), 0);
        break;
    case SW_OP_BULK_WAIT:
    case SW_OP_ASYNC_WAIT:
    case SW_OP_ASYNC_WAIT_ALL:
        first->number = (int)instruction->a.constant;
        break;
    case SW_OP_COMPUTE:
    case SW_OP_COMPARE:
        set_register(r, instruction->result,
                     compute(r, instruction->width, operand(r, instruction->a), operand(r, instruction->b)));
        break;
    case SW_OP_PACK:
    case SW_OP_UNPACK:
        run_packing(r, instruction->result != SW_NONE);
        break;
    case SW_OP_MEMSET:
        run_memset(r);
        break;
    case SW_OP_STREAM_WAIT:
        run_stream_wait(r);
        break;
    case SW_OP_EVENT_QUERY:
    case SW_OP_STREAM_QUERY:
        run_query(r);
        break;
    case SW_OP_EXIT:
        r->at->pc = r->w->thread->code_count;
        break;
    /* These mean something only in the relations of an execution, or to unroll.c. */
    case SW_OP_FENCE:
    case SW_OP_PROXY_FENCE:
    case SW_OP_INIT_FENCE:
    case SW_OP_SHARED_RELEASE:
    case SW_OP_SHARED_ACQUIRE:
    case SW_OP_ASYNC_RELEASE:
    case SW_OP_ASYNC_ACQUIRE:
    case SW_OP_TENSORMAP_RELEASE:
    case SW_OP_TENSORMAP_ACQUIRE:
    case SW_OP_BULK_COMMIT:
    case SW_OP_ASYNC_COMMIT:
    case SW_OP_ASYNC_ARRIVE:
    case SW_OP_MBARRIER_WAIT:
    case SW_OP_ENTRY:
    case SW_OP_GRID_TRIGGER:
    case SW_OP_GRID_WAIT:
    case SW_OP_LAUNCH:
    case SW_OP_EVENT_RECORD:
    case SW_OP_EVENT_WAIT:
    case SW_OP_EVENT_SYNC:
    case SW_OP_STREAM_SYNC:
    case SW_OP_DEVICE_SYNC:
    case SW_OP_LABEL:
    case SW_OP_BRANCH:
        break;
    }
    if (sw_op_is(instruction->op, SW_IS_ASYNC))
        signal_completion(r);
    return true;
}

/* An address outside its array, or not aligned: the access touches nothing, and reads 0. */
static void run_stray(const instruction_run *r)
{
    sw_walker *w = r->w;
    if (r->first == SW_MAX_EVENTS) {
        w->overflow(w, r->at);
        return;
    }
    w->events[r->at->event_count++] = (sw_event){ .instruction = r->instruction,
                                                  .depends = r->at->control,
                                                  .thread = w->t,
                                                  .location = SW_NONE,
                                                  .cell = SW_NONE,
                                                  .address = SW_NONE,
                                                  .step = r->first,
                                                  .strays = true };
    SW_EACH(reg, sw_registers_written(r->instruction))
        set_register(r, reg, constant(r, 0));
    w->flow->strays = true;
    w->walk(w, r->at);
}

static bool choose_offsets(const instruction_run *r, sw_operand_offsets offsets, int which);

/* Take that choice on a fork of its own. */
static void fork_offsets(const instruction_run *r, sw_operand_offsets offsets, int which, sw_expr *condition)
{
    sw_path_cursor other = *r->at;
    if (r->w->status == SW_OK && sw_walker_assume(r->w, &other, condition, true) &&
        choose_offsets(&(instruction_run){ r->w, &other, r->instruction, r->first }, offsets, which + 1))
        r->w->walk(r->w, &other);
}

/* Each offset that an index can give, and each array that a tensor map can describe, is a path. */
static bool choose_offsets(const instruction_run *r, sw_operand_offsets offsets, int which)
{
    const sw_instruction *instruction = r->instruction;
    const sw_address *const addresses[] = { &instruction->address, &instruction->source,
                                            &instruction->mbarrier };
    uint32_t *const chosen[] = { &offsets.address, &offsets.source, &offsets.mbarrier };
    while (which < 3 && addresses[which]->index == SW_NONE)
        which++;
    if (which == 3 && instruction->op == SW_OP_TENSOR_COPY) {
        SW_EACH(array, sw_tensor_arrays(r->w->program->test)) {
            offsets.tensor = array;
            fork_offsets(r, offsets, which, constant(r, 1));
        }
        return false;
    }
    if (which >= 3)
        return run_at(r, &offsets);
    sw_offset_range range = sw_address_range(r->w->program->test, instruction, addresses[which]);
    sw_expr *offset = sw_expr_alu(r->w, r->at, SW_ALU_ADD, 64, r->at->registers[addresses[which]->index],
                                  constant(r, addresses[which]->offset));
    sw_expr *nearest = sw_expr_alu(r->w, r->at, SW_ALU_MIN, 64, offset, constant(r, range.last));
    sw_expr *is_valid = equal(
        r, offset, sw_expr_alu(r->w, r->at, SW_ALU_AND, 64, nearest, constant(r, -(sw_value)range.step)));
    r->at->control |= offset->reads;
    if (sw_expr_is_constant(offset) && is_valid->value) {
        *chosen[which] = (uint32_t)offset->value;
        return choose_offsets(r, offsets, which + 1);
    }
    for (*chosen[which] = range.first; !sw_expr_is_constant(offset) && *chosen[which] <= range.last;
         *chosen[which] += range.step) {
        sw_path_cursor scratch = *r->at; /* the comparison is not on this path */
        fork_offsets(r, offsets, which,
                     sw_expr_compare(r->w, &scratch, SW_CMP_EQ, offset, constant(r, *chosen[which])));
    }
    sw_walker_assume(r->w, r->at, is_valid, false);
    run_stray(r);
    return false;
}

bool sw_walker_run(sw_walker *w, sw_path_cursor *at, const sw_instruction *instruction)
{
    sw_operand_offsets offsets = { instruction->address.offset, instruction->source.offset,
                                   instruction->mbarrier.offset, SW_NONE };
    return choose_offsets(&(instruction_run){ w, at, instruction, at->event_count }, offsets, 0);
}
