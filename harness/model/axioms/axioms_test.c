/* The enumerator against brute force: for small straight-line tests, try every reads-from and every direction
 * of every pair, and ask the sentences of PTX ISA chapter 8 one by one. It shares no code with the model. */

#include "model/enumerate/state_set.h"
#include "model/testing.h"
#include "suite/suite.h"

enum { MOST = 10, INITIAL = -1 };

typedef bool matrix[MOST][MOST];

typedef struct {
    const sw_test *test;
    int count, thread[MOST], source[MOST];
    const sw_instruction *op[MOST];
    bool writes[MOST];
    sw_value read[MOST], written[MOST];
    matrix strong, observed, base, cause, co;
    sw_state_set states;
    bool racy;
} oracle;

#define EACH(e) for (int(e) = 0; (e) < o->count; (e)++)

static bool reads(const oracle *o, int e)
{
    return o->op[e]->op != SW_OP_STORE && o->op[e]->op != SW_OP_FENCE;
}

static bool is_fence(const oracle *o, int e)
{
    return o->op[e]->op == SW_OP_FENCE;
}

static bool po(const oracle *o, int a, int b)
{
    return a < b && o->thread[a] == o->thread[b];
}

static bool overlap(const oracle *o, int a, int b)
{
    return !is_fence(o, a) && o->op[a]->address.base == o->op[b]->address.base;
}

static bool includes(const oracle *o, int a, int b)
{
    return o->op[a]->order != SW_ORDER_WEAK &&
           sw_scope_includes(o->test, o->op[a]->scope, o->thread[a], o->thread[b]);
}

static bool has_order(const oracle *o, int e, sw_test_order order)
{
    return o->op[e]->order == order || o->op[e]->order >= SW_ORDER_ACQ_REL;
}

static void close_transitively(const oracle *o, matrix m)
{
    EACH(k)
        EACH(a)
            EACH(b)
                m[a][b] |= m[a][k] && m[k][b];
}

static bool is_cyclic(const oracle *o, matrix m)
{
    close_transitively(o, m);
    EACH(e)
        if (m[e][e])
            return true;
    return false;
}

static int producer(const oracle *o, int thread, int reg)
{
    EACH(e)
        if (o->thread[e] == thread && reg != SW_NONE && o->op[e]->result == reg)
            return e;
    return SW_NONE;
}

/* False if some value would come out of thin air, or a read reads a compare-and-swap that fails. */
static bool find_values(oracle *o)
{
    bool has_read[MOST] = { false }, has_written[MOST] = { false };
    for (int round = 0; round <= 2 * MOST; round++)
        EACH(e) {
            const sw_instruction *op = o->op[e];
            int source = o->source[e], input = producer(o, o->thread[e], op->a.reg);
            if (reads(o, e) && (source == INITIAL || has_written[source])) {
                has_read[e] = true;
                o->read[e] = source == INITIAL ? 0 : o->written[source];
            }
            bool needs_own = op->op == SW_OP_CAS || (reads(o, e) && op->alu == SW_ALU_ADD);
            if (op->op == SW_OP_LOAD || is_fence(o, e) || (needs_own && !has_read[e]) ||
                (input >= 0 && !has_read[input]))
                continue;
            o->written[e] = input >= 0 ? o->read[input] : op->a.constant + (needs_own ? o->read[e] : 0);
            if (op->op == SW_OP_CAS)
                o->written[e] = op->b.constant;
            has_written[e] = op->op != SW_OP_CAS || o->read[e] == op->a.constant;
        }
    memcpy(o->writes, has_written, sizeof has_written);
    EACH(e)
        if (reads(o, e) && !has_read[e])
            return false;
    return true;
}

static bool release_pattern(const oracle *o, int first, int write)
{
    return has_order(o, first, SW_ORDER_RELEASE) && o->op[write]->order != SW_ORDER_WEAK &&
           (first == write || (po(o, first, write) && (is_fence(o, first) || overlap(o, first, write))));
}

