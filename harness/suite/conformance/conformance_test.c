/* The conformance suite covers what it says, and each of its tests can be held. */

#include "base/expect.h"
#include "ir/test_hash.h"
#include "model/model.h"
#include "suite/coverage.h"
#include "suite/random.h"
#include "suite/suite.h"
#include "syntax/test_equal.h"

#include <stdlib.h>

enum { MOST_TESTS = 1650, SOAKED = 300 };

static sw_diag diag;

static bool has_line(const sw_text *lines, const char *line)
{
    for (const char *at = sw_text_string(lines); (at = strstr(at, line)); at++)
        if ((at == lines->data || at[-1] == '\n') && at[strlen(line)] == '\n')
            return true;
    return false;
}

static bool fail(const sw_test *test, const char *why)
{
    fprintf(stderr, "  %s: %s\n", test->name, why);
    return sw_expect(false, __FILE__, __LINE__, why);
}

/* On a machine like an H100 behind PCIe. */
static bool check_answer(const sw_test *test)
{
    sw_arena arena = { 0 };
    const sw_model *ptx;
    sw_allowed allowed;
    bool right = true;
    if (sw_model_find("ptx", &ptx, &diag) != SW_OK ||
        sw_model_check(&arena, ptx, test, (sw_machine){ .mapped_rmw_tears = true }, &allowed, &diag) != SW_OK)
        right = fail(test, diag.message);
    else if (!sw_allowed_is_safe(&allowed))
        right = fail(test, allowed.undefined    ? allowed.undefined
                           : allowed.incomplete ? allowed.incomplete
                                                : "it is not safe");
    else if (strncmp(test->name, "random", strlen("random")) != 0 &&
             strstr(test->description, ", race-free]") && allowed.racy)
        right = fail(test, "it races");
    sw_arena_close(&arena);
    return right && (sw_round_trips(test) || fail(test, "it prints as another"));
}

typedef struct {
    sw_text covered[2], wanted[2]; /* forms, and clauses */
} tally;

static void expect_item(void *context, bool is_clause, const char *name, const char *why_not)
{
    tally *names = context;
    if (!EXPECT(has_line(&names->covered[is_clause], name) == !why_not) ||
        !EXPECT(!has_line(&names->wanted[is_clause], name)))
        fprintf(stderr, "  %s\n", name);
    sw_text_format(&names->wanted[is_clause], "%s\n", name);
}

/* A new row of the instruction table fails here until a test has it. */
static void test_coverage(const sw_suite *suite)
{
    tally names = { 0 };
    for (size_t i = 0; i < suite->count; i++)
        sw_test_covers(suite->entries[i].test, &names.covered[1], &names.covered[0]);
    sw_conformance_items(expect_item, &names);
    for (char *name = strtok(names.covered[0].data, "\n"); name; name = strtok(NULL, "\n"))
        if (!has_line(&names.wanted[0], name))
            sw_expect(false, __FILE__, __LINE__, name);
    for (size_t i = 0; i < suite->count; i++) {
        for (const char *at = suite->entries[i].test->description; (at = strchr(at, '[')); at++) {
            char cited[128];
            snprintf(cited, sizeof cited, "%.*s", (int)strcspn(at + 1, "]"), at + 1);
            if (!has_line(&names.wanted[1], cited))
                fail(suite->entries[i].test, "it cites no known clause");
        }
    }
    for (int i = 0; i < 2; i++) {
        sw_text_close(&names.covered[i]);
        sw_text_close(&names.wanted[i]);
    }
}

static void test_names(const sw_suite *suite)
{
    static sw_hash hashes[MOST_TESTS];
    for (size_t i = 0; i < suite->count && i < MOST_TESTS; i++) {
        const sw_test *test = suite->entries[i].test;
        hashes[i] = sw_test_hash(test);
        if (test->name[strspn(test->name, "abcdefghijklmnopqrstuvwxyz0123456789._-")] ||
            strlen(test->name) > 200)
            fail(test, "its name would not do for a file");
        for (size_t j = 0; j < i; j++)
            if (strcmp(test->name, suite->entries[j].test->name) == 0 ||
                memcmp(&hashes[i], &hashes[j], sizeof *hashes) == 0)
                fail(test, suite->entries[j].test->name);
    }
}

static void test_soak(void)
{
    unsigned baits = 0;
    for (uint64_t seed = 1000; seed < 1000 + SOAKED; seed++) {
        sw_arena arena = { 0 };
        const sw_test *test;
        if (EXPECT_INT(sw_soak_test(&arena, seed, &test, &diag), SW_OK) && sw_test_has_question(test))
            baits += check_answer(test);
        sw_arena_close(&arena);
    }
    EXPECT_INT(baits, SOAKED / 2);
}

int main(void)
{
    sw_suite suite;
    if (!EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = "conformance" }, stderr, &diag), SW_OK))
        sw_diag_print(&diag, stderr);
    EXPECT(suite.count > 1000 && suite.count <= MOST_TESTS);
    for (size_t i = 0; i < suite.count; i++)
        check_answer(suite.entries[i].test);
    test_coverage(&suite);
    test_names(&suite);
    test_soak();
    sw_suite_close(&suite);
    return sw_expect_status();
}
