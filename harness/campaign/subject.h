#ifndef SW_SUBJECT_H
#define SW_SUBJECT_H

/* One program under test, with what the model says of it and what the device has shown. Tests and controls
 * that are the same program share a subject. */

#include "base/hash.h"
#include "codegen/lowering.h"
#include "device/device.h"
#include "model/model.h"

#include <stdatomic.h>

enum { SW_ELITES = 4, SW_CONTROLS = 4, SW_RELATIVES = 24, SW_TRAITS = 128, SW_FORBIDDEN_TARGETS = 16 };

typedef struct sw_subject sw_subject;

typedef struct {
    sw_value *state;
    uint64_t count;
    bool allowed, target;
} sw_observed;

/* What some trials of one subject came to. */
typedef struct {
    uint64_t launches, instances, timeouts, filtered;
    uint64_t targets, sightings,
        forbidden; /* `forbidden`: instances in states that the model does not allow */
    double seconds;
    double nearness; /* the targets to expect if the columns were independent: a guide while there are none */
} sw_yield;

/* Settings worth keeping. */
typedef struct {
    sw_stress stress;
    sw_yield yield;
    double score;
} sw_elite;

typedef struct {
    sw_subject *subject;
    uint64_t offers; /* trials of the guarded test under settings that had exposed this control */
    uint64_t pairs;  /* those of them in which instances ended */
    double log_miss; /* the logarithm of the chance that they would all miss a fault as frequent */
} sw_control;

struct sw_subject {
    const sw_test *test;
    sw_hash hash;
    bool is_test; /* else only a control */
    sw_allowed allowed;
    const sw_value *forbidden_targets; /* some target states that are not allowed */
    size_t forbidden_target_count;
    const sw_value *aim;              /* one target state, allowed if any is; or NULL */
    sw_control controls[SW_CONTROLS]; /* strongest first */
    size_t control_count;

    sw_compiled_test program;
    const char *skipped; /* why it cannot run */
    char *failed;        /* why it is an error; on the heap, since compiler threads set it */
    atomic_bool built;   /* `program` and `failed` are then the run's to use */

    /* Likeness to other subjects: see kin.h. */
    sw_hash shape, identity;
    uint8_t traits[SW_TRAITS];
    sw_subject *relatives[SW_RELATIVES]; /* nearest first */
    uint8_t distances[SW_RELATIVES];
    size_t relative_count;

    sw_yield total;
    sw_observed *observed; /* sorted by state */
    size_t observed_count;
    double peak_instances; /* a second, in one trial */
    uint32_t capacity;     /* of its trials' tables */
    uint32_t trials, trials_to_first_sighting;
    bool tried_longer; /* with longer bounds, after no instance had ended */

    sw_elite elites[SW_ELITES]; /* best first */
    size_t elite_count;
    uint32_t proposals;
    uint32_t borrowed[SW_RELATIVES]; /* each relative's `improvements` when its best was last tried here */
    uint32_t improvements;
    sw_elite challenger; /* the best of a line that climbs on its own, from a fresh start */
    uint32_t challenger_trials, challenger_improved_at;

    double credit, spent; /* seconds */
    double wanted;        /* as a control: the most weight that a test it guards asks for */
};

/* Ask the model and lay the test out, in `arena`. What cannot be judged or run is marked `skipped`. */
sw_status sw_subject_open(sw_arena *arena, sw_subject *subject, const sw_test *test, const sw_model *model,
                          sw_lowering via, const sw_device_info *facts, sw_diag *diag);
void sw_subject_close(sw_subject *subject);

/* Make the subject an error, unless it is one already. */
void sw_subject_fail(sw_subject *subject, const char *why);

/* Add a trial's outcome to the subject, and say in `out` what it came to. */
sw_status sw_subject_absorb(sw_arena *arena, sw_subject *subject, const sw_outcome *outcome,
                            uint32_t launches, sw_yield *out, sw_diag *diag);

void sw_yield_add(sw_yield *sum, const sw_yield *more);

/* Instances that ended and passed the filter. */
uint64_t sw_yield_counted(const sw_yield *yield);

/* Whether a state outside the allowed set was seen, and the model's word on that is final. */
bool sw_subject_violated(const sw_subject *subject);

#endif
