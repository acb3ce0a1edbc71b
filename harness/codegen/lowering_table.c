#include "codegen/lowering_table.h"

#include "ir/weaken.h"

#include <string.h>

/* What a row may ask of an instruction, besides the caller's context. */
enum {
    KERNEL = SW_IN_KERNEL,
    ADVICE = SW_IN_ADVICE,
    PLAIN = SW_AS_PLAIN,
    ON_CPU = SW_ON_CPU,
    VOLATILE = 1 << 13,
    RELAXED = 1 << 14,
    IS_RED = 1 << 15, /* PTX's red can do it. An atom whose result is dropped does all that a red does. */
    SIGNED = 1 << 16,
    READS_ONLY = 1 << 17,
    HAS_MBARRIER = 1 << 18,
    FIRST_BARRIER = 1 << 19,
    ALWAYS = 1 << 20,
    UNSIGNED = 1 << 21,
    FLOAT = 1 << 22,
    IN_BLOCK = 1 << 23, /* its scope */
    IN_CLUSTER = 1 << 24,
    ORDERED = 1 << 25,
    NO_TOKEN = 1 << 26,
    ONCE = 1 << 27,
    PARITY = 1 << 28,
    NO_INCREMENT = 1 << 29,
    USUAL_CACHE = 1 << 30, /* a small copy bypasses L1 exactly if it can */
};
#define ALU(name) (1ULL << (32 + SW_ALU_##name))
#define PROXY(name) (1ULL << (48 + SW_PROXY_##name))

typedef const char *const by_library[SW_THROUGH_PTX + 1];

#define ALL(form)              \
    {                          \
        form, form, form, form \
    }
#define VENDORS(form)          \
    {                          \
        NULL, form, form, form \
    }
#define BOUNDED(attempt) "while (!" attempt " && sw_may_go_on(in))\n        continue;"
#define REF "cuda::atomic_ref<$t, $s>($x)"
#define BINARY "(cuda::binary_semaphore<$s> *)$l"
#define SURFACE_WRITE(name, type)                                              \
    {                                                                          \
        "SW_SURFACE_WRITE(\"" name "\", \"" type "\", in, $l, (sw_u32)($-$a))" \
    }
#define MBARRIER "$(sw_mbarrier)"
#define HOST_UPDATE(counts)                           \
    {                                                 \
        "sw_host_mbarrier_update($l, " counts ", $o)" \
    }
#define UPDATE                                                                                         \
    {                                                                                                  \
        "sw_atomic_$u_$T($p, $-$a, $o, $s)", REF ".$u($-$a, $o)", "__hip_atomic_$u($p, $-$a, $o, $s)", \
            "atomic$u$s($p, ($t)$-$a)"                                                                 \
    }

