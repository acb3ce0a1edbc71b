#ifndef SW_DECODE_H
#define SW_DECODE_H

/* Internal to syntax/. */

#include "base/text.h"

/* Append a file's bytes to `out` as valid UTF-8 whose lines end in '\n', with no byte-order mark and no NUL.
 * The bytes may be UTF-8, UTF-16, UTF-32 or Windows-1252, with any kind of line end. */
sw_status sw_source_decode(const char *bytes, size_t size, sw_text *out, sw_diag *diag);

#endif
