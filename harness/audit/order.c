/* Which pairs of operations the source orders, and whether every path of the code between them does. */
#include "audit/order.h"

#include <string.h>

typedef struct {
    sw_checker *c;
    int first, second; /* asks */
    bool *seen;        /* for each instruction and number of steps taken; or for each op */
    int *stack;
    sw_extent *fenced; /* for each need and op: how far fences order it after `first`, on the weakest path */
    bool *follows;     /* for each op: whether it can follow `first` */
} pair_checker;

static bool is_access(const sw_source_op *op)
{
    return op->kinds & SW_KIND_ACCESS;
}

static bool gives(sw_test_order order, sw_need need)
{
    if (order == SW_ORDER_SC || need == SW_NEED_SC)
        return order == SW_ORDER_SC;
    return order == SW_ORDER_ACQ_REL ||
           order == (need == SW_NEED_RELEASE ? SW_ORDER_RELEASE : SW_ORDER_ACQUIRE);
}

/* ---- The source */

/* Mark the ops that can follow `first` without passing a fence of that need and extent. */
static void flood_source(pair_checker *w, sw_need need, sw_extent extent, bool *seen)
{
    const sw_probe *probe = w->c->probe;
    int depth = 0;
    memset(seen, 0, (size_t)probe->count * sizeof *seen);
    w->stack[depth++] = w->first;
    while (depth) {
        int at = w->stack[--depth];
        const sw_source_op *op = &probe->ops[at];
        if (!op->kinds && extent && op->extent >= extent && gives(op->order, need))
            continue;
        const int nexts[] = { op->jump, op->stops || at + 1 == probe->count ? -1 : at + 1 };
        for (size_t i = 0; i < SW_COUNT(nexts); i++)
            if (nexts[i] >= 0 && !seen[nexts[i]])
                seen[w->stack[depth++] = nexts[i]] = true;
    }
}

static void survey_source(pair_checker *w)
{
    int count = w->c->probe->count;
    flood_source(w, SW_NEED_SC, SW_TO_NONE, w->follows);
    memset(w->fenced, 0, (size_t)(SW_NEEDS * count) * sizeof *w->fenced);
    for (sw_need need = 0; need < SW_NEEDS; need++) {
        for (sw_extent extent = SW_TO_WARP; extent <= SW_TO_SYSTEM; extent++) {
            flood_source(w, need, extent, w->seen);
            for (int a = 0; a < count; a++)
                if (w->follows[a] && !w->seen[a])
                    w->fenced[(int)need * count + a] = extent;
        }
    }
}

/* PTX ISA 8.8, "Release and Acquire Patterns": a fence orders through a strong write after it, or a strong
 * read before it. A warp's barrier needs neither. */
static sw_extent extent_asked(const pair_checker *w, sw_need need)
{
    const sw_source_op *first = &w->c->probe->ops[w->first], *second = &w->c->probe->ops[w->second];
    const sw_source_op *pivot = need == SW_NEED_RELEASE ? second : first;
    sw_extent fenced = w->fenced[(int)need * w->c->probe->count + w->second];
    if (need == SW_NEED_SC)
        return is_access(first) && is_access(second) ? fenced : SW_TO_NONE;
    if (need == SW_NEED_ACQUIRE && pivot->only_writes)
        return SW_TO_NONE;
    unsigned carriers = need == SW_NEED_RELEASE ? SW_KIND_STORE | SW_KIND_MBARRIER_ARRIVE |
                                                      SW_KIND_MBARRIER_EXPECT | SW_KIND_CLUSTER_ARRIVE
                                                : SW_KIND_LOAD | SW_KIND_MBARRIER_TEST;
    bool carries = pivot->order != SW_ORDER_WEAK && pivot->kinds & (SW_KIND_UPDATE | carriers);
    if (!carries && fenced != SW_TO_WARP)
        fenced = SW_TO_NONE;
    return gives(pivot->order, need) && pivot->extent > fenced ? pivot->extent : fenced;
}

static bool covers(const sw_source_op *fence, const sw_source_op *op)
{
    if (fence->space == SW_IN_ANY_SPACE || !is_access(op))
        return fence->stays;
    return fence->space == SW_IN_GLOBAL
               ? !op->is_shared
               : op->is_shared && (!op->is_remote || fence->space == SW_IN_SHARED_CLUSTER);
}

