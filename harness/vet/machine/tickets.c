/* Groups of asynchronous operations, and the waits for them: PTX ISA, "Async-group mechanism". */
#include "vet/machine/units.h"

uint32_t sw_ticket_make(sw_sim *sim, const sw_sim_thread *thread)
{
    sw_party party = sw_party_of(sim, thread);
    if (!sw_sim_reserve(sim, &sim->tickets, &sim->ticket_capacity, sim->ticket_count + 1ULL,
                        sizeof(sw_ticket)))
        return 0;
    sim->tickets[sim->ticket_count] =
        (sw_ticket){ .step = party.step, .caller = party.caller, .issued_at = party.time };
    return sim->ticket_count++;
}

uint32_t sw_ticket_of_open_group(sw_sim *sim, sw_sim_thread *thread, sw_group_kind kind)
{
    sw_async_groups *groups = &thread->groups[kind];
    const sw_ticket *newest = &sim->tickets[groups->newest];
    if (groups->newest && newest->group == groups->committed && !newest->is_sealed)
        return groups->newest;
    uint32_t made = sw_ticket_make(sim, thread);
    sim->tickets[made].group = groups->committed;
    if (groups->newest)
        sim->tickets[groups->newest].next = made;
    groups->oldest = groups->oldest ? groups->oldest : made;
    groups->oldest_unread = groups->oldest_unread ? groups->oldest_unread : made;
    return groups->newest = made;
}

void sw_groups_await(sw_sim *sim, sw_async_groups *groups, uint32_t pending, uint32_t agent, bool only_reads)
{
    sw_ticket *ticket;
    for (; groups->oldest_unread &&
           groups->committed - (ticket = &sim->tickets[groups->oldest_unread])->group > pending;
         groups->oldest_unread = ticket->next) {
        ticket->agent = agent;
        ticket->read_at = sim->now;
    }
    for (; !only_reads && groups->oldest &&
           groups->committed - (ticket = &sim->tickets[groups->oldest])->group > pending;
         groups->oldest = ticket->next)
        ticket->done_at = sim->now;
}

void sw_run_groups(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    sw_async_groups *groups =
        &thread->groups[sw_op_is(step->op, SW_IS_BULK) ? SW_GROUPS_BULK : SW_GROUPS_COPY];
    groups->committed += sw_op_is(step->op, SW_COMMITS);
    if (sw_op_is(step->op, SW_AWAITS_GROUPS))
        sw_groups_await(sim, groups, sw_operand_word(sim, thread, 0), thread->agent, step->has & SW_MOD_READ);
    sw_sim_trace(sim, thread, 0, 0);
}
