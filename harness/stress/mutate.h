#ifndef SW_MUTATE_H
#define SW_MUTATE_H

/* Ways to make new stress settings. The results still need fitting. */

#include "base/random.h"
#include "stress/tuning.h"

void sw_mutate_fresh(sw_random *random, const sw_tuning *tuning, const sw_device_info *info, sw_stress *out);

/* Change a few settings. */
void sw_mutate(sw_random *random, const sw_tuning *tuning, const sw_device_info *info, sw_stress *stress);

/* Take the settings of some roles and cells from `other`. */
void sw_mutate_cross(sw_random *random, const sw_tuning *tuning, const sw_stress *other, sw_stress *stress);

/* Give about half the multiprocessors to noise that streams through more memory than the caches hold. Copies
 * in different parts of the memory system then stay apart for longer, which no change of timing can make up
 * for. */
void sw_mutate_l2_thrash(sw_random *random, const sw_device_info *info, sw_stress *stress);

#endif
