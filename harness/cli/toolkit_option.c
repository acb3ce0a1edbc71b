#include "cli/toolkit_option.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

sw_status sw_args_toolkit_folder(const sw_args *args, sw_diag *diag)
{
    const char *folder = sw_args_text(args, "toolkit", NULL);
    char real[PATH_MAX] = "";
    struct stat info;
    if (folder && (!realpath(folder, real) || stat(real, &info) != 0))
        return sw_fail(diag, SW_ERR_INPUT, "--toolkit: cannot open '%.800s': %s", folder, strerror(errno));
    if (folder && !S_ISDIR(info.st_mode))
        return sw_fail(diag, SW_ERR_INPUT, "--toolkit: %.800s is not a folder", folder);
    if (folder && (strlen(real) > SW_PATH_BYTES / 2 || strlen(folder) > SW_PATH_BYTES / 2))
        return sw_fail(diag, SW_ERR_INPUT,
                       "--toolkit: the path of %.800s is longer than the limit of %d bytes", folder,
                       SW_PATH_BYTES / 2);
    sw_toolkit_choose(folder ? folder : "", stderr);
    return SW_OK;
}

bool sw_toolkit_serves(sw_backend backend)
{
    sw_toolkit_place place;
    sw_diag ignored;
    return !*sw_toolkit_chosen() ||
           (backend != SW_CPU && sw_locate_compiler(backend, &place, &ignored) == SW_OK);
}

sw_status sw_args_toolkit(const sw_args *args, const sw_backend *backend, sw_diag *diag)
{
    SW_TRY(sw_args_toolkit_folder(args, diag));
    const char *folder = sw_toolkit_chosen();
    if (!*folder)
        return SW_OK;
    if (backend && *backend == SW_CPU)
        return sw_fail(diag, SW_ERR_INPUT,
                       "--toolkit: the cpu back end would not use %.800s. SCOPEWISE_CC names its compiler",
                       folder);
    if (!sw_toolkit_serves(SW_CUDA) && !sw_toolkit_serves(SW_HIP))
        return sw_fail(diag, SW_ERR_INPUT,
                       "--toolkit: %.800s holds no NVRTC (libnvrtc.so) or hipRTC (libhiprtc.so)", folder);
    sw_toolkit toolkit;
    return sw_toolkit_open(&toolkit,
                           backend                      ? *backend
                           : sw_toolkit_serves(SW_CUDA) ? SW_CUDA
                                                        : SW_HIP,
                           diag);
}
