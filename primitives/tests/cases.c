#include "cases.h"
#include "variants.h"

#include <scopewise/clock.h>
#include <scopewise/launch.h>

/* clang-format off */
/*    kernel                   shape          flags                   variants      rounds  error */
#define CASES(X) \
    X(atomic_values,           SHAPE_FEW,     EVERY_SCOPE,            2,            5,      NULL) \
    X(atomic_contention,       SHAPE_FEW,     EVERY_SCOPE,            1,            2,      NULL) \
    X(atomic_wait,             SHAPE_FEW,     EVERY_SCOPE,            1,            20,     NULL) \
    X(lock_exclusion,          SHAPE_FEW,     EVERY_SCOPE,            LOCK_KINDS,   4,      NULL) \
    X(ticket_fairness,         SHAPE_FEW,     EVERY_SCOPE,            1,            4,      NULL) \
    X(semaphore_counts,        SHAPE_FEW,     EVERY_SCOPE,            2,            8,      NULL) \
    X(timed_refusals,          SHAPE_TWO,     0,                      1,            1,      NULL) \
    X(handoff_stream,          SHAPE_SPLIT,   0,                      1,            5000,   NULL) \
    X(bridge_mutex,            SHAPE_SPLIT,   0,                      1,            500,    NULL) \
    X(latch_rounds,            SHAPE_FULL,    EVERY_SCOPE,            1,            16,     NULL) \
    X(barrier_reuse,           SHAPE_FULL,    EVERY_SCOPE,            2,            40,     NULL) \
    X(group_barrier,           SHAPE_FULL,    EVERY_SCOPE,            1,            40,     NULL) \
    X(grid_resident,           SHAPE_FULL,    0,                      1,            40,     NULL) \
    X(grid_too_large,          SHAPE_BEYOND,  0,                      1,            1,      NULL) \
    X(grid_refused,            SHAPE_BEYOND,  0,                      1,            1,      "sw_grid_sync: the launch is not cooperative") \
    X(named_barrier,           SHAPE_FEW,     0,                      1,            100,    NULL) \
    X(mbarrier_phases,         SHAPE_FEW,     0,                      2,            1,      NULL) \
    X(mbarrier_remote,         SHAPE_FEW,     0,                      1,            20,     NULL) \
    X(mbarrier_remote,         SHAPE_FEW,     CLUSTERED,              1,            200,    NULL) \
    X(async_copy,              SHAPE_FEW,     0,                      3,            50,     NULL) \
    X(staged_pipeline,         SHAPE_FEW,     0,                      12,           50,     NULL) \
    X(identity,                SHAPE_UNEVEN,  0,                      1,            1,      NULL) \
    X(identity,                SHAPE_UNEVEN,  CLUSTERED,              1,            1,      NULL) \
    X(warp_operations,         SHAPE_UNEVEN,  0,                      2,            1,      NULL) \
    X(address_spaces,          SHAPE_FEW,     0,                      1,            1,      NULL) \
    X(address_spaces,          SHAPE_FEW,     CLUSTERED,              1,            1,      NULL) \
    X(local_at_system_scope,   SHAPE_ONE,     0,                      1,            1,      "sw_binary_semaphore_release: the object is a local variable") \
    X(shared_at_device_scope,  SHAPE_ONE,     0,                      1,            1,      "sw_atomic_store_u32: the object is in shared memory") \
    X(shared_at_cluster_scope, SHAPE_FEW,     CLUSTERED,              1,            1,      NULL) \
    X(unlock_of_free_mutex,    SHAPE_ONE,     0,                      1,            1,      "the mutex is not locked") \
    X(release_of_free_ticket,  SHAPE_ONE,     0,                      1,            1,      "the lock is not held") \
    X(latch_below_zero,        SHAPE_ONE,     0,                      1,            1,      "below zero") \
    X(barrier_not_initialised, SHAPE_ONE,     0,                      1,            1,      "not initialised") \
    X(binary_released_twice,   SHAPE_ONE,     0,                      1,            1,      "this release would be lost") \
    X(count_overflows,         SHAPE_ONE,     0,                      1,            1,      "would overflow") \
    X(mbarrier_in_global,      SHAPE_ONE,     0,                      1,            1,      "an mbarrier is in the caller's shared memory") \
    X(mbarrier_of_no_block,    SHAPE_ONE,     0,                      1,            1,      "the cluster has no such block") \
    X(copy_misaligned,         SHAPE_ONE,     0,                      1,            1,      "aligned to its size") \
    X(too_many_stages,         SHAPE_ONE,     0,                      1,            1,      "a pipeline has 1 to") \
    X(message_passing,         SHAPE_SPARSE,  ORDERING | COOPERATIVE, SIGNAL_KINDS, 200,    NULL) \
    X(lock_passing,            SHAPE_SPARSE,  ORDERING | COOPERATIVE, LOCK_KINDS,   50,     NULL) \
    X(bridge_passing,          SHAPE_SPARSE,  ORDERING | COOPERATIVE, 1,            50,     NULL) \
    X(grid_passing,            SHAPE_SPARSE,  ORDERING | COOPERATIVE, 2,            200,    NULL) \
    X(message_passing,         SHAPE_CROWDED, ORDERING | COOPERATIVE, SIGNAL_KINDS, 100,    NULL) \
    X(lock_passing,            SHAPE_CROWDED, ORDERING | COOPERATIVE, LOCK_KINDS,   50,     NULL) \
    X(bridge_passing,          SHAPE_CROWDED, ORDERING | COOPERATIVE, 1,            10,     NULL) \
    X(grid_passing,            SHAPE_CROWDED, ORDERING | COOPERATIVE, 2,            800,    NULL) \
    X(watched_lock,            SHAPE_WATCHED, ORDERING | COOPERATIVE, LOCK_KINDS,   100,    NULL) \
    X(message_passing,         SHAPE_LONELY,  ORDERING | COOPERATIVE, SIGNAL_KINDS, 200,    NULL) \
    X(lock_passing,            SHAPE_LONELY,  ORDERING | COOPERATIVE, LOCK_KINDS,   200,    NULL)
