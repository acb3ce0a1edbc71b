#ifndef SW_CLI_VET_REQUEST_H
#define SW_CLI_VET_REQUEST_H

/* What `vet` is asked to do: the flags of the file's `// scopewise:` comments, and then the command line's.
 */

#include "cli/command.h"
#include "vet/launch/compile.h"
#include "vet/vet.h"

typedef struct {
    sw_launch_request launches[SW_MOST_LAUNCHES];
    sw_vet_options options;
    sw_words compiler_flags;
    const char *system_folders[SW_MOST_WORDS + 1];
} sw_vet_request;

/* `out` starts zeroed. `text` is the contents of the file that `args` names. */
sw_status sw_vet_request_read(sw_arena *arena, const sw_args *args, const sw_text *text, sw_vet_request *out,
                              sw_diag *diag);

#endif
