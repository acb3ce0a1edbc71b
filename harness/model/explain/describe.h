#ifndef SW_MODEL_EXPLAIN_DESCRIBE_H
#define SW_MODEL_EXPLAIN_DESCRIBE_H

/* Internal. Events and findings in plain words. Each call appends, with no full stop. */

#include "base/text.h"
#include "model/enumerate/hazards.h"

/* "P1's `ld.acquire.gpu r0, flag`". */
void sw_describe_event(const sw_test *test, const sw_event *event, sw_text *out);

/* Who waits on what, in an execution that does not end. */
void sw_describe_hang(sw_execution *x, sw_text *out);

/* Whole sentences, for such an execution: which waits miss a write that is not morally strong with them. */
void sw_describe_weak_waits(const sw_execution *x, sw_text *out);

/* What event `e` reads and writes, after `prefix`; or nothing, if its instruction says it all. */
void sw_describe_effect(sw_execution *x, int e, const char *prefix, sw_text *out);

/* Whether the event spins or is blocked for ever. */
bool sw_event_is_stuck(const sw_execution *x, int e);

/* What is wrong, and why. In describe_hazard.c. */
void sw_describe_hazard(sw_execution *x, sw_hazard hazard, const sw_hazard_witness *witness, sw_text *out);

/* "x", or "x+4" for a part of an array. */
void sw_describe_cell(const sw_test *test, const sw_event *access, sw_text *out);

/* Which accesses race, and why they are not morally strong. */
void sw_describe_race(const sw_execution *x, sw_text *out);

/* "P1's acquire has block scope, and P0 is in another block", or that it is weak. `role` is what to call the
 * event. False, with nothing said, if it is strong and its scope includes `thread`. */
bool sw_describe_out_of_reach(const sw_test *test, const sw_event *event, const char *role, int thread,
                              sw_text *out);

/* Why two operations are not morally strong. False, with nothing said, if they are. */
bool sw_describe_not_strong(const sw_test *test, const sw_event *a, const sw_event *b, sw_text *out);

/* "load", "store", "atomic", "fence", ...; and the word that joins it to a location: "of", "on", ... */
const char *sw_event_noun(const sw_event *event);
const char *sw_event_preposition(const sw_event *event);

#endif
