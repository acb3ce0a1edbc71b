#ifndef SW_GUIDE_H
#define SW_GUIDE_H

/* Stress settings that follow from what a test's threads read and write. The results still need fitting. */

#include "base/random.h"
#include "stress/tuning.h"

/* Make one role's first access miss the caches, so that its later ones overtake it, and spread the roles out
 * in time. */
void sw_guide_slow_first_access(sw_random *random, const sw_tuning *tuning, sw_stress *stress);

/* Put each role next to one partition of L2, mostly apart from the writers that it must miss. */
void sw_guide_partitions(sw_random *random, const sw_tuning *tuning, sw_stress *stress);

/* Stage the target: each role keeps a stale copy of what it must read unchanged, and waits for what it must
 * read changed. */
void sw_guide_toward_target(sw_random *random, const sw_tuning *tuning, sw_stress *stress);

/* These two make whole settings, for a test that runs in one kernel. Most weak states are a cycle of roles,
 * which can close if one link is slow and the others follow at once. So each picks a link, slows it, and
 * starts the roles in the order of the cycle from there. False if the test has no such link. */

/* A write is late to reach the other partition of L2, behind stores that thrash it. */
bool sw_guide_late_write(sw_random *random, const sw_tuning *tuning, const sw_device_info *info,
                         sw_stress *out);

/* A role's first access is scattered over many lines, among warps that fence, and its later ones overtake it.
 */
bool sw_guide_overtaking(sw_random *random, const sw_tuning *tuning, const sw_device_info *info,
                         sw_stress *out);

/* Whole settings for a high rate: a full device, whose readers hold copies in the other partition of L2 and
 * start just after the writers. False if no role begins with a write. */
bool sw_guide_stale_copy(sw_random *random, const sw_tuning *tuning, const sw_device_info *info,
                         sw_stress *out);

#endif
