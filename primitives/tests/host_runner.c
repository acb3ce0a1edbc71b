/* Runs the test kernels on host threads. Usage: host_runner [KERNEL...] */
#include "cases.h"

#include <stdlib.h>

/* Small warps keep the number of threads down. */
static const struct {
    sw_dim3 grid, block;
    sw_u32 resident;
} shapes[SHAPE_COUNT] = {
    [SHAPE_ONE] = { { 1, 1, 1 }, { 1, 1, 1 }, 0 },     [SHAPE_FEW] = { { 2, 1, 1 }, { 12, 1, 1 }, 0 },
    [SHAPE_FULL] = { { 4, 1, 1 }, { 6, 1, 1 }, 4 },    [SHAPE_BEYOND] = { { 5, 1, 1 }, { 6, 1, 1 }, 4 },
    [SHAPE_UNEVEN] = { { 2, 3, 2 }, { 5, 7, 2 }, 4 },  [SHAPE_TWO] = { { 2, 1, 1 }, { 4, 1, 1 }, 0 },
    [SHAPE_SPLIT] = { { 2, 1, 1 }, { 3, 1, 1 }, 0 },   [SHAPE_SPARSE] = { { 2, 1, 1 }, { 2, 1, 1 }, 0 },
    [SHAPE_LONELY] = { { 2, 1, 1 }, { 1, 1, 1 }, 0 },  [SHAPE_WATCHED] = { { 2, 1, 1 }, { 2, 1, 1 }, 0 },
    [SHAPE_CROWDED] = { { 4, 1, 1 }, { 2, 1, 1 }, 0 },
};

test_outcome test_launch(const test_case *test, test_job *job, test_report *result)
{
    if (!test->on_host)
        return TEST_ABSENT;
    job->grid = shapes[test->shape].grid;
    if (test->shape == SHAPE_UNEVEN && test->variants > 1) /* warps, which meet slowly here */
        job->grid = sw_dim3_make(1, 1, 1);
    job->block = shapes[test->shape].block;
    job->warp_size = test->shape != SHAPE_UNEVEN ? 4 : job->variant ? 64 : 32;
    job->bytes = 1 << 17;
    job->memory = calloc(job->bytes, 1);
    if (!job->memory)
        return TEST_BROKE;
    test_launch_on_host(test, job, shapes[test->shape].resident, result);
    free(job->memory);
    return TEST_RAN;
}

int main(int argc, char **argv)
{
    return test_run_all(argc - 1, argv + 1);
}
