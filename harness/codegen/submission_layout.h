#ifndef SW_CODEGEN_SUBMISSION_LAYOUT_H
#define SW_CODEGEN_SUBMISSION_LAYOUT_H

#include "codegen/layout.h"

/* A late step of sw_layout_make: fill in layout->submission. */
sw_status sw_submission_lay_out(const sw_test *test, sw_layout *layout, sw_diag *diag);

#endif
