/* An edit in the words of whatever the line is written with. */
#include "vet/fixes/edit.h"

#include "vet/findings/update.h"

#include <string.h>

typedef enum { IN_PTX, IN_PLAIN_CUDA, IN_INLINE_PTX, IN_INTRINSICS, IN_LIBCU, IN_PRIMITIVES } line_idiom;

static line_idiom idiom_of(const sw_vet_launch *launch, uint32_t step, uint32_t caller)
{
    const sw_vet_source *source = launch->source;
    const sw_decoded_step *at = sw_step_at(launch, step);
    sw_origin origin = sw_origin_at(launch, step, caller);
    const char *path = source->files[origin.inner.file].path, *dot = strrchr(path, '.');
    if (origin.inner.file == source->module.file_count || (dot && strcmp(dot, ".py") == 0))
        return IN_PTX;
    if (origin.library)
        return strstr(origin.library, "/scopewise/") ? IN_PRIMITIVES
               : strstr(origin.library, "/cuda/std/") || strstr(origin.library, "/cuda/__atomic") ? IN_LIBCU
               : strstr(origin.library, "/__ptx/") ? IN_INLINE_PTX
                                                   : IN_INTRINSICS;
    int length;
    const char *line = sw_source_line(source, origin.inner, &length);
    /* A macro may hide the asm, but plain CUDA has no way to name an order. */
    bool names_order = sw_step_is(at, SW_IS_ACCESS) && at->order != SW_ORDER_WEAK &&
                       strstr(at->source->mnemonic, sw_test_order_name(at->order)) &&
                       !memmem(line, (size_t)length, "__nv_atomic", strlen("__nv_atomic"));
    return names_order || memmem(line, (size_t)length, "asm", 3) ||
                   (!sw_step_is(at, SW_IS_ACCESS) && at->op != SW_OP_FENCE)
               ? IN_INLINE_PTX
               : IN_PLAIN_CUDA;
}

bool sw_idiom_has_orders(const sw_vet_launch *launch, uint32_t step, uint32_t caller)
{
    line_idiom idiom = idiom_of(launch, step, caller);
    return (idiom != IN_PLAIN_CUDA && idiom != IN_INTRINSICS) ||
           !sw_step_is(sw_step_at(launch, step), SW_IS_ACCESS);
}

static const char *addition_in(line_idiom idiom, const sw_line_edit *edit)
{
    static const char *const fences[] = { "__threadfence_block()", "__threadfence_cluster()",
                                          "__threadfence()", "__threadfence_system()" };
    static const char *const others[] = {
        [SW_ADD_PROXY_FENCE] = "cuda::ptx::fence_proxy_async()",
        [SW_ADD_WARP_BARRIER] = "__syncwarp()",
        [SW_ADD_BLOCK_BARRIER] = "__syncthreads()",
        [SW_ADD_CLUSTER_BARRIER] = "cooperative_groups::this_cluster().sync()",
        [SW_ADD_GRID_BARRIER] = "cooperative_groups::this_grid().sync()",
        [SW_ADD_COPY_WAIT] = "__pipeline_commit(); __pipeline_wait_prior(0)",
        [SW_ADD_BULK_WAIT] = ("cuda::ptx::cp_async_bulk_commit_group(); "
                              "cuda::ptx::cp_async_bulk_wait_group(cuda::ptx::n32_t<0>{})"),
        [SW_ADD_MATRIX_WAIT] = NULL,
    };
    const char *text = idiom == IN_PTX                  ? NULL
                       : edit->addition == SW_ADD_FENCE ? fences[edit->scope]
                                                        : others[edit->addition];
    return text ? text : sw_addition_ptx(edit);
}

