#include "audit/check.h"

#include <string.h>

/* ---- Matching. An operation is known by its kind and offset; among equals, by its turn. */

static bool fits(const sw_source_op *op, const sw_insn *insn)
{
    if (!(op->kinds & insn->kinds))
        return false;
    if (!(insn->kinds & SW_KIND_ACCESS))
        return true;
    bool is_there = op->is_add ? strcasestr(insn->text, "add") || strstr(insn->text, "POPC.INC")
                               : insn->offset >= op->offset && insn->offset <= op->offset + op->slack;
    return is_there && (insn->returns || !op->returns) && (op->is_shared || !insn->in_lds);
}

static bool are_alike(const sw_source_op *a, const sw_source_op *b)
{
    return a->kinds == b->kinds &&
           (!(a->kinds & SW_KIND_ACCESS) || a->offset == b->offset || (a->is_add && b->is_add));
}

/* A weak load may take the value of the access before it at its location, and a store that does not release
 * may be dropped for the next one, if that is as strong. Nothing between them may order it. */
static bool may_vanish(const sw_probe *probe, int index)
{
    const sw_source_op *op = &probe->ops[index];
    bool loads = op->kinds == SW_KIND_LOAD;
    if (op->is_volatile || op->order > (loads ? SW_ORDER_WEAK : SW_ORDER_RELAXED) ||
        (!loads && op->kinds != SW_KIND_STORE))
        return false;
    for (int step = loads ? -1 : 1, i = index + step; i >= 0 && i < probe->count; i += step) {
        const sw_source_op *other = &probe->ops[i];
        bool orders =
            other->order >= SW_ORDER_ACQ_REL || other->order == (loads ? SW_ORDER_ACQUIRE : SW_ORDER_RELEASE);
        if (other->kinds & SW_KIND_ACCESS && other->offset == op->offset)
            return loads || (other->kinds == SW_KIND_STORE && other->extent >= op->extent);
        if (orders)
            break;
    }
    return false;
}

typedef struct {
    const int *at; /* indexes of the instructions that can be reached */
    int count;
} sequence;

/* Each comes before those that follow it, loops aside. */
static sequence sort_code(const sw_routine *routine, bool *seen, int *stack, int *sorted)
{
    int depth = 0, left = routine->count;
    seen[stack[depth++] = 0] = true;
    while (depth) {
        int at = stack[depth - 1], jump = routine->code[at].jump;
        int next = jump >= 0 && !seen[jump] ? jump : routine->code[at].stops ? routine->count : at + 1;
        if (next < routine->count && !seen[next])
            seen[stack[depth++] = next] = true;
        else
            sorted[--left] = stack[--depth];
    }
    return (sequence){ sorted + left, routine->count - left };
}

static void match_group(sw_checker *c, int first, sequence code, int *group)
{
    const sw_source_op *ops = c->probe->ops;
    int found = 0, wanted = 0, spare = 0;
    for (int i = 0; i < code.count; i++)
        found += fits(&ops[first], &c->routine->code[code.at[i]]);
    for (int a = first; a < c->probe->count; a++)
        spare += are_alike(&ops[first], &ops[a]);
    spare -= found;
    for (int a = first; a < c->probe->count; a++)
        if (are_alike(&ops[first], &ops[a]) && !(spare > 0 && may_vanish(c->probe, a) && spare--))
            group[wanted++] = a;
    if (found < wanted) {
        sw_audit_find(c->report, SW_AUDIT_TOO_WEAK, NULL,
                      wanted == 1 ? "%s is missing" : "%s or another like it is missing", ops[first].text);
    } else if (found > wanted && wanted > 1) {
        sw_audit_find(c->report, SW_AUDIT_UNREADABLE, NULL,
                      "%d instructions stand for %d like %s, and cannot be told apart", found, wanted,
                      ops[first].text);
    } else {
        for (int i = 0, turn = 0; i < code.count; i++)
            if (fits(&ops[first], &c->routine->code[code.at[i]]))
                c->op_of[code.at[i]][ops[first].kinds == SW_KIND_AWAIT] = group[wanted > 1 ? turn++ : 0];
    }
}

static bool match(sw_checker *c)
{
    size_t count = (size_t)c->routine->count;
    int *stack = sw_arena_alloc(&c->arena, count, sizeof *stack);
    int *sorted = sw_arena_alloc(&c->arena, count, sizeof *sorted);
    int *group = sw_arena_alloc(&c->arena, (size_t)c->probe->count, sizeof *group);
    bool *seen = sw_arena_alloc(&c->arena, count, sizeof *seen);
    c->op_of = sw_arena_alloc(&c->arena, count, sizeof *c->op_of);
    if (!stack || !sorted || !group || !seen || !c->op_of)
        return false;
    memset(c->op_of, -1, count * sizeof *c->op_of);
    sequence code = sort_code(c->routine, seen, stack, sorted);
    for (int i = 0; c->probe->is_of_test && i < code.count; i++) {
        const sw_insn *insn = &c->routine->code[code.at[i]];
        if (insn->kinds & SW_KIND_ACCESS && insn->offset <= 0) {
            sw_audit_find(c->report, SW_AUDIT_UNREADABLE, NULL, "the location of a '%s' cannot be told",
                          insn->text);
            return true;
        }
    }
    for (int a = 0; a < c->probe->count; a++) {
        int earlier = 0;
        while (!are_alike(&c->probe->ops[earlier], &c->probe->ops[a]))
            earlier++;
        if (earlier == a && c->probe->ops[a].kinds)
            match_group(c, a, code, group);
    }
    return true;
}

