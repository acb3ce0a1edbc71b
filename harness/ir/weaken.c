#include "ir/weaken.h"

#include "ir/barriers.h"
#include "ir/streams.h"

#include <string.h>

enum { MOST_STEPS = 12 }; /* for one instruction and the gap before it */

static const struct {
    sw_test_order weaker, stronger;
} order_steps[] = {
    { SW_ORDER_WEAK, SW_ORDER_RELAXED },    { SW_ORDER_RELAXED, SW_ORDER_ACQUIRE },
    { SW_ORDER_RELAXED, SW_ORDER_RELEASE }, { SW_ORDER_ACQUIRE, SW_ORDER_ACQ_REL },
    { SW_ORDER_RELEASE, SW_ORDER_ACQ_REL }, { SW_ORDER_ACQ_REL, SW_ORDER_SC },
};

bool sw_order_covers(sw_test_order strong, sw_test_order weak)
{
    return strong >= weak && !(strong == SW_ORDER_RELEASE && weak == SW_ORDER_ACQUIRE);
}

bool sw_test_has_cluster(const sw_test *test)
{
    for (int t = 0; t < test->thread_count; t++)
        if (test->threads[t].cta != test->threads[t].cluster) /* both count up in order of first use */
            return true;
    return false;
}

sw_instruction sw_instruction_with(sw_instruction instruction, sw_test_order order, sw_test_scope scope)
{
    sw_op op = instruction.op;
    if (sw_op_takes_order(op, order))
        instruction.order = order;
    if (instruction.order == SW_ORDER_WEAK || sw_op_takes_scope(op, scope))
        instruction.scope = instruction.order == SW_ORDER_WEAK ? SW_SCOPE_CTA : scope;
    else if (sw_op_takes_scope(op, SW_SCOPE_CLUSTER))
        instruction.scope = SW_SCOPE_CLUSTER;
    if (instruction.order != SW_ORDER_RELAXED || instruction.scope != SW_SCOPE_SYS) {
        instruction.is_volatile = false;
        instruction.flags &= ~(unsigned)SW_FLAG_MMIO;
    }
    if (instruction.order != SW_ORDER_WEAK)
        instruction.flags &= ~(unsigned)SW_FLAG_NON_COHERENT;
    return instruction;
}

bool sw_joins_group(const sw_instruction *instruction, bool is_bulk)
{
    return sw_op_is(instruction->op, SW_COPIES) && sw_op_is(instruction->op, SW_IS_ASYNC) &&
           sw_op_is(instruction->op, SW_IS_BULK) == is_bulk && instruction->mbarrier.base == SW_NONE;
}

sw_instruction sw_proxy_fence(sw_op op, sw_proxy proxy)
{
    sw_instruction fence = sw_instruction_make(op);
    fence.proxy = proxy;
    return fence;
}

static void add(sw_edits *list, sw_edit_kind kind, int thread, int at, sw_instruction instruction)
{
    list->edits[list->count++] = (sw_edit){ kind, thread, at, instruction };
}

static void add_order_steps(sw_edits *list, const sw_test *test, int thread, int at, bool up)
{
    const sw_instruction *old = &test->threads[thread].code[at];
    for (size_t i = 0; i < SW_COUNT(order_steps); i++) {
        sw_test_order from = up ? order_steps[i].weaker : order_steps[i].stronger;
        sw_test_order to = up ? order_steps[i].stronger : order_steps[i].weaker;
        if (from == old->order && to != SW_ORDER_WEAK && sw_op_takes_order(old->op, to))
            add(list, SW_EDIT_ORDER, thread, at, sw_instruction_with(*old, to, old->scope));
    }
}

static void add_scope_step(sw_edits *list, const sw_test *test, int thread, int at, bool up)
{
    const sw_instruction *old = &test->threads[thread].code[at];
    int step = up ? 1 : -1, scope = (int)old->scope + step;
    if (scope == SW_SCOPE_CLUSTER && !sw_test_has_cluster(test))
        scope += step;
    if (old->order != SW_ORDER_WEAK && scope >= SW_SCOPE_CTA && scope <= SW_SCOPE_SYS &&
        sw_op_takes_scope(old->op, (sw_test_scope)scope) &&
        (up || !sw_thread_is_host(&test->threads[thread])))
        add(list, SW_EDIT_SCOPE, thread, at, sw_instruction_with(*old, old->order, (sw_test_scope)scope));
}

/* Whether one of the thread's instructions may put a copy in a group before the one at `at` runs. */
static bool may_have_group(const sw_thread *thread, int at, bool is_bulk)
{
    for (int i = 0; i < (sw_is_in_loop(thread, at) ? thread->code_count : at); i++)
        if (sw_joins_group(&thread->code[i], is_bulk))
            return true;
    return false;
}

