#ifndef SW_TEXT_H
#define SW_TEXT_H

#include "base/diag.h"

#include <stdbool.h>
#include <stddef.h>

/* A growing buffer of bytes, always followed by a NUL. Start it as { 0 }. Running out of memory is sticky:
 * append freely, then ask sw_text_status once. */
typedef struct {
    char *data;
    size_t size, capacity;
    bool failed;
} sw_text;

void sw_text_append(sw_text *text, const void *bytes, size_t size);
void sw_text_put(sw_text *text, const char *string);
void sw_text_format(sw_text *text, const char *format, ...) SW_PRINTF(2, 3);

/* The contents, never NULL. Valid until the next change. */
const char *sw_text_string(const sw_text *text);

sw_status sw_text_status(const sw_text *text, sw_diag *diag);

/* Empty the buffer and keep its memory. */
void sw_text_clear(sw_text *text);
void sw_text_close(sw_text *text);

static inline bool sw_starts_with(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (*text != *prefix)
            return false;
    return true;
}

#endif
