#ifndef SW_TESTS_KERNEL_H
#define SW_TESTS_KERNEL_H

/* Each file of this folder compiles as C for the host launcher, and as CUDA or HIP for a device. */

#include "../job.h"

#ifndef SW_WAIT_LIMIT_NS
#define SW_WAIT_LIMIT_NS (SW_BACKEND_HOST ? 120000000000ull : 5000000000ull)
#endif

#if SW_BACKEND_HOST
extern test_report report;
#define TEST_CONSTANT static const
#define TEST_SIGNATURE(name)   \
    void name(void *argument); \
    void name(void *argument)
#define TEST_JOB (*(const test_job *)argument)
#else
extern "C" {
__attribute__((device)) test_report report;
}
#define TEST_CONSTANT static __attribute__((constant))
#define TEST_SIGNATURE(name) extern "C" __attribute__((global)) void name(test_job argument)
#define TEST_JOB argument
#endif

#if SW_BACKEND_CUDA
/* A failed assertion would take the whole context with it, so an error ends only its thread. */
static __device__ __noinline__ void test_record_error(const char *function, const char *message)
{
    if (atomicAdd(&report.errors, 1) > 0)
        return;
    const char *parts[] = { function, ": ", message };
    unsigned size = 0;
    for (unsigned i = 0; i < 3; i++)
        for (const char *at = parts[i]; *at && size + 1 < sizeof report.first_error; at++)
            report.first_error[size++] = *at;
}

static __device__ __forceinline__ void test_stop(const char *function, const char *message)
{
    test_record_error(function, message);
    asm volatile("exit;");
}
#define SW_ON_ERROR test_stop
#endif

#include <scopewise/sync.h>

/* Defines the kernel `name`, which runs the statement `call` with `job` in scope. */
#define TEST_KERNEL(name, call)                                        \
    TEST_SIGNATURE(name)                                               \
    {                                                                  \
        const test_job *job __attribute__((unused)) = &TEST_JOB;       \
        call;                                                          \
        sw_reduce_add_u32(&report.finished, 1, SW_RELAXED, SW_DEVICE); \
    }

#define CHECK(condition) test_check(condition, __LINE__)

SW_FUNCTION void test_check(bool holds, sw_u32 line)
{
    if (!holds && sw_atomic_add_u32(&report.failures, 1, SW_RELAXED, SW_DEVICE) == 0)
        report.first_line = line;
}

/* For a test's own retry loops: sleeps a little, and reports a loop that does not end. */
SW_FUNCTION bool test_retry(sw_impl_waiter *waiter)
{
    return sw_impl_waiter_contend(waiter, SW_DEVICE);
}

/* ---- The team is the threads of the job's scope. They contend for objects in one arena. */

SW_FUNCTION sw_u32 team_size(const test_job *job)
{
    sw_u32 blocks = job->scope == SW_BLOCK     ? 1
                    : job->scope == SW_CLUSTER ? sw_cluster_blocks()
                                               : (sw_u32)sw_grid_blocks();
    return blocks * sw_block_threads();
}

SW_FUNCTION sw_u32 team_rank(const test_job *job)
{
    return (sw_u32)(sw_global_rank() % team_size(job));
}

SW_FUNCTION void team_sync(const test_job *job)
{
    if (job->scope == SW_BLOCK)
        sw_block_sync();
    else if (job->scope == SW_CLUSTER)
        sw_cluster_sync();
    else
        sw_grid_sync((sw_grid_barrier *)job->memory);
}

/* TEST_ARENA_BYTES, zeroed. */
SW_FUNCTION void *team_arena(const test_job *job)
{
    if (!job->in_shared)
        return job->memory + (1 + sw_global_rank() / team_size(job)) * TEST_ARENA_BYTES;
    sw_u32 *words = (sw_u32 *)sw_dynamic_shared();
    for (sw_u32 i = sw_thread_rank(); i < TEST_ARENA_BYTES / 4; i += sw_block_threads())
        words[i] = 0;
    team_sync(job);
    return job->scope == SW_CLUSTER ? sw_cluster_map(words, 0) : words;
}

#endif
