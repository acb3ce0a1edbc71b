#include "base/expect.h"
#include "base/file.h"
#include "base/random.h"
#include "reports/results/store.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char path[4096], journal[4200];
static sw_diag diag;

static json_t *make_test(size_t index, int attempt)
{
    return json_pack("{s:s, s:I, s:i}", "name", "t", "index", (json_int_t)index, "instances", attempt);
}

static sw_store *start(json_t *results)
{
    sw_store *store = NULL;
    EXPECT_INT(sw_store_open(path, results, &store, &diag), SW_OK);
    json_decref(results);
    return store;
}

/* The number of tests that a reader finds, which must be 0, 1, 2... */
static size_t count_stored(bool complete)
{
    json_t *results, *test;
    if (!EXPECT_INT(sw_results_read(path, NULL, &results, &diag), SW_OK))
        sw_diag_print(&diag, stderr);
    EXPECT_INT(sw_results_complete(results), complete);
    EXPECT(!json_object_get(results, "journal"));
    size_t i, misplaced = 0;
    json_array_foreach(json_object_get(results, "tests"), i, test)
        misplaced += sw_field_number(test, "index") != (double)i;
    EXPECT_INT(misplaced, 0);
    json_decref(results);
    return i;
}

static void test_replace_sort_finish(void)
{
    sw_store *store = start(sw_results_new());
    EXPECT_INT(count_stored(false), 0);
    static const size_t order[] = { 2, 0, 1, 0 };
    for (size_t i = 0; i < SW_COUNT(order); i++)
        EXPECT_INT(sw_store_put(store, make_test(order[i], (int)i), &diag), SW_OK);
    EXPECT_INT(sw_store_finish(store, true, &diag), SW_OK);
    sw_store_close(store);
    EXPECT_INT(count_stored(true), 3);
    EXPECT(access(journal, F_OK) != 0);
    json_t *plain = json_load_file(path, 0, NULL);
    EXPECT_INT(sw_field_number(json_array_get(json_object_get(plain, "tests"), 0), "instances"), 3);
    json_decref(plain);
}

static void append_to_journal(const char *text)
{
    FILE *stream = fopen(journal, "a");
    fputs(text, stream);
    fclose(stream);
}

static void test_journal(void)
{
    sw_store_close(start(sw_results_new()));
    append_to_journal("{\"name\":\"t\",\"index\":0}\n{\"name\":\"t\",\"index\":0}\n{\"name\":\"torn");
    EXPECT_INT(count_stored(false), 1);

    sw_text old = { 0 };
    EXPECT_INT(sw_file_read(journal, 1 << 20, &old, &diag), SW_OK);
    append_to_journal("\n");
    json_t *results;
    EXPECT_INT(sw_results_read(path, NULL, &results, &diag), SW_ERR_INPUT);
    EXPECT_CONTAINS(diag.file, ".journal");
    EXPECT_INT(diag.line, 4);

    sw_store_close(start(sw_results_new())); /* another run's journal does not count */
    EXPECT_INT(sw_file_write(journal, old.data, old.size, &diag), SW_OK);
    EXPECT_INT(count_stored(false), 0);
    sw_text_close(&old);
}

/* Resume the file, and report each test through `fd` once it has been put. */
static void put_for_ever(int fd)
{
    json_t *results;
    sw_store *store;
    if (sw_results_read(path, NULL, &results, &diag) != SW_OK ||
        sw_store_open(path, results, &store, &diag) != SW_OK)
        _exit(1);
    for (size_t count = sw_field_size(results, "tests");;) {
        sw_status status = sw_store_put(store, make_test(count++, 0), &diag);
        if (status != SW_OK) {
            sw_store_finish(store, false, &diag);
            _exit(status == SW_ERR_SYSTEM ? 0 : 1);
        }
        if (write(fd, &count, sizeof count) < 0)
            _exit(1);
    }
}

/* A child writes until it is killed after `delay` microseconds, or no file may grow past `room` bytes. */
static int interrupt_writer(unsigned delay, rlim_t room)
{
    int ends[2], status = -1;
    EXPECT_INT(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        signal(SIGXFSZ, SIG_IGN);
        if (room)
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){ room, room });
        put_for_ever(ends[1]);
    }
    close(ends[1]);
    size_t finished = 0;
    if (!room && EXPECT(read(ends[0], &finished, sizeof finished) > 0)) {
        usleep(delay);
        kill(child, SIGKILL);
    }
    while (read(ends[0], &finished, sizeof finished) > 0)
        continue;
    close(ends[0]);
    waitpid(child, &status, 0);
    size_t stored = count_stored(false);
    EXPECT(finished > 0 && stored >= finished && stored <= finished + 1);
    return status;
}

static void test_kills_and_full_disk(void)
{
    sw_random random = { 7 };
    sw_store_close(start(sw_results_new()));
    for (unsigned i = 0; i < 100; i++)
        EXPECT(WIFSIGNALED(interrupt_writer(sw_random_below(&random, 3000), 0)));
    sw_store_close(start(sw_results_new()));
    EXPECT_INT(interrupt_writer(0, 2000), 0);
}

/* Rewriting the file for each of these tests would take many minutes, and the test would time out. */
static void test_long_run(void)
{
    enum { TESTS = 14000 };
    sw_store *store = start(sw_results_new());
    size_t failures = 0;
    for (int attempt = 0; attempt < 3; attempt++)
        for (size_t i = 0; i < TESTS; i++)
            failures += sw_store_put(store, make_test(i, attempt), &diag) != SW_OK;
    EXPECT_INT(failures, 0);
    sw_store_close(store);
    EXPECT_INT(count_stored(false), TESTS);
}

static void test_leftovers_are_removed(void)
{
    static const struct {
        const char *ending;
        bool stays;
    } rows[] = { { ".99999999-0.tmp", false },
                 { ".1-0.tmp", true /* its process lives */ },
                 { ".99999999-0.tmp.mine", true },
                 { ".old", true } };
    for (size_t i = 0; i < SW_COUNT(rows); i++) {
        char name[4200];
        snprintf(name, sizeof name, "%s%s", path, rows[i].ending);
        EXPECT_INT(sw_file_write(name, "", 0, &diag), SW_OK);
        sw_store_close(start(sw_results_new()));
        EXPECT_INT(access(name, F_OK) == 0, rows[i].stays);
    }
}

int main(void)
{
    sw_text folder = { 0 };
    if (!EXPECT_INT(sw_folder_temporary(&folder, &diag), SW_OK))
        return 1;
    snprintf(path, sizeof path, "%s/results.json", folder.data);
    snprintf(journal, sizeof journal, "%s.journal", path);
    test_replace_sort_finish();
    test_journal();
    test_kills_and_full_disk();
    test_long_run();
    test_leftovers_are_removed();
    sw_folder_remove(folder.data);
    sw_text_close(&folder);
    return sw_expect_status();
}
