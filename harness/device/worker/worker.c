/* The process that holds a device or a compiler. A GPU fault spoils the whole process, so the run itself
 * stays out of it. */
#include "device/streams/streams.h"
#include "device/worker/protocol.h"
#include "toolchain/rtc.h"

#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>

typedef struct {
    sw_device *device;
    sw_arena arena;
    sw_compiled_test *programs[SW_DEVICE_PROGRAMS];
} worker_state;

static sw_status open_device(worker_state *self, const sw_open_request *which, sw_text *answer, sw_diag *diag)
{
    sw_toolkit_choose(which->toolkit, NULL);
    SW_TRY(which->backend == SW_CPU ? sw_cpu_device_open(which->index, &self->device, diag)
                                    : sw_gpu_device_open(which->backend, which->index, &self->device, diag));
    sw_text_append(answer, &self->device->info, sizeof self->device->info);
    return sw_text_status(answer, diag);
}

static bool keep_program(worker_state *self, const sw_text *message)
{
    sw_compiled_test *program = sw_arena_copy(&self->arena, message->data, 1, sizeof *program);
    if (!program)
        return false;
    const char *at = message->data + sizeof *program;
    program->question =
        sw_arena_copy(&self->arena, at, program->layout.comparison_count, sizeof(sw_comparison));
    at += program->layout.comparison_count * sizeof(sw_comparison);
    program->kernel.data = sw_arena_string(&self->arena, at, program->kernel.size);
    program->host_code.data =
        sw_arena_string(&self->arena, at + program->kernel.size, program->host_code.size);
    self->programs[program->id] = program;
    return program->question && program->kernel.data && program->host_code.data;
}

static sw_status run_trials(worker_state *self, sw_text *message, sw_text *outcomes, sw_diag *diag)
{
    sw_trial *trials = (sw_trial *)(void *)message->data;
    size_t count = message->size / sizeof *trials;
    for (size_t i = 0; i < count; i++)
        trials[i].program = self->programs[(uintptr_t)trials[i].program];
    return self->device->run(self->device, trials, count, outcomes, diag);
}

static sw_status compile(sw_text *request, sw_text *image, sw_diag *diag)
{
    enum { KEPT_BYTES = 32 << 20 };
    mallopt(M_TOP_PAD, KEPT_BYTES); /* else each kernel gives back the memory that the next must fault in */
    static bool loaded;
    sw_compiler *compiler = (void *)request->data;
    if (!loaded)
        SW_TRY(sw_rtc_load(&compiler->toolkit, diag));
    loaded = true;
    return sw_compile_uncached(compiler, request->data + sizeof *compiler, image, diag);
}

static sw_status answer_to(worker_state *self, sw_message_kind kind, sw_text *message, sw_text *answer,
                           sw_diag *diag)
{
    if (kind == SW_MESSAGE_COMPILE)
        return compile(message, answer, diag);
    if (kind == SW_MESSAGE_STREAMS)
        return sw_second_process_serve(message, diag);
    if (kind == SW_MESSAGE_TOOLKIT) {
        SW_TRY(sw_rtc_open((void *)message->data, diag));
        sw_text_append(answer, message->data, message->size);
        return sw_text_status(answer, diag);
    }
    return self->device ? run_trials(self, message, answer, diag)
                        : open_device(self, (const void *)message->data, answer, diag);
}

/* False when the worker should end. */
static bool serve(worker_state *self, sw_message_kind kind, sw_text *message)
{
    if (kind == SW_MESSAGE_PROGRAM)
        return keep_program(self, message);
    if (kind == SW_MESSAGE_FORGET && self->device) {
        self->device->forget(self->device);
        sw_arena_close(&self->arena);
        return true;
    }
    sw_text answer = { 0 };
    sw_failure_reply result = { 0 };
    result.status = answer_to(self, kind, message, &answer, &result.diag);
    bool sent = result.status == SW_OK
                    ? sw_message_send(SW_WORKER_FD, SW_MESSAGE_DONE, answer.data, answer.size)
                    : sw_message_send(SW_WORKER_FD, SW_MESSAGE_FAILED, &result, sizeof result);
    sw_text_close(&answer);
    return sent && result.status == SW_OK;
}

int sw_worker_main(void)
{
    /* The run decides when to stop, and takes its worker along however it ends. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct rlimit files; /* host code holds a descriptor a program */
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }

    worker_state *self = calloc(1, sizeof *self);
    if (!self)
        return EXIT_FAILURE;
    sw_text message = { 0 };
    sw_message_kind kind;
    while (sw_message_receive(SW_WORKER_FD, HUGE_VAL, &kind, &message) && serve(self, kind, &message))
        sw_text_clear(&message);
    sw_device_close(self->device);
    sw_text_close(&message);
    sw_arena_close(&self->arena);
    free(self);
    return EXIT_SUCCESS;
}
