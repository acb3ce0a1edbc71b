#ifndef SW_SPLIT_H
#define SW_SPLIT_H

/* Cuts a results file into its tests and the rest. Parsed JSON takes ten to eighty times the room of its
 * text, so limits are checked on the text, and each piece is parsed and validated before the next is read. */

#include "base/text.h"

enum {
    SW_RESULTS_MAX_BYTES = 512 << 20,
    SW_RESULTS_MAX_TESTS = 500000,
    SW_RESULTS_MAX_DEPTH = 32,
    SW_PIECE_MAX_BYTES = 16 << 20,
    SW_PIECE_MAX_VALUES = 1000000,
};

typedef struct {
    sw_text text;
    size_t bytes, values;
    unsigned line;      /* of the file, where it starts */
    size_t gap_offset;  /* where in `text` the tests were cut out, */
    unsigned gap_lines; /* and the lines that went with them */
} sw_piece;

/* Takes each entry of "tests" in turn, and last the document with an empty "tests". */
typedef sw_status sw_piece_taker(void *context, const sw_piece *piece, bool is_test, sw_diag *diag);

/* With a NULL `take`, only checks the limits and the brackets. `diag` gets a line, but no file. */
sw_status sw_results_split(FILE *stream, sw_piece_taker *take, void *context, sw_diag *diag);

#endif
