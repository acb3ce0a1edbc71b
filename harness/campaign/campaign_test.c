/* Whole campaigns against a scripted device, so that every verdict is reached on any machine. */
#include "base/clock.h"
#include "base/expect.h"
#include "campaign/assignment.h"
#include "reports/results/results.h"
#include "syntax/parse.h"

#include <unistd.h>

#define HEAD "{x=0;y=0;}\nP0@cta 0,gpu 0|P1@cta 1,gpu 0;\n"
#define MP(store, load)                                         \
    "PTX mp\n" HEAD "st.relaxed.gpu x,1|" load " r0,y;\n" store \
    " y,1|ld.relaxed.gpu r1,x;\nexists (P1:r0==1 /\\ P1:r1==0)"
#define SEMAPHORE(place)                                                          \
    "PTX sem\n{x=0;s=0;s @ " place                                                \
    ";}\nP0@cta 0,gpu 0|P1@cta 1,gpu 0;\nst.relaxed.gpu x,1|sem.acquire.gpu s;\n" \
    "sem.release.gpu s|ld.relaxed.gpu r0,x;\nexists (P1:r0==0)"

static const char relaxed[] = MP("st.relaxed.gpu", "ld.relaxed.gpu"),
                  ordered[] = MP("st.release.gpu", "ld.acquire.gpu");

typedef enum {
    QUIET,         /* every instance ends in 1, 1 */
    WEAK,          /* every program also shows 1, 0 */
    WEAK_CONTROLS, /* only those after the first do */
    NEEDLE,        /* they do, but only under one combination of settings */
    SWAPS,         /* only a program that uses y first does, and only if it warms x alone */
    GARBAGE,       /* a value that nobody wrote */
    BAD_CONTROLS,  /* likewise, from the controls */
    STUCK,         /* every instance times out */
    SLOW,          /* unless the bounds are long */
    FAULT,         /* the first program faults */
    FLAKY,         /* one batch faults, and never again */
} behaviour;

typedef struct {
    sw_device device;
    behaviour behaviour;
    unsigned batches, guarded_at_needle;
    double seconds;
    atomic_uint *present; /* if set, it runs nothing until a second device is running too */
    bool has_come;
} scripted;

static bool warms_only_x(const sw_trial *trial)
{
    return trial->stress.roles[1].warm_near == 1U << (trial->program->layout.cells[0].location != 0);
}

static void play(scripted *self, const sw_trial *trial, sw_text *outcomes)
{
    const sw_stress *stress = &trial->stress;
    behaviour is = self->behaviour;
    bool first = trial->program->id == 0,
         at_needle = stress->roles[1].warm_near & 1 && stress->cells[1].stride > 4;
    bool weak = is == WEAK || (!first && (is == WEAK_CONTROLS || (is == NEEDLE && at_needle)));
    if (is == SWAPS) {
        weak = trial->program->layout.cells[0].location == 1 && warms_only_x(trial);
        at_needle = warms_only_x(trial);
    }
    bool garbage = is == GARBAGE || (is == BAD_CONTROLS && !first);
    bool stuck = is == STUCK || (is == SLOW && trial->spin_limit < 100000);
    self->guarded_at_needle += first && at_needle;
    self->seconds += 1e-3 * trial->launches;

    size_t columns = trial->program->layout.column_count;
    sw_outcome outcome = { .seconds = 1e-3 * trial->launches,
                           .sightings = weak ? trial->launches : 0,
                           .timeouts = stuck ? 1000 : 0,
                           .row_count = stuck ? 0 : 1U + (weak || garbage),
                           .row_words = 1 + columns };
    const sw_value usual[] = { 1000LL * trial->launches, 1, 1 },
                   odd[] = { 7, columns == 2, garbage ? 42 : 0 };
    sw_text_append(outcomes, &outcome, sizeof outcome);
    for (size_t i = 0; i < outcome.row_count; i++)
        sw_text_append(outcomes, i ? odd : usual, outcome.row_words * sizeof(sw_value));
}

