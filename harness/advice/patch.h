#ifndef SW_PATCH_H
#define SW_PATCH_H

/* Internal to advice/: a copy of a test that is being rewritten, with a line for each change. A failure is
 * sticky, and shows in the list that the patch is for. */

#include "advice/adviser.h"

/* Well-formed rewritings of one proposal. None has been judged. Start it with the first three fields. */
typedef struct {
    sw_adviser *adviser;
    const sw_proposal *base;
    const sw_test *test; /* of the base */
    sw_proposal *items;
    size_t count;
    sw_status status;
} sw_rewrites;

typedef struct {
    sw_rewrites *list;
    sw_proposal proposal;
    sw_test *test; /* NULL if memory ran out, or a limit of the language was reached */
} sw_patch;

/* `cost` ranks the rewriting itself. Each call below adds what its instructions cost. */
sw_patch sw_patch_start(sw_rewrites *list, int cost);

void sw_patch_replace(sw_patch *patch, int thread, int at, sw_instruction instruction);
void sw_patch_insert(sw_patch *patch, int thread, int at, sw_instruction instruction);
void sw_patch_remove(sw_patch *patch, int thread, int at);

/* Replace one instruction with several. */
void sw_patch_splice(sw_patch *patch, int thread, int at, const sw_instruction *parts, int count);

/* Tell the user of something that the change asks of the rest of the program. */
void sw_patch_warn(sw_patch *patch, const char *warning);

/* Put the instruction at `from` before the one that is now at `to`. */
void sw_patch_move(sw_patch *patch, int thread, int from, int to);

/* Repeat the instruction at `at` until its result is not 0. */
void sw_patch_loop(sw_patch *patch, int thread, int at);

/* A new register. */
int sw_patch_register(sw_patch *patch, int thread, unsigned width, sw_value initial);

/* A new event. */
int sw_patch_event(sw_patch *patch);

void sw_patch_set_register(sw_patch *patch, int thread, int reg, sw_value initial);
void sw_patch_set_arrivals(sw_patch *patch, int mbarrier, sw_value arrivals);

/* Add it to its list, if it is well-formed. If only `thread` changed, also add it with the same changes in
 * the threads that have the same code; else pass SW_NONE. */
void sw_patch_finish(sw_patch *patch, int thread);

/* The kinds of rewriting. */
void sw_rewrite_operands(sw_rewrites *list); /* parities, counts, bytes and masks */
void sw_rewrite_accesses(sw_rewrites *list); /* widths, vectors and proxies */
void sw_rewrite_signals(sw_rewrites *list);  /* an arrival or wait that is missing or misplaced */
void sw_rewrite_counters(sw_rewrites *list); /* a value that a waiter can miss */
void sw_rewrite_new_barriers(sw_rewrites *list);
void sw_rewrite_fewer_barriers(sw_rewrites *list); /* or waits for tasks */
void sw_rewrite_streams(sw_rewrites *list);        /* one edge, in a test that calls the driver */
void sw_rewrite_one_stream(sw_rewrites *list);     /* every edge, in the order of the calls */

#endif
