#include "device/stress.h"

#include "device/plan.h"

#include <string.h>

#define WHOLE(field) #field, SW_KNOB_WHOLE, offsetof(sw_stress, field)
#define ROLE(field) #field, SW_KNOB_ROLE, offsetof(sw_role_stress, field)
#define CELL(field) #field, SW_KNOB_CELL, offsetof(sw_cell_stress, field)

const sw_knob sw_knobs[] = {
    { WHOLE(blocks), SW_KNOB_SCALE, 1, 4096, 0, 6 },
    { WHOLE(warps), SW_KNOB_SCALE, 1, 32, 0, 6 },
    { WHOLE(rounds), SW_KNOB_SCALE, 1, 256, 0, 4 },
    { WHOLE(chain), SW_KNOB_CHOICE, 0, 1, 0, 2 },
    { WHOLE(banded), SW_KNOB_CHOICE, 0, 1, 0, 1 },
    { WHOLE(block_shift), SW_KNOB_SCALE, 0, 1023, 20, 3 },
    { WHOLE(warp_shift), SW_KNOB_CHOICE, 0, 15, 40, 1 },
    { WHOLE(meet), SW_KNOB_SCALE, 0, 256, 50, 3 },
    { WHOLE(align), SW_KNOB_LINEAR, 0, 12, 70, 1 },
    { WHOLE(watch_polls), SW_KNOB_SCALE, 1, 64, 0, 1 },
    { WHOLE(watch_any), SW_KNOB_CHOICE, 0, 1, 0, 1 },
    { WHOLE(interleave), SW_KNOB_CHOICE, 0, 1, 50, 1 },
    { WHOLE(noise_blocks), SW_KNOB_SCALE, 0, 512, 65, 2 },
    { WHOLE(noise_warps), SW_KNOB_SCALE, 0, 16, 65, 2 },
    { WHOLE(noise_kind), SW_KNOB_CHOICE, 0, SW_NOISE_KINDS - 1, 0, 1 },
    { WHOLE(noise_span), SW_KNOB_LINEAR, 7, 27, 0, 1 },
    { WHOLE(noise_stride), SW_KNOB_LINEAR, 2, 12, 0, 1 },
    { WHOLE(noise_mapped), SW_KNOB_CHOICE, 0, 1, 0, 1 },
    { WHOLE(copy_engine), SW_KNOB_SCALE, 0, 4096, 95, 1 },
    { WHOLE(host_threads), SW_KNOB_SCALE, 1, 16, 0, 2 },
    { ROLE(turn), SW_KNOB_CHOICE, 0, 15, 0, 2 },
    { ROLE(delay), SW_KNOB_SCALE, 0, 8192, 55, 3 },
    { ROLE(jitter), SW_KNOB_SCALE, 0, 8192, 55, 2 },
    { ROLE(warm_near), SW_KNOB_CELL_SET, 0, UINT32_MAX, 30, 3 },
    { ROLE(warm_far), SW_KNOB_CELL_SET, 0, UINT32_MAX, 60, 2 },
    { ROLE(watch), SW_KNOB_ONE_CELL, 0, UINT32_MAX, 60, 3 },
    { ROLE(crowd), SW_KNOB_SCALE, 0, 32, 75, 2 },
    { ROLE(crowd_kind), SW_KNOB_CHOICE, 0, SW_NOISE_ATOMIC, 0, 1 },
    { ROLE(crowd_beside), SW_KNOB_ONE_CELL, 0, UINT32_MAX, 40, 1 },
    { CELL(stride), SW_KNOB_LINEAR, 0, 10, 30, 4 },
    { CELL(scatter), SW_KNOB_SCALE, 0, 1 << 20, 50, 4 },
    { NULL, SW_KNOB_WHOLE, 0, SW_KNOB_CHOICE, 0, 0, 0, 0 },
};

