/* The clauses of the PTX ISA's chapter 8, by section, and the kinds of bait. */

#include "suite/coverage.h"

#include <string.h>

/* An instruction in its test. */
typedef struct {
    const sw_test *test;
    const sw_thread *thread;
    const sw_instruction *at;
} clause_use;

static bool cites(const sw_test *test, const char *name)
{
    for (const char *at = strchr(test->description, '['); at; at = strchr(at + 1, '['))
        if (strncmp(at + 1, name, strlen(name)) == 0 && at[1 + strlen(name)] == ']')
            return true;
    return false;
}

static bool is_strong(const sw_instruction *at, unsigned effect)
{
    return sw_op_is(at->op, SW_IS_ACCESS | SW_IS_PRIMITIVE) && sw_op_is(at->op, effect) &&
           at->order != SW_ORDER_WEAK && !(effect == SW_READS && sw_op_is(at->op, SW_IS_REDUCTION));
}

static bool has_order(const sw_instruction *at, sw_test_order order)
{
    return at->order == order || at->order >= SW_ORDER_ACQ_REL;
}

static bool is_fence(const sw_instruction *at, sw_test_order order)
{
    return sw_op_is(at->op, SW_IS_MEMORY_FENCE) && has_order(at, order);
}

static bool is_vector(clause_use use)
{
    return use.at->vector && use.at->address.base != SW_NONE;
}

static bool is_packed(clause_use use)
{
    return use.at->flags & SW_FLAG_PACKED;
}

static bool is_mmio(clause_use use)
{
    return use.at->flags & SW_FLAG_MMIO;
}

static bool is_volatile(clause_use use)
{
    return use.at->is_volatile;
}

static bool is_async(clause_use use)
{
    return sw_op_is(use.at->op, SW_IS_ASYNC);
}

static bool fences_async_proxy(clause_use use)
{
    return sw_op_is(use.at->op, SW_IS_FENCE) && use.at->proxy == SW_PROXY_ASYNC;
}

static bool fences_tensormap(clause_use use)
{
    return sw_op_is(use.at->op, SW_IS_FENCE) && use.at->proxy == SW_PROXY_TENSORMAP;
}

static bool fences_alias(clause_use use)
{
    return use.at->proxy == SW_PROXY_ALIAS;
}

static bool is_block_barrier(clause_use use)
{
    return sw_ops[use.at->op].barrier == SW_BARRIER_BLOCK;
}

static bool is_cluster_barrier(clause_use use)
{
    return sw_ops[use.at->op].barrier == SW_BARRIER_CLUSTER;
}

static bool calls_driver(clause_use use)
{
    return sw_op_is(use.at->op, SW_IS_API);
}

static bool releases(clause_use use)
{
    return use.at->address.base != SW_NONE && has_order(use.at, SW_ORDER_RELEASE);
}

static bool acquires(clause_use use)
{
    return use.at->address.base != SW_NONE && has_order(use.at, SW_ORDER_ACQUIRE);
}

static bool relays_with_host(clause_use use)
{
    return sw_thread_is_host(use.thread) && cites(use.test, "8.9.5 cumulativity");
}

/* These look at an instruction and a later one of its thread. */

static bool same_place(clause_use use, const sw_instruction *later)
{
    return use.at->address.base != SW_NONE && later->address.base != SW_NONE &&
           sw_address_overlap(use.test, use.at->address, later->address) == SW_OVERLAPS_COMPLETELY;
}

static bool crosses_spaces(clause_use use, const sw_instruction *later)
{
    const sw_location *locations = use.test->locations;
    return use.at->address.base != SW_NONE && later->address.base != SW_NONE &&
           releases((clause_use){ .at = later }) &&
           sw_place_is_shared(locations[use.at->address.base].place) !=
               sw_place_is_shared(locations[later->address.base].place);
}

static bool release_then_write(clause_use use, const sw_instruction *later)
{
    return releases(use) && is_strong(later, SW_WRITES) && same_place(use, later);
}

static bool fence_then_write(clause_use use, const sw_instruction *later)
{
    return is_fence(use.at, SW_ORDER_RELEASE) && is_strong(later, SW_WRITES);
}

static bool read_then_acquire(clause_use use, const sw_instruction *later)
{
    return is_strong(use.at, SW_READS) && has_order(later, SW_ORDER_ACQUIRE) && same_place(use, later);
}

