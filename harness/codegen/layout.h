#ifndef SW_LAYOUT_H
#define SW_LAYOUT_H

/* How a test maps onto one kind of device: where each thread must sit and what memory an instance needs. The
 * emitter and the device both follow it. Plain data: it crosses a process boundary as bytes. */

#include "codegen/device_info.h"
#include "codegen/kernel/histogram.h"
#include "codegen/lowering_table.h"

typedef enum {
    SW_CELL_GLOBAL, /* on the cpu back end, everything but local */
    SW_CELL_MAPPED,
    SW_CELL_MANAGED,
    SW_CELL_SHARED,
    SW_CELL_LOCAL,
} sw_cell_space;

/* Which of the primitives stands behind a semaphore. */
typedef enum {
    SW_COUNT_ANY,
    SW_COUNT_BINARY,  /* its count never passes 1 */
    SW_COUNT_HANDOFF, /* host and device could update it at once: two words, each with one writer */
} sw_count_kind;

/* One copy of a location; or, on the cpu back end, the counter behind a barrier. */
typedef struct {
    int location; /* SW_NONE for a barrier */
    int copy;     /* sw_location_copy, or sw_barrier_key */
    sw_cell_space space;
    uint8_t bytes;
    uint8_t leader; /* the first of the cells that lie end to end with it; usually itself */
    uint8_t keeper; /* the role that sets up and reports a shared or local cell */
    bool is_mbarrier;
    sw_count_kind count_kind;
    uint16_t offset; /* from its leader */
    uint16_t span;   /* of a leader: room for them all, a power of two */
    sw_value initial;
} sw_cell;

typedef struct {
    bool is_host;
    uint8_t block;                       /* sw_thread.cta */
    uint8_t cluster, rank, warp, member; /* each counted from 0 within the one before */
    uint32_t reads, writes;              /* sets of cells */
} sw_role;

typedef struct {
    sw_backend backend;
    sw_lowering via;
    uint32_t role_count, cell_count, column_count, comparison_count;
    sw_role roles[SW_RUN_ROLES];
    sw_cell cells[SW_RUN_CELLS];
    uint8_t column_cell[SW_RUN_COLUMNS]; /* SW_NO_CELL if a role reports the column */
    uint8_t column_bytes[SW_RUN_COLUMNS];

    /* The most that the test has at each level; `members`, of a warp, is a power of two. */
    uint32_t clusters, cluster_size, role_warps, members;
    uint32_t host_roles;
    uint32_t barrier_ids;      /* the block barriers that one instance needs in a block */
    uint32_t cluster_barriers; /* how many times each thread passes the cluster barrier */
    uint32_t shared_bytes;     /* an instance */
    bool loops;                /* some instance may time out */
    bool arrives;              /* a role goes past a barrier without waiting */
    bool bulk_copies;
    bool uses_managed;
} sw_layout;

/* Lay the test out for a back end and architecture. What they cannot run gives SW_ERR_UNSUPPORTED, and the
 * reason as a sentence. */
sw_status sw_layout_make(const sw_test *test, sw_backend backend, const char *arch, sw_layout *out,
                         sw_diag *diag);

/* The cell that `thread` means by `location`. */
int sw_layout_cell(const sw_layout *layout, const sw_test *test, int location, int thread);

/* The counter of the barrier with that key, on the cpu back end. */
int sw_layout_barrier_cell(const sw_layout *layout, int key);

/* The cells that any thread can address: those in global, mapped and managed memory. */
uint32_t sw_layout_open_cells(const sw_layout *layout);

#endif
