#ifndef SW_RESULTS_H
#define SW_RESULTS_H

/* The results document of docs/results.md, as jansson values. Everything in reports/ reads only this. */

#include "base/diag.h"

#include <jansson.h>
#include <stdbool.h>

enum { SW_RESULTS_SCHEMA = 1 };

/* In the order in which they are tried: the first that matches wins. */
typedef enum {
    SW_VERDICT_SKIPPED,
    SW_VERDICT_ERROR,
    SW_VERDICT_UNDEFINED,
    SW_VERDICT_VIOLATION,
    SW_VERDICT_DEADLOCK,
    SW_VERDICT_SEEN,
    SW_VERDICT_UNSEEN,
    SW_VERDICT_HELD,
    SW_VERDICT_UNEXERCISED,
    SW_VERDICT_COUNT,
} sw_verdict;

const char *sw_verdict_name(sw_verdict verdict);

/* The verdict of an entry of "tests"; SW_VERDICT_COUNT if it has none, as after `check`. */
sw_verdict sw_results_verdict(const json_t *test);

/* A document with "schema", "tool" and an empty "tests". NULL if memory runs out. */
json_t *sw_results_new(void);

/* Read and validate a results file, with whatever an interrupted run had finished. The caller releases *out.
 */
sw_status sw_results_read(const char *path, json_t **out, sw_diag *diag);

#endif
