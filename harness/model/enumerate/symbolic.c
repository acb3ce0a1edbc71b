/* Expressions over the values that a thread reads. */

#include "model/enumerate/walker.h"

enum { BYTE_WORK = 16 }; /* keeps the paths within about 130 MB */

void *sw_walker_keep(sw_walker *w, const void *objects, int count, size_t size)
{
    void *copy = sw_arena_copy(&w->program->arena, objects, (size_t)count, size);
    w->program->work -= BYTE_WORK * (int64_t)size * count;
    if (!copy)
        w->status = sw_fail_nomem(w->diag);
    return copy;
}

sw_expr *sw_expr_make(sw_walker *w, sw_expr expr)
{
    sw_expr *copy = sw_walker_keep(w, &expr, 1, sizeof expr);
    return copy ? copy : &w->spare;
}

sw_expr *sw_expr_constant(sw_walker *w, sw_value value)
{
    return sw_expr_make(w, (sw_expr){ .kind = SW_EXPR_CONSTANT, .value = value });
}

sw_expr *sw_expr_operand(sw_walker *w, const sw_path_cursor *at, sw_operand operand)
{
    return operand.reg == SW_NONE ? sw_expr_constant(w, operand.constant) : at->registers[operand.reg];
}

sw_expr *sw_expr_combine(sw_walker *w, sw_path_cursor *at, sw_expr shape, sw_expr *a, sw_expr *b)
{
    if (shape.kind == SW_EXPR_ALU && shape.alu == SW_ALU_MOV) {
        /* A copy of a value that already has the width is that value, so a loop that copies it changes
         * nothing. */
        if (sw_expr_is_constant(b) ? sw_value_wrap(b->value, shape.width) == b->value
                                   : b->width == shape.width)
            return b;
        a = b;
    }
    if ((sw_expr_is_constant(a) && sw_expr_is_constant(b)) || (shape.kind == SW_EXPR_COMPARE && a == b))
        return sw_expr_constant(w, sw_expr_apply(&shape, a->value, b->value));
    at->operations++;
    shape.a = a;
    shape.b = b;
    shape.reads = a->reads | b->reads;
    return sw_expr_make(w, shape);
}

sw_expr *sw_expr_alu(sw_walker *w, sw_path_cursor *at, sw_alu alu, unsigned width, sw_expr *a, sw_expr *b)
{
    return sw_expr_combine(
        w, at, (sw_expr){ .kind = SW_EXPR_ALU, .alu = alu, .width = width, .is_unsigned = true }, a, b);
}

sw_expr *sw_expr_compare(sw_walker *w, sw_path_cursor *at, sw_compare how, sw_expr *a, sw_expr *b)
{
    return sw_expr_combine(w, at, (sw_expr){ .kind = SW_EXPR_COMPARE, .compare = how, .width = 64 }, a, b);
}

sw_expr *sw_expr_extract(sw_walker *w, sw_path_cursor *at, sw_expr *value, unsigned from, unsigned width)
{
    if (from)
        value = sw_expr_alu(w, at, SW_ALU_SHR, 64, value, sw_expr_constant(w, from));
    return sw_expr_alu(w, at, SW_ALU_MOV, width, value, value);
}

sw_expr *sw_expr_insert(sw_walker *w, sw_path_cursor *at, sw_expr *whole, sw_expr *part, unsigned from,
                        unsigned width)
{
    if (width < 64)
        part = sw_expr_alu(w, at, SW_ALU_AND, 64, part,
                           sw_expr_constant(w, (sw_value)(((uint64_t)1 << width) - 1)));
    if (from)
        part = sw_expr_alu(w, at, SW_ALU_SHL, 64, part, sw_expr_constant(w, from));
    return whole ? sw_expr_alu(w, at, SW_ALU_OR, 64, whole, part) : part;
}

bool sw_walker_assume(sw_walker *w, sw_path_cursor *at, sw_expr *condition, bool wanted)
{
    if (sw_expr_is_constant(condition))
        return (condition->value != 0) == wanted;
    w->guards[at->guard_count++] = (sw_guard){ condition, wanted, at->event_count };
    return true;
}
