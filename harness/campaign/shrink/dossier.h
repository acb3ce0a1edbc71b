#ifndef SW_DOSSIER_H
#define SW_DOSSIER_H

/* The folder that goes to a vendor: report.md, and a reproducer with the script that builds it. */

#include "campaign/shrink/shrink.h"

/* Of a shrunk violation. `recorded` is its entry in `results`. What was written is told to the shrinker's
 * log.
 */
sw_status sw_dossier_of_violation(sw_shrinker *shrinker, const json_t *results, const json_t *recorded,
                                  const char *folder, sw_diag *diag);

/* Of a check that is too weak, from the "audit" of its document. It needs no device and no compiler. */
sw_status sw_dossier_of_check(const json_t *audit, const json_t *check, const char *folder, FILE *log,
                              sw_diag *diag);

/* ---- Internal */

/* Make the folder, with facts.json. It takes the references to what was recorded, and to what is known now.
 */
sw_status sw_dossier_begin(const char *folder, sw_blame blame, json_t *recorded, json_t *now, sw_diag *diag);

/* Append an indented block of Markdown, which nothing in `text` can end. */
void sw_dossier_put_block(sw_text *report, const char *text);

/* Append a row of the table of facts, unless `value` is empty. */
void sw_dossier_put_fact(sw_text *report, const char *label, const char *value);

/* Append a check of an audit: its findings, its source and its code. */
void sw_dossier_put_check(sw_text *report, const json_t *check);

#endif
