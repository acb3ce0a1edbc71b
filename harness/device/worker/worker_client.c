#include "device/worker/worker_client.h"

#include "base/process.h"

#include <errno.h>
#include <signal.h>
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
        status = sw_process_wait(worker->pid);
        close(worker->fd);
    }
    worker->pid = 0;
    sw_scratch_close(&worker->scratch);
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

sw_status sw_worker_request(sw_worker_client *worker, sw_message_kind kind, sw_text *request, sw_text *answer,
                            sw_diag *diag)
{
    sw_status status = sw_text_status(request, diag);
    bool sent = status == SW_OK && sw_message_send(worker->fd, kind, request->data, request->size);
    sw_text_close(request);
    SW_TRY(status);
    if (!sent)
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
    answer->data[answer->size = start] = '\0';
    sw_worker_stop(worker);
    *diag = failure.diag;
    return failure.status;
}

sw_status sw_worker_start(sw_worker_client *worker, sw_diag *diag)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return sw_fail(diag, SW_ERR_SYSTEM, "cannot start a worker process: %s", strerror(errno));
    /* hipRTC compiles in temporary folders, which it cannot remove when it is killed. Nothing else needs one.
     */
    sw_diag ignored;
    sw_scratch_open(&worker->scratch, &ignored);
    const sw_process process = { .argv = (const char *[]){ "scopewise", SW_WORKER_FLAG, NULL },
                                 .path = "/proc/self/exe",
                                 .temporary = worker->scratch.path.data,
                                 .fds = { STDERR_FILENO, 0,
                                          ends[1] } }; /* what a driver prints must not end up in JSON */
    int error = sw_process_start(&process, &worker->pid);
    close(ends[1]);
    worker->fd = ends[0];
    if (!error)
        return SW_OK;
    close(ends[0]);
    worker->pid = 0;
    sw_scratch_close(&worker->scratch);
    return sw_fail(diag, SW_ERR_SYSTEM, "cannot start a worker process: %s", strerror(error));
}

static sw_status compile_in_worker(const sw_compiler *compiler, const char *source, sw_text *image,
                                   sw_diag *diag)
{
    sw_worker_client *worker = compiler->delegate_context;
    if (!worker->pid)
        SW_TRY(sw_worker_start(worker, diag));
    sw_text request = { 0 };
    sw_text_append(&request, compiler, sizeof *compiler);
    sw_text_put(&request, source);
    return sw_worker_request(worker, SW_MESSAGE_COMPILE, &request, image, diag);
}

void sw_worker_take_compiler(sw_worker_client *worker, sw_compiler *compiler)
{
    worker->what = "the compiler";
    compiler->delegate = *compiler->toolkit.program ? NULL : compile_in_worker;
    compiler->delegate_context = worker;
}

sw_status sw_worker_describe_toolkit(sw_toolkit *toolkit, sw_diag *diag)
{
    sw_worker_client worker = { .what = "the compiler" };
    sw_text request = { 0 }, answer = { 0 };
    SW_TRY(sw_worker_start(&worker, diag));
    sw_text_append(&request, toolkit, sizeof *toolkit);
    sw_status status = sw_worker_request(&worker, SW_MESSAGE_TOOLKIT, &request, &answer, diag);
    if (status == SW_OK)
        memcpy(toolkit, answer.data, sizeof *toolkit);
    sw_text_close(&answer);
    sw_worker_stop(&worker);
    return status;
}
