/* A device as a run sees it: a stand-in that passes everything to a worker process, and replaces a worker
 * that has failed. */
#include "device/worker/worker_client.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    sw_device device;
    sw_open_request which;
    sw_worker_client worker;
    bool sent[SW_DEVICE_PROGRAMS];
} remote;

static sw_status start(remote *self, sw_diag *diag)
{
    memset(self->sent, 0, sizeof self->sent);
    SW_TRY(sw_worker_start(&self->worker, diag));
    sw_text request = { 0 }, info = { 0 };
    sw_text_append(&request, &self->which, sizeof self->which);
    sw_status status = sw_worker_request(&self->worker, SW_MESSAGE_OPEN, &request, &info, diag);
    if (status == SW_OK && info.size == sizeof(sw_device_info))
        memcpy(&self->device.info, info.data, sizeof(sw_device_info));
    sw_text_close(&info);
    return status;
}

static sw_status send_program(remote *self, const sw_compiled_test *program, sw_diag *diag)
{
    sw_text message = { 0 };
    sw_text_append(&message, program, sizeof *program);
    sw_text_append(&message, program->question, program->layout.comparison_count * sizeof(sw_comparison));
    sw_text_append(&message, program->kernel.data, program->kernel.size);
    sw_text_append(&message, program->host_code.data, program->host_code.size);
    SW_TRY(sw_worker_request(&self->worker, SW_MESSAGE_PROGRAM, &message, NULL, diag));
    self->sent[program->id] = true;
    return SW_OK;
}

static sw_status remote_run(sw_device *device, const sw_trial *trials, size_t count, sw_text *outcomes,
                            sw_diag *diag)
{
    remote *self = (remote *)device;
    if (!self->worker.pid)
        SW_TRY(start(self, diag));
    for (size_t i = 0; i < count; i++)
        if (!self->sent[trials[i].program->id])
            SW_TRY(send_program(self, trials[i].program, diag));
    sw_text message = { 0 };
    for (size_t i = 0; i < count; i++) {
        sw_trial trial = trials[i];
        trial.program = (const sw_compiled_test *)(uintptr_t)trials[i].program->id;
        sw_text_append(&message, &trial, sizeof trial);
    }
    return sw_worker_request(&self->worker, SW_MESSAGE_RUN, &message, outcomes, diag);
}

static void remote_forget(sw_device *device)
{
    remote *self = (remote *)device;
    sw_diag ignored; /* a worker that has gone has forgotten */
    if (self->worker.pid)
        sw_worker_request(&self->worker, SW_MESSAGE_FORGET, &(sw_text){ 0 }, NULL, &ignored);
    memset(self->sent, 0, sizeof self->sent);
}

static void remote_close(sw_device *device)
{
    sw_worker_stop(&((remote *)device)->worker);
    free(device);
}

sw_status sw_device_open(sw_backend backend, unsigned index, sw_device **out, sw_diag *diag)
{
    remote *self = calloc(1, sizeof *self);
    if (!self)
        return sw_fail_nomem(diag);
    self->device = (sw_device){ .run = remote_run, .forget = remote_forget, .close = remote_close };
    self->worker.what = "the device";
    self->which = (sw_open_request){ backend, index, "" };
    snprintf(self->which.toolkit, sizeof self->which.toolkit, "%s", sw_toolkit_chosen());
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
