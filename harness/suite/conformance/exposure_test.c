/* A fault in any form changes a test that can expose it: the model allows that test's target once the one
 * instruction has lost its order or scope. */

#include "base/expect.h"
#include "campaign/controls.h"
#include "ir/weaken.h"
#include "model/model.h"
#include "suite/forms.h"
#include "suite/suite.h"

typedef struct {
    sw_text faults; /* a line for each that is exposed */
    size_t across, across_weakened;
} exposure;

static bool allows_target(const sw_test *test)
{
    sw_arena arena = { 0 };
    sw_diag diag;
    const sw_model *ptx;
    sw_allowed allowed;
    bool allows = test && sw_model_find("ptx", &ptx, &diag) == SW_OK &&
                  sw_model_check(&arena, ptx, test, (sw_machine){ 0 }, &allowed, &diag) == SW_OK &&
                  allowed.target_allowed;
    sw_arena_close(&arena);
    return allows;
}

/* An H100 shows a lost order where the data is in global memory, but not if that is all there is in a block.
 */
static const char *where(const sw_test *test, const sw_instruction *at)
{
    bool is_apart = test->threads[0].cta != test->threads[1].cta;
    bool is_shared =
        at->address.base != SW_NONE && sw_place_is_shared(test->locations[at->address.base].place);
    if (sw_thread_is_host(&test->threads[0]) || sw_thread_is_host(&test->threads[1]))
        return "host";
    return is_apart ? (is_shared ? "remote" : "across") : is_shared ? "shared" : "block";
}

static void put_fault(sw_text *out, const sw_instruction *at, unsigned parts, const char *loss,
                      const char *place)
{
    sw_form_print(at, parts, out);
    sw_text_format(out, " %s %s\n", loss, place);
}

static void try_edits(exposure *found, const sw_test *test)
{
    sw_arena arena = { 0 };
    for (int t = 0; t < test->thread_count; t++) {
        for (int i = 0; i < test->threads[t].code_count && !sw_thread_is_host(&test->threads[t]); i++) {
            const sw_instruction *at = &test->threads[t].code[i];
            sw_edit relax = { SW_EDIT_ORDER, t, i, sw_instruction_with(*at, SW_ORDER_RELAXED, at->scope) };
            sw_edit narrow = { SW_EDIT_SCOPE, t, i,
                               sw_instruction_with(*at, at->order, at->scope ? at->scope - 1 : 0) };
            if (at->order <= SW_ORDER_RELAXED)
                continue;
            if (allows_target(sw_edit_apply(&arena, test, &relax)))
                put_fault(&found->faults, at, SW_NAME_TYPE, t ? "acquire" : "release", where(test, at));
            if (sw_op_is(at->op, SW_IS_FENCE) && allows_target(sw_edit_apply(&arena, test, &narrow)))
                put_fault(&found->faults, at, SW_NAME_ORDER, "scope", where(test, at));
        }
    }
    sw_arena_close(&arena);
}

static void expect_fault(const exposure *found, const char *fault)
{
    const char *all = sw_text_string(&found->faults), *at = all;
    while ((at = strstr(at, fault)) && at != all && at[-1] != '\n')
        at++;
    sw_expect(at, __FILE__, __LINE__, fault);
}

static void expect_forms(const exposure *found, sw_op op)
{
    static const char *const places[] = { "across", "shared", "remote" };
    sw_instruction forms[SW_MOST_FORMS];
    sw_text fault = { 0 };
    for (size_t i = 0, count = sw_forms_of(op, forms); i < count; i++) {
        for (size_t p = 0; p < (sw_form_suits(&forms[i], SW_PLACE_SHARED) ? SW_COUNT(places) : 1); p++) {
            for (sw_test_order order = SW_ORDER_ACQUIRE; order <= SW_ORDER_RELEASE; order++) {
                sw_text_clear(&fault);
                put_fault(&fault, &forms[i], SW_NAME_TYPE, sw_test_order_name(order), places[p]);
                if (sw_ptx_has_order(op, order))
                    expect_fault(found, sw_text_string(&fault));
            }
        }
    }
    sw_text_close(&fault);
}

/* No weakening makes an H100 break these. */
static bool needs_other_control(const sw_test *test)
{
    return strstr(test->description, "[8.10.3") || strstr(test->description, "[8.10.4") ||
           strstr(test->description, "[8.10.5");
}

static bool has_control(const sw_test *test, sw_control_kind kind)
{
    sw_arena arena = { 0 };
    sw_control_candidate next = { 0 };
    bool has = false;
    for (int number = 0; !has && !next.is_last &&
                         sw_control_make(&arena, test, kind, number, &next, &(sw_diag){ 0 }) == SW_OK;
         number++)
        has = !next.is_slight && allows_target(next.test);
    sw_arena_close(&arena);
    return has;
}

static bool can_be_held(const sw_test *test)
{
    if (!needs_other_control(test))
        return has_control(test, SW_CONTROL_WEAKENED);
    return strstr(test->description, "[8.10.4") || has_control(test, SW_CONTROL_SPLIT) ||
           has_control(test, SW_CONTROL_REORDERED);
}

int main(void)
{
    exposure found = { 0 };
    sw_suite suite;
    EXPECT_INT(sw_suite_open(&suite, &(sw_selection){ .suite = "conformance" }, stderr, &(sw_diag){ 0 }),
               SW_OK);
    for (const sw_suite_entry *entry = suite.entries; entry < suite.entries + suite.count; entry++) {
        const sw_test *test = entry->test;
        if (strcmp(entry->family, "driver") == 0)
            continue;
        if (strncmp(test->name, "flag-", strlen("flag-")) == 0)
            try_edits(&found, test);
        sw_expect(can_be_held(test), __FILE__, __LINE__, test->name);
        found.across += strstr(test->name, "-across") != NULL;
        found.across_weakened += strstr(test->name, "-across") && !needs_other_control(test);
    }
    for (sw_op op = 0; op < sw_op_count; op++)
        if (sw_op_is(op, SW_IS_ACCESS))
            expect_forms(&found, op);
    expect_fault(&found, "membar.gl scope across");
    expect_fault(&found, "membar.sys scope host");
    expect_fault(&found, "fence.acq_rel.cluster scope across");
    expect_fault(&found, "mbarrier.arrive release remote");
    expect_fault(&found, "mbarrier.try_wait acquire remote");
    expect_fault(&found, "barrier.cluster.arrive release across");
    printf("%zu of %zu tests across blocks can have a weakened control\n", found.across_weakened,
           found.across);
    EXPECT(found.across_weakened * 100 >= found.across * 91);
    sw_text_close(&found.faults);
    sw_suite_close(&suite);
    return sw_expect_status();
}
