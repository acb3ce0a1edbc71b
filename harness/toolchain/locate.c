#include "toolchain/locate.h"

#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef SW_CUDA_BUILD_ROOT
#define SW_CUDA_BUILD_ROOT ""
#endif
#ifndef SW_HIP_BUILD_ROOT
#define SW_HIP_BUILD_ROOT ""
#endif

static const struct {
    const char *name, *library;
    const char *variables[2];
    const char *usual[3]; /* searched */
    const char *others;   /* only listed */
    int majors[2];
    const char *recent; /* a glob of those versions and later ones */
} vendors[] = {
    [SW_CUDA] = { "NVRTC",
                  "libnvrtc",
                  { "CUDA_HOME", "CUDA_PATH" },
                  { "/usr/local/cuda", SW_CUDA_BUILD_ROOT, SW_TOOLCHAINS_DIR },
                  "{/usr/local,/opt}/cuda*",
                  { 13, 12 },
                  ".1[2-9]*" },
    [SW_HIP] = { "hipRTC",
                 "libhiprtc",
                 { "ROCM_PATH", "HIP_PATH" },
                 { "/opt/rocm", SW_HIP_BUILD_ROOT, SW_TOOLCHAINS_DIR },
                 "/opt/rocm*",
                 { 7, 6 },
                 ".[6-9]*" },
};

static const char any_version[] = "{,.[0-9]*}";
static char chosen[SW_PATH_BYTES];
static FILE *warning_stream;

void sw_toolkit_choose(const char *folder, FILE *warnings)
{
    snprintf(chosen, sizeof chosen, "%s", folder);
    warning_stream = warnings;
}

const char *sw_toolkit_chosen(void)
{
    return chosen;
}

const char *sw_rtc_name(sw_backend backend)
{
    return vendors[backend].name;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

bool sw_locate_below(const char *root, const char *pattern, char out[static SW_PATH_BYTES])
{
    char escaped[3 * SW_PATH_BYTES], *at = escaped;
    if (!*root || strlen(root) >= SW_PATH_BYTES)
        return false;
    for (; *root; *at++ = *root++)
        if (strchr("*?[]{},\\", *root))
            *at++ = '\\';
    snprintf(at, SW_PATH_BYTES, "/%s", pattern);
    glob_t found = { 0 };
    glob(escaped, GLOB_BRACE, NULL, &found);
    const char *best = NULL;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        if (access(path, R_OK) != 0 || strlen(path) >= SW_PATH_BYTES) /* as with a link to nothing */
            continue;
        if (!best ||
            (strncmp(path, best, (size_t)(strrchr(best, '/') - best + 1)) == 0 && strverscmp(path, best) > 0))
            best = path;
    }
    snprintf(out, SW_PATH_BYTES, "%s", best ? best : "");
    globfree(&found);
    return best;
}

/* The layouts of the vendors' installers, of conda, of Debian, and of a folder with nothing but libraries. */
static bool in_folder(const char *root, const char *library, const char *versions, sw_toolkit_place *out)
{
    char pattern[128], real[PATH_MAX];
    snprintf(pattern, sizeof pattern, "{lib64,lib,targets/*/lib,lib/*-linux-gnu,.}/%s.so%s", library,
             versions);
    return realpath(root, real) && sw_locate_below(real, pattern, out->library) &&
           snprintf(out->root, sizeof out->root, "%.1023s", real);
}

/* Undo those layouts. */
static void set_root(sw_toolkit_place *place)
{
    snprintf(place->root, sizeof place->root, "%s", place->library);
    char *folder = dirname(place->root), *last = strrchr(folder, '/');
    if (last && strstr(last, "-linux-gnu"))
        last = strrchr(dirname(folder), '/');
    if (last && last != folder && (strcmp(last, "/lib") == 0 || strcmp(last, "/lib64") == 0))
        *last = '\0';
    last = strrchr(folder, '/');
    if (last && last - folder > 8 && strncmp(last - 8, "/targets", 8) == 0)
        last[-8] = '\0';
}

/* Only the loader knows its own search path, so this loads the library. */
static bool by_name(const char *library, int major, sw_toolkit_place *out)
{
    char name[64];
    snprintf(name, sizeof name, major ? "%s.so.%d" : "%s.so", library, major);
    void *handle = dlopen(name, RTLD_NOW);
    const struct link_map *map = NULL;
    char real[PATH_MAX];
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0 || !realpath(map->l_name, real))
        return false;
    snprintf(out->library, sizeof out->library, "%.1023s", real);
    set_root(out);
    return true;
}

