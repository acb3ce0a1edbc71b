#include "stress/mutate.h"

#include "stress/draw.h"
#include "stress/guide.h"

#include <math.h>

static uint32_t draw(sw_random *random, const sw_knob *knob, const sw_layout *layout)
{
    if (sw_random_chance(random, knob->rest))
        return knob->min;
    switch (knob->kind) {
    case SW_KNOB_SCALE:
        return sw_random_scale(random, knob->max >= 8192 && knob->level == SW_KNOB_ROLE ? 32 : knob->min,
                               knob->max);
    case SW_KNOB_CELL_SET:
        return (uint32_t)sw_random_next(random);
    case SW_KNOB_ONE_CELL:
        return 1U << sw_random_below(random, layout->cell_count);
    case SW_KNOB_CHOICE:
    case SW_KNOB_LINEAR:
        break;
    }
    return knob->min + sw_random_below(random, knob->max - knob->min + 1);
}

static uint32_t nudge(sw_random *random, const sw_knob *knob, const sw_layout *layout, uint32_t value)
{
    bool up = sw_random_chance(random, 50);
    switch (knob->kind) {
    case SW_KNOB_SCALE: {
        double factor = sw_random_chance(random, 40) ? 2 : 1 + sw_random_fraction(random);
        return value ? (uint32_t)fmin(up ? ceil(value * factor) : floor(value / factor), knob->max)
                     : draw(random, knob, layout);
    }
    case SW_KNOB_LINEAR:
        return up || !value ? value + 1 : value - 1;
    case SW_KNOB_CELL_SET:
        return value ^ 1U << sw_random_below(random, layout->cell_count);
    case SW_KNOB_CHOICE:
    case SW_KNOB_ONE_CELL:
        break;
    }
    return knob->max == 1 ? !value : draw(random, knob, layout);
}

/* Changes that pay only when made together, and that single steps would not reach. */
static void leap(sw_random *random, const sw_layout *layout, const sw_device_info *info, sw_stress *stress)
{
    uint32_t kind = sw_random_below(random, 4);
    if (kind == 0 && layout->host_roles) { /* fill the processors, for long enough to repay starting them */
        stress->host_threads = sw_random_scale(random, 8, 16);
        stress->noise_warps = stress->noise_blocks = 0;
        stress->rounds = sw_random_scale(random, 128, 256);
        stress->warps = sw_random_scale(random, 2, 4);
        stress->blocks = sw_random_scale(random, 16, 64);
    } else if (kind == 0) { /* fill the machine */
        stress->warps = sw_random_scale(random, 4, 32);
        stress->blocks = info->sms * (info->threads_per_sm / info->lanes / stress->warps);
        stress->rounds = sw_random_scale(random, 2, 16);
    } else if (kind == 1) {
        stress->roles[sw_random_below(random, layout->role_count)] = (sw_role_stress){ 0 };
    } else if (kind == 2) { /* drop what costs time */
        stress->noise_blocks = stress->noise_warps = stress->copy_engine = 0;
        for (uint32_t r = 0; r < layout->role_count; r++)
            stress->roles[r].pre_stress = 0;
    } else { /* one slow cell among fast ones */
        uint32_t slow = sw_random_below(random, layout->cell_count);
        stress->interleave = 0;
        for (uint32_t c = 0; c < SW_RUN_CELLS; c++)
            stress->cells[c] = (sw_cell_stress){ 0 };
        stress->cells[slow] =
            (sw_cell_stress){ sw_random_scale(random, 2, 6),
                              sw_random_chance(random, 50) ? 0 : sw_random_scale(random, 1, 64), 5 };
    }
}

void sw_mutate_fresh(sw_random *random, const sw_tuning *tuning, const sw_device_info *info, sw_stress *out)
{
    const sw_layout *layout = tuning->layout;
    *out = (sw_stress){ 0 };
    for (const sw_knob *knob = sw_knobs; knob->name; knob++)
        for (uint32_t i = 0; i < sw_knob_count(knob, layout); i++)
            *sw_knob_value(out, knob, i) = draw(random, knob, layout);
    /* Start from sizes that fill the machine for a short while. Mutation finds the others. */
    if (layout->host_roles) {
        out->blocks = sw_random_scale(random, 2, 32);
        out->rounds = sw_random_scale(random, 4, 64);
        out->rendezvous = sw_random_chance(random, 75) ? sw_random_scale(random, 32, 256) : 0;
        out->host_threads = sw_random_scale(random, 2, 16);
    } else {
        out->blocks = info->sms * sw_random_scale(random, 1, 16);
        out->warps = sw_random_scale(random, 2, 32);
        out->rounds = sw_random_scale(random, 1, 8);
    }
    while (sw_random_chance(random, 55))
        leap(random, layout, info, out);
    if (sw_random_chance(random, 50))
        sw_guide_partitions(random, tuning, out);
}

