#include "cost/catalog.h"

#include <string.h>

static const struct {
    const char *name, *code;
} orders[] = {
    { "relaxed", "SW_RELAXED" }, { "acquire", "SW_ACQUIRE" }, { "release", "SW_RELEASE" },
    { "acq_rel", "SW_ACQ_REL" }, { "seq_cst", "SW_SEQ_CST" },
};

enum { RELAXED = 1, ACQUIRE = 2, RELEASE = 4, ACQ_REL = 8, SEQ_CST = 16 };
enum {
    READS = RELAXED | ACQUIRE | SEQ_CST,
    WRITES = RELAXED | RELEASE | SEQ_CST,
    ALL = READS | WRITES | ACQ_REL
};

#define UPDATE(call, object) "", "CHAIN(" call "(" object ", zero, order, scope))", NULL
#define PAIR(type, first, second) "(" first "((" type " *)p, scope), " second "((" type " *)p, scope))", NULL

const sw_cost_operation sw_cost_operations[] = {
    /* A fence costs most when it has a store to wait for. The relaxed row is that store alone. */
    { "fence", ALL, "", "(sw_atomic_store_u32(U32, zero, SW_RELAXED, SW_BLOCK), sw_fence(order, scope))",
      NULL },
    { "load", READS, "", "CHAIN(sw_atomic_load_u32(U32, order, scope))", NULL },
    { "store", WRITES, "", "sw_atomic_store_u32(U32, zero, order, scope)", NULL },
    { "reduce_add", WRITES, "", "sw_reduce_add_u32(U32, zero, order, scope)", NULL },
    { "exchange", ALL, UPDATE("sw_atomic_exchange_u32", "U32") },
    { "compare_exchange", ALL, UPDATE("sw_atomic_compare_exchange_u32", "U32, zero") },
    { "add", ALL, UPDATE("sw_atomic_add_u32", "U32") },
    { "sub", ALL, UPDATE("sw_atomic_sub_u32", "U32") },
    { "and", ALL, UPDATE("sw_atomic_and_u32", "U32") },
    { "or", ALL, UPDATE("sw_atomic_or_u32", "U32") },
    { "xor", ALL, UPDATE("sw_atomic_xor_u32", "U32") },
    { "min", ALL, UPDATE("sw_atomic_min_u32", "U32") },
    { "max", ALL, UPDATE("sw_atomic_max_u32", "U32") },
    { "add_u8", ALL, UPDATE("sw_atomic_add_u8", "(sw_u8 *)p") },
    { "add_u64", ALL, UPDATE("sw_atomic_add_u64", "(sw_u64 *)p") },
    { "add_f32", ALL, UPDATE("sw_atomic_add_f32", "(float *)p") },
    { "binary_semaphore", 0, "sw_binary_semaphore_init((sw_binary_semaphore *)p, 1)",
      PAIR("sw_binary_semaphore", "sw_binary_semaphore_acquire", "sw_binary_semaphore_release") },
    { "semaphore", 0, "sw_semaphore_init((sw_semaphore *)p, 1)",
      PAIR("sw_semaphore", "sw_semaphore_acquire", "sw_semaphore_release") },
    { "mutex", 0, "", PAIR("sw_mutex", "sw_mutex_lock", "sw_mutex_unlock") },
    { "ticket_lock", 0, "", PAIR("sw_ticket_lock", "sw_ticket_lock_acquire", "sw_ticket_lock_release") },
    { "handoff", 0, "", PAIR("sw_handoff", "sw_handoff_release", "sw_handoff_acquire") },
    { "latch", 0, "", "(sw_latch_init((sw_latch *)p, 1), sw_latch_arrive_and_wait((sw_latch *)p, scope))",
      NULL },
    { "barrier", 0, "sw_barrier_init((sw_barrier *)p, 1, scope)",
      "sw_barrier_arrive_and_wait((sw_barrier *)p, scope)", NULL },
    { "block_sync", 0, "", "sw_block_sync()", "block" },
    { "cluster_sync", 0, "", "sw_cluster_sync()", "cluster" },
    { "grid_sync", 0, "", "sw_grid_sync_for((sw_grid_barrier *)(out + 1), 1000000000)", "device" },
};
const size_t sw_cost_operation_count = SW_COUNT(sw_cost_operations);

static const sw_cost_site object_sites[] = {
    { "block", "shared", "SW_BLOCK", "IN_SHARED", false, false },
    { "cluster", "shared", "SW_CLUSTER", "IN_SHARED", false, true },
    { "cluster", "cluster_shared", "SW_CLUSTER", "IN_OTHER_BLOCK", false, true },
    { "block", "global", "SW_BLOCK", "IN_MEMORY", false, false },
    { "cluster", "global", "SW_CLUSTER", "IN_MEMORY", false, true },
    { "device", "global", "SW_DEVICE", "IN_MEMORY", false, false },
    { "system", "global", "SW_SYSTEM", "IN_MEMORY", false, false },
    { "system", "mapped", "SW_SYSTEM", "IN_MEMORY", true, false },
};
_Static_assert(SW_COUNT(orders) * SW_COUNT(object_sites) <= SW_COST_MAX_CELLS,
               "an operation's cells must fit");

/* On the host every scope is the system, and there is one kind of memory. */
static bool applies(const sw_cost_operation *operation, const sw_cost_site *site, const sw_device_info *info)
{
    bool global = strcmp(site->placement, "global") == 0;
    if (info->backend == SW_CPU)
        return global && strcmp(site->scope, "system") == 0 && !operation->own_scope;
    if (site->clustered && !info->clusters)
        return false;
    return !operation->own_scope || (global && strcmp(site->scope, operation->own_scope) == 0);
}

size_t sw_cost_cells(const sw_cost_operation *operation, const sw_device_info *info, sw_cost_cell *cells)
{
    size_t count = 0;
    for (size_t order = 0; order < SW_COUNT(orders); order++) {
        bool taken = operation->orders ? operation->orders >> order & 1 : order == 0;
        for (size_t site = 0; taken && site < SW_COUNT(object_sites); site++) {
            if (!applies(operation, &object_sites[site], info))
                continue;
            cells[count] = (sw_cost_cell){ operation, operation->orders ? orders[order].name : NULL,
                                           orders[order].code, &object_sites[site], "" };
            snprintf(cells[count].kernel, sizeof cells[count].kernel, "cell_%zu_%zu", order, site);
            count++;
        }
    }
    return count;
}

void sw_cost_source(const sw_cost_cell *cells, size_t count, sw_text *out)
{
    sw_text_put(out, "#include \"cost/kernel/timing.h\"\n");
    for (const sw_cost_cell *cell = cells; cell < cells + count; cell++)
        sw_text_format(out, "TIMED(%s, %d, %s, %s, %s, %s, %s)\n", cell->kernel,
                       cell->operation->own_scope != NULL, cell->site->place_code, cell->order_code,
                       cell->site->scope_code, cell->operation->setup, cell->operation->step);
}
