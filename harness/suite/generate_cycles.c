/* Cycles, crossed with the ways to order each thread's two accesses, with scopes and with layouts. */

#include "suite/critical_cycle.h"

#include <string.h>

typedef enum {
    RELAXED,
    ACQUIRE, /* a first read */
    RELEASE, /* a second write */
    RELACQ,  /* whichever of those apply; a write and then a read are release and acquire */
    FENCE,   /* acq_rel */
    SC_FENCE,
    ONE_SIDED, /* fence.acquire after a first read, and fence.release before a second write */
    SC_FIRST,  /* that access is seq_cst, as libcu++ lowers it */
    SC_SECOND,
    SC_BOTH,
    RMW, /* RELACQ, with read-modify-writes for accesses */
    ORDERING_COUNT,
} ordering;

static const char *const ordering_names[] = { "relaxed",  "acquire", "release",  "relacq", "fence", "scfence",
                                              "onesided", "scfirst", "scsecond", "seqcst", "rmw" };

#define BIT(n) (1U << (n))

enum {
    BASIC = BIT(RELAXED) | BIT(RELACQ) | BIT(FENCE) | BIT(SC_FENCE),
    EVERY = BASIC | BIT(ONE_SIDED) | BIT(SC_BOTH) | BIT(RMW),
    HALVES = BIT(RELAXED) | BIT(ACQUIRE) | BIT(RELEASE) | BIT(FENCE),
    FENCES = BIT(FENCE) | BIT(SC_FENCE),
    CTA_GPU = BIT(SW_SCOPE_CTA) | BIT(SW_SCOPE_GPU),
    ANY_SCOPE = CTA_GPU | BIT(SW_SCOPE_CLUSTER) | BIT(SW_SCOPE_SYS),
    ON_DEVICE = SW_LAYOUT_BLOCKS | SW_LAYOUT_SHARED | SW_LAYOUT_WARP | SW_LAYOUT_CLUSTER,
};

typedef struct {
    bool only_full;
    int thread_count;
    const char *shapes; /* names between spaces, or NULL for every cycle of that many threads */
    unsigned orderings;
    bool mixed;   /* each thread chooses its own ordering */
    bool crossed; /* fences also take the other of block and device scope */
    unsigned scopes, layouts;
} plan;

/* Of tests that are the same up to renaming the first is kept, so plans whose threads are alike come first.
 */
static const plan plans[] = {
    { false, 2, NULL, EVERY, false, true, ANY_SCOPE, SW_LAYOUT_ACROSS },
    { false, 2, NULL, BASIC, false, false, BIT(SW_SCOPE_CTA), SW_LAYOUT_WITHIN | SW_LAYOUT_SHARED },
    { false, 2, NULL, BASIC | HALVES, true, false, BIT(SW_SCOPE_GPU), SW_LAYOUT_ACROSS },
    { false, 3, NULL, BASIC, false, false, ANY_SCOPE, SW_LAYOUT_ACROSS },
    { false, 3, " wrc rwc isa2 ", BASIC, false, false, CTA_GPU, SW_LAYOUT_GROUPED },
    { false, 3, " wrc rwc wwc isa2 ", HALVES, true, false, BIT(SW_SCOPE_GPU), SW_LAYOUT_ACROSS },
    { false, 4, " iriw ", EVERY, false, true, ANY_SCOPE, SW_LAYOUT_ACROSS },

    { true, 2, NULL, EVERY, false, true, ANY_SCOPE, ON_DEVICE },
    { true, 2, NULL, BASIC, false, false, ANY_SCOPE, SW_LAYOUT_HOST },
    { true, 3, NULL, EVERY, false, false, CTA_GPU | BIT(SW_SCOPE_CLUSTER), ON_DEVICE },
    { true, 3, NULL, FENCES, false, true, CTA_GPU, SW_LAYOUT_BLOCKS },
    { true, 4, NULL, BASIC, false, false, CTA_GPU, SW_LAYOUT_BLOCKS },
    { true, 4, NULL, BASIC, false, false, BIT(SW_SCOPE_SYS), SW_LAYOUT_ACROSS },
    { true, 2, NULL, BASIC | HALVES, true, true, ANY_SCOPE, SW_LAYOUT_BLOCKS },
    { true, 3, " wrc wwc isa2 3.2w ", HALVES, true, true, CTA_GPU, SW_LAYOUT_BLOCKS },
    { true, 3, " rwc ", HALVES | BIT(SC_FENCE) | BIT(SC_FIRST) | BIT(SC_SECOND), true, true, CTA_GPU,
      SW_LAYOUT_BLOCKS },
    { true, 4, " iriw ", HALVES, true, true, CTA_GPU, SW_LAYOUT_BLOCKS },
};

