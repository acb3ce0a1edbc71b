#ifndef SW_SHRINK_H
#define SW_SHRINK_H

/* From a violation to the smallest test that still shows it, and to whoever is at fault. */

#include "audit/audit.h"
#include "campaign/campaign.h"
#include "campaign/shrink/reduce.h"

typedef enum {
    SW_BLAME_UNKNOWN,
    SW_BLAME_MODEL, /* nobody: the run was judged by a model that promises more than the device's own */
    SW_BLAME_PTX,   /* the library or the compiler that wrote it */
    SW_BLAME_ASSEMBLER,
    SW_BLAME_COMPILER, /* for AMD, where there is no level between the source and the machine code */
    SW_BLAME_HARDWARE,
} sw_blame;

/* As reports spell it: "assembler". */
const char *sw_blame_name(sw_blame blame);

/* Who wrote the code of that level of an audit. */
sw_blame sw_blame_of_level(const char *level);

typedef struct {
    /* The caller sets these, and leaves the rest 0. */
    sw_campaign campaign; /* `seconds` is for each try. With no `device`, the audit alone judges a step */
    sw_device_info info;  /* of the device, present or not */
    FILE *log;            /* is told of each step that is taken */

    sw_arena arena;
    sw_finding smallest;
    sw_stress settings; /* that showed it */
    json_t *entry;      /* of its run; NULL with no device */
    json_t *audit;      /* of it; NULL if there could be none */
    size_t tries, steps;
    bool showed; /* the violation came again, or with no device, the audit found it */
    sw_blame blame;
    sw_text grounds; /* for the blame, as sentences */
} sw_shrinker;

/* `recorded` is the violation's entry in the results, and `test` its source. It may change the campaign's
 * lowering to PTX, if the violation shows with that too. A stop leaves the smallest test so far. */
sw_status sw_shrink(sw_shrinker *shrinker, const sw_test *test, const json_t *recorded, sw_diag *diag);
void sw_shrinker_close(sw_shrinker *shrinker);

/* ---- Internal */

/* A new document of the audit of the test's threads; NULL, with the reason, if there can be none. */
json_t *sw_shrink_audit(const sw_shrinker *shrinker, const sw_test *test, sw_diag *why);

/* The first check with that verdict, at that level unless it is NULL; or NULL. */
const json_t *sw_audit_find_check(const json_t *audit, const char *verdict, const char *level);

/* Whether the smallest test shows a violation on the device, with or without the driver's JIT. */
sw_status sw_shrink_retry(sw_shrinker *shrinker, bool jit, bool *shows, sw_diag *diag);

/* Set `audit`, `blame` and `grounds`. */
sw_status sw_shrink_blame(sw_shrinker *shrinker, sw_diag *diag);

#endif
