#ifndef SW_MODEL_ENUMERATE_HAZARDS_H
#define SW_MODEL_ENUMERATE_HAZARDS_H

/* Internal. The data races and hazards of an execution. A set of them has a bit for each sw_hazard, and
 * SW_ANY_RACE. */

#include "model/enumerate/values.h"

enum { SW_ANY_RACE = 1 << SW_HAZARD_COUNT, SW_RACES = SW_ANY_RACE | 1 << SW_HAZARD_RACE };

/* Once the program is unrolled: those that its text does not rule out. */
unsigned sw_possible_hazards(const sw_program *program);

/* Why an execution has a hazard, and the events that show it. `b` may be SW_NONE. */
typedef struct {
    enum {
        SW_BY_RACE,
        SW_BY_NON_COHERENT_READ,
        SW_BY_STRAY_ADDRESS,
        SW_BY_EARLY_ACCESS, /* a may come before the entry b */
        SW_BY_LATE_ACCESS,  /* a may come after the exit b */
        SW_BY_MBARRIER,
        SW_BY_OWN_MASK,
        SW_BY_COUNTS,
        SW_BY_DIVERGENCE,
        SW_BY_SECOND_ARRIVAL, /* b follows a before its phase is known to be over */
    } cause;
    int a, b;
} sw_hazard_witness;

/* Whether the execution has the hazard, or any race for SW_HAZARD_COUNT. A choice can only take one away, so
 * of a partial execution this says whether it may have it. */
bool sw_execution_has(sw_execution *x, sw_hazard hazard, sw_hazard_witness *out);

/* Whether two conflicting accesses are neither morally strong nor ordered, and which. */
bool sw_execution_race(const sw_execution *x, int *a, int *b);

#endif
