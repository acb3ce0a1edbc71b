#ifndef SW_DESCRIBE_H
#define SW_DESCRIBE_H

/* The words and marks that all reports share. Text that is appended here is plain: escape it for its syntax.
 */

#include "reports/results/results.h"

/* Warm colours: the model allows the target. Cool: it forbids it. Pale: the run did not show it. The mark
 * alone also tells verdicts apart. */
typedef struct {
    sw_verdict verdict;
    const char *label, *mark, *fill, *ink, *meaning;
} sw_verdict_style;

/* A style for each verdict, and one for none. Three verdicts have a second. A target that is forbidden only
 * because the threads have separate copies, for one, must not look like a guarantee. */
enum {
    SW_STYLE_VIOLATION,
    SW_STYLE_ERROR,
    SW_STYLE_KNOWN,
    SW_STYLE_SEEN,
    SW_STYLE_DEADLOCK,
    SW_STYLE_SEPARATE,
    SW_STYLE_UNDEFINED,
    SW_STYLE_UNSEEN,
    SW_STYLE_HELD,
    SW_STYLE_SECOND_GRADE,
    SW_STYLE_UNEXERCISED,
    SW_STYLE_SKIPPED,
    SW_STYLE_CHECKED,
    SW_STYLES,
};

/* The most alarming first. */
extern const sw_verdict_style sw_styles[SW_STYLES];

/* The position of the test's verdict in sw_styles. */
unsigned sw_style_of(const json_t *test);

const sw_verdict_style *sw_style_of_verdict(sw_verdict verdict);

/* The first of `tests` with that style, or NULL. */
const json_t *sw_tests_find_style(const json_t *tests, unsigned style);

typedef struct {
    size_t tests, with_hazards;

    size_t by_style[SW_STYLES];
    double instances, seconds;
} sw_tally;

sw_tally sw_tally_tests(const json_t *tests);

/* 950, 12.3k, 4.56G: three digits. */
typedef struct {
    char text[16];
} sw_amount;
sw_amount sw_amount_of(double value);

/* "s" unless `count` is 1. */
const char *sw_plural(size_t count);

/* The judgement of the results, in a sentence that holds no text of a user. Returns the verdict whose colours
 * suit it. */
sw_verdict sw_describe_outcome(const json_t *results, sw_text *out);

/* "Soak: 12.3k random tests in 8.0 h, ...", if the results have one. */
void sw_describe_soak(const json_t *results, sw_text *out);

/* "mp: not shown to be safe: ..." */
void sw_describe_problem(const json_t *problem, sw_text *out);

/* A line for each of the test's "hazards", "assumptions" and "warnings", each started by `start`. */
void sw_describe_notes(const json_t *test, const char *start, sw_text *out);

/* ", on 2026-01-31T23:59:59Z", if the results have a date. */
void sw_describe_date(const json_t *results, sw_text *out);

/* "NVIDIA H100 (cuda, sm_90, driver 580.95.05)" */
void sw_describe_device(const json_t *device, sw_text *out);

/* The one device, or how many there are, then the model and the seed. */
void sw_describe_run(const json_t *results, sw_text *out);

/* "device 2 (node7, GPU-1f...)": what tells a card from its like. */
void sw_describe_card(const json_t *results, const json_t *test, sw_text *out);

/* "P1:r0=1 x=0" */
void sw_describe_state(const json_t *state, sw_text *out);

/* The evidence for the test's verdict, in a line. */
void sw_describe_evidence(const json_t *test, sw_text *out);

/* Which of the devices that ran `group`, one test's entries, gave `verdict`: "on all 4 devices", or "on 1 of
 * 4 devices: ...". Nothing if the file has one device. */
void sw_describe_spread(const json_t *results, const json_t *group, sw_verdict verdict, sw_text *out);

/* The evidence of `test`, an entry of `group`, and then its spread. */
void sw_describe_failure(const json_t *results, const json_t *group, const json_t *test, sw_text *out);

/* How many instances ended in a target state. */
double sw_test_targets(const json_t *test);

#endif
