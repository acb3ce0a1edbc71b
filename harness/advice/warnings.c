/* What a proposal relies on that its test does not show. */

#include "advice/adviser.h"

#include "advice/vendor_faults.h"

/* A wait counts 1, and an arrival 1, or 2 if it releases. */
static int cluster_barrier_weight(const sw_test *test)
{
    int weight = 0;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++)
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++)
            if (sw_ops[at->op].barrier == SW_BARRIER_CLUSTER)
                weight += sw_op_is(at->op, SW_WAITS) +
                          sw_op_is(at->op, SW_ARRIVES) * (at->order == SW_ORDER_RELAXED ? 1 : 2);
    return weight;
}

/* Whether each thread of a GPU has an instruction with that effect. */
static bool all_have(const sw_test *test, unsigned effect)
{
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        bool has = sw_thread_is_host(thread);
        for (int i = 0; i < thread->code_count; i++)
            has |= sw_op_is(thread->code[i].op, effect);
        if (!has)
            return false;
    }
    return true;
}

static sw_status warn_of_lifetime(sw_adviser *adviser, const sw_test *original, sw_proposal *proposal)
{
    bool enters = all_have(original, SW_ENTERS), exits = all_have(original, SW_EXITS);
    if ((enters && exits) || cluster_barrier_weight(proposal->test) >= cluster_barrier_weight(original))
        return SW_OK;
    sw_text line = { 0 };
    sw_text_format(
        &line,
        "a cluster barrier also guards the lifetime of another block's shared memory: that block must have "
        "started before it is used, and must not exit until the use is over. Without %s the test does not "
        "check that, so keep the barrier until it does",
        enters  ? "`exit`"
        : exits ? "`entry`"
                : "`entry` and `exit`");
    return sw_adviser_say(adviser, &line, &proposal->warnings);
}

sw_status sw_adviser_caveat(sw_adviser *adviser, const sw_test *test, const char **caveat)
{
    bool has_host = false;
    for (int t = 0; t < test->thread_count; t++)
        has_host |= sw_thread_is_host(&test->threads[t]);
    sw_allowed allowed;
    sw_status status =
        has_host ? sw_model_check(adviser->arena, adviser->model, test,
                                  (sw_machine){ .mapped_rmw_tears = true, .managed_rmw_tears = true },
                                  &allowed, adviser->diag)
                 : SW_ERR_UNSUPPORTED;
    *caveat = status == SW_OK ? allowed.undefined : NULL;
    return status == SW_ERR_NOMEM ? status : SW_OK;
}

sw_status sw_adviser_warn_of_faults(sw_adviser *adviser, const sw_test *test, sw_changes *warnings)
{
    sw_note_list faults = { .arena = adviser->arena };
    sw_note_vendor_faults(test, &faults);
    for (const sw_note *fault = faults.first; fault; fault = fault->next) {
        sw_text line = { 0 };
        sw_text_format(&line, "this has the shape of the known fault %s: %s", fault->kind, fault->message);
        SW_TRY(sw_adviser_say(adviser, &line, warnings));
    }
    return faults.failed ? sw_fail_nomem(adviser->diag) : SW_OK;
}

static sw_status warn_of_proxies(sw_adviser *adviser, sw_proposal *proposal)
{
    const sw_test *test = proposal->test;
    for (const sw_thread *thread = test->threads; thread < test->threads + test->thread_count; thread++) {
        for (const sw_instruction *at = thread->code; at < thread->code + thread->code_count; at++) {
            if (!sw_op_is(at->op, SW_IS_PROXY_FENCE) || !sw_is_graphics_proxy(at->proxy))
                continue;
            sw_text line = { 0 };
            sw_text_format(
                &line,
                "PTX has no fence for the %s proxy, so real code must end the kernel where the test has one",
                sw_proxy_name(at->proxy));
            return sw_adviser_say(adviser, &line, &proposal->warnings);
        }
    }
    return SW_OK;
}

sw_status sw_advise_warnings(sw_adviser *adviser, const sw_test *original, sw_proposal *proposal)
{
    const char *caveat;
    SW_TRY(warn_of_lifetime(adviser, original, proposal));
    SW_TRY(warn_of_proxies(adviser, proposal));
    SW_TRY(sw_adviser_warn_of_faults(adviser, proposal->test, &proposal->warnings));
    SW_TRY(sw_adviser_caveat(adviser, proposal->test, &caveat));
    if (!caveat)
        return SW_OK;
    sw_text line = { 0 };
    sw_text_format(&line, "unless the machine has native host atomics, %s", caveat);
    return sw_adviser_say(adviser, &line, &proposal->warnings);
}
