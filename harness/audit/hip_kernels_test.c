/* Whole kernels through real hipRTC, for each AMD target: the counter, and one test for each form of the
 * skeleton. amd_test.sh compiles the bodies of all the rest. With the argument "all", every core test is
 * compiled whole. */
#include "base/expect.h"
#include "codegen/emit.h"
#include "suite/suite.h"
#include "toolchain/compiler.h"

#include <elf.h>

static void expect_compiles(const sw_compiler *compiler, const char *name, const char *source)
{
    sw_text image = { 0 };
    sw_diag diag = { 0 };
    if (EXPECT_INT(sw_compile(compiler, source, &image, &diag), SW_OK))
        EXPECT(image.size > sizeof(Elf64_Ehdr) && ((const Elf64_Ehdr *)image.data)->e_machine == EM_AMDGPU);
    else
        fprintf(stderr, "  %s for %s: %s\n", name, compiler->arch, diag.message);
    sw_text_close(&image);
}

/* Returns how many it compiled. A skeleton's form is set by the lines before the first #include. */
static int compile_suite(const sw_compiler *compiler, const sw_suite *suite, bool all, sw_text *forms)
{
    int compiled = 0;
    for (size_t i = 0; i < suite->count; i++) {
        const sw_test *test = suite->entries[i].test;
        sw_layout layout;
        sw_diag diag = { 0 };
        if (sw_layout_make(test, SW_HIP, compiler->arch, &layout, &diag) != SW_OK)
            continue;
        sw_text source = { 0 };
        sw_emit(test, &layout, SW_SIDE_OF_KERNEL, &source);
        size_t form = (size_t)(strstr(source.data, "#include") - source.data);
        if (all || !memmem(sw_text_string(forms), forms->size, source.data, form)) {
            sw_text_append(forms, source.data, form);
            expect_compiles(compiler, test->name, source.data);
            compiled++;
        }
        sw_text_close(&source);
    }
    return compiled;
}

int main(int argc, char **argv)
{
    static const char *const arches[] = { "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201" };
    static const char *const others[] = { "litmus/barrier",
                                          "litmus/lock/lock-across-global-gpu-relacq.litmus" };
    bool all = argc > 1 && strcmp(argv[1], "all") == 0;
    sw_compiler compiler;
    sw_diag diag = { 0 };
    if (sw_compiler_open(&compiler, SW_HIP, arches[0], false, &diag) == SW_ERR_UNSUPPORTED) {
        printf("skipped: %s; scripts/toolchains installs it\n", diag.message);
        return SW_TEST_SKIP;
    }
    sw_suite core = { 0 }, more = { 0 };
    EXPECT_INT(sw_suite_open(&core, &(sw_selection){ .suite = "core" }, stderr, &diag), SW_OK);
    EXPECT_INT(sw_suite_open(&more, &(sw_selection){ .paths = others, .path_count = SW_COUNT(others) },
                             stderr, &diag),
               SW_OK);
    for (size_t i = 0; i < SW_COUNT(arches); i++) {
        sw_text forms = { 0 };
        EXPECT_INT(sw_compiler_open(&compiler, SW_HIP, arches[i], false, &diag), SW_OK);
        expect_compiles(&compiler, "the counter", "#include \"codegen/kernel/count.h\"\n");
        int compiled = compile_suite(&compiler, &core, all, &forms);
        EXPECT(compiled >= 5);
        EXPECT(compile_suite(&compiler, &more, false, &forms) >= 2);
        printf("%s: %d core kernels\n", arches[i], compiled);
        sw_text_close(&forms);
    }
    sw_suite_close(&core);
    sw_suite_close(&more);
    return sw_expect_status();
}
