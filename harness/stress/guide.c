#include "stress/guide.h"

#include "stress/draw.h"

/* The cells that thread `t` reads unchanged, and changed, in the test's target state; none if it has none. */
static void reads_in_target(const sw_tuning *tuning, int t, uint32_t *stale, uint32_t *fresh)
{
    const sw_test *test = tuning->test;
    const sw_thread *thread = &test->threads[t];
    *stale = *fresh = 0;
    if (!tuning->target_state)
        return;
    for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
        for (int i = 0; i < test->state_width && at->address.base != SW_NONE; i++) {
            if (test->columns[i].thread != t || !(sw_registers_written(at) >> test->columns[i].index & 1))
                continue;
            bool unchanged = tuning->target_state[i] == test->locations[at->address.base].initial;
            *(unchanged ? stale : fresh) |= 1U << sw_layout_cell(tuning->layout, test, at->address.base, t);
        }
    }
}

typedef struct {
    int first, last; /* the cells of a thread's first and last accesses, or SW_NONE */
    bool begins_with_write, has_several_cells;
} accesses;

static accesses accesses_of(const sw_tuning *tuning, uint32_t role)
{
    const sw_thread *thread = &tuning->test->threads[role];
    accesses found = { SW_NONE, SW_NONE, false, false };
    for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
        if (!sw_op_is(at->op, SW_IS_ACCESS))
            continue;
        int cell = (int)sw_layout_cell(tuning->layout, tuning->test, at->address.base, (int)role);
        if (found.first == SW_NONE)
            found = (accesses){ cell, cell, sw_op_is(at->op, SW_WRITES), false };
        found.has_several_cells |= cell != found.first;
        found.last = cell;
    }
    return found;
}

static bool can_be_overtaken(accesses own)
{
    return own.has_several_cells;
}

static bool begins_with_write(accesses own)
{
    return own.begins_with_write;
}

/* One of the roles that suit, at random. False if none does. */
static bool pick_role(sw_random *random, const sw_tuning *tuning, bool (*suits)(accesses), uint32_t *out)
{
    uint32_t found = 0;
    *out = 0;
    for (uint32_t role = 0; role < tuning->layout->role_count; role++)
        if (suits(accesses_of(tuning, role)) && !sw_random_below(random, ++found))
            *out = role;
    return found > 0;
}

void sw_guide_slow_first_access(sw_random *random, const sw_tuning *tuning, sw_stress *stress)
{
    uint32_t roles = tuning->layout->role_count, late;
    if (!pick_role(random, tuning, can_be_overtaken, &late))
        return;
    int slow = accesses_of(tuning, late).first;
    stress->interleave = 0;
    for (uint32_t c = 0; c < SW_RUN_CELLS; c++)
        stress->cells[c] = (sw_cell_stress){ 0 };
    stress->cells[slow] =
        (sw_cell_stress){ 5 + sw_random_below(random, 6),
                          sw_random_chance(random, 40) ? 0 : sw_random_scale(random, 16, 1 << 17), 5 };
    stress->rendezvous = sw_random_scale(random, 16, 256);
    for (uint32_t r = 0; r < roles; r++) {
        sw_role_stress *role = &stress->roles[r];
        role->watch &= r == late ? 0 : ~0U;
        role->delay = r == late || sw_random_chance(random, 50) ? 0 : sw_random_scale(random, 128, 2048);
        role->jitter = sw_random_chance(random, 50) ? 0 : sw_random_scale(random, 256, 4096);
    }
    stress->roles[late].warm_near = ~(1U << slow);
    stress->roles[late].warm_far = 0;
}

/* How many reads that must miss a write are in the other partition from its writer, less those that must see
 * one. `second` is the set of roles in the second partition. */
static int split_merit(const sw_tuning *tuning, uint32_t second)
{
    const sw_layout *layout = tuning->layout;
    int merit = 0;
    for (uint32_t t = 0; t < layout->role_count; t++) {
        uint32_t stale, fresh;
        reads_in_target(tuning, (int)t, &stale, &fresh);
        for (uint32_t writer = 0; writer < layout->role_count; writer++)
            if ((second >> t ^ second >> writer) & 1)
                merit +=
                    2 * !!(layout->roles[writer].writes & stale) - !!(layout->roles[writer].writes & fresh);
    }
    return merit;
}

