#include "codegen/lowering.h"

#include "codegen/target.h"

#include <string.h>

static const struct {
    const char *name, *model, *header;
} lowerings[] = {
    [SW_THROUGH_PRIMITIVES] = { "primitives", NULL, NULL },
    [SW_THROUGH_LIBCU] = { "libcu++", "cxx", "\"codegen/kernel/via_libcu.h\"" },
    [SW_THROUGH_HIP] = { "hip", "cxx", "\"codegen/kernel/via_hip.h\"" },
    [SW_THROUGH_LEGACY] = { "legacy", "ptx", "\"codegen/kernel/via_legacy.h\"" },
    [SW_THROUGH_PTX] = { "ptx", "ptx", NULL },
};

const char *sw_lowering_header(sw_lowering via, bool has_semaphores)
{
    return via == SW_THROUGH_LIBCU && has_semaphores ? "\"codegen/kernel/via_libcu_semaphore.h\""
                                                     : lowerings[via].header;
}

bool sw_lowering_has_semaphore(sw_lowering via)
{
    sw_instruction release = sw_instruction_make(SW_OP_SEM_RELEASE);
    return sw_lowering_form(&release, via, SW_IN_KERNEL | SW_AS_BINARY) != NULL;
}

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

static const char *target_lacks(sw_lowering via, sw_backend backend, const char *arch)
{
    if (backend == SW_CPU)
        return "is for GPUs, and this is the cpu back end";
    if ((via == SW_THROUGH_LIBCU || via == SW_THROUGH_PTX) && backend != SW_CUDA)
        return "needs the cuda back end";
    if (via == SW_THROUGH_HIP && (backend != SW_HIP || sw_arch_sm(arch)))
        return "needs the hip back end and an AMD target: NVIDIA's compilers lack HIP's scoped builtins";
    return NULL;
}

static bool is_local_atomic(const sw_test *test, const sw_instruction *at)
{
    return at->order != SW_ORDER_WEAK && at->address.base != SW_NONE &&
           test->locations[sw_location_root(test, at->address.base)].place == SW_PLACE_LOCAL;
}

static const char *library_lacks(const sw_instruction *at, sw_lowering via)
{
    const unsigned addressing = SW_FLAG_GENERIC | SW_FLAG_MMIO | SW_FLAG_NON_COHERENT;
    if (at->proxy == SW_PROXY_ASYNC || sw_op_is(at->op, SW_IS_BULK))
        return "has no async proxy";
    if (at->proxy != SW_PROXY_GENERIC)
        return "has no proxies";
    if (sw_op_is(at->op,
                 SW_IS_MBARRIER | SW_IS_ASYNC | SW_IS_RESTRICTED_FENCE | SW_COMMITS | SW_AWAITS_GROUPS))
        return "has no mbarriers or asynchronous copies";
    if (sw_op_is(at->op, SW_IS_ACCESS) && (at->vector || at->flags & addressing))
        return "has no vectors, .mmio, .nc or generic addresses";
    if (at->type == SW_TYPE_F16 || at->type == SW_TYPE_BF16)
        return "has no atomics on 16-bit floats";
    if (at->op == SW_OP_CAS && at->width == 16 && via == SW_THROUGH_LEGACY)
        return "has no 16-bit compare-and-swap at every scope";
    return at->width == 128 && (via != SW_THROUGH_LIBCU || at->is_volatile) ? "has no 128-bit accesses"
                                                                            : NULL;
}

static const char *instruction_lacks(const sw_test *test, const sw_instruction *at, sw_lowering via, bool amd)
{
    bool updates = sw_op_takes(at->op, SW_TAKES_ALU);
    bool plain = at->order == SW_ORDER_WEAK || at->is_volatile;
    if (is_local_atomic(test, at) && via != SW_THROUGH_LIBCU && (!plain || via == SW_THROUGH_PTX))
        return "has no atomics on local memory";
    if (via == SW_THROUGH_PTX)
        return NULL;
    if (library_lacks(at, via))
        return library_lacks(at, via);
    if (!sw_op_is(at->op, SW_IS_MEMORY_FENCE) && at->address.base == SW_NONE)
        return NULL;
    if (!plain && at->scope == SW_SCOPE_CLUSTER)
        return "has no cluster scope";
    if (updates && at->alu != SW_ALU_SUB && !sw_lowering_update(via, at->alu))
        return "has no wrapping increment or decrement";
    bool is_function = sw_op_is_atomic(at->op) || sw_op_is(at->op, SW_IS_PRIMITIVE);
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
            if (at->address.base == SW_NONE || at->op == SW_OP_SEM_ACQUIRE ||
                sw_layout_cell(layout, test, at->address.base, t) != cell)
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
        for (int i = 0; !lack && !sw_thread_is_host(&test->threads[t]) && i < test->threads[t].code_count;
             i++)
            lack = instruction_lacks(test, &test->threads[t].code[i], via, !sw_arch_sm(arch));
    for (uint32_t c = 0; !lack && c < layout->cell_count; c++)
        if (layout->cells[c].count_kind == SW_COUNT_HANDOFF)
            lack = "has no counting semaphore that the host and a device may update at once";
    return lack;
}

static sw_status note_releases(const sw_test *test, const char *arch, sw_layout *layout, sw_diag *diag)
{
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        for (int i = 0; !sw_thread_is_host(thread) && i < thread->code_count; i++) {
            const sw_instruction *at = &thread->code[i];
            bool is_libcu = layout->via == SW_THROUGH_LIBCU && at->order != SW_ORDER_WEAK && !at->is_volatile;
            if (layout->via == SW_THROUGH_PTX)
                SW_TRY(sw_target_check_ptx(test, t, at, arch, &layout->least_release, diag));
            layout->local_libcu_atomics |= is_libcu && is_local_atomic(test, at);
            if (is_libcu && at->width == 128)
                layout->least_libcu_release = SW_LIBCU_WIDE;
        }
    }
    if (layout->local_libcu_atomics && !layout->least_libcu_release)
        layout->least_libcu_release = SW_LIBCU_LOCAL;
    return SW_OK;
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
        if (sw_lowering_has_semaphore(via) && is_binary(test, layout, (int)c))
            layout->cells[c].count_kind = SW_COUNT_BINARY;
    return note_releases(test, arch, layout, diag);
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
            if (sw_address_overlap(test, other->address, load->address) && sw_op_is(other->op, SW_WRITES))
                return false;
            if (t == thread && i > at && sw_branch_goes_back(&test->threads[t], i))
                return false;
        }
    }
    return true;
}
