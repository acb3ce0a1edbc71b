/* With NVRTC and no GPU: kernels of every kind compile, and their bodies keep no test of the address space,
 * which would put a branch between a test's accesses. */
#include "base/expect.h"
#include "codegen/emit.h"
#include "syntax/parse.h"
#include "toolchain/compiler.h"

static const struct {
    const char *path, *arch;
    const char *first, *second; /* in the PTX, in this order, with no branch between them */
} rows[] = {
    { "litmus/mp/mp-across-global-gpu-relacq.litmus", "sm_75", "ld.acquire.gpu.global",
      "ld.relaxed.gpu.global" },
    { "litmus/sb/sb-across-global-cta-scfence.litmus", "sm_90", "fence.sc.cta", "ld.relaxed.cta.global" },
    { "litmus/mp/mp-within-shared-cta-relacq.litmus", "sm_80", "st.relaxed.cta.shared",
      "st.release.cta.shared" },
    { "litmus/field/leader-publishes-fixed.litmus", "sm_90", "barrier.sync", "" },
    { "litmus/field/warp-handoff-fixed.litmus", "sm_90", "st.weak.shared", "bar.warp.sync" },
    { "litmus/field/signal-host-fixed.litmus", "sm_90", "fence.acq_rel.sys", "st.relaxed.sys.global" },
    { "litmus/field/semaphore-local-system.litmus", "sm_90", "st.weak.global", "" },
    { "litmus/async/async-store-after-write-fence.litmus", "sm_90", "st.weak.shared",
      "cp.async.bulk.global.shared" },
    { "harness/codegen/testdata/arithmetic.litmus", "sm_90", "atom.relaxed.gpu.global.min.s32",
      "global.min.u32" },
};

static void check_row(size_t i, sw_arena *arena, sw_text *source, sw_text *ptx)
{
    sw_diag diag = { 0 };
    const sw_test *test;
    sw_layout layout;
    sw_compiler compiler;
    if (sw_test_load(arena, rows[i].path, &test, &diag) == SW_OK &&
        sw_layout_make(test, SW_CUDA, rows[i].arch, &layout, &diag) == SW_OK &&
        sw_compiler_open(&compiler, SW_CUDA, rows[i].arch, true, &diag) == SW_OK) {
        sw_emit(test, &layout, SW_SIDE_OF_KERNEL, source);
        sw_compile(&compiler, source->data, ptx, &diag);
    }
    EXPECT_STRING(diag.message, "");
    const char *first = strstr(sw_text_string(ptx), rows[i].first),
               *second = first ? strstr(first, rows[i].second) : NULL;
    const char *branch = first ? strstr(first, "bra") : NULL;
    if (!EXPECT(second && (!branch || branch > second) && !strstr(sw_text_string(ptx), "isspacep")))
        fprintf(stderr, "  in %s\n", rows[i].path);
}

int main(void)
{
    sw_compiler compiler;
    sw_diag diag = { 0 };
    if (sw_compiler_open(&compiler, SW_CUDA, "sm_90", false, &diag) == SW_ERR_UNSUPPORTED) {
        printf("skipped: %s\n", diag.message);
        return SW_TEST_SKIP;
    }
    sw_text image = { 0 };
    EXPECT_INT(sw_compile(&compiler, "#include \"codegen/kernel/count.h\"\n", &image, &diag), SW_OK);
    sw_text_close(&image);
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        sw_arena arena = { 0 };
        sw_text source = { 0 };
        check_row(i, &arena, &source, &image);
        sw_text_close(&source);
        sw_text_close(&image);
        sw_arena_close(&arena);
    }
    return sw_expect_status();
}
