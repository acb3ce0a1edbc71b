/* Every built-in test of a release is still built in, with the same hash, text and allowed states. Results
 * files store all three. With an argument, this prints the table of today's tests instead. */

#include "base/expect.h"
#include "base/file.h"
#include "ir/test_hash.h"
#include "model/model.h"
#include "suite/suite.h"
#include "syntax/print.h"

#include <stdlib.h>

static const char table_path[] = "harness/suite/testdata/released.txt";
enum { RELEASED_TESTS = 11438, TABLE_BYTES = 1 << 24 };

static void put_answer(const sw_test *test, const char *model_name, sw_text *out)
{
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    const sw_model *model = NULL;
    sw_allowed allowed;
    sw_model_find(model_name, &model, &diag);
    if (sw_model_check(&arena, model, test, (sw_machine){ 0 }, &allowed, &diag) == SW_OK) {
        sw_text_format(out, "%s %d%d%d\n", model_name, allowed.holds, allowed.terminates, allowed.racy);
        for (size_t i = 0; i < allowed.state_count; i++)
            sw_state_print(test, allowed.states + i * (size_t)test->state_width, out);
    }
    sw_arena_close(&arena);
}

/* Its name, its hash, and a digest of its text and of each model's answer. */
static char *table_row(sw_arena *arena, const sw_test *test)
{
    sw_text text = { 0 };
    sw_test_print(test, &text);
    put_answer(test, "ptx", &text);
    put_answer(test, "cxx", &text);
    put_answer(test, "sc", &text);
    sw_hash digest = sw_hash_start();
    sw_hash_string(&digest, sw_text_string(&text));
    sw_text_close(&text);
    char hash[SW_HASH_HEX];
    sw_hash_hex(sw_test_hash(test), hash);
    return sw_arena_format(arena, "%s %s %08x", test->name, hash, (unsigned)(digest.low >> 32));
}

static int compare_rows(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void check_table(char **rows, size_t count)
{
    sw_text table = { 0 };
    sw_diag diag = { 0 };
    size_t found = 0;
    if (EXPECT_INT(sw_file_read(table_path, TABLE_BYTES, &table, &diag), SW_OK)) {
        for (char *row = strtok(table.data, "\n"); row; row = strtok(NULL, "\n")) {
            if (bsearch(&row, rows, count, sizeof *rows, compare_rows))
                found++;
            else
                fprintf(stderr, "changed or gone: %s\n", row);
        }
    }
    EXPECT_INT(found, RELEASED_TESTS);
    sw_text_close(&table);
}

int main(int argc, char **argv)
{
    (void)argv;
    sw_suite suite;
    sw_diag diag = { 0 };
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = "full" }, stderr, &diag), SW_OK);
    char **rows = sw_arena_alloc(&suite.arena, suite.count, sizeof *rows);
    for (size_t i = 0; i < suite.count; i++)
        rows[i] = table_row(&suite.arena, suite.entries[i].test);
    qsort(rows, suite.count, sizeof *rows, compare_rows);
    for (size_t i = 0; argc > 1 && i < suite.count; i++)
        puts(rows[i]);
    if (argc == 1)
        check_table(rows, suite.count);
    sw_suite_close(&suite);
    return argc > 1 ? 0 : sw_expect_status();
}
