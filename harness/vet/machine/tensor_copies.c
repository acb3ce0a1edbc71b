/* Tiled tensor copies, and edits to their maps: PTX ISA, "Tensors" and "cp.async.bulk.tensor". */
#include "vet/machine/tensor_map.h"
#include "vet/machine/units.h"
#include "vet/order/ordering.h"
#include "vet/order/shadow.h"

#include <string.h>

_Static_assert(sizeof(sw_tensor_map) <= SW_MAP_BYTES, "a tensor map has 128 bytes");

enum { CHUNK = 16, BOX_ALIGNMENT = 128, MAP_ALIGNMENT = 64 };

typedef struct {
    sw_sim *sim;
    sw_sim_thread *thread;
    sw_tensor_map map;
    sw_data_type type;
    int64_t corner[SW_MAP_DIMENSIONS];
    uint32_t counts[SW_MAP_DIMENSIONS], rank, bytes, ticket;
    sw_memory_ref map_site;
    bool loads;
} box_copy;

static bool describe_box(box_copy *copy)
{
    static const sw_data_type types[] = {
        { SW_AS_UNSIGNED, 8, 1 }, { SW_AS_UNSIGNED, 16, 1 }, { SW_AS_UNSIGNED, 32, 1 },
        { SW_AS_SIGNED, 32, 1 },  { SW_AS_UNSIGNED, 64, 1 }, { SW_AS_SIGNED, 64, 1 },
        { SW_AS_F16, 16, 1 },     { SW_AS_F32, 32, 1 },      { SW_AS_F32, 32, 1 },
        { SW_AS_F64, 64, 1 },     { SW_AS_BF16, 16, 1 },     { SW_AS_F32, 32, 1 },
        { SW_AS_F32, 32, 1 },
    };
    const sw_tensor_map *map = &copy->map;
    if (map->element >= SW_COUNT(types) || map->swizzle > 3 || map->interleave ||
        copy->rank > SW_MAP_DIMENSIONS)
        return false;
    copy->type = types[map->element];
    uint64_t bytes = sw_type_bytes(copy->type);
    for (uint32_t i = 0; i < copy->rank; i++) {
        uint32_t step = i && map->steps[i] ? map->steps[i] : 1;
        if (!map->box[i] || map->box[i] > SW_MOST_BOX)
            return false;
        bytes *= copy->counts[i] = (map->box[i] - 1) / step + 1;
        copy->corner[i] = (int32_t)sw_operand_value(copy->sim, copy->thread, copy->loads, i + 1);
    }
    copy->bytes = (uint32_t)bytes;
    return bytes <= SW_MOST_SHARED && map->box[0] * sw_type_bytes(copy->type) % CHUNK == 0;
}

/* Where the chunk at that offset of the box is in the tensor. Its bytes from *skip, *length of them, are in
 * bounds: a load gives zeros for the rest, and a store leaves them out. */
static uint64_t locate_chunk(const box_copy *copy, uint32_t offset, uint32_t *skip, uint32_t *length)
{
    const sw_tensor_map *map = &copy->map;
    uint32_t size = sw_type_bytes(copy->type), index = offset / size;
    int64_t first = copy->corner[0] + index % copy->counts[0], end = first + CHUNK / size;
    int64_t from = first < 0 ? 0 : first, to = end > map->extents[0] ? map->extents[0] : end;
    uint64_t address = map->address + (uint64_t)from * size;
    for (uint32_t i = 1; i < copy->rank; i++) {
        index /= copy->counts[i - 1];
        int64_t at =
            copy->corner[i] + (int64_t)(index % copy->counts[i]) * (map->steps[i] ? map->steps[i] : 1);
        to = at < 0 || at >= map->extents[i] ? from : to;
        address += (uint64_t)at * map->strides[i - 1];
    }
    *length = to > from ? (uint32_t)(to - from) * size : 0;
    *skip = *length ? (uint32_t)(from - first) * size : 0;
    return address;
}

static void move_box(const box_copy *copy, sw_window window, uint32_t tile)
{
    sw_sim *sim = copy->sim;
    sw_shadow_access use = { sw_party_of(sim, copy->thread), copy->thread->clock, 0, 0, NULL, 0 };
    use.party.access = SW_ACCESS_READS | SW_ACCESS_ASYNC | SW_ACCESS_MAP_PROXY;
    use.party.time = copy->ticket;
    use.party.size = 4;
    if (copy->map_site.region && copy->map_site.region->is_recorded)
        sw_shadow_check(sim, &use, copy->map_site, SW_MAP_BYTES);
    for (uint32_t offset = 0, skip, length; offset < copy->bytes; offset += CHUNK) {
        uint64_t address = locate_chunk(copy, offset, &skip, &length);
        uint8_t bytes[CHUNK] = { 0 };
        sw_memory_ref near, far;
        if (!sw_locate_bytes(sim, copy->thread, window, sw_swizzled(tile + offset, copy->map.swizzle), CHUNK,
                             offset || copy->map.swizzle ? CHUNK : BOX_ALIGNMENT, copy->loads, &near) ||
            (length &&
             !sw_locate_bytes(sim, copy->thread, SW_VIA_GLOBAL, address, length, 1, !copy->loads, &far)))
            return;
        if (length)
            sw_copy_read(sim, copy->thread, copy->loads ? far : near, copy->loads ? length : CHUNK,
                         copy->ticket);
        if (length && copy->loads)
            memcpy(bytes + skip, far.bytes, length);
        if (copy->loads)
            sw_copy_write(sim, copy->thread, near, bytes, CHUNK, copy->type, copy->ticket);
        else if (length)
            sw_copy_write(sim, copy->thread, far, near.bytes + skip, length, copy->type, copy->ticket);
    }
}