static bool acquire_pattern(const oracle *o, int read, int last)
{
    return has_order(o, last, SW_ORDER_ACQUIRE) && o->op[read]->order != SW_ORDER_WEAK &&
           o->op[read]->op != SW_OP_RED &&
           (read == last || (po(o, read, last) && (is_fence(o, last) || overlap(o, read, last))));
}

static bool must_order(const oracle *o, int a, int b)
{
    return o->strong[a][b] && ((o->writes[a] && o->writes[b]) ||
                               (o->op[a]->order == SW_ORDER_SC && o->op[b]->order == SW_ORDER_SC));
}

static void find_orders(oracle *o, unsigned directions)
{
    matrix chosen = { { false } };
    EACH(a)
        for (int b = 0; b < a; b++)
            if (must_order(o, a, b)) {
                chosen[a][b] = directions & 1;
                chosen[b][a] = !chosen[a][b];
                directions >>= 1;
            }
    EACH(a)
        EACH(b)
            o->observed[a][b] = reads(o, b) && o->source[b] == a && o->strong[a][b];
    close_transitively(o, o->observed);
    EACH(a)
        EACH(b)
            o->base[a][b] = po(o, a, b) || (is_fence(o, a) && chosen[a][b]);
    EACH(write)
        EACH(read)
            if (o->observed[write][read])
                EACH(a)
                    EACH(b)
                        o->base[a][b] |=
                            o->strong[a][b] && release_pattern(o, a, write) && acquire_pattern(o, read, b);
    close_transitively(o, o->base);
    EACH(a)
        EACH(b) {
            o->cause[a][b] = overlap(o, a, b) && o->base[a][b];
            EACH(z)
                o->cause[a][b] |= o->observed[a][z] && overlap(o, z, b) && o->base[z][b];
            o->co[a][b] = o->writes[a] && o->writes[b] && (chosen[a][b] || o->cause[a][b]);
        }
}

static bool from_read(const oracle *o, int read, int write)
{
    return reads(o, read) && o->writes[write] && read != write && overlap(o, read, write) &&
           (o->source[read] == INITIAL || o->co[o->source[read]][write]);
}

static bool is_allowed(oracle *o)
{
    if (is_cyclic(o, o->co))
        return false;
    matrix per_location;
    EACH(a)
        EACH(b) {
            bool rf = reads(o, b) && o->source[b] == a, fr = from_read(o, a, b);
            if ((is_fence(o, a) && must_order(o, a, b) && o->base[a][b] && o->base[b][a]) ||
                (fr && o->strong[a][b] && o->co[b][a]) || (rf && o->base[b][a]) || (fr && o->cause[b][a]))
                return false;
            per_location[a][b] =
                (po(o, a, b) && overlap(o, a, b)) || (o->strong[a][b] && (rf || fr || o->co[a][b]));
        }
    return !is_cyclic(o, per_location);
}

static void add_states(oracle *o, sw_value *state, int column)
{
    if (column == o->test->state_width) {
        sw_state_set_add(&o->states, state);
        return;
    }
    const sw_column *shown = &o->test->columns[column];
    bool is_written = false;
    EACH(e)
        if (shown->thread == SW_NONE && o->writes[e] && o->op[e]->address.base == shown->index) {
            bool is_last = is_written = true;
            EACH(later)
                is_last &= !o->co[e][later];
            state[column] = o->written[e];
            if (is_last)
                add_states(o, state, column + 1);
        }
    if (!is_written) {
        state[column] = shown->thread == SW_NONE ? 0 : o->read[producer(o, shown->thread, shown->index)];
        add_states(o, state, column + 1);
    }
}

/* The read of an atomic must be ordered too, and nothing observes a read. */
static bool is_ordered(const oracle *o, int a, int b)
{
    return reads(o, a) && o->writes[b] ? o->base[a][b] : o->cause[a][b];
}

