/* The memory accesses of matrix instructions. Nothing is multiplied: a product is left as its accumulator. */
#include "vet/machine/tensor_map.h"
#include "vet/machine/units.h"
#include "vet/order/ordering.h"

#include <string.h>

enum { ROWS = 8, ROW_BYTES = 16, WARPGROUP = 4 * SW_WARP_LANES };

static bool move_bytes(sw_sim *sim, sw_sim_thread *thread, uint64_t address, void *bytes, uint32_t size)
{
    sw_memory_ref site;
    if (!sw_locate_bytes(sim, thread, thread->step->window, address, size, size, !thread->step->has_result,
                         &site))
        return false;
    if (thread->step->has_result)
        sw_load_weak(sim, thread, site, bytes, size);
    else
        sw_store_weak(sim, thread, site, bytes, size);
    return true;
}

/* "ldmatrix" and "stmatrix": each lane gives the address of a row, and has two elements of each matrix. */
static void move_rows(sw_sim *sim, sw_sim_thread *lanes, uint32_t mask, const sw_decoded_step *step)
{
    uint64_t rows[SW_WARP_LANES] = { 0 };
    SW_EACH_BIT(lane, mask)
    rows[lane] = sw_operand_value(sim, &lanes[lane], step->has_result, 0);
    SW_EACH_BIT(lane, mask)
    for (size_t matrix = 0; matrix < step->vector && matrix < SW_WARP_LANES / ROWS; matrix++) {
        const uint64_t *row = &rows[matrix * ROWS];
        size_t quad = lane / 4, pair = lane % 4;
        uint32_t word =
            step->has_result ? 0 : (uint32_t)sw_operand_value(sim, &lanes[lane], 1, (unsigned)matrix);
        if (step->has & SW_MOD_TRANSPOSE) {
            move_bytes(sim, &lanes[lane], row[2 * pair] + 2 * quad, &word, 2);
            move_bytes(sim, &lanes[lane], row[2 * pair + 1] + 2 * quad, (char *)&word + 2, 2);
        } else {
            move_bytes(sim, &lanes[lane], row[quad] + 4 * pair, &word, 4);
        }
        sw_set_result(&lanes[lane], (unsigned)matrix, word);
    }
}

static void transpose(sw_sim *sim, sw_sim_thread *lanes, uint32_t mask)
{
    uint16_t elements[ROWS * ROWS] = { 0 };
    SW_EACH_BIT(lane, mask)
    memcpy(&elements[2 * (size_t)lane], &(uint32_t){ sw_operand_word(sim, &lanes[lane], 1) }, 4);
    SW_EACH_BIT(lane, mask)
    {
        uint32_t at = lane % 4 * 2 * ROWS + lane / 4;
        sw_set_result(&lanes[lane], 0, elements[at] | (uint32_t)elements[at + ROWS] << 16);
    }
}

/* "wmma.load" and "wmma.store". Which lane has which element is not specified; here they take words in turn.
 */
static void move_fragment(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    uint32_t rows = step->shape[step->mode == SW_MODE_B ? 2 : 0],
             columns = step->shape[step->mode == SW_MODE_A ? 2 : 1];
    uint32_t lines = step->has & SW_MOD_COLUMNS ? columns : rows,
             length = step->has & SW_MOD_COLUMNS ? rows : columns;
    uint64_t base = sw_operand_value(sim, thread, step->has_result, 0);
    uint64_t stride =
        (uint64_t)(step->operand_count > 2 ? sw_operand_word(sim, thread, 2) : length) * step->type.bits / 8;
    uint32_t size = step->type.bits == 64 ? 8 : 4, words = length * step->type.bits / 8 / size;
    for (uint32_t at = sw_lane_of(thread); at < lines * words; at += SW_WARP_LANES) {
        uint64_t word = step->has_result ? 0 : sw_operand_value(sim, thread, 1, at / SW_WARP_LANES);
        if (!move_bytes(sim, thread, base + at / words * stride + (uint64_t)(at % words) * size, &word, size))
            return;
        sw_set_result(thread, at / SW_WARP_LANES, word);
        sim->work++;
    }
}

void sw_matrix_move(sw_sim *sim, sw_sim_thread *lanes, uint32_t mask)
{
    const sw_decoded_step *step = lanes[__builtin_ctz(mask)].step;
    if (step->operation == SW_DO_MOVMATRIX)
        transpose(sim, lanes, mask);
    else
        move_rows(sim, lanes, mask, step);
}

/* "Matrix Descriptor Format" and "Canonical Layouts": `lines` rows of A, or columns of B, each of 32 bytes.
 */
