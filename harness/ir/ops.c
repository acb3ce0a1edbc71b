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
    PLAIN = 1 << SW_ORDER_WEAK | RELAXED,
    ATOMIC = RELAXED | ACQUIRE | RELEASE | ACQ_REL,
    PRIMITIVE = SW_TAKES_ORDER | SW_TAKES_SCOPE | SW_TAKES_SPACE,
    ACCESS = PRIMITIVE | SW_TAKES_TYPE | SW_TAKES_CACHE_HINT,
    UPDATES = SW_READS | SW_WRITES,
    BULK = SW_IS_BULK | SW_NEEDS_GPU,
};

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
        if (strlen(row->name) == length && strncasecmp(row->name, name, length) == 0) {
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
    static const char *const names[] = { "generic", "constant", "surface", "texture", "async", "alias" };
    return names[proxy];
}

const char *sw_alu_name(sw_alu alu)
{
    static const char *const names[] = { "mov", "add", "sub", "mul", "div", "and",
                                         "or",  "xor", "min", "max", "inc", "dec" };
    return names[alu];
}
