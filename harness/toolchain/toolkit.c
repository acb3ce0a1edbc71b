#include "toolchain/toolkit.h"

#include "base/process.h"
#include "toolchain/rtc.h"

#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef SW_CUDA_INCLUDE_DIR
#define SW_CUDA_INCLUDE_DIR "/usr/include"
#endif

sw_status sw_toolkit_open(sw_toolkit *toolkit, sw_backend backend, sw_diag *diag)
{
    *toolkit = (sw_toolkit){ .backend = backend };
    if (backend != SW_CPU)
        return sw_rtc_open(toolkit, diag);
    const char *chosen = getenv("SCOPEWISE_CC");
    sw_status status = sw_toolkit_open_program(toolkit, SW_CPU, chosen && *chosen ? chosen : "cc", diag);
    if (status == SW_ERR_UNSUPPORTED)
        sw_diag_set(diag, "host threads need a C compiler (the package gcc, or set SCOPEWISE_CC): %.800s",
                    diag->message);
    return status;
}

static sw_status ask_version(const char *program, char out[static 160], sw_diag *diag)
{
    sw_text output = { 0 };
    sw_status status =
        sw_process_run((const char *[]){ program, "--version", NULL }, NULL, 300, &output, diag);
    const char *text = sw_text_string(&output), *nvcc = strstr(text, ", V");
    if (nvcc)
        snprintf(out, 160, "nvcc %.*s", (int)strspn(nvcc + 3, "0123456789."), nvcc + 3);
    else
        snprintf(out, 160, "%.*s", (int)strcspn(text, "\n"), text);
    for (char *at = out; *at; at++) /* it goes into JSON */
        *at = (char)(*at >= ' ' && *at <= '~' ? *at : '?');
    sw_text_close(&output);
    return status;
}

/* The first of `names` that runs: on PATH, or in the vendor's or scripts/toolchains' folder. */
static bool find_program(const char *const *names, bool cuda, char out[static 1024], char version[static 160])
{
    const char *home = getenv(cuda ? "CUDA_HOME" : "ROCM_PATH"),
               *usual = cuda ? "/usr/local/cuda" : "/opt/rocm";
    const char *const folders[][2] = { { "", "" },
                                       { home ? home : usual, cuda ? "/bin/" : "/llvm/bin/" },
                                       { SW_TOOLCHAINS_DIR, "/bin/" } };
    for (; *names; names++) {
        for (size_t i = 0; i < SW_COUNT(folders); i++) {
            sw_diag ignored;
            snprintf(out, 1024, "%s%s%s", folders[i][0], folders[i][1], *names);
            if (ask_version(out, version, &ignored) == SW_OK)
                return true;
        }
    }
    *out = '\0';
    return false;
}

sw_status sw_toolkit_open_program(sw_toolkit *toolkit, sw_backend backend, const char *program, sw_diag *diag)
{
    static const char *const names[][6] = {
        [SW_CUDA] = { "nvcc" }, [SW_HIP] = { "amdclang++", "clang-22", "clang-21", "clang-20", "clang-19" }
    };
    *toolkit = (sw_toolkit){ .backend = backend, .has_ptx = backend == SW_CUDA };
    if (!program)
        return find_program(names[backend], backend == SW_CUDA, toolkit->program, toolkit->version)
                   ? SW_OK
                   : sw_fail(diag, SW_ERR_UNSUPPORTED, "no compiler was found");
    if ((size_t)snprintf(toolkit->program, sizeof toolkit->program, "%s", program) >= sizeof toolkit->program)
        return sw_fail(diag, SW_ERR_INPUT, "the path is too long");
    return ask_version(program, toolkit->version, diag);
}

sw_status sw_toolkit_find_disassembler(sw_toolkit *toolkit, sw_diag *diag)
{
    static const char *const names[][6] = { [SW_CUDA] = { "nvdisasm" },
                                            [SW_HIP] = { "llvm-objdump-22", "llvm-objdump-21",
                                                         "llvm-objdump-20", "llvm-objdump-19",
                                                         "llvm-objdump" } };
    bool cuda = toolkit->backend == SW_CUDA;
    char version[160];
    if (find_program(names[toolkit->backend], cuda, toolkit->disassembler, version))
        return SW_OK;
    return sw_fail(
        diag, SW_ERR_UNSUPPORTED, "%s",
        cuda ? "SASS cannot be read: nvdisasm is not on PATH or in the CUDA Toolkit. --level ptx "
               "audits the PTX alone"
             : "hipRTC's code cannot be read: llvm-objdump is not on PATH or in ROCm (on Debian, the "
               "package llvm-19)");
}

/* CUDA 13 moved them from include/ to include/cccl/. */
static bool find_below(const char *root, sw_toolkit *toolkit)
{
    static const char *const places[] = { "/include/cccl", "/include", "/cccl", "", "/libcudacxx/include" };
    for (size_t i = 0; root && *root && i < SW_COUNT(places); i++) {
        char path[PATH_MAX];
        snprintf(toolkit->headers, sizeof toolkit->headers, "%s%s", root, places[i]);
        snprintf(path, sizeof path, "%s/cuda/atomic", toolkit->headers);
        if (access(path, R_OK) == 0)
            return true;
    }
    *toolkit->headers = '\0';
    return false;
}

/* Every file's name, size and time: a patched header is as new as a new release. A sum has no order. */
static sw_status stamp_headers(sw_toolkit *toolkit, sw_diag *diag)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cuda", toolkit->headers);
    FTS *tree = fts_open((char *[]){ path, NULL }, FTS_LOGICAL, NULL);
    if (!tree)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot list %.900s", path);
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_F)
            continue;
        sw_hash one = sw_hash_start();
        sw_hash_string(&one, entry->fts_path);
        sw_hash_bytes(&one, &entry->fts_statp->st_size, sizeof entry->fts_statp->st_size);
        sw_hash_bytes(&one, &entry->fts_statp->st_mtim, sizeof entry->fts_statp->st_mtim);
        toolkit->headers_stamp.high += one.high;
        toolkit->headers_stamp.low += one.low;
    }
    fts_close(tree);
    return SW_OK;
}

sw_status sw_toolkit_find_libcu(sw_toolkit *toolkit, sw_diag *diag)
{
    const char *chosen = getenv("SCOPEWISE_CCCL");
    if (chosen && *chosen)
        return find_below(chosen, toolkit)
                   ? stamp_headers(toolkit, diag)
                   : sw_fail(diag, SW_ERR_UNSUPPORTED, "SCOPEWISE_CCCL is %.900s, which has no cuda/atomic",
                             chosen);
    const char *const roots[] = { getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda",
                                  SW_CUDA_INCLUDE_DIR };
    for (size_t i = 0; i < SW_COUNT(roots); i++)
        if (find_below(roots[i], toolkit))
            return stamp_headers(toolkit, diag);
    return sw_fail(
        diag, SW_ERR_UNSUPPORTED,
        "libcu++'s headers were not found: install the CUDA Toolkit, or set CUDA_HOME or SCOPEWISE_CCCL");
}
