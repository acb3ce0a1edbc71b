#ifndef SW_VET_TESTING_H
#define SW_VET_TESTING_H

/* For this folder's tests: vet a kernel that is given as PTX. */

#include "vet/vet.h"

#include <string.h>

typedef struct {
    sw_arena arena;
    sw_vet_source source;
    sw_launch_request request;
    sw_vet_options options;
    sw_vet_report report;
    sw_diag diag;
} vet_fixture;

/* Start `f` afresh, for that launch. `arguments` ends in NULL. It must be zeroed before its first use. */
static inline void fixture_reset(vet_fixture *f, uint32_t blocks, uint32_t threads,
                                 const char *const *arguments)
{
    sw_arena_close(&f->arena);
    f->request = (sw_launch_request){ .geometry = { .grid = { blocks, 1, 1 }, .block = { threads, 1, 1 } } };
    while (*arguments)
        f->request.arguments[f->request.argument_count++].text = *arguments++;
    f->options = (sw_vet_options){ .launches = &f->request,
                                   .launch_count = 1,
                                   .seed = 1,
                                   .schedules = 1,
                                   .jobs = 1,
                                   .most_steps = 10000000,
                                   .most_bytes = 256 << 20,
                                   .keeps_memory = true };
}

static inline sw_status fixture_vet(vet_fixture *f, const char *ptx, size_t size)
{
    SW_TRY(sw_source_open(&f->arena, "test.ptx", ptx, size, false, (const char *[]){ NULL }, &f->source,
                          &f->diag));
    return sw_vet(&f->source, &f->options, &f->report, &f->diag);
}

#endif