static void add_group_steps(sw_edits *list, const sw_test *test, int thread, int at, bool up)
{
    const sw_instruction *old = &test->threads[thread].code[at];
    sw_instruction changed = *old;
    changed.a.constant += up ? -1 : 1;
    if (!sw_op_is(old->op, SW_COMMITS) && changed.a.constant >= 0 && changed.a.constant < SW_MAX_INSTRUCTIONS)
        add(list, SW_EDIT_ORDER, thread, at, changed);
    changed = *old;
    changed.reads_only = !up;
    if (sw_op_takes(old->op, SW_TAKES_READ) && old->reads_only == up)
        add(list, SW_EDIT_ORDER, thread, at, changed);
}

static void add_space_steps(sw_edits *list, const sw_test *test, int thread, int at, bool up)
{
    static const struct {
        sw_state_space narrower, wider;
    } steps[] = { { SW_IN_GLOBAL, SW_IN_ANY_SPACE },
                  { SW_IN_SHARED_CLUSTER, SW_IN_ANY_SPACE },
                  { SW_IN_SHARED, SW_IN_SHARED_CLUSTER } };
    for (size_t i = 0; i < SW_COUNT(steps); i++) {
        sw_instruction changed = test->threads[thread].code[at];
        if (changed.space != (up ? steps[i].narrower : steps[i].wider))
            continue;
        changed.space = up ? steps[i].wider : steps[i].narrower;
        add(list, SW_EDIT_SCOPE, thread, at, changed);
    }
}

static void add_changes(sw_edits *list, const sw_test *test, int thread, int at, bool up)
{
    sw_instruction old = test->threads[thread].code[at];
    if (sw_op_takes(old.op, SW_TAKES_ORDER))
        add_order_steps(list, test, thread, at, up);
    if (sw_op_takes(old.op, SW_TAKES_SCOPE))
        add_scope_step(list, test, thread, at, up);
    if (sw_op_is(old.op, SW_AWAITS_GROUPS))
        add_group_steps(list, test, thread, at, up);
    if (sw_op_is(old.op, SW_IS_PROXY_FENCE) && old.proxy == SW_PROXY_ASYNC)
        add_space_steps(list, test, thread, at, up);
    if (up && old.flags & SW_FLAG_NON_COHERENT) {
        old.flags &= ~(unsigned)SW_FLAG_NON_COHERENT;
        add(list, SW_EDIT_ORDER, thread, at, old);
    }
    if (!up && (sw_op_is(old.op, SW_TESTS_PHASE) || sw_call_is_query(&old))) {
        sw_instruction success = sw_instruction_make(SW_OP_COMPUTE);
        success.result = old.result;
        success.b.constant = 1;
        add(list, SW_EDIT_ORDER, thread, at, success);
    }
}

static void add_insertions(sw_edits *list, const sw_test *test, int thread, int at)
{
    const sw_thread *own = &test->threads[thread];
    if (at == 0 || own->code_count == SW_MAX_INSTRUCTIONS)
        return;
    sw_instruction fence = sw_instruction_make(SW_OP_FENCE);
    add(list, SW_EDIT_INSERT, thread, at, sw_instruction_with(fence, SW_ORDER_ACQUIRE, SW_SCOPE_CTA));
    add(list, SW_EDIT_INSERT, thread, at, sw_instruction_with(fence, SW_ORDER_RELEASE, SW_SCOPE_CTA));
    if (!sw_thread_is_host(own) && sw_test_uses(test, SW_IS_BULK))
        add(list, SW_EDIT_INSERT, thread, at, sw_proxy_fence(SW_OP_PROXY_FENCE, SW_PROXY_ASYNC));
    if (may_have_group(own, at, false))
        add(list, SW_EDIT_INSERT, thread, at, sw_instruction_make(SW_OP_ASYNC_WAIT_ALL));
    if (may_have_group(own, at, true))
        add(list, SW_EDIT_INSERT, thread, at, sw_instruction_make(SW_OP_BULK_WAIT));
    if (own->code[at - 1].op == SW_OP_TENSORMAP_REPLACE)
        add(list, SW_EDIT_INSERT, thread, at, sw_proxy_fence(SW_OP_TENSORMAP_RELEASE, SW_PROXY_TENSORMAP));
    if (own->code[at].op == SW_OP_TENSOR_COPY) {
        sw_instruction acquire = sw_proxy_fence(SW_OP_TENSORMAP_ACQUIRE, SW_PROXY_TENSORMAP);
        acquire.source = own->code[at].source;
        add(list, SW_EDIT_INSERT, thread, at, acquire);
    }
}

/* Whether `other`, in thread `u`, arrives at the barrier that `barrier` names in thread `t`. */
static bool arrives_at(const sw_test *test, int t, const sw_instruction *barrier, int u,
                       const sw_instruction *other)
{
    return sw_op_is(other->op, SW_ARRIVES) && sw_same_barrier_group(test, t, barrier, u, other) &&
           (barrier->a.reg == SW_NONE) == (other->a.reg == SW_NONE) &&
           barrier->a.constant == other->a.constant;
}

