/* Probes of primitives/: each call, with what its header promises. The object is at offset 0. */
#include "audit/probe.h"
#include "base/embedded.h"

#include <string.h>

enum { MOST_OPS = 10, LOAD = SW_KIND_LOAD, STORE = SW_KIND_STORE, UPDATE = SW_KIND_UPDATE };

static const char *const order_names[] = { NULL,         "SW_RELAXED", "SW_ACQUIRE",
                                           "SW_RELEASE", "SW_ACQ_REL", "SW_SEQ_CST" };
static const char *const scope_names[] = { NULL, NULL, "SW_BLOCK", "SW_CLUSTER", "SW_DEVICE", "SW_SYSTEM" };

typedef struct {
    sw_extent extent;
    bool is_shared;
} site;

/* Shared memory reaches no further than a cluster. */
static size_t list_sites(const sw_probes *probes, site out[static 6])
{
    size_t count = 0;
    for (sw_extent extent = SW_TO_BLOCK; extent <= SW_TO_SYSTEM; extent++) {
        if (extent == SW_TO_CLUSTER && !sw_arch_has_clusters(probes->arch))
            continue;
        out[count++] = (site){ extent, false };
        if (extent <= SW_TO_CLUSTER)
            out[count++] = (site){ extent, true };
    }
    return count;
}

/* In `statements`, p points at the object, and a result goes in `result`. */
static void add(sw_probes *probes, const char *name, site where, const char *statements, sw_source_op *ops,
                int count)
{
    const char *source =
        sw_arena_format(probes->arena,
                        "    char *const p = %s;\n    const sw_scope scope = %s;\n    sw_u64 result = 0;\n   "
                        " SW_PROBE_SHARED_BEFORE;\n    %s;\n"
                        "    SW_PROBE_AFTER;\n    SW_PROBE_SHARED_AFTER;\n    kept += result;\n",
                        where.is_shared ? "shared" : "global", scope_names[where.extent], statements);
    for (int i = 0; i < count; i++)
        ops[i].jump = ops[i].jump ? count : -1;
    if (name && where.is_shared)
        name = sw_arena_format(probes->arena, "%s (shared)", name);
    sw_probes_add(probes, (sw_probe){ .name = name,
                                      .source = source,
                                      .ops = ops,
                                      .count = count,
                                      .is_ptx_only = strstr(statements, "proxy_alias") });
}

/* ---- Atomics. Their names are read from the header, so that a new one cannot be left out. */

typedef struct {
    char name[64];
    const char *type;
    unsigned bytes, kinds;
    bool is_weak, reduces, compares;
} atomic_function;

static bool describe_function(const char *name, size_t length, atomic_function *out)
{
    static const struct {
        const char *suffix, *type;
        unsigned bytes;
    } types[] = {
        { "_u8", "sw_u8", 1 },   { "_u16", "sw_u16", 2 }, { "_u32", "sw_u32", 4 },
        { "_i32", "sw_i32", 4 }, { "_f32", "float", 4 },  { "_u64", "sw_u64", 8 },
        { "_i64", "sw_i64", 8 }, { "_f64", "double", 8 }, { "_u128", "sw_u128", 16 },
    };
    *out = (atomic_function){ .is_weak = strncmp(name, "sw_weak_", 8) == 0,
                              .reduces = strncmp(name, "sw_reduce_", 10) == 0 };
    snprintf(out->name, sizeof out->name, "%.*s", (int)length, name);
    for (size_t i = 0; i < SW_COUNT(types); i++) {
        if (strcmp(strrchr(out->name, '_'), types[i].suffix) == 0) {
            out->type = types[i].type;
            out->bytes = types[i].bytes;
        }
    }
    out->kinds = strstr(out->name, "_load_") ? LOAD : strstr(out->name, "_store_") ? STORE : UPDATE;
    out->compares = strstr(out->name, "_compare_");
    return out->type && (out->is_weak || out->reduces || strncmp(name, "sw_atomic_", 10) == 0);
}

