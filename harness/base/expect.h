#ifndef SW_EXPECT_H
#define SW_EXPECT_H

/* Assertions for unit tests. Each reports a failure, lets the test go on, and yields whether it held. End
 * main with `return sw_expect_status();`. */

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { SW_TEST_SKIP = 77 };

#define EXPECT(condition) sw_expect((condition), __FILE__, __LINE__, #condition)
#define EXPECT_INT(got, want) sw_expect_int((long long)(got), (long long)(want), __FILE__, __LINE__, #got)
#define EXPECT_STRING(got, want) sw_expect_text(got, want, true, __FILE__, __LINE__, #got)
#define EXPECT_CONTAINS(got, part) sw_expect_text(got, part, false, __FILE__, __LINE__, #got)

static unsigned sw_expect_checks, sw_expect_failures;

static inline bool sw_expect(bool held, const char *file, int line, const char *what)
{
    sw_expect_checks++;
    if (!held) {
        sw_expect_failures++;
        fprintf(stderr, "%s:%d: failed: %s\n", file, line, what);
    }
    return held;
}

static inline bool sw_expect_int(long long got, long long want, const char *file, int line, const char *what)
{
    if (!sw_expect(got == want, file, line, what))
        fprintf(stderr, "  got %lld, wanted %lld\n", got, want);
    return got == want;
}

static inline bool sw_expect_text(const char *got, const char *want, bool whole, const char *file, int line,
                                  const char *what)
{
    bool held = got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL);
    if (!sw_expect(held, file, line, what))
        fprintf(stderr, "  got:    %s\n  wanted: %s\n", got ? got : "(null)", want);
    return held;
}

/* A test that asserted nothing fails. */
static inline int sw_expect_status(void)
{
    printf("%u checks, %u wrong\n", sw_expect_checks, sw_expect_failures);
    return sw_expect_failures || !sw_expect_checks;
}

#endif
