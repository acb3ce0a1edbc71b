#include "toolchain/toolkit.h"

#include "base/file.h"
#include "base/process.h"
#include "toolchain/filter.h"
#include "toolchain/rtc.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A sum, so that the order of the files does not count. */
static void stamp_file(sw_toolkit *toolkit, const char *path, const struct stat *file)
{
    sw_hash one = sw_hash_start();
    sw_hash_string(&one, path);
    sw_hash_bytes(&one, &file->st_size, sizeof file->st_size);
    sw_hash_bytes(&one, &file->st_mtim, sizeof file->st_mtim);
    toolkit->stamp.high += one.high;
    toolkit->stamp.low += one.low;
}

static sw_status open_host_compiler(sw_toolkit *toolkit, sw_diag *diag)
{
    const char *named = getenv("SCOPEWISE_CC");
    sw_status status = sw_toolkit_open_program(toolkit, SW_CPU, named && *named ? named : "cc", diag);
    if (status == SW_ERR_UNSUPPORTED)
        sw_diag_set(diag, "host threads need a C compiler (the package gcc, or set SCOPEWISE_CC): %.800s",
                    diag->message);
    return status;
}

sw_status sw_toolkit_open(sw_toolkit *toolkit, sw_backend backend, sw_diag *diag)
{
    if (backend == SW_CPU)
        return open_host_compiler(toolkit, diag);
    *toolkit = (sw_toolkit){ .backend = backend };
    sw_status status = sw_rtc_open(toolkit, diag);
    if (status != SW_OK && status != SW_ERR_INPUT && *sw_toolkit_chosen())
        return sw_fail(diag, SW_ERR_INPUT, "--toolkit: %.300s cannot be used: %.680s", sw_toolkit_chosen(),
                       diag->message);
    struct stat file;
    if (status == SW_OK && stat(toolkit->place.library, &file) == 0)
        stamp_file(toolkit, "", &file);
    return status;
}

/* ---- Programs */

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

/* The first of `names` that runs: from `root`, or if that is NULL, from PATH. */
static bool program_in(const char *root, const char *const *names, char out[static SW_PATH_BYTES])
{
    for (; *names; names++) {
        char pattern[96], version[160];
        sw_diag ignored;
        snprintf(pattern, sizeof pattern, "{llvm/bin,bin}/%s", *names);
        snprintf(out, SW_PATH_BYTES, "%s", *names);
        if ((!root || sw_locate_below(root, pattern, out)) && ask_version(out, version, &ignored) == SW_OK)
            return true;
    }
    *out = '\0';
    return false;
}

/* In the toolkits that the variables name, then on PATH, then in the usual toolkits. */
static bool find_program(sw_backend backend, const char *const *names, char out[static SW_PATH_BYTES])
{
    const char *roots[SW_TOOLKIT_ROOTS];
    sw_locate_roots(backend, roots);
    for (size_t i = 0; i < SW_TOOLKIT_ROOTS; i++)
        if (program_in(roots[i], names, out))
            return true;
    return false;
}

sw_status sw_toolkit_open_program(sw_toolkit *toolkit, sw_backend backend, const char *program, sw_diag *diag)
{
    static const char *const names[][6] = {
        [SW_CUDA] = { "nvcc" }, [SW_HIP] = { "amdclang++", "clang-22", "clang-21", "clang-20", "clang-19" }
    };
    const char *chosen = sw_toolkit_chosen();
    *toolkit = (sw_toolkit){ .backend = backend, .has_ptx = backend == SW_CUDA };
    if (program &&
        (size_t)snprintf(toolkit->program, sizeof toolkit->program, "%s", program) >= sizeof toolkit->program)
        return sw_fail(diag, SW_ERR_INPUT, "the path is too long");
    if (!program && *chosen && !program_in(chosen, names[backend], toolkit->program))
        return sw_fail(diag, SW_ERR_INPUT, "--toolkit: %.900s holds no %s", chosen, *names[backend]);
    if (!*toolkit->program && !program && !find_program(backend, names[backend], toolkit->program))
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "no %s was found", *names[backend]);
    SW_TRY(ask_version(toolkit->program, toolkit->version, diag));
    if (strncmp(toolkit->version, "nvcc ", 5) == 0) {
        char *end;
        toolkit->release = 100 * (unsigned)strtoul(toolkit->version + 5, &end, 10);
        toolkit->release += *end ? (unsigned)strtoul(end + 1, NULL, 10) : 0;
        toolkit->oldest_sm = toolkit->release >= 1300 ? 75 : 0;
    }
    return backend == SW_CUDA ? sw_filter_open(toolkit, diag) : SW_OK;
}

sw_status sw_toolkit_find_assembler(sw_toolkit *toolkit, sw_diag *diag)
{
    static const char *const names[] = { "ptxas", NULL };
    const char *root = *sw_toolkit_chosen() ? sw_toolkit_chosen() : toolkit->place.root;
    if (program_in(root, names, toolkit->assembler) || find_program(SW_CUDA, names, toolkit->assembler))
        return SW_OK;
    return sw_fail(diag, SW_ERR_UNSUPPORTED,
                   "SCOPEWISE_PTX_FILTER needs ptxas, which is not on PATH or in the CUDA Toolkit");
}

