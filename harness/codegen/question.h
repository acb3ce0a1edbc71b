#ifndef SW_QUESTION_H
#define SW_QUESTION_H

#include "codegen/kernel/histogram.h"
#include "ir/test.h"

/* How many comparisons it has. Takes NULL. */
uint32_t sw_prop_comparisons(const sw_prop *prop);

/* "Passes the filter and is a target", for a test that has a layout. NULL if memory runs out. */
const sw_comparison *sw_question_make(sw_arena *arena, const sw_test *test);

/* Follow the comparisons for one row of column values. */
bool sw_question_holds(const sw_comparison *question, const sw_value *values);

#endif
