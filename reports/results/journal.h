#ifndef SW_JOURNAL_H
#define SW_JOURNAL_H

/* What the store and the reader agree on. While a run lasts, the tests that are newer than FILE stand in
 * FILE.journal, one a line. Its first line repeats the field "journal" of FILE, so that the journal of one
 * run is never applied to the file of another. */

#include "reports/results/results.h"

/* Append the journal's path. It lies beside the file itself, not beside a link to it. */
void sw_journal_path(const char *path, sw_text *out);

typedef struct {
    char text[80];
} sw_journal_key;
sw_journal_key sw_journal_key_of(double device, double index);

/* A new object from each key to its position in `tests`, for sw_journal_apply. NULL if memory runs out. */
json_t *sw_journal_positions(const json_t *tests);

/* Add `test`, or replace the entry with the same device and index. Takes the reference. */
sw_status sw_journal_apply(json_t *tests, json_t *positions, json_t *test, sw_diag *diag);

#endif
