#ifndef SW_RESULTS_FILES_H
#define SW_RESULTS_FILES_H

#include "base/text.h"

/* Replace `out` with a file's `bytes` as UTF-8, less any NUL, so that ASCII saved as bare UTF-16 is read too.
 */
sw_status sw_text_from_file(const sw_text *bytes, sw_text *out, sw_diag *diag);

/* Replace the file `name` in `folder` with `text`, and empty that. */
sw_status sw_text_save(sw_text *text, const char *folder, const char *name, sw_diag *diag);

#endif
