/* Which features of the test language each target can run. */
#include "codegen/target.h"

#include <string.h>

typedef enum {
    DEVICE_THREADS,
    CLUSTERS,
    ASYNC_PROXY,
    OTHER_PROXIES,
    WIDE_ACCESSES,
    ODD_ATOMICS,
    ARRIVALS,
    SPLIT_WARPS,
    FEATURE_COUNT,
} feature;

enum { NEVER = 0xffff };

static const struct {
    const char *name;
    unsigned sm; /* the first NVIDIA architecture that has it */
    bool cpu, amd;
} features[FEATURE_COUNT] = {
    [DEVICE_THREADS] = { "the PTX memory model", 70, true, true },
    [CLUSTERS] = { "clusters", 90, true, false },
    [ASYNC_PROXY] = { "the async proxy", 90, false, false },
    [OTHER_PROXIES] = { "the alias, constant, surface or texture proxy", NEVER, false, false },
    [WIDE_ACCESSES] = { "128-bit accesses", 90, false, false },
    [ODD_ATOMICS] = { "an atomic operation that PTX has no instruction for at that width", NEVER, false,
                      false },
    [ARRIVALS] = { "arrival at a barrier without waiting", 70, true, false },
    [SPLIT_WARPS] = { "lanes of one warp that make progress on their own", 70, true, false },
};

static bool has_atomic(const sw_instruction *instruction)
{
    bool swaps = instruction->op == SW_OP_CAS || instruction->alu == SW_ALU_MOV;
    if (instruction->width != 32 && instruction->width != 64)
        return swaps && instruction->width == 128;
    if (instruction->alu == SW_ALU_INC || instruction->alu == SW_ALU_DEC)
        return instruction->width == 32;
    return swaps || (instruction->alu != SW_ALU_MUL && instruction->alu != SW_ALU_DIV);
}

static unsigned features_of(const sw_instruction *instruction)
{
    sw_op op = instruction->op;
    bool atomic = op == SW_OP_ATOM || op == SW_OP_CAS || op == SW_OP_RED;
    bool primitive = sw_op_is_primitive(op);
    bool async = instruction->proxy == SW_PROXY_ASYNC || (op >= SW_OP_BULK_COPY && op <= SW_OP_MBARRIER_WAIT);
    bool cluster_scope = instruction->order != SW_ORDER_WEAK && instruction->scope == SW_SCOPE_CLUSTER;
    return (unsigned)(op == SW_OP_BAR_CLUSTER || cluster_scope) << CLUSTERS | (unsigned)async << ASYNC_PROXY |
           (unsigned)(!async && instruction->proxy != SW_PROXY_GENERIC) << OTHER_PROXIES |
           (unsigned)(instruction->width == 128 && instruction->location != SW_NONE) << WIDE_ACCESSES |
           (unsigned)((atomic && !has_atomic(instruction)) || (primitive && instruction->width != 32))
               << ODD_ATOMICS |
           (unsigned)(op == SW_OP_BAR_ARRIVE) << ARRIVALS;
}

static unsigned thread_features(const sw_test *test, int t)
{
    const sw_thread *thread = &test->threads[t];
    unsigned used = 0;
    for (int i = 0; i < thread->code_count; i++)
        used |= features_of(&thread->code[i]);
    for (int u = 0; u < t && !thread->is_host; u++) {
        const sw_thread *other = &test->threads[u];
        used |= (unsigned)(other->cluster == thread->cluster && other->cta != thread->cta) << CLUSTERS;
        used |= (unsigned)(other->warp == thread->warp) << SPLIT_WARPS;
    }
    return used | 1U << DEVICE_THREADS;
}

static sw_status check_feature(feature which, sw_backend backend, const char *arch, sw_diag *diag)
{
    const char *name = features[which].name;
    unsigned sm = sw_arch_sm(arch);
    if (features[which].sm == NEVER)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the test uses %s, which only check can handle", name);
    if (backend == SW_CPU && !features[which].cpu)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the test uses %s, which host threads lack", name);
    if (backend == SW_HIP && !features[which].amd)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the test uses %s, which HIP lacks", name);
    if (backend != SW_CPU && sm && sm < features[which].sm)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the test uses %s, and so needs sm_%u or later; this is %s",
                       name, features[which].sm, arch);
    return SW_OK;
}

sw_status sw_target_check(const sw_test *test, sw_backend backend, const char *arch, sw_diag *diag)
{
    for (int t = 0; t < test->thread_count; t++) {
        unsigned used = thread_features(test, t);
        for (feature which = 0; which < FEATURE_COUNT; which++)
            if (used >> which & 1)
                SW_TRY(check_feature(which, test->threads[t].is_host ? SW_CPU : backend, arch, diag));
    }
    return SW_OK;
}

/* HIP has one barrier a block, which all its waves must pass. The skeleton does that for a cluster's barrier,
 * and where there are no clusters a block is one. */
static sw_status widen_barriers(const sw_test *test, sw_layout *layout, sw_diag *diag)
{
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        uint32_t passes = 0;
        for (int i = 0; i < thread->code_count; i++)
            passes += thread->code[i].op == SW_OP_BAR_SYNC;
        if (thread->is_host)
            continue;
        if (layout->barrier_ids > 1 || !passes ||
            (layout->cluster_barriers && layout->cluster_barriers != passes))
            return sw_fail(
                diag, SW_ERR_UNSUPPORTED,
                "HIP has one barrier a block, so all device threads must pass one barrier equally often");
        layout->cluster_barriers = passes;
    }
    layout->barrier_ids = 0;
    return SW_OK;
}

static bool waits(const sw_thread *thread)
{
    for (int i = 0; i < thread->code_count; i++) {
        sw_op op = thread->code[i].op;
        if (op == SW_OP_SEM_ACQUIRE || op == SW_OP_LOCK ||
            (op == SW_OP_BRANCH && sw_branch_goes_back(thread, i)))
            return true;
    }
    return false;
}

/* A lane that has finished a wait stands still until its whole wave has. If two waves can each hold what
 * lanes of the other wait for, they would stop each other, so such a test gets one instance a wave. */
sw_status sw_target_fit_hip(const sw_test *test, const char *arch, sw_layout *layout, sw_diag *diag)
{
    int waiters = 0;
    for (int t = 0; t < test->thread_count; t++)
        waiters += waits(&test->threads[t]);
    if (waiters > 1 && !sw_arch_sm(arch))
        layout->members = strncmp(arch, "gfx9", 4) == 0 ? 64 : 32;
    return layout->barrier_ids ? widen_barriers(test, layout, diag) : SW_OK;
}
