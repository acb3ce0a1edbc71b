/* mbarriers. Their operations always count; scopes decide only what is ordered (PTX ISA 8.9.4). */
#include "ir/mbarrier.h"
#include "vet/machine/units.h"
#include "vet/order/ordering.h"

enum { MBARRIER_BYTES = 8, MOST_IN_FLIGHT = 1 << 16 };

/* What a copy does to its mbarrier when it completes. */
typedef struct {
    sw_party issuer;
    sw_sim_block *block, *source;
    uint32_t offset, count, ticket;
    sw_op op;
} copy_signal;

static sw_sim_mbarrier *find(const sw_sim_block *block, uint32_t offset)
{
    for (uint32_t i = 0; i < block->mbarrier_count; i++)
        if (block->mbarriers[i].offset == offset)
            return &block->mbarriers[i];
    return NULL;
}

const sw_sim_mbarrier *sw_mbarrier_at(const sw_sim_block *block, uint32_t offset)
{
    return find(block, offset);
}

static void apply(sw_sim *sim, sw_party party, sw_sim_block *block, sw_sim_mbarrier *object, sw_op op,
                  unsigned flags, uint32_t count)
{
    static const char *const faults[] = {
        [SW_MBARRIER_INVALID] = "uses an mbarrier that has been invalidated",
        [SW_MBARRIER_REINITIALISED] = "initialises an mbarrier that is already valid",
        [SW_MBARRIER_OUT_OF_RANGE] =
            "takes a count of an mbarrier out of its range, as one arrival too many does",
        [SW_MBARRIER_COMPLETED] = "completes a phase with an arrival that says .noComplete",
    };
    sw_value before = object->state;
    uint64_t key = block->shared.key + object->offset;
    object->state = sw_mbarrier_apply(op, flags, before, count);
    if (sw_mbarrier_fault_of(object->state)) {
        sw_sim_blame(sim, party, SW_FAULT_BARRIER, key, "%s", faults[sw_mbarrier_fault_of(object->state)]);
        sw_sim_stop(sim);
    }
    sim->changes++;
    if ((before ^ object->state) & 1 && op != SW_OP_MBARRIER_INIT) {
        object->completed[0] = object->gathered[0];
        object->completed[1] = object->gathered[1];
        sw_memory_changed(sim, NULL, key, MBARRIER_BYTES);
    }
}

static void initialise(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site)
{
    sw_sim_block *block = site.block;
    sw_sim_mbarrier *object = find(block, site.offset);
    if (!object) {
        if (!sw_sim_reserve(sim, &block->mbarriers, &block->mbarrier_capacity, block->mbarrier_count + 1ULL,
                            sizeof *object))
            return;
        object = &block->mbarriers[block->mbarrier_count++];
        *object = (sw_sim_mbarrier){ .offset = site.offset, .state = sw_mbarrier_initial(0) };
    }
    *object = (sw_sim_mbarrier){ .offset = site.offset,
                                 .agents = { object->agents[0], object->agents[1] },
                                 .state = object->state,
                                 .initialiser = sw_party_of(sim, thread) };
    apply(sim, object->initialiser, block, object, SW_OP_MBARRIER_INIT, 0, sw_operand_word(sim, thread, 1));
}

/* "mbarrier.init": it must precede every other use. NULL if the run cannot go on. */
static sw_sim_mbarrier *use(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site)
{
    sw_sim_mbarrier *object = site.block ? find(site.block, site.offset) : NULL;
    uint64_t key = site.region ? sw_ref_key(site) : 0;
    if (!object || !sw_mbarrier_is_valid(object->state)) {
        sw_sim_abort(sim, thread, object ? SW_FAULT_BARRIER : SW_FAULT_UNINITIALISED, key,
                     "uses an mbarrier that %s",
                     object ? "has been invalidated" : "has not been initialised");
        return NULL;
    }
    sw_party parties[2] = { object->initialiser, sw_party_of(sim, thread) };
    bool is_known = parties[0].agent == thread->agent;
    for (unsigned plane = SW_PLANE_ALL; plane <= SW_PLANE_SHARED && !is_known; plane++)
        is_known = sw_vclock_time(&sim->clocks, thread->clock, plane, parties[0].agent) >= parties[0].time;
    if (!is_known)
        sw_sim_fault(sim, SW_FAULT_UNINITIALISED, parties, 2, key);
    return object;
}

/* A wait that fails acquires nothing. One that succeeds is sure only of the phases that are complete. */
static void test_phase(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, const sw_sim_mbarrier *object)
{
    const sw_decoded_step *step = thread->step;
    bool is_complete = (sw_operand_value(sim, thread, 2, 0) ^ (uint64_t)object->state) & 1;
    sw_set_result(thread, 0, is_complete);
    if (!is_complete) {
        sw_thread_polled(sim, thread, sw_ref_key(site), (uint64_t)object->state & 1);
        return;
    }
    for (unsigned level = SW_SCOPE_CTA; level <= SW_SCOPE_CLUSTER && level <= step->scope; level++)
        sw_observe(sim, thread, object->completed[level], (sw_test_scope)level,
                   sw_order_acquires(step->order));
    sw_sim_trace(sim, thread, SW_TRACE_TAKES, sw_ref_key(site));
}

