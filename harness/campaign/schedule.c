#include "campaign/schedule.h"

#include "campaign/judge.h"

#include <math.h>

enum {
    PATIENCE = 2048,
    LONGER_PATIENCE = 128 * PATIENCE,
    MOST_LAUNCHES = 64,
    PASSES = 6,           /* over the subjects, for one batch: the search learns only between batches */
    OPENING_TRIALS = 12,  /* before relatives decide how much a subject gets */
    CLIMBING_TRIALS = 40, /* after a first sighting, to make the settings good enough to lend */
    ENOUGH_SIGHTINGS = 100,
    DEADLOCK_TRIALS = 2,
};

static const double batch_seconds = 0.02;

static double fair_share(const sw_schedule *schedule)
{
    return schedule->budget / (double)schedule->window->subject_count;
}

static bool can_run(const sw_subject *subject)
{
    return atomic_load(&subject->built) && !subject->skipped && !subject->failed;
}

static bool never_ends(const sw_subject *subject)
{
    return !subject->allowed.can_end && !subject->allowed.incomplete && !sw_yield_counted(&subject->total);
}

/* A control that has been observed, but not yet lent its settings to this test. */
static sw_control *unused_control(sw_subject *subject)
{
    for (size_t i = 0; i < subject->control_count && sw_yield_counted(&subject->total); i++) {
        sw_control *control = &subject->controls[i];
        if (control->subject->total.sightings && !control->offers)
            return control;
    }
    return NULL;
}

/* Whether the test needs a trial even when time is up, for its verdict to mean what it says. */
static bool is_owed(sw_subject *subject)
{
    return subject->is_test && (!subject->proposals || unused_control(subject) ||
                                (sw_judge_stalled(subject) && !subject->tried_longer));
}

static bool is_confident(const sw_schedule *schedule, const sw_subject *subject)
{
    double wanted = schedule->campaign->confidence;
    if (!(wanted > 0))
        return false;
    return subject->total.sightings >= ENOUGH_SIGHTINGS || sw_judge_confidence(subject) >= wanted;
}

static double hunter_weight(const sw_subject *subject)
{
    if (!subject->total.sightings)
        return subject->trials < OPENING_TRIALS ? 1 : 0.05 + 1.5 * sw_search_hope(subject);
    if (subject->trials < subject->trials_to_first_sighting + CLIMBING_TRIALS)
        return 1;
    if (subject->total.sightings <
        ENOUGH_SIGHTINGS) /* rare: better settings for it may open up its relatives */
        return 1.5;
    return subject->elites[0].yield.sightings < ENOUGH_SIGHTINGS ? 0.5 : 0.15;
}

/* The subject's share of time, from 0 to about 1.5. */
static double weigh(const sw_schedule *schedule, sw_subject *subject)
{
    if (never_ends(subject))
        return subject->proposals < DEADLOCK_TRIALS;
    if (sw_judge_stalled(subject) && subject->tried_longer)
        return 0;
    if (!subject->is_test) {
        double wanted = subject->wanted;
        subject->wanted = 0;
        return wanted * hunter_weight(subject);
    }
    if (is_confident(schedule, subject))
        return 0;
    if (subject->allowed.target_allowed || subject->allowed.undefined || subject->total.forbidden)
        return hunter_weight(subject);

    const sw_control *observed = sw_judge_control(subject);
    for (size_t i = 0; i < subject->control_count; i++) {
        sw_subject *control = subject->controls[i].subject;
        control->wanted = fmax(control->wanted, !observed || observed == &subject->controls[i] ? 0.7 : 0.15);
    }
    return observed ? 0.7 : subject->control_count ? 0.15 : 0.3;
}

/* A wait that must end costs nothing to be patient with. One that may not end costs its whole bound. */
uint32_t sw_schedule_patience(const sw_subject *subject)
{
    return subject->allowed.terminates && subject->allowed.strong_waits ? 8 * PATIENCE : PATIENCE;
}

static void add_trial(sw_schedule *schedule, sw_batch *batch, sw_subject *subject, const sw_stress *stress,
                      uint32_t launches, double launch_seconds)
{
    bool self_check = schedule->campaign->self_check;
    batch->trials[batch->count] =
        (sw_trial){ &subject->program, *stress,   self_check ? 1 : launches, sw_schedule_patience(subject),
                    subject->capacity, self_check };
    batch->tickets[batch->count] = (sw_ticket){ subject, NULL, false };
    batch->estimates[batch->count] = launch_seconds > 0 ? launches * launch_seconds : schedule->usual_trial;
    subject->credit -= batch->estimates[batch->count++];
}

/* Long enough to measure, and short enough for a few hundred trials a subject. */
static uint32_t launches_for(const sw_schedule *schedule, const sw_subject *subject, double launch_seconds)
{
    double slice = fmin(fmax(fair_share(schedule) / 300, 1e-4), 1e-3);
    const sw_yield *best = &subject->elites[0].yield;
    if (!schedule->campaign->settings && best->sightings) /* a frequent target is measured sooner */
        slice = fmin(slice, fmax(ENOUGH_SIGHTINGS * best->seconds / (double)best->sightings, 1e-4));
    return launch_seconds > 0 ? (uint32_t)fmin(ceil(slice / launch_seconds), MOST_LAUNCHES) : 1;
}

