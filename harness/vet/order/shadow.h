#ifndef SW_VET_SHADOW_H
#define SW_VET_SHADOW_H

/* The accesses to each word that a later one could race with (PTX ISA 8.7.1). */

#include "vet/machine/sim.h"

/* Of the reads of one word that no write has followed, and of its strong writes, about this many are kept. */
enum { SW_MOST_UNORDERED = 1024 };

typedef struct {
    sw_party party;       /* its `time` is the ticket, if it is asynchronous; its `size` is of one element */
    sw_vclock clock;      /* of its thread */
    uint8_t scope;        /* of a strong one */
    uint32_t run;         /* see sw_channel_read */
    const uint8_t *value; /* what a plain store writes; else NULL */
    uint32_t block_known_until;
} sw_shadow_access;

bool sw_shadow_open(sw_sim *sim);
void sw_shadow_close(sw_sim *sim);
void sw_shadow_free_region(sw_sim *sim, sw_sim_region *region);

/* Clocks have been freed, so their numbers may come to mean others. */
void sw_shadow_forget_clocks(sw_sim *sim);

/* Report what the access to `size` bytes races with, and record it. Call it before memory is changed. */
void sw_shadow_check(sw_sim *sim, const sw_shadow_access *access, sw_memory_ref site, uint32_t size);

#endif