static void arrive(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, sw_sim_mbarrier *object)
{
    const sw_decoded_step *step = thread->step;
    unsigned operand = step->has_result + 1U;
    if (site.block == thread->block)
        sw_learn(sim, &object->gathered[SW_SCOPE_CTA],
                 sw_released_by(sim, thread, step->order, SW_SCOPE_CTA));
    else if (step->scope >= SW_SCOPE_CLUSTER)
        sw_learn(
            sim, &object->gathered[SW_SCOPE_CLUSTER],
            sw_as_far_as(sim, sw_released_by(sim, thread, step->order, SW_SCOPE_CLUSTER), SW_SCOPE_CLUSTER));
    sw_sim_trace(sim, thread, SW_TRACE_GIVES, sw_ref_key(site));
    uint32_t count = step->operand_count > operand ? sw_operand_word(sim, thread, operand) : 1;
    sw_set_result(thread, 0, (uint64_t)object->state & 1);
    thread->poll.step = NULL;
    apply(sim, sw_party_of(sim, thread), site.block, object, step->op, step->flags, count);
}

/* A completion releases the copy, at cluster scope, and nothing that its thread did before (8.9.1.1). */
static void deliver(sw_sim *sim, const copy_signal *signal)
{
    sw_sim_mbarrier *object = find(signal->block, signal->offset);
    sw_ticket *ticket = &sim->tickets[signal->ticket];
    bool is_remote = signal->issuer.agent >> sim->setup->thread_bits != signal->block->number;
    if (!object->agents[is_remote])
        object->agents[is_remote] = sw_sim_new_agent(sim);
    ticket->mbarrier = object->agents[is_remote];
    ticket->signalled_at = sim->now++;
    object->gathered[is_remote] = sw_vclock_raise(&sim->clocks, object->gathered[is_remote], SW_PLANE_ALL,
                                                  ticket->mbarrier, 1, ticket->signalled_at);
    apply(sim, signal->issuer, signal->block, object, signal->op, 0, signal->count);
}

void sw_mbarrier_signal(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, sw_op op, uint32_t count,
                        uint32_t ticket, sw_sim_block *source)
{
    copy_signal signal = { sw_party_of(sim, thread), site.block, source, site.offset, count, ticket, op };
    if (!use(sim, thread, site))
        return;
    sw_sim_trace(sim, thread, SW_TRACE_GIVES, sw_ref_key(site));
    thread->poll.step = NULL;
    if (!sw_schedule_delays_copies(sim) || sim->signals.size >= MOST_IN_FLIGHT * sizeof signal) {
        deliver(sim, &signal);
        return;
    }
    sw_text_append(&sim->signals, &signal, sizeof signal);
    if (sim->signals.failed)
        sw_sim_give_up(sim, NULL, SW_ERR_NOMEM, "out of memory");
}

static copy_signal take_signal(sw_sim *sim, size_t index)
{
    copy_signal *signals = (copy_signal *)(void *)sim->signals.data, taken = signals[index];
    sim->signals.size -= sizeof taken;
    signals[index] = signals[sim->signals.size / sizeof taken];
    return taken;
}

bool sw_mbarriers_deliver(sw_sim *sim)
{
    if (!sim->signals.size)
        return false;
    copy_signal signal =
        take_signal(sim, sw_random_below(&sim->random, (uint32_t)(sim->signals.size / sizeof signal)));
    deliver(sim, &signal);
    return true;
}

void sw_mbarriers_block_ended(sw_sim *sim, sw_sim_block *block)
{
    for (size_t i = sim->signals.size / sizeof(copy_signal); i-- > 0;) {
        const copy_signal *pending = (const copy_signal *)(void *)sim->signals.data + i;
        if (pending->block != block && pending->source != block)
            continue;
        copy_signal signal = take_signal(sim, i);
        if (signal.op == SW_OP_MBARRIER_COMPLETE)
            sw_sim_blame(sim, signal.issuer, SW_FAULT_COPY_OUTLIVES, block->shared.key,
                         signal.block == block ? "write" : "read");
        deliver(sim, &signal);
    }
}

/* "cp.async.mbarrier.arrive": unless it says .noinc, it first adds the arrival that it will make. */
static void track_copies(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, sw_sim_mbarrier *object)
{
    uint32_t ticket = sw_ticket_of_open_group(sim, thread, SW_GROUPS_COPY);
    sim->tickets[ticket].is_sealed = true;
    if (!(thread->step->flags & SW_FLAG_NO_INCREMENT))
        apply(sim, sw_party_of(sim, thread), site.block, object, SW_OP_ASYNC_ARRIVE, 0, 1);
    sw_mbarrier_signal(sim, thread, site, SW_OP_MBARRIER_ARRIVE, 1, ticket, NULL);
}

void sw_run_mbarrier(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    sw_memory_ref site;
    sim->turn -= sim->turn != 0;
    if (!sw_locate_bytes(sim, thread, step->window, sw_operand_value(sim, thread, step->has_result, 0),
                         MBARRIER_BYTES, MBARRIER_BYTES, true, &site)) {
        sw_sim_stop(sim);
        return;
    }
    if (step->op == SW_OP_MBARRIER_INIT && site.block) {
        initialise(sim, thread, site);
        return;
    }
    sw_sim_mbarrier *object = use(sim, thread, site);
    if (object && sw_op_is(step->op, SW_TESTS_PHASE))
        test_phase(sim, thread, site, object);
    else if (object && step->op == SW_OP_ASYNC_ARRIVE)
        track_copies(sim, thread, site, object);
    else if (object)
        arrive(sim, thread, site, object);
}