static sw_status scripted_run(sw_device *device, const sw_trial *trials, size_t count, sw_text *outcomes,
                              sw_diag *diag)
{
    scripted *self = (scripted *)device;
    if (self->present && !self->has_come) {
        self->has_come = true;
        ++*self->present;
        for (double end = sw_clock_seconds() + 60; *self->present < 2; usleep(1000))
            if (sw_clock_seconds() > end)
                return sw_fail(diag, SW_ERR_SYSTEM, "the other device never began");
    }
    if (self->behaviour == FLAKY && ++self->batches == 2)
        return sw_fail(diag, SW_ERR_SYSTEM, "bus error");
    for (size_t i = 0; i < count; i++) {
        if (self->behaviour == FAULT && trials[i].program->id == 0)
            return sw_fail(diag, SW_ERR_SYSTEM, "illegal address");
        play(self, &trials[i], outcomes);
    }
    return SW_OK;
}

static void scripted_forget(sw_device *device)
{
    (void)device;
}

static scripted script(behaviour how)
{
    sw_device_info info = { .backend = SW_CPU,
                            .name = "scripted",
                            .arch = "host",
                            .lanes = 32,
                            .processors = 2,
                            .native_host_atomics = true,
                            .concurrent_managed = true };
    return (scripted){ .device = { info, scripted_run, scripted_forget, NULL }, .behaviour = how };
}

static sw_status keep(void *context, json_t *test, sw_diag *diag)
{
    (void)diag;
    json_array_set_new(context, sw_test_is_control(test) ? 2 : (size_t)sw_field_number(test, "index"), test);
    return SW_OK;
}

/* The entries of `first`, and of `second` unless that is NULL; then of a control with a violation. */
static json_t *run(scripted *device, const char *model, double confidence, const char *first,
                   const char *second)
{
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    json_t *entries = json_pack("[nnn]");
    sw_campaign campaign = { .device = &device->device,
                             .seconds = 1,
                             .seed = 3,
                             .confidence = confidence,
                             .fresh = true,
                             .finish = keep,
                             .context = entries };
    sw_suite_entry tests[2] = { { .family = "f" }, { .family = "f" } };
    const sw_job jobs[] = { { &tests[0], 0 }, { &tests[1], 1 } };
    if (sw_model_find(model, &campaign.model, &diag) == SW_OK &&
        sw_test_parse(&arena, "first", first, strlen(first), &tests[0].test, &diag) == SW_OK &&
        (!second || sw_test_parse(&arena, "second", second, strlen(second), &tests[1].test, &diag) == SW_OK))
        EXPECT_INT(sw_campaign_run(&campaign, jobs, second ? 2 : 1, &diag), SW_OK);
    else
        EXPECT_STRING(diag.message, "");
    sw_arena_close(&arena);
    return entries;
}

