#ifndef SW_LOWERING_H
#define SW_LOWERING_H

/* What a test's own instructions are written with on a GPU. Host threads and the skeleton always use
 * primitives/, and so do barriers, except under --via ptx. */

#include "codegen/layout.h"

/* As --via spells them. */
#define SW_VIA_CHOICES "primitives|libcu++|hip|legacy|ptx"
const char *sw_lowering_name(sw_lowering via);
sw_lowering sw_lowering_named(const char *name); /* primitives, for any other name */

/* The model that its results are judged by on that back end. */
const char *sw_lowering_model(sw_lowering via, sw_backend backend);

/* Choose the lowering of a test that sw_layout_make has laid out. What it cannot express gives
 * SW_ERR_UNSUPPORTED, and the reason as a sentence. */
sw_status sw_lowering_apply(const sw_test *test, sw_lowering via, const char *arch, sw_layout *layout,
                            sw_diag *diag);

/* Whether that load or store, though not weak, is written as a plain access. */
bool sw_lowering_is_plain(const sw_test *test, sw_lowering via, int thread, int at);

/* What a kernel includes for that library, in quotes; NULL for primitives/. */
const char *sw_lowering_header(sw_lowering via, bool has_semaphores);

/* Whether the library has a binary semaphore of its own. */
bool sw_lowering_has_semaphore(sw_lowering via);

#endif