/* ---- Single instructions */

static void check_access(sw_checker *c, const sw_source_op *op, const sw_insn *insn)
{
    sw_extent least = op->is_shared && op->extent > c->shared_extent ? c->shared_extent : op->extent;
    if (insn->extent < least)
        sw_audit_find(c->report, SW_AUDIT_TOO_WEAK, sw_isa_source(c->isa),
                      "%s asks for %s scope, and '%s' has %s scope", op->text, sw_extent_name(least),
                      insn->text, sw_extent_name(insn->extent));
    if (op->order != SW_ORDER_WEAK && insn->bytes < op->bytes)
        sw_audit_find(c->report, SW_AUDIT_TOO_WEAK, NULL,
                      "%s is of %u bytes, and '%s' is narrower, so it can tear", op->text, op->bytes,
                      insn->text);
    const char *pcie = least == SW_TO_SYSTEM ? sw_rules_lost_over_pcie(c->isa, insn) : NULL;
    if (pcie)
        sw_audit_find(c->report, SW_AUDIT_TOO_WEAK, pcie,
                      "%s asks for system scope, and '%s' is not atomic on host memory over PCIe: it must be "
                      "a compare-and-swap loop",
                      op->text, insn->text);
    if (!insn->in_lds && !op->is_frame &&
        insn->extent > sw_rules_least_extent(c->isa, insn->kinds, op->extent))
        sw_audit_find(c->report, SW_AUDIT_STRONGER, NULL, "%s asks for %s scope, and '%s' has %s scope",
                      op->text, sw_extent_name(op->extent), insn->text, sw_extent_name(insn->extent));
}

static bool orders_past(const sw_insn *insn, const sw_extent *needed)
{
    for (size_t effect = 0; effect < SW_EFFECTS; effect++)
        if (insn->effects[effect] > needed[effect] && insn->effects[effect] > SW_TO_WARP)
            return true;
    return false;
}

/* Waits count only between the frame's accesses: outside, they are for arguments and results. */
static void list_code(const sw_checker *c)
{
    static const sw_extent nothing[SW_EFFECTS] = { SW_TO_NONE };
    int start = 0, end = c->routine->count;
    for (int i = c->routine->count - 1; i >= 0; i--) {
        int a = c->op_of[i][0];
        if (a >= 0 && c->probe->ops[a].is_frame && a < c->probe->count / 2)
            start = start > i ? start : i;
        else if (a >= 0 && c->probe->ops[a].is_frame)
            end = i;
    }
    for (int i = 0; i < c->routine->count; i++) {
        const sw_insn *insn = &c->routine->code[i];
        int a = c->op_of[i][0] >= 0 ? c->op_of[i][0] : c->op_of[i][1];
        bool waits = insn->waits && !(c->isa & SW_ISA_NVIDIA) && i > start && i < end;
        if (waits || orders_past(insn, nothing) || (a >= 0 && !c->probe->ops[a].is_frame))
            sw_text_format(&c->report->code, "%s\n", insn->text);
    }
}

static bool check(sw_checker *c)
{
    if (!match(c))
        return false;
    if (c->report->verdict == SW_AUDIT_AS_ASKED && !sw_audit_check_order(c))
        return false;
    for (int i = 0; i < c->routine->count; i++) {
        const sw_insn *insn = &c->routine->code[i];
        if (c->op_of[i][0] >= 0 && insn->kinds & SW_KIND_ACCESS)
            check_access(c, &c->probe->ops[c->op_of[i][0]], insn);
        if (orders_past(insn, c->needed))
            sw_audit_find(c->report, SW_AUDIT_STRONGER, NULL, "'%s' orders more than was asked for",
                          insn->text);
    }
    list_code(c);
    return !c->report->code.failed;
}

sw_status sw_audit_check(const sw_probe *probe, const sw_routine *routine, sw_isa isa, bool clusters,
                         sw_audit_report *report, sw_diag *diag)
{
    if (probe->is_ptx_only && isa == SW_ISA_SASS) {
        sw_audit_find(report, SW_AUDIT_SKIPPED, NULL,
                      "SASS has no instruction of its own for it, and so no rule");
        return SW_OK;
    }
    if (!routine || !routine->count || routine->unreadable) {
        sw_audit_find(report, SW_AUDIT_UNREADABLE, NULL, "%s",
                      routine && routine->unreadable ? routine->unreadable
                                                     : "the compiler's output has no code for it");
        return SW_OK;
    }
    sw_checker checker = { .probe = probe,
                           .routine = routine,
                           .isa = isa,
                           .shared_extent = clusters ? SW_TO_CLUSTER : SW_TO_BLOCK,
                           .report = report };
    bool whole = check(&checker);
    sw_arena_close(&checker.arena);
    return whole ? SW_OK : sw_fail_nomem(diag);
}