typedef struct {
    const sw_critical_cycle *cycle;
    const sw_arrangement *layout;
    ordering orderings[SW_GENERATED_THREADS];
    sw_test_scope scope, fence_scope;
} variant;

static bool applies(ordering way, const sw_critical_cycle_access *pair)
{
    if (way == ONE_SIDED)
        return !pair[0].is_write || pair[1].is_write;
    return way == ACQUIRE ? !pair[0].is_write : way != RELEASE || pair[1].is_write;
}

static bool is_seq_cst(ordering way, int i)
{
    return way == SC_BOTH || way == (i ? SC_SECOND : SC_FIRST);
}

static const char *order_of(ordering way, const sw_critical_cycle_access *pair, int i)
{
    bool is_write = pair[i].is_write;
    if (is_seq_cst(way, i))
        return is_write ? "relaxed" : "acquire";
    bool is_ordered = way == RELACQ || way == RMW || way == (is_write ? RELEASE : ACQUIRE);
    bool faces_the_other = is_write == (i == 1), store_then_load = pair[0].is_write && !pair[1].is_write;
    if (!is_ordered || !(faces_the_other || store_then_load))
        return "relaxed";
    return is_write ? "release" : "acquire";
}

static void write_fences(sw_sketch *sketch, const variant *in, int t)
{
    const sw_critical_cycle_access *pair = in->cycle->accesses[t];
    const char *scope = sw_test_scope_name(in->fence_scope);
    ordering way = in->orderings[t];
    if (way == FENCE || way == SC_FENCE)
        sw_sketch_line(sketch, t, "fence.%s.%s", way == FENCE ? "acq_rel" : "sc", scope);
    if (way == ONE_SIDED && !pair[0].is_write)
        sw_sketch_line(sketch, t, "fence.acquire.%s", scope);
    if (way == ONE_SIDED && pair[1].is_write)
        sw_sketch_line(sketch, t, "fence.release.%s", scope);
}

static void write_thread(sw_sketch *sketch, const variant *in, int t)
{
    const sw_critical_cycle_access *pair = in->cycle->accesses[t];
    const char *scope = sw_test_scope_name(in->scope);
    ordering way = in->orderings[t];
    for (int i = 0, reads = 0; i < in->cycle->length[t]; i++) {
        const char *order = order_of(way, pair, i);
        if (i == 1)
            write_fences(sketch, in, t);
        if (is_seq_cst(way, i))
            sw_sketch_line(sketch, t, "fence.sc.%s", scope);
        if (way == RMW && pair[i].is_write)
            sw_sketch_line(sketch, t, "atom.%s.%s.exch r%d, %c, %d", order, scope, 2 + i, pair[i].location,
                           pair[i].value);
        else if (way == RMW)
            sw_sketch_line(sketch, t, "atom.%s.%s.add r%d, %c, 0", order, scope, reads++, pair[i].location);
        else if (pair[i].is_write)
            sw_sketch_line(sketch, t, "st.%s.%s %c, %d", order, scope, pair[i].location, pair[i].value);
        else
            sw_sketch_line(sketch, t, "ld.%s.%s r%d, %c", order, scope, reads++, pair[i].location);
    }
}

/* One ordering if the threads with two accesses agree, else each one's; then the fences' scope, if it
 * differs. */
