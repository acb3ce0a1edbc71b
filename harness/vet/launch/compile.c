#include "vet/launch/compile.h"

#include "base/file.h"
#include "base/process.h"
#include "base/scratch.h"
#include "ptx/module.h"
#include "toolchain/toolkit.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { COMPILE_SECONDS = 600 };

static bool has_architecture(const sw_words *flags)
{
    static const char *const names[] = { "-arch", "--gpu-architecture", "-gencode", "--generate-code" };
    for (size_t i = 0; i < flags->count; i++)
        for (size_t j = 0; j < SW_COUNT(names); j++)
            if (strncmp(flags->items[i], names[j], strlen(names[j])) == 0)
                return true;
    return false;
}

static sw_status run_nvcc(const char *nvcc, const char *path, const sw_words *flags, const char *folder,
                          sw_text *ptx, sw_text *log, sw_diag *diag)
{
    char output[PATH_MAX], input[PATH_MAX];
    snprintf(output, sizeof output, "%s/kernel.ptx", folder);
    snprintf(input, sizeof input, "%s%s", *path == '-' ? "./" : "", path);
    const char *start[] = {
        nvcc, "-ptx", "-lineinfo", "-w", "-x", "cu", "-o", output, input, "-arch=sm_90a"
    };
    size_t count = SW_COUNT(start) - has_architecture(flags);
    const char **argv = calloc(count + flags->count + 1, sizeof *argv);
    if (!argv)
        return sw_fail_nomem(diag);
    memcpy((void *)argv, (const void *)start, count * sizeof *argv);
    memcpy((void *)(argv + count), (const void *)flags->items, flags->count * sizeof *argv);
    sw_status status =
        sw_process_capture((sw_process){ .argv = argv, .temporary = folder }, COMPILE_SECONDS, log, diag);
    free((void *)argv);
    if (status == SW_ERR_SYSTEM && log->size)
        return sw_fail(diag, SW_ERR_INPUT, "nvcc could not compile %.900s", path);
    return status == SW_OK ? sw_file_read(output, SW_PTX_MOST_BYTES, ptx, diag) : status;
}

sw_status sw_compile_to_ptx(const char *path, const sw_words *flags, sw_text *ptx, sw_text *log,
                            sw_diag *diag)
{
    /* nvcc puts the name, in double quotes, into commands for a shell. */
    if (strpbrk(path, "$`\"\\\n"))
        return sw_fail(diag, SW_ERR_INPUT,
                       "nvcc cannot be trusted with a file whose path has $, `, \" or \\: %.800s", path);
    sw_toolkit toolkit;
    sw_status status = sw_toolkit_open_program(&toolkit, SW_CUDA, NULL, diag);
    if (status == SW_ERR_UNSUPPORTED)
        sw_diag_set(diag, "no nvcc was found: name a CUDA Toolkit with --toolkit, fetch one with "
                          "scripts/toolchains --nvcc, or give vet the PTX");
    SW_TRY(status);
    sw_scratch folder;
    status = sw_scratch_open(&folder, diag);
    if (status == SW_OK)
        status = run_nvcc(toolkit.program, path, flags, folder.path.data, ptx, log, diag);
    sw_scratch_close(&folder);
    return status;
}
