/* Finding libcu++'s headers when the command runs. */
#include "toolchain/compiler.h"

#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef SW_CUDA_INCLUDE_DIR
#define SW_CUDA_INCLUDE_DIR "/usr/include"
#endif

/* CUDA 13 moved them from include/ to include/cccl/. */
static bool find_below(const char *root, sw_compiler *compiler)
{
    static const char *const places[] = { "/include/cccl", "/include", "/cccl", "", "/libcudacxx/include" };
    for (size_t i = 0; root && *root && i < SW_COUNT(places); i++) {
        char path[PATH_MAX];
        snprintf(compiler->headers, sizeof compiler->headers, "%s%s", root, places[i]);
        snprintf(path, sizeof path, "%s/cuda/atomic", compiler->headers);
        if (access(path, R_OK) == 0)
            return true;
    }
    *compiler->headers = '\0';
    return false;
}

/* Every file's name, size and time: a patched header is as new as a new release. The sum ignores their order.
 */
static sw_status stamp_headers(sw_compiler *compiler, sw_diag *diag)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/cuda", compiler->headers);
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
        compiler->headers_stamp.high += one.high;
        compiler->headers_stamp.low += one.low;
    }
    fts_close(tree);
    return SW_OK;
}

sw_status sw_compiler_use_libcu(sw_compiler *compiler, sw_diag *diag)
{
    const char *chosen = getenv("SCOPEWISE_CCCL");
    if (chosen && *chosen)
        return find_below(chosen, compiler)
                   ? stamp_headers(compiler, diag)
                   : sw_fail(diag, SW_ERR_UNSUPPORTED, "SCOPEWISE_CCCL is %.900s, which has no cuda/atomic",
                             chosen);
    const char *const roots[] = { getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda",
                                  SW_CUDA_INCLUDE_DIR };
    for (size_t i = 0; i < SW_COUNT(roots); i++)
        if (find_below(roots[i], compiler))
            return stamp_headers(compiler, diag);
    return sw_fail(
        diag, SW_ERR_UNSUPPORTED,
        "libcu++'s headers were not found: install the CUDA Toolkit, or set CUDA_HOME or SCOPEWISE_CCCL");
}
