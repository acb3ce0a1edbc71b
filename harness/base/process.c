#include "base/process.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* This process's environment with `tmpdir`, a whole entry, in place of its TMPDIR. The caller frees the
 * array. */
static char **environment_with(char *tmpdir)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **copy = calloc(count + 2, sizeof *copy), **at = copy;
    for (size_t i = 0; copy && i < count; i++)
        if (!tmpdir || strncmp(environ[i], "TMPDIR=", strlen("TMPDIR=")) != 0)
            *at++ = environ[i];
    if (copy)
        *at = tmpdir;
    return copy;
}

static int spawn(const sw_process *process, posix_spawn_file_actions_t *actions, pid_t *pid)
{
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error)
        return error;
    posix_spawnattr_setflags(&attributes, process->own_session ? POSIX_SPAWN_SETSID : 0);
    sw_text tmpdir = { 0 };
    if (process->temporary)
        sw_text_format(&tmpdir, "TMPDIR=%s", process->temporary);
    char **environment = tmpdir.failed ? NULL : environment_with(tmpdir.data);
    error = environment ? posix_spawnp(pid, process->path ? process->path : process->argv[0], actions,
                                       &attributes, (char *const *)process->argv, environment)
                        : ENOMEM;
    free((void *)environment);
    sw_text_close(&tmpdir);
    posix_spawnattr_destroy(&attributes);
    return error;
}

int sw_process_start(const sw_process *process, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int i = 0; i < 3 && !error; i++)
        error = process->fds[i] ? posix_spawn_file_actions_adddup2(&actions, process->fds[i], 1 + i) : 0;
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error && process->folder)
        error = posix_spawn_file_actions_addchdir_np(&actions, process->folder);
    if (!error)
        error = spawn(process, &actions, pid);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

int sw_process_wait(pid_t pid)
{
    int status = -1;
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

/* False if the deadline came before the end of the output. */
static bool drain(int fd, double deadline, sw_text *output)
{
    while (sw_clock_seconds() < deadline) {
        struct pollfd waiting = { .fd = fd, .events = POLLIN };
        if (poll(&waiting, 1, 100) <= 0)
            continue;
        char chunk[16384];
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got > 0)
            sw_text_append(output, chunk, (size_t)got);
        else if (got == 0 || errno != EINTR)
            return true;
    }
    return false;
}

sw_status sw_process_run(const char *const *argv, const char *folder, double seconds, sw_text *output,
                         sw_diag *diag)
{
    return sw_process_capture((sw_process){ .argv = argv, .folder = folder }, seconds, output, diag);
}

sw_status sw_process_capture(sw_process process, double seconds, sw_text *output, sw_diag *diag)
{
    const char *const *argv = process.argv;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot run %s: %s", argv[0], strerror(errno));
    pid_t pid = 0;
    process.fds[0] = process.fds[1] = ends[1];
    int error = sw_process_start(&process, &pid);
    close(ends[1]);
    size_t start = output->size;
    bool in_time = !error && drain(ends[0], sw_clock_seconds() + seconds, output);
    close(ends[0]);
    if (error)
        return sw_fail(diag, SW_ERR_UNSUPPORTED, "cannot run %s: %s", argv[0], strerror(error));

    if (!in_time)
        kill(pid, SIGKILL);
    int result = sw_process_wait(pid);
    if (!in_time)
        return sw_fail(diag, SW_ERR_SYSTEM, "%s did not end within %g s", argv[0], seconds);
    if (WIFSIGNALED(result))
        return sw_fail(diag, SW_ERR_SYSTEM, "%s died (%s): %.800s", argv[0], strsignal(WTERMSIG(result)),
                       sw_text_string(output) + start);
    if (result != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "%s failed: %.800s", argv[0], sw_text_string(output) + start);
    return sw_text_status(output, diag);
}
