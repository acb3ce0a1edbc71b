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

typedef struct {
    const char *const *argv;
    const char *path;      /* NULL: argv[0] */
    const char *folder;    /* NULL: here */
    const char *temporary; /* its TMPDIR; NULL: this process's */
    int fds[3];            /* what become its descriptors 1 to 3; one that is 0 is inherited */
    bool own_session;      /* so that no signal to this process's group reaches it */
} sw_process;

/* As sw_process_run, which sets `fds`. */
sw_status sw_process_capture(sw_process process, double seconds, sw_text *output, sw_diag *diag);

/* Returns 0 or an errno value. */
int sw_process_start(const sw_process *process, pid_t *pid);
int sw_process_wait(pid_t pid); /* returns its wait status */

#endif
