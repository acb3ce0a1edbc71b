#ifndef SW_SUITE_H
#define SW_SUITE_H

#include "ir/test.h"

/* Which tests a command works on. */
typedef struct {
    const char *const *paths; /* files, and folders to search for *.litmus */
    size_t path_count;
    const char *suite;  /* a built-in suite; with no path and no suite, "core" */
    const char *filter; /* a glob over names, or NULL */
} sw_selection;

typedef struct {
    const sw_test *test;
    const char *origin; /* the file, or the suite's name */
    const char *family; /* a built-in test's family, such as "mp"; else the name of the file's folder */
} sw_suite_entry;

typedef struct sw_bad_file {
    sw_diag why;
    struct sw_bad_file *next;
} sw_bad_file;

typedef struct {
    sw_arena arena;
    sw_suite_entry *entries; /* in an order that depends only on the selection */
    size_t count;
    size_t bad_files;
    sw_bad_file *first_bad, *last_bad;
} sw_suite;

/* Gather the tests. A bad file is reported to `errors` and counted, and the rest are still read. An unknown
 * suite, or a selection that matches nothing, gives SW_ERR_INPUT. Close the suite whatever the result. */
sw_status sw_suite_open(sw_suite *suite, const sw_selection *selection, FILE *errors, sw_diag *diag);
void sw_suite_close(sw_suite *suite);

/* The value of --via if none is given. Takes NULL. */
const char *sw_suite_default_via(const char *suite);

#define SW_SUITE_CHOICES "core|standard|full|conformance|driver"

#endif
