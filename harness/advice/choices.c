#include "advice/choices.h"

enum { SLOTS_AN_INSTRUCTION = 11 }; /* itself, and all that add_gap offers */

static bool is_absent(const sw_slot *slot, sw_level level)
{
    return !level && sw_is_optional(&slot->instruction);
}

static sw_instruction instruction_at(const sw_slot *slot, sw_level level)
{
    return sw_level_apply(&slot->instruction, level);
}

sw_level sw_choices_within(const sw_choices *choices, size_t index, unsigned bits)
{
    const sw_instruction *instruction = &choices->slots[index].instruction;
    if (!choices->has_cluster && !(bits & SW_LEVEL_GPU) && sw_op_takes_scope(instruction->op, SW_SCOPE_CTA))
        bits &= ~(unsigned)SW_LEVEL_CLUSTER | choices->floor[index];
    return sw_level_within(instruction, bits);
}

static void add_slot(sw_choices *choices, sw_slot slot, sw_level floor, sw_level ceiling)
{
    size_t index = choices->count;
    choices->slots[index] = slot;
    choices->floor[index] = floor;
    choices->ceiling[index] = slot.is_new ? sw_choices_within(choices, index, ceiling) : ceiling;
    choices->count += floor != choices->ceiling[index];
}

static bool start(sw_arena *arena, const sw_test *test, sw_choices *out)
{
    size_t most = 0;
    for (int t = 0; t < test->thread_count; t++)
        most += (size_t)test->threads[t].code_count * SLOTS_AN_INSTRUCTION;
    *out = (sw_choices){ .test = test,
                         .has_cluster = sw_test_has_cluster(test),
                         .slots = sw_arena_alloc(arena, most, sizeof(sw_slot)),
                         .floor = sw_arena_alloc(arena, most, sizeof(sw_level)),
                         .ceiling = sw_arena_alloc(arena, most, sizeof(sw_level)) };
    return out->slots && out->floor && out->ceiling;
}

static bool touches_memory(const sw_instruction *instruction)
{
    return !sw_op_is(instruction->op, SW_IS_LOCAL | SW_ENTERS) && !sw_is_optional(instruction);
}

static bool is_entered_from_above(const sw_thread *thread, int at)
{
    for (int i = 0; i < at; i++)
        if (sw_op_is(thread->code[i].op, SW_BRANCHES) && thread->code[i].label == thread->code[at].label)
            return true;
    return false;
}

int sw_gap_before(const sw_thread *thread, int at)
{
    if (at == thread->code_count)
        return at && sw_op_is(thread->code[at - 1].op, SW_EXITS) ? SW_NONE : at;
    if (sw_op_is(thread->code[at].op, SW_IS_LOCAL | SW_ENTERS))
        return SW_NONE;
    while (at > 0 && sw_op_is(thread->code[at - 1].op, SW_IS_LABEL) && !is_entered_from_above(thread, at - 1))
        at--;
    return at;
}

static bool has_aliases(const sw_test *test)
{
    for (int i = 0; i < test->location_count; i++)
        if (test->locations[i].alias_of != SW_NONE && test->locations[i].proxy == SW_PROXY_GENERIC)
            return true;
    return false;
}

/* A place for new instructions: before `at`, for the sake of the instruction `next`. */
typedef struct {
    sw_choices *choices;
    int t, at, next;
    sw_test_scope widest;
} gap;

static void offer(const gap *g, sw_instruction instruction)
{
    add_slot(g->choices, (sw_slot){ g->t, g->at, true, instruction, 0 }, 0,
             sw_level_ceiling(&instruction, g->widest));
}

