#ifndef SW_TARGET_H
#define SW_TARGET_H

#include "codegen/layout.h"

/* SW_ERR_UNSUPPORTED, with the reason, if the test uses a feature that the back end or architecture lacks. */
sw_status sw_target_check(const sw_test *test, sw_backend backend, const char *arch, sw_diag *diag);

/* Adapt a finished layout to what HIP lacks: numbered barriers, and on AMD lanes that progress on their own.
 */
sw_status sw_target_fit_hip(const sw_test *test, const char *arch, sw_layout *layout, sw_diag *diag);

#endif
