#ifndef SW_COST_H
#define SW_COST_H

#include "device/gpu.h"

#include <jansson.h>

/* Measure the operations whose names match the glob `filter` on `gpu`, or on this processor if that is NULL,
 * and add "devices" and "costs" to `document`. A filter that matches nothing gives SW_ERR_INPUT. */
sw_status sw_cost_measure(sw_gpu *gpu, const char *filter, json_t *document, sw_diag *diag);

#endif