static void read_described(sw_sim *sim, sw_sim_thread *thread, uint64_t descriptor, uint32_t lines,
                           uint32_t chunks, bool is_transposed, uint32_t ticket)
{
    uint32_t start = (uint32_t)(descriptor & 0x3fff) << 4,
             leading = (uint32_t)(descriptor >> 16 & 0x3fff) << 4,
             stride = (uint32_t)(descriptor >> 32 & 0x3fff) << 4;
    uint32_t swizzle = (4 - (uint32_t)(descriptor >> 62)) % 4, width = 1U << swizzle,
             pitch = ROW_BYTES * width;
    for (uint32_t line = 0; line < lines; line++)
        for (uint32_t chunk = 0; chunk < chunks; chunk++) {
            uint32_t group = line / ROWS, offset = line % ROWS * pitch;
            if (!swizzle)
                offset += group * stride + chunk * leading;
            else if (is_transposed)
                offset += group % width * ROW_BYTES + group / width * leading + chunk * stride;
            else
                offset += group * stride + chunk * ROW_BYTES;
            sw_memory_ref site;
            if (!sw_locate_bytes(sim, thread, SW_VIA_SHARED, sw_swizzled(start + offset, swizzle), ROW_BYTES,
                                 ROW_BYTES, false, &site))
                return;
            sw_copy_read(sim, thread, site, ROW_BYTES, ticket);
        }
}

/* wgmma.mma_async d, a, b, three scales, and for 16-bit types whether a and b are transposed. A sparse one
 * has two more operands after b, and twice as much of b. */
static void read_operands(sw_sim *sim, sw_sim_thread *thread)
{
    const sw_decoded_step *step = thread->step;
    uint32_t ticket = sw_ticket_of_open_group(sim, thread, SW_GROUPS_MATRIX), last = step->operand_count - 1U;
    bool may_transpose = step->from.bits == 16;
    if (sw_operand_length(step, 1) == 1)
        read_described(sim, thread, sw_operand_value(sim, thread, 1, 0), step->shape[0], 2,
                       may_transpose && sw_operand_word(sim, thread, last - 1), ticket);
    read_described(sim, thread, sw_operand_value(sim, thread, 2, 0), step->shape[1],
                   step->has & SW_MOD_SPARSE ? 4 : 2, may_transpose && sw_operand_word(sim, thread, last),
                   ticket);
}

static void await_products(sw_sim *sim, sw_sim_thread *group)
{
    sw_sim_warp *first = sw_warp_of(group);
    first->group_agent = first->group_agent ? first->group_agent : sw_sim_new_agent(sim);
    sw_groups_await(sim, &group->groups[SW_GROUPS_MATRIX], sw_operand_word(sim, group, 0), first->group_agent,
                    false);
    sw_vclock complete = sw_vclock_raise(&sim->clocks, 0, SW_PLANE_ALL, first->group_agent, 1, sim->now++);
    for (int i = 0; i < WARPGROUP; i++)
        sw_learn(sim, &group[i].clock, complete);
}

/* The four warps meet, which orders nothing, and their first thread acts for them. */
static void meet_warpgroup(sw_sim *sim, sw_sim_thread *thread)
{
    sw_sim_thread *group = thread - thread->index % WARPGROUP;
    sw_thread_suspend(sim, thread, SW_THREAD_AT_WARPGROUP);
    if (++sw_warp_of(group)->group_waiting < WARPGROUP)
        return;
    sw_warp_of(group)->group_waiting = 0;
    if (group->step->operation == SW_DO_WGMMA)
        read_operands(sim, group);
    else if (group->step->operation == SW_DO_WGMMA_COMMIT)
        group->groups[SW_GROUPS_MATRIX].committed++;
    else
        await_products(sim, group);
    sw_sim_trace(sim, group, 0, 0);
    for (int i = 0; i < WARPGROUP; i++)
        sw_thread_wake(sim, &group[i]);
}

void sw_run_matrix(sw_sim *sim, sw_sim_thread *thread)
{
    switch (thread->step->operation) {
    case SW_DO_MMA:
    case SW_DO_WMMA_MMA:
        for (uint32_t i = 0; i < sw_operand_length(thread->step, 0); i++)
            sw_set_result(thread, i, sw_operand_value(sim, thread, 3, i));
        break;
    case SW_DO_WMMA_LOAD:
    case SW_DO_WMMA_STORE:
        move_fragment(sim, thread);
        break;
    case SW_DO_WGMMA:
    case SW_DO_WGMMA_COMMIT:
    case SW_DO_WGMMA_WAIT:
        meet_warpgroup(sim, thread);
        break;
    default:
        sw_warp_meet(sim, thread, UINT32_MAX);
        break;
    }
}
