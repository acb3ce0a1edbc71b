#include "model/enumerate/values.h"

bool sw_value_written(sw_execution *x, int write, sw_value *out)
{
    if (!sw_has(x->pinned, write))
        return sw_value_of(x, x->events[write].stored, out);
    *out = x->pins[write];
    return true;
}

static bool read_value(sw_execution *x, int read, sw_value *out)
{
    int source = x->source[read];
    if (source >= 0)
        return sw_value_written(x, source, out);
    if (source == SW_UNCHOSEN && x->blocker == SW_NONE)
        x->blocker = read;
    *out = x->events[read].initial;
    return source == SW_INITIAL;
}

bool sw_value_of(sw_execution *x, sw_expr *expr, sw_value *out)
{
    if (expr->kind != SW_EXPR_CONSTANT && expr->stamp != x->stamp) {
        expr->stamp = x->stamp;
        expr->known = false; /* what a cycle finds */
        x->program->work -= 8;
        sw_value a = 0, b = 0;
        if (expr->kind == SW_EXPR_READ) {
            expr->known = read_value(x, x->first[expr->thread] + sw_first(expr->reads), &a);
            expr->value = a;
        } else if (sw_value_of(x, expr->a, &a) && sw_value_of(x, expr->b, &b)) {
            expr->known = true;
            expr->value = sw_expr_apply(expr, a, b);
        }
    }
    *out = expr->value;
    return expr->kind == SW_EXPR_CONSTANT || expr->known;
}

bool sw_guards_hold(sw_execution *x)
{
    for (int t = 0; t < x->test->thread_count; t++) {
        int passed = x->first[t + 1] - x->first[t] - (x->absent[t] != 0);
        for (int i = 0; i < x->paths[t]->guard_count; i++) {
            const sw_guard *guard = &x->paths[t]->guards[i];
            sw_value value;
            if (guard->position <= passed && sw_value_of(x, guard->condition, &value) &&
                (value != 0) != guard->wanted)
                return false;
        }
    }
    return true;
}
