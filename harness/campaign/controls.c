#include "campaign/controls.h"

#include "ir/weaken.h"

enum { NO_SC = 1, NARROW = 2, RELAX = 4, TO_DEVICE = 8 };

/* False if the instruction goes. */
static bool weaken(sw_instruction *instruction, unsigned steps, bool on_host, bool drop_barriers)
{
    bool is_fence = sw_op_is(instruction->op, SW_IS_FENCE);
    if (steps & RELAX && (is_fence || (drop_barriers && sw_op_is_barrier(instruction->op))))
        return false;
    if (instruction->order == SW_ORDER_WEAK)
        return true;
    sw_test_order order = instruction->order;
    sw_test_scope scope = instruction->scope;
    if (steps & RELAX)
        order = SW_ORDER_RELAXED;
    if (steps & NO_SC && order == SW_ORDER_SC)
        order = SW_ORDER_ACQ_REL;
    if (steps & NARROW && !on_host)
        scope = SW_SCOPE_CTA;
    if (steps & TO_DEVICE && !on_host && scope == SW_SCOPE_SYS)
        scope = SW_SCOPE_GPU;
    *instruction = sw_instruction_with(*instruction, order, scope);
    return true;
}

static sw_test *apply(sw_arena *arena, const sw_test *test, unsigned all, int chosen, unsigned one)
{
    sw_test *copy = sw_test_clone(arena, test);
    for (int t = 0; copy && t < copy->thread_count; t++) {
        sw_thread *thread = &copy->threads[t];
        unsigned steps = all | (t == chosen ? one : 0);
        int kept = 0;
        for (int i = 0; i < thread->code_count; i++)
            if (weaken(&thread->code[i], steps, sw_thread_is_host(thread), all & RELAX))
                thread->code[kept++] = thread->code[i];
        thread->code_count = kept;
    }
    return copy;
}

sw_status sw_weakening_make(sw_arena *arena, const sw_test *test, int number, sw_weakening *out,
                            sw_diag *diag)
{
    static const struct {
        const char *how;
        unsigned all, one; /* the steps for every thread, and for each thread in turn */
        bool is_slight;
    } kinds[] = {
        { "device-scope", TO_DEVICE, 0, true }, { "no-sc", NO_SC, 0, true },
        { "relaxed", 0, RELAX, true },          { "block-scope", NARROW, 0, false },
        { "relaxed", RELAX, 0, false },         { "relaxed-block-scope", RELAX | NARROW, 0, false },
    };
    _Static_assert(SW_COUNT(kinds) * SW_MAX_THREADS == SW_WEAKENINGS, "a number for each kind and thread");
    int kind = number / SW_MAX_THREADS, thread = number % SW_MAX_THREADS;
    *out = (sw_weakening){ .is_slight = kinds[kind].is_slight };
    if (thread >= (kinds[kind].one ? test->thread_count : 1))
        return SW_OK;
    sw_test *copy = apply(arena, test, kinds[kind].all, thread, kinds[kind].one);
    if (!copy)
        return sw_fail_nomem(diag);
    copy->name = kinds[kind].one ? sw_arena_format(arena, "%s~P%d-%s", test->name, thread, kinds[kind].how)
                                 : sw_arena_format(arena, "%s~%s", test->name, kinds[kind].how);
    copy->description = "";
    out->test = copy;
    return copy->name ? SW_OK : sw_fail_nomem(diag);
}
