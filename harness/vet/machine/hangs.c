/* Telling a spin from a hang, and saying who waits for what.
 *
 * While memory reaches no new state, each thread's loop is watched. A register that differs from round to
 * round drifts, and so does whatever is computed from it or from a timer. If nothing that drifts can lead a
 * thread out of the steps that were seen, or change what it accesses, then the rounds go on for ever. So a
 * spin that only backs off is a hang, and one that counts towards giving up is not. */
#include "ir/mbarrier.h"
#include "vet/machine/units.h"

#include <string.h>

enum { HARMLESS_STEPS = 64 };

/* A thread as it was at the end of one round, and the least that has differed at the end of a later one. */
struct sw_loop_watch {
    uint32_t pc, depth, slot_count, local_bytes;
    uint32_t rounds, span, least_drift;
    const sw_decoded_step *poll; /* its last access or wait */
    sw_party poller;
    bool local_drifts;
    uint64_t *slots;
    uint8_t *local;
    bool *drifts;
};

struct sw_hang_probe {
    bool *is_seen; /* by step */
    bool *drifts;  /* by slot, of any function */
    uint32_t slot_count;
    bool local_drifts;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `thread` is a name that it declares. */
#define EACH_THREAD(sim, thread) \
    for (sw_sim_thread *thread = next_thread(sim, NULL); thread; (thread) = next_thread(sim, thread))
/* NOLINTEND(bugprone-macro-parentheses) */

static sw_sim_thread *next_thread(const sw_sim *sim, sw_sim_thread *thread)
{
    if (thread && thread->index + 1 < sim->block_threads)
        return thread + 1;
    if (thread && thread->block->rank + 1 < sim->ranks)
        return thread->block[1].threads;
    const sw_sim_cluster *cluster = thread ? thread->block->cluster->next : sim->clusters;
    return cluster ? cluster->blocks->threads : NULL;
}

static void free_snapshot(sw_sim *sim, struct sw_loop_watch *watch)
{
    sw_sim_free(sim, watch->slots, watch->slot_count, sizeof(uint64_t));
    sw_sim_free(sim, watch->local, watch->local_bytes, 1);
}

static void take_snapshot(sw_sim *sim, const sw_sim_thread *thread, struct sw_loop_watch *watch)
{
    free_snapshot(sim, watch);
    watch->pc = thread->pc;
    watch->depth = thread->depth;
    watch->slots = sw_sim_allocate(sim, watch->slot_count = thread->slots_used, sizeof(uint64_t));
    watch->local = sw_sim_allocate(sim, watch->local_bytes = thread->local_used, 1);
    if (sim->is_stopped)
        return;
    memcpy(watch->slots, thread->stack, watch->slot_count * sizeof(uint64_t));
    if (watch->local_bytes)
        memcpy(watch->local, thread->local, watch->local_bytes);
}

static void compare_round(sw_sim *sim, const sw_sim_thread *thread, struct sw_loop_watch *watch)
{
    bool local_drifts = watch->local_bytes && memcmp(watch->local, thread->local, watch->local_bytes) != 0;
    uint32_t drift = local_drifts, base = 0;
    for (uint32_t i = 0; i < watch->slot_count; i++)
        drift += watch->slots[i] != thread->stack[i];
    sim->work += watch->slot_count / 16 + watch->local_bytes / 128;
    if (drift >= watch->least_drift)
        return;
    watch->least_drift = drift;
    watch->local_drifts = local_drifts;
    memset(watch->drifts, 0, sim->probe->slot_count);
    for (uint32_t i = 0, depth = 1; i < watch->slot_count; i++) {
        uint32_t next = depth < thread->depth ? thread->frames[depth].slot_base
                                              : (uint32_t)(thread->registers - thread->stack);
        if (depth <= thread->depth && i == next) {
            base = i;
            depth++;
        }
        watch->drifts[i - base] |= watch->slots[i] != thread->stack[i];
    }
}

/* Brent's search for a cycle: the snapshot is kept for twice as many rounds each time. */
static void end_round(sw_sim *sim, const sw_sim_thread *thread, struct sw_loop_watch *watch)
{
    if (!watch->least_drift)
        return;
    if (watch->slots && watch->pc == thread->pc && watch->depth == thread->depth &&
        watch->slot_count == thread->slots_used && watch->local_bytes == thread->local_used)
        compare_round(sim, thread, watch);
    if (watch->rounds++ == watch->span) {
        watch->span = 2 * watch->span + 1;
        take_snapshot(sim, thread, watch);
    }
}

void sw_probe_start(sw_sim *sim)
{
    struct sw_hang_probe *probe = sim->probe = sw_sim_allocate(sim, 1, sizeof *probe);
    for (uint32_t i = 0; probe && i < sim->code->module->function_count; i++)
        if (sim->code->routines[i].slot_count > probe->slot_count)
            probe->slot_count = sim->code->routines[i].slot_count;
    if (!probe)
        return;
    probe->is_seen = sw_sim_allocate(sim, sim->code->step_count, sizeof(bool));
    probe->drifts = sw_sim_allocate(sim, probe->slot_count, sizeof(bool));
}

static bool is_local(const sw_decoded_step *step)
{
    return sw_step_is(step, SW_IS_ACCESS) && step->window == SW_VIA_LOCAL;
}

void sw_probe_run(sw_sim *sim, sw_sim_thread *thread, uint32_t steps)
{
    if (!thread->watch && (thread->watch = sw_sim_allocate(sim, 1, sizeof *thread->watch))) {
        thread->watch->least_drift = UINT32_MAX;
        thread->watch->drifts = sw_sim_allocate(sim, sim->probe->slot_count, sizeof(bool));
    }
    for (uint64_t progress = sw_sim_progress(sim);
         steps && sim->turn && sw_sim_progress(sim) == progress && !sim->is_stopped; steps--) {
        uint32_t pc = thread->pc;
        const sw_decoded_step *step = &sim->code->steps[pc];
        sim->probe->is_seen[pc] = true;
        sw_thread_run(sim, thread, 1);
        if (step->unit == SW_UNIT_BRANCH && thread->pc <= pc)
            end_round(sim, thread, thread->watch);
        if (thread->step == step && sw_step_is(step, SW_READS) &&
            (step->order != SW_ORDER_WEAK || !thread->watch->poll) && !is_local(step)) {
            thread->watch->poll = step;
            thread->watch->poller = sw_party_of(sim, thread);
        }
    }
}

static bool slot_drifts(const struct sw_hang_probe *probe, sw_value_slot slot)
{
    return slot != SW_SLOT_SINK && !(slot & SW_SLOT_CONSTANT) && probe->drifts[slot];
}

static bool inputs_drift(const struct sw_hang_probe *probe, const sw_decoded_step *step)
{
    bool drifts = slot_drifts(probe, step->guard) || slot_drifts(probe, step->a) ||
                  slot_drifts(probe, step->b) ||
                  (step->unit == SW_UNIT_SPECIAL && step->mode == SW_SPECIAL_CLOCK);
    for (uint32_t i = step->starts[step->has_result]; i < step->starts[step->operand_count]; i++)
        drifts |= slot_drifts(probe, step->slots[i]);
    return drifts;
}

/* A generic address may be local too. */
static bool may_be_local(const sw_decoded_step *step)
{
    return is_local(step) ||
           (sw_step_is(step, SW_IS_ACCESS) && step->window == SW_VIA_GENERIC && step->order == SW_ORDER_WEAK);
}

static bool spread_drift(struct sw_hang_probe *probe, const sw_decoded_step *step)
{
    bool drifts = inputs_drift(probe, step) || (may_be_local(step) && probe->local_drifts), is_news = false;
    if (drifts && is_local(step) && !step->has_result && !probe->local_drifts)
        is_news = probe->local_drifts = true;
    for (uint32_t i = 0; drifts && step->has_result && i < (step->slots ? sw_operand_length(step, 0) : 1);
         i++) {
        bool *result = &probe->drifts[step->slots ? step->slots[i] : step->d];
        is_news |= !*result;
        *result = true;
    }
    return is_news;
}

static bool has_no_effect(const sw_decoded_step *step)
{
    return step->unit <= SW_UNIT_ADDRESS || step->operation == SW_DO_NANOSLEEP || is_local(step);
}

/* Whether every path from `pc` soon comes back to the steps that were seen, and does nothing on the way. What
 * it computes then counts as seen. */
static bool leads_back(const sw_sim *sim, uint32_t pc, int *budget)
{
    for (; !sim->probe->is_seen[pc]; pc++) {
        const sw_decoded_step *step = &sim->code->steps[pc];
        if (--*budget < 0 || !has_no_effect(step))
            return false;
        sim->probe->is_seen[pc] = true;
        if (step->unit == SW_UNIT_BRANCH && !leads_back(sim, step->target, budget))
            return false;
        if (step->unit == SW_UNIT_BRANCH && !step->guard)
            break;
    }
    return true;
}

static bool can_escape(const sw_sim *sim, uint32_t pc, bool *is_news)
{
    const sw_decoded_step *step = &sim->code->steps[pc];
    int budget = HARMLESS_STEPS;
    *is_news |= spread_drift(sim->probe, step);
    if (!inputs_drift(sim->probe, step))
        return false;
    if (step->unit != SW_UNIT_BRANCH)
        return !has_no_effect(step) && !(step->unit == SW_UNIT_WARP && !slot_drifts(sim->probe, step->guard));
    bool escapes = !leads_back(sim, step->target, &budget) || !leads_back(sim, pc + 1, &budget);
    *is_news |= budget < HARMLESS_STEPS;
    return escapes;
}

static bool loops_for_ever(sw_sim *sim)
{
    struct sw_hang_probe *probe = sim->probe;
    EACH_THREAD(sim, thread)
    {
        if (thread->watch ? thread->watch->least_drift == UINT32_MAX : thread->state < SW_THREAD_AT_WARP)
            return false;
        for (uint32_t i = 0; thread->watch && i < probe->slot_count; i++)
            probe->drifts[i] |= thread->watch->drifts[i];
        probe->local_drifts |= thread->watch && thread->watch->local_drifts;
    }
    for (bool is_news = true; is_news;) {
        is_news = false;
        sim->work += sim->code->step_count / 16;
        for (uint32_t pc = 0; pc < sim->code->step_count; pc++)
            if (probe->is_seen[pc] && can_escape(sim, pc, &is_news))
                return false;
    }
    return true;
}

bool sw_probe_end(sw_sim *sim, bool wants_verdict)
{
    struct sw_hang_probe *probe = sim->probe;
    if (wants_verdict && !sim->is_stopped && loops_for_ever(sim))
        return true;
    for (sw_sim_cluster *cluster = sim->clusters; cluster; cluster = cluster->next)
        for (uint32_t rank = 0; rank < sim->ranks; rank++)
            sw_probe_forget(sim, &cluster->blocks[rank]);
    sw_sim_free(sim, probe->is_seen, sim->code->step_count, sizeof(bool));
    sw_sim_free(sim, probe->drifts, probe->slot_count, sizeof(bool));
    sw_sim_free(sim, probe, 1, sizeof *probe);
    sim->probe = NULL;
    return false;
}

void sw_probe_forget(sw_sim *sim, sw_sim_block *block)
{
    for (uint32_t i = 0; sim->probe && block->threads && i < sim->block_threads; i++) {
        struct sw_loop_watch *watch = block->threads[i].watch;
        if (!watch)
            continue;
        free_snapshot(sim, watch);
        sw_sim_free(sim, watch->drifts, sim->probe->slot_count, sizeof(bool));
        sw_sim_free(sim, watch, 1, sizeof *watch);
        block->threads[i].watch = NULL;
    }
}

static void describe_wait(const sw_sim_thread *thread, const sw_decoded_step *poll, sw_text *out)
{
    const sw_sim_block *block = thread->block;
    const sw_block_barrier *barrier = &block->barriers[thread->barrier];
    const sw_sim_warp *warp = sw_warp_of(thread);
    const sw_sim_mbarrier *mbarrier =
        poll && sw_step_is(poll, SW_IS_MBARRIER) ? sw_mbarrier_at(block, (uint32_t)thread->poll.key) : NULL;
    if (mbarrier) {
        sw_text_put(out, "for an mbarrier that stays at ");
        sw_mbarrier_describe(mbarrier->state, out);
    } else if (poll) {
        sw_text_put(out, "for a value that no running thread will write");
    } else if (thread->watch) {
        sw_text_put(out, "in a loop that reads no memory, and so never ends");
    } else if (thread->state == SW_THREAD_AT_WARP) {
        sw_text_format(out, "for the lanes of the mask 0x%08x, which do not all come with that mask",
                       thread->mask);
    } else if (thread->state == SW_THREAD_AT_WARPGROUP) {
        sw_text_put(out, "for the rest of the warpgroup");
    } else if (thread->state == SW_THREAD_AT_CLUSTER) {
        sw_text_format(out, "at the cluster's barrier, where %u of %u threads have arrived",
                       block->cluster->arrived, block->cluster->live_threads);
    } else if (warp->at_barrier[thread->barrier] >> sw_lane_of(thread) & 1) {
        sw_text_format(out, "at barrier %u for the lanes 0x%08x of the same warp", thread->barrier,
                       warp->live & ~warp->at_barrier[thread->barrier]);
    } else {
        sw_text_format(out, "at barrier %u, where %d of %u threads have arrived", thread->barrier,
                       SW_WARP_LANES * __builtin_popcount(barrier->arrived),
                       barrier->expected ? barrier->expected
                                         : SW_WARP_LANES * (unsigned)__builtin_popcount(block->live_warps));
    }
}

/* Threads that spin come first, as those at barriers are usually waiting for them. */
void sw_hang_report(sw_sim *sim)
{
    sw_party parties[SW_MOST_PARTIES];
    const sw_sim_thread *examples[SW_MOST_PARTIES] = { NULL };
    uint32_t counts[SW_MOST_PARTIES] = { 0 }, count = 0;
    for (int pass = 0; pass < 2; pass++)
        EACH_THREAD(sim, thread)
        {
            bool polls = thread->watch && thread->watch->poll;
            if (thread->state == SW_THREAD_EXITED || polls == pass)
                continue;
            sw_party party = polls ? thread->watch->poller : sw_party_of(sim, thread);
            uint32_t i = 0;
            while (i < count &&
                   (sim->code->steps[parties[i].step].line_key != sim->code->steps[party.step].line_key ||
                    sim->code->steps[parties[i].caller].line_key != sim->code->steps[party.caller].line_key))
                i++;
            if (i < SW_MOST_PARTIES && (!counts[i]++ || party.agent < parties[i].agent)) {
                parties[i] = party;
                examples[i] = thread;
                count += i == count;
            }
        }
    sw_fault *fault = count && !sim->is_damaged ? sw_sim_fault(sim, SW_FAULT_HANG, parties, count, 0) : NULL;
    for (uint32_t i = 0; fault && i < count; i++) {
        sw_text text = { 0 };
        describe_wait(examples[i], examples[i]->watch ? examples[i]->watch->poll : NULL, &text);
        snprintf(fault->details[i], sizeof fault->details[i], "%s", sw_text_string(&text));
        fault->counts[i] = counts[i];
        sw_text_close(&text);
    }
    sw_sim_stop(sim);
}
