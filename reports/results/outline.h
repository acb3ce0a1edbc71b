#ifndef SW_OUTLINE_H
#define SW_OUTLINE_H

/* Internal. A results file, cut up so that its tests can be parsed one at a time. */

#include "reports/results/spool.h"

typedef struct {
    size_t offset, size; /* in the spool */
    unsigned line;
} sw_span;

/* Start it as { 0 }. */
typedef struct {
    sw_text rest;  /* the file as UTF-8, with `null` and its newlines in place of each entry of "tests" */
    sw_text spans; /* an sw_span for each of those entries */
} sw_outline;

/* Read the stream to its end, check its limits, and put the entries in `spool`. Their bytes may not be UTF-8.
 */
sw_status sw_outline_read(FILE *stream, sw_spool *spool, sw_outline *out, sw_diag *diag);
void sw_outline_close(sw_outline *outline);

#endif
