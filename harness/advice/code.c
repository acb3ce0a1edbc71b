#include "advice/code.h"

#include "ir/weaken.h"
#include "syntax/print.h"

#include <inttypes.h>

/* A statement is a pattern, in which $x is the location, $s the source, $m the mbarrier, $r the result and "
 * = ", $a and $b the operands, $o the order, $O that of a failed compare-and-swap, $c the scope, $f the
 * operation, $w the width, $t the type's suffix, $g the comparison or operator, $l the label, $u a "u" unless
 * the type is signed, and $F a fence's scope. */
typedef const char *const by_dialect[3];

#define CUDA_REF "cuda::atomic_ref<$uint$w_t, $c>($x)"

static by_dialect patterns[] = {
    [SW_OP_LOAD] = { "$rsw_atomic_load_$t(&$x, $o, $c);", "$r" CUDA_REF ".load($o);",
                     "$r__hip_atomic_load(&$x, $o, $c);" },
    [SW_OP_STORE] = { "sw_atomic_store_$t(&$x, $a, $o, $c);", CUDA_REF ".store($a, $o);",
                      "__hip_atomic_store(&$x, $a, $o, $c);" },
    [SW_OP_ATOM] = { "$rsw_atomic_$f_$t(&$x, $a, $o, $c);", "$r" CUDA_REF ".$f($a, $o);",
                     "$r__hip_atomic_$f(&$x, $a, $o, $c);" },
    [SW_OP_CAS] = { "$rsw_atomic_compare_exchange_$t(&$x, $a, $b, $o, $c);",
                    "{ uint$w_t seen = $a; " CUDA_REF ".compare_exchange_strong(seen, $b, $o); $rseen; }",
                    "{ uint$w_t seen = $a; __hip_atomic_compare_exchange_strong(&$x, &seen, $b, $o, $O, $c); "
                    "$rseen; }" },
    [SW_OP_RED] = { "sw_atomic_$f_$t(&$x, $a, $o, $c);", CUDA_REF ".$f($a, $o);",
                    "__hip_atomic_$f(&$x, $a, $o, $c);" },
    [SW_OP_FENCE] = { "sw_fence($o, $c);", "cuda::atomic_thread_fence($o, $c);",
                      "__builtin_amdgcn_fence($o, \"$F\");" },
    [SW_OP_PROXY_FENCE] = { "sw_fence_proxy_$f();" },
    [SW_OP_SEM_ACQUIRE] = { "sw_semaphore_acquire(&$x, $c);",
                            "$x.acquire(); // cuda::counting_semaphore<$c>" },
    [SW_OP_SEM_RELEASE] = { "sw_semaphore_release(&$x, $c);",
                            "$x.release(); // cuda::counting_semaphore<$c>" },
    [SW_OP_LOCK] = { "sw_mutex_lock(&$x, $c);", "$x.acquire(); // cuda::binary_semaphore<$c>, 1 when free" },
    [SW_OP_UNLOCK] = { "sw_mutex_unlock(&$x, $c);", "$x.release(); // cuda::binary_semaphore<$c>" },
    [SW_OP_BAR_SYNC] = { "sw_named_barrier_sync($a, threads);", "__barrier_sync_count($a, threads);" },
    [SW_OP_BAR_ARRIVE] = { "sw_named_barrier_arrive($a, threads);" },
    [SW_OP_BAR_WARP] = { "sw_warp_sync(lanes);", "__syncwarp(lanes);", "__syncwarp(lanes);" },
    [SW_OP_BAR_CLUSTER] = { "sw_cluster_sync();", "cooperative_groups::this_cluster().sync();" },
    [SW_OP_BULK_COPY] = { "sw_bulk_copy_to_global(&$x, &$s, bytes);" },
    [SW_OP_BULK_COMMIT] = { "sw_bulk_commit();" },
    [SW_OP_BULK_WAIT] = { "sw_bulk_wait($a);" },
    [SW_OP_MBARRIER_WAIT] = { "sw_mbarrier_wait_for(&$m, 0, SW_FOREVER);" },
};

static by_dialect block_sync = { "sw_block_sync();", "__syncthreads();", "__syncthreads();" };

