#ifndef SW_HOST_THREADS_H
#define SW_HOST_THREADS_H

/* The host threads of one launch: every role on the cpu back end, and P@host beside a kernel. */

#include "device/device.h"
#include "device/plan.h"

/* A program's host code, loaded. */
typedef struct {
    void *library;
    int fd;
} sw_host_code;

sw_status sw_host_code_open(const sw_text *image, sw_host_code *out, sw_diag *diag);
void sw_host_code_close(sw_host_code *code); /* takes { 0 } */

/* Set the function pointer at `slot`. */
sw_status sw_host_code_find(const sw_host_code *code, const char *name, void *slot, sw_diag *diag);

/* How many processors this process may run on. */
uint32_t sw_host_processors(void);

/* Call `work` on a thread for each processor, this one included, but on at most `most`, and wait. */
void sw_on_each_processor(size_t most, void *(*work)(void *context), void *context);

/* Play the host roles of `plan`, which is over host memory, and return when they have ended. Once the threads
 * are all running, `alongside` is called unless it is NULL: that is where to launch the kernel. */
sw_status sw_host_threads_run(const sw_host_code *code, const sw_layout *layout, const sw_plan *plan,
                              sw_status (*alongside)(void *context, sw_diag *diag), void *context,
                              sw_diag *diag);

#endif
