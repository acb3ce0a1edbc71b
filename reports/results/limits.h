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

/* Follows the strings and brackets of a file that comes in parts. It parses nothing. Start it as { 0 }. */
typedef struct {
    size_t newlines, depth, bytes;
    bool in_entry; /* of "tests" */

    bool in_string, is_escaped, key_is_tests, in_tests;
    char key[8];
    size_t tests, objects, string_bytes;
    struct {
        size_t objects, values;
    } extents[2]; /* by `in_entry` */
} sw_limit_scanner;

/* Take bytes until `in_entry` changes, or all `size`. *taken says how many. The brace that starts an entry,
 * and the one that ends it, are each the last byte of a call. `diag` gets a line, but no file. */
sw_status sw_limits_take(sw_limit_scanner *scanner, const char *bytes, size_t size, size_t *taken,
                         sw_diag *diag);

/* The same for all of them. */
sw_status sw_limits_take_all(sw_limit_scanner *scanner, const char *bytes, size_t size, sw_diag *diag);

/* Check a whole text. */
sw_status sw_limits_check(const char *text, sw_diag *diag);

#endif
