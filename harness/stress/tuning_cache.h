#ifndef SW_TUNING_CACHE_H
#define SW_TUNING_CACHE_H

/* Settings that have worked on one kind of device, kept in the cache folder between runs. They are only first
 * guesses, so nothing here fails. */

#include "stress/tuning.h"

typedef struct {
    sw_hash key;
    json_t *known; /* by a test's identity or shape: a list of settings, newest last */
    bool changed;
} sw_tuning_cache;

/* With `fresh`, start from nothing. */
void sw_tuning_cache_open(sw_tuning_cache *cache, const sw_device_info *info, bool fresh);

/* Keep the test's best settings, if they showed its target. */
void sw_tuning_cache_put(sw_tuning_cache *cache, const sw_tuning *tuning);

/* Settings known under `key`; `pick` chooses among several. They still need fitting. */
bool sw_tuning_cache_get(const sw_tuning_cache *cache, sw_hash key, uint32_t pick, sw_stress *out);

/* Save what was learnt, on top of what the cache holds by now, and release the rest. */
void sw_tuning_cache_close(sw_tuning_cache *cache);

#endif
