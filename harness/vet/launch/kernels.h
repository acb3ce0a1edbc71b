#ifndef SW_VET_KERNELS_H
#define SW_VET_KERNELS_H

/* Kernels and their parameters, by the names that the user knows. */

#include "vet/launch/source.h"

/* "reduce<int, 4>(int const*, int*)", in the arena; or the name itself. */
const char *sw_demangled(sw_arena *arena, const char *name);

/* The same, with no namespace, template arguments or parameters. */
const char *sw_plain_name(sw_arena *arena, const char *name);

/* The kernel with that mangled, demangled, template or plain name; with NULL, the only one. Otherwise
 * SW_ERR_INPUT lists the kernels. */
sw_status sw_kernel_find(const sw_vet_source *source, const char *name, const sw_ptx_function **out,
                         sw_diag *diag);

typedef struct {
    const char *name, *declaration; /* NULL if the source does not say */
} sw_parameter_name;

/* One for each parameter, from the kernel's declaration. NULL if memory runs out. */
const sw_parameter_name *sw_parameter_names(const sw_vet_source *source, const sw_ptx_function *kernel);

#endif
