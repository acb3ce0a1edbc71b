/* The readers and the checker on written-out code, so with no toolchain. */
#include "audit/check.h"
#include "audit/read.h"
#include "base/expect.h"
#include "base/random.h"

static sw_source_op ops[] = {
    { .text = "data", .kinds = SW_KIND_STORE, .offset = 32, .bytes = 4, .jump = -1 },
    { .text = "flag",
      .kinds = SW_KIND_STORE,
      .offset = 64,
      .bytes = 8,
      .order = SW_ORDER_RELEASE,
      .extent = SW_TO_DEVICE,
      .jump = -1 },
};
static const sw_probe probe = { .name = "release", .ops = ops, .count = SW_COUNT(ops), .is_of_test = true };

#define PTX(body) \
    ".visible .entry k(.param .u64 p)\n{\n.reg .b64 %rd<9>;\nadd.s64 %rd2, %rd1, 64;\n" body "ret;\n}\n"
#define PTX_DATA "st.global.u32 [%rd1+32], 1;\n"
#define PTX_FLAG(qualifiers) "st." qualifiers ".u64 [%rd2], 1;\n"
#define SASS(text) " /*0010*/ " text " ; /* 0x0 */\n /* 0x000fc00000000000 */\n"
#define SASS_DATA ".text.k:\n" SASS("STG.E desc[UR4][R2.64+0x20], R7")
#define SASS_FLAG "STG.E.64.STRONG.GPU desc[UR4][R2.64+0x40], R6"
#define AMD_DATA "k:\n\tglobal_store_dword v0, v1, s[0:1] offset:32\n"
#define AMD_FLAG "\tglobal_store_dwordx2 v0, v[2:3], s[0:1] offset:64 sc1\n\ts_endpgm\n"
#define AMD_RELEASE "\tbuffer_wbl2 sc1\n\ts_waitcnt vmcnt(0)\n"

static const struct {
    sw_isa isa;
    sw_audit_verdict verdict;
    const char *code, *finding;
} rows[] = {
    { SW_ISA_PTX, SW_AUDIT_AS_ASKED, PTX(PTX_DATA PTX_FLAG("release.gpu")), "" },
    { SW_ISA_PTX, SW_AUDIT_STRONGER, PTX(PTX_DATA "membar.gl;\n" PTX_FLAG("relaxed.gpu")), "orders more" },
    { SW_ISA_PTX, SW_AUDIT_TOO_WEAK, PTX(PTX_DATA "// fence.sc.gpu;\n" PTX_FLAG("relaxed.gpu")),
      "lacks a release" },
    { SW_ISA_PTX, SW_AUDIT_TOO_WEAK, PTX(PTX_DATA "fence.acquire.gpu;\n" PTX_FLAG("relaxed.gpu")),
      "lacks a release" },
    { SW_ISA_PTX, SW_AUDIT_TOO_WEAK, PTX(PTX_DATA "fence.sc.gpu;\n" PTX_FLAG("weak")), "has no scope" },
    { SW_ISA_PTX, SW_AUDIT_TOO_WEAK,
      PTX(PTX_DATA "st.release.gpu.u32 [%rd1+96], 1;\n" PTX_FLAG("relaxed.gpu")), "lacks a release" },
    { SW_ISA_PTX, SW_AUDIT_TOO_WEAK,
      PTX(PTX_DATA "@%p1 bra $L1;\nfence.sc.gpu;\n$L1:\n" PTX_FLAG("relaxed.gpu")), "lacks a release" },
    { SW_ISA_PTX, SW_AUDIT_TOO_WEAK, PTX(PTX_FLAG("release.gpu") PTX_DATA), "must come before" },
    { SW_ISA_PTX, SW_AUDIT_TOO_WEAK, PTX(PTX_DATA "st.release.gpu.u32 [%rd2], 1;\n"), "can tear" },
    { SW_ISA_PTX, SW_AUDIT_TOO_WEAK, PTX(PTX_DATA "ret;\n" PTX_FLAG("release.gpu")), "flag is missing" },
    { SW_ISA_PTX, SW_AUDIT_UNREADABLE, PTX(PTX_DATA "call.uni f;\n" PTX_FLAG("release.gpu")), "call.uni" },
    { SW_ISA_PTX, SW_AUDIT_UNREADABLE, PTX(PTX_DATA "@%p1 bra nowhere;\n" PTX_FLAG("release.gpu")),
      "outside" },
    { SW_ISA_PTX, SW_AUDIT_UNREADABLE, "", "no code" },
    { SW_ISA_SASS, SW_AUDIT_AS_ASKED, SASS_DATA SASS("MEMBAR.ALL.GPU") SASS(SASS_FLAG), "" },
    { SW_ISA_SASS, SW_AUDIT_AS_ASKED, SASS_DATA SASS("@P0 MEMBAR.ALL.GPU") SASS("@P0 " SASS_FLAG), "" },
    { SW_ISA_SASS, SW_AUDIT_TOO_WEAK, SASS_DATA SASS("@P0 MEMBAR.ALL.GPU") SASS(SASS_FLAG), "lacks MEMBAR" },
    { SW_ISA_SASS, SW_AUDIT_TOO_WEAK, SASS_DATA SASS("MEMBAR.ALL.CTA") SASS(SASS_FLAG), "lacks MEMBAR" },
    { SW_ISA_GFX942, SW_AUDIT_AS_ASKED, AMD_DATA AMD_RELEASE AMD_FLAG, "" },
    { SW_ISA_GFX942, SW_AUDIT_TOO_WEAK, AMD_DATA "\ts_waitcnt vmcnt(0)\n\tbuffer_wbl2 sc1\n" AMD_FLAG,
      "wait for the write-back" },
    { SW_ISA_GFX942, SW_AUDIT_TOO_WEAK,
      AMD_DATA "\ts_cbranch_scc1 .LBB0_1\n" AMD_RELEASE ".LBB0_1:\n" AMD_FLAG, "lacks" },
    { SW_ISA_GFX942, SW_AUDIT_UNREADABLE, AMD_DATA "\t.long 0x1234\n" AMD_RELEASE AMD_FLAG, ".long" },
};

