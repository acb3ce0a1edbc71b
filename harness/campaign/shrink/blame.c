/* Who is at fault. The audit reads each level of the code, and the first that is too weak is to blame. */
#include "campaign/shrink/shrink.h"

#include "reports/results/results.h"

#include <string.h>

const char *sw_blame_name(sw_blame blame)
{
    static const char *const names[] = {
        "undetermined", "model", "PTX", "assembler", "compiler", "hardware"
    };
    return names[blame];
}

json_t *sw_shrink_audit(const sw_shrinker *s, const sw_test *test, sw_diag *why)
{
    const sw_device_info *info = &s->info;
    sw_audit_target target = {
        .backend = info->backend, .arch = info->arch, .isas = sw_isas_of(info->arch), .via = s->campaign.via
    };
    if (!target.isas) {
        sw_diag_set(why, "the audit has no rules for %s", info->arch);
        return NULL;
    }
    sw_arena arena = { 0 };
    sw_probes probes = { .arena = &arena, .backend = target.backend, .arch = target.arch, .via = target.via };
    json_t *document = NULL;
    sw_probes_of_test(&probes, test);
    sw_audit_run(&target, &probes, &document, why);
    sw_arena_close(&arena);
    return document;
}

const json_t *sw_audit_find_check(const json_t *audit, const char *verdict, const char *level)
{
    size_t i;
    json_t *check;
    json_array_foreach(json_object_get(audit, "checks"), i, check)
        if (strcmp(sw_field_text(check, "verdict"), verdict) == 0 &&
            (!level || strcmp(sw_field_text(check, "level"), level) == 0))
            return check;
    return NULL;
}

sw_blame sw_blame_of_level(const char *level)
{
    return strcmp(level, "ptx") == 0    ? SW_BLAME_PTX
           : strcmp(level, "sass") == 0 ? SW_BLAME_ASSEMBLER
                                        : SW_BLAME_COMPILER;
}

static sw_status conclude(sw_shrinker *s, sw_blame blame, const char *grounds, const char *detail,
                          sw_diag *diag)
{
    s->blame = blame;
    sw_text_format(&s->grounds, "%s%s%s.", grounds, *detail ? ": " : "", detail);
    return sw_text_status(&s->grounds, diag);
}

static bool own_model_allows(sw_shrinker *s, const char *name)
{
    const sw_model *model;
    sw_allowed allowed;
    sw_diag ignored;
    return sw_model_find(name, &model, &ignored) == SW_OK &&
           sw_model_check(&s->arena, model, s->smallest.test, (sw_machine){ 0 }, &allowed, &ignored) ==
               SW_OK &&
           allowed.target_allowed;
}

/* The audit found nothing. It cannot read what the driver's JIT makes, so that is tried on the device. */
static sw_status blame_what_is_left(sw_shrinker *s, sw_diag *diag)
{
    bool shows = true;
    if (!s->showed)
        return conclude(s, SW_BLAME_UNKNOWN, "The audit finds the code as strong as asked",
                        s->campaign.device ? "but the violation did not show again"
                                           : "only a run on the device can say more",
                        diag);
    if (s->campaign.jit && s->info.backend == SW_CUDA)
        SW_TRY(sw_shrink_retry(s, false, &shows, diag));
    if (!shows)
        return conclude(s, SW_BLAME_ASSEMBLER,
                        "The PTX is as strong as asked. The violation shows with the driver's JIT, and not "
                        "with the toolkit's assembler",
                        "", diag);
    return conclude(
        s, SW_BLAME_HARDWARE,
        "The audit finds every level of the code as strong as asked, and the violation still shows. The "
        "audit checks "
        "order, scope and width, not values, so read the listing before you rule out the compiler",
        "", diag);
}

sw_status sw_shrink_blame(sw_shrinker *s, sw_diag *diag)
{
    const char *own_model = sw_lowering_model(s->campaign.via, s->info.backend);
    if (own_model_allows(s, own_model))
        return conclude(
            s, SW_BLAME_MODEL,
            "The run was judged by a stricter model than the device promises. This one allows the state",
            own_model, diag);
    if (sw_test_uses(s->smallest.test, SW_IS_API))
        return conclude(
            s, SW_BLAME_UNKNOWN,
            "The smallest test still needs calls of the driver, so the driver is the first suspect", "",
            diag);
    sw_diag why = { 0 };
    s->audit = sw_shrink_audit(s, s->smallest.test, &why);
    if (!s->audit)
        return conclude(s, SW_BLAME_UNKNOWN,
                        "It is the compiler or the hardware, and nothing here can tell which", why.message,
                        diag);
    const json_t *check = sw_audit_find_check(s->audit, "too-weak", "ptx");
    check = check ? check : sw_audit_find_check(s->audit, "too-weak", NULL);
    const char *finding = sw_field_text(json_array_get(json_object_get(check, "findings"), 0), "text");
    if (check)
        return conclude(s, sw_blame_of_level(sw_field_text(check, "level")),
                        sw_blame_of_level(sw_field_text(check, "level")) == SW_BLAME_ASSEMBLER
                            ? "The PTX is as strong as asked, and the machine code is not"
                            : "The compiled code is weaker than its source",
                        finding, diag);
    check = sw_audit_find_check(s->audit, "unreadable", NULL);
    check = check ? check : sw_audit_find_check(s->audit, "skipped", NULL);
    if (check)
        return conclude(s, SW_BLAME_UNKNOWN, "The audit could not judge all of the code",
                        sw_field_text(json_array_get(json_object_get(check, "findings"), 0), "text"), diag);
    return blame_what_is_left(s, diag);
}
