/* Which features of the test language each target can run. */
#include "codegen/target.h"

#include "codegen/layout.h"
#include "codegen/ptx_form.h"
#include "syntax/print.h"

typedef enum {
    DEVICE_THREADS,
    CLUSTERS,
    TENSOR_MAPS,
    ASYNC_PROXY,
    MBARRIERS,
    SMALL_COPIES,
    ALIASES,
    OTHER_PROXIES,
    ODD_PROXY_ACCESSES,
    ODD_PROXY_FENCES,
    WIDE_ACCESSES,
    ODD_ATOMICS,
    ODD_FORMS,
    HALVES,
    PTX_ADDRESSING,
    ARRIVALS,
    SPLIT_WARPS,
    FEATURE_COUNT,
} feature;

enum { NEVER = 0xffff };

/* clang-format off */
static const struct {
    const char *name;
    unsigned sm; /* the first NVIDIA architecture that has it */
    bool cpu, amd;
} features[FEATURE_COUNT] = {
    [DEVICE_THREADS] =    { "the PTX memory model", 70, true, true },
    [CLUSTERS] =          { "clusters", 90, true, false },
    [TENSOR_MAPS] =       { "tensor maps", 90, false, false },
    [ASYNC_PROXY] =       { "the async proxy", 90, true, false },
    [MBARRIERS] =         { "mbarriers", 80, true, false },
    [SMALL_COPIES] =      { "cp.async", 80, true, false },
    [ALIASES] =           { "two addresses of one location", 70, true, false },
    [OTHER_PROXIES] =     { "the constant, surface or texture proxy", 70, false, false },
    [ODD_PROXY_ACCESSES] = { "a constant, surface or texture access that is not a plain one of 32 bits",
                            NEVER, false, false },
    [ODD_PROXY_FENCES] =  { "a constant, surface or texture fence, for which PTX has only the kernel boundary",
                            NEVER, false, false },
    [WIDE_ACCESSES] =     { "128-bit accesses", 90, false, false },
    [ODD_ATOMICS] =       { "an atomic operation that PTX has no instruction for at that width", NEVER, false, false },
    [ODD_FORMS] =         { "a type, order or scope that PTX has no instruction for", NEVER, false, false },
    [HALVES] =            { "atomics on 16-bit floats", 70, true, false },
    [PTX_ADDRESSING] =    { ".mmio, .nc or a generic address", 70, true, false },
    [ARRIVALS] =          { "arrival at a barrier without waiting", 70, true, false },
    [SPLIT_WARPS] =       { "lanes of one warp that make progress on their own", 70, true, false },
};
/* clang-format on */

static unsigned set_if(bool used, feature which)
{
    return (unsigned)used << which;
}

/* These instructions take no order or scope, and PTX ISA, "sured", has few operations. */
static bool is_plain_word(const sw_instruction *at)
{
    bool reduces =
        at->op == SW_OP_RED && at->order == SW_ORDER_RELAXED && at->alu != SW_ALU_XOR && at->alu < SW_ALU_INC;
    return (at->order == SW_ORDER_WEAK || reduces) && at->width == 32 && !at->vector && !at->type &&
           !at->flags;
}

static unsigned proxy_features(const sw_test *test, const sw_instruction *at)
{
    bool is_fence = sw_op_is(at->op, SW_IS_PROXY_FENCE), aliases = at->proxy == SW_PROXY_ALIAS;
    bool is_other = sw_op_is(at->op, SW_IS_ACCESS) && at->proxy != SW_PROXY_GENERIC;
    const int bases[] = { at->address.base, at->source.base };
    for (size_t i = 0; i < SW_COUNT(bases); i++)
        aliases |= bases[i] != SW_NONE && sw_location_mapping(test, bases[i]);
    return set_if(at->proxy == SW_PROXY_ASYNC || sw_op_is(at->op, SW_IS_BULK), ASYNC_PROXY) |
           set_if(sw_op_is(at->op, SW_USES_TENSORMAP), TENSOR_MAPS) | set_if(aliases, ALIASES) |
           set_if(is_other, OTHER_PROXIES) | set_if(is_other && !is_plain_word(at), ODD_PROXY_ACCESSES) |
           set_if(is_fence && at->proxy != SW_PROXY_ASYNC && at->proxy != SW_PROXY_ALIAS, ODD_PROXY_FENCES);
}