static sw_audit_report judge(sw_isa isa, const char *code)
{
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    sw_audit_report report = { 0 };
    const sw_routine *routines = NULL;
    EXPECT_INT(sw_code_read(&arena, isa, code, &routines, &diag), SW_OK);
    EXPECT_INT(sw_audit_check(&probe, sw_routine_find(routines, "k"), isa, false, &report, &diag), SW_OK);
    sw_text_close(&report.code);
    sw_arena_close(&arena);
    return report;
}

/* Damaged text must not crash a reader, and a failure always says why. */
static void damage(sw_isa isa, const char *code, uint64_t seed)
{
    static const char bytes[] = "\n\t ;:,.[]+@%/*<>(){}`0xL\xff";
    char text[1024];
    size_t length = (size_t)snprintf(text, sizeof text, "%s", code);
    for (uint64_t i = 0; length && i < 4; i++) {
        uint64_t bits = sw_random_mix(4 * seed + i);
        text[bits % length] = bytes[(bits >> 32) % sizeof bytes];
    }
    sw_audit_report report = judge(isa, text);
    EXPECT((report.verdict == SW_AUDIT_AS_ASKED) == (report.finding_count == 0));
}

/* An access, a load that acquires or a store that releases, and an access of the same kind at `offset`. */
typedef struct {
    unsigned first, second;
    long offset;
    bool loops;
    const char *code, *finding; /* "" if it is as asked */
} bait_row;