/* The first row that applies, and has a form for the library, is used. */
/* clang-format off */
static const struct {
    sw_op op;
    uint64_t when;
    by_library forms; /* primitives, libcu++, hip, legacy */
} rows[] = {
    { SW_OP_LOAD, KERNEL | PROXY(CONSTANT), { "sw_constant_load(in, $l)" } },
    { SW_OP_LOAD, KERNEL | PROXY(TEXTURE), { "sw_texture_load(in, $l)" } },
    { SW_OP_LOAD, KERNEL | PROXY(SURFACE), { "sw_surface_load(in, $l)" } },
    { SW_OP_LOAD, PLAIN | KERNEL, { "sw_weak_load_$T($l)" } },
    { SW_OP_LOAD, PLAIN,    ALL("$x") },
    { SW_OP_LOAD, VOLATILE, VENDORS("*(volatile $t *)$l") },
    { SW_OP_LOAD, 0, { "sw_atomic_load_$T($l, $o, $s)", REF ".load($o)", "__hip_atomic_load($p, $o, $s)",
                       "*(volatile $t *)$l" } },
    { SW_OP_STORE, KERNEL | PROXY(SURFACE), SURFACE_WRITE("sust.b", "b32") },
    { SW_OP_STORE, PLAIN | KERNEL, { "sw_weak_store_$T($l, $a)" } },
    { SW_OP_STORE, PLAIN,    ALL("$x = $a") },
    { SW_OP_STORE, VOLATILE, VENDORS("*(volatile $t *)$l = $a") },
    { SW_OP_STORE, 0, { "sw_atomic_store_$T($l, $a, $o, $s)", REF ".store($a, $o)",
                        "__hip_atomic_store($p, $a, $o, $s)", "*(volatile $t *)$l = $a" } },
    { SW_OP_ATOM, ON_CPU | FLOAT, { "sw_host_float_update($l, $w, $a, $F, $o)" } },
    { SW_OP_ATOM, 0, UPDATE },
    { SW_OP_RED, KERNEL | PROXY(SURFACE) | SIGNED, SURFACE_WRITE("sured.b.$u", "s32") },
    { SW_OP_RED, KERNEL | PROXY(SURFACE) | ALU(AND), SURFACE_WRITE("sured.b.$u", "b32") },
    { SW_OP_RED, KERNEL | PROXY(SURFACE) | ALU(OR), SURFACE_WRITE("sured.b.$u", "b32") },
    { SW_OP_RED, KERNEL | PROXY(SURFACE), SURFACE_WRITE("sured.b.$u", "u32") },
    { SW_OP_RED, ON_CPU | FLOAT, { "sw_host_float_update($l, $w, $a, $F, $o)" } },
    { SW_OP_RED, IS_RED | KERNEL, { "sw_reduce_$u_$T($p, $-$a, $o, $s)" } },
    { SW_OP_RED, 0, UPDATE },
    { SW_OP_CAS, ADVICE, { NULL, "{ $t seen = $a; " REF ".compare_exchange_strong(seen, $b, $o); $rseen; }",
        "{ $t seen = $a; __hip_atomic_compare_exchange_strong($l, &seen, $b, $o, $O, $s); $rseen; }" } },
    { SW_OP_CAS, 0, { "sw_atomic_compare_exchange_$T($l, $a, $b, $o, $s)",
                      "sw_libcu_compare_exchange<$t, $s>($l, $a, $b, $o)",
                      "SW_HIP_COMPARE_EXCHANGE($t, $l, $a, $b, $o, $s)", "atomicCAS$s($l, ($t)$a, ($t)$b)" } },

    { SW_OP_FENCE, 0, { "sw_fence($o, $s)", "cuda::atomic_thread_fence($o, $s)",
                        "__builtin_amdgcn_fence($o, \"$S\")", "__threadfence$s()" } },
    { SW_OP_PROXY_FENCE, ON_CPU, { "sw_fence(SW_ACQ_REL, SW_SYSTEM)" } },
    { SW_OP_PROXY_FENCE, 0, { "sw_fence_proxy_$P()" } },
    { SW_OP_INIT_FENCE, ON_CPU, { "sw_fence($o, $s)" } },
    { SW_OP_INIT_FENCE, KERNEL, { "sw_fence_mbarrier_init()" } },
    { SW_OP_SHARED_RELEASE, ON_CPU, { "sw_fence($o, $s)" } },
    { SW_OP_SHARED_ACQUIRE, ON_CPU, { "sw_fence($o, $s)" } },
    { SW_OP_ASYNC_RELEASE, ON_CPU, { "sw_fence($o, $s)" } },
    { SW_OP_ASYNC_ACQUIRE, ON_CPU, { "sw_fence($o, $s)" } },

    /* A kernel makes what its library lacks out of that library's atomics. */
    { SW_OP_SEM_ACQUIRE, KERNEL | RELAXED, { BOUNDED("sw_unordered_take($l, $s)") } },
    { SW_OP_SEM_ACQUIRE, KERNEL | SW_AS_BINARY, { BOUNDED("sw_binary_semaphore_try_acquire($(sw_binary_semaphore)$l, $s)"),
                                                  BOUNDED("sw_libcu_try_acquire<$s>(" BINARY ")") } },
    { SW_OP_SEM_ACQUIRE, KERNEL | SW_AS_HANDOFF, { BOUNDED("sw_handoff_try_acquire($(sw_handoff)$l, $s)") } },
    { SW_OP_SEM_ACQUIRE, KERNEL, { BOUNDED("sw_semaphore_try_acquire($(sw_semaphore)$l, $s)") } },
    { SW_OP_SEM_ACQUIRE, ADVICE, { "sw_semaphore_acquire($l, $s)", "$x.acquire(); // cuda::counting_semaphore<$s>" } },
    { SW_OP_SEM_RELEASE, KERNEL | RELAXED, { "sw_reduce_add_u32($l, 1, $o, $s)" } },
    { SW_OP_SEM_RELEASE, SW_AS_BINARY, { "sw_binary_semaphore_release($(sw_binary_semaphore)$l, $s)",
                                         "(" BINARY ")->release()" } },
    { SW_OP_SEM_RELEASE, SW_AS_HANDOFF, { "sw_handoff_release($(sw_handoff)$l, $s)" } },
    { SW_OP_SEM_RELEASE, ADVICE, { NULL, "$x.release(); // cuda::counting_semaphore<$s>" } },
    { SW_OP_SEM_RELEASE, 0, { "sw_semaphore_release($(sw_semaphore)$l, $s)" } },
    { SW_OP_LOCK, KERNEL | RELAXED, { BOUNDED("sw_unordered_lock($l, $s)") } },
    { SW_OP_LOCK, KERNEL, { BOUNDED("sw_mutex_try_lock($(sw_mutex)$l, $s)") } },
    { SW_OP_LOCK, ADVICE, { "sw_mutex_lock($l, $s)", "$x.acquire(); // cuda::binary_semaphore<$s>, 1 when free" } },
    { SW_OP_UNLOCK, KERNEL | RELAXED, { "sw_atomic_store_u32($l, 0, $o, $s)" } },
    { SW_OP_UNLOCK, ADVICE, { NULL, "$x.release(); // cuda::binary_semaphore<$s>" } },
    { SW_OP_UNLOCK, 0, { "sw_mutex_unlock($(sw_mutex)$l, $s)" } },

    /* Host threads have no barrier but the gate that stands before each: see kernel/gate.h. */
    { SW_OP_BAR_SYNC, SW_ON_HIP, { "sw_cluster_sync()" } }, /* see widen_barriers in layout.c */
    { SW_OP_BAR_SYNC, ADVICE | FIRST_BARRIER, { "sw_block_sync()", "__syncthreads()", "__syncthreads()" } },
    { SW_OP_BAR_SYNC, 0, { "sw_named_barrier_sync($i, $c)", "__barrier_sync_count($i, $c)" } },
    
    { SW_OP_BAR_ARRIVE, 0, { "sw_named_barrier_arrive($i, $c)" } },
    
    { SW_OP_BAR_WARP, 0, { "sw_warp_sync($k)", "__syncwarp($k)", "__syncwarp($k)" } },
    
    { SW_OP_BAR_CLUSTER, 0, { "sw_cluster_sync()", "cooperative_groups::this_cluster().sync()" } },

    { SW_OP_CLUSTER_ARRIVE, KERNEL | RELAXED, { "sw_cluster_arrive_relaxed()" } },
    { SW_OP_CLUSTER_ARRIVE, KERNEL, { "sw_cluster_arrive()" } },
    { SW_OP_CLUSTER_WAIT, KERNEL, { "sw_cluster_wait()" } },
    { SW_OP_GRID_TRIGGER, KERNEL, { "sw_launch_dependents()" } },
    { SW_OP_GRID_WAIT, KERNEL, { "sw_wait_for_prerequisites()" } },
    { SW_OP_ENTRY, KERNEL, { ";" } }, /* every block of an instance has started */
    { SW_OP_EXIT, KERNEL, { "goto end;" } },

    /* sw_mbarrier_init includes a proxy fence, so a kernel does not use it. */
    { SW_OP_MBARRIER_INIT, ON_CPU, { "sw_atomic_store_u64($l, SW_HOST_MBARRIER($a), SW_RELAXED, SW_SYSTEM)" } },
    { SW_OP_MBARRIER_INVAL, ON_CPU, { ";" } },
    { SW_OP_MBARRIER_INVAL, KERNEL, { "sw_mbarrier_destroy(" MBARRIER "$l)" } },
    { SW_OP_MBARRIER_ARRIVE, ON_CPU, HOST_UPDATE("$a, 0, 0") },
    { SW_OP_MBARRIER_ARRIVE, KERNEL | ORDERED | NO_TOKEN | ONCE, { "sw_mbarrier_arrive(" MBARRIER "$l, $s)" } },
    { SW_OP_MBARRIER_ARRIVE_EXPECT, ON_CPU, HOST_UPDATE("1, 0, $a") },
    { SW_OP_MBARRIER_ARRIVE_EXPECT, KERNEL | ORDERED | NO_TOKEN | IN_BLOCK,
        { "sw_mbarrier_arrive_expect(" MBARRIER "$l, $a)" } },
    { SW_OP_MBARRIER_DROP, ON_CPU, HOST_UPDATE("$a, $a, 0") },
    { SW_OP_MBARRIER_DROP, KERNEL | ORDERED | NO_TOKEN | ONCE | IN_CLUSTER, { "sw_mbarrier_arrive_drop(" MBARRIER "$l)" } },
    { SW_OP_MBARRIER_DROP_EXPECT, ON_CPU, HOST_UPDATE("1, 1, $a") },
    { SW_OP_MBARRIER_EXPECT, ON_CPU, HOST_UPDATE("0, 0, $a") },
    { SW_OP_MBARRIER_EXPECT, KERNEL | IN_BLOCK, { "sw_mbarrier_expect(" MBARRIER "$l, $a)" } },
    { SW_OP_MBARRIER_COMPLETE, ON_CPU, HOST_UPDATE("0, 0, 0 - $a") },
    { SW_OP_MBARRIER_TEST, ON_CPU, { "sw_host_mbarrier_test($l, $a, $o)" } },
    { SW_OP_MBARRIER_TEST, KERNEL | ORDERED | PARITY, { "sw_mbarrier_test_wait(" MBARRIER "$l, $a, $s)" } },
    { SW_OP_MBARRIER_TRY, ON_CPU, { "sw_host_mbarrier_test($l, $a, $o)" } },
    { SW_OP_MBARRIER_TRY, KERNEL | ORDERED | PARITY, { "sw_mbarrier_try_wait_scoped(" MBARRIER "$l, $a, $s)" } },

    /* A host thread makes each copy at once: see statement.c. */
    { SW_OP_ASYNC_COPY, KERNEL | USUAL_CACHE, { "sw_async_copy($l, $f, $z)" } },
    { SW_OP_ASYNC_COMMIT, KERNEL, { "sw_async_commit()" } },
    { SW_OP_ASYNC_WAIT, KERNEL, { "sw_async_wait($a)" } },
    { SW_OP_ASYNC_WAIT_ALL, KERNEL, { "sw_async_wait_all()" } },
    { SW_OP_ASYNC_ARRIVE, KERNEL | NO_INCREMENT, { "sw_mbarrier_arrive_after_copies(" MBARRIER "$m)" } },
    { SW_OP_ASYNC_ARRIVE, KERNEL, { "sw_mbarrier_track_copies(" MBARRIER "$m)" } },

    { SW_OP_BULK_COPY, SW_WITH_PHASES, { "sw_bulk_copy_to_shared($l, $f, $z, " MBARRIER "$m)" } },
    { SW_OP_BULK_COPY, HAS_MBARRIER, { "sw_mbarrier_arrive_expect($(sw_mbarrier)$m, $z);$ "
                                       "sw_bulk_copy_to_shared($l, $f, $z, $(sw_mbarrier)$m);" } },
    { SW_OP_BULK_COPY, 0, { "sw_bulk_copy_to_global($l, $f, $z)" } },
    { SW_OP_BULK_COMMIT, 0, { "sw_bulk_commit()" } },
    { SW_OP_BULK_WAIT, READS_ONLY, { "sw_bulk_wait_read($a)" } },
    { SW_OP_BULK_WAIT, 0, { "sw_bulk_wait($a)" } },
    { SW_OP_MBARRIER_WAIT, ON_CPU, { BOUNDED("sw_host_mbarrier_test($m, 0, $o)") } },
    { SW_OP_MBARRIER_WAIT, KERNEL, { BOUNDED("sw_mbarrier_try_wait($(sw_mbarrier)$m, 0)") } },
    { SW_OP_MBARRIER_WAIT, 0, { "sw_mbarrier_wait_for($m, 0, SW_FOREVER)" } },

    /* A kernel must wrap and divide exactly as the model does. */
    { SW_OP_COMPUTE, KERNEL | ALU(MOV), { "($b)" } },
    { SW_OP_COMPUTE, KERNEL | ALU(DIV) | SIGNED, { "SW_ALU_DIVIDE_SIGNED($a, $b)" } },
    { SW_OP_COMPUTE, KERNEL | ALU(DIV), { "SW_ALU_DIVIDE($a, $b)" } },
    { SW_OP_COMPUTE, KERNEL | ALU(MIN), { "SW_ALU_LEAST($a, $b)" } },
    { SW_OP_COMPUTE, KERNEL | ALU(MAX), { "SW_ALU_GREATEST($a, $b)" } },
    { SW_OP_COMPUTE, KERNEL | ALU(ADD), { "(($t)$a + $b)" } },
    { SW_OP_COMPUTE, KERNEL | ALU(SUB), { "(($t)$a - $b)" } },
    { SW_OP_COMPUTE, KERNEL | ALU(MUL), { "(($t)$a * $b)" } },
    { SW_OP_COMPUTE, KERNEL | ALU(SHL), { "((sw_u64)$b >= $w ? 0 : (sw_u64)$a << ($b & 63))" } },
    { SW_OP_COMPUTE, KERNEL | ALU(SHR) | UNSIGNED, { "((sw_u64)$b >= $w ? 0 : (sw_u64)$a >> ($b & 63))" } },
    { SW_OP_COMPUTE, KERNEL | ALU(SHR), { "((sw_i64)$a >> ((sw_u64)$b >= $w ? 63 : $b & 63))" } },
    { SW_OP_COMPUTE, KERNEL, { "($a $g $b)" } },
    { SW_OP_COMPUTE, ALU(MOV), ALL("$b") },
    { SW_OP_COMPUTE, ALU(MIN), ALL("$a < $b ? $a : $b") },
    { SW_OP_COMPUTE, ALU(MAX), ALL("$a > $b ? $a : $b") },
    { SW_OP_COMPUTE, 0, ALL("$a $g $b") },
    { SW_OP_COMPARE, KERNEL, { "($a $g $b)" } },
    { SW_OP_PACK, KERNEL, { "($<)" } },
    { SW_OP_UNPACK, KERNEL, { "{ sw_u64 whole = $b;$> };" } },
    { SW_OP_LABEL, 0, ALL("$L:;") },
    { SW_OP_BRANCH, KERNEL | ALWAYS, { "if (true$&)\n        goto $L;" } },
    { SW_OP_BRANCH, KERNEL, { "if ($a $g $b$&)\n        goto $L;" } },
    { SW_OP_BRANCH, ALWAYS, ALL("goto $L;") },
    { SW_OP_BRANCH, 0, ALL("if ($a $g $b) goto $L;") },
};

