#include "toolchain/program.h"

#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"

#include <limits.h>
#include <string.h>

enum { SECONDS = 300, MOST_WORDS = 16, LARGEST_OUTPUT = 256 << 20 };

/* Run `words`, in which `input` and `output` are the names of files in a new folder. The first holds `bytes`.
 * The second is appended to `out`; with no `output`, what the program prints is. */
static sw_status run_on(const char *const *words, const char *input, const char *bytes, size_t size,
                        const char *output, sw_text *out, sw_diag *diag)
{
    sw_scratch folder;
    sw_text log = { 0 };
    char from[PATH_MAX], to[PATH_MAX];
    sw_status status = sw_scratch_open(&folder, diag);
    if (status == SW_OK) {
        snprintf(from, sizeof from, "%s/%s", folder.path.data, input);
        snprintf(to, sizeof to, "%s/%s", folder.path.data, output ? output : "");
        const char *argv[MOST_WORDS] = { NULL };
        for (size_t i = 0; words[i]; i++)
            argv[i] = words[i] == input ? from : words[i] == output ? to : words[i];
        status = sw_file_write(from, bytes, size, diag);
        if (status == SW_OK && sw_process_capture((sw_process){ .argv = argv, .temporary = folder.path.data },
                                                  SECONDS, output ? &log : out, diag) != SW_OK)
            status = SW_ERR_SYSTEM; /* it ran when it was found, so this is its own fault */
        if (status == SW_OK && output && sw_file_read(to, LARGEST_OUTPUT, out, diag) != SW_OK)
            status = sw_fail(diag, SW_ERR_SYSTEM, "the compiler left no output to read");
    }
    sw_scratch_close(&folder);
    sw_text_close(&log);
    return status;
}

sw_status sw_program_compile(const sw_compiler *compiler, const char *source, sw_text *image, sw_diag *diag)
{
    static const char *const files[][2] = { [SW_CPU] = { "kernel.c", "kernel.so" },
                                            [SW_CUDA] = { "kernel.cu", "kernel.ptx" },
                                            [SW_HIP] = { "kernel.hip", "kernel.s" } };
    sw_backend backend = compiler->toolkit.backend;
    const char *program = compiler->toolkit.program, *in = files[backend][0], *out = files[backend][1];
    char arch[96];
    snprintf(arch, sizeof arch, "%s=%s", backend == SW_CUDA ? "-arch" : "--offload-arch", compiler->arch);
    const char *argv[][MOST_WORDS] = {
        [SW_CPU] = { program, "-std=gnu11", "-O2", "-fno-strict-aliasing", "-pipe", "-shared", "-fPIC", "-o",
                     out, in },
        [SW_CUDA] = { program, arch, "-w", "-ptx", "-o", out, in },
        [SW_HIP] = { program, "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib", arch, "-O3", "-w",
                     "-S", "-o", out, in, *compiler->flags[0] ? compiler->flags[0] : NULL,
                     *compiler->flags[1] ? compiler->flags[1] : NULL },
    };
    SW_TRY(run_on(argv[backend], in, source, strlen(source), out, image, diag));
    if (!compiler->with_ptx)
        return SW_OK;
    const char *cubin = "kernel.cubin";
    size_t size = image->size;
    sw_text_append(image, "", 1);
    return run_on((const char *[]){ program, arch, "-w", "-cubin", "-o", cubin, out, NULL }, out, image->data,
                  size, cubin, image, diag);
}

sw_status sw_run_filter(const char *filter, const char *text, sw_text *out, sw_diag *diag)
{
    const char *from = "kernel.ptx", *to = "filtered.ptx";
    const char *argv[] = { "sh", "-c", "exec \"$0\" <\"$1\" >\"$2\"", filter, from, to, NULL };
    sw_status status = run_on(argv, from, text, strlen(text), to, out, diag);
    if (status != SW_OK)
        sw_diag_set(diag, "SCOPEWISE_PTX_FILTER: %.900s", diag->message);
    return status;
}

sw_status sw_assemble(const sw_compiler *compiler, const sw_text *ptx, sw_text *code, sw_diag *diag)
{
    const char *from = "kernel.ptx", *to = "kernel.cubin";
    const char *argv[] = { compiler->toolkit.assembler, "-w", "-arch", compiler->arch, "-o", to, from, NULL };
    return run_on(argv, from, sw_text_string(ptx), strlen(sw_text_string(ptx)), to, code, diag);
}

sw_status sw_disassemble(const sw_toolkit *toolkit, const char *code, size_t size, sw_text *listing,
                         sw_diag *diag)
{
    const char *in = toolkit->backend == SW_CUDA ? "kernel.cubin" : "kernel.co";
    const char *argv[][6] = { [SW_CUDA] = { toolkit->disassembler, "-c", "-hex", "-ndf", in },
                              [SW_HIP] = { toolkit->disassembler, "-d", "--symbolize-operands", in } };
    return run_on(argv[toolkit->backend], in, code, size, NULL, listing, diag);
}
