/* Shapes that are not critical cycles: those on one location, and those that need a read-modify-write. */

#include "suite/generator.h"

#include <string.h>

/* Acquire and release are so in one variant, and relaxed in the other. */
typedef struct {
    const char *family, *shape, *description, *locations;
    sw_generated_term target[5];
    sw_generated_access threads[SW_GENERATED_THREADS][4];
} pattern;

/* clang-format off */
#define LD(order, r, x)           { SW_OP_LOAD, x, r, 0, 0, SW_ALU_MOV, SW_ORDER_##order }
#define ST(order, x, a)           { SW_OP_STORE, x, 0, a, 0, SW_ALU_MOV, SW_ORDER_##order }
#define ATOM(order, alu, r, x, a) { SW_OP_ATOM, x, r, a, 0, SW_ALU_##alu, SW_ORDER_##order }
#define CAS(order, r, x, a, b)    { SW_OP_CAS, x, r, a, b, SW_ALU_MOV, SW_ORDER_##order }
#define RED(order, alu, x, a)     { SW_OP_RED, x, 0, a, 0, SW_ALU_##alu, SW_ORDER_##order }
#define READ(thread, r, value)    { SW_CMP_EQ, 0, thread, r, value, false }
#define OR_READ(thread, r, value) { SW_CMP_EQ, 0, thread, r, value, true }
#define FINAL(compare, value)     { SW_CMP_##compare, 'x', 0, 0, value, false }
/* clang-format on */

