#ifndef SW_ADVISER_H
#define SW_ADVISER_H

/* Internal to advice/: the steps that the answers are built from. */

#include "advice/advice.h"
#include "advice/minimal.h"

typedef struct {
    sw_arena *arena;
    const sw_model *model, *cxx;
    double end; /* by sw_clock_seconds */
    bool complete;
    sw_diag *diag;
} sw_adviser;

/* When a step must stop that may take `share` of the time that is left. */
double sw_adviser_deadline(const sw_adviser *adviser, double share);

/* Move the contents of `text` to the arena, and close it. */
sw_status sw_adviser_keep(sw_adviser *adviser, sw_text *text, const char **out);

/* Append the line to `changes`, and close it. */
sw_status sw_adviser_say(sw_adviser *adviser, sw_text *line, sw_changes *changes);

/* Put it in its place by cost, in a list that has room for one more than `limit`. */
void sw_proposals_add(sw_proposals *list, const sw_proposal *proposal, size_t limit);

/* If the thread has several lines like the one at `at`, append which it is. */
void sw_describe_position(const sw_test *test, int thread, int at, sw_text *out);

/* Append a line to `changes` for each edit of `test`, or for each location that `moved` has elsewhere. */
sw_status sw_adviser_edits(sw_adviser *adviser, const sw_test *test, sw_edits edits, sw_changes *changes);
sw_status sw_adviser_moves(sw_adviser *adviser, const sw_test *test, const sw_test *moved,
                           sw_changes *changes);

/* Append the cheapest `limit` minimal choices to `out`, which has room, leaving out the test as written.
 * Their standing in C++ is not yet filled in. */
sw_status sw_adviser_propose(sw_adviser *adviser, const sw_choices *choices, const sw_goal *goal,
                             size_t limit, double deadline, sw_proposals *out);

/* Make proposal->test safe as cheaply as possible, adding to its changes and cost. *answer is SAFE if it
 * already was, and FIXABLE if it now is. */
sw_status sw_adviser_mend(sw_adviser *adviser, const sw_goal *goal, double deadline, sw_proposal *proposal,
                          sw_advice_answer *answer);

/* Its accesses that are not atomic. */
int sw_count_plain(const sw_test *test);

/* relocation.c */
sw_status sw_advise_layouts(sw_adviser *adviser, sw_advice *advice);
sw_status sw_advise_placement(sw_adviser *adviser, sw_advice *advice);

/* repair.c. Fill in the fixes, or else the alternatives; add to the weakenings those that remove a barrier.
 */
sw_status sw_advise_edges(sw_adviser *adviser, size_t limit, sw_advice *advice); /* between tasks */
sw_status sw_advise_repairs(sw_adviser *adviser, size_t limit, sw_advice *advice);
sw_status sw_advise_removals(sw_adviser *adviser, const sw_goal *goal, size_t limit, sw_advice *advice);

/* warnings.c. The caveat is what is undefined of a safe test without native host atomics, or NULL. */
sw_status sw_adviser_caveat(sw_adviser *adviser, const sw_test *test, const char **caveat);
sw_status sw_adviser_warn_of_faults(sw_adviser *adviser, const sw_test *test, sw_changes *warnings);
sw_status sw_advise_warnings(sw_adviser *adviser, const sw_test *original, sw_proposal *proposal);

#endif
