/* Chooses the form of each instruction: one that only advice has; else the library's, from the lowering
 * table; else that of primitives/; else inline PTX. */

#include "advice/code.h"

#include "advice/code_operands.h"
#include "advice/levels.h"
#include "codegen/operand.h"
#include "codegen/ptx_form.h"
#include "ir/streams.h"
#include "syntax/print.h"

#include <string.h>

/* clang-format off */
static const struct {
    sw_op op;
    unsigned flag;
    const char *cuda, *hip;
} driver_calls[] = {
    { SW_OP_LAUNCH, SW_FLAG_COOPERATIVE, "cudaLaunchCooperativeKernel((void *)$G, grid, block, NULL, 0, $Q)",
                                         "hipLaunchCooperativeKernel((void *)$G, grid, block, NULL, 0, $Q)" },
    /* HIP has no programmatic launch, and an ordinary one gives more. */
    { SW_OP_LAUNCH, SW_FLAG_PROGRAMMATIC,
      "{ cudaLaunchAttribute overlap = { cudaLaunchAttributeProgrammaticStreamSerialization }; "
      "overlap.val.programmaticStreamSerializationAllowed = 1; "
      "cudaLaunchConfig_t config = { grid, block, 0, $Q, &overlap, 1 }; cudaLaunchKernelEx(&config, $G); }",
      "$G<<<grid, block, 0, $Q>>>()" },
    { SW_OP_LAUNCH, 0,       "$G<<<grid, block, 0, $Q>>>()",   "$G<<<grid, block, 0, $Q>>>()" },
    { SW_OP_EVENT_RECORD, 0, "cudaEventRecord($E, $Q)",        "hipEventRecord($E, $Q)" },
    { SW_OP_EVENT_WAIT, 0,   "cudaStreamWaitEvent($Q, $E, 0)", "hipStreamWaitEvent($Q, $E, 0)" },
    { SW_OP_MEMCPY, 0,       "cudaMemcpyAsync($l, $f, $z, cudaMemcpyDefault, $Q)",
                             "hipMemcpyAsync($l, $f, $z, hipMemcpyDefault, $Q)" },
    { SW_OP_MEMSET, 0,       "cuMemsetD$WAsync((CUdeviceptr)$l, $a, $N, $Q)",
                             "hipMemsetD$WAsync((hipDeviceptr_t)$l, $a, $N, $Q)" },
    { SW_OP_STREAM_WRITE, 0, "cuStreamWriteValue32($Q, (CUdeviceptr)$l, $a, 0)", "hipStreamWriteValue32($Q, $l, $a, 0)" },
    { SW_OP_STREAM_WAIT, 0,  "cuStreamWaitValue32($Q, (CUdeviceptr)$l, $a, CU_STREAM_WAIT_VALUE_GEQ)",
                             "hipStreamWaitValue32($Q, $l, $a, hipStreamWaitValueGte, 0xffffffff)" },
    { SW_OP_EVENT_SYNC, 0,   "cudaEventSynchronize($E)",           "hipEventSynchronize($E)" },
    { SW_OP_STREAM_SYNC, 0,  "cudaStreamSynchronize($Q)",          "hipStreamSynchronize($Q)" },
    { SW_OP_DEVICE_SYNC, 0,  "cudaDeviceSynchronize()",            "hipDeviceSynchronize()" },
    { SW_OP_EVENT_QUERY, 0,  "cudaEventQuery($E) == cudaSuccess",  "hipEventQuery($E) == hipSuccess" },
    { SW_OP_STREAM_QUERY, 0, "cudaStreamQuery($Q) == cudaSuccess", "hipStreamQuery($Q) == hipSuccess" },
};
/* clang-format on */

static const char *driver_form(const sw_test *test, const sw_instruction *call, bool is_hip)
{
    if (call->grid != SW_NONE && sw_thread_is_host(&test->threads[sw_grid_thread(test, call->grid)]))
        return is_hip ? "hipLaunchHostFunc($Q, $G, NULL)" : "cudaLaunchHostFunc($Q, $G, NULL)";
    for (size_t i = 0; i < SW_COUNT(driver_calls); i++)
        if (driver_calls[i].op == call->op && !(driver_calls[i].flag & ~call->flags))
            return is_hip ? driver_calls[i].hip : driver_calls[i].cuda;
    return NULL;
}

/* The threads, as bits, that have that instruction on the location. */
static unsigned users_of(const sw_test *test, int location, sw_op op)
{
    unsigned threads = 0;
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            threads |= (unsigned)(test->threads[t].code[i].op == op &&
                                  test->threads[t].code[i].address.base == location)
                       << t;
    return threads;
}

static bool has_host(const sw_test *test, unsigned threads)
{
    for (int t = 0; t < test->thread_count; t++)
        if (threads >> t & 1 && sw_thread_is_host(&test->threads[t]))
            return true;
    return false;
}

/* Without native host atomics, a count that both sides update loses updates, and sw_semaphore refuses to run.
 */