static by_library orders[] = {
    [SW_ORDER_RELAXED] = { "SW_RELAXED", "cuda::memory_order_relaxed", "__ATOMIC_RELAXED" },
    [SW_ORDER_ACQUIRE] = { "SW_ACQUIRE", "cuda::memory_order_acquire", "__ATOMIC_ACQUIRE" },
    [SW_ORDER_RELEASE] = { "SW_RELEASE", "cuda::memory_order_release", "__ATOMIC_RELEASE" },
    [SW_ORDER_ACQ_REL] = { "SW_ACQ_REL", "cuda::memory_order_acq_rel", "__ATOMIC_ACQ_REL" },
    [SW_ORDER_SC] =      { "SW_SEQ_CST", "cuda::memory_order_seq_cst", "__ATOMIC_SEQ_CST" },
};

/* No vendor's library has a cluster scope. Advice lets the device's stand in, and a kernel is refused. */
static by_library scopes[] = {
    { "SW_BLOCK",   "cuda::thread_scope_block",  "__HIP_MEMORY_SCOPE_WORKGROUP", "_block" },
    { "SW_CLUSTER", "cuda::thread_scope_device", "__HIP_MEMORY_SCOPE_AGENT",     "" },
    { "SW_DEVICE",  "cuda::thread_scope_device", "__HIP_MEMORY_SCOPE_AGENT",     "" },
    { "SW_SYSTEM",  "cuda::thread_scope_system", "__HIP_MEMORY_SCOPE_SYSTEM",    "_system" },
};

