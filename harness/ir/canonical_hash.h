#ifndef SW_IR_CANONICAL_HASH_H
#define SW_IR_CANONICAL_HASH_H

#include "ir/test.h"

/* A fingerprint that two tests share if they differ only by renaming: of locations, registers, labels and
 * blocks, of up to four threads, and of the values in a test that only stores constants and loads. The order
 * of a conjunction does not count either. It may change between releases, so never store it. */
uint64_t sw_canonical_hash(const sw_test *test);

#endif
