#ifndef SW_SUITE_FORMS_H
#define SW_SUITE_FORMS_H

/* Internal to suite/. A form is an instruction with no operands: a row of the table, with an operation and a
 * type that PTX has for it. */

#include "base/text.h"
#include "ir/test.h"

enum { SW_MOST_FORMS = 64 };

/* The row's forms, with its default order. A row that takes no type has none. Returns how many. */
size_t sw_forms_of(sw_op op, sw_instruction out[SW_MOST_FORMS]);

/* Whether PTX has the form for memory that is placed there. */
bool sw_form_suits(const sw_instruction *form, sw_place place);

/* Whether PTX has that order for the row. */
bool sw_ptx_has_order(sw_op op, sw_test_order order);

/* Number 0 is an initial value, and 1 and 2 are operands that change it. Applying 2 and then 1 leaves another
 * value than 1 alone does, unless the form exchanges. An integer has bits in both of its halves. */
sw_value sw_form_value(const sw_instruction *form, int number);

/* What operand 1 makes of the initial value. */
sw_value sw_form_result(const sw_instruction *form);

/* The elements of an access that races with it. Eight racing halves would take the model seconds. */
static inline int sw_form_rival_vector(const sw_instruction *form)
{
    return form->flags & SW_FLAG_PACKED && form->vector > 2 ? 2 : form->vector;
}

enum {
    SW_NAME_ORDER = 1 << 0, /* and scope */
    SW_NAME_TYPE = 1 << 1,  /* and operation */
    SW_NAME_FLAGS = 1 << 2,
    SW_NAME_WHOLE = SW_NAME_ORDER | SW_NAME_TYPE | SW_NAME_FLAGS,
};

/* Append its mnemonic with those parts, such as "atom.min.u64". */
void sw_form_print(const sw_instruction *form, unsigned parts, sw_text *out);

#endif
