#ifndef SW_MODEL_PROBE_H
#define SW_MODEL_PROBE_H

#include "model/model.h"

/* Look briefly for one execution that reaches the target or hangs. Where there is one, that takes far less
 * than sw_model_check does. If none is found, nothing is known. Fails only if memory runs out. */
sw_status sw_model_probe(const sw_model *model, const sw_test *test, bool *found, sw_diag *diag);

#endif
