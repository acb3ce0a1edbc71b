#ifndef SW_IR_TEST_HASH_H
#define SW_IR_TEST_HASH_H

#include "base/hash.h"
#include "ir/test.h"

/* The identity of what the test does and asks. Its name, description, layout on the page and choice among
 * spellings do not count. Results files store it, so it never changes for an existing test. */
sw_hash sw_test_hash(const sw_test *test);

#endif
