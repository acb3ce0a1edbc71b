#ifndef SW_KIN_H
#define SW_KIN_H

/* Which subjects are alike, so that settings that work for one are tried on the others. Likeness comes from
 * what a test does, never from its name. Subjects of one shape make the same accesses in the same order;
 * their traits are the orders, scopes, fences, seats and placements in which they may still differ. */

#include "campaign/subject.h"

/* Set the subject's shape, traits and identity. */
void sw_kin_describe(sw_subject *subject);

/* Give each subject that can run its nearest relatives among those whose target is allowed. */
void sw_kin_relate(sw_subject *const *subjects, size_t count);

#endif
