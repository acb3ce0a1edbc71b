#include "ir/ops.h"

#include "base/diag.h"

#include <string.h>
#include <strings.h>

/* Short names for the table. */
enum {
    RELAXED = 1 << SW_ORDER_RELAXED,
    ACQUIRE = 1 << SW_ORDER_ACQUIRE,
    RELEASE = 1 << SW_ORDER_RELEASE,
    ACQ_REL = 1 << SW_ORDER_ACQ_REL,
    SC = 1 << SW_ORDER_SC,
    WEAK = 1 << SW_ORDER_WEAK,
    PLAIN = WEAK | RELAXED,
    ATOMIC = RELAXED | ACQUIRE | RELEASE | ACQ_REL,
    PRIMITIVE = SW_TAKES_ORDER | SW_TAKES_SCOPE | SW_TAKES_SPACE,
    ACCESS = PRIMITIVE | SW_TAKES_TYPE | SW_TAKES_VECTOR | SW_TAKES_CACHE_HINT,
    OBJECT = SW_TAKES_SPACE | SW_TAKES_OBJECT_TYPE,
    CLUSTER = 1 << SW_SCOPE_CLUSTER,
    SYSTEM = 1 << SW_SCOPE_SYS,
    TASK = SW_IS_API | SW_ENQUEUES,
    HOST_WAIT = SW_IS_API | SW_AWAITS_TASKS,
    NEARBY = 1 << SW_SCOPE_CTA | CLUSTER,
    UPDATES = SW_READS | SW_WRITES,
    BULK = SW_IS_BULK | SW_NEEDS_GPU,
    COPIES = SW_WRITES | SW_COPIES | SW_IS_ASYNC | SW_NEEDS_GPU,
    MBARRIER = UPDATES | SW_IS_REDUCTION | SW_IS_MBARRIER | SW_NEEDS_GPU,
};

#define ORDERED_OBJECT(allowed, usual) \
    .qualifiers = PRIMITIVE | OBJECT, .orders = (allowed), .default_order = (usual), .scopes = NEARBY
#define ARRIVAL ORDERED_OBJECT(RELAXED | RELEASE, SW_ORDER_RELEASE), .effects = MBARRIER
#define TRANSACTION ORDERED_OBJECT(RELAXED, SW_ORDER_RELAXED), .effects = MBARRIER
#define PHASE_TEST                                       \
    ORDERED_OBJECT(RELAXED | ACQUIRE, SW_ORDER_ACQUIRE), \
        .flags = SW_FLAG_PARITY, .effects = SW_READS | SW_IS_MBARRIER | SW_TESTS_PHASE | SW_NEEDS_GPU
#define RESTRICTED(order, scope)                                                                            \
    .noun = "fence", .operands = "", .qualifiers = SW_TAKES_ORDER | SW_TAKES_SCOPE, .orders = (order),      \
    .default_order = SW_ORDER_##order, .scopes = (scope), .effects = SW_IS_RESTRICTED_FENCE | SW_NEEDS_GPU, \
    .sm = 90, .clause = "membar/fence"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers" /* a spelling is often only a name */

const sw_op_info sw_ops[] = {
#define SW_OP(name, number, ...) [number] = { __VA_ARGS__ },
#include "ir/ops.def"
#undef SW_OP
};

const size_t sw_op_count = SW_COUNT(sw_ops);

const sw_scope_spelling sw_scope_spellings[] = {
    { "gpu", SW_SCOPE_GPU },         { "cta", SW_SCOPE_CTA },   { "sys", SW_SCOPE_SYS },
    { "cluster", SW_SCOPE_CLUSTER }, { "block", SW_SCOPE_CTA }, { "workgroup", SW_SCOPE_CTA },
    { "device", SW_SCOPE_GPU },      { "agent", SW_SCOPE_GPU }, { "system", SW_SCOPE_SYS },
    { NULL, SW_SCOPE_CTA },
};

bool sw_test_scope_find(const char *name, size_t length, sw_test_scope *out)
{
    for (const sw_scope_spelling *row = sw_scope_spellings; row->name; row++) {
        if (length && *row->name == (*name | ' ') && strncasecmp(row->name, name, length) == 0 &&
            !row->name[length]) {
            *out = row->scope;
            return true;
        }
    }
    return false;
}

const char *sw_test_scope_name(sw_test_scope scope)
{
    static const char *const names[] = { "cta", "cluster", "gpu", "sys" };
    return names[scope];
}

const char *sw_test_order_name(sw_test_order order)
{
    static const char *const names[] = { "weak", "relaxed", "acquire", "release", "acq_rel", "sc" };
    return names[order];
}

const char *sw_proxy_name(sw_proxy proxy)
{
    static const char *const names[] = { "generic", "constant", "surface",   "texture",
                                         "async",   "alias",    "tensormap", "non-coherent" };
    return names[proxy];
}

const char *sw_alu_name(sw_alu alu)
{
    static const char *const names[] = { "mov", "add", "sub", "mul", "div", "and", "or",
                                         "xor", "min", "max", "inc", "dec", "shl", "shr" };
    return names[alu];
}

const char *sw_flag_name(unsigned flag)
{
    static const char *const names[] = { "generic",
                                         "mmio",
                                         "nc",
                                         "parity",
                                         "noComplete",
                                         "noinc",
                                         "multicast::cluster",
                                         "cg",
                                         [12] = "programmatic",
                                         "cooperative" };
    size_t index = (size_t)__builtin_ctz(flag);
    return index < SW_COUNT(names) ? names[index] : NULL;
}

const char *sw_space_name(sw_state_space space)
{
    static const char *const names[] = { "", "global", "shared::cta", "shared::cluster", "local" };
    return names[space];
}
