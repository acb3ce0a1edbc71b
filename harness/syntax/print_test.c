/* Print then parse is the identity, on random tests and on each single step from them. */

#include "base/expect.h"
#include "base/random.h"
#include "ir/weaken.h"
#include "syntax/test_equal.h"

/* "<N>" stands for a choice from row N. */
static const char *const grammar[][24] = {
    /* 0: an instruction */
    { "ld<1> <4>, <5>",
      "st<2> <5>, <6>",
      "ld.b64 <4>, wide",
      "st.relaxed<3>.b8 byte, <6>",
      "fence<3>",
      "atom.<7><3><8> <4>, <5>, <6>",
      "atom.acquire.cas <4>, <5>, <6>, <6>",
      "red.release.<7> <5>, <6>",
      "membar<3>",
      "<7><8> <4>, <6>, <6>",
      "mov <4>, <6>",
      "bge<8> <6>, <6>, top",
      "goto top",
      "sem.acquire<3> <5>",
      "unlock.relaxed<3> m",
      "bar.sync <9>",
      "bar.cluster.sync",
      "fence.proxy.surface",
      "sust view, <6>",
      "cold <4>, view",
      "" },
    { "", ".volatile", ".relaxed<3>", ".acquire<3>" },
    { "", ".volatile", ".relaxed<3>", ".release<3>" },
    { ".cta", ".cluster", ".gpu", ".sys" },
    { "r0", "r1", "%rd2", "%x" },
    { "[x]", "y", "r7" },
    { "<4>", "<9>", "-1" },
    { "add", "sub", "div", "min", "max", "xor" },
    { "", "", ".u32", ".s32" },
    { "0", "1", "2" },
    /* 10: a proposition */
    { "<11>", "<11>", "<11>", "~(<10>)", "~<11>", "<10> /\\ <10>", "(<10> \\/ <10>)" },
    { "x == <9>", "P0:r0 != y", "<9> < wide", "byte >= 0:r0", "true" },
    /* 12: a place, then declarations and endings */
    { "cta <9>", "warp <9>,cta <9>", "cta <9>,cluster <9>", "cta <9>,gpu <9>" },
    { "", "y=<9>;", "r7 @ shared;", "x @ managed;", "m @ local;", "P0:r5=-7;", "y @ after x;" },
    { "exists <10>", "~exists <10>", "filter <10> forall <10>", "locations [y; P0:r0] exists <10>" },
};

static void expand(sw_random *random, const char *pattern, sw_text *out)
{
    for (; *pattern; pattern++) {
        if (pattern[0] != '<' || pattern[1] == ' ') {
            sw_text_append(out, pattern, 1);
            continue;
        }
        uint32_t row = 0, count = 0;
        while (*++pattern != '>')
            row = 10 * row + (uint32_t)(*pattern - '0');
        while (grammar[row][count])
            count++;
        expand(random, grammar[row][sw_random_below(random, count)], out);
    }
}

static void write_test(sw_random *random, sw_text *out)
{
    uint32_t threads = 1 + sw_random_below(random, 4), rows = 2 + sw_random_below(random, 6);
    expand(random,
           "PTX random\n{ x=<9>; r7=0; wide=0; byte=0; view @ surface aliases y; P0:r0=<9>; <13> <13> }\n",
           out);
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t t = 0; t < threads; t++) {
            if (row == 0)
                sw_text_format(out, "P%u@", t);
            expand(random, row == 0 ? "<12>" : row == 1 ? "top:" : "<0>", out);
            sw_text_put(out, t + 1 < threads ? " | " : ";\n");
        }
    }
    expand(random, "<14>", out);
}

static void expect_steps_round_trip(sw_arena *arena, const sw_test *test, bool up)
{
    sw_edits steps;
    sw_diag diag;
    EXPECT_INT((up ? sw_test_strengthenings : sw_test_weakenings)(arena, test, &steps, &diag), SW_OK);
    for (size_t i = 0; i < steps.count; i++) {
        const sw_test *changed = sw_edit_apply(arena, test, &steps.edits[i]);
        EXPECT(sw_round_trips(changed) && !sw_test_equal(changed, test));
    }
}

int main(void)
{
    enum { TESTS = 3000, WITH_STEPS = 100 };
    sw_random random = { 1 };
    int parsed = 0;
    for (int i = 0; i < TESTS; i++) {
        sw_arena arena = { 0 };
        sw_text text = { 0 };
        sw_diag diag;
        const sw_test *test;
        write_test(&random, &text);
        if (sw_test_parse(&arena, "random", text.data, text.size, &test, &diag) == SW_OK) {
            parsed++;
            EXPECT(sw_round_trips(test));
        }
        if (test && i < WITH_STEPS) {
            expect_steps_round_trip(&arena, test, true);
            expect_steps_round_trip(&arena, test, false);
        }
        sw_text_close(&text);
        sw_arena_close(&arena);
    }
    EXPECT(parsed > TESTS / 2); /* the rest declare a thing twice, or put a block in two clusters */
    return sw_expect_status();
}
