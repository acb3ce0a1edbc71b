#ifndef SW_REPRODUCER_H
#define SW_REPRODUCER_H

#include "campaign/campaign.h"

/* Fill `folder` with what a vendor needs to run the test without scopewise: one source file, the script that
 * builds it, the machine code that this build makes, and the facts. The campaign gives the device, model and
 * settings, and `facts` is saved as it is. */
sw_status sw_reproducer_write(const sw_campaign *campaign, const sw_test *test, const json_t *facts,
                              const char *folder, sw_diag *diag);

#endif
