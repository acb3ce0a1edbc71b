#ifndef SW_DECODE_H
#define SW_DECODE_H

#include "base/diag.h"

#include <stdbool.h>
#include <stdint.h>

/* Reads a stream as UTF-8 in constant memory, whether it was saved so, with a byte-order mark, or as UTF-16.
 * Start it as { .stream = ... }. */
typedef struct {
    FILE *stream;
    enum { SW_ENCODING_UNKNOWN, SW_ENCODING_UTF8, SW_ENCODING_UTF16LE, SW_ENCODING_UTF16BE } encoding;
    uint32_t surrogate; /* the first half of a pair, or 0 */
    unsigned char raw[16384];
    char converted[16384 * 2];
} sw_decoder;

/* Point *text at the next part, valid until the next call. Returns its size: 0 at the end or on an error. */
size_t sw_decoder_next(sw_decoder *decoder, const char **text);

#endif
