#ifndef SW_FACETS_H
#define SW_FACETS_H

#include "ir/test.h"

#include <jansson.h>

/* What reports group tests by: an object with "scope", "placement", "relation" and "orders". NULL if memory
 * runs out. */
json_t *sw_facets(const sw_test *test);

#endif