static const char *form_with_host(const sw_test *test, const sw_instruction *at)
{
    bool is_lock = sw_op_is(at->op, SW_IS_LOCK), takes = sw_op_is(at->op, SW_RETRIES);
    unsigned takers = users_of(test, at->address.base, is_lock ? SW_OP_LOCK : SW_OP_SEM_ACQUIRE);
    unsigned givers = users_of(test, at->address.base, is_lock ? SW_OP_UNLOCK : SW_OP_SEM_RELEASE);
    if (!has_host(test, takers | givers))
        return NULL;
    if (is_lock)
        return takes ? "sw_bridge_mutex_lock($l, SW_THIS_SIDE)" : "sw_bridge_mutex_unlock($l, SW_THIS_SIDE)";
    if (__builtin_popcount(takers) <= 1 && __builtin_popcount(givers) <= 1)
        return takes ? "sw_handoff_acquire($l, $s)" : "sw_handoff_release($l, $s)";
    return takes ? "sw_semaphore_acquire($l, $s); // needs native host atomics: without, use an sw_handoff "
                   "for each pair"
                 : "sw_semaphore_release($l, $s); // needs native host atomics";
}

static bool arrives_remotely(const sw_instruction *at, unsigned places)
{
    return at->op == SW_OP_MBARRIER_ARRIVE && places & SW_AT_REMOTE && at->order == SW_ORDER_RELEASE &&
           at->scope == SW_SCOPE_CLUSTER && at->a.reg == SW_NONE && at->a.constant == 1;
}

/* Where a kernel's form will not do. *via becomes the library that the form is of. */
static const char *own_form(const sw_advised_line *s, unsigned places, sw_lowering *via)
{
    const sw_instruction *at = s->instruction;
    const char *with_host = sw_op_is(at->op, SW_IS_PRIMITIVE) ? form_with_host(s->test, at) : NULL;
    if (with_host) {
        *via = SW_THROUGH_PRIMITIVES;
        return with_host;
    }
    if (sw_op_is(at->op, SW_IS_API))
        return driver_form(s->test, at, *via == SW_THROUGH_HIP);
    if (sw_op_is(at->op, SW_ENTERS | SW_EXITS))
        return sw_op_is(at->op, SW_EXITS) ? "return;" : "// the kernel starts here";
    if (*via == SW_THROUGH_LIBCU && (at->op == SW_OP_GRID_WAIT || at->op == SW_OP_GRID_TRIGGER))
        return at->op == SW_OP_GRID_WAIT ? "cudaGridDependencySynchronize()"
                                         : "cudaTriggerProgrammaticLaunchCompletion()";
    if (arrives_remotely(at, places))
        return "sw_mbarrier_arrive_remote($n, $R)";
    if (at->op == SW_OP_MBARRIER_INIT)
        return "sw_mbarrier_init($l, $a)";
    return at->op == SW_OP_COMPARE ? "$a $g $b" : NULL;
}

static bool has_no_call(const sw_thread *thread, const sw_instruction *at, sw_lowering via, unsigned places)
{
    if (at->type)
        return !sw_updates_a_float(thread, at);
    if (sw_op_is(at->op, SW_IS_PRIMITIVE))
        return via != SW_THROUGH_PRIMITIVES && places & SW_AT_REMOTE;
    if (at->space != SW_IN_ANY_SPACE ||
        (at->flags & SW_FLAG_MMIO && at->width < 128 && via != SW_THROUGH_HIP && !sw_thread_is_host(thread)))
        return true;
    return sw_op_is(at->op, SW_IS_ACCESS) &&
           ((via != SW_THROUGH_PRIMITIVES &&
             (at->width == 128 || (at->width < 32 && at->order != SW_ORDER_WEAK))) ||
            (at->alu != SW_ALU_SUB && !sw_lowering_update(via, at->alu)));
}

/* What the released language has reads best as a person would write it. For the rest, a kernel's form is that
 * too. */
static const char *table_form(const sw_advised_line *s, sw_lowering via, unsigned places)
{
    const sw_instruction *at = s->instruction;
    const sw_thread *thread = &s->test->threads[s->thread];
    bool is_exact = at->op > SW_OP_BRANCH || places & SW_WITH_PHASES ||
                    (sw_ops[at->op].barrier == SW_BARRIER_BLOCK && at->count);
    /* AMD's fence is for the device alone, and HIP has __syncwarp only from ROCm 7. */
    bool hip_lacks_it =
        at->op == SW_OP_BAR_WARP || (sw_thread_is_host(thread) && sw_op_is(at->op, SW_IS_FENCE));
    if (has_no_call(thread, at, via, places) || (via == SW_THROUGH_HIP && hip_lacks_it))
        return NULL;
    return sw_lowering_form(at, via, places | (is_exact ? SW_IN_KERNEL : SW_IN_ADVICE));
}

