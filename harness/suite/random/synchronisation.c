/* Random protocols that pass data by a flag, a barrier or an mbarrier's arrivals. */

#include "ir/barriers.h"
#include "suite/random/draft.h"

/* Runs its statement with `u` as each thread of the set. */
#define EACH_THREAD(threads)             \
    for (int u = 0; (threads) >> u; u++) \
        if ((threads) >> u & 1)

int sw_draft_signal(sw_draft *d, int from, int to)
{
    bool is_shared = sw_draft_threads(d, from, SW_SCOPE_CLUSTER) >> to & 1 && sw_one_in(d, 2);
    int flag = sw_draft_location(d, "flag", is_shared ? sw_draft_shared(d, to) : (sw_location){ 0 });
    sw_instruction store = sw_draft_instruction(d, SW_OP_STORE, flag);
    sw_instruction load = sw_draft_instruction(d, SW_OP_LOAD, flag);
    bool spins = sw_one_in(d, 3);
    if (spins || sw_one_in(d, 2)) { /* a weak spin may be compiled to an endless loop */
        store.order = sw_one_in(d, 4) ? SW_ORDER_RELAXED : SW_ORDER_RELEASE;
        load.order = sw_one_in(d, 4) ? SW_ORDER_RELAXED : SW_ORDER_ACQUIRE;
        store.scope = load.scope = SW_SCOPE_GPU;
    }
    store.a.constant = 1;
    sw_draft_fence(d, from, SW_ORDER_RELEASE);
    sw_draft_append(d, from, store);
    int seen = sw_draft_poll(d, to, load, spins);
    sw_draft_fence(d, to, SW_ORDER_ACQUIRE);
    return seen;
}

void sw_draft_flag(sw_draft *d, int t)
{
    int writer = sw_draft_other(d, t, sw_draft_threads(d, t, SW_SCOPE_GPU));
    int array = sw_draft_common_array(d, t, writer);
    sw_draft_write(d, writer, array);
    sw_draft_read_after(d, t, array, sw_draft_signal(d, writer, t));
}

static unsigned lanes_of(const sw_draft *d, int t)
{
    unsigned lanes = 0;
    for (int u = 0; u < d->builder.test.thread_count; u++)
        lanes |= (unsigned)(d->builder.test.threads[u].warp == d->builder.test.threads[t].warp) << u;
    return lanes;
}

/* The lanes of a warp run different code, so they may not promise .aligned. */
static sw_instruction barrier_for(sw_draft *d, int t, sw_op op)
{
    sw_instruction barrier = sw_draft_instruction(d, op, SW_NONE);
    barrier.flags = lanes_of(d, t) != 1U << t || sw_one_in(d, 2) ? SW_FLAG_UNALIGNED : 0U;
    return barrier;
}

void sw_draft_cluster_barrier(sw_draft *d, int t)
{
    unsigned threads = sw_draft_threads(d, t, SW_SCOPE_CLUSTER);
    EACH_THREAD(threads)
    sw_draft_put(d, u, SW_OP_BAR_CLUSTER);
}

static void split_cluster_barrier(sw_draft *d, unsigned threads, int array)
{
    EACH_THREAD(threads)
    {
        sw_draft_append(d, u, barrier_for(d, u, SW_OP_CLUSTER_ARRIVE));
        if (array != SW_NONE && sw_one_in(d, 3))
            (sw_one_in(d, 2) ? sw_draft_read : sw_draft_write)(d, u, array);
        sw_draft_append(d, u, barrier_for(d, u, SW_OP_CLUSTER_WAIT));
    }
}

static void warp_barrier(sw_draft *d, unsigned lanes)
{
    sw_instruction barrier = sw_instruction_make(SW_OP_BAR_WARP);
    if (lanes == 7 && sw_one_in(d, 3))
        barrier.count = lanes = 3;
    else
        barrier.count = sw_one_in(d, 2) ? UINT32_MAX : (1U << __builtin_popcount(lanes)) - 1;
    EACH_THREAD(lanes)
    {
        sw_instruction own = barrier;
        own.count ^= sw_draft_errs(d) ? 1U << sw_draw(d, 2) : 0;
        sw_draft_append(d, u, own);
    }
}

