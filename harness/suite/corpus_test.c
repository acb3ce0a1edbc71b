/* Published tests parse, and come back the same from their printed form. */

#include "base/expect.h"
#include "suite/suite.h"
#include "syntax/test_equal.h"

#include <stdlib.h>
#include <unistd.h>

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
        EXPECT(sw_round_trips(suite.entries[i].test));
    sw_suite_close(&suite);
    return sw_expect_status();
}