/* False if nothing can write it. */
static bool choose_form(sw_advised_line *s, sw_text *form)
{
    const sw_instruction *at = s->instruction;
    unsigned places = sw_operand_places(s->test, s->thread, at);
    bool has_ptx = s->via != SW_THROUGH_HIP && !sw_thread_is_host(&s->test->threads[s->thread]);
    if (sw_is_graphics_proxy(at->proxy))
        return false;
    const char *found = own_form(s, places, &s->via);
    found = found ? found : table_form(s, s->via, places);
    bool amd_lacks_it =
        sw_ops[at->op].barrier > SW_BARRIER_WARP || at->width == 128 || sw_op_is(at->op, SW_IS_PROXY_FENCE);
    if (!found && (s->via != SW_THROUGH_HIP || !amd_lacks_it)) {
        s->via = SW_THROUGH_PRIMITIVES;
        found = table_form(s, s->via, places);
    }
    if (found)
        sw_text_put(form, found);
    return found || (has_ptx && sw_ptx_has(at) && sw_ptx_form(at, places, form));
}

static void put_single(sw_advised_line s)
{
    const sw_instruction *at = s.instruction;
    sw_text form = { 0 };
    if (!choose_form(&s, &form)) {
        sw_text_put(s.out, "// no single call does this: ");
        sw_instruction_print(s.test, s.thread, at, s.out);
        return;
    }
    bool is_expression = !strchr(sw_text_string(&form), ';') && *sw_text_string(&form) != '/';
    bool assigns = is_expression && at->result != SW_NONE;
    if (assigns)
        sw_advised_field(&s, "r");
    sw_lowering_expand(sw_text_string(&form), at, s.via, sw_advised_field, &s, s.out);
    sw_text_put(s.out, assigns && at->width == 128 ? ".lo;" : is_expression ? ";" : "");
    s.out->failed |= form.failed;
    sw_text_close(&form);
}

/* PTX ISA 8.2.3: a vector is no more than an access for each element. */
static void put_elements(sw_advised_line s)
{
    const sw_instruction *vector = s.instruction;
    for (int k = 0; k < vector->vector; k++) {
        const sw_instruction element = sw_vector_element(vector, k);
        s.instruction = &element;
        sw_text_put(s.out, k ? " " : "");
        put_single(s);
    }
}

static void put_packing(sw_advised_line s)
{
    const sw_instruction *at = s.instruction;
    const char *wide = s.via == SW_THROUGH_PRIMITIVES ? "sw_u64" : "uint64_t";
    unsigned bits = at->width / (unsigned)at->vector;
    unsigned long long mask = ~0ULL >> (64 - bits);
    if (at->op == SW_OP_PACK)
        sw_advised_field(&s, "r");
    for (int k = 0; k < at->vector; k++) {
        if (at->op == SW_OP_PACK) {
            sw_text_format(s.out, "%s((%s)", k ? " | " : "", wide);
            sw_advised_field(&s, (char[]){ (char)('0' + k), '\0' });
            sw_text_format(s.out, " & %#llx) << %u%s", mask, (unsigned)k * bits,
                           k + 1 == at->vector ? ";" : "");
            continue;
        }
        if (!k) { /* an element may overwrite the whole */
            sw_text_format(s.out, "{ %s whole = ", wide);
            sw_advised_field(&s, "b");
            sw_text_put(s.out, ";");
        }
        if (at->elements[k].result != SW_NONE) {
            sw_text_put(s.out, " ");
            sw_advised_name(s.test->threads[s.thread].registers[at->elements[k].result].name, s.out);
            sw_text_format(s.out, " = whole >> %u & %#llx;", (unsigned)k * bits, mask);
        }
        sw_text_put(s.out, k + 1 == at->vector ? " }" : "");
    }
}

void sw_code_statement(const sw_test *test, int thread, const sw_instruction *instruction, sw_lowering via,
                       sw_text *out)
{
    /* Each of these changes gives code that does no less. */
    sw_instruction plainer = *instruction;
    plainer.flags &= ~(unsigned)(SW_FLAG_GENERIC | SW_FLAG_NON_COHERENT);
    if (sw_op_is(plainer.op, SW_IS_PRIMITIVE))
        plainer.order = sw_ops[plainer.op].default_order;
    if (sw_op_is(plainer.op, SW_TESTS_PHASE))
        plainer.b = (sw_operand){ SW_NONE, 0 };
    const sw_advised_line s = { test, thread, &plainer, via, out };
    if (plainer.vector && sw_op_is(plainer.op, SW_COMPUTES))
        put_packing(s);
    else if (plainer.vector && sw_op_is(plainer.op, SW_IS_ACCESS))
        put_elements(s);
    else
        put_single(s);
}

void sw_code_print(const sw_test *test, sw_lowering via, sw_text *out)
{
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        sw_text_format(out, "// P%d%s", t, sw_thread_is_host(thread) ? ", on the host" : "");
        if (thread->agent.grid)
            sw_text_format(out, ", in %s", test->grids[thread->agent.grid]);
        sw_text_put(out, "\n");
        for (int i = 0; i < thread->code_count; i++) {
            sw_code_statement(test, t, &thread->code[i], via, out);
            sw_text_put(out, "\n");
        }
    }
}
