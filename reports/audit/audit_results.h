#ifndef SW_AUDIT_RESULTS_H
#define SW_AUDIT_RESULTS_H

/* The JSON of `scopewise audit`, read as results, so that it is judged and compared as a run is. */

#include "reports/results/results.h"

/* Give the document "tests", an entry for each of its "checks". Code that is too weak is a violation,
 * unreadable code an error, and the rest has held. The audit's own word stays, as "audit_verdict". */
sw_status sw_audit_to_results(json_t *document, sw_diag *diag);

/* Reports of such results. A check has no states or scope matrix, so these are a table. */
void sw_audit_markdown(const json_t *results, sw_text *out);
void sw_audit_html(const json_t *results, sw_text *out);

#endif
