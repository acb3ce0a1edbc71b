#ifndef SW_SCRATCH_H
#define SW_SCRATCH_H

/* A temporary folder that goes even if this process is killed: a shell in a session of its own waits for this
 * process to end, and then removes it. */

#include "base/text.h"

#include <sys/types.h>

typedef struct {
    sw_text path;
    pid_t cleaner; /* 0 if there is none */
    int fd;
} sw_scratch;

sw_status sw_scratch_open(sw_scratch *scratch, sw_diag *diag);
void sw_scratch_close(sw_scratch *scratch); /* takes { 0 }, and one that did not open */

#endif
