#include "cli/recorded.h"

#include "reports/text/describe.h"
#include "syntax/parse.h"

#include <string.h>

sw_status sw_recorded_find(const sw_args *args, const json_t *results, const char *name, json_t **out,
                           sw_diag *diag)
{
    size_t i;
    json_t *test;
    *out = NULL;
    json_array_foreach(json_object_get(results, "tests"), i, test) {
        const char *const names[] = { sw_field_text(test, "name"), sw_field_text(test, "hash"),
                                      sw_field_text(json_object_get(test, "check"), "name") };
        for (size_t n = 0; n < SW_COUNT(names); n++)
            if (*name && strcmp(names[n], name) == 0 && (!*out || sw_style_of(test) < sw_style_of(*out)))
                *out = test;
    }
    if (*out)
        return SW_OK;
    sw_diag_set(diag, "no test is named '%.200s'", name);
    sw_diag_file(diag, args->operands[0]);
    return SW_ERR_INPUT;
}

sw_status sw_recorded_lowering(const sw_args *args, const json_t *results, sw_campaign *campaign,
                               sw_diag *diag)
{
    const json_t *run = json_object_get(results, "run");
    const char *via = json_is_string(json_object_get(run, "via")) ? sw_field_text(run, "via") : "primitives";
    campaign->jit = json_is_true(json_object_get(run, "jit"));
    campaign->via = sw_lowering_named(via);
    if (strcmp(sw_lowering_name(campaign->via), via) == 0)
        return SW_OK;
    sw_diag_set(diag, "unknown \"via\" '%.80s': this release has " SW_VIA_CHOICES, via);
    sw_diag_file(diag, args->operands[0]);
    return SW_ERR_INPUT;
}

sw_status sw_recorded_test(sw_arena *arena, const json_t *entry, sw_campaign *campaign, const sw_test **out,
                           sw_diag *diag)
{
    const char *source = sw_field_text(entry, "source");
    SW_TRY(sw_test_parse(arena, "the recorded source", source, strlen(source), out, diag));
    return sw_model_find(sw_field_text(entry, "model"), &campaign->model, diag);
}

sw_status sw_recorded_backend(const sw_args *args, const json_t *results, const json_t *entry,
                              sw_backend *out, sw_diag *diag)
{
    if (!sw_backend_find(
            sw_args_text(args, "backend", sw_field_text(sw_results_device(results, entry), "backend")), out))
        return sw_fail(diag, SW_ERR_INPUT, "the results name no known back end; give --backend");
    return sw_args_toolkit(args, out, diag);
}

sw_status sw_recorded_open(const sw_args *args, sw_backend backend, bool jit, sw_hardware *out, sw_diag *diag)
{
    uint64_t index = 0;
    SW_TRY(sw_args_count(args, "device", 0, 4095, &index, diag));
    return sw_hardware_open(backend, (unsigned)index, jit, out, diag);
}
