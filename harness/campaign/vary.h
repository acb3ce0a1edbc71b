#ifndef SW_VARY_H
#define SW_VARY_H

/* Ways to make new stress settings. The results still need fitting. */

#include "base/random.h"
#include "campaign/subject.h"

void sw_vary_fresh(sw_random *random, const sw_subject *subject, const sw_device_info *facts, sw_stress *out);

/* Change a few settings. */
void sw_vary_mutate(sw_random *random, const sw_subject *subject, const sw_device_info *facts,
                    sw_stress *stress);

/* Take the settings of some roles and cells from `other`. */
void sw_vary_cross(sw_random *random, const sw_subject *subject, const sw_stress *other, sw_stress *stress);

/* Give about half the multiprocessors to noise that streams through more memory than the caches hold. Copies
 * in different parts of the memory system then stay apart for longer, which no change of timing can make up
 * for. */
void sw_vary_besiege(sw_random *random, const sw_device_info *facts, sw_stress *stress);

/* Stage the target: each role keeps a stale copy of what it must read unchanged, and waits for what it must
 * read changed. */
void sw_vary_stage(sw_random *random, const sw_subject *subject, sw_stress *stress);

#endif
