#include "codegen/lowering.h"

#include "codegen/barrier.h"

#include <string.h>

#define LIBCU_REF "cuda::atomic_ref<$t, $s>(*$p)"
#define LIBCU_SEMAPHORE "(cuda::binary_semaphore<$s> *)$l"
#define LIBCU_FENCE "cuda::atomic_thread_fence($o, $s)"

static const sw_dialect libcu = {
    .header = "\"codegen/kernel/via_libcu.h\"",
    .semaphore_header = "\"codegen/kernel/via_libcu_semaphore.h\"",
    .orders = { NULL, "cuda::memory_order_relaxed", "cuda::memory_order_acquire",
                "cuda::memory_order_release", "cuda::memory_order_acq_rel", "cuda::memory_order_seq_cst" },
    .scopes = { "cuda::thread_scope_block", NULL, "cuda::thread_scope_device", "cuda::thread_scope_system" },
    .updates = { [SW_ALU_MOV] = "exchange",
                 [SW_ALU_ADD] = "fetch_add",
                 [SW_ALU_SUB] = "fetch_sub",
                 [SW_ALU_AND] = "fetch_and",
                 [SW_ALU_OR] = "fetch_or",
                 [SW_ALU_XOR] = "fetch_xor",
                 [SW_ALU_MIN] = "fetch_min",
                 [SW_ALU_MAX] = "fetch_max" },
    .load = LIBCU_REF ".load($o)",
    .store = LIBCU_REF ".store($a, $o)",
    .update = LIBCU_REF ".$u($a, $o)",
    .compare_exchange = "sw_libcu_compare_exchange<$t, $s>($l, $a, $b, $o)",
    .fences = { LIBCU_FENCE, NULL, LIBCU_FENCE, LIBCU_FENCE },
    .try_acquire = "sw_libcu_try_acquire<$s>(" LIBCU_SEMAPHORE ")",
    .release = "(" LIBCU_SEMAPHORE ")->release()",
};

static const sw_dialect hip = {
    .header = "\"codegen/kernel/via_hip.h\"",
    .orders = { NULL, "__ATOMIC_RELAXED", "__ATOMIC_ACQUIRE", "__ATOMIC_RELEASE", "__ATOMIC_ACQ_REL",
                "__ATOMIC_SEQ_CST" },
    .scopes = { "__HIP_MEMORY_SCOPE_WORKGROUP", NULL, "__HIP_MEMORY_SCOPE_AGENT",
                "__HIP_MEMORY_SCOPE_SYSTEM" },
    .updates = { [SW_ALU_MOV] = "exchange",
                 [SW_ALU_ADD] = "fetch_add",
                 [SW_ALU_AND] = "fetch_and",
                 [SW_ALU_OR] = "fetch_or",
                 [SW_ALU_XOR] = "fetch_xor",
                 [SW_ALU_MIN] = "fetch_min",
                 [SW_ALU_MAX] = "fetch_max" },
    .load = "__hip_atomic_load($p, $o, $s)",
    .store = "__hip_atomic_store($p, $a, $o, $s)",
    .update = "__hip_atomic_$u($p, $a, $o, $s)",
    .compare_exchange = "SW_HIP_COMPARE_EXCHANGE($t, $l, $a, $b, $o, $s)",
    .fences = { "__builtin_amdgcn_fence($o, \"workgroup\")", NULL, "__builtin_amdgcn_fence($o, \"agent\")",
                "__builtin_amdgcn_fence($o, \"\")" },
};

static const sw_dialect legacy = {
    .header = "\"codegen/kernel/via_legacy.h\"",
    .scopes = { "_block", NULL, "", "_system" },
    .updates = { [SW_ALU_MOV] = "Exch",
                 [SW_ALU_ADD] = "Add",
                 [SW_ALU_AND] = "And",
                 [SW_ALU_OR] = "Or",
                 [SW_ALU_XOR] = "Xor",
                 [SW_ALU_MIN] = "Min",
                 [SW_ALU_MAX] = "Max",
                 [SW_ALU_INC] = "Inc",
                 [SW_ALU_DEC] = "Dec" },
    .load = "*(volatile $t *)$l",
    .store = "*(volatile $t *)$l = $a",
    .update = "atomic$u$s($p, ($t)$a)",
    .compare_exchange = "atomicCAS$s($l, ($t)$a, ($t)$b)",
    .fences = { "__threadfence_block()", NULL, "__threadfence()", "__threadfence_system()" },
    .fences_order = true,
};

static const struct {
    const char *name, *model;
    const sw_dialect *dialect;
} lowerings[] = {
    [SW_THROUGH_PRIMITIVES] = { "primitives", NULL, NULL },
    [SW_THROUGH_LIBCU] = { "libcu++", "cxx", &libcu },
    [SW_THROUGH_HIP] = { "hip", "cxx", &hip },
    [SW_THROUGH_LEGACY] = { "legacy", "ptx", &legacy },
};

const char *sw_lowering_name(sw_lowering via)
{
    return lowerings[via].name;
}

sw_lowering sw_lowering_named(const char *name)
{
    for (size_t i = 0; i < SW_COUNT(lowerings); i++)
        if (strcmp(name, lowerings[i].name) == 0)
            return (sw_lowering)i;
    return SW_THROUGH_PRIMITIVES;
}

