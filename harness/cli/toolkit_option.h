#ifndef SW_CLI_TOOLKIT_OPTION_H
#define SW_CLI_TOOLKIT_OPTION_H

#include "cli/command.h"
#include "toolchain/toolkit.h"

/* clang-format off */
#define SW_OPTION_TOOLKIT { "toolkit", "DIR", "compile with this CUDA or ROCm root, or conda environment" }
/* clang-format on */

/* Choose the folder that --toolkit names, or none. SW_ERR_INPUT if it is not a folder. */
sw_status sw_args_toolkit_folder(const sw_args *args, sw_diag *diag);

/* The same, and see that the folder has a working compiler: that of `backend`, or if that is NULL, of any. */
sw_status sw_args_toolkit(const sw_args *args, const sw_backend *backend, sw_diag *diag);

/* Whether --toolkit leaves this back end open. It never does the cpu back end, which would not use it. */
bool sw_toolkit_serves(sw_backend backend);

#endif