uint32_t sw_knob_count(const sw_knob *knob, const sw_layout *layout)
{
    if (knob->level == SW_KNOB_WHOLE)
        return 1;
    return knob->level == SW_KNOB_ROLE ? layout->role_count : layout->cell_count;
}

static uint32_t knob_capacity(const sw_knob *knob)
{
    static const uint32_t capacity[] = {
        [SW_KNOB_WHOLE] = 1, [SW_KNOB_ROLE] = SW_RUN_ROLES, [SW_KNOB_CELL] = SW_RUN_CELLS
    };
    return capacity[knob->level];
}

uint32_t *sw_knob_value(sw_stress *stress, const sw_knob *knob, uint32_t index)
{
    void *record = stress;
    if (knob->level == SW_KNOB_ROLE)
        record = &stress->roles[index];
    else if (knob->level == SW_KNOB_CELL)
        record = &stress->cells[index];
    return (uint32_t *)record + knob->offset / sizeof(uint32_t);
}

static uint32_t clamp(uint32_t value, uint32_t min, uint32_t max)
{
    value = value > max ? max : value;
    return value < min ? min : value;
}

static uint32_t lowest_bit(uint32_t set)
{
    return set & (0 - set);
}

static void fit_ranges(sw_stress *stress, const sw_layout *layout)
{
    for (const sw_knob *knob = sw_knobs; knob->name; knob++) {
        for (uint32_t i = 0; i < knob_capacity(knob); i++) {
            uint32_t *value = sw_knob_value(stress, knob, i);
            *value = i < sw_knob_count(knob, layout) ? clamp(*value, knob->min, knob->max) : 0;
        }
    }
}

static void fit_roles(sw_stress *stress, const sw_layout *layout)
{
    uint32_t open = sw_layout_open_cells(layout);
    for (uint32_t r = 0; r < layout->role_count; r++) {
        uint32_t reachable = 0, written = 0;
        for (uint32_t c = 0; c < layout->cell_count; c++) {
            bool device_only = layout->backend != SW_CPU && layout->cells[c].space == SW_CELL_GLOBAL;
            reachable |= (uint32_t) !(device_only && layout->roles[r].is_host) << c;
        }
        for (uint32_t other = 0; other < layout->role_count; other++)
            written |= other == r ? 0 : layout->roles[other].writes;
        reachable &= open;

        sw_role_stress *role = &stress->roles[r];
        uint32_t used = layout->roles[r].reads | layout->roles[r].writes;
        role->warm_near &= reachable & used;
        role->warm_far &= reachable & used & ~role->warm_near;
        role->watch = lowest_bit(role->watch & reachable & written);
        role->crowd_beside = lowest_bit(role->crowd_beside & reachable);
    }
}

/* A warp that plays several roles would wait for itself, and cannot be in two places of a warp or cluster. */
static bool can_chain(const sw_layout *layout)
{
    return !layout->loops && !layout->barrier_ids && !layout->cluster_barriers && !layout->host_roles &&
           !layout->bulk_copies && layout->members == 1 && layout->cluster_size == 1;
}

