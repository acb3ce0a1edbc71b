/* Cycles, crossed with the ways to order each thread's two accesses, with scopes and with arrangements. */

#include "base/text.h"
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
    ON_DEVICE = SW_ARRANGE_BLOCKS | SW_ARRANGE_SHARED | SW_ARRANGE_WARP | SW_ARRANGE_CLUSTER,
};

typedef struct {
    bool only_full;
    int thread_count;
    const char *shapes; /* names between spaces, or NULL for every cycle of that many threads */
    unsigned orderings;
    bool mixed;   /* each thread chooses its own ordering */
    bool crossed; /* fences also take the other of block and device scope */
    unsigned scopes, arrangements;
} plan;

/* Of tests that are the same up to renaming the first is kept, so plans whose threads are alike come first.
 */
static const plan plans[] = {
    { false, 2, NULL, EVERY, false, true, ANY_SCOPE, SW_ARRANGE_ACROSS },
    { false, 2, NULL, BASIC, false, false, BIT(SW_SCOPE_CTA), SW_ARRANGE_WITHIN | SW_ARRANGE_SHARED },
    { false, 2, NULL, BASIC | HALVES, true, false, BIT(SW_SCOPE_GPU), SW_ARRANGE_ACROSS },
    { false, 3, NULL, BASIC, false, false, ANY_SCOPE, SW_ARRANGE_ACROSS },
    { false, 3, " wrc rwc isa2 ", BASIC, false, false, CTA_GPU, SW_ARRANGE_GROUPED },
    { false, 3, " wrc rwc wwc isa2 ", HALVES, true, false, BIT(SW_SCOPE_GPU), SW_ARRANGE_ACROSS },
    { false, 4, " iriw ", EVERY, false, true, ANY_SCOPE, SW_ARRANGE_ACROSS },

    { true, 2, NULL, EVERY, false, true, ANY_SCOPE, ON_DEVICE },
    { true, 2, NULL, BASIC, false, false, ANY_SCOPE, SW_ARRANGE_HOST },
    { true, 3, NULL, EVERY, false, false, CTA_GPU | BIT(SW_SCOPE_CLUSTER), ON_DEVICE },
    { true, 3, NULL, FENCES, false, true, CTA_GPU, SW_ARRANGE_BLOCKS },
    { true, 4, NULL, BASIC, false, false, CTA_GPU, SW_ARRANGE_BLOCKS },
    { true, 4, NULL, BASIC, false, false, BIT(SW_SCOPE_SYS), SW_ARRANGE_ACROSS },
    { true, 2, NULL, BASIC | HALVES, true, true, ANY_SCOPE, SW_ARRANGE_BLOCKS },
    { true, 3, " wrc wwc isa2 3.2w ", HALVES, true, true, CTA_GPU, SW_ARRANGE_BLOCKS },
    { true, 3, " rwc ", HALVES | BIT(SC_FENCE) | BIT(SC_FIRST) | BIT(SC_SECOND), true, true, CTA_GPU,
      SW_ARRANGE_BLOCKS },
    { true, 4, " iriw ", HALVES, true, true, CTA_GPU, SW_ARRANGE_BLOCKS },
};

