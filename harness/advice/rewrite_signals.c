/* Rewritings that add, move or remove arrivals, waits and barriers. Other accesses keep their order. */

#include "advice/patch.h"
#include "ir/barriers.h"

enum { MOVE = 3, NEW_SIGNAL = 4 }; /* costs */

/* The places for something new, latest first: a wait costs least there. */
typedef struct {
    int at[SW_MAX_INSTRUCTIONS + 1];
    int count;
} gaps;

static gaps gaps_of(const sw_thread *thread)
{
    gaps found = { .count = 0 };
    for (int i = thread->code_count; i >= 0; i--)
        if (sw_gap_before(thread, i) != SW_NONE)
            found.at[found.count++] = sw_gap_before(thread, i);
    return found;
}

static void try_everywhere(sw_rewrites *list, int t, sw_instruction instruction)
{
    gaps places = gaps_of(&list->test->threads[t]);
    for (int i = 0; i < places.count; i++) {
        sw_patch patch = sw_patch_start(list, NEW_SIGNAL);
        bool is_test = sw_op_is(instruction.op, SW_TESTS_PHASE);
        if (is_test)
            instruction.result = sw_patch_register(&patch, t, 32, 0);
        sw_patch_insert(&patch, t, places.at[i], instruction);
        if (is_test)
            sw_patch_loop(&patch, t, places.at[i]);
        sw_patch_finish(&patch, t);
    }
}

static void try_moving(sw_rewrites *list, int t, int from)
{
    gaps places = gaps_of(&list->test->threads[t]);
    for (int i = places.count - 1; i >= 0; i--) {
        if (places.at[i] == from || places.at[i] == from + 1)
            continue;
        sw_patch patch = sw_patch_start(list, MOVE);
        sw_patch_move(&patch, t, from, places.at[i]);
        sw_patch_finish(&patch, t);
    }
}

static bool thread_has(const sw_thread *thread, sw_op op)
{
    for (int i = 0; i < thread->code_count; i++)
        if (thread->code[i].op == op)
            return true;
    return false;
}

static sw_instruction on_mbarrier(sw_op op, sw_address mbarrier, sw_value operand)
{
    sw_instruction instruction = sw_instruction_make(op);
    *(sw_op_is(op, SW_IS_MBARRIER) ? &instruction.address : &instruction.mbarrier) = mbarrier;
    instruction.a.constant = operand;
    instruction.flags = sw_op_is(op, SW_TESTS_PHASE) ? SW_FLAG_PARITY : 0;
    return instruction;
}

/* What thread `t` may have left out on an mbarrier that the test uses. */
static void try_mbarrier(sw_rewrites *list, int t, sw_address mbarrier)
{
    if (!list->test->locations[mbarrier.base].object) {
        try_everywhere(list, t, on_mbarrier(SW_OP_MBARRIER_WAIT, mbarrier, 0));
        return;
    }
    for (int parity = 0; parity < 2; parity++)
        try_everywhere(list, t, on_mbarrier(SW_OP_MBARRIER_TRY, mbarrier, parity));
    try_everywhere(list, t, on_mbarrier(SW_OP_MBARRIER_ARRIVE, mbarrier, 1));
    if (thread_has(&list->test->threads[t], SW_OP_ASYNC_COPY))
        try_everywhere(list, t, on_mbarrier(SW_OP_ASYNC_ARRIVE, mbarrier, 0));
}

/* An index is a register, so only its own thread can name that address. */
static void try_mbarriers(sw_rewrites *list, int t)
{
    enum { MOST_ADDRESSES = 16 };
    const sw_test *test = list->test;
    sw_address tried[MOST_ADDRESSES];
    int count = 0;
    for (int u = 0; u < test->thread_count; u++) {
        for (const sw_instruction *at = test->threads[u].code;
             at < test->threads[u].code + test->threads[u].code_count; at++) {
            sw_address named = sw_op_is(at->op, SW_IS_MBARRIER) ? at->address : at->mbarrier;
            bool is_new =
                named.base != SW_NONE && (named.index == SW_NONE || u == t) && count < MOST_ADDRESSES;
            for (int i = 0; i < count; i++)
                is_new &= named.base != tried[i].base || named.index != tried[i].index ||
                          named.offset != tried[i].offset;
            if (is_new)
                try_mbarrier(list, t, tried[count++] = named);
        }
    }
}

