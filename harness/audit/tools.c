#include "audit/tools.h"

#include "base/file.h"
#include "base/flatten.h"
#include "base/process.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SECONDS = 300, LARGEST_OUTPUT = 256 << 20, MOST_ARGUMENTS = 24 };

static sw_status ask_version(const char *program, char *out, size_t size, sw_diag *diag)
{
    sw_text output = { 0 };
    sw_status status =
        sw_process_run((const char *[]){ program, "--version", NULL }, NULL, SECONDS, &output, diag);
    const char *text = sw_text_string(&output), *nvcc = strstr(text, ", V");
    if (nvcc)
        snprintf(out, size, "nvcc %.*s", (int)strspn(nvcc + 3, "0123456789."), nvcc + 3);
    else
        snprintf(out, size, "%.*s", (int)strcspn(text, "\n"), text);
    for (char *at = out; *at; at++) /* it goes into JSON */
        *at = (char)(*at >= ' ' && *at <= '~' ? *at : '?');
    sw_text_close(&output);
    return status;
}

/* The first of `names` that runs: on PATH, or in the vendor's or scripts/toolchains' folder. */
static bool find_program(const char *const *names, sw_backend backend, char out[static 1024],
                         char version[static 160])
{
    bool cuda = backend == SW_CUDA;
    const char *home = getenv(cuda ? "CUDA_HOME" : "ROCM_PATH");
    const char *const folders[][2] = { { "", "" },
                                       { home   ? home
                                         : cuda ? "/usr/local/cuda"
                                                : "/opt/rocm",
                                         cuda ? "/bin/" : "/llvm/bin/" },
                                       { SW_TOOLCHAINS_DIR, "/bin/" } };
    for (; *names; names++) {
        for (size_t i = 0; i < SW_COUNT(folders); i++) {
            sw_diag ignored;
            snprintf(out, 1024, "%s%s%s", folders[i][0], folders[i][1], *names);
            if (ask_version(out, version, 160, &ignored) == SW_OK)
                return true;
        }
    }
    *out = '\0';
    return false;
}

static sw_status open_program(const char *program, sw_tools *tools, sw_diag *diag)
{
    if (strlen(program) >= sizeof tools->program)
        return sw_fail(diag, SW_ERR_INPUT, "--compiler: the path is too long");
    snprintf(tools->program, sizeof tools->program, "%s", program);
    sw_status status = ask_version(program, tools->version, sizeof tools->version, diag);
    if (status != SW_OK)
        return sw_fail(diag, status == SW_ERR_UNSUPPORTED ? SW_ERR_INPUT : status, "--compiler: %.900s",
                       diag->message);
    if (tools->target.backend == SW_CUDA && strstr(tools->version, "clang"))
        return sw_fail(diag, SW_ERR_INPUT, "--compiler takes nvcc for the cuda back end, and this is %s",
                       tools->version);
    return SW_OK;
}

static sw_status open_compiler(sw_tools *tools, sw_diag *diag)
{
    static const char *const clangs[] = {
        "amdclang++", "clang-22", "clang-21", "clang-20", "clang-19", NULL
    };
    const sw_audit_target *target = &tools->target;
    if (target->compiler)
        return open_program(target->compiler, tools, diag);
    sw_status status = sw_compiler_open(&tools->library, target->backend, target->arch, false, diag);
    snprintf(tools->version, sizeof tools->version, "%s", tools->library.version);
    if (status == SW_OK && target->via == SW_THROUGH_LIBCU)
        return sw_compiler_use_libcu(&tools->library, diag);
    if (status != SW_ERR_UNSUPPORTED)
        return status;
    if (find_program(target->backend == SW_CUDA ? (const char *[]){ "nvcc", NULL } : clangs, target->backend,
                     tools->program, tools->version))
        return SW_OK;
    return sw_fail(diag, status, "%.900s; or name a compiler with --compiler", diag->message);
}

sw_status sw_tools_open(const sw_audit_target *target, sw_tools *out, sw_diag *diag)
{
    static const char *const objdumps[] = { "llvm-objdump-22", "llvm-objdump-21", "llvm-objdump-20",
                                            "llvm-objdump-19", "llvm-objdump",    NULL };
    char version[160];
    *out = (sw_tools){ .target = *target };
    SW_TRY(open_compiler(out, diag));
    if (target->isas & SW_ISA_SASS &&
        !find_program((const char *[]){ "nvdisasm", NULL }, SW_CUDA, out->disassembler, version))
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "SASS cannot be read: nvdisasm is not on PATH or in the CUDA Toolkit. --level ptx "
                       "audits the PTX alone");
    if (target->backend == SW_HIP && !*out->program &&
        !find_program(objdumps, SW_HIP, out->disassembler, version))
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "hipRTC's code cannot be read: llvm-objdump is not on PATH or in ROCm (on Debian, the "
                       "package llvm-19)");
    return SW_OK;
}

/* ---- One compilation, in a folder of its own */

typedef struct {
    const sw_tools *tools;
    sw_isa isa;
    char source[PATH_MAX], assembly[PATH_MAX], binary[PATH_MAX], arch[64];
    const char *flags[SW_COMPILER_FLAGS + 1];
} job;