void sw_guide_partitions(sw_random *random, const sw_tuning *tuning, sw_stress *stress)
{
    uint32_t second = (uint32_t)sw_random_next(random);
    for (uint32_t draws = sw_random_below(random, 8); draws; draws--) {
        uint32_t other = (uint32_t)sw_random_next(random);
        second = split_merit(tuning, other) > split_merit(tuning, second) ? other : second;
    }
    for (uint32_t r = 0; r < tuning->layout->role_count; r++)
        stress->roles[r].partition = 1 + (second >> r & 1);
}

void sw_guide_toward_target(sw_random *random, const sw_tuning *tuning, sw_stress *stress)
{
    bool watches = sw_random_chance(random, 50);
    uint32_t all_stale = 0;
    for (int t = 0; tuning->target_state && t < tuning->test->thread_count; t++) {
        sw_role_stress *role = &stress->roles[t];
        uint32_t stale, fresh;
        reads_in_target(tuning, t, &stale, &fresh);
        role->warm_near = sw_random_chance(random, 80) ? stale : 0;
        role->warm_far = sw_random_chance(random, 50) ? stale : 0;
        role->watch = watches && sw_random_chance(random, 85) ? fresh : 0;
        if (fresh && !role->watch)
            role->delay = sw_random_scale(random, 128, 4096);
        role->turn = fresh ? 8 + sw_random_below(random, 8) : sw_random_below(random, 8);
        role->pause =
            fresh && tuning->layout->roles[t].can_pause ? sw_random_scale(random, 2048, 16384) : role->pause;
        all_stale |= stale;
    }
    /* Shared memory has no cache to go stale, so there a read is early only if its writer is late. */
    all_stale &= ~sw_layout_open_cells(tuning->layout);
    for (int t = 0; t < tuning->test->thread_count; t++)
        if (tuning->layout->roles[t].writes & all_stale && sw_random_chance(random, 40))
            stress->roles[t].delay = sw_random_scale(random, 128, 4096);
}

/* The roles along the test's cycle, from one that `can_start`: each begins with the cell that the one before
 * ends with. Of two that do, one with no other cell comes first. False if none can start. */
static bool follow_cycle(sw_random *random, const sw_tuning *tuning, bool (*can_start)(accesses),
                         uint32_t order[static SW_RUN_ROLES])
{
    if (!pick_role(random, tuning, can_start, &order[0]))
        return false;
    uint32_t roles = tuning->layout->role_count, taken = 1U << order[0];
    for (uint32_t i = 1; i < roles; i++) {
        uint32_t next = 0;
        int cell = accesses_of(tuning, order[i - 1]).last, best = -1;
        for (uint32_t role = 0; role < roles; role++) {
            accesses own = accesses_of(tuning, role);
            int merit = own.first == cell ? 1 + (own.last == cell) : 0;
            if (!(taken >> role & 1) && merit > best) {
                best = merit;
                next = role;
            }
        }
        order[i] = next;
        taken |= 1U << next;
    }
    return true;
}

/* Settings in which the roles meet, and then start in that order. The second follows the first by up to
 * `soon` ticks, and each other the one before by up to three times that. Every cell is packed closely. */
static sw_stress in_sequence(sw_random *random, const sw_tuning *tuning, const uint32_t *order, uint32_t soon)
{
    sw_stress stress = { .banded = sw_random_chance(random, 50),
                         .block_shift = sw_random_below(random, 1024),
                         .warp_shift = sw_random_below(random, 16),
                         .rendezvous = sw_random_scale(random, 32, 256),
                         .warps = 8 + sw_random_below(random, 17) };
    for (uint32_t c = 0; c < tuning->layout->cell_count; c++)
        stress.cells[c].stride = sw_random_below(random, 3);
    for (uint32_t i = 0, delay = 0; i < tuning->layout->role_count; i++) {
        uint32_t stale, fresh;
        reads_in_target(tuning, (int)order[i], &stale, &fresh);
        sw_role_stress *role = &stress.roles[order[i]];
        role->turn = i;
        role->delay = delay;
        role->jitter = i > 1 && sw_random_chance(random, 30) ? sw_random_scale(random, 32, 1024) : 0;
        role->warm_near = sw_random_chance(random, 60) ? stale : 0;
        role->warm_far = sw_random_chance(random, 25) ? (uint32_t)sw_random_next(random) : 0;
        delay += i ? sw_random_scale(random, soon / 2, 3 * soon) : sw_random_scale(random, soon / 6, soon);
    }
    return stress;
}

