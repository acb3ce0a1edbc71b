#ifndef SW_LOCATE_H
#define SW_LOCATE_H

/* Where a vendor's toolkit is. docs/reference/toolkits.md gives the order of the search. */

#include "base/diag.h"
#include "codegen/device_info.h"

enum { SW_PATH_BYTES = 1024, SW_MOST_TOOLKITS = 32, SW_TOOLKIT_ROOTS = 6 };

/* A library, and the root of the toolkit that it is part of. */
typedef struct {
    char root[SW_PATH_BYTES], library[SW_PATH_BYTES];
} sw_toolkit_place;

/* From now on, take compilers only from `folder`, or with "" from wherever they are found. A variable such as
 * CUDA_HOME that names a folder with no compiler is reported to `warnings`, once, unless that is NULL. */
void sw_toolkit_choose(const char *folder, FILE *warnings);
const char *sw_toolkit_chosen(void);

/* "NVRTC" or "hipRTC". */
const char *sw_rtc_name(sw_backend backend);

/* Find that compiler. SW_ERR_INPUT if the chosen folder lacks it, and SW_ERR_UNSUPPORTED if there is none. */
sw_status sw_locate_compiler(sw_backend backend, sw_toolkit_place *out, sw_diag *diag);

/* AMD's runtime: that of the chosen toolkit if it has one, and otherwise any. */
sw_status sw_locate_hip_runtime(sw_toolkit_place *out, sw_diag *diag);

/* Each copy of the compiler that the search could find, in its order, and then those in other usual folders.
 */
size_t sw_locate_all(sw_backend backend, sw_toolkit_place out[static SW_MOST_TOOLKITS]);

/* The folders of the search, in order: some may be "", and NULL stands for the system's search path. */
void sw_locate_roots(sw_backend backend, const char *out[static SW_TOOLKIT_ROOTS]);

/* The match of `pattern`, a glob that may have braces, in the first of its alternatives that has any below
 * `root`. Of several, it takes the latest version. */
bool sw_locate_below(const char *root, const char *pattern, char out[static SW_PATH_BYTES]);

#endif
