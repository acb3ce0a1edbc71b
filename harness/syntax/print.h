#ifndef SW_PRINT_H
#define SW_PRINT_H

#include "ir/test_hash.h"

#include "base/text.h"
#include "ir/weaken.h"

/* Append the test as text that parses back to the same test. */
void sw_test_print(const sw_test *test, sw_text *out);

/* Append one instruction of thread `thread`, such as "ld.acquire.gpu r0, flag". */
void sw_instruction_print(const sw_test *test, int thread, const sw_instruction *instruction, sw_text *out);

/* Append where a thread runs, such as "P0@cta 0,gpu 0". */
void sw_thread_print(const sw_test *test, int thread, sw_text *out);

/* Append the question's or the filter's proposition, such as "P1:r0 == 1". */
void sw_prop_print(const sw_test *test, const sw_prop *prop, sw_text *out);

/* Append a state, such as "P1:r0=1 P1:r1=0". */
void sw_state_print(const sw_test *test, const sw_value *state, sw_text *out);

/* Append what the edit does to `test`: "P1: ld.acquire.gpu r0, flag becomes ld.relaxed.gpu r0, flag". */
void sw_edit_print(const sw_test *test, const sw_edit *edit, sw_text *out);

#endif
