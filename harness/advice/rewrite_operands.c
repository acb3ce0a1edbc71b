/* Rewritings of what an instruction says: parities, counts, bytes and masks. */

#include "advice/patch.h"
#include "ir/barriers.h"

enum { OPERAND = 1, NEW_STEP = 2 }; /* costs */

static void replace_one(sw_rewrites *list, int t, int at, sw_instruction instruction)
{
    sw_patch patch = sw_patch_start(list, OPERAND);
    sw_patch_replace(&patch, t, at, instruction);
    sw_patch_finish(&patch, t);
}

static void try_constant(sw_rewrites *list, int t, int at, sw_value value)
{
    sw_instruction changed = list->test->threads[t].code[at];
    if (changed.a.reg != SW_NONE || changed.a.constant == value)
        return;
    changed.a.constant = value;
    replace_one(list, t, at, changed);
}

static sw_instruction flip_of(int reg)
{
    sw_instruction flip = sw_instruction_make(SW_OP_COMPUTE);
    flip.alu = SW_ALU_XOR;
    flip.result = flip.a.reg = reg;
    flip.b.constant = 1;
    return flip;
}

/* The parity changes each time that the wait at `at`, and the loop around it, is over. */
static void try_alternating(sw_rewrites *list, int t, int at)
{
    const sw_thread *thread = &list->test->threads[t];
    int end = at;
    while (end < thread->code_count && !sw_branch_goes_back(thread, end))
        end++;
    if (end + 1 >= thread->code_count || !sw_is_in_loop(thread, end + 1))
        return;
    sw_patch patch = sw_patch_start(list, NEW_STEP);
    sw_instruction wait = thread->code[at];
    if (wait.a.reg == SW_NONE) {
        wait.a = (sw_operand){ sw_patch_register(&patch, t, 32, 0), 0 };
        sw_patch_set_register(&patch, t, wait.a.reg, thread->code[at].a.constant);
        sw_patch_replace(&patch, t, at, wait);
    }
    sw_patch_insert(&patch, t, end + 1, flip_of(wait.a.reg));
    sw_patch_finish(&patch, t);
}

/* A parity in a register is turned over where the register gets its value. */
static void try_parity_register(sw_rewrites *list, int t, int reg)
{
    const sw_thread *thread = &list->test->threads[t];
    sw_patch patch = sw_patch_start(list, OPERAND);
    sw_patch_set_register(&patch, t, reg, thread->registers[reg].initial ^ 1);
    sw_patch_finish(&patch, t);
    for (int i = 0; i < thread->code_count; i++) {
        sw_instruction step = thread->code[i];
        if (step.op != SW_OP_COMPUTE || step.result != reg)
            continue;
        bool has_constant = step.b.reg == SW_NONE;
        patch = sw_patch_start(list, has_constant && step.alu == SW_ALU_MOV ? OPERAND : NEW_STEP);
        step.b.constant ^= 1;
        if (has_constant && step.alu == SW_ALU_MOV)
            sw_patch_replace(&patch, t, i, step);
        else if (has_constant && step.alu == SW_ALU_XOR && step.a.reg == reg && !step.b.constant)
            sw_patch_remove(&patch, t, i);
        else
            sw_patch_insert(&patch, t, i + 1, flip_of(reg));
        sw_patch_finish(&patch, t);
    }
}

static void try_parities(sw_rewrites *list, int t, int at)
{
    const sw_instruction *wait = &list->test->threads[t].code[at];
    if (wait->a.reg == SW_NONE)
        try_constant(list, t, at, wait->a.constant ^ 1);
    else
        try_parity_register(list, t, wait->a.reg);
    try_alternating(list, t, at);
}

static bool counts_arrivals(sw_op op)
{
    return op == SW_OP_MBARRIER_ARRIVE || op == SW_OP_MBARRIER_DROP;
}

