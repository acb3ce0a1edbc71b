/* Which features of the test language each target can run. */
#include "codegen/target.h"

#include "ir/barriers.h"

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
    bool swaps = instruction->alu == SW_ALU_MOV;
    if (instruction->width != 32 && instruction->width != 64)
        return swaps && instruction->width == 128;
    if (instruction->alu == SW_ALU_INC || instruction->alu == SW_ALU_DEC)
        return instruction->width == 32;
    return swaps || (instruction->alu != SW_ALU_MUL && instruction->alu != SW_ALU_DIV);
}

static unsigned features_of(const sw_instruction *instruction)
{
    sw_op op = instruction->op;
    bool atomic = sw_op_is_atomic(op);
    bool primitive = sw_op_is(op, SW_IS_PRIMITIVE);
    bool async = instruction->proxy == SW_PROXY_ASYNC || sw_op_is(op, SW_IS_BULK);
    bool cluster_scope = instruction->order != SW_ORDER_WEAK && instruction->scope == SW_SCOPE_CLUSTER;
    return (unsigned)(sw_ops[op].barrier == SW_BARRIER_CLUSTER || cluster_scope) << CLUSTERS |
           (unsigned)async << ASYNC_PROXY |
           (unsigned)(!async && instruction->proxy != SW_PROXY_GENERIC) << OTHER_PROXIES |
           (unsigned)(instruction->width == 128 && instruction->address.base != SW_NONE) << WIDE_ACCESSES |
           (unsigned)((atomic && !has_atomic(instruction)) || (primitive && instruction->width != 32))
               << ODD_ATOMICS |
           (unsigned)(sw_op_is_barrier(op) && !sw_op_is(op, SW_WAITS)) << ARRIVALS;
}

static unsigned thread_features(const sw_test *test, int t)
{
    const sw_thread *thread = &test->threads[t];
    unsigned used = 0;
    for (int i = 0; i < thread->code_count; i++)
        used |= features_of(&thread->code[i]);
    for (int u = 0; u < t && !sw_thread_is_host(thread); u++) {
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

static bool only_the_model_has(const sw_test *test, int t, const sw_instruction *at)
{
    bool is_new = at->op > SW_OP_BRANCH || at->alu > SW_ALU_DEC || at->vector || at->type ||
                  at->flags & ~(unsigned)SW_FLAG_UNALIGNED;
    return is_new || (sw_op_is_barrier(at->op) && sw_barrier_count_matters(test, t, at)) ||
           (at->address.base != SW_NONE && at->width != test->locations[at->address.base].width) ||
           (at->source.base != SW_NONE && sw_place_is_shared(test->locations[at->source.base].place) &&
            at->mbarrier.base != SW_NONE);
}

sw_status sw_target_check(const sw_test *test, sw_backend backend, const char *arch, sw_diag *diag)
{
    bool is_new = false;
    for (int i = 0; i < test->location_count; i++)
        is_new |= test->locations[i].length || test->locations[i].object;
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            is_new |= only_the_model_has(test, t, &test->threads[t].code[i]);
    if (is_new)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "the test uses an instruction or operand that only check can handle");
    for (int t = 0; t < test->thread_count; t++) {
        unsigned used = thread_features(test, t);
        for (feature which = 0; which < FEATURE_COUNT; which++)
            if (used >> which & 1)
                SW_TRY(check_feature(which, sw_thread_is_host(&test->threads[t]) ? SW_CPU : backend, arch,
                                     diag));
    }
    return SW_OK;
}
