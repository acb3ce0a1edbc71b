#include "campaign/soak.h"

#include "base/clock.h"
#include "reports/results/results.h"

enum { FIRST_ROUND = 4, LARGEST_ROUND = 256, ROUND_SECONDS = 10 };
static const double seconds_a_test = 0.02;

/* A test is handed over several times as it runs. `context` is an object from each hash to the latest. */
static sw_status keep_latest(void *context, json_t *test, sw_diag *diag)
{
    json_object_del(test, "index");
    bool failed = json_object_set_new(test, "soak", json_true()) != 0 ||
                  json_object_set(context, sw_field_text(test, "hash"), test) != 0;
    json_decref(test);
    return failed ? sw_fail_nomem(diag) : SW_OK;
}

static sw_status run_round(const sw_campaign *campaign, const sw_soak *soak, sw_random *seeds, size_t count,
                           sw_diag *diag)
{
    sw_arena arena = { 0 };
    sw_suite_entry entries[LARGEST_ROUND];
    sw_job jobs[LARGEST_ROUND];
    json_t *latest = json_object(), *test;
    sw_campaign round = *campaign;
    round.seconds = seconds_a_test * (double)count;
    round.seed = sw_random_next(seeds);
    round.forgets = true;
    round.finish = keep_latest;
    round.progress = NULL;
    round.context = latest;

    sw_status status = SW_OK;
    for (size_t i = 0; i < count && status == SW_OK; i++) {
        entries[i] = (sw_suite_entry){ .origin = "soak", .family = "soak" };
        jobs[i] = (sw_job){ &entries[i], i };
        status = soak->make(&arena, sw_random_next(seeds) >> 16, &entries[i].test, diag);
    }
    if (status == SW_OK)
        status = sw_campaign_run(&round, jobs, count, diag);
    const char *hash;
    json_object_foreach(latest, hash, test)
        if (status == SW_OK)
            status = campaign->finish(campaign->context, json_incref(test), diag);
    json_decref(latest);
    sw_arena_close(&arena);
    return status;
}

/* A round that is cut short counts only its settled tests, so rounds stay short beside the time left. */
sw_status sw_soak_run(const sw_campaign *campaign, const sw_soak *soak, sw_diag *diag)
{
    sw_random seeds = { sw_random_mix(soak->seed) };
    for (size_t count = FIRST_ROUND; !sw_campaign_is_stopped(campaign);) {
        double start = sw_clock_seconds();
        SW_TRY(run_round(campaign, soak, &seeds, count, diag));
        double took = sw_clock_seconds() - start, left = campaign->deadline - start - took;
        if (2 * took < ROUND_SECONDS && 4 * took < left && count < LARGEST_ROUND)
            count *= 2;
        else if ((took > 2 * ROUND_SECONDS || took > left) && count > FIRST_ROUND)
            count /= 2;
    }
    return SW_OK;
}
