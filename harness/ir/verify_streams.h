#ifndef SW_IR_VERIFY_STREAMS_H
#define SW_IR_VERIFY_STREAMS_H

/* Internal to the verifier: the rules for calls of the driver, and for the grids that they launch. */

#include "ir/test.h"

sw_status sw_verify_call(const sw_test *test, int thread, int at, sw_diag *diag);
sw_status sw_verify_grid(const sw_test *test, int thread, sw_diag *diag);

#endif
