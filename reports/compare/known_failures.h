#ifndef SW_KNOWN_FAILURES_H
#define SW_KNOWN_FAILURES_H

/* A file of known failures: lines of `KIND TEST [KEY=GLOB]... REASON`, as docs/reference/results.md
 * describes. */

#include "base/arena.h"
#include "reports/results/results.h"

typedef struct {
    const char *kind;     /* violation, error, skipped or missing */
    const char *test;     /* a name, a glob over names, or a hash */
    const char *device;   /* a glob over the facts of a device, or NULL for any */
    const char *compiler; /* globs with commas between, or NULL for any */
    const char *shape;    /* the kind of one of the test's "warnings", or NULL for any test */
    const char *reason;
    unsigned line;
    bool used;
} sw_known_entry;

/* Start it as { 0 }, which knows nothing. */
typedef struct {
    sw_arena arena;
    sw_known_entry *entries;
    size_t count;
} sw_known;

sw_status sw_known_open(sw_known *known, const char *path, sw_diag *diag);
void sw_known_close(sw_known *known);

/* Whether `entry` is about `test`, an entry of `results`, whatever its verdict. */
bool sw_known_names(const sw_known_entry *entry, const json_t *results, const json_t *test);

/* The reason why this kind of failure of `test` is known, or NULL. Marks the entries that say so as used. */
const char *sw_known_excuse(sw_known *known, const char *kind, const json_t *results, const json_t *test);

#endif
