#include "codegen/barrier.h"

#include "ir/barriers.h"

enum { BLOCK, WARP, CLUSTER, KINDS };

bool sw_may_time_out(const sw_thread *thread, int at)
{
    sw_op op = thread->code[at].op;
    return sw_op_is(op, SW_RETRIES) || op == SW_OP_MBARRIER_WAIT || sw_branch_goes_back(thread, at);
}

bool sw_may_have_timed_out(const sw_thread *thread, int end)
{
    for (int i = 0; i < end; i++)
        if (sw_may_time_out(thread, i))
            return true;
    return false;
}

bool sw_comes_before(const sw_thread *thread, unsigned effects, int end)
{
    for (int i = 0; i < end; i++)
        if (sw_op_is(thread->code[i].op, effects))
            return true;
    return false;
}

/* ---- Who meets */

int sw_cluster_barrier_key(const sw_test *test, int thread)
{
    return test->threads[thread].cluster * KINDS + CLUSTER;
}

/* SW_NONE if it is no barrier. */
static int key_of(const sw_test *test, int thread, const sw_instruction *at)
{
    const sw_thread *where = &test->threads[thread];
    switch (sw_ops[at->op].barrier) {
    case SW_BARRIER_WARP:
        return ((int)sw_barrier_lanes(test, thread, at) * SW_MAX_THREADS + where->warp) * KINDS + WARP;
    case SW_BARRIER_BLOCK:
        return ((int)at->a.constant * SW_MAX_THREADS + where->cta) * KINDS + BLOCK;
    case SW_BARRIER_CLUSTER:
        return sw_cluster_barrier_key(test, thread);
    case SW_BARRIER_NONE:
        break;
    }
    return SW_NONE;
}

int sw_barrier_uses(const sw_test *test, int key, int thread, int end, unsigned effects)
{
    int uses = 0;
    for (int i = 0; i < end; i++) {
        const sw_instruction *at = &test->threads[thread].code[i];
        uses += sw_op_is(at->op, effects) && key_of(test, thread, at) == key;
    }
    return uses;
}

static int all_uses(const sw_test *test, int key, int thread, unsigned effects)
{
    return sw_barrier_uses(test, key, thread, test->threads[thread].code_count, effects);
}

static uint32_t namers_of(const sw_test *test, int key)
{
    uint32_t threads = 0;
    for (int t = 0; t < test->thread_count; t++)
        threads |= (uint32_t)(all_uses(test, key, t, SW_ARRIVES | SW_WAITS) > 0) << t;
    return threads;
}

/* A bar.arrive needs a count, since it is over before the others have come. */
static int quorum_of(const sw_test *test, int key)
{
    int most = sw_warp_count(test, namers_of(test, key)), quorum = 0;
    for (int t = 0; key % KINDS == BLOCK && t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *at = &test->threads[t].code[i];
            if (key_of(test, t, at) != key || (!at->count && sw_op_is(at->op, SW_WAITS)))
                continue;
            int warps = at->count && at->count / SW_WARP_LANES < (uint32_t)most
                            ? (int)at->count / SW_WARP_LANES
                            : most;
            quorum = quorum && quorum < warps ? quorum : warps;
        }
    }
    return quorum;
}

sw_meeting sw_barrier_meeting(const sw_test *test, int thread, const sw_instruction *barrier)
{
    sw_meeting meeting = { .key = key_of(test, thread, barrier) };
    meeting.quorum = quorum_of(test, meeting.key);
    meeting.threads = namers_of(test, meeting.key);
    if (!meeting.quorum)
        meeting.threads |= sw_barrier_participants(test, thread, barrier, (int)barrier->a.constant);
    meeting.warps = sw_warp_count(test, meeting.threads);
    return meeting;
}

int sw_barrier_ordinal(const sw_test *test, int key)
{
    const int next_id = SW_MAX_THREADS * KINDS;
    int ordinal = 0;
    for (int lower = key - next_id; lower >= 0; lower -= next_id)
        ordinal += namers_of(test, lower) != 0;
    return ordinal;
}

/* ---- Whether they are regular */

/* PTX ISA, "barrier.cluster": every thread of the cluster arrives and waits in turn. The threads that play no
 * role pass it as often as the others, so that number must be one for all clusters. */
