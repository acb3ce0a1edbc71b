#include "device/link.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a worker may be silent before it counts as stuck. */
static double silence_limit(void)
{
    const char *text = getenv("SCOPEWISE_WATCHDOG");
    double seconds = text ? strtod(text, NULL) : 0;
    return seconds > 0 ? seconds : 60;
}

int sw_link_stop(sw_link *link)
{
    int status = 0;
    if (link->pid) {
        kill(link->pid, SIGKILL);
        while (waitpid(link->pid, &status, 0) < 0 && errno == EINTR)
            continue;
        close(link->fd);
    }
    link->pid = 0;
    return status;
}

static sw_status lost_worker(sw_link *link, sw_diag *diag)
{
    char byte;
    bool stuck = recv(link->fd, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN;
    int status = sw_link_stop(link);
    if (stuck)
        return sw_fail(diag, SW_ERR_SYSTEM, "%s gave no answer for %g s, and was stopped", link->what,
                       silence_limit());
    return sw_fail(diag, SW_ERR_SYSTEM, "the process that holds %s died (%s)", link->what,
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

sw_status sw_link_ask(sw_link *link, sw_wire_kind kind, const void *bytes, size_t size, sw_text *answer,
                      sw_diag *diag)
{
    if (!sw_wire_send(link->fd, kind, bytes, size))
        return lost_worker(link, diag);
    if (!answer)
        return SW_OK;
    size_t start = answer->size;
    if (!sw_wire_receive(link->fd, silence_limit(), &kind, answer))
        return lost_worker(link, diag);
    if (kind == SW_WIRE_DONE)
        return SW_OK;
    sw_wire_failure failure;
    memcpy(&failure, answer->data + start, sizeof failure);
    sw_link_stop(link);
    *diag = failure.diag;
    return failure.status;
}

/* Returns 0 or an errno value. */
static int spawn_worker(int fd, pid_t *pid)
{
    char *argv[] = { "scopewise", SW_WORKER_FLAG, NULL };
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, fd, SW_WIRE_FD);
    if (!error) /* whatever a driver prints must not end up in JSON */
        error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (!error)
        error = posix_spawn(pid, "/proc/self/exe", &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

sw_status sw_link_start(sw_link *link, sw_diag *diag)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot start a worker process: %s", strerror(errno));
    int error = spawn_worker(ends[1], &link->pid);
    close(ends[1]);
    link->fd = ends[0];
    if (error) {
        close(ends[0]);
        link->pid = 0;
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot start a worker process: %s", strerror(error));
    }
    return SW_OK;
}
