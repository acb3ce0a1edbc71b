#include "model/enumerate/event.h"

#include "ir/mbarrier.h"

bool sw_event_reaches(const sw_test *test, const sw_event *from, int thread)
{
    return from->order != SW_ORDER_WEAK && sw_scope_includes(test, from->scope, from->thread, thread);
}

sw_value sw_expr_apply(const sw_expr *expr, sw_value a, sw_value b)
{
    if (expr->kind == SW_EXPR_MBARRIER)
        return sw_mbarrier_apply(expr->op, expr->flags, a, b);
    sw_instruction operation; /* large, so only what is used is set */
    operation.alu = expr->alu;
    operation.compare = expr->compare;
    operation.width = expr->width;
    operation.type = expr->type;
    operation.flags = expr->flags;
    operation.is_unsigned = expr->is_unsigned;
    return expr->kind == SW_EXPR_ALU ? sw_alu_apply(&operation, a, b) : sw_branch_taken(&operation, a, b);
}

bool sw_events_in_scope(const sw_test *test, const sw_event *a, const sw_event *b)
{
    if (a->thread == b->thread && !a->is_async && !b->is_async) /* a copy is outside program order: 8.9.1.1 */
        return true;
    return sw_event_reaches(test, a, b->thread) && sw_event_reaches(test, b, a->thread);
}

bool sw_morally_strong(const sw_test *test, const sw_event *a, const sw_event *b)
{
    if (a->proxy != b->proxy)
        return false;
    if (a->cell != SW_NONE && b->cell != SW_NONE &&
        (a->cell != b->cell || a->address != b->address || a->unit_size != b->unit_size))
        return false;
    if (a->is_mbarrier && b->is_mbarrier && a->order != SW_ORDER_WEAK && b->order != SW_ORDER_WEAK)
        return true;
    return sw_events_in_scope(test, a, b);
}