static const struct {
    const char *operator;
    by_library update;
} alus[] = {
    [SW_ALU_MOV] = { "",  { "exchange", "exchange",  "exchange",  "Exch" } },
    [SW_ALU_ADD] = { "+", { "add",      "fetch_add", "fetch_add", "Add" } },
    [SW_ALU_SUB] = { "-", { NULL,       "fetch_sub" } },
    [SW_ALU_MUL] = { "*", { NULL } },
    [SW_ALU_DIV] = { "/", { NULL } },
    [SW_ALU_AND] = { "&", { "and",      "fetch_and", "fetch_and", "And" } },
    [SW_ALU_OR]  = { "|", { "or",       "fetch_or",  "fetch_or",  "Or" } },
    [SW_ALU_XOR] = { "^", { "xor",      "fetch_xor", "fetch_xor", "Xor" } },
    [SW_ALU_MIN] = { "",  { "min",      "fetch_min", "fetch_min", "Min" } },
    [SW_ALU_MAX] = { "",  { "max",      "fetch_max", "fetch_max", "Max" } },
    [SW_ALU_INC] = { "",  { "inc",      NULL,        NULL,        "Inc" } },
    [SW_ALU_DEC] = { "",  { "dec",      NULL,        NULL,        "Dec" } },
    [SW_ALU_SHL] = { "<<", { NULL } },
    [SW_ALU_SHR] = { ">>", { NULL } },
};
/* clang-format on */

