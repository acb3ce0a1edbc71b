#ifndef SW_SEARCH_H
#define SW_SEARCH_H

/* The search for settings that show a subject's target: keep the best few, vary them, and borrow from
 * relatives, from earlier runs and from subjects of other shapes. */

#include "base/random.h"
#include "campaign/lore.h"

typedef enum { SW_GOAL_TARGETS, SW_GOAL_INSTANCES } sw_goal;

enum { SW_SEARCH_POOL = 64 };

typedef struct {
    sw_random random;
    const sw_device_info *facts;
    const sw_lore *lore;
    sw_goal goal;
    sw_elite pool[SW_SEARCH_POOL]; /* recent successes of any shape */
    size_t pooled;
} sw_search;

typedef struct {
    sw_stress stress;      /* fitted */
    double launch_seconds; /* what one launch is likely to take; 0 if unknown */
    bool challenges;       /* it belongs to the challenger's line */
} sw_candidate;

void sw_search_propose(sw_search *search, sw_subject *subject, sw_candidate *out);
void sw_search_learn(sw_search *search, sw_subject *subject, const sw_stress *stress, bool challenges,
                     const sw_yield *yield);

/* One of the subject's best settings that showed its target, or NULL if none has. */
const sw_elite *sw_search_proven(sw_search *search, const sw_subject *subject);

/* From 0 to 1: how likely the target is to show, going by the subject's relatives. */
double sw_search_hope(const sw_subject *subject);

static inline double sw_elite_launch_seconds(const sw_elite *elite)
{
    return elite->yield.seconds / (double)elite->yield.launches;
}

#endif
