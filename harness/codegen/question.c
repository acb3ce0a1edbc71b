/* A test's filter and question as a list of comparisons that a kernel can follow without a stack. */
#include "codegen/question.h"

uint32_t sw_prop_comparisons(const sw_prop *prop)
{
    if (!prop)
        return 0;
    return prop->kind == SW_PROP_COMPARE ? 1
                                         : sw_prop_comparisons(prop->left) + sw_prop_comparisons(prop->right);
}

static sw_comparison translate(const sw_prop *prop, sw_u16 if_false, sw_u16 if_true)
{
    static const sw_u8 accepts[] = { [SW_CMP_ALWAYS] = 7, [SW_CMP_EQ] = 2, [SW_CMP_NE] = 5, [SW_CMP_LT] = 1,
                                     [SW_CMP_LE] = 3,     [SW_CMP_GT] = 4, [SW_CMP_GE] = 6 };
    sw_comparison comparison = { .accepts = accepts[prop->compare], .next = { if_false, if_true } };
    const sw_term terms[] = { prop->a, prop->b };
    for (int i = 0; i < 2; i++) {
        comparison.constant[i] = terms[i].constant;
        comparison.column[i] = terms[i].column == SW_NONE ? SW_NO_CELL : (sw_u8)terms[i].column;
    }
    return comparison;
}

static void place(const sw_prop *prop, sw_comparison *list, sw_u16 at, sw_u16 if_false, sw_u16 if_true)
{
    if (prop->kind == SW_PROP_COMPARE) {
        list[at] = translate(prop, if_false, if_true);
    } else if (prop->kind == SW_PROP_NOT) {
        place(prop->left, list, at, if_true, if_false);
    } else {
        sw_u16 right = (sw_u16)(at + sw_prop_comparisons(prop->left));
        bool both = prop->kind == SW_PROP_AND;
        place(prop->left, list, at, both ? if_false : right, both ? right : if_true);
        place(prop->right, list, right, if_false, if_true);
    }
}

const sw_comparison *sw_question_make(sw_arena *arena, const sw_test *test)
{
    sw_u16 start = (sw_u16)sw_prop_comparisons(test->filter);
    sw_comparison *list = sw_arena_alloc(arena, start + sw_prop_comparisons(test->question), sizeof *list);
    if (!list)
        return NULL;
    if (test->filter)
        place(test->filter, list, 0, SW_IS_NOT_TARGET, start);
    if (test->quantifier == SW_FORALL)
        place(test->question, list, start, SW_IS_TARGET, SW_IS_NOT_TARGET);
    else
        place(test->question, list, start, SW_IS_NOT_TARGET, SW_IS_TARGET);
    return list;
}

bool sw_question_holds(const sw_comparison *question, const sw_value *values)
{
    sw_u32 at = 0;
    while (at < SW_RUN_COMPARISONS) {
        const sw_comparison *step = &question[at];
        at = sw_comparison_next(step,
                                step->column[0] == SW_NO_CELL ? step->constant[0] : values[step->column[0]],
                                step->column[1] == SW_NO_CELL ? step->constant[1] : values[step->column[1]]);
    }
    return at == SW_IS_TARGET;
}
