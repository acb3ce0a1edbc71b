#ifndef SW_TESTS_CASES_H
#define SW_TESTS_CASES_H

/* The table of tests, and what the host's and the device's runners share. */

#include "job.h"

#include <stddef.h>

/* How a kernel is launched. Each runner picks sizes that suit it. */
typedef enum {
    SHAPE_ONE,     /* one thread */
    SHAPE_FEW,     /* a few blocks of a few warps */
    SHAPE_FULL,    /* as many blocks as are resident at once */
    SHAPE_BEYOND,  /* more than that */
    SHAPE_UNEVEN,  /* three dimensions, with a last warp that is partly filled */
    SHAPE_TWO,     /* two blocks of one warp */
    SHAPE_SPLIT,   /* one block on the device, and one on the host */
    SHAPE_SPARSE,  /* one warp a multiprocessor, so that nothing else empties its L1 */
    SHAPE_LONELY,  /* one thread a multiprocessor */
    SHAPE_CROWDED, /* several warps a multiprocessor, to fill the queues to memory */
    SHAPE_WATCHED, /* two warps a multiprocessor */
    SHAPE_COUNT
} test_shape;

typedef enum {
    EVERY_SCOPE = 1, /* run at each scope and placement that go together */
    CLUSTERED = 2,
    COOPERATIVE = 4,
    OPTIONAL = 8, /* the kernel is missing where the target lacks the feature */
    ORDERING = 16 /* in ordering.c */
} test_flags;

typedef struct {
    const char *name; /* of the kernel */
    void (*on_host)(void *);
    test_shape shape;
    unsigned flags;
    sw_u32 variants, rounds;
    const char *error; /* part of the message that it must stop with, or NULL */
} test_case;

extern const test_case test_cases[];
extern const size_t test_case_count;

typedef enum { TEST_RAN, TEST_ABSENT, TEST_BROKE } test_outcome;

/* Each runner defines this. It completes `job`, runs the kernel and fills `result`, whose `finished` it
 * reduces by the number of threads launched. */
test_outcome test_launch(const test_case *test, test_job *job, test_report *result);

/* Runs the kernel on host threads, as `job` says, and adds what happened to `result` as test_launch() does.
 */
void test_launch_on_host(const test_case *test, const test_job *job, sw_u32 resident_blocks,
                         test_report *result);

/* Runs one variant. Returns whether it passed, and if not says why in `why`. */
bool test_run(const test_case *test, test_job job, test_outcome *outcome, char *why, size_t size);

/* Runs every case, or those named, and prints a line for each. Returns the exit status. */
int test_run_all(int count, char **names);

#endif