static void test_verdicts(void)
{
    static const struct {
        const char *source, *model;
        behaviour device;
        const char *verdict, *reason;
    } rows[] = {
        { relaxed, "ptx", WEAK, "seen", "" },
        { relaxed, "ptx", QUIET, "unseen", "does not make the test safe" },
        { relaxed, "sc", WEAK, "violation", "P1:r0=1 P1:r1=0" },
        { relaxed, "sc", QUIET, "unexercised", "no control" },
        { relaxed, "ptx", GARBAGE, "violation", "P1:r1=42" },
        { relaxed, "ptx", FAULT, "error", "illegal address" },
        { relaxed, "ptx", FLAKY, "error", "bus error" },
        { ordered, "ptx", WEAK_CONTROLS, "held", "" },
        { ordered, "ptx", QUIET, "unexercised", "no control was observed" },
        { ordered, "ptx", WEAK, "violation", "does not allow" },
        { ordered, "ptx", BAD_CONTROLS, "unexercised", "no control was observed" },
        { MP("st.weak", "ld.weak"), "cxx", GARBAGE, "undefined", "race" },
        { MP("st.weak", "ld.weak"), "ptx", WEAK, "seen", "" },
        { SEMAPHORE("shared"), "ptx", STUCK, "deadlock", "separate copies" },
        { SEMAPHORE("shared"), "ptx", QUIET, "violation", "does not allow" },
        { SEMAPHORE("global"), "ptx", STUCK, "error", "even with longer bounds" },
        { SEMAPHORE("global"), "ptx", SLOW, "unexercised", "no control was observed" },
        { "PTX f\n" HEAD "st.relaxed.gpu x,1|ld.relaxed.gpu r0,x;\nfilter (P1:r0==0)\nexists (P1:r0==1)",
          "ptx", QUIET, "unexercised", "no instance passed the filter" },
        { "PTX spin\n" HEAD "st.weak x,1|L:;\n|ld.weak r0,x;\n|beq r0,0,L;\nexists (P1:r0==1)", "ptx", QUIET,
          "seen", "" },
        { "PTX v\n" HEAD "st.weak x,1|ld.weak r0,z;\nexists (P1:r0==1)", "ptx", QUIET, "violation",
          "P1:r0=1" },
        { "PTX w\n{x=0;}\nP0@cta 0,gpu 0|P1@cta 0,gpu 0;\nL:|bar.cta.sync 0;\nld.relaxed.cta r0,x|;\nbeq "
          "r0,0,L|;\n"
          "bar.cta.sync 0|;\nexists (x==0)",
          "ptx", STUCK, "deadlock", "for ever" },
        { "PTX l\n{x=0;x @ shared cta 0;}\nP0@cta 0,cluster 0,gpu 0|P1@cta 1,cluster 0,gpu 0;\nexit|ld "
          "r0,x;\nexists (P1:r0==1)",
          "ptx", QUIET, "skipped", "lifetime hazard" },
        { "PTX s\n{x=0;}\nP0@cta 0,grid a|P1@host;\nst x,1|stream.wait x,1,s0;\n|launch a,s0;\nexists (x==0)",
          "ptx", QUIET, "skipped", "a stream wait may never be satisfied" },

        { "PTX b\n{x=0;}\nP0@cta 0,gpu 0|P1@cta 0,gpu 0;\nbar.cta.sync 0|bar.cta.sync 1;\nbar.cta.sync "
          "1|bar.cta.sync 0;\n"
          "exists (x==0)",
          "ptx", QUIET, "skipped", "cannot time out" },
    };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        scripted device = script(rows[i].device);
        json_t *entries = run(&device, rows[i].model, 0, rows[i].source, NULL),
               *entry = json_array_get(entries, 0), *seen;
        if (!EXPECT_STRING(sw_field_text(entry, "verdict"), rows[i].verdict) ||
            !EXPECT_CONTAINS(sw_field_text(entry, "reason"), rows[i].reason))
            fprintf(stderr, "  in row %zu\n", i);
        double instances = sw_field_number(entry, "timeouts") + sw_field_number(entry, "filtered");
        size_t at;
        json_array_foreach(json_object_get(entry, "observed"), at, seen)
            instances += sw_field_number(seen, "count");
        EXPECT_INT(instances, sw_field_number(entry, "instances"));
        EXPECT(device.seconds < 1.2);
        json_decref(entries);
    }
}

static void test_guarded_test_runs_under_what_exposed_its_control(void)
{
    scripted device = script(NEEDLE);
    json_t *entries = run(&device, "ptx", 0, ordered, NULL), *entry = json_array_get(entries, 0);
    const json_t *stress = json_object_get(entry, "stress");
    EXPECT_STRING(sw_field_text(entry, "verdict"), "held");
    EXPECT(device.guarded_at_needle > 20 && sw_field_number(entry, "confidence") > 0.99);
    EXPECT(json_integer_value(json_array_get(json_object_get(stress, "stride"), 1)) > 4);
    json_decref(entries);
}

static void test_reordered_control_is_a_last_resort(void)
{
    scripted device = script(WEAK_CONTROLS);
    json_t *entries = run(&device, "ptx", 0, ordered, NULL), *entry = json_array_get(entries, 0);
    EXPECT_STRING(sw_field_text(json_object_get(entry, "control"), "kind"), "weakened");
    json_decref(entries);

    device = script(SWAPS);
    entries = run(&device, "ptx", 0, ordered, NULL);
    entry = json_array_get(entries, 0);
    EXPECT_STRING(sw_field_text(entry, "verdict"), "held");
    EXPECT_STRING(sw_field_text(json_object_get(entry, "control"), "kind"), "reordered");
    EXPECT_INT(
        json_integer_value(json_array_get(json_object_get(json_object_get(entry, "stress"), "warm_near"), 1)),
        1);
    EXPECT(device.guarded_at_needle > 10);
    json_decref(entries);
}

static sw_status append(void *context, json_t *test, sw_diag *diag)
{
    return json_array_append_new(context, test) == 0 ? SW_OK : sw_fail_nomem(diag);
}

static sw_status make_relaxed(sw_arena *arena, uint64_t seed, const sw_test **out, sw_diag *diag)
{
    const char *source = seed & 1 ? relaxed : MP("st.release.gpu", "ld.relaxed.gpu");
    return sw_test_parse(arena, "random", source, strlen(source), out, diag);
}