sw_status sw_toolkit_find_disassembler(sw_toolkit *toolkit, sw_diag *diag)
{
    static const char *const names[][6] = { [SW_CUDA] = { "nvdisasm" },
                                            [SW_HIP] = { "llvm-objdump-22", "llvm-objdump-21",
                                                         "llvm-objdump-20", "llvm-objdump-19",
                                                         "llvm-objdump" } };
    sw_backend backend = toolkit->backend;
    const char *root = *sw_toolkit_chosen() ? sw_toolkit_chosen() : toolkit->place.root;
    if (program_in(root, names[backend], toolkit->disassembler) ||
        find_program(backend, names[backend], toolkit->disassembler))
        return SW_OK;
    return sw_fail(
        diag, SW_ERR_UNSUPPORTED, "%s",
        backend == SW_CUDA
            ? "SASS cannot be read: nvdisasm is not on PATH or in the CUDA Toolkit. --level ptx "
              "audits the PTX alone"
            : "hipRTC's code cannot be read: llvm-objdump is not on PATH or in ROCm (on Debian, the "
              "package llvm-19)");
}

/* ---- Headers */

/* `folder` is their cuda/. CCCL_VERSION is 3001002 for 3.1.2. */
static unsigned libcu_release_in(const char *folder)
{
    static const char macro[] = "#define CCCL_VERSION ";
    char path[SW_PATH_BYTES + 32];
    sw_text header = { 0 };
    sw_diag ignored;
    snprintf(path, sizeof path, "%s/std/__cccl/version.h", folder);
    sw_file_read(path, 1 << 16, &header, &ignored);
    const char *line = strstr(sw_text_string(&header), macro);
    unsigned version = line ? (unsigned)strtoul(line + strlen(macro), NULL, 10) : 0;
    sw_text_close(&header);
    return version / 1000000 * 100 + version / 1000 % 1000;
}

sw_status sw_toolkit_find_libcu(sw_toolkit *toolkit, sw_diag *diag)
{
    /* CUDA 13 moved them from include/ to include/cccl/. */
    static const char pattern[] =
        "{{include,targets/*/include}{/cccl,},cccl,.,libcudacxx/include}/cuda/atomic";
    const char *named = getenv("SCOPEWISE_CCCL");
    bool is_named = named && *named;
    char *path = toolkit->headers;
    if (is_named && !sw_locate_below(named, pattern, path))
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "SCOPEWISE_CCCL is %.900s, which has no cuda/atomic", named);
    if (!is_named && !sw_locate_below(toolkit->place.root, pattern, path))
        return sw_fail(
            diag, *sw_toolkit_chosen() ? SW_ERR_INPUT : SW_ERR_UNSUPPORTED,
            "libcu++'s headers are not in %.700s, the toolkit of %s. Install them there (from conda-forge, "
            "cuda-cccl), or set SCOPEWISE_CCCL",
            toolkit->place.root, toolkit->version);
    *strrchr(path, '/') = '\0';
    toolkit->libcu_release = libcu_release_in(path);
    FTS *tree = fts_open((char *[]){ path, NULL }, FTS_LOGICAL, NULL);
    if (!tree)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot list %.900s", path);
    for (const FTSENT *entry; (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F)
            stamp_file(toolkit, entry->fts_path, entry->fts_statp);
    fts_close(tree);
    *strrchr(path, '/') = '\0';
    return SW_OK;
}

/* ---- What it can compile */

sw_status sw_toolkit_check_arch(const sw_toolkit *toolkit, const char *arch, sw_diag *diag)
{
    unsigned sm = sw_arch_sm(arch);
    const char *from = *toolkit->program ? toolkit->program : toolkit->place.root;
    if (sm && sm < toolkit->oldest_sm)
        return sw_fail(
            diag, SW_ERR_SYSTEM,
            "%s, of %.500s, cannot compile for %.64s: its oldest target is sm_%u. Install CUDA 12 (from "
            "conda-forge, cuda-nvrtc=12 is enough to run), and name its folder with --toolkit",
            toolkit->version, from, arch, toolkit->oldest_sm);
    if (toolkit->newest_sm && sm > toolkit->newest_sm)
        return sw_fail(
            diag, SW_ERR_SYSTEM,
            "%s, of %.500s, cannot compile for %.64s: its newest target is sm_%u. Install a later CUDA, and "
            "name its folder with --toolkit",
            toolkit->version, from, arch, toolkit->newest_sm);
    return SW_OK;
}

/* As SW_HAS_LOAD_STORE_128 of primitives/. */
sw_status sw_toolkit_check_width(const sw_toolkit *toolkit, unsigned bytes, sw_diag *diag)
{
    if (bytes == 16 && toolkit->has_ptx && toolkit->release && toolkit->release < 1204)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "128-bit accesses need CUDA 12.4 or later, and the compiler is %s", toolkit->version);
    return SW_OK;
}

sw_status sw_toolkit_check_layout(const sw_toolkit *toolkit, const sw_layout *layout, sw_diag *diag)
{
    unsigned cuda = layout->least_release, libcu = layout->least_libcu_release;
    for (uint32_t c = 0; c < layout->cell_count; c++)
        SW_TRY(sw_toolkit_check_width(toolkit, layout->cells[c].bytes, diag));
    if (toolkit->has_ptx && toolkit->release && toolkit->release < cuda)
        return sw_fail(diag, SW_ERR_UNSUPPORTED,
                       "an instruction of the test needs CUDA %u.%u or later, and the compiler is %s",
                       cuda / 100, cuda % 100, toolkit->version);
    if (toolkit->libcu_release < libcu)
        return sw_fail(
            diag, SW_ERR_UNSUPPORTED,
            "--via libcu++ has %s only from CCCL %u.%u on. Install a later one (from conda-forge, cccl), "
            "and set SCOPEWISE_CCCL",
            libcu == SW_LIBCU_WIDE ? "128-bit atomics" : "atomics on local memory", libcu / 100, libcu % 100);
    return SW_OK;
}
