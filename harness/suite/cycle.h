#ifndef SW_CYCLE_H
#define SW_CYCLE_H

/* Internal to suite/: the critical cycles (Shasha and Snir, 1988) of up to four threads. A thread either
 * makes two accesses to different locations, or one write. Its last access is tied to the next thread's
 * first, on the same location, by reads-from, from-reads or coherence order. No sequentially consistent
 * execution has such a cycle. */

#include "suite/sketch.h"

typedef struct {
    bool is_write;
    char location;
    int value; /* written, or to be read */
} sw_cycle_access;

typedef struct {
    char name[16];
    bool is_classic; /* the literature has a name for it */
    char description[128], target[160], locations[SW_SKETCH_THREADS + 1];
    int thread_count;
    int length[SW_SKETCH_THREADS];
    sw_cycle_access accesses[SW_SKETCH_THREADS][2]; /* each thread's reads go to r0, then r1 */
} sw_cycle;

enum { SW_MOST_CYCLES = 80 };

/* Each cycle once, whatever its rotation, by number of threads. Returns how many. */
size_t sw_cycles(sw_cycle out[SW_MOST_CYCLES]);

#endif
