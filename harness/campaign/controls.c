#include "campaign/controls.h"

#include "lang/weaken.h"

enum { NO_SC = 1, NARROW = 2, RELAX = 4, TO_DEVICE = 8, EVERY_THREAD = -1 };

/* False if the instruction goes. */
static bool weaken(sw_instruction *instruction, unsigned steps, bool on_host, bool all_threads)
{
    bool is_fence = instruction->op == SW_OP_FENCE || instruction->op == SW_OP_PROXY_FENCE;
    if (steps & RELAX && (is_fence || (all_threads && sw_op_is_barrier(instruction->op))))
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

static sw_test *apply(sw_arena *arena, const sw_test *test, unsigned steps, int only)
{
    sw_test *copy = sw_test_clone(arena, test);
    for (int t = 0; copy && t < copy->thread_count; t++) {
        sw_thread *thread = &copy->threads[t];
        if (only != EVERY_THREAD && only != t)
            continue;
        int kept = 0;
        for (int i = 0; i < thread->code_count; i++)
            if (weaken(&thread->code[i], steps, thread->is_host, only == EVERY_THREAD))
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
        unsigned steps;
    } wholes[] = {
        { "device-scope", TO_DEVICE }, { "no-sc", NO_SC }, /* then each thread relaxed alone */
        { "block-scope", NARROW },     { "relaxed", RELAX }, { "relaxed-block-scope", RELAX | NARROW },
    };
    enum { SLIGHT = 2 };
    int thread = number - SLIGHT;
    bool one_thread = thread >= 0 && thread < SW_MAX_THREADS;
    *out = (sw_weakening){ .is_slight = thread < SW_MAX_THREADS };
    if (one_thread && thread >= test->thread_count)
        return SW_OK;
    int whole = thread < 0 ? number : number - SW_MAX_THREADS;
    out->how = one_thread ? sw_arena_format(arena, "P%d-relaxed", thread) : wholes[whole].how;
    sw_test *copy = one_thread ? apply(arena, test, RELAX, thread)
                               : apply(arena, test, wholes[whole].steps, EVERY_THREAD);
    if (!copy || !out->how || !(copy->name = sw_arena_format(arena, "%.150s~%s", test->name, out->how)))
        return sw_fail_nomem(diag);
    copy->description = "";
    out->test = copy;
    return SW_OK;
}
