#ifndef SW_BUILT_IN_H
#define SW_BUILT_IN_H

/* Internal to suite/. */

#include "suite/generator.h"

/* Hand the sink each test of the suite `name`, no two the same up to renaming. `standard` starts with `core`,
 * and `full` with `standard`. */
sw_status sw_built_in_suite(const char *name, const sw_sink *sink);

#endif
