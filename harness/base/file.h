#ifndef SW_FILE_H
#define SW_FILE_H

#include "base/diag.h"
#include "base/text.h"

/* Append the file's bytes to `out`. A file of more than `limit` bytes gives SW_ERR_LIMIT without being read
 * whole; one that cannot be read gives SW_ERR_INPUT. */
sw_status sw_file_read(const char *path, size_t limit, sw_text *out, sw_diag *diag);

/* Replace `path` atomically: a reader, or a kill at any moment, finds the old contents or the new. A failure
 * or a signal leaves no temporary file; SIGKILL can, mostly on file systems without O_TMPFILE. A link is
 * followed, and a device or pipe is written in place. The folder must exist. */
sw_status sw_file_write(const char *path, const void *bytes, size_t size, sw_diag *diag);

/* The same with the first `size` bytes of an open file, for what is too large to hold in memory. */
sw_status sw_file_copy(const char *path, int from, size_t size, sw_diag *diag);

/* Make a folder and its parents. One that exists is fine. */
sw_status sw_folder_make(const char *path, sw_diag *diag);

/* Make a new private folder under $TMPDIR or /tmp, and put its path in the empty `out`. */
sw_status sw_folder_temporary(sw_text *out, sw_diag *diag);

/* Remove a folder and what it holds, as far as possible, following no link. */
void sw_folder_remove(const char *path);

#endif
