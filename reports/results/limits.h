#ifndef SW_RESULTS_LIMITS_H
#define SW_RESULTS_LIMITS_H

/* Parsed JSON takes five to 150 times the room of its text, so the limits are checked on the text. */

#include "base/text.h"

enum {
    SW_RESULTS_MAX_BYTES = 512 << 20,
    SW_RESULTS_MAX_TESTS = 500000,
    SW_RESULTS_MAX_DEPTH = 32,
    SW_RESULTS_MAX_STRING = 16 << 20,
    SW_RESULTS_MAX_OBJECTS = 20000000, /* and arrays */

    /* Of one test, and of all that is outside the tests. The model's 100,000 states of 64 values, all of them
     * observed too, are 300,000 objects and 13 million values. */
    SW_ENTRY_MAX_OBJECTS = 1000000,
    SW_ENTRY_MAX_VALUES = 16000000,
};

/* Check `text`, a `whole` file or its start. `diag` gets a line, but no file. */
sw_status sw_limits_check(const char *text, bool whole, sw_diag *diag);

/* The line on which entry `index` of "tests" starts, which jansson does not keep. */
unsigned sw_limits_line_of_test(const char *text, size_t index);

#endif