static by_dialect orders[] = {
    [SW_ORDER_RELAXED] = { "SW_RELAXED", "cuda::memory_order_relaxed", "__ATOMIC_RELAXED" },
    [SW_ORDER_ACQUIRE] = { "SW_ACQUIRE", "cuda::memory_order_acquire", "__ATOMIC_ACQUIRE" },
    [SW_ORDER_RELEASE] = { "SW_RELEASE", "cuda::memory_order_release", "__ATOMIC_RELEASE" },
    [SW_ORDER_ACQ_REL] = { "SW_ACQ_REL", "cuda::memory_order_acq_rel", "__ATOMIC_ACQ_REL" },
    [SW_ORDER_SC] = { "SW_SEQ_CST", "cuda::memory_order_seq_cst", "__ATOMIC_SEQ_CST" },
};

/* Neither library has a cluster scope, so the device's stands in. */
static by_dialect scopes[] = {
    { "SW_BLOCK", "cuda::thread_scope_block", "__HIP_MEMORY_SCOPE_WORKGROUP" },
    { "SW_CLUSTER", "cuda::thread_scope_device", "__HIP_MEMORY_SCOPE_AGENT" },
    { "SW_DEVICE", "cuda::thread_scope_device", "__HIP_MEMORY_SCOPE_AGENT" },
    { "SW_SYSTEM", "cuda::thread_scope_system", "__HIP_MEMORY_SCOPE_SYSTEM" },
};

static bool is_signed_extreme(const sw_instruction *instruction)
{
    return (instruction->alu == SW_ALU_MIN || instruction->alu == SW_ALU_MAX) && !instruction->is_unsigned;
}

static bool has_no_call(const sw_instruction *instruction, sw_code_dialect dialect)
{
    sw_op op = instruction->op;
    sw_alu alu = instruction->alu;
    if (op == SW_OP_PROXY_FENCE)
        return instruction->proxy != SW_PROXY_ASYNC && instruction->proxy != SW_PROXY_ALIAS;
    if (sw_op_is_primitive(op))
        return instruction->order == SW_ORDER_RELAXED;
    if (!sw_op_is_access(op))
        return false;
    if (instruction->proxy != SW_PROXY_GENERIC || alu == SW_ALU_MUL || alu == SW_ALU_DIV)
        return true;
    return dialect != SW_CODE_PRIMITIVES &&
           (alu == SW_ALU_INC || alu == SW_ALU_DEC || instruction->width == 128);
}

static const char *local_pattern(const sw_instruction *instruction)
{
    if (instruction->op == SW_OP_LABEL)
        return "$l:;";
    if (instruction->op == SW_OP_BRANCH)
        return instruction->compare == SW_CMP_ALWAYS ? "goto $l;" : "if ($a $g $b) goto $l;";
    if (instruction->alu == SW_ALU_MIN || instruction->alu == SW_ALU_MAX)
        return "$r$a $g $b ? $a : $b;";
    return instruction->alu == SW_ALU_MOV ? "$r$b;" : "$r$a $g $b;";
}

static const char *pattern_of(const sw_instruction *instruction, sw_code_dialect dialect)
{
    sw_op op = instruction->op;
    if (op == SW_OP_LABEL || op == SW_OP_BRANCH || op == SW_OP_COMPUTE)
        return local_pattern(instruction);
    if (has_no_call(instruction, dialect))
        return NULL;
    if (instruction->is_volatile && dialect != SW_CODE_PRIMITIVES)
        return op == SW_OP_LOAD ? "$r*(volatile uint$w_t *)&$x;" : "*(volatile uint$w_t *)&$x = $a;";
    if (sw_op_is_access(op) && instruction->order == SW_ORDER_WEAK)
        return op == SW_OP_LOAD ? "$r$x;" : "$x = $a;";
    if (op == SW_OP_BAR_SYNC && instruction->a.reg == SW_NONE && instruction->a.constant == 0)
        return block_sync[dialect];
    if (dialect == SW_CODE_PRIMITIVES && instruction->reads_only)
        return "sw_bulk_wait_read($a);";
    if (dialect == SW_CODE_PRIMITIVES && op == SW_OP_BULK_COPY && instruction->mbarrier != SW_NONE)
        return "sw_mbarrier_arrive_expect(&$m, bytes); sw_bulk_copy_to_shared(&$x, &$s, bytes, &$m);";
    return patterns[op][dialect];
}

