#ifndef SW_LORE_H
#define SW_LORE_H

/* Settings that have worked on one kind of device, kept in the cache folder between runs. They are only first
 * guesses, so nothing here fails. */

#include "campaign/subject.h"

typedef struct {
    sw_hash key;
    json_t *known; /* by a subject's identity or shape: a list of settings, newest last */
    bool changed;
} sw_lore;

/* With `fresh`, start from nothing. */
void sw_lore_open(sw_lore *lore, const sw_device_info *facts, bool fresh);

/* Keep the subject's best settings, if they showed its target. */
void sw_lore_learn(sw_lore *lore, const sw_subject *subject);

/* Settings known under `key`; `pick` chooses among several. They still need fitting. */
bool sw_lore_recall(const sw_lore *lore, sw_hash key, uint32_t pick, sw_stress *out);

/* Save what was learnt, on top of what the cache holds by now, and release the rest. */
void sw_lore_close(sw_lore *lore);

#endif
