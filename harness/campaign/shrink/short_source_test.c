/* Short reproducers for the GPU, of tests from every family: most tests have one, it is short, and nvcc
 * compiles it. An argument N compiles every N-th, in place of a few. */
#include "base/expect.h"
#include "base/process.h"
#include "base/scratch.h"
#include "campaign/shrink/short_source.h"
#include "codegen/lowering.h"
#include "reports/results/files.h"
#include "suite/suite.h"
#include "toolchain/toolkit.h"

#include <stdlib.h>

typedef struct {
    size_t tests, written, short_ones;
} source_tally;

static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; (text = strchr(text, '\n')) != NULL; text++)
        lines++;
    return lines;
}

/* Each program gets a namespace, so that one run of nvcc serves them all. */
static source_tally write_suite(const char *name, size_t every, sw_text *all)
{
    static const sw_value state[SW_MAX_COLUMNS];
    source_tally tally = { 0 };
    sw_suite suite = { 0 };
    sw_diag diag = { 0 };
    sw_text source = { 0 };
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = name }, stderr, &diag), SW_OK);
    for (const sw_suite_entry *entry = suite.entries; entry < suite.entries + suite.count; entry++) {
        sw_layout layout;
        sw_text_clear(&source);
        if (sw_layout_make(entry->test, SW_CUDA, "sm_90", &layout, &diag) != SW_OK ||
            sw_lowering_apply(entry->test, SW_THROUGH_PTX, "sm_90", &layout, &diag) != SW_OK)
            continue;
        tally.tests++;
        if (sw_short_source(entry->test, &layout, state, &source, &diag) != SW_OK) {
            if (every)
                printf("%s: %s\n", entry->test->name, diag.message);
            continue;
        }
        tally.short_ones += count_lines(source.data) < 150;
        if (++tally.written % (every ? every : suite.count / 4) == 0)
            sw_text_format(all, "namespace %s%zu { /* %s */\n%s}\n", name, tally.written, entry->test->name,
                           source.data);
    }
    printf("%s: %zu of %zu have a reproducer, %zu of under 150 lines\n", name, tally.written, tally.tests,
           tally.short_ones);
    sw_text_close(&source);
    sw_suite_close(&suite);
    return tally;
}

static void compile(sw_text *all)
{
    sw_diag diag = { 0 };
    sw_toolkit nvcc;
    sw_scratch folder = { 0 };
    sw_text log = { 0 };
    if (sw_toolkit_open_program(&nvcc, SW_CUDA, NULL, &diag) != SW_OK || nvcc.release < 1208) {
        puts("not compiled: that needs nvcc 12.8 or later");
        return;
    }
    const char *const argv[] = { nvcc.program, "-w", "-arch=sm_90", "-c", "all.cu", NULL };
    if (sw_scratch_open(&folder, &diag) != SW_OK ||
        sw_text_save(all, folder.path.data, "all.cu", &diag) != SW_OK ||
        sw_process_run(argv, folder.path.data, 550, &log, &diag) != SW_OK)
        EXPECT_STRING(log.size ? log.data : diag.message, "");
    sw_text_close(&log);
    sw_scratch_close(&folder);
}

int main(int argc, char **argv)
{
    static const char *const suites[] = { "core", "conformance", "driver" };
    sw_text all = { 0 };
    sw_text_put(&all, "#include <cuda.h>\n#include <pthread.h>\n#include <stdbool.h>\n#include "
                      "<stdio.h>\n#include <stdlib.h>\n");
    for (size_t i = 0; i < SW_COUNT(suites); i++) {
        source_tally tally = write_suite(suites[i], argc > 1 ? strtoul(argv[1], NULL, 10) : 0, &all);
        EXPECT(tally.short_ones > tally.tests * 3 / 4);
    }
    compile(&all);
    sw_text_close(&all);
    return sw_expect_status();
}