/* Whether they must stay in order even if no other thread is promised anything. */
static bool are_tied(const sw_source_op *first, const sw_source_op *second)
{
    if (covers(first, second) || covers(second, first) || first->kinds == SW_KIND_GRID_WAIT)
        return true;
    if (is_access(first) && second->kinds == SW_KIND_COPY) /* PTX ISA 8.9.1.1 */
        return first->cells & second->cells;
    if (first->fills_shared)
        return second->is_shared || (is_access(second) && second->kinds != SW_KIND_LOAD);
    if (first->kinds == SW_KIND_AWAIT_COPY) /* bulk copies go from shared to global memory */
        return second->is_shared ? second->kinds != SW_KIND_LOAD : !first->sources_only;
    if (!is_access(first) || !is_access(second))
        return !is_access(first) && !is_access(second) &&
               !(first->kinds == SW_KIND_ARRIVE && second->kinds == SW_KIND_AWAIT);
    bool both_load = first->kinds == SW_KIND_LOAD && second->kinds == SW_KIND_LOAD;
    return sw_ops_overlap(first, second) &&
           !(both_load && (first->order == SW_ORDER_WEAK || second->order == SW_ORDER_WEAK));
}

/* ---- The code */

static bool stands_for(const sw_checker *c, int at, int op)
{
    return c->op_of[at][0] == op || c->op_of[at][1] == op;
}

static bool same_guard(const sw_insn *a, const sw_insn *b)
{
    return a->guard && b->guard && strcmp(a->guard, b->guard) == 0;
}

/* One rule, between two instructions. */
typedef struct {
    const sw_rule *rule;
    sw_need need;
    sw_extent extent;
    const sw_insn *from, *to;
    unsigned in_flight; /* the counters that `from` is on */
} path_query;

static bool takes_step(const path_query *j, const sw_rule_step *step, const sw_insn *insn, bool is_start)
{
    unsigned counters = step->for_first ? step->counters & j->in_flight : step->counters;
    /* Empirical: a MEMBAR at block scope does not wait for the test of a phase. */
    bool passes_membar =
        j->from->kinds & SW_KIND_MBARRIER_TEST && insn->effects[SW_EFFECT_RELEASE] == SW_TO_BLOCK;
    if (step->counters)
        return !counters || (!is_start && (passes_membar ? insn->scoreboards : insn->waits) & counters);
    if (insn->effects[step->effect] < (step->extent ? step->extent : j->extent))
        return false;
    if (insn->kinds) /* an order of its own, which is for that operation alone */
        return step->effect == SW_EFFECT_ACQUIRE ? is_start : insn == j->to && !is_start;
    return !insn->guard || same_guard(insn, j->from) || same_guard(insn, j->to);
}

static int advance(const path_query *j, int taken, const sw_insn *insn, bool is_start)
{
    while (taken < SW_RULE_STEPS &&
           (!j->rule->steps[taken] || takes_step(j, j->rule->steps[taken], insn, is_start)))
        taken++;
    return taken;
}

/* The step that some path from `from` to `to` lacks, or NULL. With no rule, `seen` marks what follows. */
static const sw_rule_step *find_missing_step(pair_checker *w, const path_query *j)
{
    const sw_routine *routine = w->c->routine;
    int depth = 0, taken = j->rule ? advance(j, 0, j->from, true) : 0;
    memset(w->seen, 0, (size_t)(SW_RULE_STEPS * routine->count) * sizeof *w->seen);
    if (taken < SW_RULE_STEPS)
        w->stack[depth++] = (int)(j->from - routine->code) * SW_RULE_STEPS + taken;
    while (depth) {
        int state = w->stack[--depth], at = state / SW_RULE_STEPS;
        bool is_dead = routine->code[at].jumps_if_global && j->rule && w->c->probe->ops[w->first].is_remote;
        const int nexts[] = { is_dead ? -1 : routine->code[at].jump,
                              routine->code[at].stops || at + 1 == routine->count ? -1 : at + 1 };
        for (size_t i = 0; i < SW_COUNT(nexts); i++) {
            if (nexts[i] < 0)
                continue;
            taken = j->rule ? advance(j, state % SW_RULE_STEPS, &routine->code[nexts[i]], false) : 0;
            if (taken < SW_RULE_STEPS && j->rule && &routine->code[nexts[i]] == j->to)
                return j->rule->steps[taken];
            if (taken < SW_RULE_STEPS && !w->seen[nexts[i] * SW_RULE_STEPS + taken])
                w->seen[w->stack[depth++] = nexts[i] * SW_RULE_STEPS + taken] = true;
        }
    }
    return NULL;
}

