#ifndef SW_ADVICE_H
#define SW_ADVICE_H

/* What to change in a test, from the models alone. A test is safe if its model forbids the target, every fair
 * execution ends, and nothing is undefined or a hazard. Every proposal has been checked to be safe. */

#include "advice/topology.h"
#include "model/model.h"

#include <jansson.h>

typedef struct {
    const char **lines;
    size_t count;
} sw_changes;

typedef struct sw_proposal {
    const sw_test *test;
    sw_changes changes;
    int cost;                            /* a rank, less that of the test as written */
    sw_changes warnings;                 /* what the test does not show, and its user must see to */
    sw_changes cuda_calls, hip_calls;    /* the calls of the driver that it adds, changes or moves */
    const struct sw_proposal *rewritten; /* its part that is no mere strengthening, or NULL */

    /* The test as it must be in C++, where a data race is undefined: `test` itself if that is safe under cxx,
     * or else with `cxx_changes` too. NULL if there is none. `cxx_problem` says what is wrong with `test`, or
     * is NULL. */
    const sw_test *cxx;
    sw_changes cxx_changes;
    const char *cxx_problem;
    bool cxx_needs_atomics; /* those changes make a plain access atomic */
} sw_proposal;

typedef struct {
    sw_proposal *items;  /* cheapest first */
    size_t count, found; /* `found` counts those past the limit too */
} sw_proposals;

typedef enum {
    SW_ADVICE_SAFE,
    SW_ADVICE_FIXABLE,   /* by orders, scopes, fences, waits and their operands */
    SW_ADVICE_PLACEMENT, /* the threads have separate copies, so no scope will help */
    SW_ADVICE_UNFIXABLE, /* not even by the strongest of those */
    SW_ADVICE_UNDECIDED, /* a limit was reached before any of those was shown */
} sw_advice_answer;

/* The answer if the threads were that far apart. */
typedef struct {
    sw_apart apart;
    const char *impossible; /* why the program cannot be laid out so; the rest is then unset */
    const char *layout;
    sw_advice_answer answer; /* once `moves` are made */
    sw_changes moves;        /* of locations that the threads would not share */
    sw_changes changes;      /* the cheapest fix, if it is fixable */
    bool has_scope;
    sw_test_scope scope; /* the narrowest that can be enough */
    const sw_test *test; /* laid out so, with the moves and changes */
    sw_changes warnings; /* of vendors' faults in that test */
    const char *caveat;  /* what is undefined on a machine without native host atomics, or NULL */
} sw_layout_advice;

enum { SW_ADVICE_LAYOUTS = 4 };

typedef struct {
    const sw_test *test;
    const sw_model *model;
    sw_allowed allowed;           /* of the test as written */
    const sw_note *vendor_faults; /* likewise: see vendor_faults.h */
    const char *layout;
    sw_advice_answer answer;
    bool complete;      /* else a limit cut the search short, and there may be other or cheaper proposals */
    sw_proposal own;    /* of a safe test: itself, with its standing in C++ */
    sw_proposals fixes; /* minimal: no part of one can be left out */
    sw_proposals weakenings;   /* of a safe test: minimal safe tests below it, which add no data race */
    sw_proposals alternatives; /* if there is no fix: another placement, or a new barrier */
    sw_layout_advice layouts[SW_ADVICE_LAYOUTS]; /* block, cluster, device, host */
} sw_advice;

typedef struct {
    const sw_model *model;
    size_t limit;   /* of each list of proposals */
    double seconds; /* for all the searches together; one check by the model may overrun it */
} sw_advice_options;

/* Fill `out`, in `arena`. Fails as sw_model_check does on the test as written. */
sw_status sw_advise(sw_arena *arena, const sw_test *test, sw_advice_options options, sw_advice *out,
                    sw_diag *diag);

void sw_advice_print(const sw_advice *advice, sw_text *out);

/* As docs/guide/advice.md describes it. NULL if memory runs out. */
json_t *sw_advice_json(const sw_advice *advice);

#endif
