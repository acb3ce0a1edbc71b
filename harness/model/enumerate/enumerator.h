#ifndef SW_MODEL_ENUMERATE_ENUMERATOR_H
#define SW_MODEL_ENUMERATE_ENUMERATOR_H

/* Internal. The enumerator that all models share. For each combination of paths it chooses what each read
 * reads, and then asks only whether the writes and sc fences can be ordered so as to show something new. */

#include "base/text.h"
#include "model/enumerate/hazards.h"
#include "model/enumerate/state_set.h"
#include "model/enumerate/thin_air.h"

/* Work is counted, not timed, so that a test gets the same answer on every machine. */
enum { SW_ENUMERATOR_WORK = 2000000000 };

typedef enum {
    SW_SEEK_ALL,
    SW_SEEK_TARGET, /* these stop at the first, and leave it in `x` */
    SW_SEEK_HANG,
    SW_SEEK_HAZARD,

} sw_seek;

/* What has been found so far. Each search adds to it. */
typedef struct {
    sw_state_set states;
    bool can_end, hangs, barrier_hangs;
    unsigned hazards;                /* and races, as in hazards.h */
    sw_text hazard[SW_HAZARD_COUNT]; /* the first of each, in words */
    unsigned hazard_lines[SW_HAZARD_COUNT][2];
    bool cut;           /* some allowed execution of the last search reaches the loop bound */
    sw_text hang, race; /* the first of each, in words */
} sw_findings;

typedef struct {
    sw_findings found;
    sw_seek seek;
    unsigned sought; /* the hazards of SW_SEEK_HAZARD, as bits */
    unsigned waived; /* axioms to ignore: see axioms.h */
    sw_value guess;  /* the value that may come out of thin air, if that axiom is waived */

    bool stopped; /* at what was sought, or at an error */
    sw_status status;
    sw_diag *diag;
    sw_text trail;             /* a stack of saved orders */
    bool judged;               /* nothing has changed since `x` was judged to be allowed */
    bool only_hazards, stalls; /* of the present paths */
    int64_t work_at_start;     /* of the present paths */
    double share, done; /* of their choices: the part below the present one, and the part already searched */
    sw_value state[SW_MAX_COLUMNS];
    sw_value finals[SW_MAX_SHOWN_CELLS];
    uint64_t known; /* columns of `state` */
    sw_execution x;
} sw_enumerator;

void sw_enumerator_open(sw_enumerator *search, sw_program *program, sw_diag *diag);
void sw_enumerator_close(sw_enumerator *search);

/* Search the program's present paths. Unless it seeks all, search->stopped then says whether it found one. */
sw_status sw_enumerator_run(sw_enumerator *search, sw_seek seek, unsigned waived);

#endif
