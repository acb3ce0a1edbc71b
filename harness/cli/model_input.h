#ifndef SW_MODEL_INPUT_H
#define SW_MODEL_INPUT_H

#include "cli/command.h"
#include "model/model.h"
#include "suite/suite.h"

/* The model of --model, and the tests that the operands, --suite and --filter choose, which must choose some.
 * Start the suite as { 0 }, and close it whatever the result. */
sw_status sw_open_model_and_tests(const sw_args *args, const sw_model **model, sw_suite *suite,
                                  sw_diag *diag);

/* The row of --progress, and its value. */
#define SW_PROGRESS_OPTION                                                                                   \
    {                                                                                                        \
        "progress", "resident|launch|lockstep",                                                              \
            "what termination may assume: every thread runs (default), blocks may start late, or lanes run " \
            "in lockstep"                                                                                    \
    }
sw_forward_progress sw_args_progress(const sw_args *args);

#endif
