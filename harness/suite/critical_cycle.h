#ifndef SW_SUITE_CRITICAL_CYCLE_H
#define SW_SUITE_CRITICAL_CYCLE_H

/* Internal to suite/: the critical cycles (Shasha and Snir, 1988) of up to four threads. A thread either
 * makes two accesses to different locations, or one write. Its last access is tied to the next thread's
 * first, on the same location, by reads-from, from-reads or coherence order. No sequentially consistent
 * execution has such a cycle. */

#include "suite/generator.h"

typedef struct {
    bool is_write;
    char location;
    int value; /* written, or to be read */
} sw_critical_cycle_access;

typedef struct {
    char name[16];
    bool is_classic; /* the literature has a name for it */
    char description[128], locations[SW_GENERATED_THREADS + 1];
    sw_generated_term target[3 * SW_GENERATED_THREADS + 1];
    int thread_count;
    int length[SW_GENERATED_THREADS];
    sw_critical_cycle_access accesses[SW_GENERATED_THREADS][2]; /* each thread's reads go to r0, then r1 */
} sw_critical_cycle;

enum { SW_MOST_CYCLES = 80 };

/* Each cycle once, whatever its rotation, by number of threads. Returns how many. */
size_t sw_critical_cycles(sw_critical_cycle out[SW_MOST_CYCLES]);

#endif