typedef struct {
    const sw_critical_cycle *cycle;
    const sw_arrangement *arrangement;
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

static sw_test_order order_of(ordering way, const sw_critical_cycle_access *pair, int i)
{
    bool is_write = pair[i].is_write;
    if (is_seq_cst(way, i))
        return is_write ? SW_ORDER_RELAXED : SW_ORDER_ACQUIRE;
    bool is_ordered = way == RELACQ || way == RMW || way == (is_write ? RELEASE : ACQUIRE);
    bool faces_the_other = is_write == (i == 1), store_then_load = pair[0].is_write && !pair[1].is_write;
    if (!is_ordered || !(faces_the_other || store_then_load))
        return SW_ORDER_RELAXED;
    return is_write ? SW_ORDER_RELEASE : SW_ORDER_ACQUIRE;
}

static void add_fences(sw_generator *generator, const variant *in, int t)
{
    const sw_critical_cycle_access *pair = in->cycle->accesses[t];
    ordering way = in->orderings[t];
    if (way == FENCE || way == SC_FENCE)
        sw_generator_fence(generator, t, way == FENCE ? SW_ORDER_ACQ_REL : SW_ORDER_SC, in->fence_scope);
    if (way == ONE_SIDED && !pair[0].is_write)
        sw_generator_fence(generator, t, SW_ORDER_ACQUIRE, in->fence_scope);
    if (way == ONE_SIDED && pair[1].is_write)
        sw_generator_fence(generator, t, SW_ORDER_RELEASE, in->fence_scope);
}

static void add_thread(sw_generator *generator, const variant *in, int t)
{
    const sw_critical_cycle_access *pair = in->cycle->accesses[t];
    ordering way = in->orderings[t];
    for (int i = 0, reads = 0; i < in->cycle->length[t]; i++) {
        bool writes = pair[i].is_write;
        if (i == 1)
            add_fences(generator, in, t);
        if (is_seq_cst(way, i))
            sw_generator_fence(generator, t, SW_ORDER_SC, in->scope);
        sw_generated_access access = { .op = way == RMW ? SW_OP_ATOM
                                             : writes   ? SW_OP_STORE
                                                        : SW_OP_LOAD,
                                       .location = pair[i].location,
                                       .result = writes ? 2 + i : reads++,
                                       .a = writes ? pair[i].value : 0,
                                       .alu = way == RMW && !writes ? SW_ALU_ADD : SW_ALU_MOV,
                                       .order = order_of(way, pair, i) };
        sw_generator_access(generator, t, access, in->scope);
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

static sw_status write_variant(sw_generator *generator, const variant *in)
{
    sw_text name = { 0 };
    name_variant(in, &name);
    sw_generator_begin(generator, in->cycle->name, in->arrangement, in->scope, sw_text_string(&name),
                       in->cycle->description, in->cycle->locations);
    sw_status status = sw_text_status(&name, generator->sink->diag);
    sw_text_close(&name);
    SW_TRY(status);
    for (int t = 0; t < in->cycle->thread_count; t++)
        add_thread(generator, in, t);
    return sw_generator_end(generator, in->cycle->target);
}

static sw_status cross_scopes(sw_generator *generator, const plan *row, variant in)
{
    bool has_fence = false;
    for (int t = 0; t < in.cycle->thread_count; t++)
        has_fence |= BIT(in.orderings[t]) & FENCES;
    for (in.scope = SW_SCOPE_CTA; in.scope <= SW_SCOPE_SYS; in.scope++) {
        if (!(row->scopes & BIT(in.scope)) || !sw_arrangement_suits(in.arrangement, in.scope))
            continue;
        in.fence_scope = in.scope;
        SW_TRY(write_variant(generator, &in));
        in.fence_scope = in.scope == SW_SCOPE_CTA ? SW_SCOPE_GPU : SW_SCOPE_CTA;
        if (row->crossed && has_fence && BIT(in.scope) & CTA_GPU)
            SW_TRY(write_variant(generator, &in));
    }
    return SW_OK;
}

/* Choose among `choices` for thread `t` and those after it. */
static sw_status cross_orderings(sw_generator *generator, const plan *row, variant in, int t,
                                 unsigned choices)
{
    if (t == in.cycle->thread_count)
        return cross_scopes(generator, row, in);
    if (in.cycle->length[t] == 1)
        return cross_orderings(generator, row, in, t + 1, choices);
    for (ordering way = RELAXED; way < ORDERING_COUNT; way++) {
        in.orderings[t] = way;
        if (choices & BIT(way) && applies(way, in.cycle->accesses[t]))
            SW_TRY(cross_orderings(generator, row, in, t + 1, row->mixed ? choices : BIT(way)));
    }
    return SW_OK;
}

static bool is_planned(const plan *row, const sw_critical_cycle *cycle)
{
    char word[sizeof cycle->name + 2];
    snprintf(word, sizeof word, " %.*s ", (int)sizeof cycle->name - 1, cycle->name);
    return row->thread_count == cycle->thread_count && (!row->shapes || strstr(row->shapes, word));
}

static sw_status cross_arrangements(sw_generator *generator, const plan *row, const sw_critical_cycle *cycle)
{
    sw_arrangement arrangements[SW_MOST_ARRANGEMENTS];
    size_t count = sw_arrangements(cycle->thread_count, row->arrangements, arrangements);
    for (size_t i = 0; i < count; i++)
        SW_TRY(cross_orderings(generator, row, (variant){ .cycle = cycle, .arrangement = &arrangements[i] },
                               0, row->orderings));
    return SW_OK;
}

sw_status sw_generate_cycles(sw_generator *generator, bool full)
{
    sw_critical_cycle cycles[SW_MOST_CYCLES];
    size_t count = sw_critical_cycles(cycles);
    for (const sw_critical_cycle *cycle = cycles; cycle < cycles + count; cycle++) {
        generator->family = sw_arena_format(generator->sink->arena, "%s", cycle->name);
        if (!generator->family)
            return sw_fail_nomem(generator->sink->diag);
        for (const plan *row = plans; row < plans + SW_COUNT(plans); row++)
            if (row->only_full == full && is_planned(row, cycle))
                SW_TRY(cross_arrangements(generator, row, cycle));
    }
    return SW_OK;
}