static void choose_flags(job *j)
{
    const sw_audit_target *target = &j->tools->target;
    size_t count = 0;
    snprintf(j->arch, sizeof j->arch, "%s=%s", target->backend == SW_CUDA ? "-arch" : "--offload-arch",
             target->arch);
    if (j->isa & (SW_ISA_CU | SW_ISA_WGP))
        j->flags[count++] = j->isa & SW_ISA_CU ? "-mcumode" : "-mno-cumode";
    if (target->wave == 64 && j->isa & (SW_ISA_CU | SW_ISA_WGP))
        j->flags[count++] = "-mwavefrontsize64";
}

/* Whatever goes wrong now is the tool's fault, not the user's. */
static sw_status run_tool(const char *const *head, const char *const *tail, sw_text *output, sw_diag *diag)
{
    const char *argv[MOST_ARGUMENTS] = { NULL };
    size_t count = 0;
    sw_text log = { 0 };
    while (*head)
        argv[count++] = *head++;
    while (tail && *tail)
        argv[count++] = *tail++;
    sw_status status = sw_process_run(argv, NULL, SECONDS, output ? output : &log, diag);
    sw_text_close(&log);
    return status == SW_OK ? SW_OK : SW_ERR_SYSTEM;
}

static sw_status read_output(const char *path, sw_text *out, sw_diag *diag)
{
    return sw_file_read(path, LARGEST_OUTPUT, out, diag) == SW_OK
               ? SW_OK
               : sw_fail(diag, SW_ERR_SYSTEM, "the compiler left no output to read");
}

static sw_status disassemble(const job *j, sw_text *listing, sw_diag *diag)
{
    const char *tool = j->tools->disassembler;
    if (j->tools->target.backend == SW_HIP)
        return run_tool((const char *[]){ tool, "-d", "--symbolize-operands", j->binary, NULL }, NULL,
                        listing, diag);
    return *tool ? run_tool((const char *[]){ tool, "-c", "-hex", "-ndf", j->binary, NULL }, NULL, listing,
                            diag)
                 : SW_OK;
}

static sw_status compile_by_program(const job *j, const char *source, sw_text *ptx, sw_text *listing,
                                    sw_diag *diag)
{
    const char *program = j->tools->program;
    sw_text flat = { 0 };
    sw_source_flatten(source, &flat);
    sw_status status =
        flat.failed ? sw_fail_nomem(diag) : sw_file_write(j->source, flat.data, flat.size, diag);
    sw_text_close(&flat);
    SW_TRY(status);
    if (j->tools->target.backend == SW_HIP) {
        SW_TRY(
            run_tool((const char *[]){ program, "-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib",
                                       j->arch, "-O3", "-w", "-S", "-o", j->assembly, j->source, NULL },
                     j->flags, NULL, diag));
        return read_output(j->assembly, listing, diag);
    }
    SW_TRY(run_tool((const char *[]){ program, j->arch, "-w", "-ptx", "-o", j->assembly, j->source, NULL },
                    NULL, NULL, diag));
    SW_TRY(read_output(j->assembly, ptx, diag));
    if (*j->tools->disassembler)
        SW_TRY(
            run_tool((const char *[]){ program, j->arch, "-w", "-cubin", "-o", j->binary, j->assembly, NULL },
                     NULL, NULL, diag));
    return disassemble(j, listing, diag);
}

static sw_status compile_by_library(const job *j, struct sw_worker_client *worker, const char *source,
                                    sw_text *ptx, sw_text *listing, sw_diag *diag)
{
    sw_compiler compiler = j->tools->library;
    compiler.apart = worker;
    compiler.with_ptx = compiler.backend == SW_CUDA && *j->tools->disassembler;
    compiler.to_ptx = !*j->tools->disassembler;
    for (size_t i = 0; j->flags[i]; i++)
        snprintf(compiler.flags[i], sizeof compiler.flags[i], "%s", j->flags[i]);
    sw_text image = { 0 };
    sw_status status = sw_compile(&compiler, source, &image, diag);
    size_t start = 0;
    if (status == SW_OK && compiler.backend == SW_CUDA) {
        sw_text_put(ptx, sw_text_string(&image));
        start = ptx->size + 1;
    }
    if (status == SW_OK && start < image.size)
        status = sw_file_write(j->binary, image.data + start, image.size - start, diag);
    sw_text_close(&image);
    return status == SW_OK ? disassemble(j, listing, diag) : status;
}

sw_status sw_tools_compile(const sw_tools *tools, struct sw_worker_client *worker, sw_isa isa,
                           const char *source, sw_text *ptx, sw_text *listing, sw_diag *diag)
{
    bool cuda = tools->target.backend == SW_CUDA;
    job j = { .tools = tools, .isa = isa };
    sw_text folder = { 0 };
    choose_flags(&j);
    sw_status status = sw_folder_temporary(&folder, diag);
    if (status == SW_OK) {
        snprintf(j.source, sizeof j.source, "%s/probes.%s", folder.data, cuda ? "cu" : "hip");
        snprintf(j.assembly, sizeof j.assembly, "%s/probes.%s", folder.data, cuda ? "ptx" : "s");
        snprintf(j.binary, sizeof j.binary, "%s/probes.%s", folder.data, cuda ? "cubin" : "co");
        status = *tools->program ? compile_by_program(&j, source, ptx, listing, diag)
                                 : compile_by_library(&j, worker, source, ptx, listing, diag);
        sw_folder_remove(folder.data);
    }
    sw_text_close(&folder);
    return status == SW_OK && (ptx->failed || listing->failed) ? sw_fail_nomem(diag) : status;
}