static bool takes_order(const atomic_function *function, sw_test_order order)
{
    if (function->is_weak || order == SW_ORDER_WEAK)
        return function->is_weak && order == SW_ORDER_WEAK;
    if (order == SW_ORDER_RELAXED || order == SW_ORDER_SC ||
        (function->kinds == UPDATE && !function->reduces))
        return true;
    return order == (function->kinds == LOAD ? SW_ORDER_ACQUIRE : SW_ORDER_RELEASE);
}

/* A seq_cst access is a seq_cst fence and then the access, which acquires if it reads. */
static void add_atomic(sw_probes *probes, const atomic_function *function, sw_test_order order, site where)
{
    bool writes_only = function->kinds == STORE || function->reduces, wide = function->bytes == 16;
    char ordering[48] = "", call[256];
    if (!function->is_weak)
        snprintf(ordering, sizeof ordering, ", %s, %s", order_names[order], scope_names[where.extent]);
    snprintf(call, sizeof call, "%s value = %s(number), other = %s(~number);\n    %s%s((%s *)p%s%s%s)%s",
             function->type, wide ? "sw_both_halves" : "", wide ? "sw_both_halves" : "",
             writes_only ? ""
             : wide      ? "result = sw_wide_value("
                         : "result = (sw_u64)",
             function->name, function->type, function->compares ? ", other" : "",
             function->kinds == LOAD ? "" : ", value", ordering, wide && !writes_only ? ")" : "");
    bool sc = order == SW_ORDER_SC;
    sw_source_op ops[] = {
        { .text = "its seq_cst fence", .order = SW_ORDER_SC, .extent = where.extent },
        { .text = "the access",
          .kinds = function->kinds,
          .order = !sc           ? order
                   : writes_only ? SW_ORDER_RELAXED
                                 : SW_ORDER_ACQUIRE,
          .extent = function->is_weak ? SW_TO_NONE : where.extent,
          .bytes = function->bytes,
          .is_shared = where.is_shared,
          .only_writes = writes_only },
    };
    add(probes, sw_arena_format(probes->arena, "%s(%s)", function->name, *ordering ? ordering + 2 : ""),
        where, call, ops + !sc, 1 + sc);
}

static void add_function(sw_probes *probes, const atomic_function *function, size_t number, bool exhaustive)
{
    static const char usual[] = "sw_atomic_load_u32 sw_atomic_store_u32 sw_atomic_add_u32 sw_reduce_add_u32 "
                                "sw_atomic_compare_exchange_u32";
    unsigned sm = sw_arch_sm(probes->arch);
    if (function->bytes == 16 && sm < (function->kinds == UPDATE ? 90U : 70U))
        return;
    site sites[6];
    sw_test_order orders[SW_ORDER_SC + 1];
    size_t site_count = function->is_weak ? 2 : list_sites(probes, sites), order_count = 0;
    sites[0] = (site){ SW_TO_BLOCK, false };
    sites[1] = (site){ SW_TO_BLOCK, true };
    for (sw_test_order order = SW_ORDER_WEAK; order <= SW_ORDER_SC; order++)
        if (takes_order(function, order))
            orders[order_count++] = order;
    if (exhaustive || strstr(usual, function->name)) {
        for (size_t i = 0; i < order_count * site_count; i++)
            add_atomic(probes, function, orders[i / site_count], sites[i % site_count]);
    } else {
        for (size_t i = 0; order_count && (i < order_count || i < site_count); i++)
            add_atomic(probes, function, orders[i % order_count], sites[(i + number) % site_count]);
    }
}

