#include "campaign/assignment.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const sw_assignment *assignment;
    pthread_mutex_t *callbacks;
    pthread_t thread;
    bool has_thread;
    sw_status status;
    sw_diag diag;
} device_thread;

static sw_status finish_in_turn(void *context, json_t *test, sw_diag *diag)
{
    const device_thread *self = context;
    const sw_campaign *campaign = &self->assignment->campaign;
    pthread_mutex_lock(self->callbacks);
    sw_status status = campaign->finish(campaign->context, test, diag);
    pthread_mutex_unlock(self->callbacks);
    return status;
}

static void show_in_turn(void *context, const sw_progress *progress)
{
    const device_thread *self = context;
    const sw_campaign *campaign = &self->assignment->campaign;
    pthread_mutex_lock(self->callbacks);
    campaign->progress(campaign->context, progress);
    pthread_mutex_unlock(self->callbacks);
}

static void *carry_out(void *argument)
{
    device_thread *self = argument;
    const sw_assignment *assignment = self->assignment;
    sw_campaign campaign = assignment->campaign;
    campaign.finish = finish_in_turn;
    campaign.progress = campaign.progress ? show_in_turn : NULL;
    campaign.context = self;
    self->status = assignment->soak.make
                       ? sw_soak_run(&campaign, &assignment->soak, &self->diag)
                       : sw_campaign_run(&campaign, assignment->jobs, assignment->job_count, &self->diag);
    return NULL;
}

sw_status sw_assignments_run(const sw_assignment *assignments, size_t count, sw_diag *diag)
{
    pthread_mutex_t callbacks = PTHREAD_MUTEX_INITIALIZER;
    device_thread *threads = calloc(count, sizeof *threads);
    if (!threads)
        return sw_fail_nomem(diag);
    for (size_t i = 0; i < count; i++) {
        threads[i] = (device_thread){ .assignment = &assignments[i], .callbacks = &callbacks };
        threads[i].has_thread = i && pthread_create(&threads[i].thread, NULL, carry_out, &threads[i]) == 0;
    }
    sw_status status = SW_OK;
    for (device_thread *each = threads; each < threads + count; each++) {
        if (each->has_thread)
            pthread_join(each->thread, NULL);
        else
            carry_out(each);
        if (status == SW_OK && (status = each->status) != SW_OK)
            *diag = each->diag;
    }
    free(threads);
    return status;
}