/* All the arrivals that the text makes on an mbarrier. No phase can have more. */
static sw_value arrivals_on(const sw_test *test, int mbarrier)
{
    sw_value count = 0;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            if (at->address.base == mbarrier && sw_op_takes_order(at->op, SW_ORDER_RELEASE))
                count += counts_arrivals(at->op) && at->a.reg == SW_NONE ? at->a.constant : 1;
            count += at->mbarrier.base == mbarrier && at->flags & SW_FLAG_NO_INCREMENT;
        }
    }
    return count;
}

/* The count of a declaration if `t` is SW_NONE, and else of that mbarrier.init. */
static void try_expected_arrivals(sw_rewrites *list, int mbarrier, int t, int at)
{
    sw_value most = arrivals_on(list->test, mbarrier);
    for (sw_value count = most; count > 0 && count > most - SW_MAX_THREADS; count--) {
        if (t != SW_NONE) {
            try_constant(list, t, at, count);
        } else if (count != list->test->locations[mbarrier].initial) {
            sw_patch patch = sw_patch_start(list, OPERAND);
            sw_patch_set_arrivals(&patch, mbarrier, count);
            sw_patch_finish(&patch, SW_NONE);
        }
    }
}

/* The bytes of each run of the copies that count on the mbarrier, longest first. */
static void try_bytes(sw_rewrites *list, int t, int at, sw_instruction expect)
{
    enum { MOST_COPIES = 8 };
    const sw_test *test = list->test;
    sw_value sums[MOST_COPIES + 1] = { 0 }, tried[MOST_COPIES * MOST_COPIES];
    int copies = 0, tries = 0;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *copy = thread->code; copy < thread->code + thread->code_count; copy++) {
            if (copy->mbarrier.base != expect.address.base || !sw_op_is(copy->op, SW_WRITES) ||
                copies == MOST_COPIES)
                continue;
            sums[copies + 1] = sums[copies] + sw_transaction_bytes(copy);
            copies++;
        }
    }
    for (int length = copies; length > 0; length--) {
        for (int first = 0; first + length <= copies; first++) {
            int seen = 0;
            tried[tries] = expect.a.constant = sums[first + length] - sums[first];
            while (tried[seen] != tried[tries])
                seen++;
            if (seen == tries++)
                replace_one(list, t, at, expect);
        }
    }
}

static void try_mbarrier_operands(sw_rewrites *list, int t, int at)
{
    sw_instruction changed = list->test->threads[t].code[at];
    sw_op op = changed.op;
    if (changed.flags & SW_FLAG_PARITY)
        try_parities(list, t, at);
    if (op == SW_OP_MBARRIER_INIT)
        try_expected_arrivals(list, changed.address.base, t, at);
    if (counts_arrivals(op))
        try_constant(list, t, at, 1);
    if (op == SW_OP_ASYNC_ARRIVE || changed.flags & SW_FLAG_NO_COMPLETE) {
        changed.flags ^= op == SW_OP_ASYNC_ARRIVE ? SW_FLAG_NO_INCREMENT : SW_FLAG_NO_COMPLETE;
        replace_one(list, t, at, changed);
        return;
    }
    bool expects =
        op == SW_OP_MBARRIER_ARRIVE_EXPECT || op == SW_OP_MBARRIER_DROP_EXPECT || op == SW_OP_MBARRIER_EXPECT;
    changed.a.reg = SW_NONE;
    if (expects)
        try_bytes(list, t, at, changed);
    if (op == SW_OP_MBARRIER_ARRIVE || op == SW_OP_MBARRIER_EXPECT) {
        changed.op = SW_OP_MBARRIER_ARRIVE_EXPECT;
        try_bytes(list, t, at, changed);
    }
    if (op == SW_OP_MBARRIER_ARRIVE_EXPECT) { /* no copy brings the bytes */
        changed.op = SW_OP_MBARRIER_ARRIVE;
        changed.a.constant = 1;
        replace_one(list, t, at, changed);
    }
}

/* Whether two instructions are for one block's barrier with one number, or for one warp, whatever their
 * masks. */
static bool is_same_barrier(const sw_test *test, int t, const sw_instruction *a, int u,
                            const sw_instruction *b)
{
    if (sw_ops[a->op].barrier == SW_BARRIER_WARP)
        return b->op == a->op && test->threads[t].warp == test->threads[u].warp;
    return sw_same_barrier_group(test, t, a, u, b) && a->a.reg == b->a.reg && a->a.constant == b->a.constant;
}