static bool was_reached(const pair_checker *w, int at)
{
    return w->seen[(size_t)at * SW_RULE_STEPS];
}

static bool leads_to(pair_checker *w, int at, int op)
{
    find_missing_step(w, &(path_query){ .from = &w->c->routine->code[at] });
    for (int i = 0; i < w->c->routine->count; i++)
        if (was_reached(w, i) && stands_for(w->c, i, op))
            return true;
    return false;
}

/* Swapped: some instruction of `first` follows one of `second`, and has none after it. */
static bool are_swapped(pair_checker *w)
{
    const sw_checker *c = w->c;
    if (c->isa == SW_ISA_SASS && c->probe->ops[w->first].kinds == SW_KIND_AWAIT_COPY)
        for (int i = 0; i < c->routine->count; i++) /* its two kinds look alike, and change places */
            if (c->routine->code[i].kinds == SW_KIND_AWAIT_COPY && leads_to(w, i, w->second))
                return false;
    for (int late = 0; late < c->routine->count; late++) {
        if (!stands_for(c, late, w->first) || leads_to(w, late, w->second))
            continue;
        for (int early = 0; early < c->routine->count; early++) {
            if (!stands_for(c, early, w->second))
                continue;
            find_missing_step(w, &(path_query){ .from = &c->routine->code[early] });
            if (was_reached(w, late))
                return true;
        }
    }
    return false;
}

/* Shared-memory instructions of one thread are performed in order, except that on Hopper a load overtakes the
 * test of a phase. A flat access counts where it lands. */
static unsigned in_flight(const pair_checker *w, const sw_insn *from, const sw_insn *to)
{
    bool is_overtaken = from->kinds & SW_KIND_MBARRIER_TEST && to->kinds & SW_KIND_ACCESS;
    if ((from->in_lds && to->in_lds && !is_overtaken) ||
        !(from->kinds & (SW_KIND_ACCESS | SW_KIND_MBARRIER_TEST)))
        return 0;
    return !(w->c->isa & SW_ISA_NVIDIA) && w->c->probe->ops[w->first].is_shared ? SW_COUNTS_LDS
                                                                                : from->counted;
}

static void apply_rule(pair_checker *w, path_query j)
{
    static const char *const needs[] = { "release", "acquire", "seq_cst order" };
    const sw_checker *c = w->c;
    for (int from = 0; from < c->routine->count; from++) {
        for (int to = 0; stands_for(c, from, w->first) && to < c->routine->count; to++) {
            if (!stands_for(c, to, w->second))
                continue;
            j.from = &c->routine->code[from];
            j.to = &c->routine->code[to];
            j.in_flight = in_flight(w, j.from, j.to);
            const sw_rule_step *lacking = find_missing_step(w, &j);
            if (j.need == SW_NEED_ACQUIRE && j.extent > SW_TO_WARP && c->isa & SW_ISA_NVIDIA &&
                !j.from->returns)
                sw_audit_find(c->report, SW_AUDIT_TOO_WEAK, sw_isa_source(SW_ISA_PTX),
                              "%s must acquire, and '%s' is a reduction, which cannot",
                              c->probe->ops[w->first].text, j.from->text);
            else if (lacking)
                sw_audit_find(
                    c->report, SW_AUDIT_TOO_WEAK, j.rule->source ? j.rule->source : sw_isa_source(c->isa),
                    "a %s-scope %s between %s and %s lacks %s", sw_extent_name(j.extent), needs[j.need],
                    c->probe->ops[w->first].text, c->probe->ops[w->second].text, lacking->name);
        }
    }
}

static bool applies(const sw_rule *rule, sw_isa isa, sw_need need, sw_extent extent)
{
    return rule->isas & isa && rule->needs >> need & 1 && extent >= rule->least && extent <= rule->most;
}

static void note_needs(sw_checker *c, const sw_rule *rule, sw_extent extent)
{
    for (size_t i = 0; i < SW_RULE_STEPS && rule->steps[i]; i++) {
        const sw_rule_step *step = rule->steps[i];
        sw_extent wanted = step->extent ? step->extent : extent;
        if (!step->counters && wanted > c->needed[step->effect])
            c->needed[step->effect] = wanted;
    }
}