/* Whether a change to the knob could matter, given the others. */
static bool is_live(const sw_knob *knob, const sw_layout *layout, const sw_stress *stress, uint32_t index)
{
    size_t at = knob->offset;
    if (knob->level == SW_KNOB_ROLE && at == offsetof(sw_role_stress, turn))
        return stress->chain;
    if (knob->level == SW_KNOB_ROLE && at == offsetof(sw_role_stress, partition))
        return !stress->chain && layout->clusters > 1;
    if (knob->level == SW_KNOB_ROLE && at == offsetof(sw_role_stress, pause))
        return layout->roles[index].can_pause;
    if (knob->level == SW_KNOB_ROLE)
        return at <= offsetof(sw_role_stress, pre_stress) || stress->roles[index].pre_stress;
    if (knob->level == SW_KNOB_CELL)
        return at == offsetof(sw_cell_stress, bank_conflicts) ? layout->cells[index].space == SW_CELL_SHARED
                                                              : layout->cells[index].space < SW_CELL_SHARED;
    if (at == offsetof(sw_stress, stall) || at == offsetof(sw_stress, preload))
        return layout->submission.call_count;
    if (at == offsetof(sw_stress, host_threads) || at == offsetof(sw_stress, noise_mapped))
        return layout->host_roles;
    return true;
}

static void mutate_one(sw_random *random, const sw_layout *layout, sw_stress *stress)
{
    uint32_t total = 0;
    for (const sw_knob *knob = sw_knobs; knob->name; knob++)
        total += knob->weight * sw_knob_count(knob, layout);
    for (int attempt = 0; attempt < 8; attempt++) {
        uint32_t ticket = sw_random_below(random, total);
        const sw_knob *knob = sw_knobs;
        for (; ticket >= knob->weight * sw_knob_count(knob, layout); knob++)
            ticket -= knob->weight * sw_knob_count(knob, layout);
        uint32_t index = ticket / knob->weight, *value = sw_knob_value(stress, knob, index), old = *value;
        if (is_live(knob, layout, stress, index))
            *value =
                sw_random_chance(random, 60) ? nudge(random, knob, layout, old) : draw(random, knob, layout);
        if (*value != old)
            return;
    }
}

void sw_mutate(sw_random *random, const sw_tuning *tuning, const sw_device_info *info, sw_stress *stress)
{
    if (!stress->chain && sw_random_chance(random, 5)) {
        sw_guide_partitions(random, tuning, stress);
        return;
    }
    if (sw_random_chance(random, 12)) {
        leap(random, tuning->layout, info, stress);
        if (sw_random_chance(random, 50))
            return;
    }
    do
        mutate_one(random, tuning->layout, stress);
    while (sw_random_chance(random, 55));
}

void sw_mutate_cross(sw_random *random, const sw_tuning *tuning, const sw_stress *other, sw_stress *stress)
{
    const sw_layout *layout = tuning->layout;
    for (uint32_t r = 0; r < layout->role_count; r++)
        if (sw_random_chance(random, 40))
            stress->roles[r] = other->roles[r];
    for (uint32_t c = 0; c < layout->cell_count; c++)
        if (sw_random_chance(random, 30))
            stress->cells[c] = other->cells[c];
}

void sw_mutate_l2_thrash(sw_random *random, const sw_device_info *info, sw_stress *stress)
{
    stress->noise_blocks = info->sms * (35 + sw_random_below(random, 35)) / 100;
    stress->blocks = info->sms - stress->noise_blocks + sw_random_below(random, 16);
    stress->warps = 16 + sw_random_below(random, 17);
    stress->rounds = sw_random_scale(random, 8, 32);
    if (sw_random_chance(random, 40)) { /* two blocks on each multiprocessor */
        stress->blocks = 2 * (info->sms - stress->noise_blocks);
        stress->noise_blocks *= 2;
        stress->warps = 32;
    }
    stress->chain = stress->noise_warps = stress->align = 0;
    stress->rendezvous = sw_random_scale(random, 64, 256);
    stress->noise_kind =
        sw_random_chance(random, 70) ? SW_NOISE_STORE : sw_random_below(random, SW_NOISE_KINDS);
    stress->noise_span = 25 + sw_random_below(random, 3);
    stress->noise_stride = 2 + sw_random_below(random, 4);
}
