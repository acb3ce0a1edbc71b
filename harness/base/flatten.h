#ifndef SW_FLATTEN_H
#define SW_FLATTEN_H

#include "base/text.h"

/* Append `source` with each #include of an embedded file replaced by that file, so that it compiles anywhere.
 * Files are looked for beside the one that includes them, in primitives/include/ and in harness/. */
void sw_source_flatten(const char *source, sw_text *out);

#endif