/* A control to run the test beside, favouring the strongest that has been observed; or NULL. */
static sw_control *pick_control(sw_schedule *schedule, sw_subject *subject)
{
    sw_control *control = unused_control(subject);
    for (size_t i = 0; !control && !subject->total.forbidden && i < subject->control_count; i++)
        if (subject->controls[i].subject->total.sightings &&
            sw_random_below(&schedule->search->random, 5) < 3)
            control = &subject->controls[i];
    return control;
}

/* The control runs again too: that its settings worked once, among thousands tried, overstates their rate. */
static bool add_pair(sw_schedule *schedule, sw_batch *batch, sw_subject *subject, sw_control *control)
{
    control->offers++;
    const sw_elite *elite =
        can_run(control->subject) ? sw_search_proven(schedule->search, control->subject) : NULL;
    if (!elite)
        return false;
    sw_stress stress = elite->stress, of_control;
    sw_stress_fit(&stress, &subject->program.layout, schedule->search->facts);
    of_control = stress;
    sw_stress_fit(&of_control, &control->subject->program.layout, schedule->search->facts);
    double seconds = sw_elite_launch_seconds(elite);
    uint32_t launches = launches_for(schedule, subject, seconds);
    add_trial(schedule, batch, control->subject, &of_control, launches, seconds);
    add_trial(schedule, batch, subject, &stress, launches < MOST_LAUNCHES / 3 ? 3 * launches : MOST_LAUNCHES,
              seconds);
    batch->tickets[batch->count - 1].control = control;
    return true;
}

static void add_turn(sw_schedule *schedule, sw_batch *batch, sw_subject *subject)
{
    sw_control *control = pick_control(schedule, subject);
    if (control && add_pair(schedule, batch, subject, control))
        return;
    sw_candidate next = { .stress = { .blocks = 1, .meet = 256 } }; /* the least that can be launched */
    bool longer = sw_judge_stalled(subject) && !subject->tried_longer;
    if (schedule->campaign->settings && !longer) {
        next.stress = *schedule->campaign->settings;
        next.launch_seconds =
            subject->total.launches ? subject->total.seconds / (double)subject->total.launches : 0;
    }
    if (schedule->campaign->settings || longer || never_ends(subject)) {
        sw_stress_fit(&next.stress, &subject->program.layout, schedule->search->facts);
        subject->proposals++;
    } else {
        sw_search_propose(schedule->search, subject, &next);
    }
    uint32_t launches = longer ? 4 : launches_for(schedule, subject, next.launch_seconds);
    add_trial(schedule, batch, subject, &next.stress, launches, next.launch_seconds);
    batch->tickets[batch->count - 1].challenges = next.challenges;
    if (longer) {
        batch->trials[batch->count - 1].patience = LONGER_PATIENCE;
        subject->tried_longer = true;
    }
}

/* Deficit round robin: each visit earns a subject its weight, and a trial costs what it takes. Returns
 * whether the subject still wants time. */
static bool visit(sw_schedule *schedule, sw_batch *batch, sw_subject *subject, bool building, bool time_left)
{
    if (!can_run(subject))
        return false;
    /* Host threads need the processors, and those that are ready must leave time for those that are not. */
    if (building && (subject->program.layout.host_roles || subject->spent > fair_share(schedule) / 2))
        return false;
    double weight = time_left ? weigh(schedule, subject) : 0;
    subject->credit = fmin(subject->credit + weight * schedule->usual_trial / 2, schedule->usual_trial);
    if (is_owed(subject) || (weight > 0 && subject->credit > 0))
        add_turn(schedule, batch, subject);
    return weight > 0;
}

void sw_schedule_fill(sw_schedule *schedule, sw_batch *batch, bool *over)
{
    const sw_window *window = schedule->window;
    bool building = atomic_load(&window->built) < window->subject_count, wanted = false;
    double planned = 0;
    batch->count = 0;
    for (size_t visits = 0; batch->count + 2 <= SW_DEVICE_BATCH && planned < batch_seconds; visits++) {
        if (visits && visits % window->subject_count == 0) {
            if (batch->count ? visits / window->subject_count >= PASSES : !wanted)
                break;
            wanted = false;
        }
        size_t before = batch->count;
        wanted |= visit(schedule, batch, window->subjects[schedule->cursor], building,
                        schedule->spent + planned < schedule->budget);
        schedule->cursor = (schedule->cursor + 1) % window->subject_count;
        for (size_t i = before; i < batch->count; i++)
            planned += batch->estimates[i];
    }
    *over = !batch->count && !building;
}

void sw_schedule_charge(sw_schedule *schedule, const sw_batch *batch, size_t index, double seconds)
{
    sw_subject *subject = batch->tickets[index].subject;
    subject->credit += batch->estimates[index] - seconds;
    subject->spent += seconds;
    schedule->spent += seconds;
    schedule->usual_trial += (fmax(seconds, 1e-6) - schedule->usual_trial) / 64;
}

bool sw_schedule_settled(const sw_schedule *schedule, const sw_subject *subject)
{
    if (!atomic_load(&subject->built))
        return false;
    if (!can_run(subject) || sw_subject_violated(subject) || is_confident(schedule, subject))
        return true;
    if (never_ends(subject))
        return subject->trials >= DEADLOCK_TRIALS;
    if (subject->allowed.target_allowed)
        return subject->total.sightings >= ENOUGH_SIGHTINGS;
    return sw_judge_confidence(subject) >= 0.999 && subject->spent >= fair_share(schedule) / 2;
}