/* A load is [tile], [map, {corner}], [mbarrier], mask. A store is [map, {corner}], [tile]. */
void sw_run_tensor_copy(sw_sim *sim, sw_sim_thread *thread)
{
    box_copy copy = { .sim = sim,
                      .thread = thread,
                      .rank = thread->step->vector,
                      .loads = thread->step->window != SW_VIA_GLOBAL };
    uint32_t tile = sw_operand_word(sim, thread, !copy.loads);
    if (!sw_locate_bytes(sim, thread, SW_VIA_GENERIC, sw_operand_value(sim, thread, copy.loads, 0),
                         SW_MAP_BYTES, MAP_ALIGNMENT, false, &copy.map_site))
        return;
    memcpy(&copy.map, copy.map_site.bytes, sizeof copy.map);
    if (!describe_box(&copy)) {
        sw_sim_give_up(sim, thread, SW_ERR_UNSUPPORTED,
                       "this is no tensor map that vet can use: give one as --arg NAME=tensormap(...)");
        return;
    }
    if (!copy.loads) {
        copy.ticket = sw_ticket_of_open_group(sim, thread, SW_GROUPS_BULK);
        move_box(&copy, SW_VIA_SHARED, tile);
        return;
    }
    SW_EACH_BIT(rank, sw_copy_ranks(sim, thread, 3, tile))
    {
        sw_memory_ref mbarrier;
        copy.ticket = sw_ticket_make(sim, thread);
        move_box(&copy, SW_VIA_CLUSTER, (uint32_t)sw_address_in_rank(tile, rank));
        if (sw_locate_bytes(sim, thread, SW_VIA_CLUSTER,
                            sw_address_in_rank(sw_operand_word(sim, thread, 2), rank), 8, 8, true, &mbarrier))
            sw_mbarrier_signal(sim, thread, mbarrier, SW_OP_MBARRIER_COMPLETE, copy.bytes, copy.ticket, NULL);
    }
}

/* tensormap.replace [map], the dimension if the field has several, and the value. */
void sw_run_map_edit(sw_sim *sim, sw_sim_thread *thread)
{
    static const struct {
        uint32_t offset, size, count;
    } fields[] = {
        { offsetof(sw_tensor_map, address), 8, 1 },
        { offsetof(sw_tensor_map, rank), 4, 1 },
        { offsetof(sw_tensor_map, box), 4, SW_MAP_DIMENSIONS },
        { offsetof(sw_tensor_map, extents), 4, SW_MAP_DIMENSIONS },
        { offsetof(sw_tensor_map, strides), 8, SW_MAP_DIMENSIONS - 1 },
        { offsetof(sw_tensor_map, steps), 4, SW_MAP_DIMENSIONS },
        { offsetof(sw_tensor_map, element), 4, 1 },
        { offsetof(sw_tensor_map, interleave), 4, 1 },
        { offsetof(sw_tensor_map, swizzle), 4, 1 },
        { offsetof(sw_tensor_map, fill), 4, 1 },
    };
    const sw_decoded_step *step = thread->step;
    size_t field = (size_t)step->mode - SW_MODE_MAP_ADDRESS;
    uint32_t index = step->operand_count > 2 ? sw_operand_word(sim, thread, 1) : 0;
    uint64_t value = sw_operand_value(sim, thread, step->operand_count - 1U, 0);
    sw_memory_ref site;
    if (field >= SW_COUNT(fields) || index >= fields[field].count)
        sw_sim_abort(sim, thread, SW_FAULT_TRAP, 0, "edits a field that a tensor map does not have");
    else if (sw_locate_bytes(sim, thread, step->window,
                             sw_operand_value(sim, thread, 0, 0) + fields[field].offset +
                                 (uint64_t)index * fields[field].size,
                             fields[field].size, fields[field].size, true, &site))
        sw_store_weak(sim, thread, site, &value, fields[field].size);
}

void sw_map_publish(sw_sim *sim, sw_sim_thread *thread)
{
    uint8_t bytes[SW_MAP_BYTES];
    sw_memory_ref to, from;
    if (!sw_locate_bytes(sim, thread, SW_VIA_SHARED, sw_operand_value(sim, thread, 1, 0), sizeof bytes,
                         MAP_ALIGNMENT, false, &from) ||
        !sw_locate_bytes(sim, thread, SW_VIA_GLOBAL, sw_operand_value(sim, thread, 0, 0), sizeof bytes,
                         MAP_ALIGNMENT, true, &to))
        return;
    sw_load_weak(sim, thread, from, bytes, sizeof bytes);
    sw_store_weak(sim, thread, to, bytes, sizeof bytes);
    sw_run_fence(sim, thread);
}
