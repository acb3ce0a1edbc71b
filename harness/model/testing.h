#ifndef SW_MODEL_TESTING_H
#define SW_MODEL_TESTING_H

/* For this folder's tests: litmus tests from one line of text, and random ones. */

#include "base/expect.h"
#include "base/random.h"
#include "model/model.h"
#include "syntax/parse.h"
#include "syntax/print.h"

#include <stdlib.h>

/* "declarations # cta 0: instruction; instruction # cta 1: ... # question" as the text of a test. */
static inline void expand_brief(const char *brief, sw_text *out)
{
    const char *code[SW_MAX_THREADS], *at = strchr(brief, '#'), *question = strrchr(brief, '#');
    int threads = 0;
    sw_text_format(out, "PTX brief\n{ %.*s }\n", (int)(at - brief), brief);
    for (; at != question; at = strchr(at + 1, '#'), threads++) {
        code[threads] = strchr(at, ':') + 1;
        sw_text_format(out, "%sP%d@%.*s", threads ? " | " : "", threads, (int)(code[threads] - at - 3),
                       at + 2);
        const char *gpu = strstr(at, "gpu ");
        if (strncmp(at + 2, "host", 4) != 0 && (!gpu || gpu > code[threads]))
            sw_text_put(out, ",gpu 0");
    }
    for (bool more = true; more;) {
        more = false;
        sw_text_put(out, " ;\n");
        for (int t = 0; t < threads; t++) {
            int length = (int)strcspn(code[t], ";#");
            sw_text_format(out, "%s%.*s", t ? " | " : "", length, code[t]);
            code[t] += length + (code[t][length] == ';');
            more |= *code[t] != '#';
        }
    }
    sw_text_format(out, " ;\n%s\n", question + 1);
}

static inline const sw_test *parse_brief(sw_arena *arena, const char *brief)
{
    sw_text text = { 0 };
    sw_diag diag = { 0 };
    const sw_test *test;
    expand_brief(brief, &text);
    if (sw_test_parse(arena, "brief", text.data, text.size, &test, &diag) != SW_OK) {
        sw_diag_print(&diag, stderr);
        fprintf(stderr, "in: %s\n", brief);
        exit(1);
    }
    sw_text_close(&text);
    return test;
}

static inline const sw_model *model_named(const char *name)
{
    const sw_model *model = NULL;
    sw_diag diag = { 0 };
    sw_model_find(name, &model, &diag);
    return model;
}

static inline sw_allowed allowed_by(sw_arena *arena, const char *model, const sw_test *test)
{
    sw_allowed allowed = { 0 };
    sw_diag diag = { 0 };
    if (!EXPECT_INT(sw_model_check(arena, model_named(model), test, (sw_machine){ 0 }, &allowed, &diag),
                    SW_OK))
        sw_diag_print(&diag, stderr);
    return allowed;
}

static inline bool states_within(const sw_allowed *inner, const sw_allowed *outer, const sw_test *test)
{
    for (size_t i = 0; i < inner->state_count; i++)
        if (!sw_allowed_has(outer, test, inner->states + i * (size_t)test->state_width))
            return false;
    return true;
}

/* How many random tests to try: `usual`, times $SCOPEWISE_ROUNDS for a longer hunt. */
static inline unsigned rounds(unsigned usual)
{
    const char *factor = getenv("SCOPEWISE_ROUNDS");
    return factor ? usual * (unsigned)strtoul(factor, NULL, 10) : usual;
}

/* What a random test may have, beyond loads, stores, atomics and fences. */
enum {
    WITH_BRANCHES = 1,
    WITH_SPINS = 2,
    WITH_LOOPS = 4,
    WITH_PRIMITIVES = 8,
    WITH_BARRIERS = 16,
    WIDE_SCOPES = 32
};

typedef struct {
    sw_random random;
    unsigned features;
    sw_text *out;
    int registers, labels;
} sampler;

static inline unsigned pick(sampler *s, unsigned bound)
{
    return sw_random_below(&s->random, bound);
}

static inline void put_qualifiers(sampler *s, const char *const *orders, unsigned count)
{
    static const char *const scopes[] = { "gpu", "gpu", "gpu", "sys", "cta" };
    const char *order = orders[pick(s, count)];
    sw_text_format(s->out, ".%s", order);
    if (strcmp(order, "weak") != 0)
        sw_text_format(s->out, ".%s", scopes[pick(s, s->features & WIDE_SCOPES ? 4 : 5)]);
}

static inline void put_store(sampler *s, char location)
{
    static const char *const orders[] = { "relaxed", "release", "weak" };
    sw_text_put(s->out, "st");
    put_qualifiers(s, orders, s->features & WIDE_SCOPES ? 2 : 3);
    if (s->registers && !pick(s, 4))
        sw_text_format(s->out, " %c, r%u;", location, pick(s, (unsigned)s->registers));
    else
        sw_text_format(s->out, " %c, %u;", location, pick(s, 3));
}

