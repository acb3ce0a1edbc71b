/* With NVRTC and no GPU: compiled-in settings fold away, and leave the test's own accesses. */
#include "base/expect.h"
#include "codegen/emit.h"
#include "device/specialise.h"
#include "syntax/parse.h"
#include "toolchain/compiler.h"

static const sw_device_info card = {
    .backend = SW_CUDA, .arch = "sm_90", .sms = 132, .lanes = 32, .threads_per_sm = 2048, .processors = 16
};

/* Roughly, since declarations end in ';' too. */
static size_t instructions_of(const char *ptx, const char *kernel)
{
    const char *at = strstr(ptx, kernel), *end = at ? strstr(at, "\n}\n") : NULL;
    size_t count = 0;
    for (; at < end; at++)
        count += *at == ';';
    return count;
}

static void compile(const sw_compiler *compiler, sw_text *source, sw_text *ptx)
{
    sw_diag diag = { 0 };
    sw_text_clear(ptx);
    sw_compile(compiler, sw_text_string(source), ptx, &diag);
    EXPECT_STRING(diag.message, "");
    sw_text_clear(source);
}

int main(void)
{
    static sw_compiled_test program;
    sw_compiler compiler;
    sw_diag diag = { 0 };
    sw_arena arena = { 0 };
    sw_text source = { 0 }, ptx = { 0 };
    const sw_test *test;
    if (sw_compiler_open(&compiler, SW_CUDA, card.arch, true, &diag) == SW_ERR_UNSUPPORTED) {
        printf("skipped: %s\n", diag.message);
        return SW_TEST_SKIP;
    }
    if (!EXPECT(sw_test_load(&arena, "litmus/mp/mp-across-global-gpu-relacq.litmus", &test, &diag) == SW_OK &&
                sw_layout_make(test, SW_CUDA, card.arch, &program.layout, &diag) == SW_OK))
        return sw_expect_status();
    sw_emit(test, &program.layout, SW_SIDE_OF_KERNEL, &source);
    compile(&compiler, &source, &ptx);
    size_t general = instructions_of(sw_text_string(&ptx), "sw_run(");
    for (uint32_t chain = 0; chain < 2; chain++) {
        sw_stress stress = { .blocks = 528, .warps = 16, .rounds = 8, .chain = chain, .block_shift = 3 };
        stress.roles[1].warm_near = 1;
        sw_emit_specialised(test, &stress, &card, &program, &source);
        compile(&compiler, &source, &ptx);
        const char *text = sw_text_string(&ptx);
        EXPECT(program.is_specialised && program.stress.chain == chain);
        EXPECT(!strstr(text, ".local") && instructions_of(text, "sw_count("));
        EXPECT(instructions_of(text, "sw_run(") && instructions_of(text, "sw_run(") < general / 2);
        EXPECT(strstr(text, "st.release.gpu.global") && strstr(text, "ld.acquire.gpu.global"));
    }
    sw_text_close(&source);
    sw_text_close(&ptx);
    sw_arena_close(&arena);
    return sw_expect_status();
}
