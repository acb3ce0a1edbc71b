#include "advice/topology.h"

const char *sw_apart_name(sw_apart apart)
{
    static const char *const names[] = { "warp", "block", "cluster", "device", "host" };
    return names[apart];
}

static void put_members(const sw_test *test, int cta, sw_text *out)
{
    int left = 0;
    for (int t = 0; t < test->thread_count; t++)
        left += test->threads[t].cta == cta;
    for (int t = 0; t < test->thread_count; t++) {
        if (test->threads[t].cta != cta)
            continue;
        left--;
        sw_text_format(out, "P%d%s", t, left > 1 ? ", " : left ? " and " : "");
    }
}

static void put_block(const sw_test *test, const sw_thread *first, sw_text *out)
{
    int lanes = 0, members = 0;
    bool in_cluster = false, several_gpus = false;
    for (const sw_thread *other = test->threads; other < test->threads + test->thread_count; other++) {
        lanes += other->warp == first->warp;
        members += other->cta == first->cta;
        in_cluster |= other->cluster == first->cluster && other->cta != first->cta;
        several_gpus |= other->gpu > 0;
    }
    sw_text_format(out, " in %sblock %d", members > 1 && lanes == members ? "one warp of " : "", first->cta);
    if (in_cluster)
        sw_text_format(out, " of cluster %d", first->cluster);
    if (first->agent.grid)
        sw_text_format(out, ", of the kernel %s", test->grids[first->agent.grid]);
    if (several_gpus)
        sw_text_format(out, " on GPU %d", first->gpu);
}

void sw_topology_describe(const sw_test *test, sw_text *out)
{
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        int first = 0;
        while (test->threads[first].cta != thread->cta)
            first++;
        if (first != t)
            continue;
        sw_text_put(out, t ? "; " : "");
        put_members(test, thread->cta, out);
        if (sw_thread_is_host(thread))
            sw_text_put(out, " on the host");
        else
            put_block(test, thread, out);
    }
}

static bool is_one_warp(const sw_test *test)
{
    for (int t = 1; t < test->thread_count; t++)
        if (test->threads[t].warp != test->threads[0].warp)
            return false;
    return true;
}

/* Whether threads `t` and `u` share a block once they are that far apart. */
static bool stay_together(const sw_test *test, int t, int u, sw_apart apart)
{
    bool is_spread = false;
    for (int other = 1; other < test->thread_count; other++)
        is_spread |= test->threads[other].cta != test->threads[0].cta;
    return apart <= SW_APART_BLOCK || (is_spread && !sw_thread_is_host(&test->threads[t]) &&
                                       test->threads[t].cta == test->threads[u].cta);
}

static void follow_owners(sw_test *moved, const sw_test *original)
{
    for (int i = 0; i < moved->location_count; i++) {
        sw_location *location = &moved->locations[i];
        if (location->place != SW_PLACE_SHARED_OF)
            continue;
        int t = 0;
        while (original->threads[t].cta != location->owner)
            t++;
        location->owner = moved->threads[t].cta;
        location->place = location->owner == SW_NONE ? SW_PLACE_MAPPED : SW_PLACE_SHARED_OF;
    }
}

sw_test *sw_topology_move(sw_arena *arena, const sw_test *test, sw_apart apart)
{
    sw_test *moved = sw_test_clone(arena, test);
    if (!moved)
        return NULL;
    bool has_host = false;
    for (int t = 0; t < test->thread_count; t++)
        has_host |= sw_thread_is_host(&test->threads[t]);
    int blocks = 0, warps = 0;
    for (int t = 0; t < test->thread_count; t++) {
        sw_thread *thread = &moved->threads[t];
        bool is_host =
            apart == SW_APART_HOST && (has_host ? sw_thread_is_host(thread) : t + 1 == test->thread_count);
        thread->agent.kind = is_host ? SW_AGENT_HOST : SW_AGENT_GRID;
        thread->warp = thread->cta = thread->cluster = thread->gpu = SW_NONE;
        if (sw_thread_is_host(thread))
            continue;
        for (int u = 0; u < t; u++) {
            if (!stay_together(test, t, u, apart))
                continue;
            thread->cta = moved->threads[u].cta;
            bool were_lanes =
                !sw_thread_is_host(&test->threads[t]) && test->threads[t].warp == test->threads[u].warp;
            if (apart == SW_APART_WARP || (were_lanes && !is_one_warp(test)))
                thread->warp = moved->threads[u].warp;
        }
        thread->warp = thread->warp == SW_NONE ? warps++ : thread->warp;
        thread->cta = thread->cta == SW_NONE ? blocks++ : thread->cta;
        thread->cluster = apart == SW_APART_CLUSTER ? 0 : thread->cta;
        thread->gpu = 0;
    }
    follow_owners(moved, test);
    return moved;
}

static bool uses(const sw_test *test, int t, int root)
{
    for (int i = 0; i < test->threads[t].code_count; i++) {
        const sw_instruction *instruction = &test->threads[t].code[i];
        const int named[] = { instruction->address.base, instruction->source.base,
                              instruction->mbarrier.base };
        for (size_t k = 0; k < SW_COUNT(named); k++)
            if (named[k] != SW_NONE && sw_location_root(test, named[k]) == root)
                return true;
    }
    return false;
}

static bool is_one_object(const sw_test *test, int root)
{
    int first = SW_NONE;
    for (int t = 0; t < test->thread_count; t++) {
        if (!uses(test, t, root))
            continue;
        first = first == SW_NONE ? t : first;
        if (!sw_thread_reaches(test, t, root) ||
            sw_location_copy(test, root, t) != sw_location_copy(test, root, first))
            return false;
    }
    return true;
}

static bool waits_on(const sw_thread *thread, int mbarrier)
{
    for (int i = 0; i < thread->code_count; i++)
        if (sw_op_is(thread->code[i].op, SW_TESTS_PHASE) && thread->code[i].address.base == mbarrier)
            return true;
    return false;
}

/* The nearest memory that all its users reach. Only an mbarrier's own block can wait on it. */
static void find_common_place(const sw_test *test, int root, sw_location *location)
{
    const sw_thread *last = NULL, *waiter = NULL;
    bool one_block = true, one_cluster = true, has_host = false;
    for (int t = 0; t < test->thread_count; t++) {
        if (!uses(test, t, root))
            continue;
        one_block &= !last || last->cta == test->threads[t].cta;
        one_cluster &= !last || last->cluster == test->threads[t].cluster;
        last = &test->threads[t];
        waiter = waits_on(last, root) ? last : waiter;
        has_host |= sw_thread_is_host(last);
    }
    location->place = has_host      ? SW_PLACE_MAPPED
                      : one_block   ? SW_PLACE_SHARED
                      : one_cluster ? SW_PLACE_SHARED_OF
                                    : SW_PLACE_GLOBAL;
    location->owner = last && location->place == SW_PLACE_SHARED_OF ? (waiter ? waiter : last)->cta : SW_NONE;
}

void sw_topology_share(sw_test *moved, const sw_test *original, bool all)
{
    for (int i = 0; i < moved->location_count; i++) {
        sw_location shared = moved->locations[i];
        if (shared.alias_of != SW_NONE || is_one_object(moved, i) || !(all || is_one_object(original, i)))
            continue;
        find_common_place(moved, i, &shared);
        for (int other = 0; other < moved->location_count; other++) {
            if (sw_location_head(moved, other) != sw_location_head(moved, i))
                continue;
            moved->locations[other].place = shared.place;
            moved->locations[other].owner = shared.owner;
        }
    }
}
