#ifndef SW_SUITE_COVERAGE_H
#define SW_SUITE_COVERAGE_H

/* What a test exercises, and what the conformance suite must: the rows of a sign-off table.
 *
 * A form is a mnemonic with one property, such as "atom.min.u64", "atom.release.gpu" or "atom.shared::cta". A
 * clause is a rule of the memory model, or a kind of bait. Most clauses follow from the instructions. For the
 * rest, a test's description cites the name in square brackets. */

#include "base/text.h"
#include "ir/test.h"

/* Append the names, each once and followed by a newline. */
void sw_test_covers(const sw_test *test, sw_text *clauses, sw_text *forms);

/* `why_not` is NULL if the conformance suite has a test for it. The texts last only for the call. */
typedef void sw_item_taker(void *context, bool is_clause, const char *name, const char *why_not);

/* Every clause, and then every form of the instruction table, each once. */
void sw_conformance_items(sw_item_taker *each, void *context);

/* ---- Between coverage.c and clauses.c */

void sw_test_clauses(const sw_test *test, sw_text *out);
void sw_clause_items(sw_item_taker *each, void *context);

#endif
