#include "toolchain/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void *open_library(const char *name, const char *const *folders)
{
    void *library = dlopen(name, RTLD_NOW);
    for (; !library && folders && *folders; folders++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", *folders, name);
        library = dlopen(path, RTLD_NOW);
    }
    return library;
}

sw_status sw_library_load(const char *what, const char *const *names, const char *const *folders,
                          const sw_symbol *symbols, size_t symbol_count, sw_diag *diag)
{
    void *library = NULL;
    for (const char *const *name = names; *name && !library; name++)
        library = open_library(*name, folders);
    if (!library)
        library = dlopen(names[0], RTLD_NOW); /* again, for the message about the usual name */
    if (!library)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s is not installed (%s)", what, dlerror());
    for (size_t i = 0; i < symbol_count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return sw_fail(diag, SW_ERR_UNSUPPORTED, "%s is too old: it lacks %s", what, symbols[i].name);
        memcpy(symbols[i].slot, &address, sizeof address);
    }
    return SW_OK;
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