static void try_before(sw_rewrites *list, int t, int at, sw_instruction instruction)
{
    sw_patch patch = sw_patch_start(list, NEW_SIGNAL);
    sw_patch_insert(&patch, t, at, instruction);
    sw_patch_finish(&patch, t);
}

static void try_around(sw_rewrites *list, int t, int at)
{
    const sw_thread *thread = &list->test->threads[t];
    const sw_instruction *instruction = &thread->code[at];
    sw_op op = instruction->op;
    if (sw_op_is(op, SW_TESTS_PHASE) && !sw_is_in_loop(thread, at)) {
        sw_patch patch = sw_patch_start(list, MOVE);
        sw_patch_loop(&patch, t, at);
        sw_patch_finish(&patch, t);
    }
    if (!sw_op_is(op, SW_TESTS_PHASE) &&
        (sw_op_is_barrier(op) || sw_op_is(op, SW_IS_MBARRIER) || op == SW_OP_ASYNC_ARRIVE))
        try_moving(list, t, at);
    if (op == SW_OP_MBARRIER_INIT)
        try_before(list, t, at, on_mbarrier(SW_OP_MBARRIER_INVAL, instruction->address, 0));
    if (instruction->mbarrier.base != SW_NONE && sw_op_is(op, SW_WRITES))
        try_before(list, t, at,
                   on_mbarrier(SW_OP_MBARRIER_ARRIVE_EXPECT, instruction->mbarrier,
                               sw_transaction_bytes(instruction)));
}

/* The halves of the cluster's barrier, and any barrier that a neighbour has more often. */
static void try_joining(sw_rewrites *list, int t)
{
    const sw_test *test = list->test;
    for (int u = 0; u < test->thread_count; u++) {
        for (int i = 0; i < test->threads[u].code_count; i++) {
            const sw_instruction *barrier = &test->threads[u].code[i];
            if (!sw_op_is_barrier(barrier->op) || barrier->a.reg != SW_NONE ||
                !sw_same_barrier_group(test, t, barrier, u, barrier))
                continue;
            if (sw_barrier_lines(test, u, barrier, i) ==
                sw_barrier_lines(test, t, barrier, test->threads[t].code_count)) {
                sw_instruction joined = *barrier;
                joined.op = joined.op == SW_OP_BAR_ARRIVE ? SW_OP_BAR_SYNC : joined.op;
                try_everywhere(list, t, joined);
            }
        }
    }
    if (thread_has(&test->threads[t], SW_OP_CLUSTER_ARRIVE))
        try_everywhere(list, t, sw_instruction_make(SW_OP_CLUSTER_WAIT));
}

void sw_rewrite_signals(sw_rewrites *list)
{
    for (int t = 0; t < list->test->thread_count; t++) {
        for (int i = 0; i < list->test->threads[t].code_count; i++)
            try_around(list, t, i);
        try_mbarriers(list, t);
        try_joining(list, t);
    }
}

static bool has_waited_on(const sw_test *test, const sw_thread *thread, int end, sw_address counter)
{
    for (int i = 0; i < end; i++)
        if (sw_op_is(thread->code[i].op, SW_READS) && sw_is_in_loop(thread, i) &&
            sw_address_overlap(test, thread->code[i].address, counter))
            return true;
    return false;
}

/* A waiter misses its value if the counter is reset under it, or moves on while it asks for equality. */
void sw_rewrite_counters(sw_rewrites *list)
{
    for (int t = 0; t < list->test->thread_count; t++) {
        const sw_thread *thread = &list->test->threads[t];
        for (int i = 0; i < thread->code_count; i++) {
            sw_instruction instruction = thread->code[i];
            bool resets =
                instruction.op == SW_OP_STORE && has_waited_on(list->test, thread, i, instruction.address);
            if (!resets && !(sw_branch_goes_back(thread, i) && instruction.compare == SW_CMP_NE))
                continue;
            sw_patch patch = sw_patch_start(list, MOVE);
            instruction.compare = SW_CMP_LT;
            if (resets) {
                sw_patch_remove(&patch, t, i);
                sw_patch_warn(
                    &patch,
                    "the counter is no longer reset, so each later round must wait for a larger count");
            } else {
                sw_patch_replace(&patch, t, i, instruction);
            }
            sw_patch_finish(&patch, t);
        }
    }
}