static void try_orders(oracle *o)
{
    int pairs = 0;
    EACH(a)
        for (int b = 0; b < a; b++)
            pairs += must_order(o, a, b);
    for (unsigned directions = 0; directions < 1U << pairs; directions++) {
        find_orders(o, directions);
        if (!is_allowed(o))
            continue;
        sw_value state[SW_MAX_COLUMNS];
        add_states(o, state, 0);
        EACH(a)
            EACH(b)
                o->racy |= a != b && o->writes[a] && overlap(o, a, b) && !o->strong[a][b] &&
                           !is_ordered(o, a, b) && !is_ordered(o, b, a);
    }
}

static void try_sources(oracle *o, int e)
{
    if (e == o->count) {
        if (find_values(o))
            try_orders(o);
        return;
    }
    for (int source = INITIAL; source < (reads(o, e) ? o->count : 0); source++)
        if (source == INITIAL || (source != e && overlap(o, e, source) && o->op[source]->op != SW_OP_LOAD)) {
            o->source[e] = source;
            try_sources(o, e + 1);
        }
}

static bool is_simple(const sw_test *test, const sw_instruction *op)
{
    if (op->op == SW_OP_FENCE)
        return true;
    return sw_op_is(op->op, SW_IS_ACCESS) && op->alu <= SW_ALU_ADD && op->width == 32 && !op->vector &&
           !op->type && !op->flags && !test->locations[op->address.base].length &&
           test->locations[op->address.base].place == SW_PLACE_GLOBAL &&
           !test->locations[op->address.base].initial;
}

/* False if the test is beyond brute force. */
static bool run_oracle(oracle *o)
{
    int writes[SW_MAX_LOCATIONS] = { 0 };
    for (int t = 0; t < o->test->thread_count; t++)
        for (int pc = 0; pc < o->test->threads[t].code_count; pc++) {
            const sw_instruction *op = &o->test->threads[t].code[pc];
            if (o->count == MOST || !is_simple(o->test, op))
                return false;
            o->thread[o->count] = t;
            o->op[o->count++] = op;
            if (op->address.base != SW_NONE && op->op != SW_OP_LOAD && ++writes[op->address.base] > 3)
                return false;
        }
    EACH(a)
        EACH(b)
            o->strong[a][b] = a != b &&
                              (o->thread[a] == o->thread[b] || (includes(o, a, b) && includes(o, b, a))) &&
                              (is_fence(o, a) || is_fence(o, b) || overlap(o, a, b));
    try_sources(o, 0);
    return true;
}

static unsigned compared, racy;

static void compare(const sw_test *test, const char *label)
{
    sw_arena arena = { 0 };
    oracle o = { .test = test, .states.width = (size_t)test->state_width };
    if (!test->filter && sw_expect_failures < 5 && run_oracle(&o)) {
        sw_allowed want = { .states = sw_state_set_sorted(&o.states, &arena), .state_count = o.states.count };
        sw_allowed got = allowed_by(&arena, "ptx", test);
        if (!EXPECT(states_within(&want, &got, test)) || !EXPECT_INT(got.state_count, want.state_count) ||
            !EXPECT_INT(got.racy, o.racy))
            fprintf(stderr, "  in %s\n", label);
        compared++;
        racy += o.racy;
    }
    sw_state_set_close(&o.states);
    sw_arena_close(&arena);
}

int main(void)
{
    sw_text brief = { 0 };
    for (unsigned seed = 0; seed < rounds(1500); seed++) {
        sw_arena arena = { 0 };
        sample_brief(seed, seed % 3 ? 0 : WIDE_SCOPES, 4 + seed % 4, &brief);
        compare(parse_brief(&arena, brief.data), brief.data);
        sw_arena_close(&arena);
    }
    sw_text_close(&brief);

    /* Random tests seldom have the shapes that orders and fences decide; the generated ones all do. */
    sw_suite suite;
    sw_diag diag = { 0 };
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = "full" }, stderr, &diag), SW_OK);
    for (size_t i = 0; i<suite.count; i += rounds(1)> 1 ? 1 : 3)
        compare(suite.entries[i].test, suite.entries[i].test->name);
    sw_suite_close(&suite);

    printf("%u tests compared, %u of them racy\n", compared, racy);
    EXPECT(compared > 3000 && racy > compared / 5 && racy < compared - compared / 5);
    return sw_expect_status();
}
