#ifndef SW_SHRINK_TEMPLATE_H
#define SW_SHRINK_TEMPLATE_H

/* The text work behind a short reproducer. */

#include "base/text.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    bool is_set;
    void (*put)(void *context, sw_text *out); /* NULL for a condition */
} sw_template_part;

/* Append `text`. A line that is a comment of only "@name" becomes what that part puts. "#if NAME", "#else"
 * and
 * "#endif" choose lines by a part's `is_set`, and do not nest. `parts` ends with a row whose name is NULL. */
void sw_template_fill(const char *text, const sw_template_part *parts, void *context, sw_text *out);

/* Append `code`, with the lines of `helpers` that it needs in place of `mark`: see assets/helpers.in.
 * SW_ERR_UNSUPPORTED if it uses a name that starts with sw_ or SW_, and that neither defines. */
sw_status sw_template_add_helpers(const char *code, const char *mark, const char *helpers, sw_text *out,
                                  sw_diag *diag);

#endif