const char *sw_lowering_update(sw_lowering via, sw_alu alu)
{
    return alus[alu].update[via];
}

bool sw_lowering_is_signed(const sw_instruction *instruction)
{
    sw_alu alu = instruction->alu;
    return (alu == SW_ALU_MIN || alu == SW_ALU_MAX || alu == SW_ALU_DIV) && !instruction->is_unsigned;
}

static uint64_t traits_of(const sw_instruction *at)
{
    bool has_reduction = at->alu != SW_ALU_INC && at->alu != SW_ALU_DEC;
    return 1ULL << (32 + at->alu) | (at->order == SW_ORDER_WEAK ? PLAIN : 0U) |
           (at->is_volatile ? VOLATILE : 0U) | (at->order == SW_ORDER_RELAXED ? RELAXED : 0U) |
           (has_reduction && !sw_order_covers(at->order, SW_ORDER_ACQUIRE) ? IS_RED : 0U) |
           (sw_lowering_is_signed(at) && at->width >= 32 ? SIGNED : 0U) | (at->reads_only ? READS_ONLY : 0U) |
           (at->mbarrier.base != SW_NONE ? HAS_MBARRIER : 0U) |
           (at->a.reg == SW_NONE && at->a.constant == 0 ? FIRST_BARRIER : 0U) |
           (at->compare == SW_CMP_ALWAYS ? ALWAYS : 0U) | (at->is_unsigned ? UNSIGNED : 0U) |
           (at->type ? FLOAT : 0U) | 1ULL << (48 + at->proxy);
}

