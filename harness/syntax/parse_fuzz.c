/* libFuzzer target: any bytes give either an error with a place, or a test that survives printing. */

#include "syntax/test_equal.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sw_arena arena = { 0 };
    sw_diag diag = { 0 };
    const sw_test *test;
    if (sw_test_parse(&arena, "fuzz", (const char *)data, size, &test, &diag) == SW_OK
            ? !sw_round_trips(test)
            : !diag.message[0] || !diag.line)
        abort();
    sw_arena_close(&arena);
    return 0;
}