static bool on_system_path(sw_backend backend, const char *library, sw_toolkit_place *out)
{
    return by_name(library, vendors[backend].majors[0], out) ||
           by_name(library, vendors[backend].majors[1], out);
}

static bool search(sw_backend backend, const char *library, FILE *warnings, sw_toolkit_place *out)
{
    static bool warned[SW_HIP + 1][2];
    for (size_t i = 0; i < SW_COUNT(vendors->variables); i++) {
        const char *name = vendors[backend].variables[i], *folder = variable(name);
        if (in_folder(folder, library, any_version, out))
            return true;
        if (*folder && warnings && !warned[backend][i])
            warned[backend][i] =
                fprintf(warnings, "warning: %s is %s, which holds no %s; looking elsewhere\n", name, folder,
                        vendors[backend].name);
    }
    bool found = on_system_path(backend, library, out);
    for (size_t i = 0; i < SW_COUNT(vendors->usual) && !found; i++)
        found = in_folder(vendors[backend].usual[i], library, vendors[backend].recent, out);
    return found || by_name(library, 0, out);
}

sw_status sw_locate_compiler(sw_backend backend, sw_toolkit_place *out, sw_diag *diag)
{
    const char *name = vendors[backend].name, *library = vendors[backend].library;
    if (*chosen ? in_folder(chosen, library, any_version, out)
                : search(backend, library, warning_stream, out))
        return SW_OK;
    if (*chosen)
        return sw_fail(diag, SW_ERR_INPUT, "--toolkit: %.800s holds no %s (%s.so)", chosen, name, library);
    return sw_fail(diag, SW_ERR_UNSUPPORTED,
                   "%s, from %s, is not installed (no %s.so was found; --toolkit or %s names its folder)",
                   name, backend == SW_CUDA ? "the CUDA Toolkit" : "ROCm 6 or later", library,
                   vendors[backend].variables[0]);
}

sw_status sw_locate_hip_runtime(sw_toolkit_place *out, sw_diag *diag)
{
    if (in_folder(chosen, "libamdhip64", any_version, out) || search(SW_HIP, "libamdhip64", NULL, out))
        return SW_OK;
    return sw_fail(diag, SW_ERR_UNSUPPORTED,
                   "AMD's HIP runtime, from ROCm 6 or later, is not installed (no libamdhip64.so was found)");
}

void sw_locate_roots(sw_backend backend, const char *out[static SW_TOOLKIT_ROOTS])
{
    for (size_t i = 0; i < SW_COUNT(vendors->variables); i++)
        *out++ = variable(vendors[backend].variables[i]);
    *out++ = NULL;
    for (size_t i = 0; i < SW_COUNT(vendors->usual); i++)
        *out++ = vendors[backend].usual[i];
}

/* Count list[count], unless an earlier one has its root. */
static size_t keep_if_new(const sw_toolkit_place *list, size_t count)
{
    size_t i = 0;
    while (strcmp(list[i].root, list[count].root) != 0)
        i++;
    return count + (i == count);
}

size_t sw_locate_all(sw_backend backend, sw_toolkit_place out[static SW_MOST_TOOLKITS])
{
    const char *library = vendors[backend].library, *roots[SW_TOOLKIT_ROOTS];
    size_t count = in_folder(chosen, library, any_version, out);
    sw_locate_roots(backend, roots);
    for (size_t i = 0; i < SW_TOOLKIT_ROOTS; i++) {
        const char *versions = i < SW_COUNT(vendors->variables) ? any_version : vendors[backend].recent;
        if (roots[i] ? in_folder(roots[i], library, versions, &out[count])
                     : on_system_path(backend, library, &out[count]))
            count = keep_if_new(out, count);
    }
    if (in_folder(variable("CONDA_PREFIX"), library, any_version, &out[count]))
        count = keep_if_new(out, count);
    glob_t others = { 0 };
    glob(vendors[backend].others, GLOB_BRACE, NULL, &others);
    for (size_t i = 0; i < others.gl_pathc && count < SW_MOST_TOOLKITS; i++)
        if (in_folder(others.gl_pathv[i], library, vendors[backend].recent, &out[count]))
            count = keep_if_new(out, count);
    globfree(&others);
    return count;
}
