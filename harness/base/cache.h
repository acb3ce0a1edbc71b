#ifndef SW_CACHE_H
#define SW_CACHE_H

/* The disk cache: $SCOPEWISE_CACHE, else scopewise/ in $XDG_CACHE_HOME or ~/.cache. Runs and threads may
 * share it. It only ever saves time, so nothing here fails: a damaged entry is a miss, and a folder that
 * cannot be written is reported once, on standard error. */

#include "base/hash.h"
#include "base/text.h"

/* Put the entry in the empty `out`, if there is a whole one. */
bool sw_cache_get(const char *subfolder, sw_hash key, sw_text *out);
void sw_cache_put(const char *subfolder, sw_hash key, const sw_text *contents);

/* Call it after adding `written` bytes to a subfolder, to keep that within $SCOPEWISE_CACHE_MB megabytes
 * (default 1000). The entries that were used longest ago go first. */
void sw_cache_prune(const char *subfolder, size_t written);

#endif
