#ifndef SW_TARGET_H
#define SW_TARGET_H

#include "codegen/device_info.h"
#include "ir/test.h"

/* SW_ERR_UNSUPPORTED, with the reason, if the test uses a feature that the back end or architecture lacks. */
sw_status sw_target_check(const sw_test *test, sw_backend backend, const char *arch, sw_diag *diag);

#endif