static uint64_t asynchronous_traits_of(const sw_instruction *at)
{
    return (at->scope == SW_SCOPE_CTA ? IN_BLOCK : 0U) | (at->scope == SW_SCOPE_CLUSTER ? IN_CLUSTER : 0U) |
           (at->order != SW_ORDER_RELAXED ? ORDERED : 0U) | (at->result == SW_NONE ? NO_TOKEN : 0U) |
           (at->a.reg == SW_NONE && at->a.constant == 1 ? ONCE : 0U) |
           (at->flags & SW_FLAG_PARITY ? PARITY : 0U) |
           (at->flags & SW_FLAG_NO_INCREMENT ? NO_INCREMENT : 0U) |
           ((at->bytes == 16) == !!(at->flags & SW_FLAG_BYPASS_L1) ? USUAL_CACHE : 0U);
}

/* What no library's call can say. */
static bool only_ptx_says(const sw_instruction *at, unsigned context)
{
    const unsigned flags =
        SW_FLAG_GENERIC | SW_FLAG_MMIO | SW_FLAG_NON_COHERENT | SW_FLAG_NO_COMPLETE | SW_FLAG_MULTICAST;
    bool has_mbarrier = at->mbarrier.base != SW_NONE || sw_op_is(at->op, SW_IS_MBARRIER);
    return at->flags & flags || at->space != SW_IN_ANY_SPACE || at->type == SW_TYPE_F16 ||
           at->type == SW_TYPE_BF16 || (at->vector && !sw_op_is(at->op, SW_COMPUTES)) ||
           (has_mbarrier && context & (SW_AT_REMOTE | SW_FROM_SHARED));
}

