#include "suite/arrangement.h"

typedef struct {
    sw_arrangement *arrangements;
    size_t count;
    unsigned kinds;
} arrangement_list;

static void add_arrangement(arrangement_list *list, sw_arrangement arrangement, unsigned kind,
                            const char *name, sw_place place)
{
    if (!(list->kinds & kind))
        return;
    arrangement.kind = kind;
    arrangement.place = place;
    snprintf(arrangement.name, sizeof arrangement.name, "%s", name);
    list->arrangements[list->count++] = arrangement;
}

/* Every partition of the threads from `thread` on, given that `blocks` blocks are in use. */
static void add_groupings(arrangement_list *list, sw_arrangement arrangement, int thread, int blocks)
{
    if (thread < arrangement.thread_count && thread < SW_GENERATED_THREADS) {
        for (arrangement.cta[thread] = 0; arrangement.cta[thread] <= blocks; arrangement.cta[thread]++)
            add_groupings(list, arrangement, thread + 1, blocks + (arrangement.cta[thread] == blocks));
        return;
    }
    char name[2 * SW_GENERATED_THREADS + 1] = "";
    size_t length = 0;
    for (int block = 0; block < blocks; block++) {
        if (block)
            name[length++] = '_';
        for (int t = 0; t < arrangement.thread_count; t++)
            if (arrangement.cta[t] == block)
                name[length++] = (char)('0' + t);
    }
    if (blocks > 1 && blocks < arrangement.thread_count)
        add_arrangement(list, arrangement, SW_ARRANGE_GROUPED, name, SW_PLACE_GLOBAL);
}

size_t sw_arrangements(int thread_count, unsigned kinds, sw_arrangement out[SW_MOST_ARRANGEMENTS])
{
    arrangement_list list = { out, 0, kinds };
    const sw_arrangement together = { .thread_count = thread_count };
    const sw_arrangement apart = { .thread_count = thread_count, .cta = { 0, 1, 2, 3 } };
    add_arrangement(&list, apart, SW_ARRANGE_ACROSS, "across", SW_PLACE_GLOBAL);
    add_groupings(&list, together, 0, 0);
    add_arrangement(&list, together, SW_ARRANGE_WITHIN, "within", SW_PLACE_GLOBAL);
    add_arrangement(&list, together, SW_ARRANGE_SHARED, "within", SW_PLACE_SHARED);
    add_arrangement(&list, together, SW_ARRANGE_WARP, "warp", SW_PLACE_SHARED);
    add_arrangement(&list, apart, SW_ARRANGE_CLUSTER, "cluster", SW_PLACE_GLOBAL);
    add_arrangement(&list, apart, SW_ARRANGE_CLUSTER, "cluster", SW_PLACE_SHARED_OF);
    for (int t = 0; t < thread_count; t++) {
        sw_arrangement mixed = apart;
        const char name[] = { 'h', 'o', 's', 't', (char)('0' + t), '\0' };
        mixed.cta[t] = SW_NONE;
        add_arrangement(&list, mixed, SW_ARRANGE_HOST, name, SW_PLACE_MAPPED);
    }
    return list.count;
}

bool sw_arrangement_suits(const sw_arrangement *arrangement, sw_test_scope scope)
{
    if (arrangement->kind == SW_ARRANGE_HOST)
        return scope == SW_SCOPE_SYS;
    if (arrangement->kind == SW_ARRANGE_CLUSTER)
        return scope <= SW_SCOPE_CLUSTER;
    return arrangement->kind == SW_ARRANGE_WARP ? scope == SW_SCOPE_CTA : scope != SW_SCOPE_CLUSTER;
}