static const pattern patterns[] = {
    { "coherence",
      "corr",
      "Two reads of a location do not go back in time.",
      "x",
      { READ(1, 0, 1), READ(1, 1, 0) },
      { { ST(RELEASE, 'x', 1) }, { LD(ACQUIRE, 0, 'x'), LD(RELAXED, 1, 'x') } } },
    { "coherence",
      "coww",
      "A thread's two writes to a location are seen in order.",
      "x",
      { READ(1, 0, 2), READ(1, 1, 1) },
      { { ST(RELAXED, 'x', 1), ST(RELEASE, 'x', 2) }, { LD(ACQUIRE, 0, 'x'), LD(RELAXED, 1, 'x') } } },
    { "coherence",
      "corw",
      "A write comes after the write that its thread has read.",
      "x",
      { READ(1, 0, 1), FINAL(EQ, 1) },
      { { ST(RELEASE, 'x', 1) }, { LD(ACQUIRE, 0, 'x'), ST(RELAXED, 'x', 2) } } },
    { "coherence",
      "cowr",
      "A read sees nothing older than its own thread's write.",
      "x",
      { READ(1, 0, 1), FINAL(EQ, 2) },
      { { ST(RELEASE, 'x', 1) }, { ST(RELAXED, 'x', 2), LD(ACQUIRE, 0, 'x') } } },
    { "coherence",
      "colb",
      "Two threads do not each read the other's later write to one location.",
      "x",
      { READ(0, 0, 2), READ(1, 0, 1) },
      { { LD(ACQUIRE, 0, 'x'), ST(RELEASE, 'x', 1) }, { LD(ACQUIRE, 0, 'x'), ST(RELEASE, 'x', 2) } } },
    { "coherence",
      "cowrc",
      "A write that was passed on through the same location is not seen after it.",
      "x",
      { READ(1, 0, 1), READ(2, 0, 2), READ(2, 1, 1) },
      { { ST(RELAXED, 'x', 1) },
        { LD(ACQUIRE, 0, 'x'), ST(RELEASE, 'x', 2) },
        { LD(ACQUIRE, 0, 'x'), LD(RELAXED, 1, 'x') } } },
    { "coherence",
      "coiriw",
      "Two readers agree on the order of two writes to a location.",
      "x",
      { READ(2, 0, 1), READ(2, 1, 2), READ(3, 0, 2), READ(3, 1, 1) },
      { { ST(RELEASE, 'x', 1) },
        { ST(RELEASE, 'x', 2) },
        { LD(ACQUIRE, 0, 'x'), LD(RELAXED, 1, 'x') },
        { LD(ACQUIRE, 0, 'x'), LD(RELAXED, 1, 'x') } } },

    { "atomicity",
      "add",
      "Neither of two additions is lost.",
      "x",
      { FINAL(NE, 2) },
      { { ATOM(RELEASE, ADD, 0, 'x', 1) }, { ATOM(ACQUIRE, ADD, 0, 'x', 1) } } },
    { "atomicity",
      "add3",
      "None of three additions is lost.",
      "x",
      { FINAL(NE, 7) },
      { { ATOM(RELEASE, ADD, 0, 'x', 1) },
        { ATOM(ACQUIRE, ADD, 0, 'x', 2) },
        { RED(RELAXED, ADD, 'x', 4) } } },
    { "atomicity",
      "red",
      "Neither of two reductions is lost.",
      "x",
      { FINAL(NE, 3) },
      { { RED(RELEASE, OR, 'x', 1) }, { RED(RELEASE, ADD, 'x', 2) } } },
    { "atomicity",
      "exch",
      "Only one of two exchanges gets the initial value.",
      "x",
      { READ(0, 0, 0), READ(1, 0, 0) },
      { { ATOM(RELEASE, MOV, 0, 'x', 1) }, { ATOM(ACQUIRE, MOV, 0, 'x', 2) } } },
    { "atomicity",
      "cas",
      "Only one of two compare-and-swaps succeeds.",
      "x",
      { READ(0, 0, 0), READ(1, 0, 0) },
      { { CAS(RELEASE, 0, 'x', 0, 1) }, { CAS(ACQUIRE, 0, 'x', 0, 2) } } },
    { "atomicity",
      "max",
      "The larger of two maxima stays.",
      "x",
      { FINAL(NE, 2) },
      { { ATOM(RELEASE, MAX, 0, 'x', 1) }, { ATOM(ACQUIRE, MAX, 0, 'x', 2) } } },
    { "atomicity",
      "store",
      "No store falls between the read and the write of an addition.",
      "x",
      { READ(1, 0, 0), FINAL(EQ, 1) },
      { { ST(RELEASE, 'x', 2) }, { ATOM(ACQUIRE, ADD, 0, 'x', 1) } } },

    { "relseq",
      "rmw",
      "A release sequence runs through another thread's addition.",
      "xy",
      { READ(2, 0, 2), READ(2, 1, 0) },
      { { ST(RELAXED, 'x', 1), ST(RELEASE, 'y', 1) },
        { ATOM(RELAXED, ADD, 0, 'y', 1) },
        { LD(ACQUIRE, 0, 'y'), LD(RELAXED, 1, 'x') } } },
    { "relseq",
      "red",
      "A release sequence runs through another thread's reduction.",
      "xy",
      { READ(2, 0, 2), READ(2, 1, 0) },
      { { ST(RELAXED, 'x', 1), ST(RELEASE, 'y', 1) },
        { RED(RELAXED, ADD, 'y', 1) },
        { LD(ACQUIRE, 0, 'y'), LD(RELAXED, 1, 'x') } } },
    { "relseq",
      "rmw2",
      "A release sequence runs through two additions.",
      "xy",
      { READ(3, 0, 3), READ(3, 1, 0) },
      { { ST(RELAXED, 'x', 1), ST(RELEASE, 'y', 1) },
        { ATOM(RELAXED, ADD, 0, 'y', 1) },
        { ATOM(RELAXED, ADD, 0, 'y', 1) },
        { LD(ACQUIRE, 0, 'y'), LD(RELAXED, 1, 'x') } } },
    { "relseq",
      "ownrmw",
      "A release sequence runs through the writer's own addition.",
      "xy",
      { READ(1, 0, 2), READ(1, 1, 0) },
      { { ST(RELAXED, 'x', 1), ST(RELEASE, 'y', 1), ATOM(RELAXED, ADD, 0, 'y', 1) },
        { LD(ACQUIRE, 0, 'y'), LD(RELAXED, 1, 'x') } } },
    { "relseq",
      "ownstore",
      "The writer's own later store continues a release in PTX, but not in C++20.",
      "xy",
      { READ(1, 0, 2), READ(1, 1, 0) },
      { { ST(RELAXED, 'x', 1), ST(RELEASE, 'y', 1), ST(RELAXED, 'y', 2) },
        { LD(ACQUIRE, 0, 'y'), LD(RELAXED, 1, 'x') } } },
    { "relseq",
      "broken",
      "Another thread's plain store ends a release sequence.",
      "xy",
      { READ(1, 0, 1), READ(2, 0, 2), READ(2, 1, 0) },
      { { ST(RELAXED, 'x', 1), ST(RELEASE, 'y', 1) },
        { LD(RELAXED, 0, 'y'), ST(RELAXED, 'y', 2) },
        { LD(ACQUIRE, 0, 'y'), LD(RELAXED, 1, 'x') } } },
    { "relseq",
      "counter",
      "A reader that sees a counter full sees the data of both writers.",
      "xyz",
      { READ(2, 0, 2), READ(2, 1, 0), OR_READ(2, 2, 0) },
      { { ST(RELAXED, 'x', 1), RED(RELEASE, ADD, 'z', 1) },
        { ST(RELAXED, 'y', 1), RED(RELEASE, ADD, 'z', 1) },
        { LD(ACQUIRE, 0, 'z'), LD(RELAXED, 1, 'x'), LD(RELAXED, 2, 'y') } } },
};