/* If it `spins`, a loop goes back from the flag to the first access. */
static void expect_bait(bait_row row, bool spins)
{
    sw_source_op bait[] = {
        { .text = "first", .kinds = row.first, .offset = 32, .bytes = 4, .span = 4, .jump = -1 },
        { .text = "flag",
          .kinds = row.second,
          .offset = 64,
          .bytes = 4,
          .span = 4,
          .order = row.second == SW_KIND_LOAD ? SW_ORDER_ACQUIRE : SW_ORDER_RELEASE,
          .extent = SW_TO_DEVICE,
          .jump = spins ? 0 : -1 },
        { .text = "second", .kinds = row.second, .offset = row.offset, .bytes = 4, .span = 4, .jump = -1 },
        { .text = "branch", .jump = row.loops ? 0 : -1 },
    };
    const sw_probe baited = { .name = "bait", .ops = bait, .count = SW_COUNT(bait), .is_of_test = true };
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    sw_audit_report report = { 0 };
    const sw_routine *routines = NULL;
    EXPECT_INT(sw_code_read(&arena, SW_ISA_PTX, row.code, &routines, &diag), SW_OK);
    EXPECT_INT(sw_audit_check(&baited, sw_routine_find(routines, "k"), SW_ISA_PTX, true, &report, &diag),
               SW_OK);
    if (!EXPECT_INT(report.verdict, *row.finding ? SW_AUDIT_TOO_WEAK : SW_AUDIT_AS_ASKED) ||
        !EXPECT(strstr(report.findings[0].text, row.finding)))
        fprintf(stderr, "  %s\n", report.findings[0].text);
    sw_text_close(&report.code);
    sw_arena_close(&arena);
}

#define BAIT(body) PTX(".reg .b32 %r<3>;\n.reg .pred %p1;\n" body)
#define LOAD_AT(offset) "ld.global.u32 %r1, [%rd1+" #offset "];\n"
#define ACQUIRE "ld.acquire.gpu.global.u32 %r2, [%rd2];\n"
#define STORE_AT(offset) "st.global.u32 [%rd1+" #offset "], 1;\n"
#define RELEASE "st.release.gpu.global.u32 [%rd2], 1;\n"
#define LOOP(body) "$L1:\n" body "@%p1 bra $L1;\n"

static void test_optimisations(void)
{
    enum { LD = SW_KIND_LOAD, ST = SW_KIND_STORE };
    static const bait_row baits[] = {
        { LD, LD, 32, false, BAIT(LOAD_AT(32) ACQUIRE LOAD_AT(32)), "" },
        { LD, LD, 32, false, BAIT(LOAD_AT(32) ACQUIRE), "second is missing: it was merged with first" },
        { ST, LD, 32, false, BAIT(STORE_AT(32) ACQUIRE), "second is missing: it was forwarded from first" },
        { ST, ST, 32, false, BAIT(RELEASE STORE_AT(32)), "first is missing: it was dropped for second" },
        { LD, LD, 36, false, BAIT("ld.global.u64 %rd3, [%rd1+32];\n" ACQUIRE), "joined to its neighbour" },
        { ST, ST, 36, false, BAIT(RELEASE "st.global.u64 [%rd1+32], 1;\n"), "joined to its neighbour" },
        { LD, LD, 96, false, BAIT(LOAD_AT(32) LOAD_AT(96) ACQUIRE), "flag must come before second" },
        { LD, LD, 96, true, BAIT(LOOP(LOAD_AT(32) ACQUIRE LOAD_AT(96))), "" },
        { LD, LD, 96, true, BAIT(LOAD_AT(32) LOOP(ACQUIRE LOAD_AT(96))),
          "first was hoisted out of its loop" },
        { ST, ST, 96, true, BAIT(LOOP(STORE_AT(32) RELEASE) STORE_AT(96)),
          "second was sunk out of its loop" },
    };
    for (size_t i = 0; i < SW_COUNT(baits); i++)
        expect_bait(baits[i], false);
    static const bait_row spins[] = {
        { LD, LD, 96, false, BAIT(LOOP(LOAD_AT(32) ACQUIRE) LOAD_AT(96)), "" },
        { LD, LD, 96, false, BAIT(LOOP(LOAD_AT(32) LOAD_AT(96) ACQUIRE)), "second must come after the loop" },
    };
    for (size_t i = 0; i < SW_COUNT(spins); i++)
        expect_bait(spins[i], true);
}

int main(void)
{
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_audit_report report = judge(rows[i].isa, rows[i].code);
        if (!EXPECT_INT(report.verdict, rows[i].verdict) ||
            !EXPECT_CONTAINS(report.findings[0].text, rows[i].finding))
            fprintf(stderr, "  in row %zu: %s\n", i, report.findings[0].text);
        for (uint64_t seed = 0; seed < 500; seed++)
            damage(rows[i].isa, rows[i].code, 500 * i + seed);
    }
    test_optimisations();
    return sw_expect_status();
}