static void test_two_devices_run_at_once(void)
{
    atomic_uint present = 0;
    scripted devices[] = { script(WEAK), script(GARBAGE) };
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    sw_suite_entry test = { .family = "f" };
    const sw_job job = { &test, 0 };
    sw_assignment assignments[2];
    EXPECT_INT(make_relaxed(&arena, 1, &test.test, &diag), SW_OK);
    for (size_t i = 0; i < 2; i++) {
        devices[i].present = &present;
        assignments[i] = (sw_assignment){ .jobs = &job,
                                          .job_count = 1,
                                          .campaign = { .device = &devices[i].device,
                                                        .seconds = 0.1,
                                                        .fresh = true,
                                                        .finish = keep,
                                                        .context = json_pack("[n]") } };
        sw_model_find("ptx", &assignments[i].campaign.model, &diag);
    }
    EXPECT_INT(sw_assignments_run(assignments, 2, &diag), SW_OK);
    for (size_t i = 0; i < 2; i++) {
        EXPECT_STRING(sw_field_text(json_array_get(assignments[i].campaign.context, 0), "verdict"),
                      i ? "violation" : "seen");
        json_decref(assignments[i].campaign.context);
    }
    sw_arena_close(&arena);
}

static volatile sig_atomic_t enough;

static sw_status append_a_few(void *context, json_t *test, sw_diag *diag)
{
    enough = json_array_size(context) >= 4;
    return append(context, test, diag);
}

static void test_soak_goes_on_until_it_is_stopped(void)
{
    scripted device = script(GARBAGE);
    sw_diag diag = { 0 };
    json_t *entries = json_array(), *entry;
    sw_campaign campaign = { .device = &device.device,
                             .fresh = true,
                             .finish = append_a_few,
                             .context = entries,
                             .stop = &enough,
                             .deadline = sw_clock_seconds() + 500 };
    sw_model_find("ptx", &campaign.model, &diag);
    EXPECT_INT(sw_soak_run(&campaign, &(sw_soak){ make_relaxed, 1 }, &diag), SW_OK);
    EXPECT(json_array_size(entries) >= 5 && json_array_size(entries) <= 6); /* a round has two programs */
    size_t i;
    json_array_foreach(entries, i, entry)
        EXPECT(sw_test_is_extra(entry) && !json_object_get(entry, "index") &&
               sw_results_verdict(entry) == SW_VERDICT_VIOLATION);
    json_decref(entries);
}

static void test_forbidden_state_of_a_control_is_its_own_violation(void)
{
    scripted device = script(BAD_CONTROLS);
    json_t *entries = run(&device, "ptx", 0, ordered, NULL), *control = json_array_get(entries, 2);
    EXPECT_STRING(sw_field_text(control, "verdict"), "violation");
    EXPECT_STRING(sw_field_text(control, "control_of"), "mp");
    EXPECT_CONTAINS(sw_field_text(control, "reason"), "P1:r1=42");
    json_decref(entries);
}

static void test_confidence_ends_a_run_early(void)
{
    scripted device = script(WEAK_CONTROLS);
    json_t *entries = run(&device, "ptx", 0.99, ordered, NULL);
    EXPECT(sw_field_number(json_array_get(entries, 0), "confidence") >= 0.99 && device.seconds < 0.3);
    json_decref(entries);
}

static void test_fault_costs_one_test(void)
{
    scripted device = script(FAULT);
    json_t *entries = run(&device, "ptx", 0, relaxed, MP("st.release.gpu", "ld.relaxed.gpu"));
    EXPECT_STRING(sw_field_text(json_array_get(entries, 0), "verdict"), "error");
    EXPECT_STRING(sw_field_text(json_array_get(entries, 1), "verdict"), "unseen");
    EXPECT(sw_field_number(json_array_get(entries, 1), "seconds") > 0.9);
    json_decref(entries);
}

int main(void)
{
    test_verdicts();
    test_guarded_test_runs_under_what_exposed_its_control();
    test_reordered_control_is_a_last_resort();
    test_two_devices_run_at_once();
    test_soak_goes_on_until_it_is_stopped();
    test_confidence_ends_a_run_early();
    test_forbidden_state_of_a_control_is_its_own_violation();
    test_fault_costs_one_test();
    return sw_expect_status();
}
