#include "base/flatten.h"
#include "cli/toolkit_option.h"
#include "codegen/emit.h"
#include "codegen/lowering.h"
#include "syntax/parse.h"
#include "toolchain/compiler.h"

#include <stdlib.h>
#include <string.h>

static void put_side(const sw_test *test, const sw_layout *layout, sw_emit_side side, bool whole,
                     sw_text *out)
{
    sw_text source = { 0 };
    sw_emit(test, layout, side, &source);
    if (whole)
        sw_source_flatten(sw_text_string(&source), out);
    else
        sw_text_put(out, sw_text_string(&source));
    out->failed |= source.failed;
    sw_text_close(&source);
}

/* A test with threads on both sides has two sources, of which a compiler takes its own. */
static void put_sources(const sw_test *test, const sw_layout *layout, bool whole, sw_text *out)
{
    bool kernel = sw_emit_has(layout, SW_SIDE_OF_KERNEL), host = sw_emit_has(layout, SW_SIDE_OF_HOST);
    sw_text_put(out, kernel && host ? "#if defined(__CUDACC__) || defined(__HIP__)\n" : "");
    if (kernel)
        put_side(test, layout, SW_SIDE_OF_KERNEL, whole, out);
    sw_text_put(out, kernel && host ? "#else /* the host threads */\n" : "");
    if (host)
        put_side(test, layout, SW_SIDE_OF_HOST, whole, out);
    sw_text_put(out, kernel && host ? "#endif\n" : "");
}

static sw_status choose_arch(const sw_args *args, sw_backend backend, const char **arch, sw_diag *diag)
{
    static const struct {
        const char *usual, *prefix;
    } arches[] = {
        [SW_CPU] = { "host", "" }, [SW_CUDA] = { "sm_90", "sm_" }, [SW_HIP] = { "gfx942", "gfx" }
    };
    *arch = sw_args_text(args, "arch", arches[backend].usual);
    if (strncmp(*arch, arches[backend].prefix, strlen(arches[backend].prefix)) != 0 ||
        (backend == SW_CUDA && !sw_arch_sm(*arch)))
        return sw_fail(diag, SW_ERR_INPUT, "--arch for %s looks like %s, not '%s'", sw_backend_name(backend),
                       arches[backend].usual, *arch);
    return SW_OK;
}

static sw_status open_compiler(const sw_layout *layout, const char *arch, bool to_ptx, sw_compiler *compiler,
                               sw_diag *diag)
{
    SW_TRY(sw_compiler_open(compiler, layout->backend, arch, to_ptx, diag));
    if (layout->via == SW_THROUGH_LIBCU)
        SW_TRY(sw_toolkit_find_libcu(&compiler->toolkit, diag));
    return sw_toolkit_check_layout(&compiler->toolkit, layout, diag);
}

static sw_status put_ptx(const sw_test *test, const sw_layout *layout, const sw_compiler *compiler,
                         sw_text *out, sw_diag *diag)
{
    if (!sw_emit_has(layout, SW_SIDE_OF_KERNEL))
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "the test has no device thread, and so no PTX");
    sw_text source = { 0 };
    sw_emit(test, layout, SW_SIDE_OF_KERNEL, &source);
    sw_status status = sw_text_status(&source, diag);
    if (status == SW_OK)
        status = sw_compile(compiler, source.data, out, diag);
    out->size = strlen(sw_text_string(out));
    sw_text_close(&source);
    return status;
}

static sw_status emit(const sw_args *args, sw_arena *arena, sw_text *out, sw_diag *diag)
{
    sw_lowering via = sw_lowering_named(sw_args_text(args, "via", "primitives"));
    sw_backend backend = via == SW_THROUGH_HIP ? SW_HIP : SW_CUDA;
    bool named = sw_backend_find(sw_args_text(args, "backend", ""), &backend) || via == SW_THROUGH_HIP;
    SW_TRY(sw_args_toolkit(args, named ? &backend : NULL, diag));
    if (!named && !sw_toolkit_serves(backend))
        backend = SW_HIP;
    const char *arch;
    const sw_test *test;
    sw_layout layout;
    sw_compiler compiler;
    bool to_ptx = sw_args_has(args, "ptx");
    if (to_ptx && (backend != SW_CUDA || sw_args_has(args, "bodies")))
        return sw_fail(diag, SW_ERR_INPUT, "--ptx is for the cuda back end, and prints the whole kernel");
    SW_TRY(choose_arch(args, backend, &arch, diag));
    SW_TRY(sw_test_load(arena, args->operands[0], &test, diag));
    sw_status status = sw_layout_make(test, backend, arch, &layout, diag);
    if (status == SW_OK)
        status = sw_lowering_apply(test, via, arch, &layout, diag);
    if (status == SW_OK && (to_ptx || *sw_toolkit_chosen()))
        status = open_compiler(&layout, arch, to_ptx, &compiler, diag);
    if (status == SW_OK && to_ptx)
        status = put_ptx(test, &layout, &compiler, out, diag);
    if (status != SW_OK) {
        sw_diag_file(diag, args->operands[0]);
        return status;
    }
    if (!to_ptx)
        put_sources(test, &layout, !sw_args_has(args, "bodies"), out);
    return sw_output_text("-", out, diag);
}

static int run(const sw_args *args)
{
    sw_arena arena = { 0 };
    sw_text out = { 0 };
    sw_diag diag = { 0 };
    sw_status status = emit(args, &arena, &out, &diag);
    sw_text_close(&out);
    sw_arena_close(&arena);
    return sw_exit_for(status, &diag);
}

static const sw_option options[] = {
    { "backend", "cuda|hip|cpu", "which back end's source (default cuda; hip under --via hip)" },
    { "via", SW_VIA_CHOICES, "what the test's operations are written with (default primitives)" },
    { "arch", "ARCH", "the target, such as sm_80 or gfx1100 (default sm_90, or gfx942)" },
    { "toolkit", "DIR", "refuse what this CUDA or ROCm root, or conda environment, cannot compile" },
    { "bodies", NULL, "print only what is made for this test, with #include lines for the rest" },
    { "ptx", NULL, "print the PTX that NVRTC makes of the kernel" },
    { NULL, NULL, NULL },
};

const sw_command sw_command_emit = {
    .name = "emit",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print the source that run compiles for a test",
    .details = "The source is complete: it includes nothing of scopewise's.",
    .options = options,
    .run = run,
};