static bool is_in_loop(pair_checker *w, int op)
{
    for (int at = 0; at < w->c->routine->count; at++)
        if (stands_for(w->c, at, op) && leads_to(w, at, op))
            return true;
    return false;
}

static void report_swap(pair_checker *w)
{
    const sw_source_op *first = &w->c->probe->ops[w->first], *second = &w->c->probe->ops[w->second];
    bool first_loops = is_in_loop(w, w->first), second_loops = is_in_loop(w, w->second);
    if (w->second > w->first)
        sw_audit_find(w->c->report, SW_AUDIT_TOO_WEAK, NULL, "%s must come before %s, and comes after it",
                      first->text, second->text);
    else if (first_loops != second_loops && w->c->probe->is_of_test) /* else the loop itself is gone */
        sw_audit_find(w->c->report, SW_AUDIT_TOO_WEAK, NULL, "%s was %s out of its loop, across %s",
                      first_loops ? second->text : first->text, first_loops ? "hoisted" : "sunk",
                      first_loops ? first->text : second->text);
}

/* Whether the source has `second` after a loop around `first`, and the code has it inside. It then follows
 * every turn of `first` but the last, which is the one that counts. */
static bool was_pulled_into_loop(pair_checker *w)
{
    const sw_checker *c = w->c;
    for (int op = w->second; op < c->probe->count; op++)
        if (c->probe->ops[op].jump >= 0 && c->probe->ops[op].jump <= w->second)
            return false;
    bool is_inside = false;
    for (int at = 0; at < c->routine->count; at++) {
        if (!stands_for(c, at, w->second))
            continue;
        if (c->routine->code[at].guard || !leads_to(w, at, w->first))
            return false;
        is_inside = true;
    }
    return is_inside;
}

/* `second` may be before `first` in the source, and follow it in the next turn of a loop. */
static void check_pair(pair_checker *w)
{
    sw_checker *c = w->c;
    const sw_source_op *first = &c->probe->ops[w->first], *second = &c->probe->ops[w->second];
    bool ordered = w->second > w->first && are_tied(first, second) &&
                   !(sw_probe_may_blend(c->probe, w->first) && sw_probe_may_blend(c->probe, w->second));
    for (sw_need need = 0; need < SW_NEEDS; need++) {
        sw_extent asked = extent_asked(w, need), extent = asked;
        if (need != SW_NEED_SC && (need == SW_NEED_RELEASE ? second : first)->is_shared &&
            asked > c->shared_extent)
            extent = c->shared_extent;
        ordered |= asked != SW_TO_NONE;
        for (const sw_rule *rule = sw_rules; rule->isas && w->second > w->first; rule++) {
            if (applies(rule, c->isa, need, asked))
                note_needs(c, rule, asked);
            if (applies(rule, c->isa, need, extent))
                apply_rule(w, (path_query){ .rule = rule, .need = need, .extent = extent });
        }
    }
    if (ordered && are_swapped(w))
        report_swap(w);
    else if (w->second > w->first && c->probe->is_of_test && extent_asked(w, SW_NEED_ACQUIRE) &&
             was_pulled_into_loop(w))
        sw_audit_find(c->report, SW_AUDIT_TOO_WEAK, NULL,
                      "%s must come after the loop around %s, and is inside it", second->text, first->text);
}

bool sw_audit_check_order(sw_checker *c)
{
    size_t ops = (size_t)c->probe->count, states = ops + 1 + SW_RULE_STEPS * (size_t)c->routine->count;
    pair_checker w = { .c = c,
                       .seen = sw_arena_alloc(&c->arena, states, sizeof *w.seen),
                       .stack = sw_arena_alloc(&c->arena, states, sizeof *w.stack),
                       .fenced = sw_arena_alloc(&c->arena, SW_NEEDS * ops, sizeof *w.fenced),
                       .follows = sw_arena_alloc(&c->arena, ops, sizeof *w.follows) };
    if (!w.seen || !w.stack || !w.fenced || !w.follows)
        return false;
    for (w.first = 0; w.first < c->probe->count; w.first++) {
        if (!c->probe->ops[w.first].kinds)
            continue;
        survey_source(&w);
        for (w.second = 0; w.second < c->probe->count; w.second++)
            if (w.second != w.first && w.follows[w.second] && c->probe->ops[w.second].kinds)
                check_pair(&w);
    }
    return true;
}