/* A commit goes after copies that have none. A wait goes wherever a group may be pending. */
static void add_group_slots(const gap *g, bool is_bulk)
{
    const sw_thread *thread = &g->choices->test->threads[g->t];
    sw_op commit = is_bulk ? SW_OP_BULK_COMMIT : SW_OP_ASYNC_COMMIT, op = thread->code[g->next].op;
    bool has_copies = false, is_open = false;
    for (int i = 0; i < thread->code_count; i++) {
        bool joins = sw_joins_group(&thread->code[i], is_bulk);
        has_copies |= joins && (i < g->at || (sw_is_in_loop(thread, i) && sw_is_in_loop(thread, g->next)));
        if (i < g->at)
            is_open = joins || (is_open && thread->code[i].op != commit);
    }
    if (is_open && op != commit)
        offer(g, sw_instruction_make(commit));
    if (has_copies && !sw_op_is(op, SW_COMMITS | SW_AWAITS_GROUPS))
        offer(g, sw_instruction_make(is_bulk ? SW_OP_BULK_WAIT : SW_OP_ASYNC_WAIT));
}

/* The last instruction before the gap that touches memory. */
static const sw_instruction *previous_access(const gap *g)
{
    const sw_instruction *at = &g->choices->test->threads[g->t].code[g->at - 1];
    while (!touches_memory(at))
        at--;
    return at;
}

/* Only the proxy fences that PTX has: it has none for the constant, surface or texture proxy. They are in the
 * order in which a value crosses them. */
static void add_proxy_slots(const gap *g)
{
    const sw_test *test = g->choices->test;
    const sw_instruction *next = &test->threads[g->t].code[g->next];
    if (has_aliases(test))
        offer(g, sw_proxy_fence(SW_OP_PROXY_FENCE, SW_PROXY_ALIAS));
    if (sw_test_uses(test, SW_IS_BULK))
        offer(g, sw_proxy_fence(SW_OP_PROXY_FENCE, SW_PROXY_ASYNC));
    if (previous_access(g)->op == SW_OP_TENSORMAP_REPLACE)
        offer(g, sw_proxy_fence(SW_OP_TENSORMAP_RELEASE, SW_PROXY_TENSORMAP));
    if (next->op == SW_OP_TENSOR_COPY) {
        sw_instruction acquire = sw_proxy_fence(SW_OP_TENSORMAP_ACQUIRE, SW_PROXY_TENSORMAP);
        acquire.source = next->source;
        offer(g, acquire);
    }
}

static void add_gap(const gap *g)
{
    const sw_thread *thread = &g->choices->test->threads[g->t];
    const sw_instruction *next = &thread->code[g->next];
    if (!sw_thread_is_host(thread)) {
        add_group_slots(g, false);
        add_group_slots(g, true);
    }
    if (sw_is_optional(next) && !sw_op_is(next->op, SW_IS_MEMORY_FENCE))
        return;
    if (previous_access(g)->op == SW_OP_MBARRIER_INIT && g->choices->has_cluster)
        offer(g, sw_instruction_make(SW_OP_INIT_FENCE));
    if (!sw_op_is(thread->code[g->at - 1].op, SW_IS_MEMORY_FENCE) &&
        !sw_op_is(next->op, SW_IS_MEMORY_FENCE | SW_EXITS))
        offer(g, sw_instruction_make(SW_OP_FENCE));
    if (!sw_thread_is_host(thread) && !sw_op_is(next->op, SW_EXITS))
        add_proxy_slots(g);
}

/* No scope orders more than the narrowest that includes every thread. */
static sw_test_scope common_scope(const sw_test *test)
{
    sw_test_scope scope = SW_SCOPE_CTA;
    for (int t = 0; t < test->thread_count; t++)
        while (scope != SW_SCOPE_SYS &&
               (sw_thread_is_host(&test->threads[t]) || !sw_scope_includes(test, scope, 0, t)))
            scope++;
    return scope;
}

