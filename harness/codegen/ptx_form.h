#ifndef SW_CODEGEN_PTX_FORM_H
#define SW_CODEGEN_PTX_FORM_H

/* An instruction as inline PTX, from its row of the instruction table. This is all of --via ptx, and it
 * stands in wherever primitives/ has no call that does exactly what the instruction does. */

#include "codegen/lowering_table.h"

/* Append its form, a statement with the fields of sw_lowering_expand. `context` is as for sw_lowering_form.
 * False, with nothing appended, for a semaphore, a lock or a call of the driver, which is no instruction of
 * PTX. */
bool sw_ptx_form(const sw_instruction *instruction, unsigned context, sw_text *form);

/* Whether PTX has the instruction with that operation, type, vector and order. */
bool sw_ptx_has(const sw_instruction *at);

/* The first architecture (90) and CUDA release (1208) that have it. 0 if all that scopewise supports do. */
typedef struct {
    unsigned sm, release;
} sw_ptx_version;

sw_ptx_version sw_ptx_since(const sw_instruction *at);

#endif