/* clang-format on */

#define AS_PROTOTYPE(kernel, ...) void kernel(void *);
#define AS_ROW(kernel, ...) { #kernel, kernel, __VA_ARGS__ },
CASES(AS_PROTOTYPE) /* NOLINT(readability-redundant-declaration): a kernel may have several rows */
const test_case test_cases[] = { CASES(AS_ROW){ "bulk_copy", NULL, SHAPE_FEW, OPTIONAL, 1, 50, NULL } };
const size_t test_case_count = sizeof test_cases / sizeof test_cases[0];

extern test_report report;
test_report report;

static const struct {
    const char *name;
    sw_scope scope;
    bool in_shared;
} teams[] = {
    { "device scope", SW_DEVICE, false },   { "system scope", SW_SYSTEM, false },
    { "cluster scope", SW_CLUSTER, false }, { "cluster scope in shared memory", SW_CLUSTER, true },
    { "block scope", SW_BLOCK, false },     { "block scope in shared memory", SW_BLOCK, true },
};

void test_launch_on_host(const test_case *test, const test_job *job, sw_u32 resident_blocks,
                         test_report *result)
{
    sw_host_config config = { job->grid,         job->block,     job->cluster,
                              TEST_SHARED_BYTES, job->warp_size, resident_blocks };
    sw_host_error error;
    report = (test_report){ 0 };
    if (!sw_host_launch(&config, test->on_host, (void *)job, &error) && result->errors++ == 0)
        snprintf(result->first_error, sizeof result->first_error, "%.399s", error.message);
    result->finished += report.finished - (sw_u32)(sw_impl_volume(job->grid) * sw_impl_volume(job->block));
    result->first_line = result->failures ? result->first_line : report.first_line;
    result->failures += report.failures;
}

bool test_run(const test_case *test, test_job job, test_outcome *outcome, char *why, size_t size)
{
    test_report result = { 0 };
    sw_u32 blocks = (test->flags & CLUSTERED) || job.scope == SW_CLUSTER ? 2 : 1;
    job.rounds = test->rounds;
    job.cluster = test->shape == SHAPE_UNEVEN ? sw_dim3_make(blocks, 1, blocks) : sw_dim3_make(blocks, 1, 1);
    job.cooperative = (test->flags & COOPERATIVE) || ((test->flags & EVERY_SCOPE) && job.scope >= SW_DEVICE);
    *outcome = test_launch(test, &job, &result);
    if (*outcome == TEST_ABSENT && (test->flags & OPTIONAL))
        return true;
    if (*outcome != TEST_RAN)
        snprintf(why, size, "it could not run: %s", result.first_error);
    else if (result.failures)
        snprintf(why, size, "%u checks failed, first at line %u", result.failures, result.first_line);
    else if (test->error ? !strstr(result.first_error, test->error) : result.errors > 0)
        snprintf(why, size, "it stopped with \"%s\"", result.first_error);
    else if (!test->error && result.finished != 0)
        snprintf(why, size, "%u threads did not finish", 0 - result.finished);
    else
        return true;
    return false;
}

static bool run_case(const test_case *test)
{
    size_t team_count = test->flags & EVERY_SCOPE ? sizeof teams / sizeof teams[0] : 1;
    test_outcome outcome = TEST_RAN;
    bool passed = true;
    sw_u64 start = sw_clock_ns();
    for (size_t i = 0; i < team_count * test->variants && passed; i++) {
        size_t team = i / test->variants;
        test_job job = { .scope = teams[team].scope,
                         .in_shared = teams[team].in_shared,
                         .variant = (sw_u32)(i % test->variants) };
        char why[512];
        passed = test_run(test, job, &outcome, why, sizeof why);
        if (!passed)
            printf("FAILED  %s, variant %u, %s: %s\n", test->name, job.variant, teams[team].name, why);
    }
    if (passed && outcome == TEST_ABSENT)
        printf("skipped %s: this target lacks the feature\n", test->name);
    else if (passed)
        printf("passed  %s (%.2f s)\n", test->name, 1e-9 * (double)(sw_clock_ns() - start));
    fflush(stdout);
    return passed;
}

int test_run_all(int count, char **names)
{
    size_t ran = 0, failed = 0;
    for (size_t i = 0; i < test_case_count; i++) {
        bool chosen = count == 0;
        for (int n = 0; n < count; n++)
            chosen = chosen || strcmp(names[n], test_cases[i].name) == 0;
        ran += chosen;
        failed += chosen && !run_case(&test_cases[i]);
    }
    printf("%zu of %zu cases failed\n", failed, ran);
    return failed > 0 || ran == 0;
}
