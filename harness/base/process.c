#include "base/process.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int sw_process_start(const char *path, const char *const *argv, const char *folder, const int fds[static 3],
                     pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int i = 0; i < 3 && !error; i++)
        error = fds[i] >= 0 ? posix_spawn_file_actions_adddup2(&actions, fds[i], 1 + i) : 0;
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!error && folder)
        error = posix_spawn_file_actions_addchdir_np(&actions, folder);
    if (!error)
        error = posix_spawnp(pid, path, &actions, NULL, (char *const *)argv, environ);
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
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot run %s: %s", argv[0], strerror(errno));
    pid_t pid = 0;
    int error = sw_process_start(argv[0], argv, folder, (int[]){ ends[1], ends[1], -1 }, &pid);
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
    if (result != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "%s failed: %.800s", argv[0], sw_text_string(output) + start);
    return sw_text_status(output, diag);
}
