#ifndef SW_VALIDATE_H
#define SW_VALIDATE_H

#include "reports/results/results.h"

/* Check the type of each field that reports read. Unknown fields pass: later releases add some. */
sw_status sw_validate_header(const json_t *results, sw_diag *diag);
sw_status sw_validate_test(const json_t *test, sw_diag *diag);

/* Check that each test names a device of the file. */
sw_status sw_validate_devices(const json_t *results, sw_diag *diag);

#endif
