#include "base/encoding.h"
#include "base/expect.h"
#include "ir/test_hash.h"
#include "syntax/test_equal.h"

static sw_arena arena;
static sw_diag diag;

static const sw_test *parse_bytes(const char *text, size_t size)
{
    const sw_test *test;
    if (!EXPECT_INT(sw_test_parse(&arena, "row", text, size, &test, &diag), SW_OK))
        sw_diag_print(&diag, stderr);
    EXPECT(!test || sw_round_trips(test));
    return test;
}

static const sw_test *parse(const char *text)
{
    return parse_bytes(text, strlen(text));
}

static const char *printed(const sw_test *test)
{
    sw_text text = { 0 };
    if (test)
        sw_test_print(test, &text);
    const char *copy = sw_arena_format(&arena, "%s", sw_text_string(&text));
    sw_text_close(&text);
    return copy;
}

static const char *one_thread(const char *code)
{
    return sw_arena_format(&arena, "PTX t\n{}\nP0@cta 0;\n%s;\nexists true", code);
}

static void test_spellings(void)
{
    static const char *const rows[][2] = {
        { "ld.acquire.gpu.global.u32 %r1, [x]", "ld.acquire.gpu r1, x" },
        { "ld.global.device.L1::no_allocate.acquire.b32 %r1, [x+0];", "ld.acquire.gpu r1, x" },
        { "LD.Relaxed.BLOCK r0, x", "ld.relaxed.cta r0, x" },
        { "ld r0, x", "ld.weak r0, x" },
        { "ld.global.cg.f64 %fd1, [x]", "ld.weak.b64 %fd1, x" },
        { "st.volatile.u8 [x], -1", "st.volatile.b8 x, 255" },
        { "st.release.system x, 0xffffffffU", "st.release.sys x, -1" },
        { "st.relaxed.workgroup.b128 x, 0x100000001", "st.relaxed.cta.b128 x, 4294967297" },
        { "atom.global.add.u32 %r1, [x], 1", "atom.relaxed.gpu.add r1, x, 1" },
        { "atom.cas.acq_rel.agent.b64 r1, x, 0, r2", "atom.acq_rel.gpu.cas.b64 r1, x, 0, r2" },
        { "atom.sys.max.u32 r1, x, 1", "atom.relaxed.sys.max.u32 r1, x, 1" },
        { "red.release.min.s32 x, 1", "red.release.gpu.min x, 1" },
        { "suatom.relaxed.cta.exch r0, x, 1", "suatom.relaxed.cta.exch r0, x, 1" },
        { "fence.sys", "fence.acq_rel.sys" },
        { "fence.cluster.release", "fence.release.cluster" },
        { "membar.gl", "membar.gl" },
        { "membar.proxy.alias", "fence.proxy.alias" },
        { "fence.proxy.async.shared::cta", "fence.proxy.async.shared::cta" },
        { "sem.acquire.acquire.block s", "sem.acquire.cta s" },
        { "sem.release.relaxed.gpu s", "sem.release.relaxed.gpu s" },
        { "unlock.sys m", "unlock.sys m" },
        { "barrier.sync.aligned 1, 64", "bar.cta.sync 1, 64" },
        { "barrier.sync 1", "barrier.cta.sync 1" },
        { "barrier.cluster.arrive.aligned", "barrier.cluster.arrive.aligned.release" },
        { "barrier.cluster.wait", "barrier.cluster.wait.acquire" },
        { "bar.arrive r0", "bar.cta.arrive r0" },
        { "bar.cta.sync 1, r2", "bar.cta.sync r2" },
        { "bar.cta.sync 1, 3; bar.cta.sync 2, 3", "bar.cta.sync 1" },
        { "bar.warp.sync 0xffffffff", "bar.warp.sync 0xffffffff" },
        { "cp.async.bulk.wait_group.read 1", "cp.async.bulk.wait_group.read 1" },
        { "ld r0, 1", "mov r0, 1" },
        { "add r0, 007, 019", "add r0, 7, 19" },
        { "ld r0, r1", "mov r0, r1" },
        { "mul.lo.s32 sum, 2, r1", "mul %sum, 2, r1" },
        { "ld.b64 r0, x; add r1, r0, 0x100000000", "add.b64 r1, r0, 4294967296" },
        { "ld.b64 r0, x; add.s32 r1, r0, 1", "add.b32 r1, r0, 1" },
        { "$L__BB0_1: bra.uni $L__BB0_1", "goto $L__BB0_1" },
        { "L:; blt.u32 1, r0, L", "blt.u32 1, r0, L" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        const sw_test *test = parse(one_thread(rows[i][0]));
        sw_text line = { 0 };
        if (test)
            sw_instruction_print(test, 0, &test->threads[0].code[test->threads[0].code_count - 1], &line);
        EXPECT_STRING(sw_text_string(&line), rows[i][1]);
        sw_text_close(&line);
    }
}

/* P0 and P1 are the two blocks of a cluster. */
static const char *in_cluster(const char *code)
{
    return sw_arena_format(
        &arena,
        "PTX t\n{ g[8]=0; h[4]=1; s[8]=0; s @ shared; far[4]=0; far @ shared cta 1; m[2] @ mbarrier 1;"
        "n @ mbarrier 2, cta 1; map @ tensormap g; own @ tensormap g; own @ shared; }\n"
        "P0@cta 0,cluster 0|P1@cta 1,cluster 0;\n%s |;\nexists true",
        code);
}

static void test_protocol_spellings(void)
{
    static const char *const rows[][2] = {
        { "ld.global.nc.v2.u32 {%r1, _}, [g+8]", "ld.weak.nc.v2 {r1, _}, [g+8]" },
        { "st.mmio.relaxed.sys.u64 [g+4+r1+4], 1", "st.relaxed.sys.mmio.b64 [g+r1+8], 1" },
        { "st.v4.f32 [g], {1.0, -2.5, 0f3f800000, r1}",
          "st.weak.v4 [g], {1065353216, -1071644672, 1065353216, r1}" },
        { "atom.add.noftz.f16x2 _, [g], 0x3c004000", "atom.relaxed.gpu.add.f16x2 _, [g], 0x3c004000" },
        { "red.global.add.v2.f32 [g], {0.5, r0}", "red.relaxed.gpu.add.v2.f32 [g], {0x3f000000, r0}" },
        { "red.add.noftz.bf16 [g+2], -1.0", "red.relaxed.gpu.add.bf16 [g+2], 0xbf80" },
        { "cvta.shared.u64 %rd1, [s+4] |; ld.u32 r0, [%rd1+4]", "ld.weak.generic r0, [s+8]" },
        { "mov.b64 {r0, r1}, r2", "mov.b64 {r0, r1}, r2" },
        { "mov.b32 r0, {r1, 7}", "mov.b32 r0, {r1, 7}" },
        { "shr.b32 r0, r1, 2", "shr.u32 r0, r1, 2" },
        { "setp.lt.u32 %p, r1, 2", "setp.lt.u32 %p, r1, 2" },
        { "L: @!%p bra L", "beq %p, 0, L" },
        { "mbarrier.init.shared::cta.b64 [m+8], 3", "mbarrier.init [m+8], 3" },
        { "mbarrier.arrive.shared.b64 %t, [m]", "mbarrier.arrive.release.cta %t, [m]" },
        { "mbarrier.arrive.noComplete _, [m], 2", "mbarrier.arrive.release.cta.noComplete _, [m], 2" },
        { "mbarrier.arrive_drop.expect_tx.relaxed.cluster _, [n], 16",
          "mbarrier.arrive_drop.relaxed.cluster.expect_tx _, [n], 16" },
        { "mbarrier.try_wait.parity r0, [m+r1], r2, 100",
          "mbarrier.try_wait.acquire.cta.parity r0, [m+r1], r2, 100" },
        { "cp.async.cg.shared.global.L2::128B [s+16], [g], 16", "cp.async.cg [s+16], [g], 16" },
        { "cp.async.mbarrier.arrive.noinc.shared.b64 [m]", "cp.async.mbarrier.arrive.noinc [m]" },
        { "cp.async.bulk.multicast::cluster [s], [g], 32, [m], 3",
          "cp.async.bulk.multicast::cluster [s], [g], 32, [m], 0x3" },
        { "cp.reduce.async.bulk.global.shared::cta.bulk_group.max.u32 [g], [s], 16",
          "cp.reduce.async.bulk.max.u32 [g], [s], 16" },
        { "st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 [far], {1, 2}, [n]",
          "st.async.weak.v2 [far], {1, 2}, [n]" },
        { "red.async.relaxed.cluster.add.u32 [far+4], 1, [n]",
          "red.async.relaxed.cluster.add [far+4], 1, [n]" },
        { "fence.mbarrier_init.release.cluster", "fence.release.cluster.mbarrier_init" },
        { "fence.proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster",
          "fence.proxy.async::generic.acquire.cluster.sync_restrict::shared::cluster" },
        { "tensormap.replace.tile.global_address.global.b1024.b64 [map], h",
          "tensormap.replace.tile.global_address [map], [h]" },
        { "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [map], "
          "[own], 128",
          "tensormap.cp_fenceproxy.release.gpu [map], [own], 128" },
        { "fence.proxy.tensormap::generic.acquire.gpu [map], 128",
          "fence.proxy.tensormap::generic.acquire.gpu [map], 128" },
        { "cp.async.bulk.tensor.1d.shared::cluster.global.tile [s], [map, {4}], [m]",
          "cp.async.bulk.tensor.1d [s], [map, {4}], [m]" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++)
        EXPECT_CONTAINS(printed(parse(in_cluster(rows[i][0]))), sw_arena_format(&arena, " %s ", rows[i][1]));
}

static void test_meanings(void)
{
    static const char *const rows[][2] = {
        { "{} P0@cta 0,gpu 0|P1@cta 0,gpu 1; exists true", "P0@cta 0,gpu 0 | P1@cta 1,gpu 1" },
        { "{} P0@warp 3,cta 5|P1@warp 3,cta 4; exists true", "P0@cta 0,gpu 0 | P1@cta 1,gpu 0" },
        { "{} 0@block 5,cluster 2|1@cta 4,cluster 2|2@cta 5; exists true", "P2@cta 0,cluster 0,gpu 0" },
        { "{} P0@cta 0|P1@host; st x,1|ld r0,x; exists x=1", "{ x=0; x @ mapped; }" },
        { "{} P0@cta 0; st.shared::cta x,1; exists x=1", "{ x=0; x @ shared; }" },
        { "{x @ shared cta 7,gpu 1} P0@cta 7|P1@cta 7,gpu 1; |st x,1; exists x=1", "x @ shared cta 1;" },
        { "{y @ after x; y @ managed;} P0@cta 0; exists x=1", "{ y=0; x=0; y @ after x; x @ managed; }" },
        { "{s @ shared; m @ shared; g=1} P0@cta 0; cp.async.bulk.shared::cluster.global [s],[g],16,[m]; "
          "exists true",
          "cp.async.bulk s, g, 16, m" },
        { "{0:r1=5\nP0:%r2=0} P0@cta 0; exists 0:r2=P0:r1", "{ P0:r1=5; P0:r2=0; }" },
        { "P0@cta 0|P1@cta 1; st [x],1; | ld %r0,[x]; ;\nexists [x]=0xffffffff", "exists (x == -1)" },
        { "{x=0} P0@cta 0; not exists not (x<1 or x>=2 and !true)",
          "~exists (~(x < 1 \\/ (x >= 2 /\\ ~(0 == 0))))" },
        { "{x=0;y=0;z=0} P0@cta 0; filter z=0 /\\ y=0 locations [y;x] forall x=0",
          "locations [y]\nfilter (z == 0 /\\ y == 0)\nforall (x == 0)" },
        { "{x[2]=1.5} P0@cta 0; atom.add.f32 r0,[x+4],1.0; exists x[1]=2.5 /\\ P0:r0=1.5 /\\ x[0]=0",
          "(x[1] == 1075838976 /\\ P0:r0 == 1069547520 /\\ x == 0)" },
        { "{} P0@cta 0; mbarrier.init m,1; exists true", "{ m @ mbarrier; }" },
        { "{} P0@cta 0; setp.eq p,1,1; @p st x,1; exists true", "beq %p, 0, $skip3" },
        { "{x=0} P0@cta 0; locations [x]", "locations [x]\nforall (0 == 0)" },
        { "\"one\" by me\n{} P0@cta 0; exists true", "\"one\"\n{ }" },
        { "Cycle=Rfe PodRR\n\"one\"\n\"two\nthree\" {} P0@cta 0; exists true",
          "\"one\"\n\"two\"\n\"three\"\n{ }" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++)
        EXPECT_CONTAINS(printed(parse(sw_arena_format(&arena, "PTX t\n%s", rows[i][0]))), rows[i][1]);
}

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

#define BODY(end) \
    "{ x=0; }" end " P0@cta 0 | P1@cta 1 ;" end " st x, 1 | ld r0, x ;" end "exists (P1:r0 == 1)"

static void expect_clean(const sw_test *clean, const char *text, size_t size)
{
    const sw_test *test = parse_bytes(text, size);
    EXPECT(test && sw_test_equal(test, clean));
}

/* What is not UTF-8 and has no mark may lose letters of its description, and nothing else. */
static void expect_same_hash(const sw_test *clean, const char *text, size_t size)
{
    const sw_test *test = parse_bytes(text, size);
    EXPECT(test && sw_test_hash(test).low == sw_test_hash(clean).low && strcmp(test->name, clean->name) == 0);
}

static void expect_wide_forms(const sw_test *clean, const char *latin)
{
    for (unsigned form = 0; form < 8; form++) {
        size_t unit = form & 1 ? 4 : 2, low = form & 2 ? unit - 1 : 0, marked = form >> 2,
               size = (strlen(latin) + marked) * unit;
        char *wide = sw_arena_alloc(&arena, size, 1);
        for (size_t i = 0; latin[i]; i++)
            wide[(i + marked) * unit + low] = latin[i];
        if (marked) {
            wide[low] = '\xff';
            wide[low ? low - 1 : 1] = '\xfe';
        }
        (marked ? expect_clean : expect_same_hash)(clean, wide, size);
    }
}

static void test_saved_forms(void)
{
    static const char *const forms[] = {
        "PTX t\r\n\"caf\xc3\xa9\"\r\n" BODY("\r\n") "\r\n\xef\xbb\xbf",
        "\xef\xbb\xbfPTX t\r\"caf\xc3\xa9\"\r" BODY("\r"),
        "\n\n ptx\tt \n\n\t\"caf\xc3\xa9\"\t\n" BODY("\t\xc2\xa0\n\n") "\x1a",
        "(* PTX u *)\n# note\nPTX t (* name *)\n\"caf\xc3\xa9\" // why\n" BODY(
            " /* | ; */ // ; {\n") "(* end *)",
        "PTX t // name\n\"caf\xc3\xa9\"\n{x=0}p0@CTA 0,GPU 0|p1@CTA 1;ST x,1|Ld r0,x;EXISTS p1:r0=1;",
    };
    const sw_test *clean = parse("PTX t\n\"caf\xc3\xa9\"\n" BODY("\n") "\n"), *test;
    if (!clean)
        return;
    for (size_t i = 0; i < SW_COUNT(forms); i++)
        expect_clean(clean, forms[i], strlen(forms[i]));
    static const char latin[] = "PTX t\r\n\"caf\xe9\"\r\n" BODY("\xa0\r\n") "\r\n";
    expect_same_hash(clean, latin, strlen(latin));
    expect_wide_forms(clean, latin);
    static const char *const quoted[] = { "\u201ca {b} c\u201d", "\u201ea {b} c\u201c ",
                                          "\u00aba {b} c\u00bb", "\u201ca {b} c\"", "\223a {b} c\224" };
    for (size_t i = 0; i < SW_COUNT(quoted); i++) {
        test = parse(sw_arena_format(&arena, "PTX t\n%s\n" BODY("\n"), quoted[i]));
        EXPECT_STRING(test ? test->description : NULL, "a {b} c");
    }
    EXPECT_STRING(parse("PTX t { x=0; } P0@cta 0; exists x=0")->name, "t");
    EXPECT_STRING(parse("PTX t\n\"\x93q\xf4\x90\x80\x80\"\n" BODY("\n"))->description,
                  SW_REPLACEMENT "q" SW_REPLACEMENT);
    EXPECT_INT(sw_test_parse(&arena, "bad", "\177ELF\2\1\1\0\0", 9, &test, &diag), SW_ERR_INPUT);
    EXPECT_CONTAINS(diag.message, "starts with 'PTX'");
}

static void test_text_stays_text(void)
{
    static const char *const texts[] = {
        "a \"b\" 'c' `d` $(e) ${f} ../../g */ /* <script>alert(1)</script> \\", "\"); system(\"x\"); //",
        "%s%n {x=1;} | ; #", "\"quoted\""
    };
    for (size_t i = 0; i < SW_COUNT(texts); i++) {
        const sw_test *test =
            parse(sw_arena_format(&arena, "PTX %s\n\"%s\"\n" BODY("\n"), texts[i], texts[i]));
        EXPECT_STRING(test ? test->name : NULL, texts[i]);
        EXPECT_STRING(test ? test->description : NULL, texts[i]);
    }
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

static const char *hash_of(const char *text)
{
    char *hex = sw_arena_alloc(&arena, SW_HASH_HEX, 1);
    const sw_test *test = parse(text);
    if (test)
        sw_hash_hex(sw_test_hash(test), hex);
    return hex;
}

static void test_hash(void)
{
    static const char *const others[] = {
        "PTX a\n{y=1} P0@cta 0|P1@cta 1; st.release.gpu x,1|L: ld r0,y; |beq r0,0,L; exists x=1",
        "PTX a\n{} P0@cta 0|P1@cta 0; st.release.gpu x,1|L: ld r0,y; |beq r0,0,L; exists x=1",
        "PTX a\n{} P0@cta 0|P1@cta 1; st.release.sys x,1|L: ld r0,y; |beq r0,0,L; exists x=1",
        "PTX a\n{} P0@cta 0|P1@cta 1; st.release.gpu x,1|ld r0,y; |L: beq r0,0,L; exists x=1",
        "PTX a\n{y @ local} P0@cta 0|P1@cta 1; st.release.gpu x,1|L: ld r0,y; |beq r0,0,L; exists x=1",
        "PTX a\n{} P0@cta 0|P1@cta 1; st.release.gpu x,1|L: ld r0,y; |beq r0,0,L; forall x=1",
        "PTX a\n{} P0@cta 0|P1@cta 1; st.release.gpu x,1|L: ld r0,y; |beq r0,0,L; filter y=0 exists x=1",
    };
    /* Results files hold hashes, so this one must never change. */
    const char *hash =
        hash_of("PTX a\n{} P0@cta 0|P1@cta 1; st.release.gpu x,1|L: ld r0,y; |beq r0,0,L; exists x=1");
    EXPECT_STRING(hash, "cf08a1107970e9f91c22be8ea9f567ad");
    EXPECT_STRING(
        hash_of("PTX b\n\"d\"\n{y=0; z=3; x @ global; 1:r0=0} P0@cta 4|P1@cta 2; |M:; |ld.weak %r0,[y];"
                "st.device.release.u32 x,1|beq r0,0,M; exists (x == 1)"),
        hash);
    for (size_t i = 0; i < SW_COUNT(others); i++)
        EXPECT(strcmp(hash_of(others[i]), hash) != 0);

    /* A mask, count, size or state space enters the hash only where it changes the answer. */
    static const struct {
        const char *format, *operand;
        bool matters;
    } rows[] = {
        { "{} P0@cta 0|P1@cta 0; bar.sync 1~|bar.sync 1~;", ", 128", false },
        { "{} P0@cta 0|P1@cta 0; bar.sync 1~|bar.sync 1~;", ", 32", true },
        { "{} P0@cta 0|P1@cta 0; entry|entry; bar.sync 1~|bar.sync 1~;", ", 128", true },
        { "{} P0@cta 0|P1@cta 0; bar~.sync 1|bar.sync 1;", "rier", false },
        { "{} P0@cta 0,warp 0|P1@cta 0,warp 0; bar.warp.sync~|bar.warp.sync~;", " 0xffffffff", false },
        { "{} P0@cta 0,warp 0|P1@cta 0,warp 0; bar.warp.sync~|bar.warp.sync~;", " 1", true },
        { "{s @ shared; m @ shared} P0@cta 0; cp.async.bulk s, g~, m;", ", 64", false },
        { "{s @ shared; m @ mbarrier 1} P0@cta 0; cp.async.bulk s, g~, m;", ", 64", true },
        { "{s @ shared} P0@cta 0; st s,1; fence.proxy.async~; cp.async.bulk g,s; ld r0,g;", ".shared::cta",
          false },
        { "{s @ shared} P0@cta 0; st s,1; fence.proxy.async~; cp.async.bulk g,s;", ".global", true },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_text texts[2] = { { 0 }, { 0 } };
        for (size_t with = 0; with < 2; with++) {
            sw_text_put(&texts[with], "PTX t\n");
            for (const char *at = rows[i].format; *at; at++)
                *at == '~' ? sw_text_put(&texts[with], with ? rows[i].operand : "")
                           : sw_text_append(&texts[with], at, 1);
            sw_text_put(&texts[with], "exists true");
        }
        if (!EXPECT_INT(strcmp(hash_of(texts[0].data), hash_of(texts[1].data)) != 0, rows[i].matters))
            fprintf(stderr, "  in %s\n", texts[1].data);
        sw_text_close(&texts[0]);
        sw_text_close(&texts[1]);
    }
}

int main(void)
{
    test_spellings();
    test_protocol_spellings();
    test_meanings();
    test_bad_instructions();
    test_bad_protocols();
    test_bad_tests();
    test_saved_forms();
    test_text_stays_text();
    test_limits();
    test_hash();
    sw_arena_close(&arena);
    return sw_expect_status();
}
