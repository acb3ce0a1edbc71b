#ifndef SW_COST_CATALOG_H
#define SW_COST_CATALOG_H

/* What `scopewise cost` measures, and the source of the kernels that do it. */

#include "base/text.h"
#include "codegen/device_info.h"

typedef struct {
    const char *name;
    unsigned orders; /* bit i: it takes the i-th order, from relaxed to seq_cst. 0 for a primitive. */
    const char *setup, *step;
    const char *own_scope; /* of a barrier that has no object; else NULL */
} sw_cost_operation;

extern const sw_cost_operation sw_cost_operations[];
extern const size_t sw_cost_operation_count;

/* A scope and a placement that go together. */
typedef struct {
    const char *scope, *placement;
    const char *scope_code, *place_code;
    bool mapped, clustered;
} sw_cost_site;

/* One measurement, with a kernel of its own. */
typedef struct {
    const sw_cost_operation *operation;
    const char *order, *order_code; /* `order` is NULL for a primitive */
    const sw_cost_site *site;
    char kernel[16];
} sw_cost_cell;

enum {
    SW_COST_MAX_CELLS = 40,
    SW_COST_SLOT_BYTES = 144,
    SW_COST_BUSY_THREADS = 256 /* as in kernel/timing.h */
};

/* Fill `cells` with those of `operation` that the device can run, and return how many. */
size_t sw_cost_cells(const sw_cost_operation *operation, const sw_device_info *info, sw_cost_cell *cells);

/* Append one source file with the kernels of `cells`. */
void sw_cost_source(const sw_cost_cell *cells, size_t count, sw_text *out);

#endif