static void fit_gpu_shape(sw_stress *stress, const sw_layout *layout, const sw_device_info *facts)
{
    enum {
        BLOCK_THREADS = 1024,
        BLOCKS_PER_SM = 16,
        HOST_TEST_WARPS = 128,
        MANAGED_WARPS = 8,
        BLOCK_BARRIERS = 15
    };
    uint32_t block_warps = BLOCK_THREADS / facts->lanes, slots = block_warps / layout->role_warps;
    stress->chain &= can_chain(layout);
    if (layout->barrier_ids)
        slots = clamp(slots, 1, BLOCK_BARRIERS / layout->barrier_ids);
    if (layout->shared_bytes)
        slots = clamp(SW_PLAN_SHARED_BYTES / (layout->shared_bytes * facts->lanes * layout->role_warps), 1,
                      slots);
    if (layout->host_roles || layout->uses_managed)
        slots = clamp(slots, 1, 4);
    stress->warps = clamp(stress->warps / layout->role_warps, 1, slots) * layout->role_warps;
    stress->noise_warps = clamp(stress->noise_warps, 0, block_warps - stress->warps);
    if (layout->cluster_barriers)
        stress->noise_warps = stress->noise_blocks = 0;

    uint32_t per_sm = facts->threads_per_sm / facts->lanes / (stress->warps + stress->noise_warps);
    uint32_t resident = facts->sms * clamp(per_sm, 1, BLOCKS_PER_SM);
    uint32_t team = layout->clusters * layout->cluster_size;
    stress->noise_blocks =
        clamp(stress->noise_blocks, 0, resident / 2) / layout->cluster_size * layout->cluster_size;
    uint32_t room = resident - stress->noise_blocks;
    if (layout->host_roles || layout->uses_managed)
        room = clamp(room, 1, (layout->uses_managed ? MANAGED_WARPS : HOST_TEST_WARPS) / stress->warps);
    stress->blocks = clamp(clamp(stress->blocks, 1, room) / team, 1, UINT32_MAX) * team;
    if (layout->arrives) /* a warp that ran a round ahead would arrive twice */
        stress->rounds = 1;
    if (!layout->host_roles)
        stress->noise_mapped = 0;
}

static void fit_cpu_shape(sw_stress *stress)
{
    stress->blocks = clamp(stress->blocks, 1, 64);
    stress->warps = 1;
    stress->noise_blocks = clamp(stress->noise_blocks, 0, 4);
    stress->chain = stress->banded = stress->block_shift = stress->warp_shift = stress->align = 0;
    stress->noise_warps = stress->noise_mapped = stress->copy_engine = 0;
}

void sw_stress_fit(sw_stress *stress, const sw_layout *layout, const sw_device_info *facts)
{
    fit_ranges(stress, layout);
    fit_roles(stress, layout);
    if (layout->backend == SW_CPU)
        fit_cpu_shape(stress);
    else
        fit_gpu_shape(stress, layout, facts);
    uint32_t spare = layout->backend == SW_CPU ? facts->processors : facts->processors - 1;
    stress->host_threads =
        layout->host_roles ? clamp(stress->host_threads, 1, spare / layout->host_roles) : 1;
    sw_plan_fit_memory(stress, layout, facts);
}

json_t *sw_stress_to_json(const sw_stress *stress, const sw_layout *layout)
{
    sw_stress copy = *stress;
    json_t *json = json_object();
    int failed = 0;
    for (const sw_knob *knob = sw_knobs; knob->name; knob++) {
        json_t *values = json_array();
        uint32_t any = 0;
        for (uint32_t i = 0; i < sw_knob_count(knob, layout); i++) {
            any |= *sw_knob_value(&copy, knob, i);
            failed |= json_array_append_new(values, json_integer(*sw_knob_value(&copy, knob, i)));
        }
        if (any)
            failed |= json_object_set(json, knob->name,
                                      knob->level == SW_KNOB_WHOLE ? json_array_get(values, 0) : values);
        json_decref(values);
    }
    if (!failed)
        return json;
    json_decref(json);
    return NULL;
}

bool sw_stress_from_json(const json_t *json, sw_stress *out)
{
    memset(out, 0, sizeof *out);
    for (const sw_knob *knob = sw_knobs; knob->name; knob++) {
        const json_t *values = json_object_get(json, knob->name);
        bool is_list = knob->level != SW_KNOB_WHOLE;
        size_t count = is_list ? json_array_size(values) : values != NULL;
        if (count > knob_capacity(knob) || (is_list && values && !json_is_array(values)))
            return false;
        for (uint32_t i = 0; i < count; i++) {
            const json_t *value = is_list ? json_array_get(values, i) : values;
            if (!json_is_integer(value) || json_integer_value(value) < 0 ||
                json_integer_value(value) > UINT32_MAX)
                return false;
            *sw_knob_value(out, knob, i) = (uint32_t)json_integer_value(value);
        }
    }
    return json_is_object(json);
}
