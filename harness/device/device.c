/* A device as a run sees it: a stand-in that passes everything to a worker process, and replaces a worker
 * that has failed. */
#include "device/wire.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    sw_device device;
    sw_wire_open which;
    pid_t pid; /* 0 while there is no worker */
    int fd;
    bool sent[SW_DEVICE_PROGRAMS];
} remote;

/* How long a worker may be silent before it counts as stuck. */
static double silence_limit(void)
{
    const char *text = getenv("SCOPEWISE_WATCHDOG");
    double seconds = text ? strtod(text, NULL) : 0;
    return seconds > 0 ? seconds : 60;
}

/* Returns the worker's wait status. */
static int stop(remote *self)
{
    int status = 0;
    if (self->pid) {
        kill(self->pid, SIGKILL);
        while (waitpid(self->pid, &status, 0) < 0 && errno == EINTR)
            continue;
        close(self->fd);
    }
    self->pid = 0;
    memset(self->sent, 0, sizeof self->sent);
    return status;
}

static sw_status lost_worker(remote *self, sw_diag *diag)
{
    char byte;
    bool stuck = recv(self->fd, &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN;
    int status = stop(self);
    if (stuck)
        return sw_fail(diag, SW_ERR_SYSTEM, "the device gave no answer for %g s, and was stopped",
                       silence_limit());
    return sw_fail(diag, SW_ERR_SYSTEM, "the process that holds the device died (%s)",
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

static sw_status ask(remote *self, sw_wire_kind kind, const void *bytes, size_t size, sw_text *answer,
                     sw_diag *diag)
{
    size_t start = answer->size;
    if (!sw_wire_send(self->fd, kind, bytes, size) ||
        !sw_wire_receive(self->fd, silence_limit(), &kind, answer))
        return lost_worker(self, diag);
    if (kind == SW_WIRE_DONE)
        return SW_OK;
    sw_wire_failure failure;
    memcpy(&failure, answer->data + start, sizeof failure);
    stop(self);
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

static sw_status start(remote *self, sw_diag *diag)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot start a worker process: %s", strerror(errno));
    int error = spawn_worker(ends[1], &self->pid);
    close(ends[1]);
    self->fd = ends[0];
    if (error) {
        close(ends[0]);
        self->pid = 0;
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot start a worker process: %s", strerror(error));
    }
    sw_text facts = { 0 };
    sw_status status = ask(self, SW_WIRE_OPEN, &self->which, sizeof self->which, &facts, diag);
    if (status == SW_OK && facts.size == sizeof(sw_facts))
        memcpy(&self->device.facts, facts.data, sizeof(sw_facts));
    sw_text_close(&facts);
    return status;
}

static sw_status send_program(remote *self, const sw_program *program, sw_diag *diag)
{
    sw_text message = { 0 };
    sw_text_append(&message, program, sizeof *program);
    sw_text_append(&message, program->question, program->layout.comparison_count * sizeof(sw_comparison));
    sw_text_append(&message, program->kernel.data, program->kernel.size);
    sw_text_append(&message, program->host_code.data, program->host_code.size);
    sw_status status = sw_text_status(&message, diag);
    if (status == SW_OK && !sw_wire_send(self->fd, SW_WIRE_PROGRAM, message.data, message.size))
        status = lost_worker(self, diag);
    self->sent[program->id] = status == SW_OK;
    sw_text_close(&message);
    return status;
}

static sw_status remote_run(sw_device *device, const sw_trial *trials, size_t count, sw_text *outcomes,
                            sw_diag *diag)
{
    remote *self = (remote *)device;
    if (!self->pid)
        SW_TRY(start(self, diag));
    for (size_t i = 0; i < count; i++)
        if (!self->sent[trials[i].program->id])
            SW_TRY(send_program(self, trials[i].program, diag));
    sw_text message = { 0 };
    for (size_t i = 0; i < count; i++) {
        sw_trial trial = trials[i];
        trial.program = (const sw_program *)(uintptr_t)trials[i].program->id;
        sw_text_append(&message, &trial, sizeof trial);
    }
    sw_status status = sw_text_status(&message, diag);
    if (status == SW_OK)
        status = ask(self, SW_WIRE_RUN, message.data, message.size, outcomes, diag);
    sw_text_close(&message);
    return status;
}

static void remote_forget(sw_device *device)
{
    remote *self = (remote *)device;
    if (self->pid && !sw_wire_send(self->fd, SW_WIRE_FORGET, NULL, 0))
        stop(self);
    memset(self->sent, 0, sizeof self->sent);
}

static void remote_close(sw_device *device)
{
    stop((remote *)device);
    free(device);
}

sw_status sw_device_open(sw_backend backend, unsigned index, sw_device **out, sw_diag *diag)
{
    remote *self = calloc(1, sizeof *self);
    if (!self)
        return sw_fail_nomem(diag);
    self->device = (sw_device){ .run = remote_run, .forget = remote_forget, .close = remote_close };
    self->which = (sw_wire_open){ backend, index };
    sw_status status = start(self, diag);
    *out = status == SW_OK ? &self->device : NULL;
    if (status != SW_OK)
        free(self);
    return status;
}

void sw_device_close(sw_device *device)
{
    if (device)
        device->close(device);
}