const char *sw_lowering_form(const sw_instruction *instruction, sw_lowering via, unsigned context)
{
    if (context & KERNEL && !(context & (SW_ON_CPU | SW_ON_HIP)) && only_ptx_says(instruction, context))
        return NULL;
    uint64_t traits = traits_of(instruction) | asynchronous_traits_of(instruction) | context;
    if (traits & RELAXED) /* a semaphore without its order is not the library's */
        traits &= ~(uint64_t)(SW_AS_BINARY | SW_AS_HANDOFF);
    for (size_t i = 0; i < SW_COUNT(rows); i++)
        if (rows[i].op == instruction->op && !(rows[i].when & ~traits) && rows[i].forms[via])
            return rows[i].forms[via];
    return NULL;
}

/* NULL if the field is the caller's. */
static const char *word_for(char field, const sw_instruction *instruction, sw_lowering via)
{
    static const char *const comparisons[] = { "", "==", "!=", "<", "<=", ">", ">=" };
    static const char *const amd_scopes[] = { "workgroup", "agent", "agent", "" };
    switch (field) {
    case 'o':
        return orders[instruction->order][via];
    case 'O':
        return orders[sw_order_covers(instruction->order, SW_ORDER_ACQUIRE) ? SW_ORDER_ACQUIRE
                                                                            : SW_ORDER_RELAXED][via];
    case 's':
        return scopes[instruction->scope][via];
    case 'S':
        return amd_scopes[instruction->scope];
    case 'P':
        return sw_proxy_name(instruction->proxy);
    case 'g':
        return instruction->compare ? comparisons[instruction->compare] : alus[instruction->alu].operator;
    case 'u':
        return sw_lowering_update(via, instruction->alu);
    default:
        return NULL;
    }
}

void sw_lowering_expand(const char *form, const sw_instruction *instruction, sw_lowering via,
                        void (*put_field)(const void *context, const char *field), const void *context,
                        sw_text *out)
{
    for (; *form; form++) {
        if (*form != '$') {
            sw_text_append(out, form, 1);
            continue;
        }
        const char *word = word_for(*++form, instruction, via);
        if (word)
            sw_text_put(out, word);
        else
            put_field(context, form);
        form += *form == '(' ? strcspn(form, ")") : 0;
    }
}