static void put_operand(const sw_thread *thread, sw_operand operand, sw_text *out)
{
    if (operand.reg == SW_NONE)
        sw_text_format(out, "%" PRId64, operand.constant);
    else
        sw_text_put(out, thread->registers[operand.reg].name);
}

static void put_operation(const sw_instruction *instruction, sw_code_dialect dialect, sw_text *out)
{
    if (instruction->op == SW_OP_PROXY_FENCE)
        sw_text_put(out, sw_proxy_name(instruction->proxy));
    else if (instruction->alu == SW_ALU_MOV)
        sw_text_put(out, "exchange");
    else
        sw_text_format(out, "%s%s", dialect == SW_CODE_PRIMITIVES ? "" : "fetch_",
                       sw_alu_name(instruction->alu));
}

/* The fields that are fixed words. */
static const char *word_for(char field, const sw_instruction *instruction, sw_code_dialect dialect)
{
    static const char *const comparisons[] = { "", "==", "!=", "<", "<=", ">", ">=" };
    static const char *const operators[] = { "", "+", "-", "*", "/", "&", "|", "^", "<", ">", "", "" };
    static const char *const amd_scopes[] = { "workgroup", "agent", "agent", "" };
    if (field == 'g')
        return instruction->op == SW_OP_BRANCH ? comparisons[instruction->compare]
                                               : operators[instruction->alu];
    if (field == 'O')
        return orders[sw_order_covers(instruction->order, SW_ORDER_ACQUIRE) ? SW_ORDER_ACQUIRE
                                                                            : SW_ORDER_RELAXED][dialect];
    if (field == 'F')
        return amd_scopes[instruction->scope];
    return field == 'o' ? orders[instruction->order][dialect] : scopes[instruction->scope][dialect];
}

static void put_field(char field, const sw_test *test, const sw_thread *thread,
                      const sw_instruction *instruction, sw_code_dialect dialect, sw_text *out)
{
    switch (field) {
    case 'x':
        sw_text_put(out, test->locations[instruction->location].name);
        break;
    case 's':
    case 'm':
        sw_text_put(out, test->locations[field == 's' ? instruction->source : instruction->mbarrier].name);
        break;
    case 'r':
        sw_text_format(out, "%s = ", thread->registers[instruction->result].name);
        break;
    case 'a':
    case 'b':
        put_operand(thread, field == 'a' ? instruction->a : instruction->b, out);
        break;
    case 'f':
        put_operation(instruction, dialect, out);
        break;
    case 'u':
        sw_text_put(out, is_signed_extreme(instruction) ? "" : "u");
        break;
    case 't':
        sw_text_format(out, "%c%u", is_signed_extreme(instruction) ? 'i' : 'u', instruction->width);
        break;
    case 'w':
        sw_text_format(out, "%u", instruction->width);
        break;
    case 'l':
        sw_text_put(out, thread->labels[instruction->label]);
        break;
    default:
        sw_text_put(out, word_for(field, instruction, dialect));
    }
}

void sw_code_statement(const sw_test *test, int thread, const sw_instruction *instruction,
                       sw_code_dialect dialect, sw_text *out)
{
    if (dialect == SW_CODE_HIP && sw_op_is_primitive(instruction->op))
        dialect = SW_CODE_PRIMITIVES; /* HIP has no semaphore or lock of its own */
    const char *pattern = pattern_of(instruction, dialect);
    if (!pattern) {
        sw_text_put(out, "// no single call does this: ");
        sw_instruction_print(test, thread, instruction, out);
        return;
    }
    for (; *pattern; pattern++) {
        if (*pattern == '$')
            put_field(*++pattern, test, &test->threads[thread], instruction, dialect, out);
        else
            sw_text_append(out, pattern, 1);
    }
}

void sw_code_print(const sw_test *test, sw_code_dialect dialect, sw_text *out)
{
    for (int t = 0; t < test->thread_count; t++) {
        sw_text_format(out, "// P%d%s\n", t, test->threads[t].is_host ? ", on the host" : "");
        for (int i = 0; i < test->threads[t].code_count; i++) {
            sw_code_statement(test, t, &test->threads[t].code[i], dialect, out);
            sw_text_put(out, "\n");
        }
    }
}
