#ifndef SW_SUITE_CONFORMANCE_H
#define SW_SUITE_CONFORMANCE_H

/* Internal to suite/: the parts of the conformance suite. The ptx model forbids the target of each test.
 * docs/reference/conformance.md describes them. */

#include "suite/conformance/template.h"

/* accesses.c: each form of ld, st, atom and red as a flag's two sides, and for atomicity. */
sw_status sw_generate_flags(sw_generator *generator);
sw_status sw_generate_atomicity(sw_generator *generator);

/* baits.c */
sw_status sw_generate_baits(sw_generator *generator);
sw_status sw_generate_random_bait(sw_generator *generator, uint64_t seed);

/* conformance.c: all of it. */
sw_status sw_generate_conformance(sw_generator *generator);

#endif
