#include "vet/machine/policy.h"

enum { LONG_TURN = 1 << 20, RESIDENT_THREADS = 512 };

sw_policy sw_policy_choose(sw_sim *sim)
{
    enum { ALWAYS = SW_CHANCES, LAST = -1 };
    static const sw_policy extremes[] = {
        { SW_PICK_OLDEST, SW_PICK_OLDEST, 1, LONG_TURN, SW_STARVE_NONE, 0, ALWAYS, 0 },
        { SW_PICK_NEWEST, SW_PICK_NEWEST, 1, LONG_TURN, SW_STARVE_NONE, 0, 0, 0 },
        { SW_PICK_ANY, SW_PICK_ANY, SW_WAVE, 2, SW_STARVE_NONE, 0, ALWAYS / 2, 4 },
        { SW_PICK_OLDEST, SW_PICK_OLDEST, SW_WAVE, 1, SW_STARVE_BLOCK, 0, ALWAYS, 4 },
        { SW_PICK_OLDEST, SW_PICK_NEWEST, SW_WAVE, LONG_TURN, SW_STARVE_WARP, 0, 0, 0 },
        { SW_PICK_NEWEST, SW_PICK_OLDEST, SW_WAVE, 1, SW_STARVE_BLOCK, (uint32_t)LAST, ALWAYS, 0 },
        { SW_PICK_OLDEST, SW_PICK_OLDEST, SW_WAVE, 1, SW_STARVE_NONE, 0, 0, 8 },
        { SW_PICK_ANY, SW_PICK_OLDEST, 2, LONG_TURN, SW_STARVE_WARP, (uint32_t)LAST, ALWAYS, 8 },
    };
    static const uint32_t turns[] = { 1, 1, 2, 4, 16, LONG_TURN }, chances[] = { 0, 1, 4, 8, ALWAYS };
    sw_random *random = &sim->random;
    sw_policy policy;
    policy.cluster_order = (sw_pick)sw_random_below(random, 3);
    policy.thread_order = sw_random_below(random, 2) ? SW_PICK_ANY : (sw_pick)sw_random_below(random, 2);
    policy.resident = sw_random_below(random, 4) ? SW_WAVE : 1 + sw_random_below(random, 3);
    policy.turn = turns[sw_random_below(random, SW_COUNT(turns))];
    policy.starving = (sw_starving)sw_random_below(random, SW_STARVE_KINDS);
    policy.victim = sw_random_below(random, 1 << 30);
    policy.late_copies = chances[sw_random_below(random, SW_COUNT(chances))];
    policy.eager_waiters = chances[sw_random_below(random, SW_COUNT(chances) - 1)];
    if (sim->schedule.index < SW_COUNT(extremes))
        policy = extremes[sim->schedule.index];
    uint32_t fitting = RESIDENT_THREADS / (sim->block_threads * sim->ranks) + 3;
    policy.resident = policy.resident < fitting ? policy.resident : fitting;
    return policy;
}

/* Whether it is the victim among `count`, which is the last if the victim is -1. */
static bool is_victim(const sw_policy *policy, uint32_t number, uint32_t count)
{
    return number % count == (policy->victim == UINT32_MAX ? count - 1 : policy->victim % count);
}

bool sw_policy_starves(const sw_policy *policy, const sw_sim *sim, const sw_sim_thread *thread)
{
    uint32_t blocks = sim->ranks > 1 ? sim->ranks : sw_volume(sim->setup->geometry.grid);
    switch (policy->starving) {
    case SW_STARVE_BLOCK:
        return is_victim(policy, thread->block->number, blocks < SW_WAVE ? blocks : SW_WAVE);
    case SW_STARVE_WARP:
        return is_victim(policy, thread->index / SW_WARP_LANES, sim->block_warps);
    case SW_STARVE_LANE:
        return sw_lane_of(thread) == (policy->victim & 1 ? 0 : policy->victim / 2 % SW_WARP_LANES);
    case SW_STARVE_SOME_WARPS:
        return sw_random_mix(policy->victim + (uint64_t)(thread->agent / SW_WARP_LANES)) & 1;
    case SW_STARVE_NONE:
    case SW_STARVE_KINDS:
        break;
    }
    return false;
}

/* Waves keep a kernel that looks back over earlier blocks from taking quadratic time, as they do on a GPU. */
uint32_t sw_policy_cluster(const sw_policy *policy, uint32_t started, uint32_t count)
{
    uint32_t first = started / SW_WAVE * SW_WAVE, size = count - first < SW_WAVE ? count - first : SW_WAVE;
    if (policy->cluster_order != SW_PICK_ANY)
        return policy->cluster_order == SW_PICK_OLDEST ? started : first + size - 1 - started % SW_WAVE;
    uint32_t order[SW_WAVE] = { 0 };
    sw_random random = { (uint64_t)policy->victim + first };
    for (uint32_t i = 0; i < size; i++) {
        uint32_t other = sw_random_below(&random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return first + order[started % SW_WAVE];
}
