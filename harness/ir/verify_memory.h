#ifndef SW_IR_VERIFY_MEMORY_H
#define SW_IR_VERIFY_MEMORY_H

/* Internal to the verifier: the rules for instruction `at` of thread `t` that concern what it addresses. */

#include "ir/test.h"

/* Each address is reachable, in bounds, aligned, and the right kind of object. */
sw_status sw_verify_addresses(const sw_test *test, int t, int at, sw_diag *diag);

/* A copy's direction and size, and the use of mbarriers and their tokens. */
sw_status sw_verify_async(const sw_test *test, int t, int at, sw_diag *diag);

#endif
