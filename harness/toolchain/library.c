#include "toolchain/library.h"

#include "toolchain/locate.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

sw_status sw_library_load(const char *what, const char *path, const sw_symbol *symbols, size_t symbol_count,
                          sw_diag *diag)
{
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s %s (%s)", what,
                       strchr(path, '/') ? "cannot be loaded" : "is not installed", dlerror());
    for (size_t i = 0; i < symbol_count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s is too old: %.800s lacks %s", what, path,
                           symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return SW_OK;
}

void sw_library_load_beside(const char *path, const char *pattern)
{
    char folder[SW_PATH_BYTES], found[SW_PATH_BYTES];
    snprintf(folder, sizeof folder, "%s", path);
    if (sw_locate_below(dirname(folder), pattern, found))
        (void)dlopen(found, RTLD_NOW);
}

void sw_library_release(const void *slot, const char *stem, char *out, size_t size)
{
    void *function;
    memcpy(&function, slot, sizeof function);
    Dl_info info;
    char path[PATH_MAX];
    const char *name = dladdr(function, &info) && realpath(info.dli_fname, path) ? strstr(path, stem) : NULL;
    snprintf(out, size, "%s", name ? name + strlen(stem) : "");
}
