#ifndef SW_TARGET_H
#define SW_TARGET_H

#include "codegen/device_info.h"
#include "ir/test.h"

/* SW_ERR_UNSUPPORTED, with the reason, if the test uses a feature that the back end or architecture lacks.
 * Otherwise `release` is the first CUDA that compiles it, as 1208, or 0 for any. */
sw_status sw_target_check(const sw_test *test, sw_backend backend, const char *arch, unsigned *release,
                          sw_diag *diag);

/* The same for one instruction of thread `t`, as PTX on CUDA. It raises `release`. */
sw_status sw_target_check_ptx(const sw_test *test, int t, const sw_instruction *at, const char *arch,
                              unsigned *release, sw_diag *diag);

#endif
