/* Published tests parse, and come back the same from their printed form. */

#include "base/expect.h"
#include "lang/parse.h"
#include "lang/print.h"
#include "suite/suite.h"

#include <stdlib.h>
#include <unistd.h>

static void expect_round_trip(const sw_test *test)
{
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    sw_text first = { 0 }, second = { 0 };
    const sw_test *again;
    sw_test_print(test, &first);
    if (EXPECT_INT(sw_test_parse(&arena, test->name, first.data, first.size, &again, &diag), SW_OK)) {
        sw_test_print(again, &second);
        EXPECT_STRING(second.data, first.data);
        sw_hash before = sw_test_hash(test), after = sw_test_hash(again);
        EXPECT(before.high == after.high && before.low == after.low);
    } else {
        sw_diag_print(&diag, stderr);
    }
    sw_text_close(&first);
    sw_text_close(&second);
    sw_arena_close(&arena);
}

int main(void)
{
    const char *shared = getenv("SCOPEWISE_SHARED");
    if (!shared || chdir(shared) != 0 || access("hopper", R_OK) != 0 || access("dartagnan", R_OK) != 0) {
        puts("skipped: SCOPEWISE_SHARED does not name the folder of published tests");
        return SW_TEST_SKIP;
    }
    const char *const paths[] = { "field", "hopper", "dartagnan" };
    sw_suite suite;
    sw_diag diag = { 0 };
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .paths = paths, .path_count = 3 }, stderr, &diag),
               SW_OK);
    EXPECT_INT(suite.bad_files, 0);
    EXPECT(suite.count > 1200);
    for (size_t i = 0; i < suite.count; i++)
        expect_round_trip(suite.entries[i].test);
    sw_suite_close(&suite);
    return sw_expect_status();
}
