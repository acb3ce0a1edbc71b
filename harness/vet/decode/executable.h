#ifndef SW_VET_EXECUTABLE_H
#define SW_VET_EXECUTABLE_H

/* A kernel and all that it can call, as steps. It is never changed, so every schedule shares one. */

#include "vet/decode/addresses.h"
#include "vet/decode/step.h"

typedef enum {
    SW_SPECIAL_THREAD, /* these eight have x, y and z, in `target` */
    SW_SPECIAL_BLOCK_SIZE,
    SW_SPECIAL_BLOCK,
    SW_SPECIAL_GRID_SIZE,
    SW_SPECIAL_CLUSTER,
    SW_SPECIAL_CLUSTER_COUNT,
    SW_SPECIAL_BLOCK_IN_CLUSTER,
    SW_SPECIAL_CLUSTER_SIZE,
    SW_SPECIAL_RANK,
    SW_SPECIAL_RANKS,
    SW_SPECIAL_HAS_CLUSTERS,
    SW_SPECIAL_LANE,
    SW_SPECIAL_LANES, /* the mask of those that compare with this one as `target` says */
    SW_SPECIAL_WARP,
    SW_SPECIAL_PROCESSOR,
    SW_SPECIAL_CLOCK, /* from bit `target` up */
    SW_SPECIAL_DYNAMIC_SHARED,
    SW_SPECIAL_TOTAL_SHARED,
    SW_SPECIAL_WORKSPACE, /* likewise */
    SW_SPECIAL_CONSTANT,  /* `target` itself */
} sw_special;

/* Functions that the driver supplies. */
typedef enum {
    SW_BUILT_NOT,
    SW_BUILT_PRINTF,
    SW_BUILT_ASSERT,
    SW_BUILT_MALLOC,
    SW_BUILT_FREE
} sw_built_in_function;

typedef struct {
    bool is_reachable;
    sw_built_in_function built_in;
    uint32_t entry, end; /* steps */
    uint32_t slot_count, local_bytes;
    sw_signature signature;
} sw_routine_code;

typedef struct {
    const char *name;
    uint32_t offset, size;
} sw_extent_of_variable;

typedef struct {
    const sw_ptx_module *module;
    const sw_ptx_function *kernel;
    const sw_decoded_step *steps;
    const uint64_t *constants;
    const sw_routine_code *routines; /* for each function of the module */
    uint32_t step_count;
    const sw_extent_of_variable
        *shared; /* by offset, with gaps between; a dynamic one is last, with size 0 */
    uint32_t shared_count, static_shared_bytes, dynamic_shared_at;
    bool uses_dynamic_shared, uses_reserved_shared, multiplies_matrices;
} sw_executable;

/* Decode `kernel`, in `arena`. `file` names the PTX in errors. An instruction, register or function that is
 * unknown gives SW_ERR_UNSUPPORTED, and one that is malformed SW_ERR_INPUT; *culprit is then the instruction.
 */
sw_status sw_executable_make(sw_arena *arena, const sw_ptx_module *module, const sw_ptx_function *kernel,
                             sw_executable *out, const sw_ptx_instruction **culprit, sw_diag *diag);

/* Where parameter `index` of a kernel starts among its parameters; with their count, the size of all. */
uint32_t sw_parameter_offset(const sw_ptx_function *kernel, uint32_t index);

/* The region of each global and constant variable, by the variable's index, and 0 for the others. NULL if
 * memory runs out. */
const uint32_t *sw_variable_regions(sw_arena *arena, const sw_ptx_module *module, uint32_t *region_count);

#endif