const char *sw_lowering_model(sw_lowering via, sw_backend backend)
{
    if (lowerings[via].model)
        return lowerings[via].model;
    return backend == SW_HIP ? "cxx" : "ptx";
}

const sw_dialect *sw_lowering_dialect(sw_lowering via)
{
    return lowerings[via].dialect;
}

static const char *target_lacks(sw_lowering via, sw_backend backend, const char *arch)
{
    if (backend == SW_CPU)
        return "is for GPUs, and this is the cpu back end";
    if (via == SW_THROUGH_LIBCU && backend != SW_CUDA)
        return "needs the cuda back end";
    if (via == SW_THROUGH_HIP && (backend != SW_HIP || sw_arch_sm(arch)))
        return "needs the hip back end and an AMD target: NVIDIA's compilers lack HIP's scoped builtins";
    return NULL;
}

static const char *instruction_lacks(const sw_test *test, const sw_instruction *at, sw_lowering via, bool amd)
{
    bool updates = at->op == SW_OP_ATOM || at->op == SW_OP_RED;
    bool plain = at->order == SW_ORDER_WEAK || at->is_volatile;
    if (at->op == SW_OP_PROXY_FENCE || (at->op >= SW_OP_BULK_COPY && at->op <= SW_OP_MBARRIER_WAIT))
        return "has no async proxy";
    if (at->op != SW_OP_FENCE && at->location == SW_NONE)
        return NULL;
    if (at->width == 128)
        return "has no 128-bit accesses";
    if (!plain && at->scope == SW_SCOPE_CLUSTER)
        return "has no cluster scope";
    if (!plain && at->location != SW_NONE && test->locations[at->location].place == SW_PLACE_LOCAL)
        return "has no atomics on local memory";
    if (updates && at->alu != SW_ALU_SUB && !lowerings[via].dialect->updates[at->alu])
        return "has no wrapping increment or decrement";
    bool is_function = updates || at->op == SW_OP_CAS || sw_op_is_primitive(at->op);
    if (via == SW_THROUGH_LEGACY && amd && is_function && at->scope == SW_SCOPE_CTA)
        return "has no _block atomic functions on AMD";
    if (via == SW_THROUGH_LEGACY && amd && updates && at->alu >= SW_ALU_INC && at->scope == SW_SCOPE_SYS)
        return "has no atomicInc_system or atomicDec_system on AMD";
    return NULL;
}

/* Whether only semaphore operations use the cell, and its count never passes 1. */
static bool is_binary(const sw_test *test, const sw_layout *layout, int cell)
{
    sw_value most = layout->cells[cell].initial;
    for (int t = 0; t < test->thread_count && most >= 0; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *at = &test->threads[t].code[i];
            if (at->location == SW_NONE || at->op == SW_OP_SEM_ACQUIRE ||
                sw_layout_cell(layout, test, at->location, t) != cell)
                continue;
            if (at->op != SW_OP_SEM_RELEASE || sw_is_jumped_over(&test->threads[t], i) || ++most > 1)
                return false;
        }
    }
    return most == 0 || most == 1;
}

static const char *test_lacks(const sw_test *test, const sw_layout *layout, sw_lowering via, const char *arch)
{
    const char *lack = target_lacks(via, layout->backend, arch);
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; !lack && !test->threads[t].is_host && i < test->threads[t].code_count; i++)
            lack = instruction_lacks(test, &test->threads[t].code[i], via, !sw_arch_sm(arch));
    for (uint32_t c = 0; !lack && c < layout->cell_count; c++)
        if (layout->cells[c].count_kind == SW_COUNT_HANDOFF)
            lack = "has no counting semaphore that the host and a device may update at once";
    return lack;
}

sw_status sw_lowering_apply(const sw_test *test, sw_lowering via, const char *arch, sw_layout *layout,
                            sw_diag *diag)
{
    if (via == SW_THROUGH_PRIMITIVES)
        return SW_OK;
    const char *lack = test_lacks(test, layout, via, arch);
    if (lack)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "--via %s %s", lowerings[via].name, lack);
    layout->via = via;
    for (uint32_t c = 0; c < layout->cell_count; c++) /* also where only one side is weakened */
        if (lowerings[via].dialect->try_acquire && is_binary(test, layout, (int)c))
            layout->cells[c].count_kind = SW_COUNT_BINARY;
    return SW_OK;
}

/* volatile is system scope, and goes past the cache that a block-scope load may hit, so it would hide the
 * very fault that an under-scoped test is there to show. A load that is morally strong with no write (PTX
 * ISA 8.7) is no more than a weak one. In a loop it stays volatile, or the compiler would hoist it. */
bool sw_lowering_is_plain(const sw_test *test, sw_lowering via, int thread, int at)
{
    const sw_instruction *load = &test->threads[thread].code[at];
    if (via != SW_THROUGH_LEGACY || load->op != SW_OP_LOAD || load->order == SW_ORDER_WEAK ||
        load->scope != SW_SCOPE_CTA)
        return false;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; sw_scope_includes(test, SW_SCOPE_CTA, thread, t) && i < test->threads[t].code_count;
             i++) {
            const sw_instruction *other = &test->threads[t].code[i];
            if (other->location == load->location && other->op != SW_OP_LOAD)
                return false;
            if (t == thread && i > at && other->op == SW_OP_BRANCH &&
                sw_branch_goes_back(&test->threads[t], i))
                return false;
        }
    }
    return true;
}
