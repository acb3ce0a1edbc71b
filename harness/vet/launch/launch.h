#ifndef SW_VET_LAUNCH_H
#define SW_VET_LAUNCH_H

/* From what the user asked for to a launch that can run. */

#include "vet/launch/source.h"
#include "vet/launch/values.h"

enum { SW_MOST_ARGUMENTS = 256 };

typedef struct {
    const char *text;   /* NAME=VALUE */
    const char *folder; /* that its files are relative to, or NULL */
    bool is_optional;   /* it may name no parameter */
} sw_argument_text;

typedef struct {
    const char *kernel;   /* or NULL */
    sw_geometry geometry; /* a shape that was not given starts with 0 */
    bool has_shared;
    sw_argument_text arguments[SW_MOST_ARGUMENTS]; /* of two with one name, the last counts */
    uint32_t argument_count;
} sw_launch_request;

/* Give `values` the memory of the module's variables, as they start. */
sw_status sw_memory_open(const sw_vet_source *source, sw_memory_image *memory, sw_value_reader *values,
                         sw_diag *diag);

/* Put the arguments into the kernel's parameters, and into any variables that they name. */
sw_status sw_arguments_bind(const sw_vet_source *source, const sw_ptx_function *kernel,
                            const sw_launch_request *request, sw_value_reader *values, sw_diag *diag);

/* Complete the shapes from the kernel's own directives, and see that a GPU would take them. */
sw_status sw_geometry_settle(const sw_executable *code, const sw_launch_request *request, sw_geometry *out,
                             sw_diag *diag);

/* Decode the kernel and make `setup` ready to run. Its memory, geometry and limits are the caller's to set
 * before sw_run_prepare. Errors point at the user's line. */
sw_status sw_setup_decode(const sw_vet_source *source, const sw_ptx_function *kernel, sw_run_setup *setup,
                          sw_diag *diag);

/* Point `diag` at the instruction's line. */
void sw_diag_at_instruction(const sw_vet_source *source, const sw_ptx_instruction *instruction,
                            sw_diag *diag);

#endif
