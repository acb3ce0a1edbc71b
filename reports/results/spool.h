#ifndef SW_SPOOL_H
#define SW_SPOOL_H

/* Text that is put aside. It stays in memory while it is small, and then moves to a file with no name. */

#include "base/text.h"

/* Start it as { 0 }. A failure is sticky: append freely, then ask sw_spool_status. */
typedef struct {
    sw_text newest; /* what is not in the file */
    size_t in_file; /* bytes */
    int file, error;
} sw_spool;

void sw_spool_append(sw_spool *spool, const void *bytes, size_t size);
sw_status sw_spool_status(const sw_spool *spool, sw_diag *diag);

static inline size_t sw_spool_size(const sw_spool *spool)
{
    return spool->in_file + spool->newest.size;
}

/* Append those bytes to `out`, which keeps a failure. Threads may call it at once. */
void sw_spool_read(const sw_spool *spool, size_t offset, size_t size, sw_text *out);

/* Replace the file at `path` with all of it, as sw_file_write does. "-" is standard output. */
sw_status sw_spool_save(sw_spool *spool, const char *path, sw_diag *diag);

void sw_spool_close(sw_spool *spool);

#endif
