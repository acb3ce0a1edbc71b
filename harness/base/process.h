#ifndef SW_PROCESS_H
#define SW_PROCESS_H

#include "base/diag.h"
#include "base/text.h"

#include <sys/types.h>

/* Run argv[0], found on PATH, with no shell and no input, in `folder` (NULL: here). `argv` ends in NULL.
 * What it writes to either stream is appended to `output`. Threads may call it at once.
 *
 * SW_OK: it exited with 0. SW_ERR_UNSUPPORTED: it could not be started. SW_ERR_SYSTEM: it failed, or was
 * killed after `seconds`; `diag` then quotes the start of its output. */
sw_status sw_process_run(const char *const *argv, const char *folder, double seconds, sw_text *output,
                         sw_diag *diag);

/* Start a program whose descriptors 1 to 3 are `fds`; one that is -1 is inherited. Returns 0 or an errno
 * value. */
int sw_process_start(const char *path, const char *const *argv, const char *folder, const int fds[static 3],
                     pid_t *pid);
int sw_process_wait(pid_t pid); /* returns its wait status */

#endif
