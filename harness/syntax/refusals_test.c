/* What the parser refuses: the message and its place, and the limits. */

#include "syntax/testing.h"

/* `text` has a '^' where the caret belongs. */
static void expect_error(const char *text, const char *message)
{
    const char *caret = strchr(text, '^'), *line = text;
    unsigned line_number = 1;
    for (const char *at = text; at < caret; at++) {
        line_number += *at == '\n';
        line = *at == '\n' ? at + 1 : line;
    }
    const char *source = sw_arena_format(&arena, "%.*s%s", (int)(caret - text), text, caret + 1);
    const sw_test *test;
    if (!EXPECT_INT(sw_test_parse(&arena, "bad", source, strlen(source), &test, &diag), SW_ERR_INPUT) ||
        !EXPECT_CONTAINS(diag.message, message) || !EXPECT_INT(diag.line, line_number) ||
        !EXPECT_INT(diag.column, caret - line + 1))
        fprintf(stderr, "  in %s\n", text);
}

static void test_bad_instructions(void)
{
    static const char *const rows[][2] = {
        { "ld.acquire.^devcie r0, x", "unknown scope 'devcie' in ld; did you mean 'device'?" },
        { "ld.acquire.^galaxy r0, x", "the scopes are cta, cluster, gpu and sys" },
        { "ld.^aquire.gpu r0, x", "did you mean 'acquire'?" },
        { "fence.sc.^warp", "a warp is not a scope" },
        { "^fnece.sc.gpu", "did you mean 'fence'?" },
        { "^sem.aquire.gpu s", "sem.acquire" },
        { "^ld.release.gpu r0, x", "ld cannot be release" },
        { "^st.sc.gpu x, 1", "only a fence can be sc" },
        { "^fence.acquire.sync_restrict::shared::cta.cluster",
          "fence with .sync_restrict::shared::cta cannot be acquire" },
        { "^fence.relaxed.gpu", "fence cannot be relaxed" },
        { "^ld.acquire r0, x", "needs a scope" },
        { "^ld.gpu r0, x", "a weak access has no scope" },
        { "ld.relaxed.gpu.^sys r0, x", "conflicts" },
        { "ld.^add r0, x", "ld does not take '.add'" },
        { "^atom.volatile.add r0, x, 1", "only a load or store can be volatile" },
        { "^atom.relaxed.gpu r0, x, 1", "needs an operation" },
        { "^red.cas x, 1, 2", "write atom" },
        { "^atom.min.f32 r0, x, 1.0", "floating-point" },
        { "atom.add.f32 r0, x, ^1", "write a float with a point" },
        { "^atom.add.b128 r0, x, 1", "128 bits" },
        { "^ld.s8 r0, x", "write .u8" },

        { "ld.u32 r0, [^%rd1]", "an address in a register" },
        { "^ld r0, [x+4]", "outside x, which has 4: declare an array" },
        { "st x, 1; st y, ^x", "x is a location" },
        { "st x, ^one", "nothing has set 'one'" },
        { "st x ^1", "expected ','" },
        { "st x, ^1.5", "whole number" },
        { "st x, ^010", "010 is ambiguous: PTX reads a leading 0 as octal, which makes it 8" },
        { "st x, ^-0017U", "ambiguous" },
        { "st x, ^99999999999999999999", "64 bits" },
        { "^st.b8 x, 256", "does not fit in 8 bits" },

        { "st.shared x, 1; ^ld.global r0, x", "x is in shared memory" },
        { "^goto L", "P0 has no label L" },
        { "L:; ^L:", "already has the label" },
        { "^bar.sync 16", "from 0 to 15" },
        { "bar.cta.sync 1, 1^, 2", "quorum" },
        { "^cp.async.bulk x, y", "a bulk copy goes from" },
        { "^mbarrier.wait m", "an mbarrier is in shared memory" },
        { "st x, 1 ^| st y, 1", "too many cells" },
        { "st caf^\xc3\xa9, 1", "ASCII" },
        { "^(* st x, 1", "never closed" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++)
        expect_error(one_thread(rows[i][0]), rows[i][1]);
}

static void test_bad_protocols(void)
{
    static const char *const rows[][2] = {
        { "^ld.b64 r0, [g+4]", "not aligned to 8" },
        { "^ld.v4 {r0, r1, r2, r3}, [h+16]", "outside h" },
        { "ld r0, g^[1]", "[x+4]" },
        { "ld.v2 ^{r0, r1, r2}, [g]", "expected 2 elements" },
        { "^ld.v4.b64 {r0, r1, r2, r3}, [g]", "at most 128 bits" },
        { "^ld.nc r0, [s]", "for global memory" },
        { "^ld.mmio.relaxed.gpu r0, [g]", ".relaxed.sys" },
        { "cvta.global.u64 ^p, g |; add p, 1, 1", "holds an address" },
        { "st g, 1 |; ^entry", "first instruction" },
        { "bar.warp.sync ^0", "at least one" },
        { "^ld r0, [m]", "must be data, but m is an mbarrier" },
        { "^mbarrier.arrive _, [s]", "must be an mbarrier" },
        { "^mbarrier.arrive.release.gpu _, [m]", "cannot have gpu scope" },
        { "^mbarrier.arrive r0, [n]", "another block's mbarrier" },
        { "^mbarrier.try_wait.parity r0, [n], 0", "another block's mbarrier" },
        { "^mbarrier.try_wait.parity r0, [m], 2", "0 or 1" },
        { "^mbarrier.test_wait r0, [m], 0", "add .parity" },
        { "^mbarrier.arrive r0, [m] |; st g, r0", "token" },
        { "^mbarrier.wait m", "has phases" },
        { "^cp.async [s], [g], 12", "4, 8 or 16" },
        { "^cp.async.cg [s], [g], 8", "with .cg 16" },
        { "^cp.async [g], [s], 4", "from global memory" },
        { "^cp.async.bulk [s], [g], 24, [m]", "multiple of 16" },
        { "^cp.async.bulk [s], [h], 32, [m]", "outside h" },
        { "^cp.async.bulk [far], [g], 16, [m]", "in the block that far is in" },
        { "^cp.async.bulk.multicast::cluster [s], [g], 16, [m], 4", "mask" },
        { "^cp.async.bulk.tensor.1d [s], [map, {8}], [m]", "cannot give those" },
        { "^cp.async.bulk.tensor.1d [s], [g, {0}], [m]", "must be a tensor map" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++)
        expect_error(in_cluster(rows[i][0]), rows[i][1]);
}

static void test_bad_tests(void)
{
    static const char *const rows[][2] = {
        { "^\"open\n{} P0@cta 0; exists true", "no closing" },
        { "^x=1; }\nP0@cta 0; exists true", "expected '{'" },
        { "{x=0; ^P0@cta 0; exists true", "expected '}'" },
        { "{x=0; ^x=1}", "already has the initial value 0" },
        { "{x=^y}", "addresses as values" },
        { "{x[4]=0; x[^1]=2}", "not element N" },
        { "{x[2]=0} P0@cta 0; exists x[^2]=0", "no such element" },
        { "{x=^1.5} P0@cta 0; st x,1;", "no instruction uses this as a float" },
        { "{m @ mbarrier 1} P0@cta 0; exists ^m=0", "opaque" },
        { "{m @ mbarrier 1} P0@cta 0; ^mbarrier.arrive r0,m; exists P0:r0=0", "token" },
        { "{x @ ^shraed}", "did you mean 'shared'?" },
        { "{x @ shared; x @ ^local}", "already has a placement" },
        { "{P1:^r0=1} P0@cta 0;", "no thread P1" },
        { "{} P0@cta 0|^P2@cta 1;", "expected P1" },
        { "{} ^P0@gpu 0;", "needs a block" },
        { "{} P0@cta 0,cluster 0|^P1@cta 0,cluster 1;", "different clusters" },
        { "{} P0@cta 0|P1@cta 1; st x,1^;", "too few cells" },
        { "{} P0@cta 0;\nst x,1^\nexists x=1", "expected ';'" },
        { "{x @ shared} P0@host; ^st x,1;", "cannot reach x in shared memory" },
        { "{x @ global} P0@host; ^st x,1;", "use mapped or managed" },
        { "{} P0@host; ^bar.sync 0;", "only a GPU" },
        { "{x @ shared cta 1} P0@cta 0|P1@cta 1; ^st x,1|;", "outside its cluster" },
        { "{x @ ^shared cta 2} P0@cta 0;", "no thread is in cta 2" },
        { "{x @ ^shared cta 0} P0@cta 0|P1@cta 0,gpu 1;", "several GPUs" },
        { "{^x @ generic aliases y; y @ generic aliases x} P0@cta 0;", "cycle" },
        { "{y @ after x; ^z @ after x} P0@cta 0;", "overlap" },
        { "{^y @ after x} P0@cta 0; st.b8 x,1;", "not be aligned" },
        { "{x=0; ^y=1; y @ generic aliases x} P0@cta 0;", "takes its initial value" },
        { "{m=2} P0@cta 0; ^lock.gpu m;", "must start at 0" },
        { "{s @ shared; m @ shared} P0@cta 0; ^cp.async.bulk s,g,m; st m,1;", "exactly one" },

        { "{x @ shared} P0@cta 0|P1@cta 1; exists ^x=1", "several copies, one for each block" },
        { "{x @ local} P0@cta 0|P1@cta 0; locations [^x]", "one for each thread" },
        { "{data=0} P0@cta 0; exists ^dta=1", "did you mean 'data'?" },
        { "{} P0@cta 0; ld r0,x; exists ^r0=1", "as in P0:r0" },
        { "{} P0@cta 0; ld r0,x; exists P0:^r1=1", "P0 has no register 'r1'" },
        { "{} P0@cta 0; ld r0,x; exists ^P1:r0=1", "no thread P1" },
        { "{} P0@cta 0; st x,1; ^exist x=1", "did you mean 'exists'?" },
        { "{} P0@cta 0; st x,1;^\n", "expected a question" },
        { "{x=0} P0@cta 0; exists (x=1^", "the file ends here" },
        { "{x=0} P0@cta 0; exists x=1 ^forall x=0", "only one question" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++)
        expect_error(sw_arena_format(&arena, "PTX t\n%s", rows[i][0]), rows[i][1]);
    expect_error("^ \n", "empty");
    expect_error("PTX^\n{}", "name");
    expect_error("^AArch64 MP\n{}", "written for AArch64");
    expect_error("PTX MP\n{}\nP0 | P1;\n^ScopeTree (grid (cta (warp P0) (warp P1)))", "herd's dialect");
    expect_error("// MP\n^.global x;\nd0.b0.t0 { st.weak [x], 1; }", "mixedproxy");
    expect_error("^{\"schema\": 1}", "starts with 'PTX'");
}

/* Each '%' of `middle` is the number of the repeat. `most` repeats are accepted, and one more is refused. */
static void expect_limit(const char *start, const char *middle, const char *end, int most)
{
    for (int count = most; count <= most + 1; count++) {
        sw_text text = { 0 };
        const sw_test *test;
        sw_text_put(&text, start);
        for (int i = 1; i <= count; i++)
            for (const char *at = middle; *at; at++)
                *at == '%' ? sw_text_format(&text, "%d", i) : sw_text_append(&text, at, 1);
        sw_text_put(&text, end);
        sw_status status = sw_test_parse(&arena, "large", text.data, text.size, &test, &diag);
        if (!EXPECT_INT(status, count == most ? SW_OK : SW_ERR_LIMIT))
            fprintf(stderr, "  in %s%s: %s\n", start, middle, diag.message);
        EXPECT(test ? sw_round_trips(test) : strstr(diag.message, "limit") != NULL);
        sw_text_close(&text);
    }
}

static void test_limits(void)
{
    static const char small[] = "PTX t\nP0@cta 0; exists true";
    expect_limit("PTX t\nP0@cta 0", "|P%@cta %", "; exists true", SW_MAX_THREADS - 1);
    expect_limit("PTX t\n{", "x%=0;", "} P0@cta 0; exists true", SW_MAX_LOCATIONS);
    expect_limit("PTX t\nP0@cta 0;", "mov r%,1;", "exists true", SW_MAX_REGISTERS);
    expect_limit("PTX t\nP0@cta 0;", "L%:;", "exists true", SW_MAX_INSTRUCTIONS);
    expect_limit("PTX t\nP0@cta 0; st ", "x", ",1; exists true", SW_MAX_NAME);
    expect_limit("PTX t\nP0@cta 0; exists ", "~", "true", SW_MAX_QUESTION - 1);
    expect_limit("PTX t\nP0@cta 0; exists ", "%=0 \\/ ", "true", SW_MAX_QUESTION / 2 - 1);
    expect_limit("PTX ", "n", "\nP0@cta 0; exists true", SW_MAX_TEST_NAME);
    expect_limit("PTX t\n\"", "d", "\"\nP0@cta 0; exists true", SW_MAX_DESCRIPTION - 1);
    expect_limit(small, " ", "", SW_MAX_SOURCE - (int)strlen(small));

    char *deep = sw_arena_alloc(&arena, 100000, 1);
    const sw_test *test;
    size_t used = (size_t)snprintf(deep, 100, "PTX t\nP0@cta 0; exists ");
    memset(deep + used, '(', 99999 - used);
    EXPECT_INT(sw_test_parse(&arena, "deep", deep, strlen(deep), &test, &diag), SW_ERR_LIMIT);
}

int main(void)
{
    test_bad_instructions();
    test_bad_protocols();
    test_bad_tests();
    test_limits();
    sw_arena_close(&arena);
    return sw_expect_status();
}