static int free_barrier(const sw_test *test)
{
    unsigned used = 0;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *instruction = &test->threads[t].code[i];
            if (sw_ops[instruction->op].barrier == SW_BARRIER_BLOCK)
                used |= 1U << instruction->a.constant;
        }
    }
    int number = 0;
    while (number + 1 < SW_BLOCK_BARRIERS && used >> number & 1)
        number++;
    return number;
}

/* Threads `t` and `u` meet at those positions. The others that the barrier is for come where the one of those
 * two does whose code is as long as theirs, or else last. */
static void try_meeting(sw_rewrites *list, sw_instruction barrier, const int threads[2], const int at[2])
{
    const sw_test *test = list->test;
    sw_patch patch = sw_patch_start(list, 0);
    for (int v = 0; v < test->thread_count; v++) {
        const sw_thread *thread = &test->threads[v];
        int position = gaps_of(thread).at[0];
        for (int k = 0; k < 2; k++)
            if (v != threads[1 - k] && thread->code_count == test->threads[threads[k]].code_count)
                position = at[k];
        if (sw_same_barrier_group(test, threads[0], &barrier, v, &barrier))
            sw_patch_insert(&patch, v, position, barrier);
    }
    sw_patch_finish(&patch, SW_NONE);
}

static sw_op op_at(const sw_thread *thread, int at)
{
    return at < thread->code_count ? thread->code[at].op : SW_OP_EXIT;
}

/* Positions before one kind of instruction come first: in the source they are likely to be one line. */
static void try_positions(sw_rewrites *list, sw_instruction barrier, int t, int u)
{
    const sw_thread *a = &list->test->threads[t], *b = &list->test->threads[u];
    gaps first = gaps_of(a), second = gaps_of(b);
    for (int pass = 0; pass < 2; pass++)
        for (int i = first.count - 1; i >= 0; i--)
            for (int j = second.count - 1; j >= 0; j--)
                if ((op_at(a, first.at[i]) != op_at(b, second.at[j])) == pass)
                    try_meeting(list, barrier, (int[]){ t, u }, (int[]){ first.at[i], second.at[j] });
}

/* The narrowest barrier that two threads share, at each pair of positions. */
void sw_rewrite_new_barriers(sw_rewrites *list)
{
    const sw_test *test = list->test;
    for (int t = 0; t < test->thread_count; t++) {
        for (int u = t + 1; u < test->thread_count; u++) {
            const sw_thread *a = &test->threads[t], *b = &test->threads[u];
            if (sw_thread_is_host(a) || a->cluster != b->cluster)
                continue;
            sw_instruction barrier = sw_instruction_make(a->warp == b->warp ? SW_OP_BAR_WARP
                                                         : a->cta == b->cta ? SW_OP_BAR_SYNC
                                                                            : SW_OP_BAR_CLUSTER);
            barrier.a.constant = barrier.op == SW_OP_BAR_SYNC ? free_barrier(test) : 0;
            try_positions(list, barrier, t, u);
        }
    }
}

void sw_rewrite_fewer_barriers(sw_rewrites *list)
{
    sw_edits steps = { 0 };
    list->status = sw_test_weakenings(list->adviser->arena, list->test, &steps, list->adviser->diag);
    for (const sw_edit *step = steps.edits; step && step < steps.edits + steps.count; step++) {
        if (step->kind != SW_EDIT_REMOVE || sw_is_optional(&step->instruction))
            continue;
        sw_patch patch = sw_patch_start(list, 0);
        for (int t = 0; t < list->test->thread_count; t++) {
            int positions[2];
            for (int i = 0, count = sw_edit_removals(list->test, step, t, positions); i < count; i++)
                sw_patch_remove(&patch, t, positions[i]);
        }
        sw_patch_finish(&patch, SW_NONE);
    }
}