/* Thread `u`'s half of the meeting at `at` in thread `t`: the nth use of a barrier meets the nth. */
static int partner_of(const sw_test *test, int t, int at, int u)
{
    const sw_instruction *barrier = &test->threads[t].code[at];
    int earlier = 0;
    for (int i = 0; i < at; i++)
        earlier += arrives_at(test, t, barrier, t, &test->threads[t].code[i]);
    for (int i = 0; i < test->threads[u].code_count; i++)
        if (arrives_at(test, t, barrier, u, &test->threads[u].code[i]) && earlier-- == 0)
            return i;
    return SW_NONE;
}

static void add_removal(sw_edits *list, const sw_test *test, int thread, int at)
{
    const sw_instruction *old = &test->threads[thread].code[at];
    bool arrives = sw_op_is(old->op, SW_ARRIVES);
    for (int u = 0; arrives && u < thread; u++)
        if (partner_of(test, thread, at, u) != SW_NONE)
            return; /* listed under that thread */
    bool is_edge =
        (sw_op_is(old->op, SW_AWAITS_TASKS) && !sw_call_is_query(old)) || old->op == SW_OP_STREAM_WAIT;
    if (arrives || is_edge || (sw_op_is(old->op, SW_IS_FENCE | SW_WAITS) && !sw_op_is_barrier(old->op)))
        add(list, SW_EDIT_REMOVE, thread, at, *old);
}

int sw_edit_removals(const sw_test *test, const sw_edit *removal, int thread, int positions[2])
{
    const sw_thread *own = &test->threads[thread];
    int at = sw_op_is(removal->instruction.op, SW_ARRIVES)
                 ? partner_of(test, removal->thread, removal->at, thread)
             : thread == removal->thread ? removal->at
                                         : SW_NONE;
    if (at == SW_NONE)
        return 0;
    int count = 0, next = at + 1;
    while (next < own->code_count && sw_ops[own->code[next].op].barrier != SW_BARRIER_CLUSTER)
        next++;
    if (own->code[at].op == SW_OP_CLUSTER_ARRIVE && next < own->code_count &&
        own->code[next].op == SW_OP_CLUSTER_WAIT)
        positions[count++] = next;
    positions[count++] = at;
    return count;
}

static sw_status list_steps(sw_arena *arena, const sw_test *test, bool up, sw_edits *out, sw_diag *diag)
{
    size_t instructions = 0;
    for (int t = 0; t < test->thread_count; t++)
        instructions += (size_t)test->threads[t].code_count;
    *out = (sw_edits){ sw_arena_alloc(arena, instructions * MOST_STEPS, sizeof(sw_edit)), 0 };
    if (!out->edits)
        return sw_fail_nomem(diag);
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            add_changes(out, test, t, i, up);
            if (up)
                add_insertions(out, test, t, i);
            else
                add_removal(out, test, t, i);
        }
    }
    return SW_OK;
}

sw_status sw_test_weakenings(sw_arena *arena, const sw_test *test, sw_edits *out, sw_diag *diag)
{
    return list_steps(arena, test, false, out, diag);
}

sw_status sw_test_strengthenings(sw_arena *arena, const sw_test *test, sw_edits *out, sw_diag *diag)
{
    return list_steps(arena, test, true, out, diag);
}

static void remove_at(sw_thread *thread, int at)
{
    thread->code_count--;
    memmove(&thread->code[at], &thread->code[at + 1],
            (size_t)(thread->code_count - at) * sizeof *thread->code);
}

static bool insert_at(sw_arena *arena, sw_thread *thread, int at, sw_instruction instruction)
{
    sw_instruction *code = sw_arena_alloc(arena, (size_t)thread->code_count + 1, sizeof *code);
    if (!code)
        return false;
    for (int i = 0; i < thread->code_count; i++)
        code[i + (i >= at)] = thread->code[i];
    code[at] = instruction;
    thread->code = code;
    thread->code_count++;
    return true;
}

sw_test *sw_edit_apply(sw_arena *arena, const sw_test *test, const sw_edit *edit)
{
    sw_test *copy = sw_test_clone(arena, test);
    if (!copy)
        return NULL;
    sw_thread *thread = &copy->threads[edit->thread];
    if (edit->kind == SW_EDIT_INSERT)
        return insert_at(arena, thread, edit->at, edit->instruction) ? copy : NULL;
    if (edit->kind != SW_EDIT_REMOVE)
        thread->code[edit->at] = edit->instruction;
    for (int u = 0; edit->kind == SW_EDIT_REMOVE && u < test->thread_count; u++) {
        int positions[2];
        for (int i = 0, count = sw_edit_removals(test, edit, u, positions); i < count; i++)
            remove_at(&copy->threads[u], positions[i]);
    }
    return copy;
}
