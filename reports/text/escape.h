#ifndef SW_ESCAPE_H
#define SW_ESCAPE_H

#include "base/text.h"

typedef enum {
    SW_AS_LINE,     /* one line of a terminal */
    SW_AS_XML,      /* XML or HTML, as content or as a quoted attribute */
    SW_AS_SCRIPT,   /* JSON on one line, inside an HTML script element */
    SW_AS_MARKDOWN, /* inline, also inside a table */
    SW_AS_GNUPLOT,  /* between double quotes, with enhanced text off */
} sw_syntax;

/* Append a user's UTF-8 `text` so that it stays text. Control characters and noncharacters become '?', and
 * white space a blank (XML keeps newlines). */
void sw_escape(sw_text *out, sw_syntax syntax, const char *text);

/* The same, cut to `limit` characters, of which the last is then an ellipsis. */
void sw_escape_cut(sw_text *out, sw_syntax syntax, const char *text, size_t limit);

/* The number of characters in UTF-8 `text`. */
size_t sw_text_width(const char *text);

#endif
