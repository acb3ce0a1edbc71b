#ifndef SW_VENDORS_H
#define SW_VENDORS_H

/* What each back end supplies. A vendor's file is built only if its headers are found, and vendors.c then
 * lists it. */

#include "base/text.h"
#include "device/gpu.h"
#include "toolchain/compiler.h"

typedef struct {
    /* Fill compiler->version, and compiler->state if needed. */
    sw_status (*open)(sw_compiler *compiler, sw_diag *diag);
    /* `source` includes nothing of the project's. Threads call it at once. */
    sw_status (*compile)(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag);
    const char *options; /* changes whenever `compile` would pass other options: part of the cache key */
} sw_compiler_ops;

extern const sw_gpu_driver sw_cuda_driver, sw_hip_driver;
extern const sw_compiler_ops sw_nvrtc_toolchain, sw_hiprtc_toolchain, sw_cc_toolchain;

sw_status sw_toolchain_find(sw_backend backend, const sw_compiler_ops **out, sw_diag *diag);

/* A function to look up in a vendor's library. SW_SYMBOL expands the name first, since the vendors' headers
 * choose a function's version by macro. */
typedef struct {
    const char *name;
    void *slot; /* the function pointer to set */
} sw_symbol;

#define SW_SYMBOL_NAME(function) #function
#define SW_SYMBOL(table, function)                  \
    {                                               \
        SW_SYMBOL_NAME(function), &(table).function \
    }
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define SW_SYMBOL_SLOT(function) __typeof__(function) *(function)

/* Load the first of `names` (ended by NULL) that the system's search path or one of `folders` (likewise) has,
 * and set the symbols. The library stays loaded. SW_ERR_UNSUPPORTED says that `what` is missing, and why. */
sw_status sw_library_load(const char *what, const char *const *names, const char *const *folders,
                          const sw_symbol *symbols, size_t symbol_count, sw_diag *diag);

#endif