static sw_status write_variants(sw_generator *generator, const pattern *row,
                                const sw_arrangement *arrangement, sw_test_scope scope)
{
    char shape[64];
    snprintf(shape, sizeof shape, "%s-%s", row->family, row->shape);
    generator->family = row->family;
    for (int is_ordered = 0; is_ordered <= 1; is_ordered++) {
        sw_generator_begin(generator, shape, arrangement, scope, is_ordered ? "relacq" : "relaxed",
                           row->description, row->locations);
        for (int t = 0; t < arrangement->thread_count; t++)
            for (const sw_generated_access *next = row->threads[t]; next->location; next++) {
                sw_generated_access access = *next;
                access.order = is_ordered ? access.order : SW_ORDER_RELAXED;
                sw_generator_access(generator, t, access, scope);
            }
        SW_TRY(sw_generator_end(generator, row->target));
    }
    return SW_OK;
}

/* Hardware is expected to keep coherence and atomicity even at too narrow a scope, so those tests have no
 * control to show. They are left to `full`. */
sw_status sw_generate_patterns(sw_generator *generator, bool full)
{
    for (const pattern *row = patterns; row < patterns + SW_COUNT(patterns); row++) {
        if (!full && strcmp(row->family, "relseq") != 0)
            continue;
        int thread_count = 0;
        while (thread_count < SW_GENERATED_THREADS && row->threads[thread_count][0].location)
            thread_count++;
        sw_arrangement arrangements[SW_MOST_ARRANGEMENTS];
        size_t count = sw_arrangements(thread_count,
                                       full ? SW_ARRANGE_BLOCKS | SW_ARRANGE_SHARED | SW_ARRANGE_WARP |
                                                  SW_ARRANGE_CLUSTER
                                            : SW_ARRANGE_ACROSS,
                                       arrangements);
        for (size_t i = 0; i < count; i++)
            for (sw_test_scope scope = SW_SCOPE_CTA; scope <= SW_SCOPE_SYS; scope++)
                if (sw_arrangement_suits(&arrangements[i], scope))
                    SW_TRY(write_variants(generator, row, &arrangements[i], scope));
    }
    return SW_OK;
}
