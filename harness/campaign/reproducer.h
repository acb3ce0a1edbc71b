#ifndef SW_REPRODUCER_H
#define SW_REPRODUCER_H

#include "campaign/campaign.h"

/* Fill `folder` with what a vendor needs to run the test without scopewise: one source file, the script that
 * builds it, the machine code that this build makes, and the facts. The campaign gives the device, model and
 * settings, and `facts` is saved as it is. */
sw_status sw_reproducer_write(const sw_campaign *campaign, const sw_test *test, const json_t *facts,
                              const char *folder, sw_diag *diag);

/* Append the lines of a build script that set CUDA_HOME or ROCM_PATH, and put its programs first on PATH. It
 * is the toolkit that scopewise uses now, unless the script's first argument names another. */
void sw_script_find_toolkit(sw_backend backend, sw_text *script);

#endif
