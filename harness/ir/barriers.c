#include "ir/barriers.h"

/* The union of the masks of the thread's warp. */
static uint32_t named_lanes(const sw_test *test, int thread)
{
    uint32_t lanes = 0;
    for (const sw_thread *other = test->threads; other < test->threads + test->thread_count; other++)
        for (int i = 0; other->warp == test->threads[thread].warp && i < other->code_count; i++)
            lanes |= sw_ops[other->code[i].op].barrier == SW_BARRIER_WARP ? other->code[i].count : 0;
    return lanes;
}

static uint32_t mask_of(const sw_test *test, int thread, const sw_instruction *barrier)
{
    return barrier->count ? barrier->count : named_lanes(test, thread);
}

bool sw_same_barrier_group(const sw_test *test, int t, const sw_instruction *a, int u,
                           const sw_instruction *b)
{
    const sw_thread *one = &test->threads[t], *other = &test->threads[u];
    sw_barrier_level level = sw_ops[a->op].barrier;
    if (level == SW_BARRIER_NONE || level != sw_ops[b->op].barrier)
        return false;
    if (level == SW_BARRIER_WARP)
        return one->warp == other->warp &&
               (a->count == b->count || mask_of(test, t, a) == mask_of(test, u, b));
    return level == SW_BARRIER_BLOCK ? one->cta == other->cta : one->cluster == other->cluster;
}

static bool names(const sw_test *test, int t, const sw_instruction *barrier, int number, int u,
                  const sw_instruction *other)
{
    return other->a.reg == SW_NONE && other->a.constant == number &&
           sw_same_barrier_group(test, t, barrier, u, other);
}

uint32_t sw_barrier_namers(const sw_test *test, int thread, const sw_instruction *barrier, int number)
{
    uint32_t threads = 0;
    for (int t = 0; t < test->thread_count; t++)
        for (int i = 0; i < test->threads[t].code_count; i++)
            threads |= (uint32_t)names(test, thread, barrier, number, t, &test->threads[t].code[i]) << t;
    return threads;
}

uint32_t sw_barrier_lanes(const sw_test *test, int thread, const sw_instruction *barrier)
{
    if (!barrier->count)
        return sw_barrier_namers(test, thread, barrier, 0);
    uint32_t threads = 0, left = named_lanes(test, thread);
    for (int t = 0; t < test->thread_count; t++) {
        if (test->threads[t].warp != test->threads[thread].warp)
            continue;
        threads |= (uint32_t)((barrier->count & left & -left) != 0) << t;
        left &= left - 1;
    }
    return threads;
}

static bool thread_uses(const sw_thread *thread, unsigned effects)
{
    for (int i = 0; i < thread->code_count; i++)
        if (sw_op_is(thread->code[i].op, effects))
            return true;
    return false;
}

uint32_t sw_barrier_participants(const sw_test *test, int thread, const sw_instruction *barrier, int number)
{
    if (sw_ops[barrier->op].barrier == SW_BARRIER_WARP)
        return sw_barrier_lanes(test, thread, barrier);
    uint32_t threads = sw_barrier_namers(test, thread, barrier, number);
    for (int t = 0; !barrier->count && t < test->thread_count; t++)
        if (sw_same_barrier_group(test, thread, barrier, t, barrier) &&
            thread_uses(&test->threads[t], SW_EXITS))
            threads |= 1U << t;
    return threads;
}

int sw_warp_count(const sw_test *test, uint32_t threads)
{
    uint32_t warps = 0;
    for (int t = 0; t < test->thread_count; t++)
        warps |= threads >> t & 1 ? 1U << test->threads[t].warp : 0;
    return __builtin_popcount(warps);
}

bool sw_block_uses(const sw_test *test, int cta, unsigned effects)
{
    for (int t = 0; t < test->thread_count; t++)
        if (test->threads[t].cta == cta && thread_uses(&test->threads[t], effects))
            return true;
    return false;
}

bool sw_barrier_count_matters(const sw_test *test, int thread, const sw_instruction *barrier)
{
    int number = (int)barrier->a.constant;
    if (!barrier->count)
        return false;
    uint32_t namers = sw_barrier_namers(test, thread, barrier, number);
    bool is_warp = sw_ops[barrier->op].barrier == SW_BARRIER_WARP;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *other = &test->threads[t].code[i];
            bool is_beside =
                is_warp ? sw_same_barrier_group(test, thread, other, t, other) && other->op == barrier->op
                        : names(test, thread, barrier, number, t, other);
            if (is_beside && other->count && other->count != barrier->count)
                return true;
        }
    }
    if (is_warp)
        return sw_barrier_lanes(test, thread, barrier) != namers;
    if (barrier->a.reg != SW_NONE) /* any warp of the block may name it */
        for (int t = 0; t < test->thread_count; t++)
            namers |= (uint32_t)(test->threads[t].cta == test->threads[thread].cta) << t;
    return (int)barrier->count < SW_WARP_LANES * sw_warp_count(test, namers) ||
           sw_block_uses(test, test->threads[thread].cta, SW_ENTERS | SW_EXITS);
}

int sw_barrier_lines(const sw_test *test, int thread, const sw_instruction *barrier, int end)
{
    int lines = 0;
    for (const sw_instruction *at = test->threads[thread].code; at < test->threads[thread].code + end; at++)
        lines += at->op == barrier->op && at->a.constant == barrier->a.constant;
    return lines;
}

bool sw_barrier_may_diverge(const sw_test *test, int thread, const sw_instruction *barrier)
{
    int lines = sw_barrier_lines(test, thread, barrier, test->threads[thread].code_count);
    for (int t = 0; lines > 1 && t < test->thread_count; t++)
        if (t != thread && test->threads[t].warp == test->threads[thread].warp &&
            sw_barrier_lines(test, t, barrier, test->threads[t].code_count) == lines &&
            (thread_uses(&test->threads[t], SW_BRANCHES) || thread_uses(&test->threads[thread], SW_BRANCHES)))
            return true;
    return false;
}
