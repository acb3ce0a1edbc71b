/* Asynchronous copies and stores. The bytes move at once. That hides nothing: until a thread has seen a copy
 * complete, any access of its own that conflicts with the copy is a race, whenever it comes. */
#include "vet/machine/arithmetic.h"
#include "vet/machine/units.h"
#include "vet/order/shadow.h"

#include <string.h>

enum { BULK_ALIGNMENT = 16, PIECE = 256 };

static sw_shadow_access async_access(const sw_sim *sim, const sw_sim_thread *thread, unsigned kind,
                                     uint32_t ticket)
{
    const sw_decoded_step *step = thread->step;
    sw_shadow_access access = { sw_party_of(sim, thread), thread->clock, SW_SCOPE_GPU, 0, NULL, 0 };
    bool is_async_proxy = step->proxy == SW_PROXY_ASYNC || step->unit == SW_UNIT_MATRIX;
    access.party.access = (uint8_t)(kind | SW_ACCESS_ASYNC | (is_async_proxy ? SW_ACCESS_ASYNC_PROXY : 0));
    access.party.time = ticket;
    access.party.size = 4;
    return access;
}

void sw_copy_read(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, uint32_t size, uint32_t ticket)
{
    sw_shadow_access access = async_access(sim, thread, SW_ACCESS_READS, ticket);
    sim->work += size / 4;
    if (site.region && site.region->is_recorded)
        sw_shadow_check(sim, &access, site, size);
}

/* A reduction is a relaxed atomic on each element. */
static void reduce(const sw_decoded_step *step, sw_data_type type, const uint8_t *old, uint8_t *bytes,
                   uint32_t size)
{
    for (uint32_t at = 0, element = type.bits / 8U; at + element <= size; at += element) {
        uint64_t a = 0, b = 0;
        memcpy(&a, old + at, element);
        memcpy(&b, bytes + at, element);
        a = sw_combine(step->alu, type, a, b, false);
        memcpy(bytes + at, &a, element);
    }
}

void sw_copy_write(sw_sim *sim, sw_sim_thread *thread, sw_memory_ref site, const uint8_t *from, uint32_t size,
                   sw_data_type type, uint32_t ticket)
{
    bool reduces = sw_op_is(thread->step->op, SW_IS_REDUCTION) && type.bits >= 8 && type.bits <= 64;
    sw_shadow_access access = async_access(
        sim, thread, SW_ACCESS_WRITES | (reduces ? SW_ACCESS_READS | SW_ACCESS_STRONG : 0), ticket);
    uint8_t bytes[PIECE];
    access.value = bytes;
    access.party.size = reduces ? type.bits / 8 : access.party.size;
    sim->work += size / 4;
    for (uint32_t done = 0, length; site.region && done < size;
         done += length, site.bytes += length, site.offset += length) {
        length = size - done < PIECE ? size - done : PIECE;
        if (from)
            memcpy(bytes, from + done, length);
        else
            memset(bytes, 0, length);
        if (reduces)
            reduce(thread->step, type, site.bytes, bytes, length);
        sw_shadow_check(sim, &access, site, length);
        if (memcmp(site.bytes, bytes, length) != 0)
            sw_memory_changed(sim, thread, sw_ref_key(site), length);
        memcpy(site.bytes, bytes, length);
    }
}

/* cp.async [to], [from], size, and then how much of the source to read, or whether to ignore it. */
static void copy_in_generic_proxy(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    uint32_t size = sw_operand_word(sim, thread, 2), last = sw_operand_word(sim, thread, 3);
    uint32_t read = step->has & SW_MOD_IGNORE_SOURCE ? (last & 1 ? 0 : size)
                    : step->operand_count > 3        ? last
                                                     : size;
    uint8_t bytes[BULK_ALIGNMENT] = { 0 };
    sw_memory_ref to, from;
    if ((size != 4 && size != 8 && size != 16) || read > size) {
        sw_sim_abort(sim, thread, SW_FAULT_TRAP, 0, "asks cp.async to read %u bytes and write %u", read,
                     size);
        return;
    }
    uint32_t ticket = sw_ticket_of_open_group(sim, thread, SW_GROUPS_COPY);
    if (read && sw_locate_bytes(sim, thread, step->source_window, sw_operand_value(sim, thread, 1, 0), read,
                                size, false, &from)) {
        sw_copy_read(sim, thread, from, read, ticket);
        memcpy(bytes, from.bytes, read);
    }
    if (sw_locate_bytes(sim, thread, step->window, sw_operand_value(sim, thread, 0, 0), size, size, true,
                        &to))
        sw_copy_write(sim, thread, to, bytes, size, step->type, ticket);
}

