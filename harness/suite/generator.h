#ifndef SW_SUITE_GENERATOR_H
#define SW_SUITE_GENERATOR_H

/* Internal to suite/: what the generators share. They make tests through the builder, which verifies each. */

#include "ir/builder.h"
#include "suite/arrangement.h"

/* Receives each test, which lives in the sink's arena. */
typedef struct {
    sw_arena *arena;
    sw_status (*take)(void *context, const sw_test *test, const char *family);
    void *context;
    sw_diag *diag;
} sw_sink;

/* Set `sink` and `family`, and use it for any number of tests. */
typedef struct {
    const sw_sink *sink;
    const char *family;
    sw_builder builder;
} sw_generator;

/* An access to the location whose name is a letter. Registers are r0, r1 and so on. */
typedef struct {
    sw_op op;
    char location;
    int result; /* if it has one */
    sw_value a, b;
    sw_alu alu;
    sw_test_order order;
} sw_generated_access;

/* One comparison of a target: of a location, or else of a thread's register. A list of them ends with a row
 * whose `compare` is 0. They all hold, but that `is_alternative` joins one to the one before with "or". */
typedef struct {
    sw_compare compare;
    char location;
    int thread, reg;
    sw_value value;
    bool is_alternative;
} sw_generated_term;

/* Begin a test named SHAPE-ARRANGEMENT-PLACE-SCOPE-VARIANT. Each letter of `locations` is one. */
void sw_generator_begin(sw_generator *generator, const char *shape, const sw_arrangement *arrangement,
                        sw_test_scope scope, const char *variant, const char *description,
                        const char *locations);

/* Append an instruction to a thread. Threads are filled in order. */
void sw_generator_access(sw_generator *generator, int thread, sw_generated_access access,
                         sw_test_scope scope);
void sw_generator_fence(sw_generator *generator, int thread, sw_test_order order, sw_test_scope scope);

/* Ask whether `target` exists, and hand the test to the sink. */
sw_status sw_generator_end(sw_generator *generator, const sw_generated_term *target);

/* The generated parts of `standard`, and what `full` adds to them. Tests may repeat up to renaming. */
sw_status sw_generate_cycles(sw_generator *generator, bool full);
sw_status sw_generate_patterns(sw_generator *generator, bool full);
sw_status sw_generate_driver(sw_generator *generator); /* all of it is in `standard` */

#endif
