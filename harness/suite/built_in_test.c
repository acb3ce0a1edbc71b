/* The built-in suites: their sizes, their coverage, and what their cycles mean. */

#include "base/embedded.h"
#include "base/expect.h"
#include "ir/canonical_hash.h"
#include "model/model.h"
#include "suite/critical_cycle.h"
#include "suite/suite.h"
#include "syntax/test_equal.h"

#include <stdlib.h>
#include <unistd.h>

static sw_diag diag;

static int by_value(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static uint64_t form_of(const char *text)
{
    sw_arena arena = { 0 };
    const sw_test *test;
    uint64_t form = 0;
    if (EXPECT_INT(sw_test_parse(&arena, "form", text, strlen(text), &test, &diag), SW_OK))
        form = sw_canonical_hash(test);
    sw_arena_close(&arena);
    return form;
}

static void test_forms(void)
{
    uint64_t mp =
        form_of("PTX a\n{} P0@cta 0|P1@cta 1; st x,1|ld r0,y; st y,1|ld r1,x; exists 1:r0=1 /\\ 1:r1=0");
    EXPECT(mp ==
           form_of("PTX b\n{} P0@cta 7|P1@cta 2; ld r5,f|st d,9; ld r2,d|st f,3; exists 0:r2=0 /\\ 0:r5=3"));
    EXPECT(mp !=
           form_of("PTX a\n{} P0@cta 0|P1@cta 0; st x,1|ld r0,y; st y,1|ld r1,x; exists 1:r0=1 /\\ 1:r1=0"));
    EXPECT(mp !=
           form_of("PTX a\n{} P0@cta 0|P1@cta 1; st x,1|ld r0,y; st y,1|ld r1,x; exists 1:r0=0 /\\ 1:r1=1"));
    EXPECT(mp !=
           form_of("PTX a\n{} P0@cta 0|P1@cta 1; st x,1|ld r0,y; st y,1|ld r1,x; exists 1:r0=1 \\/ 1:r1=0"));
    EXPECT(mp !=
           form_of("PTX a\n{} P0@cta 0|P1@cta 1; st y,1|ld r0,y; st x,1|ld r1,x; exists 1:r0=1 /\\ 1:r1=0"));
}

static void test_cycle_counts(void)
{
    sw_critical_cycle cycles[SW_MOST_CYCLES];
    size_t count = sw_critical_cycles(cycles), by_threads[SW_GENERATED_THREADS + 1] = { 0 };
    for (size_t i = 0; i < count; i++)
        by_threads[cycles[i].thread_count]++;
    EXPECT_INT(by_threads[2], 6);
    EXPECT_INT(by_threads[3], 17);
    EXPECT_INT(by_threads[4], 45);
}

static sw_allowed check(sw_arena *arena, const char *name, const sw_test *test)
{
    const sw_model *model;
    sw_allowed allowed = { 0 };
    if (!EXPECT(sw_model_find(name, &model, &diag) == SW_OK &&
                sw_model_check(arena, model, test, (sw_machine){ 0 }, &allowed, &diag) == SW_OK))
        fprintf(stderr, "  %s: %s\n", test->name, diag.message);
    return allowed;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* A cycle's target is just what sequential consistency forbids: too narrow a scope allows it, sc fences do
 * not. */
static void test_targets(const sw_suite *full)
{
    size_t weak = 0, fenced = 0;
    for (size_t i = 0; i < full->count; i++) {
        const sw_test *test = full->entries[i].test;
        sw_arena arena = { 0 };
        bool right = true;
        if (ends_with(test->name, "-across-global-cta-relaxed") && strncmp(test->name, "lock", 4) != 0) {
            weak++;
            right = !check(&arena, "sc", test).target_allowed && check(&arena, "ptx", test).target_allowed;
        } else if (ends_with(test->name, "-across-global-gpu-scfence")) {
            fenced++;
            right = !check(&arena, "ptx", test).target_allowed;
        }
        if (!right)
            sw_expect(false, __FILE__, __LINE__, test->name);
        sw_arena_close(&arena);
    }
    EXPECT(weak > 68 && fenced == 68);
}

/* A correct test is race-free, so that a back end judged by cxx can hold it. */
static void test_core_races(const sw_suite *core)
{
    for (size_t i = 0; i < core->count; i++) {
        sw_arena arena = { 0 };
        const sw_test *test = core->entries[i].test;
        sw_allowed ptx = check(&arena, "ptx", test), cxx = check(&arena, "cxx", test);
        sw_expect(ptx.target_allowed || (!cxx.racy && !cxx.target_allowed), __FILE__, __LINE__, test->name);
        sw_arena_close(&arena);
    }
}

static void test_names(const sw_suite *full)
{
    const char **names = calloc(full->count + 1, sizeof *names);
    size_t wrong = 0;
    for (size_t i = 0; i < full->count; i++) {
        names[i] = full->entries[i].test->name;
        wrong += names[i][strspn(names[i], "abcdefghijklmnopqrstuvwxyz0123456789._-")] != '\0';
        wrong += !*full->entries[i].test->description;
        wrong += !sw_round_trips(full->entries[i].test);
    }
    qsort(names, full->count, sizeof *names, by_text);
    for (size_t i = 1; i < full->count; i++)
        wrong += strcmp(names[i - 1], names[i]) == 0;
    EXPECT_INT(wrong, 0);

    /* No file is dropped as a duplicate, and each is named after its test. */
    for (const sw_embedded *file = sw_embedded_files; file->path; file++) {
        if (strncmp(file->path, "litmus/", 7) != 0)
            continue;
        char name[200];
        const char *base = strrchr(file->path, '/') + 1, *key = name;
        snprintf(name, sizeof name, "%.*s", (int)(strlen(base) - strlen(".litmus")), base);
        sw_expect(bsearch(&key, names, full->count, sizeof *names, by_text), __FILE__, __LINE__, file->path);
    }
    free(names);
}

static void test_hopper_is_covered(const uint64_t *forms, size_t count)
{
    const char *shared = getenv("SCOPEWISE_SHARED"), *path = "hopper";
    if (!shared || chdir(shared) != 0 || access(path, R_OK) != 0) {
        puts("the Hopper campaign's tests are not in SCOPEWISE_SHARED: their coverage was not checked");
        return;
    }
    sw_suite hopper;
    EXPECT_INT(sw_suite_open(&hopper, &(sw_selection){ .paths = &path, .path_count = 1 }, stderr, &diag),
               SW_OK);
    for (size_t i = 0; i < hopper.count; i++) {
        uint64_t form = sw_canonical_hash(hopper.entries[i].test);
        sw_expect(bsearch(&form, forms, count, sizeof form, by_value), __FILE__, __LINE__,
                  hopper.entries[i].test->name);
    }
    sw_suite_close(&hopper);
}

static void test_coverage(const sw_suite *full)
{
    uint64_t *forms = calloc(full->count + 1, sizeof *forms);
    for (size_t i = 0; i < full->count; i++)
        forms[i] = sw_canonical_hash(full->entries[i].test);
    qsort(forms, full->count, sizeof *forms, by_value);
    size_t repeats = 0;
    for (size_t i = 1; i < full->count; i++)
        repeats += forms[i - 1] == forms[i];
    EXPECT_INT(repeats, 0);
    test_hopper_is_covered(forms, full->count);
    free(forms);
}

static bool starts_with(const sw_suite *whole, const sw_suite *part)
{
    for (size_t i = 0; i < part->count; i++)
        if (i == whole->count || strcmp(whole->entries[i].test->name, part->entries[i].test->name) != 0)
            return false;
    return true;
}

int main(void)
{
    test_forms();
    test_cycle_counts();
    sw_suite core, standard, full;
    EXPECT_INT(sw_suite_open(&core, &(sw_selection){ 0 }, stderr, &diag), SW_OK);
    EXPECT_INT(sw_suite_open(&standard, &(sw_selection){ .suite = "standard" }, stderr, &diag), SW_OK);
    EXPECT_INT(sw_suite_open(&full, &(sw_selection){ .suite = "full" }, stderr, &diag), SW_OK);
    EXPECT(core.count >= 150 && core.count <= 200);
    EXPECT(standard.count >= 900 && standard.count <= 1200);
    EXPECT(full.count >= 10000 && full.count <= 14000);
    EXPECT(starts_with(&standard, &core) && starts_with(&full, &standard));
    test_core_races(&core);
    test_names(&full);
    test_targets(&full);
    test_coverage(&full);
    sw_suite_close(&core);
    sw_suite_close(&standard);
    sw_suite_close(&full);
    return sw_expect_status();
}
