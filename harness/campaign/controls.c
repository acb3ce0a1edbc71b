#include "campaign/controls.h"

#include "model/model.h"
#include "syntax/parse.h"
#include "syntax/print.h"

#include <string.h>

static const struct {
    const char *name;
    bool (*change)(sw_control_draft *draft, int number);
} kinds[] = {
    [SW_CONTROL_WEAKENED] = { "weakened", sw_control_weaken },
    [SW_CONTROL_REORDERED] = { "reordered", sw_control_reorder },
    [SW_CONTROL_SPLIT] = { "split", sw_control_split },
};

const char *sw_control_kind_name(sw_control_kind kind)
{
    return kinds[kind].name;
}

bool sw_control_shows_by_interleaving(const sw_test *candidate)
{
    sw_arena arena = { 0 };
    sw_diag ignored;
    const sw_model *sc;
    sw_allowed allowed;
    sw_status status = sw_model_find("sc", &sc, &ignored);
    if (status == SW_OK)
        status = sw_model_check(&arena, sc, candidate, (sw_machine){ 0 }, &allowed, &ignored);
    sw_arena_close(&arena);
    return status == SW_OK ? allowed.target_allowed : status == SW_ERR_UNSUPPORTED;
}

/* Results hold a control as text, and `replay` runs that. Parsing also applies every rule of ir/verify.h. */
static bool parses_back(const sw_test *test)
{
    sw_arena arena = { 0 };
    sw_text text = { 0 };
    const sw_test *parsed;
    sw_test_print(test, &text);
    bool same =
        sw_test_parse(&arena, "", sw_text_string(&text), text.size, &parsed, &(sw_diag){ 0 }) == SW_OK;
    if (same) {
        sw_hash hashes[] = { sw_test_hash(test), sw_test_hash(parsed) };
        same = memcmp(&hashes[0], &hashes[1], sizeof *hashes) == 0;
    }
    sw_text_close(&text);
    sw_arena_close(&arena);
    return same;
}

sw_status sw_control_make(sw_arena *arena, const sw_test *test, sw_control_kind kind, int number,
                          sw_control_candidate *out, sw_diag *diag)
{
    sw_arena scratch = { 0 }; /* most candidates come to nothing */
    sw_control_draft draft = { .arena = &scratch, .copy = sw_test_clone(&scratch, test) };
    if (!draft.copy)
        return sw_fail_nomem(diag);
    draft.copy->name = "control";
    draft.copy->description = "";
    bool applies = kinds[kind].change(&draft, number) && parses_back(draft.copy);
    sw_arena_close(&scratch);
    *out = (sw_control_candidate){ .is_slight = draft.is_slight,
                                   .is_spare = draft.is_spare,
                                   .is_last = draft.is_last };
    if (!applies)
        return SW_OK;

    draft = (sw_control_draft){ .arena = arena, .copy = sw_test_clone(arena, test) };
    if (!draft.copy || !kinds[kind].change(&draft, number) ||
        !(draft.copy->name = sw_arena_format(arena, "%s~%s", test->name, draft.how)))
        return sw_fail_nomem(diag);
    draft.copy->description = "";
    out->test = draft.copy;
    return SW_OK;
}
