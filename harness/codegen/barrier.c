#include "codegen/barrier.h"

enum { BLOCK, WARP, CLUSTER, KINDS, LARGEST_ID = 0xffff };

int sw_barrier_key(const sw_test *test, int thread, const sw_instruction *instruction)
{
    const sw_thread *where = &test->threads[thread];
    if (sw_ops[instruction->op].barrier == SW_BARRIER_WARP)
        return where->warp * KINDS + WARP;
    if (sw_ops[instruction->op].barrier == SW_BARRIER_CLUSTER)
        return where->cluster * KINDS + CLUSTER;
    return ((int)(instruction->a.constant & LARGEST_ID) * SW_MAX_THREADS + where->cta) * KINDS + BLOCK;
}

int sw_barrier_uses(const sw_test *test, int key, int thread, int end)
{
    int uses = 0;
    for (int i = 0; i < end; i++) {
        const sw_instruction *instruction = &test->threads[thread].code[i];
        uses += sw_op_is_barrier(instruction->op) && sw_barrier_key(test, thread, instruction) == key;
    }
    return uses;
}

static int all_uses(const sw_test *test, int key, int thread)
{
    return sw_barrier_uses(test, key, thread, test->threads[thread].code_count);
}

uint32_t sw_barrier_members(const sw_test *test, int key)
{
    uint32_t threads = 0;
    for (int t = 0; t < test->thread_count; t++)
        threads |= (uint32_t)(all_uses(test, key, t) > 0) << t;
    return threads;
}

int sw_barrier_ordinal(const sw_test *test, int key)
{
    const int next_id = SW_MAX_THREADS * KINDS;
    int ordinal = 0;
    for (int lower = key - next_id; lower >= 0; lower -= next_id)
        ordinal += sw_barrier_members(test, lower) != 0;
    return ordinal;
}

static sw_status check_barrier(const sw_test *test, int t, int at, sw_diag *diag)
{
    const sw_instruction *barrier = &test->threads[t].code[at];
    bool numbered = sw_ops[barrier->op].barrier == SW_BARRIER_BLOCK;
    if (numbered &&
        (barrier->a.reg != SW_NONE || barrier->a.constant < 0 || barrier->a.constant > LARGEST_ID))
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "P%d's barrier number is not a constant from 0 to %d", t,
                       LARGEST_ID);
    if (sw_is_jumped_over(&test->threads[t], at))
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "a branch of P%d goes past a barrier, so instances could diverge at it", t);
    int key = sw_barrier_key(test, t, barrier), uses = all_uses(test, key, t);
    if (!sw_op_is(barrier->op, SW_WAITS) && sw_barrier_uses(test, key, t, at + 1) < uses)
        return sw_fail(
            diag, SW_ERR_UNSUPPORTED,
            "P%d names a barrier again after arriving at it, and could be counted twice in one phase", t);
    for (int other = 0; other < test->thread_count; other++) {
        int other_uses = all_uses(test, key, other);
        if (other_uses && other_uses != uses)
            return sw_fail(diag, SW_ERR_UNSUPPORTED, "P%d and P%d pass a barrier a different number of times",
                           t, other);
    }
    return SW_OK;
}

/* The thread's next barrier from instruction *at, or NULL. */
static const sw_instruction *next_barrier(const sw_thread *thread, int *at)
{
    while (*at < thread->code_count && !sw_op_is_barrier(thread->code[*at].op))
        ++*at;
    return *at < thread->code_count ? &thread->code[*at] : NULL;
}

/* Whether everyone whom thread `t` waits for has reached its barrier as often as it has. */
static bool can_pass(const sw_test *test, int t, const int *at)
{
    const sw_instruction *barrier = &test->threads[t].code[at[t]];
    int key = sw_barrier_key(test, t, barrier), phase = sw_barrier_uses(test, key, t, at[t] + 1);
    for (int other = 0; other < test->thread_count && sw_op_is(barrier->op, SW_WAITS); other++) {
        int reached = at[other] + (at[other] < test->threads[other].code_count);
        if (all_uses(test, key, other) && sw_barrier_uses(test, key, other, reached) < phase)
            return false;
    }
    return true;
}

/* A thread that times out goes on to its barriers, even those that the model says it never reaches. */
static sw_status check_order(const sw_test *test, sw_diag *diag)
{
    int at[SW_MAX_THREADS] = { 0 };
    for (bool moved = true; moved;) {
        moved = false;
        for (int t = 0; t < test->thread_count; t++)
            next_barrier(&test->threads[t], &at[t]);
        for (int t = 0; t < test->thread_count && !moved; t++) {
            moved = next_barrier(&test->threads[t], &at[t]) && can_pass(test, t, at);
            at[t] += moved;
        }
    }
    for (int t = 0; t < test->thread_count; t++)
        if (next_barrier(&test->threads[t], &at[t]))
            return sw_fail(diag, SW_ERR_UNSUPPORTED,
                           "P%d would wait at a barrier for ever, and a barrier cannot time out", t);
    return SW_OK;
}

sw_status sw_barriers_check(const sw_test *test, sw_diag *diag)
{
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            if (sw_op_is_barrier(test->threads[t].code[i].op))
                SW_TRY(check_barrier(test, t, i, diag));
    return check_order(test, diag);
}