static void describe_order(line_idiom idiom, const sw_line_edit *edit, const sw_decoded_step *step,
                           sw_text *out)
{
    static const char *const orders[] = { "",           "SW_RELAXED", "SW_ACQUIRE",
                                          "SW_RELEASE", "SW_ACQ_REL", "SW_SEQ_CST" };
    static const char *const scopes[] = { "SW_BLOCK", "SW_CLUSTER", "SW_DEVICE", "SW_SYSTEM" };
    const char *scope = sw_scope_noun(
        edit->scope == SW_SCOPE_CLUSTER ? SW_SCOPE_GPU : edit->scope); /* libcu++ has no cluster scope */
    bool has_order = edit->order != step->order, has_scope = edit->scope != step->scope;
    const char *and = has_order && has_scope ? " and " : "";
    if (idiom == IN_PRIMITIVES) {
        sw_text_format(out, "use %s%s%s here", has_order ? orders[edit->order] : "", and,
                       has_scope ? scopes[edit->scope] : "");
    } else if (idiom == IN_LIBCU) {
        sw_text_format(out, "use %s%s%s%s%s here", has_order ? "cuda::memory_order_" : "",
                       has_order ? sw_test_order_name(edit->order) : "", and,
                       has_scope ? "cuda::thread_scope_" : "", has_scope ? scope : "");
    } else if (step->op == SW_OP_FENCE) {
        sw_text_format(out, "make this fence `%s`", addition_in(idiom, edit));
    } else if (has_order) {
        sw_text_format(
            out,
            "make this a `%s` of a `cuda::atomic_ref` with cuda::thread_scope_%s and cuda::memory_order_%s",
            step->op == SW_OP_LOAD ? "load" : "store", scope, sw_test_order_name(edit->order));
    } else {
        sw_text_put(out, "use the atomic without `_block` here");
    }
}

/* A line after the head of a loop would become its body. */
static const char *place_of(const sw_vet_launch *launch, const sw_line_edit *edit)
{
    if (edit->kind != SW_CHANGE_ADD_AFTER)
        return edit->kind == SW_CHANGE_ADD_AT_END ? "after this, before the kernel returns" : "before this";
    return sw_statement_loops(launch->source, edit->line)
               ? "after this loop, or inside it if it does more than wait"
               : "after this";
}

void sw_edit_describe(const sw_vet_launch *launch, const sw_line_edit *edit, sw_text *out)
{
    const sw_decoded_step *step = sw_step_at(launch, edit->step);
    line_idiom idiom = idiom_of(launch, edit->step, edit->caller);
    bool is_in_ptx = idiom == IN_PTX || idiom == IN_INLINE_PTX;
    sw_plain_update update;
    if (edit->kind >= SW_CHANGE_ADD_BEFORE && edit->addition == SW_ADD_GRID_BARRIER) {
        sw_text_format(
            out, "add %s%s%s before this, and make the launch cooperative; or start another kernel here",
            idiom == IN_PTX ? "" : "`", idiom == IN_PTX ? "a barrier of the grid" : addition_in(idiom, edit),
            idiom == IN_PTX ? "" : "`");
    } else if (edit->kind >= SW_CHANGE_ADD_BEFORE) {
        sw_text_format(out, "add `%s` %s", addition_in(idiom, edit), place_of(launch, edit));
    } else if (edit->kind == SW_CHANGE_TO_ATOMIC && sw_update_find(launch->setup.code, step, &update)) {
        sw_text_format(out, "make this update with `%s%s`",
                       idiom != IN_PTX  ? ""
                       : update.operand ? "atom."
                                        : "red.",
                       idiom == IN_PTX ? update.spelling : update.atomic);
        sw_text_put(out, update.is_guarded ? ", and drop the test before it" : "");
    } else if (edit->kind == SW_CHANGE_COUNT) {
        sw_text_format(out, "make the count %u, here and at each barrier whose count is %u", edit->number,
                       (unsigned)step->source->operands[1].value);
    } else if (edit->kind == SW_CHANGE_WAIT && !is_in_ptx) {
        sw_text_format(out, "wait until at most %u group%s pending", edit->number,
                       edit->number == 1 ? " is" : "s are");
    } else if (edit->kind == SW_CHANGE_COHERENT && !is_in_ptx) {
        sw_text_put(out, "use an ordinary load here: no `__ldg`, and no `const __restrict__` pointer");
    } else if (is_in_ptx ||
               (edit->kind <= SW_CHANGE_SCOPE && !sw_step_is(step, SW_IS_ACCESS | SW_IS_MEMORY_FENCE))) {
        sw_text_put(out, "use `");
        sw_edit_mnemonic(edit, step, out);
        if (edit->kind == SW_CHANGE_WAIT)
            sw_text_format(out, " %u", edit->number);
        sw_text_put(out, "` here");
    } else {
        describe_order(idiom, edit, step, out);
    }
}