uint32_t sw_copy_ranks(const sw_sim *sim, const sw_sim_thread *thread, unsigned operand, uint64_t address)
{
    if (thread->step->flags & SW_FLAG_MULTICAST)
        return sw_operand_word(sim, thread, operand) & 0xffff;
    return 1U << (thread->step->window == SW_VIA_SHARED ? thread->block->rank
                                                        : (uint32_t)address >> SW_RANK_SHIFT & 31);
}

/* cp.async.bulk [to], [from], size, [mbarrier], mask */
static void copy_in_bulk(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    uint64_t address = sw_operand_value(sim, thread, 0, 0);
    uint32_t size = sw_operand_word(sim, thread, 2), ticket;
    sw_memory_ref to, from, mbarrier;
    if (size % BULK_ALIGNMENT)
        sw_sim_abort(sim, thread, SW_FAULT_TRAP, 0,
                     "asks for a bulk copy of %u bytes, which is not a multiple of 16", size);
    if (!size || sim->is_stopped ||
        !sw_locate_bytes(sim, thread, step->source_window, sw_operand_value(sim, thread, 1, 0), size,
                         BULK_ALIGNMENT, false, &from))
        return;
    if (!(step->has & SW_MOD_MBARRIER)) {
        sw_copy_read(sim, thread, from, size, ticket = sw_ticket_of_open_group(sim, thread, SW_GROUPS_BULK));
        if (sw_locate_bytes(sim, thread, step->window, address, size, BULK_ALIGNMENT, true, &to))
            sw_copy_write(sim, thread, to, from.bytes, size, step->type, ticket);
        return;
    }
    uint32_t ranks = sw_copy_ranks(sim, thread, 4, address);
    SW_EACH_BIT(rank, ranks)
    {
        if (!sw_locate_bytes(sim, thread, SW_VIA_CLUSTER, sw_address_in_rank(address, rank), size,
                             BULK_ALIGNMENT, true, &to) ||
            !sw_locate_bytes(sim, thread, SW_VIA_CLUSTER,
                             sw_address_in_rank(sw_operand_value(sim, thread, 3, 0), rank), 8, 8, true,
                             &mbarrier))
            return;
        ticket = sw_ticket_make(sim, thread);
        if (rank == thread->block->rank || !(ranks >> thread->block->rank & 1))
            sw_copy_read(sim, thread, from, size, ticket);
        sw_copy_write(sim, thread, to, from.bytes, size, step->type, ticket);
        sw_mbarrier_signal(sim, thread, mbarrier, SW_OP_MBARRIER_COMPLETE, size, ticket, from.block);
    }
}

/* st.async [to], value, [mbarrier]; and red.async */
static void store_in_cluster(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    uint32_t element = sw_type_bytes(step->type), size = element * step->vector;
    uint8_t bytes[64];
    sw_memory_ref to, mbarrier;
    if (!size || element > sizeof(uint64_t)) {
        sw_sim_give_up(sim, thread, SW_ERR_UNSUPPORTED, "vet cannot run the instruction '%.100s'",
                       step->source->mnemonic);
        return;
    }
    for (uint32_t i = 0; i < step->vector; i++)
        memcpy(bytes + (size_t)i * element, &(uint64_t){ sw_operand_value(sim, thread, 1, i) }, element);
    if (!sw_locate_bytes(sim, thread, step->window, sw_operand_value(sim, thread, 0, 0), size, size, true,
                         &to) ||
        !sw_locate_bytes(sim, thread, step->window, sw_operand_value(sim, thread, 2, 0), 8, 8, true,
                         &mbarrier))
        return;
    uint32_t ticket = sw_ticket_make(sim, thread);
    sw_copy_write(sim, thread, to, bytes, size, step->type, ticket);
    sw_mbarrier_signal(sim, thread, mbarrier, SW_OP_MBARRIER_COMPLETE, size, ticket, NULL);
}

void sw_run_copy(sw_sim *sim, sw_sim_thread *thread)
{
    sw_op op = thread->step->op;
    (sw_op_is(op, SW_IS_BULK)  ? copy_in_bulk
     : sw_op_is(op, SW_COPIES) ? copy_in_generic_proxy
                               : store_in_cluster)(sim, thread);
}
