/* Probes of the test language's operations, one instruction each. */
#include "audit/probe.h"
#include "syntax/parse.h"

#include <string.h>

static void add_statement(sw_probes *probes, const char *statement, const char *place)
{
    const char *text =
        sw_arena_format(probes->arena, "PTX one\n{ x=0; x @ %s; }\nP0@cta 0,gpu 0 ;\n%s ;\nexists (0 == 0)\n",
                        place, statement);
    const sw_test *parsed = NULL;
    sw_diag diag = { 0 };
    sw_test *test = text && sw_test_parse(probes->arena, "", text, strlen(text), &parsed, &diag) == SW_OK
                        ? sw_test_clone(probes->arena, parsed)
                        : NULL;
    if (test)
        test->name = strcmp(place, "global") == 0
                         ? sw_arena_format(probes->arena, "%s", statement)
                         : sw_arena_format(probes->arena, "%s (%s)", statement, place);
    probes->failed |= !test;
    if (test)
        sw_probes_of_statement(probes, test);
}

void sw_probes_of_language(sw_probes *probes)
{
    /* clang-format off */
    static const struct { sw_op op; const char *head, *tail; } forms[] = {
        { SW_OP_LOAD, "ld", " r0, x" },          { SW_OP_LOAD, "ld", ".b64 r0, x" },  { SW_OP_LOAD, "ld", ".b128 r0, x" },
        { SW_OP_STORE, "st", " x, 1" },          { SW_OP_STORE, "st", ".b64 x, 1" },  { SW_OP_STORE, "st", ".b128 x, 1" },
        { SW_OP_ATOM, "atom", ".add r0, x, 1" }, { SW_OP_ATOM, "atom", ".exch r0, x, 1" },
        { SW_OP_ATOM, "atom", ".exch.b128 r0, x, 1" },
        { SW_OP_ATOM, "atom", ".add.f32 r0, x, 1.0" }, { SW_OP_ATOM, "atom", ".add.f64 r0, x, 1.0" },
        { SW_OP_CAS, "atom", ".cas r0, x, 0, 1" }, { SW_OP_CAS, "atom", ".cas.b128 r0, x, 0, 1" },
        { SW_OP_RED, "red", ".add x, 1" },
        { SW_OP_FENCE, "fence", "" },
        { SW_OP_SEM_ACQUIRE, "sem.acquire", " x" }, { SW_OP_SEM_RELEASE, "sem.release", " x" },
        { SW_OP_LOCK, "lock", " x" },            { SW_OP_UNLOCK, "unlock", " x" },
    };
    /* clang-format on */
    for (size_t f = 0; f < SW_COUNT(forms); f++) {
        if (probes->backend != SW_CUDA && strstr(forms[f].tail, ".add.f"))
            continue;
        for (sw_test_order order = SW_ORDER_RELAXED; order <= SW_ORDER_SC; order++) {
            bool implied = sw_op_is(forms[f].op, SW_IS_PRIMITIVE); /* its order is not written */
            if (!sw_op_takes_order(forms[f].op, order) || (implied && order == SW_ORDER_RELAXED))
                continue;
            for (sw_test_scope scope = SW_SCOPE_CTA; scope <= SW_SCOPE_SYS; scope++) {
                char statement[64];
                snprintf(statement, sizeof statement, "%s%s%s.%s%s", forms[f].head, implied ? "" : ".",
                         implied ? "" : sw_test_order_name(order), sw_test_scope_name(scope), forms[f].tail);
                add_statement(probes, statement, "global");
                if (!sw_op_is(forms[f].op, SW_IS_MEMORY_FENCE) && scope == SW_SCOPE_CTA)
                    add_statement(probes, statement, "shared");
                if (sw_op_is(forms[f].op, SW_IS_ACCESS) && scope == SW_SCOPE_CTA)
                    add_statement(probes, statement, "local");
            }
        }
    }
}