static void add_atomics(sw_probes *probes, bool exhaustive)
{
    const sw_embedded *header = sw_embedded_find("primitives/include/scopewise/atomic.h");
    sw_text seen = { 0 };
    size_t number = 0;
    for (const char *at = header ? header->text : ""; (at = strstr(at, "sw_")); at++) {
        atomic_function function;
        char key[sizeof function.name + 2];
        if (!describe_function(at, strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_"), &function))
            continue;
        snprintf(key, sizeof key, "<%s>", function.name);
        if (strstr(sw_text_string(&seen), key))
            continue;
        sw_text_put(&seen, key);
        add_function(probes, &function, number++, exhaustive);
    }
    probes->failed |= seen.failed || !header;
    sw_text_close(&seen);
}

static void add_fences(sw_probes *probes)
{
    site sites[6];
    for (size_t i = 0, count = list_sites(probes, sites); i < count; i++) {
        for (sw_test_order order = SW_ORDER_ACQUIRE; order <= SW_ORDER_SC && !sites[i].is_shared; order++) {
            const char *call = sw_arena_format(probes->arena, "sw_fence(%s, %s)", order_names[order],
                                               scope_names[sites[i].extent]);
            sw_source_op op = { .text = "the fence", .order = order, .extent = sites[i].extent };
            add(probes, call, sites[i], call ? call : "", &op, 1);
        }
    }
}

/* ---- Everything else */

/* clang-format off */
/* An op with no extent takes that of the site. */
#define OP(what, any_of, strength, reach, at) \
    { .text = (what), .kinds = (any_of), .order = (strength), .extent = (reach), .offset = (at) }
#define TAKES(at) OP("the acquiring update", UPDATE, SW_ORDER_ACQUIRE, SW_TO_NONE, at)
#define SEES(at) OP("the acquiring load", LOAD | SW_KIND_MBARRIER_TEST, SW_ORDER_ACQUIRE, SW_TO_NONE, at)
#define GIVES(at) \
    OP("the releasing write", STORE | UPDATE | SW_KIND_MBARRIER_ARRIVE, SW_ORDER_RELEASE, SW_TO_NONE, at)
#define RESETS(at) OP("the releasing store", STORE, SW_ORDER_RELEASE, SW_TO_NONE, at)
#define DRAWS OP("the update", UPDATE, SW_ORDER_RELAXED, SW_TO_NONE, 0)
#define ADDITION(what, strength) { .text = (what), .kinds = UPDATE, .order = (strength), .is_add = true }
#define ADDS ADDITION("the releasing addition", SW_ORDER_RELEASE)
#define SECTION OP("the critical section", STORE, SW_ORDER_WEAK, SW_TO_NONE, 64)
#define FENCE(order, extent) OP("the fence", 0, order, extent, 0)
#define ARRIVES OP("the arrival", SW_KIND_ARRIVE, SW_ORDER_RELEASE, SW_TO_BLOCK, 0)
#define AWAITS OP("the barrier's wait", SW_KIND_AWAIT, SW_ORDER_ACQUIRE, SW_TO_BLOCK, 0)
#define CLUSTER_ARRIVES OP("the arrival", SW_KIND_CLUSTER_ARRIVE, SW_ORDER_RELEASE, SW_TO_CLUSTER, 0)
#define CLUSTER_AWAITS OP("the barrier's wait", SW_KIND_CLUSTER_AWAIT, SW_ORDER_ACQUIRE, SW_TO_CLUSTER, 0)
/* Only the upper half of a barrier's state is tested, and ptxas loads no more. */
#define SEES_PHASE(at) \
    { .text = "the acquiring load", .kinds = LOAD | SW_KIND_MBARRIER_TEST, .order = SW_ORDER_ACQUIRE, \
      .offset = (at), .slack = 4 }
#define COUNTS(strength) \
    { .text = "the arrival", .kinds = UPDATE | SW_KIND_MBARRIER_ARRIVE, .order = (strength), .returns = true }
#define MAY_RETURN { .text = "", .jump = MOST_OPS }
/* The last arrival does not poll, so the addition must acquire too. Neither need be ordered with the other, so
 * they stand on two branches. */
#define GRID_MEETS { .text = "", .jump = 2 }, \
    { .text = "the arrival", .kinds = UPDATE, .order = SW_ORDER_ACQ_REL, .is_add = true, .jump = MOST_OPS, .stops = true }, SEES(0)
#define READS_SOURCES { .text = "the wait", .kinds = SW_KIND_AWAIT_COPY, .sources_only = true }
#define ONLY(kinds) OP("its instruction", kinds, SW_ORDER_WEAK, SW_TO_NONE, 0)
#define PROXY_FENCE { .text = "the proxy fence", .kinds = SW_KIND_PROXY_FENCE, .stays = true }

/* The mutex starts 128 bytes early, so that the device's own word is at 0. */
#define SC_FENCE FENCE(SW_ORDER_SC, SW_TO_NONE)
#define PEEKS SC_FENCE, SEES(256), MAY_RETURN, SC_FENCE, SEES(264)
#define SETS(at) SC_FENCE, OP("a store of Peterson's algorithm", STORE, SW_ORDER_RELAXED, SW_TO_NONE, at)

/* An mbarrier made of atomics: the last arrival starts the next phase. */
#define COUNTS_DOWN(at) OP("the arrival", UPDATE, SW_ORDER_ACQ_REL, SW_TO_NONE, at), MAY_RETURN, RESETS(at)

#define GIVES_CLUSTER OP("the arrival", SW_KIND_MBARRIER_ARRIVE, SW_ORDER_RELEASE, SW_TO_CLUSTER, 0)
#define COPIES "sw_async_copy(p + 16, global, 16)"
/* These copies go to shared memory, so it is the load from there that must stay after the wait. */
#define AWAITS_TILE { .text = "the wait", .kinds = SW_KIND_AWAIT_COPY, .fills_shared = true }

/* IN_SOFTWARE is IN_SHARED, on the targets that have no mbarrier or cp.async. */
typedef enum { EVERYWHERE, ALL_GLOBAL, ALL_SHARED, ONCE, IN_SHARED, IN_SOFTWARE, AT_DEVICE, AT_SYSTEM } siting;

static const struct { const char *call; siting sites; unsigned sm; sw_source_op ops[MOST_OPS]; } calls[] = {
    { "sw_fence_block()",   ONCE, 0,  { FENCE(SW_ORDER_SC, SW_TO_BLOCK) } },
    { "sw_fence_cluster()", ONCE, 0,  { FENCE(SW_ORDER_SC, SW_TO_CLUSTER) } },
    { "sw_fence_device()",  ONCE, 0,  { FENCE(SW_ORDER_SC, SW_TO_DEVICE) } },
    { "sw_fence_grid()",    ONCE, 0,  { FENCE(SW_ORDER_SC, SW_TO_DEVICE) } },
    { "sw_fence_system()",  ONCE, 0,  { FENCE(SW_ORDER_SC, SW_TO_SYSTEM) } },

    { "result = sw_atomic_wait_u32((sw_u32 *)p, 0, SW_ACQUIRE, scope)",             EVERYWHERE, 0, { SEES(0) } },
    { "result = sw_atomic_wait_u64((sw_u64 *)p, 0, SW_ACQUIRE, scope)",             EVERYWHERE, 0, { SEES(0) } },
    { "result = sw_atomic_wait_for_u32((sw_u32 *)p, 0, number, SW_ACQUIRE, scope)", EVERYWHERE, 0, { SEES(0) } },
    { "result = sw_atomic_wait_for_u64((sw_u64 *)p, 0, number, SW_ACQUIRE, scope)", EVERYWHERE, 0, { SEES(0) } },

    { "result = sw_binary_semaphore_try_acquire((sw_binary_semaphore *)p, scope)",  EVERYWHERE, 0, { TAKES(0) } },
    { "result = sw_binary_semaphore_try_acquire_for((sw_binary_semaphore *)p, number, scope)", EVERYWHERE, 0, { TAKES(0) } },
    { "sw_binary_semaphore_acquire((sw_binary_semaphore *)p, scope)",               EVERYWHERE, 0, { TAKES(0) } },
    { "sw_binary_semaphore_release((sw_binary_semaphore *)p, scope)",               EVERYWHERE, 0, { GIVES(0) } },
    { "result = sw_semaphore_try_acquire((sw_semaphore *)p, scope)",                EVERYWHERE, 0, { TAKES(0) } },
    { "result = sw_semaphore_try_acquire_for((sw_semaphore *)p, number, scope)",    EVERYWHERE, 0, { TAKES(0) } },
    { "sw_semaphore_acquire((sw_semaphore *)p, scope)",                             EVERYWHERE, 0, { TAKES(0) } },
    { "sw_semaphore_release((sw_semaphore *)p, scope)",                             EVERYWHERE, 0, { ADDS } },
    { "sw_semaphore_release_many((sw_semaphore *)p, number, scope)",                EVERYWHERE, 0, { ADDS } },

    { "result = sw_mutex_try_lock((sw_mutex *)p, scope)",                           EVERYWHERE, 0, { TAKES(0) } },
    { "result = sw_mutex_try_lock_for((sw_mutex *)p, number, scope)",               EVERYWHERE, 0, { TAKES(0) } },
    { "sw_mutex_lock((sw_mutex *)p, scope)",                                        EVERYWHERE, 0, { TAKES(0) } },
    { "sw_mutex_unlock((sw_mutex *)p, scope)",                                      EVERYWHERE, 0, { GIVES(0) } },
    { "sw_mutex_run((sw_mutex *)p, sw_probe_section, p + 64, scope)",               EVERYWHERE, 0, { TAKES(0), SECTION, RESETS(0) } },
    { "result = sw_ticket_lock_try_acquire((sw_ticket_lock *)p, scope)",            EVERYWHERE, 0, { SEES(4), DRAWS } },
    { "result = sw_ticket_lock_acquire((sw_ticket_lock *)p, scope)",                EVERYWHERE, 0, { DRAWS, SEES(4) } },
    { "sw_ticket_lock_release((sw_ticket_lock *)p, scope)",                         EVERYWHERE, 0, { ADDS } },
    { "sw_ticket_lock_run((sw_ticket_lock *)p, sw_probe_section, p + 64, scope)",   EVERYWHERE, 0, { ADDITION("the ticket's draw", SW_ORDER_RELAXED), SEES(4), SECTION, ADDS } },

    { "sw_latch_count_down((sw_latch *)p, number, scope)",                          EVERYWHERE, 0, { ADDS } },
    { "sw_latch_arrive((sw_latch *)p, scope)",                                      EVERYWHERE, 0, { ADDS } },
    { "result = sw_latch_try_wait((sw_latch *)p, scope)",                           EVERYWHERE, 0, { SEES(0) } },
    { "result = sw_latch_wait_for((sw_latch *)p, number, scope)",                   EVERYWHERE, 0, { SEES(0) } },
    { "sw_latch_wait((sw_latch *)p, scope)",                                        EVERYWHERE, 0, { SEES(0) } },
    { "sw_latch_arrive_and_wait((sw_latch *)p, scope)",                             EVERYWHERE, 0, { ADDS, SEES(0) } },
    { "result = sw_barrier_arrive((sw_barrier *)p, scope).impl_state",              ALL_GLOBAL, 0, { COUNTS(SW_ORDER_ACQ_REL), MAY_RETURN, RESETS(128) } },
    { "result = sw_barrier_arrive((sw_barrier *)p, scope).impl_state",              ALL_SHARED, 0, { COUNTS(SW_ORDER_RELEASE) } },
    { "sw_barrier_wait((sw_barrier *)p, sw_probe_token(number, 32), scope)",        EVERYWHERE, 0, { SEES_PHASE(0) } },
    { "result = sw_barrier_wait_for((sw_barrier *)p, sw_probe_token(number, 1 << 20), number, scope)", ALL_GLOBAL, 0, { SEES_PHASE(128) } },
    { "result = sw_barrier_wait_for((sw_barrier *)p, sw_probe_token(number, 32), number, scope)", ALL_SHARED, 0, { SEES_PHASE(0) } },
    { "sw_barrier_arrive_and_wait((sw_barrier *)p, scope)",                         ALL_GLOBAL, 0, { COUNTS(SW_ORDER_ACQ_REL), MAY_RETURN, SEES_PHASE(0) } },

    { "sw_handoff_release((sw_handoff *)p, scope)",                                 EVERYWHERE, 0, { RESETS(0) } },
    { "result = sw_handoff_try_acquire((sw_handoff *)p, scope)",                    EVERYWHERE, 0, { SEES(0) } },
    { "result = sw_handoff_try_acquire_for((sw_handoff *)p, number, scope)",        EVERYWHERE, 0, { SEES(0) } },
    { "sw_handoff_acquire((sw_handoff *)p, scope)",                                 EVERYWHERE, 0, { SEES(0) } },
    { "sw_bridge_mutex_lock((sw_bridge_mutex *)(p - 128), SW_SIDE_DEVICE)",                 AT_SYSTEM,  0, { TAKES(0), SETS(260), SETS(264), PEEKS } },
    { "result = sw_bridge_mutex_try_lock_for((sw_bridge_mutex *)(p - 128), number, SW_SIDE_DEVICE)", AT_SYSTEM, 0, { TAKES(0), MAY_RETURN, PEEKS } },
    { "sw_bridge_mutex_unlock((sw_bridge_mutex *)(p - 128), SW_SIDE_DEVICE)",               AT_SYSTEM,  0, { RESETS(260), RESETS(0) } },

    { "sw_warp_sync(number)",                    ONCE, 0,  { FENCE(SW_ORDER_ACQ_REL, SW_TO_WARP) } },
    { "sw_block_sync()",                         ONCE, 0,  { ARRIVES, AWAITS } },
    { "result = sw_block_sync_any(number > 1)",  ONCE, 0,  { ARRIVES, AWAITS } },
    { "sw_named_barrier_sync(1, 64)",            ONCE, 70, { ARRIVES, AWAITS } },
    { "sw_named_barrier_arrive(1, 64)",          ONCE, 70, { ARRIVES } },
    { "sw_cluster_arrive()",                     ONCE, 90, { CLUSTER_ARRIVES } },
    { "sw_cluster_wait()",                       ONCE, 90, { CLUSTER_AWAITS } },
    { "sw_cluster_sync()",                       ONCE, 90, { CLUSTER_ARRIVES, CLUSTER_AWAITS } },
    { "sw_grid_sync((sw_grid_barrier *)p)",                      AT_DEVICE, 0, { GRID_MEETS } },
    { "result = sw_grid_sync_for((sw_grid_barrier *)p, number)", AT_DEVICE, 0, { GRID_MEETS } },

    { "sw_fence_proxy_async()",                              ONCE,      90, { PROXY_FENCE } },
    { "sw_fence_proxy_alias()",                              ONCE,      70, { PROXY_FENCE } },
    { "sw_mbarrier_init((sw_mbarrier *)p, 1)",               IN_SHARED, 90, { ONLY(SW_KIND_MBARRIER_SET), PROXY_FENCE } },
    { "sw_mbarrier_arrive_expect((sw_mbarrier *)p, 16)",     IN_SHARED, 90, { GIVES(0) } },
    { "sw_bulk_copy_to_shared(p + 16, global, 16, (sw_mbarrier *)p)", IN_SHARED, 90, { ONLY(SW_KIND_COPY) } },
    { "sw_bulk_copy_to_global(global, p, 16); sw_bulk_commit(); sw_bulk_wait(0)", IN_SHARED, 90,
      { ONLY(SW_KIND_COPY), ONLY(SW_KIND_COMMIT), ONLY(SW_KIND_AWAIT_COPY) } },
    { "sw_bulk_wait_read((sw_bulk_copy_to_global(global, p, 16), sw_bulk_commit(), 0))", IN_SHARED, 90,
      { ONLY(SW_KIND_COPY), ONLY(SW_KIND_COMMIT), READS_SOURCES } },

    { "while (!sw_mbarrier_try_wait((sw_mbarrier *)p, 0))",                       IN_SHARED,   0,  { SEES_PHASE(0) } },
    { "result = sw_mbarrier_wait_for((sw_mbarrier *)p, 0, number)",               IN_SHARED,   0,  { SEES_PHASE(0) } },
    { "while (!sw_mbarrier_test_wait((sw_mbarrier *)p, 0, scope))",               ALL_SHARED,  0,  { SEES_PHASE(0) } },
    { "while (!sw_mbarrier_try_wait_scoped((sw_mbarrier *)p, 0, scope))",         ALL_SHARED,  0,  { SEES_PHASE(0) } },
    { "result = sw_mbarrier_wait_for_scoped((sw_mbarrier *)p, 0, number, scope)", ALL_SHARED,  0,  { SEES_PHASE(0) } },
    { "sw_mbarrier_wait((sw_mbarrier *)p, 0, scope)",                             ALL_SHARED,  0,  { SEES_PHASE(0) } },
    { "sw_mbarrier_arrive((sw_mbarrier *)p, scope)",                              ALL_SHARED,  80, { GIVES(0) } },
    { "sw_mbarrier_arrive((sw_mbarrier *)p, scope)",                              IN_SOFTWARE, 0,  { COUNTS_DOWN(0) } },
    { "sw_mbarrier_arrive_drop((sw_mbarrier *)p)",                                IN_SOFTWARE, 0,  { COUNTS_DOWN(0) } },
    { "sw_mbarrier_arrive_remote((sw_mbarrier *)p, 0)",                           IN_SOFTWARE, 0,  { COUNTS_DOWN(0) } },
    { "sw_mbarrier_arrive_after_copies((sw_mbarrier *)p)",                        IN_SOFTWARE, 0,  { COUNTS_DOWN(0) } },
    { "sw_mbarrier_arrive_drop((sw_mbarrier *)p)",                                IN_SHARED,   90, { GIVES_CLUSTER } },
    { "sw_mbarrier_arrive_remote((sw_mbarrier *)p, number)",                      IN_SHARED,   90, { GIVES_CLUSTER } },
    { "sw_mbarrier_expect((sw_mbarrier *)p, 16)",                                 IN_SHARED,   90, { ONLY(SW_KIND_MBARRIER_EXPECT) } },
    { "sw_async_copy(p + 16, global, 4)",                                         IN_SHARED,   80, { ONLY(SW_KIND_COPY) } },
    { "sw_async_commit(); sw_async_copy(p + 16, global, 8)",                      IN_SHARED,   80, { ONLY(SW_KIND_COMMIT), ONLY(SW_KIND_COPY) } },
    { "sw_async_wait((" COPIES ", sw_async_commit(), 0))",                        IN_SHARED,   80, { ONLY(SW_KIND_COPY), ONLY(SW_KIND_COMMIT), AWAITS_TILE } },
    { "sw_async_wait_all()",                                                      IN_SHARED,   80, { ONLY(SW_KIND_COMMIT), AWAITS_TILE } },
    { "sw_mbarrier_track_copies((" COPIES ", (sw_mbarrier *)p))",                 IN_SHARED,   80, { ONLY(SW_KIND_COPY), ONLY(SW_KIND_TRACK_COPY) } },
    { "sw_mbarrier_arrive_after_copies((" COPIES ", (sw_mbarrier *)p))",          IN_SHARED,   80, { ONLY(SW_KIND_COPY), ONLY(SW_KIND_TRACK_COPY) } },
    { "sw_fence_mbarrier_init()",                                                 IN_SOFTWARE, 0,  { FENCE(SW_ORDER_RELEASE, SW_TO_BLOCK) } },
    { "sw_cluster_arrive_relaxed()",                                              ONCE,        90, { ONLY(SW_KIND_CLUSTER_ARRIVE) } },

    /* The first stage's barriers are at 0 and 64. */
    { "result = sw_pipeline_acquire(&cursor)", IN_SHARED,   0,  { SEES_PHASE(64) } },
    { "sw_pipeline_commit(&cursor)",           IN_SOFTWARE, 0,  { COUNTS_DOWN(0) } },
    { "sw_pipeline_commit(&cursor)",           IN_SHARED,   90, { ONLY(SW_KIND_TRACK_COPY), GIVES(0) } },
    { "sw_pipeline_copy(&cursor, p + 256, global, 16)", IN_SHARED, 90, { PROXY_FENCE, ONLY(SW_KIND_COPY) } },
    { "result = sw_pipeline_wait(&cursor)",    IN_SHARED,   0,  { SEES_PHASE(0) } },
    { "sw_pipeline_release(&cursor)",          IN_SOFTWARE, 0,  { COUNTS_DOWN(64) } },
    /* sm_80's arrival keeps its offset in a register, so this pipeline starts early. */
    { "sw_pipeline_release((cursor.impl_pipeline = (sw_pipeline *)(p - 64), &cursor))", IN_SHARED, 80, { GIVES(0) } },
};
/* clang-format on */

static void add_call(sw_probes *probes, size_t row, site where)
{
    const char *call = calls[row].call, *function = strstr(call, "sw_");
    sw_source_op ops[MOST_OPS];
    int count = 0;
    for (; count < MOST_OPS && calls[row].ops[count].text; count++) {
        sw_source_op *op = &ops[count];
        *op = calls[row].ops[count];
        op->is_shared = where.is_shared;
        if (!op->extent && op->order != SW_ORDER_WEAK)
            op->extent = where.extent;
        if (op->extent == SW_TO_CLUSTER && !sw_arch_has_clusters(probes->arch))
            op->extent = SW_TO_DEVICE;
    }
    if (strstr(call, "&cursor"))
        call = sw_arena_format(probes->arena,
                               "sw_pipeline_cursor cursor = { (sw_pipeline *)p, 0, 2, 1 };\n    %s", call);
    probes->failed |= !call;
    if (!call)
        return;
    add(probes,
        sw_arena_format(probes->arena, "%.*s(%s)", (int)strcspn(function, "("), function,
                        strstr(call, "scope") ? scope_names[where.extent] : ""),
        where, call, ops, count);
}

void sw_probes_of_primitives(sw_probes *probes, bool exhaustive)
{
    static const site single[] = { [ONCE] = { SW_TO_BLOCK, false },
                                   [IN_SHARED] = { SW_TO_BLOCK, true },
                                   [IN_SOFTWARE] = { SW_TO_BLOCK, true },
                                   [AT_DEVICE] = { SW_TO_DEVICE, false },
                                   [AT_SYSTEM] = { SW_TO_SYSTEM, false } };
    add_atomics(probes, exhaustive);
    add_fences(probes);
    site sites[6];
    size_t site_count = list_sites(probes, sites);
    for (size_t row = 0; row < SW_COUNT(calls); row++) {
        siting where = calls[row].sites;
        unsigned sm = sw_arch_sm(probes->arch);
        if (sm < calls[row].sm || (where == IN_SOFTWARE && sm >= 80))
            continue;
        if (where >= ONCE)
            add_call(probes, row, single[where]);
        for (size_t i = 0; where < ONCE && i < site_count; i++)
            if (where == EVERYWHERE || sites[i].is_shared == (where == ALL_SHARED))
                add_call(probes, row, sites[i]);
    }
}