static bool read_then_fence(clause_use use, const sw_instruction *later)
{
    return is_strong(use.at, SW_READS) && is_fence(later, SW_ORDER_ACQUIRE);
}

/* A row with neither function is only cited. */
typedef struct {
    const char *name;
    bool (*one)(clause_use use);
    bool (*two)(clause_use use, const sw_instruction *later);
    const char *why_not;
} clause_row;

#define BAIT(kind)                          \
    { .name = "bait: " kind ", racy" },     \
    {                                       \
        .name = "bait: " kind ", race-free" \
    }

static const clause_row clauses[] = {
    { "8.2.3 multimem addresses",
      .why_not = "the test language lacks multimem instructions, which need several GPUs" },
    { "8.2.4 vector accesses", .one = is_vector },
    { "8.2.5 packed accesses", .one = is_packed },
    { "8.3 causality across state spaces", .two = crosses_spaces },
    { "8.4.1 mmio", .one = is_mmio },
    { "8.4.2 volatile", .one = is_volatile },
    { "8.6 async proxy", .one = fences_async_proxy },
    { "8.6 tensor-map proxy", .one = fences_tensormap },
    { "8.6 aliases", .one = fences_alias },
    { "8.7.2 atomicity of mixed-size updates", .why_not = "the model gives no answer for a mixed-size race" },
    { "8.8 release pattern: release operation", .one = releases },
    { "8.8 release pattern: release, then write", .two = release_then_write },
    { "8.8 release pattern: fence, then write", .two = fence_then_write },
    { .name = "8.8 release pattern: fence, then asynchronous write" },
    { "8.8 release pattern: asynchronous release",
      .why_not = "the test language lacks st.async.release, which needs sm_100" },
    { "8.8 acquire pattern: acquire operation", .one = acquires },
    { "8.8 acquire pattern: read, then acquire", .two = read_then_acquire },
    { "8.8 acquire pattern: read, then fence", .two = read_then_fence },
    { "8.8 acquire pattern: asynchronous read, then fence",
      .why_not = "the test language lacks cp.async.bulk.relaxed, which needs PTX 9.3" },
    { "8.9.1.1 asynchronous operations", .one = is_async },
    { .name = "8.9.2 observation through updates" },
    { "8.9.4 block barriers", .one = is_block_barrier },
    { "8.9.4 cluster barriers", .one = is_cluster_barrier },
    { "8.9.4 API synchronisation", .one = calls_driver },
    { .name = "8.9.5 cumulativity" },
    { "8.9.5 cumulativity through the host", .one = relays_with_host },
    { .name = "8.9.5 observation, then synchronisation" },
    { .name = "8.10.1 coherence" },
    { .name = "8.10.2 fence-SC" },
    { .name = "8.10.3 single-copy atomicity" },
    { .name = "8.10.3 atomicity of updates" },
    { .name = "8.10.4 no thin air" },
    { .name = "8.10.5 sequential consistency per location" },
    { .name = "8.10.6 causality: no later write is seen" },
    { .name = "8.10.6 causality: no earlier write is missed" },
    BAIT("reload"),
    BAIT("forwarded store"),
    BAIT("dead store"),
    BAIT("hoist"),
    BAIT("sink"),
    BAIT("merged neighbours"),
    BAIT("speculated load"),
};

static bool exercises(const sw_test *test, const clause_row *clause)
{
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        const sw_instruction *end = thread->code + thread->code_count;
        for (clause_use use = { test, thread, thread->code }; use.at < end; use.at++) {
            if (clause->one && clause->one(use))
                return true;
            for (const sw_instruction *later = use.at + 1; clause->two && later < end; later++)
                if (clause->two(use, later))
                    return true;
        }
    }
    return cites(test, clause->name);
}

void sw_test_clauses(const sw_test *test, sw_text *out)
{
    for (const clause_row *clause = clauses; clause < clauses + SW_COUNT(clauses); clause++)
        if (exercises(test, clause))
            sw_text_format(out, "%s\n", clause->name);
}

void sw_clause_items(sw_item_taker *each, void *context)
{
    for (const clause_row *clause = clauses; clause < clauses + SW_COUNT(clauses); clause++)
        each(context, true, clause->name, clause->why_not);
}