/* Give every use of the barrier at `at` the count and flags, unless an earlier use has tried that. */
static void try_for_all_uses(sw_rewrites *list, int t, int at, uint32_t count, unsigned flags)
{
    const sw_test *test = list->test;
    sw_patch patch = sw_patch_start(list, OPERAND);
    for (int u = 0; u < test->thread_count; u++) {
        for (int i = 0; i < test->threads[u].code_count; i++) {
            sw_instruction use = test->threads[u].code[i];
            if (!is_same_barrier(test, t, &test->threads[t].code[at], u, &use))
                continue;
            if (u < t || (u == t && i < at))
                return;
            if (use.count == count && !(flags & ~use.flags))
                continue;
            use.count = count;
            use.flags |= flags;
            sw_patch_replace(&patch, u, i, use);
        }
    }
    if (patch.proposal.changes.count > list->base->changes.count)
        sw_patch_finish(&patch, SW_NONE);
}

static void try_barrier_operands(sw_rewrites *list, int t, int at)
{
    const sw_test *test = list->test;
    const sw_instruction *barrier = &test->threads[t].code[at];
    uint32_t lanes = 0, namers = sw_barrier_namers(test, t, barrier, (int)barrier->a.constant), mates = 0;
    for (int u = 0; u < test->thread_count; u++) {
        mates = test->threads[u].warp == test->threads[t].warp ? 2 * mates + 1 : mates;
        for (const sw_instruction *use = test->threads[u].code;
             use < test->threads[u].code + test->threads[u].code_count; use++) {
            lanes |= is_same_barrier(test, t, barrier, u, use) ? use->count : 0;
            if (u != t && sw_same_barrier_group(test, t, barrier, u, use) && use->a.reg == SW_NONE)
                try_constant(list, t, at, use->a.constant);
        }
    }
    if (sw_ops[barrier->op].barrier == SW_BARRIER_WARP && lanes)
        try_for_all_uses(list, t, at,
                         __builtin_popcount(lanes) < __builtin_popcount(mates) ? lanes | mates : lanes, 0);
    if (sw_ops[barrier->op].barrier == SW_BARRIER_BLOCK)
        try_for_all_uses(list, t, at, SW_WARP_LANES * (uint32_t)sw_warp_count(test, namers), 0);
    if (sw_barrier_may_diverge(test, t, barrier))
        try_for_all_uses(list, t, at, barrier->count, SW_FLAG_UNALIGNED);
    if (barrier->op == SW_OP_BAR_ARRIVE) {
        sw_instruction sync = *barrier;
        sync.op = SW_OP_BAR_SYNC;
        replace_one(list, t, at, sync);
    }
}

/* A multicast gains or loses one block. */
static void try_blocks(sw_rewrites *list, int t, int at)
{
    for (int rank = 0; sw_cluster_block(list->test, t, rank) != SW_NONE; rank++) {
        sw_instruction copy = list->test->threads[t].code[at];
        copy.count = copy.count == 1U << rank ? copy.count << 1 : copy.count ^ 1U << rank;
        replace_one(list, t, at, copy);
    }
}

void sw_rewrite_operands(sw_rewrites *list)
{
    const sw_test *test = list->test;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            sw_op op = test->threads[t].code[i].op;
            if (sw_op_is_barrier(op))
                try_barrier_operands(list, t, i);
            else if (sw_op_is(op, SW_IS_MBARRIER) || op == SW_OP_ASYNC_ARRIVE)
                try_mbarrier_operands(list, t, i);
            else if (test->threads[t].code[i].flags & SW_FLAG_MULTICAST)
                try_blocks(list, t, i);
        }
    }
    for (int i = 0; i < test->location_count; i++)
        if (test->locations[i].object == SW_OBJECT_MBARRIER && test->locations[i].initial)
            try_expected_arrivals(list, i, SW_NONE, 0);
}
