/* Shapes that are not critical cycles: those on one location, and those that need a read-modify-write. */

#include "suite/generator.h"

#include <string.h>

/* In `threads`, instructions end in ';'. "$S" is the scope. "$A" and "$R" are acquire and release in one
 * variant, and relaxed in the other. */
typedef struct {
    const char *family, *shape, *description, *locations, *target;
    const char *threads[SW_GENERATED_THREADS];
} pattern;

static const pattern patterns[] = {
    { "coherence",
      "corr",
      "Two reads of a location do not go back in time.",
      "x",
      "P1:r0 == 1 /\\ P1:r1 == 0",
      { "st.$R.$S x, 1;", "ld.$A.$S r0, x;ld.relaxed.$S r1, x;" } },
    { "coherence",
      "coww",
      "A thread's two writes to a location are seen in order.",
      "x",
      "P1:r0 == 2 /\\ P1:r1 == 1",
      { "st.relaxed.$S x, 1;st.$R.$S x, 2;", "ld.$A.$S r0, x;ld.relaxed.$S r1, x;" } },
    { "coherence",
      "corw",
      "A write comes after the write that its thread has read.",
      "x",
      "P1:r0 == 1 /\\ x == 1",
      { "st.$R.$S x, 1;", "ld.$A.$S r0, x;st.relaxed.$S x, 2;" } },
    { "coherence",
      "cowr",
      "A read sees nothing older than its own thread's write.",
      "x",
      "P1:r0 == 1 /\\ x == 2",
      { "st.$R.$S x, 1;", "st.relaxed.$S x, 2;ld.$A.$S r0, x;" } },
    { "coherence",
      "colb",
      "Two threads do not each read the other's later write to one location.",
      "x",
      "P0:r0 == 2 /\\ P1:r0 == 1",
      { "ld.$A.$S r0, x;st.$R.$S x, 1;", "ld.$A.$S r0, x;st.$R.$S x, 2;" } },
    { "coherence",
      "cowrc",
      "A write that was passed on through the same location is not seen after it.",
      "x",
      "P1:r0 == 1 /\\ P2:r0 == 2 /\\ P2:r1 == 1",
      { "st.relaxed.$S x, 1;", "ld.$A.$S r0, x;st.$R.$S x, 2;", "ld.$A.$S r0, x;ld.relaxed.$S r1, x;" } },
    { "coherence",
      "coiriw",
      "Two readers agree on the order of two writes to a location.",
      "x",
      "P2:r0 == 1 /\\ P2:r1 == 2 /\\ P3:r0 == 2 /\\ P3:r1 == 1",
      { "st.$R.$S x, 1;", "st.$R.$S x, 2;", "ld.$A.$S r0, x;ld.relaxed.$S r1, x;",
        "ld.$A.$S r0, x;ld.relaxed.$S r1, x;" } },

    { "atomicity",
      "add",
      "Neither of two additions is lost.",
      "x",
      "x != 2",
      { "atom.$R.$S.add r0, x, 1;", "atom.$A.$S.add r0, x, 1;" } },
    { "atomicity",
      "add3",
      "None of three additions is lost.",
      "x",
      "x != 7",
      { "atom.$R.$S.add r0, x, 1;", "atom.$A.$S.add r0, x, 2;", "red.relaxed.$S.add x, 4;" } },
    { "atomicity",
      "red",
      "Neither of two reductions is lost.",
      "x",
      "x != 3",
      { "red.$R.$S.or x, 1;", "red.$R.$S.add x, 2;" } },
    { "atomicity",
      "exch",
      "Only one of two exchanges gets the initial value.",
      "x",
      "P0:r0 == 0 /\\ P1:r0 == 0",
      { "atom.$R.$S.exch r0, x, 1;", "atom.$A.$S.exch r0, x, 2;" } },
    { "atomicity",
      "cas",
      "Only one of two compare-and-swaps succeeds.",
      "x",
      "P0:r0 == 0 /\\ P1:r0 == 0",
      { "atom.$R.$S.cas r0, x, 0, 1;", "atom.$A.$S.cas r0, x, 0, 2;" } },
    { "atomicity",
      "max",
      "The larger of two maxima stays.",
      "x",
      "x != 2",
      { "atom.$R.$S.max r0, x, 1;", "atom.$A.$S.max r0, x, 2;" } },
    { "atomicity",
      "store",
      "No store falls between the read and the write of an addition.",
      "x",
      "P1:r0 == 0 /\\ x == 1",
      { "st.$R.$S x, 2;", "atom.$A.$S.add r0, x, 1;" } },

    { "relseq",
      "rmw",
      "A release sequence runs through another thread's addition.",
      "xy",
      "P2:r0 == 2 /\\ P2:r1 == 0",
      { "st.relaxed.$S x, 1;st.$R.$S y, 1;", "atom.relaxed.$S.add r0, y, 1;",
        "ld.$A.$S r0, y;ld.relaxed.$S r1, x;" } },
    { "relseq",
      "red",
      "A release sequence runs through another thread's reduction.",
      "xy",
      "P2:r0 == 2 /\\ P2:r1 == 0",
      { "st.relaxed.$S x, 1;st.$R.$S y, 1;", "red.relaxed.$S.add y, 1;",
        "ld.$A.$S r0, y;ld.relaxed.$S r1, x;" } },
    { "relseq",
      "rmw2",
      "A release sequence runs through two additions.",
      "xy",
      "P3:r0 == 3 /\\ P3:r1 == 0",
      { "st.relaxed.$S x, 1;st.$R.$S y, 1;", "atom.relaxed.$S.add r0, y, 1;", "atom.relaxed.$S.add r0, y, 1;",
        "ld.$A.$S r0, y;ld.relaxed.$S r1, x;" } },
    { "relseq",
      "ownrmw",
      "A release sequence runs through the writer's own addition.",
      "xy",
      "P1:r0 == 2 /\\ P1:r1 == 0",
      { "st.relaxed.$S x, 1;st.$R.$S y, 1;atom.relaxed.$S.add r0, y, 1;",
        "ld.$A.$S r0, y;ld.relaxed.$S r1, x;" } },
    { "relseq",
      "ownstore",
      "The writer's own later store continues a release in PTX, but not in C++20.",
      "xy",
      "P1:r0 == 2 /\\ P1:r1 == 0",
      { "st.relaxed.$S x, 1;st.$R.$S y, 1;st.relaxed.$S y, 2;", "ld.$A.$S r0, y;ld.relaxed.$S r1, x;" } },
    { "relseq",
      "broken",
      "Another thread's plain store ends a release sequence.",
      "xy",
      "P1:r0 == 1 /\\ P2:r0 == 2 /\\ P2:r1 == 0",
      { "st.relaxed.$S x, 1;st.$R.$S y, 1;", "ld.relaxed.$S r0, y;st.relaxed.$S y, 2;",
        "ld.$A.$S r0, y;ld.relaxed.$S r1, x;" } },
    { "relseq",
      "counter",
      "A reader that sees a counter full sees the data of both writers.",
      "xyz",
      "P2:r0 == 2 /\\ (P2:r1 == 0 \\/ P2:r2 == 0)",
      { "st.relaxed.$S x, 1;red.$R.$S.add z, 1;", "st.relaxed.$S y, 1;red.$R.$S.add z, 1;",
        "ld.$A.$S r0, z;ld.relaxed.$S r1, x;ld.relaxed.$S r2, y;" } },
};

