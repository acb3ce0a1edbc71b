#ifndef SW_LIBRARY_H
#define SW_LIBRARY_H

/* Vendors' libraries are loaded at run time, so that the command starts without them. */

#include "base/diag.h"

typedef struct {
    const char *name;
    void *slot; /* the function pointer to set */
} sw_symbol;

/* SW_SYMBOL expands the name first, since the vendors' headers choose a function's version by macro. */
#define SW_SYMBOL_NAME(function) #function
#define SW_SYMBOL(slot, function) (sw_symbol){ SW_SYMBOL_NAME(function), &(slot) },
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration */
#define SW_SYMBOL_SLOT(function) __typeof__(function) *(function);

/* Load a library, by its path or from the system's search path, and set the symbols. It stays loaded.
 * SW_ERR_UNSUPPORTED says what is wrong with `what`. */
sw_status sw_library_load(const char *what, const char *path, const sw_symbol *symbols, size_t symbol_count,
                          sw_diag *diag);

/* Load the library that matches `pattern` in the folder of `path`, if there is one. A compiler asks the
 * loader for its other parts by name, and could get another toolkit's; but the loader prefers one that it
 * already has. */
void sw_library_load_beside(const char *path, const char *pattern);

/* What follows `stem`, such as "libcuda.so.", in the name of the file that a symbol came from; or "". */
void sw_library_release(const void *slot, const char *stem, char *out, size_t size);

#endif
