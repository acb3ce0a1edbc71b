#include "suite/conformance/conformance.h"
#include "suite/random.h"

#include <stdlib.h>

static sw_status keep_test(void *context, const sw_test *test, const char *family)
{
    (void)family;
    *(const sw_test **)context = test;
    return SW_OK;
}

sw_status sw_random_bait(sw_arena *arena, uint64_t seed, const sw_test **out, sw_diag *diag)
{
    sw_generator *generator = malloc(sizeof *generator);
    if (!generator)
        return sw_fail_nomem(diag);
    generator->sink = &(sw_sink){ arena, keep_test, out, diag };
    generator->family = "bait";
    sw_status status = sw_generate_random_bait(generator, seed);
    free(generator);
    return status;
}

sw_status sw_soak_test(sw_arena *arena, uint64_t seed, const sw_test **out, sw_diag *diag)
{
    return (seed % 2 ? sw_random_bait : sw_random_test)(arena, seed, out, diag);
}
