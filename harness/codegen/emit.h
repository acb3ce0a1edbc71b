#ifndef SW_EMIT_H
#define SW_EMIT_H

/* A test as C: a straight-line function for each thread, which calls primitives/, and then the skeleton of
 * codegen/kernel/. The test's name and description are not in it, so equal tests share a compiled kernel. */

#include "base/text.h"
#include "codegen/layout.h"

typedef enum { SW_SIDE_OF_KERNEL, SW_SIDE_OF_HOST } sw_emit_side;

/* Whether any role runs on that side. */
bool sw_emit_has(const sw_layout *layout, sw_emit_side side);

/* Append the macros and headers that the bodies of that side need. sw_emit starts with this. */
void sw_emit_preamble(const sw_test *test, const sw_layout *layout, sw_emit_side side, sw_text *out);

/* Append the source of the roles on that side. */
void sw_emit(const sw_test *test, const sw_layout *layout, sw_emit_side side, sw_text *out);

#endif
