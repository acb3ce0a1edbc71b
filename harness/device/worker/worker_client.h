#ifndef SW_WORKER_CLIENT_H
#define SW_WORKER_CLIENT_H

/* The run's end of a worker process: this same program, started with SW_WORKER_FLAG. A worker ends when it is
 * stopped, when a request fails, or with the thread that started it. */

#include "base/scratch.h"
#include "device/worker/protocol.h"
#include "toolchain/compiler.h"

#include <sys/types.h>

typedef struct {
    pid_t pid; /* 0 while there is no worker */
    int fd;
    const char *what; /* for messages: "the device" */
    sw_scratch scratch;
} sw_worker_client;

sw_status sw_worker_start(sw_worker_client *worker, sw_diag *diag);

/* Send `request`, close it and, unless `answer` is NULL, append the reply. A worker that is silent for
 * $SCOPEWISE_WATCHDOG seconds (default 60) has failed. */
sw_status sw_worker_request(sw_worker_client *worker, sw_message_kind kind, sw_text *request, sw_text *answer,
                            sw_diag *diag);

/* Have a run-time compiler work in `worker`, which is started when first needed: NVRTC lets only a few
 * threads of one process work at a time, and can loop for ever. One thread a worker. */
void sw_worker_take_compiler(sw_worker_client *worker, sw_compiler *compiler);

/* Fill in a toolkit that has its back end and place, in a worker: two releases may not get on in one process.
 */
sw_status sw_worker_describe_toolkit(sw_toolkit *toolkit, sw_diag *diag);

/* Returns the worker's wait status, or 0 if there was none. */
int sw_worker_stop(sw_worker_client *worker);

#endif