static void write_thread(sw_sketch *sketch, int thread, const char *code, sw_test_scope scope,
                         bool is_ordered)
{
    sw_text line = { 0 };
    for (; *code; code++) {
        if (*code == ';') {
            sw_sketch_line(sketch, thread, "%s", sw_text_string(&line));
            sketch->text.failed |= line.failed;
            sw_text_clear(&line);
        } else if (*code != '$') {
            sw_text_append(&line, code, 1);
        } else if (*++code == 'S') {
            sw_text_put(&line, sw_test_scope_name(scope));
        } else {
            sw_text_put(&line, !is_ordered ? "relaxed" : *code == 'A' ? "acquire" : "release");
        }
    }
    sw_text_close(&line);
}

static sw_status write_variants(sw_sketch *sketch, const pattern *row, const sw_arrangement *layout,
                                sw_test_scope scope)
{
    char shape[64];
    snprintf(shape, sizeof shape, "%s-%s", row->family, row->shape);
    sketch->family = row->family;
    for (int is_ordered = 0; is_ordered <= 1; is_ordered++) {
        sw_sketch_begin(sketch, shape, layout, scope, is_ordered ? "relacq" : "relaxed", row->description,
                        row->locations);
        for (int t = 0; t < layout->thread_count; t++)
            write_thread(sketch, t, row->threads[t], scope, is_ordered);
        SW_TRY(sw_sketch_end(sketch, row->target));
    }
    return SW_OK;
}

/* Hardware is expected to keep coherence and atomicity even at too narrow a scope, so those tests have no
 * control to show. They are left to `full`. */
sw_status sw_generate_patterns(sw_sketch *sketch, bool full)
{
    for (const pattern *row = patterns; row < patterns + SW_COUNT(patterns); row++) {
        if (!full && strcmp(row->family, "relseq") != 0)
            continue;
        int thread_count = 0;
        while (thread_count < SW_GENERATED_THREADS && row->threads[thread_count])
            thread_count++;
        sw_arrangement layouts[SW_MOST_ARRANGEMENTS];
        size_t count =
            sw_arrangements(thread_count,
                            full ? SW_LAYOUT_BLOCKS | SW_LAYOUT_SHARED | SW_LAYOUT_WARP | SW_LAYOUT_CLUSTER
                                 : SW_LAYOUT_ACROSS,
                            layouts);
        for (size_t i = 0; i < count; i++)
            for (sw_test_scope scope = SW_SCOPE_CTA; scope <= SW_SCOPE_SYS; scope++)
                if (sw_arrangement_suits(&layouts[i], scope))
                    SW_TRY(write_variants(sketch, row, &layouts[i], scope));
    }
    return SW_OK;
}
