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

/* Likewise: why each mbarrier that a thread waits on for ever does not end its phase. In missing_wait.c. */
void sw_describe_stuck_phases(sw_execution *x, sw_text *out);

/* In the sentence, $a to $d are those of `events`, $x what the first accesses and $B the second's block. */
void sw_describe_sentence(const sw_execution *x, const char *sentence, const int *events, sw_text *out);

/* A number; the elements that a copy moves; or the state of an mbarrier or tensor map. */
void sw_describe_value(const sw_test *test, const sw_event *access, sw_value value, sw_text *out);

/* What the events read and write, after `prefix`; or nothing, if their instruction says it all. A prefix that
 * is a newline also separates them. This and the next two are in effect.c. */
void sw_describe_effects(sw_execution *x, sw_set events, const char *prefix, sw_text *out);

/* The events that a reader takes for one with `e`: those of a copy's source, say. */
sw_set sw_event_part(const sw_execution *x, int e);

/* Whether the event spins or is blocked for ever. */
bool sw_event_is_stuck(const sw_execution *x, int e);

/* What is wrong, and why. In describe_hazard.c. */
void sw_describe_hazard(sw_execution *x, sw_hazard hazard, const sw_hazard_witness *witness, sw_text *out);

/* What takes the hazard away. */
const char *sw_hazard_remedy(sw_execution *x, sw_hazard hazard, const sw_hazard_witness *witness);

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