static void block_barrier(sw_draft *d, unsigned threads, int writer)
{
    int number = 1 + d->names++ % (SW_BLOCK_BARRIERS / 2);
    uint32_t count = sw_one_in(d, 3) ? 0 : SW_WARP_LANES * (uint32_t)sw_warp_count(&d->builder.test, threads);
    EACH_THREAD(threads)
    {
        bool only_arrives = count && u == writer && lanes_of(d, u) == 1U << u && sw_one_in(d, 2);
        sw_instruction barrier = barrier_for(d, u, only_arrives ? SW_OP_BAR_ARRIVE : SW_OP_BAR_SYNC);
        barrier.a.constant = number;
        barrier.count = count + (count && sw_draft_errs(d) ? SW_WARP_LANES : 0);
        sw_draft_append(d, u, barrier);
    }
}

void sw_draft_barrier(sw_draft *d, int t)
{
    unsigned lanes = lanes_of(d, t), block = sw_draft_threads(d, t, SW_SCOPE_CTA);
    unsigned cluster = sw_draft_threads(d, t, SW_SCOPE_CLUSTER);
    int writer = sw_draft_other(d, t, sw_draft_threads(d, t, SW_SCOPE_GPU));
    int array = sw_draft_common_array(d, t, writer);
    sw_draft_write(d, writer, array);
    sw_draft_fence(d, writer, SW_ORDER_RELEASE);
    if (lanes != 1U << t && !sw_one_in(d, 3))
        warp_barrier(d, lanes);
    else if (block != 1U << t && !sw_one_in(d, 4))
        block_barrier(d, block, writer);
    else
        split_cluster_barrier(d, cluster, array);
    sw_draft_read(d, t, array);
}

int sw_draft_mbarrier(sw_draft *d, int t, sw_value arrivals)
{
    sw_location like = sw_draft_shared(d, t);
    bool is_initialised = !sw_one_in(d, 5);
    like.object = SW_OBJECT_MBARRIER;
    like.initial = is_initialised ? arrivals : 0;
    int mbarrier = sw_draft_location(d, "m", like);
    if (is_initialised)
        return mbarrier;
    sw_instruction init = sw_draft_instruction(d, SW_OP_MBARRIER_INIT, mbarrier);
    init.a.constant = arrivals;
    sw_draft_append(d, t, init);
    if (sw_one_in(d, 2)) {
        sw_draft_put(d, t, SW_OP_INIT_FENCE);
        split_cluster_barrier(d, sw_draft_threads(d, t, SW_SCOPE_CLUSTER), SW_NONE);
    } else if (!sw_draft_errs(d)) {
        sw_draft_cluster_barrier(d, t);
    }
    return mbarrier;
}

static sw_instruction counting(sw_draft *d, sw_op op, int mbarrier, sw_value count)
{
    sw_instruction instruction = sw_draft_instruction(d, op, mbarrier);
    instruction.a.constant = count;
    return instruction;
}

/* What makes `count` arrivals and expects `bytes`. The last instruction is left to the caller. */
static sw_instruction arrival(sw_draft *d, int t, int mbarrier, sw_value count, uint32_t bytes, bool drops)
{
    if (bytes && count == 1 && !sw_one_in(d, 3))
        return counting(d, drops ? SW_OP_MBARRIER_DROP_EXPECT : SW_OP_MBARRIER_ARRIVE_EXPECT, mbarrier,
                        bytes);
    if (bytes)
        sw_draft_append(d, t, counting(d, SW_OP_MBARRIER_EXPECT, mbarrier, bytes));
    sw_op op = drops ? SW_OP_MBARRIER_DROP : SW_OP_MBARRIER_ARRIVE;
    if (count > 1 && sw_location_copy(&d->builder.test, mbarrier, t) == d->builder.threads[t].cta &&
        sw_one_in(d, 2)) {
        sw_instruction first = sw_instruction_make(op); /* .noComplete is only .release.cta */
        first.address.base = mbarrier;
        first.flags = SW_FLAG_NO_COMPLETE;
        first.a.constant = count - 1;
        sw_draft_append(d, t, first);
        count = 1;
    }
    return counting(d, op, mbarrier, count);
}

