#ifndef SW_COMPILER_H
#define SW_COMPILER_H

#include "toolchain/toolkit.h"

enum { SW_COMPILER_FLAGS = 2 };

/* A toolkit, set to compile for one target. */
typedef struct sw_compiler sw_compiler;
struct sw_compiler {
    sw_toolkit toolkit;
    char arch[64];
    bool to_ptx;                       /* stop at PTX, for the driver to finish */
    bool with_ptx;                     /* the image is the PTX, a NUL, and then the machine code */
    char flags[SW_COMPILER_FLAGS][48]; /* further options for AMD, up to the first empty one */

    /* If set, it stands in for sw_compile_uncached, to do that in another process. */
    sw_status (*delegate)(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);
    void *delegate_context;
};

/* With sw_toolkit_open's compiler. There is nothing to close. */
sw_status sw_compiler_open(sw_compiler *compiler, sw_backend backend, const char *arch, bool to_ptx,
                           sw_diag *diag);

/* The same for a device. SW_ERR_SYSTEM, with the remedy, if its driver could not load what the compiler
 * makes. */
sw_status sw_compiler_open_for(sw_compiler *compiler, const sw_device_info *device, bool to_ptx,
                               sw_diag *diag);

/* Put the image of `source` in the empty `image`, from the disk cache if it is there. It can be loaded,
 * except that a clang's is assembly. The source may include <scopewise/...> and the files of kernel folders,
 * by their path below harness/. Threads may call it at once. A source that does not compile gives
 * SW_ERR_SYSTEM and the start of the compiler's log. */
sw_status sw_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);

/* The same, of a source that includes nothing of the project's. */
sw_status sw_compile_uncached(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);

#endif
