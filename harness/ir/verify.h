#ifndef SW_IR_VERIFY_H
#define SW_IR_VERIFY_H

/* What makes a test well-formed. Everything that takes a test relies on these rules. */

#include "ir/test.h"

/* The part of a test that an error is about. */
typedef struct {
    enum { SW_SITE_TEST, SW_SITE_INSTRUCTION, SW_SITE_LOCATION, SW_SITE_INITIAL_VALUE, SW_SITE_THREAD } kind;
    int thread; /* that it is, or is in */
    int index;  /* of the instruction or location */
} sw_site;

/* SW_ERR_INPUT, with the first broken rule in `diag` and its place in `site`. */
sw_status sw_test_verify(const sw_test *test, sw_site *site, sw_diag *diag);

/* The rules for `aliases` and `after` alone, which must hold before either is followed. */
sw_status sw_test_verify_links(const sw_test *test, sw_site *site, sw_diag *diag);

/* The location must be data and have one copy, for a final state to show it. */
sw_status sw_test_verify_shown(const sw_test *test, int location, sw_diag *diag);

#endif
