#ifndef SW_MODEL_ENUMERATE_CELLS_H
#define SW_MODEL_ENUMERATE_CELLS_H

/* Internal. The model's unit of memory. Each copy of a location is cut into cells wherever an access to it
 * starts or ends, so that every access covers whole cells. A location whose accesses all have one size is one
 * cell. */

#include "ir/test.h"

typedef struct {
    bool *is_cut[SW_MAX_LOCATIONS]; /* by byte; NULL for a location that is one cell */
} sw_cells;

/* SW_ERR_LIMIT if copies with an index have too many places to go. */
sw_status sw_cells_find(sw_arena *arena, const sw_test *test, sw_cells *out, sw_diag *diag);

/* Where the cell that starts at `offset` ends. */
uint32_t sw_cell_end(const sw_cells *cells, const sw_test *test, int root, uint32_t offset);

/* What those bytes hold at the start, as sw_value_wrap gives it for their size. Of more than 8, the first 8.
 */
sw_value sw_cell_initial(const sw_test *test, int root, uint32_t offset, uint32_t size);

/* Likewise, if each element of the location holds `element`. */
sw_value sw_cell_filled(const sw_location *location, sw_value element, uint32_t offset, uint32_t size);

/* The offsets that an address can have: `first`, and every `step` from there to `last`. */
typedef struct {
    uint32_t first, last, step;
} sw_offset_range;

sw_offset_range sw_address_range(const sw_test *test, const sw_instruction *instruction,
                                 const sw_address *address);

/* The bytes of each part of an instruction that is a single access: an element, or half of a packed one. 0
 * for a copy or memset, which has no such parts. */
uint32_t sw_access_unit(const sw_instruction *instruction);

/* A cell is named by the location that holds its bytes, its offset there, and the copy. */
static inline int sw_cell_make(int root, uint32_t offset, int copy)
{
    return (int)offset << 14 | root << 8 | copy;
}

static inline int sw_cell_root(int cell)
{
    return cell >> 8 & (SW_MAX_LOCATIONS - 1);
}

static inline uint32_t sw_cell_offset(int cell)
{
    return (uint32_t)cell >> 14;
}

static inline int sw_cell_copy(int cell)
{
    return cell & 0xff;
}

/* Whether two cells are the same bytes of one location, in any copy of it. */
static inline bool sw_cells_correspond(int a, int b)
{
    return a >> 8 == b >> 8;
}

#endif
