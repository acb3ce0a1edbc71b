#include "model/probe.h"

#include "model/enumerate/enumerator.h"

enum { PROBE_WORK = SW_ENUMERATOR_WORK / 1000 };

sw_status sw_model_probe(const sw_model *model, const sw_test *test, bool *found, sw_diag *diag)
{
    static const sw_seek faults[] = { SW_SEEK_TARGET, SW_SEEK_HANG };
    sw_program program = { 0 };
    sw_enumerator search;
    sw_status status = sw_program_open(&program, model, test, SW_PROGRESS_RESIDENT, diag);
    sw_enumerator_open(&search, &program, diag);
    program.work = PROBE_WORK;
    if (status == SW_OK)
        status = sw_program_unroll(&program, 0, diag);
    *found = false;
    for (size_t i = 0; status == SW_OK && !*found && i < SW_COUNT(faults); i++) {
        program.work = PROBE_WORK;
        status = sw_enumerator_run(&search, faults[i], 0);
        *found = status == SW_OK && search.stopped;
        status = status == SW_ERR_LIMIT ? SW_OK : status;
    }
    sw_enumerator_close(&search);
    sw_program_close(&program);
    return status == SW_ERR_NOMEM ? status : SW_OK;
}