/* A load or atomic into a new register. An add in a loop would count for ever. */
static inline void put_read(sampler *s, char location, bool is_load)
{
    static const char *const loads[] = { "relaxed", "acquire", "weak" };
    static const char *const atomics[] = { "relaxed", "acquire", "release", "acq_rel" };
    static const char *const operations[] = { "exch", "cas", "add" };
    unsigned operation = pick(s, s->features & WITH_LOOPS ? 2 : 3);
    sw_text_put(s->out, is_load ? "ld" : "atom");
    if (is_load) {
        put_qualifiers(s, loads, s->features & WIDE_SCOPES ? 2 : 3);
        sw_text_format(s->out, " r%d, %c;", s->registers++, location);
        return;
    }
    put_qualifiers(s, atomics, SW_COUNT(atomics));
    sw_text_format(s->out, ".%s r%d, %c, ", operations[operation], s->registers++, location);
    if (operation == 1)
        sw_text_format(s->out, "%u, ", pick(s, 2));
    sw_text_format(s->out, "%u;", 1 + pick(s, 2));
}

static inline void put_control(sampler *s, char location)
{
    static const char *const primitives[] = { "sem.acquire.gpu s;", "sem.release.gpu s;",
                                              "sem.release.gpu s;", "lock.gpu m;", "unlock.gpu m;" };
    unsigned feature = s->features & 1U << pick(s, 5);
    const char *branch = pick(s, 2) ? "beq" : "bne";
    int label = s->labels++;
    if (feature == WITH_BRANCHES) {
        put_read(s, location, true);
        sw_text_format(s->out, "%s r%d, %u, LC%d;", branch, s->registers - 1, pick(s, 2), label);
        put_store(s, "xy"[pick(s, 2)]);
        sw_text_format(s->out, "LC%d:;", label);
    } else if (feature == WITH_SPINS || feature == WITH_LOOPS) {
        sw_text_format(s->out, "LC%d:;", label);
        if (feature == WITH_LOOPS && pick(s, 2))
            put_store(s, "xy"[pick(s, 2)]);
        put_read(s, location, feature == WITH_SPINS || pick(s, 2));
        sw_text_format(s->out, "%s r%d, %u, LC%d;", branch, s->registers - 1, pick(s, 2), label);
    } else if (feature == WITH_PRIMITIVES) {
        sw_text_put(s->out, primitives[pick(s, SW_COUNT(primitives))]);
    } else if (feature == WITH_BARRIERS) {
        sw_text_format(s->out, "bar.cta.sync %u;", pick(s, 4) / 3);
    } else {
        put_store(s, location);
    }
}

static inline void put_statement(sampler *s)
{
    static const char *const fences[] = { "sc", "sc", "acq_rel", "acquire", "release" };
    char location = "xy"[pick(s, 2)];
    unsigned kind = pick(s, s->features & ~(unsigned)WIDE_SCOPES ? 20 : 12);
    if (kind < 4) {
        put_store(s, location);
    } else if (kind < 9 || (kind == 9 && (s->features & WITH_LOOPS))) {
        put_read(s, location, kind < 7);
    } else if (kind == 9) {
        sw_text_put(s->out, "red");
        put_qualifiers(s, (const char *const[]){ "relaxed", "release" }, 2);
        sw_text_format(s->out, ".add %c, 1;", location);
    } else if (kind < 12) {
        sw_text_put(s->out, "fence");
        put_qualifiers(s, fences, SW_COUNT(fences));
        sw_text_put(s->out, ";");
    } else {
        put_control(s, location);
    }
}

/* A random test of about `statements` statements, whose state is every register, x and y. */
static inline void sample_brief(uint64_t seed, unsigned features, unsigned statements, sw_text *out)
{
    sampler s = { { seed }, features, out, 0, 0 };
    unsigned threads = 2 + pick(&s, 2);
    sw_text shown = { 0 };
    sw_text_clear(out);
    sw_text_put(out, "x=0; y=0; s=0; m=0; ");
    for (unsigned t = 0; t < threads; t++) {
        s.registers = 0;
        sw_text_format(out, "# cta %u:", pick(&s, 2));
        for (unsigned i = t; i < statements; i += threads)
            put_statement(&s);
        for (int r = 0; r < s.registers; r++)
            sw_text_format(&shown, "P%u:r%d; ", t, r);
    }
    sw_text_format(out, "# locations [%sx; y;] exists (x == %u)", sw_text_string(&shown), pick(&s, 3));
    sw_text_close(&shown);
}

#endif