bool sw_choices_above(sw_arena *arena, const sw_test *test, sw_test_scope widest, sw_choices *out)
{
    widest = widest < common_scope(test) ? widest : common_scope(test);
    if (!start(arena, test, out))
        return false;
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        bool follows_memory = false;
        for (int i = 0; i < thread->code_count; i++) {
            const sw_instruction *instruction = &thread->code[i];
            sw_level written = sw_level_of(instruction);
            if (follows_memory && sw_gap_before(thread, i) != SW_NONE)
                add_gap(&(gap){ out, t, sw_gap_before(thread, i), i, widest });
            follows_memory |= touches_memory(instruction);
            add_slot(out, (sw_slot){ t, i, false, *instruction, written }, written,
                     sw_level_ceiling(instruction, widest));
        }
    }
    return true;
}

bool sw_choices_below(sw_arena *arena, const sw_test *test, sw_choices *out)
{
    if (!start(arena, test, out))
        return false;
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count; i++) {
            const sw_instruction *instruction = &test->threads[t].code[i];
            sw_level written = sw_level_of(instruction), floor = sw_level_floor(instruction);
            if (sw_op_is(instruction->op, SW_COMMITS) && !sw_op_is(instruction->op, SW_WAITS))
                continue; /* it costs next to nothing, and the counts of the waits rest on it */
            if (sw_thread_is_host(&test->threads[t]) && !sw_is_optional(instruction))
                floor |= written & (SW_LEVEL_CLUSTER | SW_LEVEL_GPU | SW_LEVEL_SYS);
            add_slot(out, (sw_slot){ t, i, false, *instruction, written }, floor, written);
        }
    }
    return true;
}

sw_test *sw_choices_apply(sw_arena *arena, const sw_choices *choices, const sw_level *choice)
{
    sw_test *test = sw_test_clone(arena, choices->test);
    size_t next = 0;
    for (int t = 0; test && t < test->thread_count; t++) {
        const sw_thread *old = &choices->test->threads[t];
        size_t end = next;
        while (end < choices->count && choices->slots[end].thread == t)
            end++;
        sw_instruction *code = sw_arena_alloc(arena, (size_t)old->code_count + end - next, sizeof *code);
        if (!code)
            return NULL;
        int count = 0;
        for (int i = 0; i < old->code_count; i++) {
            bool is_replaced = false;
            for (; next < end && choices->slots[next].at == i; next++) {
                is_replaced |= !choices->slots[next].is_new;
                if (!is_absent(&choices->slots[next], choice[next]))
                    code[count++] = instruction_at(&choices->slots[next], choice[next]);
            }
            if (!is_replaced)
                code[count++] = old->code[i];
        }
        test->threads[t].code = code;
        test->threads[t].code_count = count;
    }
    return test;
}

bool sw_choices_edits(sw_arena *arena, const sw_choices *choices, const sw_level *choice, sw_edits *out)
{
    *out = (sw_edits){ sw_arena_alloc(arena, choices->count, sizeof(sw_edit)), 0 };
    for (size_t i = 0; out->edits && i < choices->count; i++) {
        const sw_slot *slot = &choices->slots[i];
        if (choice[i] == slot->written)
            continue;
        sw_edit edit = { SW_EDIT_REMOVE, slot->thread, slot->at, slot->instruction };
        if (!is_absent(slot, choice[i])) {
            edit.instruction = instruction_at(slot, choice[i]);
            edit.kind = slot->is_new                                        ? SW_EDIT_INSERT
                        : edit.instruction.scope != slot->instruction.scope ? SW_EDIT_SCOPE
                                                                            : SW_EDIT_ORDER;
        }
        out->edits[out->count++] = edit;
    }
    return out->edits != NULL;
}

static int cost_at(const sw_slot *slot, sw_level level)
{
    sw_instruction instruction = instruction_at(slot, level);
    return is_absent(slot, level) ? 0 : sw_instruction_cost(&instruction);
}

int sw_choices_cost(const sw_choices *choices, const sw_level *choice)
{
    int cost = 0;
    for (size_t i = 0; i < choices->count; i++)
        cost +=
            cost_at(&choices->slots[i], choice[i]) - cost_at(&choices->slots[i], choices->slots[i].written);
    return cost;
}