static const char *cluster_irregularity(const sw_test *test, int t, int at)
{
    int key = sw_cluster_barrier_key(test, t), phases = all_uses(test, key, t, SW_ARRIVES);
    int open = sw_barrier_uses(test, key, t, at, SW_ARRIVES) - sw_barrier_uses(test, key, t, at, SW_WAITS);
    if (open != !sw_op_is(test->threads[t].code[at].op, SW_ARRIVES))
        return "a thread does not arrive and wait in turn";
    for (int u = 0; u < test->thread_count; u++) {
        int other_key = sw_cluster_barrier_key(test, u),
            other_phases = all_uses(test, other_key, u, SW_ARRIVES);
        if (other_phases != phases && (other_phases || other_key == key))
            return "threads pass the cluster's barrier a different number of times";
    }
    return NULL;
}

static const char *irregularity_of(const sw_test *test, int t, int at)
{
    const sw_thread *thread = &test->threads[t];
    if (sw_is_jumped_over(thread, at) || sw_comes_before(thread, SW_EXITS, at))
        return "a branch or exit goes past a barrier, so instances could diverge at it";
    sw_meeting meeting = sw_barrier_meeting(test, t, &thread->code[at]);
    if (meeting.key % KINDS == CLUSTER)
        return cluster_irregularity(test, t, at);
    int uses = all_uses(test, meeting.key, t, SW_ARRIVES);
    if (!sw_op_is(thread->code[at].op, SW_WAITS) &&
        sw_barrier_uses(test, meeting.key, t, at + 1, SW_ARRIVES) < uses)
        return "a thread names a barrier again after arriving at it, and could be counted twice in one phase";
    if (meeting.quorum > 1 && meeting.quorum < meeting.warps)
        return "a barrier's count leaves out some of the warps that name it";
    for (uint32_t left = meeting.threads; left; left &= left - 1)
        if (all_uses(test, meeting.key, __builtin_ctz(left), SW_ARRIVES) != uses)
            return "threads pass a barrier a different number of times";
    return NULL;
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
    int key = key_of(test, t, barrier), phase = sw_barrier_uses(test, key, t, at[t] + 1, SW_ARRIVES);
    for (int other = 0; other < test->thread_count && sw_op_is(barrier->op, SW_WAITS); other++) {
        int reached = at[other] + (at[other] < test->threads[other].code_count);
        if (all_uses(test, key, other, SW_ARRIVES) &&
            sw_barrier_uses(test, key, other, reached, SW_ARRIVES) < phase)
            return false;
    }
    return true;
}

/* A thread that times out goes on to its barriers, even those that the model says it never reaches. */
static bool can_deadlock(const sw_test *test)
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
            return true;
    return false;
}

const char *sw_barriers_irregularity(const sw_test *test)
{
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const char *why =
                sw_op_is_barrier(test->threads[t].code[i].op) ? irregularity_of(test, t, i) : NULL;
            if (why)
                return why;
        }
    }
    return can_deadlock(test) ? "threads could wait at their barriers for ever" : NULL;
}

/* Whether thread `u` writes, or arrives at another barrier, after it has waited for that phase. */
static bool acts_after(const sw_test *test, int u, int key, int phase)
{
    const sw_thread *thread = &test->threads[u];
    for (int i = 0; i < thread->code_count; i++) {
        const sw_instruction *at = &thread->code[i];
        if (sw_op_is(at->op, SW_WRITES | SW_IS_ASYNC | SW_ARRIVES) && key_of(test, u, at) != key &&
            sw_barrier_uses(test, key, u, i, SW_WAITS) &&
            sw_barrier_uses(test, key, u, i, SW_ARRIVES) >= phase)
            return true;
    }
    return false;
}

bool sw_timeouts_pass_barriers(const sw_test *test)
{
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        for (int i = 0; i < thread->code_count; i++) {
            if (!sw_op_is(thread->code[i].op, SW_ARRIVES) || !sw_may_have_timed_out(thread, i))
                continue;
            int key = key_of(test, t, &thread->code[i]),
                phase = sw_barrier_uses(test, key, t, i + 1, SW_ARRIVES);
            for (int u = 0; u < test->thread_count; u++)
                if (u != t && acts_after(test, u, key, phase))
                    return true;
        }
    }
    return false;
}
