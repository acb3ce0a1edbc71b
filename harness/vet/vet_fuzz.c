/* libFuzzer target: any bytes are refused with a message, or else read, decoded, run, explained and patched.
 */
#include "vet/testing.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static vet_fixture f;
    sw_text text = { 0 };
    char *ptx = calloc(size + 1, 1);
    if (!ptx)
        return 0;
    fixture_reset(&f, 2, 4, (const char *[]){ "a=int[64]:range", NULL });
    f.options.schedules = 3;
    f.options.most_steps = 20000;
    f.options.most_bytes = 32 << 20;
    f.options.seeks_fixes = size % 4 == 0;
    f.diag.message[0] = 0;
    if (fixture_vet(&f, memcpy(ptx, data, size), size) == SW_OK) {
        sw_vet_print(&f.report, &text);
        json_decref(sw_vet_sarif(&f.report));
    } else if (!f.diag.message[0]) {
        abort();
    }
    sw_text_close(&text);
    free(ptx);
    return 0;
}
