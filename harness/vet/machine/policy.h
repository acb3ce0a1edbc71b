#ifndef SW_VET_POLICY_H
#define SW_VET_POLICY_H

/* How one schedule is hostile. */

#include "vet/machine/sim.h"

typedef enum { SW_PICK_OLDEST, SW_PICK_NEWEST, SW_PICK_ANY } sw_pick;

/* Starved threads run only when nothing else can. */
typedef enum {
    SW_STARVE_NONE,
    SW_STARVE_BLOCK,
    SW_STARVE_WARP,
    SW_STARVE_LANE,
    SW_STARVE_SOME_WARPS,
    SW_STARVE_KINDS
} sw_starving;

typedef struct {
    sw_pick cluster_order; /* within each wave of SW_WAVE clusters */
    sw_pick thread_order;
    uint32_t resident; /* clusters, until those wait for another */
    uint32_t turn;     /* the most accesses before another thread runs */
    sw_starving starving;
    uint32_t victim;
    uint32_t late_copies, eager_waiters; /* chances in SW_CHANCES */
} sw_policy;

enum { SW_WAVE = 32, SW_CHANCES = 16 };

sw_policy sw_policy_choose(sw_sim *sim);
bool sw_policy_starves(const sw_policy *policy, const sw_sim *sim, const sw_sim_thread *thread);

/* The number of the cluster that starts after that many others, of `count`. */
uint32_t sw_policy_cluster(const sw_policy *policy, uint32_t started, uint32_t count);

#endif
