#include "base/scratch.h"

#include "base/file.h"
#include "base/process.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

sw_status sw_scratch_open(sw_scratch *scratch, sw_diag *diag)
{
    /* A compiler that outlives its parent may add a file while the folder is being emptied. */
    static const char script[] =
        "exec >/dev/null 2>&1; read -r _ <&3; rm -rf -- \"$0\" || { sleep 1; rm -rf -- \"$0\"; }";
    *scratch = (sw_scratch){ 0 };
    sw_status status = sw_folder_temporary(&scratch->path, diag);
    int ends[2];
    if (status != SW_OK)
        sw_text_close(&scratch->path);
    if (status != SW_OK || pipe2(ends, O_CLOEXEC) != 0)
        return status;
    const sw_process cleaner = { .argv =
                                     (const char *[]){ "/bin/sh", "-c", script, scratch->path.data, NULL },
                                 .fds = { [2] = ends[0] },
                                 .own_session = true };
    if (sw_process_start(&cleaner, &scratch->cleaner) == 0)
        scratch->fd = ends[1];
    else
        close(ends[1]);
    close(ends[0]);
    return SW_OK;
}

void sw_scratch_close(sw_scratch *scratch)
{
    if (scratch->path.size)
        sw_folder_remove(scratch->path.data);
    if (scratch->cleaner) {
        kill(scratch->cleaner, SIGKILL);
        sw_process_wait(scratch->cleaner);
        close(scratch->fd);
    }
    sw_text_close(&scratch->path);
    scratch->cleaner = 0;
}
