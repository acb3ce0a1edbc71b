#ifndef SW_TESTS_JOB_H
#define SW_TESTS_JOB_H

/* What passes between a runner and a test kernel. */

#include <scopewise/base.h>

enum { TEST_SHARED_BYTES = 16384, TEST_ARENA_BYTES = 8192 };

typedef struct {
    char *memory; /* zeroed */
    sw_u32 bytes; /* a power of two */
    sw_scope scope;
    bool in_shared; /* the contended objects are in shared memory */
    bool split;     /* the host runs one side of the test and the device the other */
    bool cooperative;
    sw_u32 rounds, variant;
    sw_dim3 grid, block, cluster; /* as launched */
    sw_u32 warp_size;
} test_job;

typedef struct {
    sw_u32 finished; /* threads that reached the end */
    sw_u32 failures, first_line;
    sw_u32 errors; /* calls of SW_ON_ERROR */
    char first_error[400];
} test_report;

#endif