void sw_draft_expect(sw_draft *d, int t, int mbarrier, uint32_t bytes)
{
    bytes *= sw_draft_errs(d) ? 2 : 1;
    sw_draft_append(d, t, arrival(d, t, mbarrier, 1, bytes, false));
}

/* For the phase of a token, or else of that parity. */
static sw_instruction phase_test(sw_draft *d, int mbarrier, int token, sw_value parity)
{
    sw_instruction test = sw_draft_instruction(d, sw_draft_op(d, SW_TESTS_PHASE, 0), mbarrier);
    test.flags = token == SW_NONE ? SW_FLAG_PARITY : 0U;
    test.a = (sw_operand){ token, token == SW_NONE ? parity : 0 };
    test.b.constant = test.op == SW_OP_MBARRIER_TRY && sw_one_in(d, 4) ? 100 : 0;
    return test;
}

/* Says whether the phase is then known to be complete. */
static bool await(sw_draft *d, int t, int mbarrier, int token, int array)
{
    bool spins = sw_one_in(d, 3), drains = !spins && (d->exits || sw_one_in(d, 2));
    int seen = sw_draft_poll(d, t, phase_test(d, mbarrier, token, 0), spins);
    sw_draft_fence(d, t, SW_ORDER_ACQUIRE);
    sw_draft_read_after(d, t, array, seen);
    if (drains)
        sw_draft_poll(d, t, phase_test(d, mbarrier, token, 0), true);
    return spins || drains;
}

void sw_draft_await(sw_draft *d, int t, int mbarrier, int array)
{
    await(d, t, mbarrier, SW_NONE, array);
}

void sw_draft_arrivals(sw_draft *d, int t)
{
    unsigned cluster = sw_draft_threads(d, t, SW_SCOPE_CLUSTER);
    int writer = sw_draft_other(d, t, cluster), token = SW_NONE;
    unsigned arrivers = 1U << writer | 1U << sw_draw_bit(d, cluster);
    int expecter = sw_one_in(d, 2) ? sw_draw_bit(d, arrivers) : SW_NONE;
    sw_value count = 1 + sw_one_in(d, 3), expected = count * __builtin_popcount(arrivers);
    int mbarrier = sw_draft_mbarrier(d, t, sw_draft_errs(d) ? expected + (expected > 1 ? -1 : 1) : expected);
    int array = sw_draft_common_array(d, t, writer);
    sw_draft_write(d, writer, array);
    sw_draft_fence(d, writer, SW_ORDER_RELEASE);
    EACH_THREAD(arrivers)
    {
        uint32_t bytes = u == expecter ? 1 + sw_draw(d, 64) : 0;
        bool drops = expected > count && sw_one_in(d, 2);
        sw_instruction last = arrival(d, u, mbarrier, count, bytes, drops);
        expected -= drops ? count : 0;
        if (u == t && sw_one_in(d, 2))
            last.result = token = sw_draft_register(d, t);
        sw_draft_append(d, u, last);
        if (bytes) {
            int completer = sw_draw_bit(d, cluster);
            sw_draft_append(d, completer, counting(d, SW_OP_MBARRIER_COMPLETE, mbarrier, bytes));
        }
    }
    if (!await(d, t, mbarrier, token, array))
        return;
    if (sw_one_in(d, 2)) { /* a second phase, which shows whether the drops were counted */
        count = 1 + sw_draw(d, (size_t)expected);
        sw_draft_append(d, t, counting(d, SW_OP_MBARRIER_ARRIVE, mbarrier, count));
        sw_draft_poll(d, t, phase_test(d, mbarrier, SW_NONE, 1), false);
    }
    if (sw_one_in(d, 3))
        sw_draft_append(d, t, sw_draft_instruction(d, SW_OP_MBARRIER_INVAL, mbarrier));
}
