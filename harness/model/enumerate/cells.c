#include "model/enumerate/cells.h"

#include "ir/mbarrier.h"

#include <string.h>

enum { MOST_COPIED_BYTES = 1 << 18 }; /* over all the offsets that one end of a copy can have */

typedef struct {
    sw_arena *arena;
    const sw_test *test;
    sw_cells *cells;
    bool changed, failed, is_too_large;
} cutter;

sw_offset_range sw_address_range(const sw_test *test, const sw_instruction *instruction,
                                 const sw_address *address)
{
    if (address->index == SW_NONE)
        return (sw_offset_range){ address->offset, address->offset, 1 };
    uint32_t step = sw_address_alignment(test, instruction, address);
    return (sw_offset_range){
        0, (sw_location_bytes(&test->locations[address->base]) - address->size) / step * step, step
    };
}

uint32_t sw_access_unit(const sw_instruction *instruction)
{
    if (sw_op_is(instruction->op, SW_IS_MBARRIER | SW_USES_TENSORMAP) &&
        !sw_op_is(instruction->op, SW_IS_BULK))
        return 8;
    if ((sw_op_is(instruction->op, SW_COPIES) && !sw_op_is(instruction->op, SW_READS)) ||
        instruction->op == SW_OP_MEMSET)
        return 0;
    return instruction->flags & SW_FLAG_PACKED ? 2 : instruction->width / 8;
}

static void cut(cutter *c, int location, uint32_t offset)
{
    int root = sw_location_root(c->test, location);
    uint32_t bytes = sw_location_bytes(&c->test->locations[root]);
    bool **is_cut = &c->cells->is_cut[root];
    if (!offset || offset >= bytes)
        return;
    if (!*is_cut)
        *is_cut = sw_arena_alloc(c->arena, bytes, sizeof(bool));
    c->failed |= !*is_cut;
    if (*is_cut && !(*is_cut)[offset])
        (*is_cut)[offset] = c->changed = true;
}

/* The next cut after `offset`, or else `end`. */
static uint32_t next_cut(const sw_cells *cells, int root, uint32_t offset, uint32_t end)
{
    const bool *is_cut = cells->is_cut[root],
               *found = is_cut ? memchr(is_cut + offset + 1, 1, end - offset - 1) : NULL;
    return found ? (uint32_t)(found - is_cut) : end;
}

uint32_t sw_cell_end(const sw_cells *cells, const sw_test *test, int root, uint32_t offset)
{
    return next_cut(cells, root, offset, sw_location_bytes(&test->locations[root]));
}

/* A 128-bit access that is cut anywhere is cut between its halves too, so that each half fits in a value. */
static void cut_around(cutter *c, const sw_instruction *at, const sw_address *address, uint32_t unit)
{
    if (address->base == SW_NONE)
        return;
    sw_offset_range range = sw_address_range(c->test, at, address);
    int root = sw_location_root(c->test, address->base);
    for (uint32_t start = range.first; start <= range.last; start += range.step) {
        for (uint32_t part = 0; part <= address->size;
             part += unit && unit < address->size ? unit : address->size)
            cut(c, root, start + part);
        if (unit == 16 && next_cut(c->cells, root, start, start + 16) != start + 16)
            cut(c, root, start + 8);
    }
}

/* Each cell of one end of a copy must go to one cell of the other. */
static void mirror(cutter *c, const sw_instruction *copy, const sw_address *from, const sw_address *to)
{
    sw_offset_range sources = sw_address_range(c->test, copy, from),
                    targets = sw_address_range(c->test, copy, to);
    uint64_t pairs = (uint64_t)((sources.last - sources.first) / sources.step + 1) *
                     ((targets.last - targets.first) / targets.step + 1);
    c->is_too_large |= pairs * to->size > MOST_COPIED_BYTES;
    int root = sw_location_root(c->test, from->base);
    for (uint32_t start = sources.first; start <= sources.last && !c->is_too_large; start += sources.step)
        for (uint32_t at = start; (at = next_cut(c->cells, root, at, start + to->size)) < start + to->size;)
            for (uint32_t target = targets.first; target <= targets.last; target += targets.step)
                cut(c, to->base, target + at - start);
}

static void cut_copy(cutter *c, const sw_instruction *copy, sw_address source)
{
    cut_around(c, copy, &source, sw_access_unit(copy));
    mirror(c, copy, &source, &copy->address);
    mirror(c, copy, &copy->address, &source);
}

static void cut_for(cutter *c, const sw_instruction *at)
{
    cut_around(c, at, &at->address, sw_access_unit(at));
    cut_around(c, at, &at->mbarrier, 0);
    if (!sw_op_is(at->op, SW_COPIES) || !sw_op_is(at->op, SW_IS_ASYNC | SW_ENQUEUES))
        return;
    if (!sw_op_is(at->op, SW_USES_TENSORMAP))
        cut_copy(c, at, at->source);
    for (uint64_t left = sw_op_is(at->op, SW_USES_TENSORMAP) ? sw_tensor_arrays(c->test) : 0; left;
         left &= left - 1)
        cut_copy(
            c, at,
            (sw_address){ __builtin_ctzll(left), SW_NONE, 4 * (uint32_t)at->a.constant, at->address.size });
}

sw_status sw_cells_find(sw_arena *arena, const sw_test *test, sw_cells *out, sw_diag *diag)
{
    cutter c = { arena, test, out, true, false, false };
    *out = (sw_cells){ { NULL } };
    for (const sw_column *column = test->columns; column < test->columns + test->column_count; column++) {
        if (column->thread != SW_NONE)
            continue;
        uint32_t size = test->locations[column->index].width / 8;
        cut(&c, column->index, column->element * size);
        cut(&c, column->index, (column->element + 1) * size);
    }
    while (c.changed && !c.failed && !c.is_too_large) {
        c.changed = false;
        for (int t = 0; t < test->thread_count; t++)
            for (int i = 0; i < test->threads[t].code_count; i++)
                cut_for(&c, &test->threads[t].code[i]);
    }
    if (c.is_too_large)
        return sw_fail(diag, SW_ERR_LIMIT,
                       "a copy with an index could move more than %d bytes in all its places, "
                       "which is the model's limit: use smaller arrays",
                       MOST_COPIED_BYTES);
    return c.failed ? sw_fail_nomem(diag) : SW_OK;
}

sw_value sw_cell_initial(const sw_test *test, int root, uint32_t offset, uint32_t size)
{
    const sw_location *location = &test->locations[root];
    return location->object == SW_OBJECT_MBARRIER ? sw_mbarrier_initial(location->initial)
                                                  : sw_cell_filled(location, location->initial, offset, size);
}

sw_value sw_cell_filled(const sw_location *location, sw_value element, uint32_t offset, uint32_t size)
{
    if (size * 8 == location->width && offset % size == 0)
        return element;
    uint32_t period = location->width >= 64 ? 8 : location->width / 8;
    uint64_t bits = 0;
    for (uint32_t i = 0; i < size && i < 8; i++)
        bits |= ((uint64_t)element >> 8 * ((offset + i) % period) & 0xff) << 8 * i;
    return sw_value_wrap((sw_value)bits, 8 * size);
}
