#ifndef SW_SCOPE_MATRIX_H
#define SW_SCOPE_MATRIX_H

/* The scope matrix: shape and orders down; placement, thread relation and scope across. The overview plot,
 * the page and the Markdown all draw this. */

#include "reports/text/describe.h"

/* Past this many rows the orders of a shape share one, and then the last shapes do. */
enum { SW_MATRIX_MAX_ROWS = 96, SW_MATRIX_MAX_COLUMNS = 252 };

typedef struct {
    const char *family, *orders;
} sw_matrix_row;

typedef struct {
    const char *placement, *relation, *scope; /* static strings: equal ones have equal addresses */
} sw_matrix_column;

typedef struct {
    size_t tests, of[SW_STYLES]; /* by position in sw_styles */
    unsigned worst;
} sw_matrix_cell;

typedef struct {
    sw_matrix_row rows[SW_MATRIX_MAX_ROWS];
    sw_matrix_column columns[SW_MATRIX_MAX_COLUMNS];
    size_t row_count, column_count;
    sw_matrix_cell cells[SW_MATRIX_MAX_ROWS * SW_MATRIX_MAX_COLUMNS]; /* row by row */
    size_t cell_of[];                                                 /* for each test */
} sw_matrix;

/* The matrix borrows from `results`, and the caller frees it. NULL if memory runs out. */
sw_matrix *sw_matrix_make(const json_t *results);

#endif
