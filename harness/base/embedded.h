#ifndef SW_EMBEDDED_H
#define SW_EMBEDDED_H

#include <stddef.h>

/* A file of the source tree that is built into the binary: the tests in litmus/, the headers of
 * primitives/, and whatever is in a folder named kernel or assets. */
typedef struct {
    const char *path; /* from the source root */
    const char *text; /* ends in a NUL that `size` does not count */
    size_t size;
} sw_embedded;

/* Sorted by path, and ended by a row whose path is NULL. */
extern const sw_embedded sw_embedded_files[];

/* The file at `path`, or NULL. */
const sw_embedded *sw_embedded_find(const char *path);

#endif
