#ifndef SW_CLASSIFY_H
#define SW_CLASSIFY_H

#include "ir/test.h"

#include <jansson.h>

/* What reports group tests by: an object with "scope", "placement", "relation", "orders" and, if it calls the
 * driver, "edge". NULL if memory runs out. */
json_t *sw_test_classify(const sw_test *test);

#endif
