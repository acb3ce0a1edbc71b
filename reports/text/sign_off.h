#ifndef SW_SIGN_OFF_H
#define SW_SIGN_OFF_H

/* The sign-off table: what a run shows of each clause of the memory model, and of each instruction form. */

#include "reports/text/describe.h"

/* What a row comes to. The rows are sorted by it. */
typedef enum {
    SW_ROW_VIOLATED,
    SW_ROW_KNOWN,
    SW_ROW_ERROR,
    SW_ROW_UNTESTED,
    SW_ROW_NOT_HELD,
    SW_ROW_SECOND_GRADE,
    SW_ROW_HELD,
    SW_ROW_STATUSES,
} sw_row_status;

typedef struct {
    const char *name;
    unsigned style; /* in sw_styles */
} sw_row_status_info;

extern const sw_row_status_info sw_row_statuses[SW_ROW_STATUSES];

enum { SW_SIGN_OFF_COUNTS = 4 };
extern const char *const sw_sign_off_headings[SW_SIGN_OFF_COUNTS];

typedef struct {
    const char *name, *kind; /* "clause" or "form" */
    sw_row_status status;
    size_t counts[SW_SIGN_OFF_COUNTS]; /* as the headings say */
    const json_t *witness;             /* the test that says most about the status, or NULL */
    const char *why_untested;
} sw_sign_off_row;

typedef struct {
    sw_sign_off_row *rows;
    size_t count, of[SW_ROW_STATUSES];
    bool failed; /* memory ran out */
} sw_sign_off;

/* It borrows from `results`. Results that name no clause or form give no rows. */
sw_sign_off sw_sign_off_make(const json_t *results);
void sw_sign_off_close(sw_sign_off *table);

/* "412 clauses and forms: 1 violated, 400 held, 11 not covered" */
void sw_sign_off_describe(const sw_sign_off *table, sw_text *out);

/* What failed in the row, or why nothing held. Nothing for a row that held. */
void sw_sign_off_explain(const sw_sign_off_row *row, sw_text *out);

#endif
