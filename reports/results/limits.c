#include "reports/results/limits.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    size_t objects, values;
} extent;

typedef struct {
    unsigned line, depth;
    bool in_string, in_tests;
    size_t tests, objects, string_bytes;
    extent entry, rest; /* of the entry in hand, and of all that is in no entry */
} scanner;

static sw_status check(const scanner *s, const extent *part, sw_diag *diag)
{
    const char *what = s->in_tests ? "this test" : "what stands outside \"tests\"";
    if (s->depth > SW_RESULTS_MAX_DEPTH)
        return sw_fail(diag, SW_ERR_LIMIT, "nested deeper than the limit of %d levels", SW_RESULTS_MAX_DEPTH);
    if (s->tests > SW_RESULTS_MAX_TESTS)
        return sw_fail(diag, SW_ERR_LIMIT, "more than the limit of %d tests", SW_RESULTS_MAX_TESTS);
    if (s->string_bytes > SW_RESULTS_MAX_STRING)
        return sw_fail(diag, SW_ERR_LIMIT, "a string is larger than the limit of %d MiB",
                       SW_RESULTS_MAX_STRING >> 20);
    if (s->objects > SW_RESULTS_MAX_OBJECTS)
        return sw_fail(diag, SW_ERR_LIMIT, "more than the limit of %d objects and arrays",
                       SW_RESULTS_MAX_OBJECTS);
    if (part->objects > SW_ENTRY_MAX_OBJECTS)
        return sw_fail(diag, SW_ERR_LIMIT, "%s has more than the limit of %d objects and arrays", what,
                       SW_ENTRY_MAX_OBJECTS);
    if (part->values > SW_ENTRY_MAX_VALUES)
        return sw_fail(diag, SW_ERR_LIMIT, "%s has more than the limit of %d values", what,
                       SW_ENTRY_MAX_VALUES);
    return SW_OK;
}

/* Stops at the start of entry `last` of "tests", counted from 1. */
static sw_status scan(scanner *s, const char *at, size_t last, sw_diag *diag)
{
    for (*s = (scanner){ .line = 1 }; *at && s->tests < last; at += *at != '\0') {
        extent *part = s->in_tests && s->depth > 2 ? &s->entry : &s->rest;
        size_t plain = strcspn(at, s->in_string ? "\"\\" : "\"\n,{}[]");
        at += plain;
        s->string_bytes = s->in_string ? s->string_bytes + plain + 1 : 0;
        if (*at == '"' && s->depth == 1 && !s->in_string)
            s->in_tests = strncmp(at, "\"tests\"", 7) == 0;
        s->in_string ^= *at == '"';
        s->line += *at == '\n';
        s->depth -= s->depth && (*at == '}' || *at == ']');
        bool opens = *at == '{' || *at == '[';
        part->values += *at == ',';
        s->objects += opens;
        if (opens && ++s->depth == 3 && s->in_tests) {
            s->tests++;
            s->entry = (extent){ 0 };
        } else {
            part->objects += opens;
        }
        at += *at == '\\';
        SW_TRY(check(s, part, diag));
    }
    return SW_OK;
}

sw_status sw_limits_check(const char *text, bool whole, sw_diag *diag)
{
    if (strlen(text) > SW_RESULTS_MAX_BYTES)
        return sw_fail(diag, SW_ERR_LIMIT, "larger than the limit of %d MiB", SW_RESULTS_MAX_BYTES >> 20);
    scanner s;
    sw_status status = scan(&s, text, SIZE_MAX, diag);
    if (status == SW_OK && whole && s.depth)
        status = sw_fail(diag, SW_ERR_INPUT, "the file is cut short, or a quote or bracket is not closed");
    if (status != SW_OK)
        diag->line = s.line;
    return status;
}

unsigned sw_limits_line_of_test(const char *text, size_t index)
{
    scanner s;
    scan(&s, text, index + 1, &(sw_diag){ 0 });
    return s.tests ? s.line : 1;
}