static void name_variant(const variant *in, sw_text *out)
{
    int first = SW_NONE;
    bool alike = true;
    for (int t = 0; t < in->cycle->thread_count; t++) {
        if (in->cycle->length[t] == 1)
            continue;
        sw_text_format(out, "%s%s", first == SW_NONE ? "" : ".", ordering_names[in->orderings[t]]);
        first = first == SW_NONE ? t : first;
        alike &= in->orderings[t] == in->orderings[first];
    }
    if (alike && first != SW_NONE) {
        sw_text_clear(out);
        sw_text_put(out, ordering_names[in->orderings[first]]);
    }
    if (in->fence_scope != in->scope)
        sw_text_format(out, "-%s", sw_test_scope_name(in->fence_scope));
}

static sw_status write_variant(sw_sketch *sketch, const variant *in)
{
    sw_text name = { 0 };
    name_variant(in, &name);
    sw_sketch_begin(sketch, in->cycle->name, in->layout, in->scope, sw_text_string(&name),
                    in->cycle->description, in->cycle->locations);
    sketch->text.failed |= name.failed;
    sw_text_close(&name);
    for (int t = 0; t < in->cycle->thread_count; t++)
        write_thread(sketch, in, t);
    return sw_sketch_end(sketch, in->cycle->target);
}

static sw_status cross_scopes(sw_sketch *sketch, const plan *row, variant in)
{
    bool has_fence = false;
    for (int t = 0; t < in.cycle->thread_count; t++)
        has_fence |= BIT(in.orderings[t]) & FENCES;
    for (in.scope = SW_SCOPE_CTA; in.scope <= SW_SCOPE_SYS; in.scope++) {
        if (!(row->scopes & BIT(in.scope)) || !sw_arrangement_suits(in.layout, in.scope))
            continue;
        in.fence_scope = in.scope;
        SW_TRY(write_variant(sketch, &in));
        in.fence_scope = in.scope == SW_SCOPE_CTA ? SW_SCOPE_GPU : SW_SCOPE_CTA;
        if (row->crossed && has_fence && BIT(in.scope) & CTA_GPU)
            SW_TRY(write_variant(sketch, &in));
    }
    return SW_OK;
}

/* Choose among `choices` for thread `t` and those after it. */
static sw_status cross_orderings(sw_sketch *sketch, const plan *row, variant in, int t, unsigned choices)
{
    if (t == in.cycle->thread_count)
        return cross_scopes(sketch, row, in);
    if (in.cycle->length[t] == 1)
        return cross_orderings(sketch, row, in, t + 1, choices);
    for (ordering way = RELAXED; way < ORDERING_COUNT; way++) {
        in.orderings[t] = way;
        if (choices & BIT(way) && applies(way, in.cycle->accesses[t]))
            SW_TRY(cross_orderings(sketch, row, in, t + 1, row->mixed ? choices : BIT(way)));
    }
    return SW_OK;
}

static bool is_planned(const plan *row, const sw_critical_cycle *cycle)
{
    char word[sizeof cycle->name + 2];
    snprintf(word, sizeof word, " %.*s ", (int)sizeof cycle->name - 1, cycle->name);
    return row->thread_count == cycle->thread_count && (!row->shapes || strstr(row->shapes, word));
}

static sw_status cross_layouts(sw_sketch *sketch, const plan *row, const sw_critical_cycle *cycle)
{
    sw_arrangement layouts[SW_MOST_ARRANGEMENTS];
    size_t count = sw_arrangements(cycle->thread_count, row->layouts, layouts);
    for (size_t i = 0; i < count; i++)
        SW_TRY(cross_orderings(sketch, row, (variant){ .cycle = cycle, .layout = &layouts[i] }, 0,
                               row->orderings));
    return SW_OK;
}

sw_status sw_generate_cycles(sw_sketch *sketch, bool full)
{
    sw_critical_cycle cycles[SW_MOST_CYCLES];
    size_t count = sw_critical_cycles(cycles);
    for (const sw_critical_cycle *cycle = cycles; cycle < cycles + count; cycle++) {
        sketch->family = sw_arena_format(sketch->sink->arena, "%s", cycle->name);
        if (!sketch->family)
            return sw_fail_nomem(sketch->sink->diag);
        for (const plan *row = plans; row < plans + SW_COUNT(plans); row++)
            if (row->only_full == full && is_planned(row, cycle))
                SW_TRY(cross_layouts(sketch, row, cycle));
    }
    return SW_OK;
}
