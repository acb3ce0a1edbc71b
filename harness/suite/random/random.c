#include "suite/random.h"

#include "suite/random/draft.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_threads(sw_draft *d)
{
    /* Each thread's warp, block and cluster. */
    static const char layouts[][3][4] = {
        { "000", "000" },        { "000", "100" },        { "000", "100" },        { "000", "010" },
        { "000", "010" },        { "000", "010" },        { "000", "011" },        { "000", "000", "000" },
        { "000", "000", "100" }, { "000", "100", "200" }, { "000", "100", "010" }, { "000", "010", "020" },
        { "000", "010", "021" },
    };
    size_t layout = sw_draw(d, SW_COUNT(layouts));
    for (size_t t = 0; t < SW_COUNT(layouts[0]) && *layouts[layout][t]; t++) {
        const char *at = layouts[layout][t];
        sw_builder_thread(&d->builder, (sw_thread_position){
                                           .warp = at[0] - '0', .cta = at[1] - '0', .cluster = at[2] - '0' });
    }
    sw_builder_number_threads(&d->builder);
}

/* A block's shared memory may be used by others only between two cluster barriers. */
static void guard_lifetimes(sw_draft *d)
{
    for (int t = 0; t < d->builder.test.thread_count; t++) {
        unsigned cluster = sw_draft_threads(d, t, SW_SCOPE_CLUSTER);
        if (t == __builtin_ctz(cluster) && cluster != sw_draft_threads(d, t, SW_SCOPE_CTA) &&
            !sw_one_in(d, 8))
            sw_draft_cluster_barrier(d, t);
    }
}

static void put_everywhere(sw_draft *d, sw_op op)
{
    for (int t = 0; t < d->builder.test.thread_count; t++)
        sw_draft_put(d, t, op);
}

/* One that has touched no memory yet, or SW_NONE. */
static int idle_thread(const sw_test *test)
{
    for (int t = 0; t < test->thread_count; t++) {
        bool is_idle = true;
        for (int i = 0; i < test->threads[t].code_count; i++)
            is_idle &= test->threads[t].code[i].address.base == SW_NONE;
        if (is_idle)
            return t;
    }
    return SW_NONE;
}

static void add_code(sw_draft *d)
{
    static void (*const protocols[])(sw_draft *, int) = {
        sw_draft_race,         sw_draft_mixed_sizes, sw_draft_flag,        sw_draft_barrier,
        sw_draft_barrier,      sw_draft_arrivals,    sw_draft_arrivals,    sw_draft_arrivals,
        sw_draft_async_copies, sw_draft_bulk_load,   sw_draft_bulk_store,  sw_draft_remote_write,
        sw_draft_remote_write, sw_draft_multicast,   sw_draft_tensor_copy,
    };
    const sw_test *test = &d->builder.test;
    d->exits = sw_one_in(d, 8);
    if (sw_one_in(d, 8)) {
        put_everywhere(d, SW_OP_ENTRY);
        guard_lifetimes(d);
    }
    enum { WITHOUT_MBARRIERS = 5, WITHOUT_COPIES = 8 };
    size_t protocol = sw_draw(d, SW_COUNT(protocols));
    if (protocol >= WITHOUT_COPIES && (d->format.width < 16 || d->format.width > 64))
        d->format.width = 32; /* a copy would be cut into too many parts, or cut the accesses */
    protocols[protocol](d, (int)sw_draw(d, (size_t)test->thread_count));
    d->has_copied = protocol >= WITHOUT_COPIES;
    int idle = idle_thread(test);
    if (idle != SW_NONE || sw_one_in(d, 3)) { /* a simpler one, which keeps the executions few */
        protocol = sw_draw(d, protocol < WITHOUT_MBARRIERS ? WITHOUT_COPIES : WITHOUT_MBARRIERS);
        protocols[protocol](d, idle != SW_NONE ? idle : (int)sw_draw(d, (size_t)test->thread_count));
    }
    if (d->exits) {
        guard_lifetimes(d);
        put_everywhere(d, SW_OP_EXIT);
    }
}

static bool is_token(const sw_thread *thread, int reg)
{
    for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
        if (at->result == reg && sw_op_is(at->op, SW_IS_MBARRIER) && !sw_op_is(at->op, SW_TESTS_PHASE))
            return true;
    return false;
}

static bool is_written(const sw_test *test, int location)
{
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++)
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            if (at->address.base == location && sw_op_is(at->op, SW_WRITES))
                return true;
    return false;
}

static void show_everything(sw_builder *builder)
{
    const sw_test *test = &builder->test;
    sw_diag opaque;
    for (int t = 0; t < test->thread_count; t++)
        for (int r = 0; r < test->threads[t].register_count; r++)
            if (!is_token(&test->threads[t], r))
                builder->is_listed[sw_builder_column(builder, t, r, 0)] = true;
    for (int i = 0; i < test->location_count; i++)
        if (is_written(test, i) && sw_test_verify_shown(test, i, &opaque) == SW_OK)
            for (unsigned element = 0; !element || element < test->locations[i].length; element++)
                builder->is_listed[sw_builder_column(builder, SW_NONE, i, element)] = true;
    builder->test.question =
        sw_builder_prop(builder, (sw_prop){ .compare = SW_CMP_NE, .a.column = SW_NONE, .b.column = SW_NONE });
}

sw_status sw_random_test(sw_arena *arena, uint64_t seed, const sw_test **out, sw_diag *diag)
{
    const char *name = sw_arena_format(arena, "random-%" PRIu64, seed);
    sw_draft *d = name ? malloc(sizeof *d) : NULL;
    if (!d)
        return sw_fail_nomem(diag);
    sw_builder_start(&d->builder, arena, diag);
    d->builder.test.name = name;
    d->random = (sw_random){ sw_random_mix(seed) };
    d->names = d->stores = 0;
    d->has_copied = false;
    d->format = sw_draft_format(d);
    add_threads(d);
    add_code(d);
    sw_status status = sw_builder_settle(&d->builder);
    if (status == SW_OK) {
        show_everything(&d->builder);
        status = sw_builder_finish(&d->builder, out);
    }
    free(d);
    return status;
}
