#include "device/worker/worker_client.h"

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

int sw_worker_stop(sw_worker_client *worker)
{
    int status = 0;
    if (worker->pid) {
        kill(worker->pid, SIGKILL);
        while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
            continue;
        close(worker->fd);
    }
    worker->pid = 0;
    return status;
}

static sw_status lost_worker(sw_worker_client *worker, sw_diag *diag)
{
    char byte;
    bool stuck = recv(worker->fd, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN;
    int status = sw_worker_stop(worker);
    if (stuck)
        return sw_fail(diag, SW_ERR_SYSTEM, "%s gave no answer for %g s, and was stopped", worker->what,
                       silence_limit());
    return sw_fail(diag, SW_ERR_SYSTEM, "the process that holds %s died (%s)", worker->what,
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

sw_status sw_worker_request(sw_worker_client *worker, sw_message_kind kind, const void *bytes, size_t size,
                            sw_text *answer, sw_diag *diag)
{
    if (!sw_message_send(worker->fd, kind, bytes, size))
        return lost_worker(worker, diag);
    if (!answer)
        return SW_OK;
    size_t start = answer->size;
    if (!sw_message_receive(worker->fd, silence_limit(), &kind, answer))
        return lost_worker(worker, diag);
    if (kind == SW_MESSAGE_DONE)
        return SW_OK;
    sw_failure_reply failure;
    memcpy(&failure, answer->data + start, sizeof failure);
    sw_worker_stop(worker);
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
    error = posix_spawn_file_actions_adddup2(&actions, fd, SW_WORKER_FD);
    if (!error) /* whatever a driver prints must not end up in JSON */
        error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (!error)
        error = posix_spawn(pid, "/proc/self/exe", &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

sw_status sw_worker_start(sw_worker_client *worker, sw_diag *diag)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot start a worker process: %s", strerror(errno));
    int error = spawn_worker(ends[1], &worker->pid);
    close(ends[1]);
    worker->fd = ends[0];
    if (error) {
        close(ends[0]);
        worker->pid = 0;
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot start a worker process: %s", strerror(error));
    }
    return SW_OK;
}