bool sw_guide_late_write(sw_random *random, const sw_tuning *tuning, const sw_device_info *info,
                         sw_stress *out)
{
    uint32_t roles = tuning->layout->role_count, order[SW_RUN_ROLES], side = sw_random_below(random, 2);
    if (!follow_cycle(random, tuning, begins_with_write, order))
        return false;
    *out = in_sequence(random, tuning, order, 400);
    out->blocks = info->sms * (50 + sw_random_below(random, 51)) / 100;
    out->rounds = sw_random_scale(random, 6, 16);
    out->noise_blocks = info->sms * (45 + sw_random_below(random, 35)) / 100;
    out->noise_kind = SW_NOISE_STORE;
    out->noise_span = sw_random_chance(random, 65) ? 27 : 26;
    out->noise_stride = 3 + sw_random_below(random, 3);
    for (uint32_t i = 0; i < roles; i++) {
        bool is_far = i + 1 == roles || (i > 1 && sw_random_chance(random, 40));
        out->roles[order[i]].partition = 1 + (side ^ is_far);
    }
    return true;
}

bool sw_guide_stale_copy(sw_random *random, const sw_tuning *tuning, const sw_device_info *info,
                         sw_stress *out)
{
    uint32_t order[SW_RUN_ROLES];
    if (!follow_cycle(random, tuning, begins_with_write, order))
        return false;
    *out = in_sequence(random, tuning, order, 120);
    out->warps = sw_random_chance(random, 70) ? 32 : 8;
    out->blocks = info->sms * (info->threads_per_sm / info->lanes / out->warps);
    out->rounds = sw_random_scale(random, 16, 128);
    if (sw_random_chance(random, 40)) {
        out->noise_blocks = out->blocks * (20 + sw_random_below(random, 20)) / 100;
        out->blocks -= out->noise_blocks;
        out->noise_kind = sw_random_below(random, SW_NOISE_KINDS);
        out->noise_span = 7 + sw_random_below(random, 21);
        out->noise_stride = 2 + sw_random_below(random, 11);
    }
    for (uint32_t c = 0; c < tuning->layout->cell_count; c++)
        out->cells[c].stride = sw_random_chance(random, 50) ? 0 : 1 + sw_random_below(random, 4);
    for (uint32_t role = 0; role < tuning->layout->role_count; role++) {
        sw_role_stress *own = &out->roles[role];
        uint32_t fresh;
        reads_in_target(tuning, (int)role, &own->warm_near, &fresh);
        own->warm_near |= sw_random_chance(random, 30) ? tuning->layout->roles[role].writes : 0;
        own->warm_far = 0;
        own->delay = fresh && sw_random_chance(random, 75) ? sw_random_scale(random, 32, 512) : 0;
    }
    sw_guide_partitions(random, tuning, out);
    return true;
}

bool sw_guide_overtaking(sw_random *random, const sw_tuning *tuning, const sw_device_info *info,
                         sw_stress *out)
{
    uint32_t order[SW_RUN_ROLES];
    if (!follow_cycle(random, tuning, can_be_overtaken, order))
        return false;
    *out = in_sequence(random, tuning, order, 900);
    int slow = accesses_of(tuning, order[0]).first;
    out->cells[slow] =
        (sw_cell_stress){ 1 + sw_random_below(random, 6),
                          sw_random_chance(random, 15) ? 0 : sw_random_scale(random, 32, 1 << 16), 5 };
    out->roles[order[0]].warm_near = sw_random_chance(random, 60) ? ~(1U << slow) : 0;
    out->roles[order[0]].warm_far = 0;
    out->chain = sw_random_chance(random, 30);
    out->blocks = info->sms * sw_random_scale(random, 60, 200) / 100;
    out->rounds = sw_random_scale(random, 2, 6);
    out->noise_warps = sw_random_chance(random, 75) ? sw_random_scale(random, 2, 8) : 0;
    out->noise_blocks = out->noise_warps && sw_random_chance(random, 50)
                            ? 0
                            : info->sms * sw_random_scale(random, 15, 70) / 100;
    out->noise_kind = SW_NOISE_FENCE;
    out->noise_span = 7 + sw_random_below(random, 6);
    out->noise_stride = 6 + sw_random_below(random, 7);
    return true;
}