static unsigned features_of(const sw_test *test, const sw_instruction *at)
{
    sw_op op = at->op;
    bool cluster_scope = at->order != SW_ORDER_WEAK && at->scope == SW_SCOPE_CLUSTER;
    bool is_bulk = sw_op_is(op, SW_IS_BULK), is_access = sw_op_is(op, SW_IS_ACCESS);
    return proxy_features(test, at) |
           set_if(sw_ops[op].barrier == SW_BARRIER_CLUSTER || cluster_scope, CLUSTERS) |
           set_if(sw_op_is(op, SW_IS_MBARRIER) || (!is_bulk && at->mbarrier.base != SW_NONE), MBARRIERS) |
           set_if(!is_bulk && (op == SW_OP_ASYNC_COPY || sw_op_is(op, SW_COMMITS | SW_AWAITS_GROUPS)),
                  SMALL_COPIES) |
           set_if(is_access && at->width == 128, WIDE_ACCESSES) |
           set_if(!sw_ptx_has(at), is_access || sw_op_is(op, SW_IS_PRIMITIVE) ? ODD_ATOMICS : ODD_FORMS) |
           set_if(at->type == SW_TYPE_F16 || at->type == SW_TYPE_BF16, HALVES) |
           set_if(at->flags & (SW_FLAG_GENERIC | SW_FLAG_MMIO | SW_FLAG_NON_COHERENT), PTX_ADDRESSING) |
           set_if(sw_op_is_barrier(op) && !sw_op_is(op, SW_WAITS), ARRIVALS);
}

static unsigned thread_features(const sw_test *test, int t)
{
    const sw_thread *thread = &test->threads[t];
    unsigned used = 0;
    for (int i = 0; i < thread->code_count; i++)
        used |= features_of(test, &thread->code[i]);
    for (int u = 0; u < t && !sw_thread_is_host(thread); u++) {
        const sw_thread *other = &test->threads[u];
        used |= set_if(other->cluster == thread->cluster && other->cta != thread->cta, CLUSTERS);
        used |= set_if(other->warp == thread->warp, SPLIT_WARPS);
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

sw_status sw_target_check_ptx(const sw_test *test, int t, const sw_instruction *at, const char *arch,
                              unsigned *release, sw_diag *diag)
{
    sw_ptx_version since = sw_ptx_since(at);
    *release = since.release > *release ? since.release : *release;
    if (sw_arch_sm(arch) >= since.sm)
        return SW_OK;
    sw_text text = { 0 };
    sw_instruction_print(test, t, at, &text);
    sw_diag_set(diag, "`%.200s` needs sm_%u or later; this is %s", sw_text_string(&text), since.sm, arch);
    sw_text_close(&text);
    return SW_ERR_UNSUPPORTED;
}

sw_status sw_target_check(const sw_test *test, sw_backend backend, const char *arch, unsigned *release,
                          sw_diag *diag)
{
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        sw_backend own = sw_thread_is_host(thread) ? SW_CPU : backend;
        unsigned used = thread_features(test, t);
        for (feature which = 0; which < FEATURE_COUNT; which++)
            if (used >> which & 1)
                SW_TRY(check_feature(which, own, arch, diag));
        for (int i = 0; own == SW_CUDA && i < thread->code_count; i++)
            if (!sw_op_is(thread->code[i].op, SW_IS_MEMORY_FENCE)) /* primitives/ has a stand-in for each */
                SW_TRY(sw_target_check_ptx(test, t, &thread->code[i], arch, release, diag));
    }
    return SW_OK;
}
