#ifndef SW_TOOLCHAIN_FILTER_H
#define SW_TOOLCHAIN_FILTER_H

/* $SCOPEWISE_PTX_FILTER names a program through which each test's PTX passes before it is assembled, from its
 * standard input to its standard output. That is how faults are planted. */

#include "toolchain/compiler.h"

/* For a CUDA toolkit that has its version: note the filter, if there is one, and add it to that version. */
sw_status sw_filter_open(sw_toolkit *toolkit, sw_diag *diag);

/* The toolkit as it was before that. */
void sw_filter_drop(sw_toolkit *toolkit);

/* sw_compile, for a toolkit with a filter. The filter runs every time, and what it prints is the key of the
 * machine code in the cache. */
sw_status sw_filter_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);

#endif
