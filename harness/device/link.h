#ifndef SW_LINK_H
#define SW_LINK_H

/* The run's end of a worker process: this same program, started with SW_WORKER_FLAG. A worker ends when it is
 * stopped, when a request fails, or with the thread that started it. */

#include "device/wire.h"

#include <sys/types.h>

typedef struct sw_link {
    pid_t pid; /* 0 while there is no worker */
    int fd;
    const char *what; /* for messages: "the device" */
} sw_link;

sw_status sw_link_start(sw_link *link, sw_diag *diag);

/* Send a request and, unless `answer` is NULL, append the reply. A worker that is silent for
 * $SCOPEWISE_WATCHDOG seconds (default 60) has failed. */
sw_status sw_link_ask(sw_link *link, sw_wire_kind kind, const void *bytes, size_t size, sw_text *answer,
                      sw_diag *diag);

/* Returns the worker's wait status, or 0 if there was none. */
int sw_link_stop(sw_link *link);

#endif
