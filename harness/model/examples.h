#ifndef SW_MODEL_EXAMPLES_H
#define SW_MODEL_EXAMPLES_H

/* For this folder's tests: tables of small tests with their answers. */

#include "model/testing.h"

/* `answer` is "forbidden" or "allowed", then "hangs" if it may, then the kinds of hazard. */
typedef struct {
    const char *answer, *brief;
} example;

static sw_arena arena;

static inline void expect_answers(const example *examples, size_t count)
{
    sw_text answer = { 0 };
    for (const example *at = examples; at < examples + count; at++) {
        sw_allowed allowed = allowed_by(&arena, "ptx", parse_brief(&arena, at->brief));
        sw_text_clear(&answer);
        sw_text_format(&answer, "%s%s", allowed.target_allowed ? "allowed" : "forbidden",
                       allowed.terminates ? "" : " hangs");
        for (const sw_note *hazard = allowed.hazards; hazard; hazard = hazard->next)
            sw_text_format(&answer, " %s", hazard->kind);
        if (!EXPECT_STRING(sw_text_string(&answer), at->answer))
            fprintf(stderr, "  in: %s\n", at->brief);
    }
    sw_text_close(&answer);
}

/* Here `answer` is the kind of the first assumption, or "none". */
static inline void expect_assumptions(const example *examples, size_t count)
{
    for (const example *at = examples; at < examples + count; at++) {
        const sw_note *note = allowed_by(&arena, "ptx", parse_brief(&arena, at->brief)).assumptions;
        if (!EXPECT_STRING(note ? note->kind : "none", at->answer))
            fprintf(stderr, "  in: %s\n", at->brief);
    }
}

static inline sw_allowed allowed_on(sw_machine machine, const char *brief)
{
    sw_allowed allowed = { 0 };
    sw_diag diag = { 0 };
    EXPECT_INT(
        sw_model_check(&arena, model_named("ptx"), parse_brief(&arena, brief), machine, &allowed, &diag),
        SW_OK);
    return allowed;
}

static inline bool terminates(const char *brief, sw_forward_progress progress)
{
    return allowed_on((sw_machine){ .progress = progress }, brief).terminates;
}

#endif
