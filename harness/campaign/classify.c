#include "campaign/classify.h"

/* What a test's synchronisation is made of. A host thread's part is left out of the scope, since a CPU has
 * none. */
typedef struct {
    unsigned scopes[2];        /* sets of scopes: of relaxed operations, and of ordered ones */
    unsigned fences, accesses; /* sets of orders */
    bool barriers, strong;
    bool one_sided; /* a thread makes several accesses and orders none of them */
} sync_usage;

static sync_usage find_sync_usage(const sw_test *test)
{
    sync_usage found = { 0 };
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        unsigned accesses = 0, orders = 0;
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            accesses += at->address.base != SW_NONE;
            orders += at->order > SW_ORDER_RELAXED;
            found.barriers |= sw_op_is_barrier(at->op);
            if (at->order == SW_ORDER_WEAK)
                continue;
            found.strong = true;
            found.scopes[at->order != SW_ORDER_RELAXED] |= (unsigned)!sw_thread_is_host(thread) << at->scope;
            *(sw_op_is(at->op, SW_IS_MEMORY_FENCE) ? &found.fences : &found.accesses) |= 1U << at->order;
        }
        found.one_sided |= accesses > 1 && !orders;
    }
    return found;
}

static const char *name_orders(const sync_usage *found)
{
    unsigned all = found->fences | found->accesses;
    bool acquires = all & (1U << SW_ORDER_ACQUIRE | 1U << SW_ORDER_ACQ_REL);
    bool releases = all & (1U << SW_ORDER_RELEASE | 1U << SW_ORDER_ACQ_REL);
    if (found->fences & 1U << SW_ORDER_SC)
        return found->one_sided ? "one sc fence" : "sc fence";
    if (found->fences)
        return found->one_sided ? "one fence" : "fence";
    if (acquires || releases)
        return !acquires ? "release only" : !releases ? "acquire only" : "release/acquire";
    return found->barriers ? "barrier" : found->strong ? "relaxed" : "weak";
}

static const char *name_relation(const sw_test *test)
{
    static const char *const names[] = { "warp", "block", "cluster", "device", "host", "gpus" };
    size_t widest = 0;
    for (const sw_thread *a = test->threads; a < test->threads + test->thread_count; a++) {
        for (const sw_thread *b = test->threads; b < a; b++) {
            size_t apart = (size_t)(a->warp != b->warp) + (a->cta != b->cta) + (a->cluster != b->cluster);
            apart = sw_thread_is_host(a) || sw_thread_is_host(b) ? 4 : a->gpu != b->gpu ? 5 : apart;
            widest = apart > widest ? apart : widest;
        }
    }
    return names[widest];
}

/* The least usual placement of any location. */
static const char *name_placement(const sw_test *test)
{
    static const sw_place rarest_first[] = { SW_PLACE_LOCAL, SW_PLACE_MANAGED, SW_PLACE_MAPPED,
                                             SW_PLACE_SHARED_OF, SW_PLACE_SHARED };
    for (size_t i = 0; i < SW_COUNT(rarest_first); i++)
        for (int l = 0; l < test->location_count; l++)
            if (test->locations[l].place == rarest_first[i])
                return sw_place_name(rarest_first[i]);
    return sw_place_name(SW_PLACE_GLOBAL);
}

/* What is meant to order the tasks: the first of these that the test has. NULL if it calls no driver. */
static const char *name_edge(const sw_test *test)
{
    static const struct {
        sw_op op;
        const char *name;
    } edges[] = { { SW_OP_GRID_WAIT, "griddepcontrol.wait" },
                  { SW_OP_GRID_TRIGGER, "griddepcontrol.launch_dependents" },
                  { SW_OP_STREAM_WAIT, "stream.wait" },
                  { SW_OP_EVENT_WAIT, "event.wait" },
                  { SW_OP_EVENT_QUERY, "event.query" },
                  { SW_OP_STREAM_QUERY, "stream.query" },
                  { SW_OP_EVENT_SYNC, "event.sync" },
                  { SW_OP_STREAM_SYNC, "stream.sync" },
                  { SW_OP_DEVICE_SYNC, "device.sync" } };
    if (!sw_test_uses(test, SW_IS_API))
        return NULL;
    for (size_t i = 0; i < SW_COUNT(edges); i++)
        for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++)
            for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
                if (at->op == edges[i].op)
                    return edges[i].name;
    for (int i = 0; i < test->stream_count; i++)
        if (test->streams[i].kind == SW_STREAM_LEGACY)
            return "legacy stream";
    return "stream order";
}

json_t *sw_test_classify(const sw_test *test)
{
    sync_usage found = find_sync_usage(test);
    unsigned scopes = found.scopes[1] ? found.scopes[1] : found.scopes[0];
    return json_pack("{ss ss ss ss ss*}", "scope",
                     scopes ? sw_test_scope_name((sw_test_scope)__builtin_ctz(scopes)) : "none", "placement",
                     name_placement(test), "relation", name_relation(test), "orders", name_orders(&found),
                     "edge", name_edge(test));
}
