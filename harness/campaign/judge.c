#include "campaign/judge.h"

#include "syntax/print.h"

#include <inttypes.h>
#include <math.h>

const sw_control *sw_judge_control(const sw_subject *subject)
{
    for (size_t i = 0; i < subject->control_count; i++)
        if (subject->controls[i].pairs)
            return &subject->controls[i];
    return NULL;
}

/* If sightings are independent, and the control had k of them, then an exposure r times as large shows none
 * with a chance of (1 + r)^-k. That is the Poisson chance, averaged over the rates that k leaves plausible.
 */
void sw_control_weigh(sw_control *control, const sw_yield *of_control, const sw_yield *of_guarded)
{
    if (!sw_yield_counted(of_guarded))
        return;
    control->pairs++;
    double exposure =
        (double)(of_guarded->instances - of_guarded->timeouts) / fmax((double)of_control->instances, 1);
    control->log_miss -= (double)of_control->sightings * log1p(exposure);
}

double sw_judge_confidence(const sw_subject *subject)
{
    const sw_control *control = sw_judge_control(subject);
    return control ? fmin(fabs(expm1(control->log_miss)), 0.999999)
                   : 0; /* the assumptions are worth no more */
}

bool sw_judge_stalled(const sw_subject *subject)
{
    return subject->allowed.terminates && subject->allowed.strong_waits && subject->total.instances &&
           subject->total.instances == subject->total.timeouts;
}

static void name_forbidden(const sw_subject *subject, sw_text *reason)
{
    const sw_observed *most = NULL;
    for (const sw_observed *seen = subject->observed; seen < subject->observed + subject->observed_count;
         seen++)
        if (!seen->allowed && (!most || seen->count > most->count))
            most = seen;
    if (!most)
        return;
    sw_text_format(reason,
                   "%" PRIu64 " of %" PRIu64
                   " instances ended in a state that the model does not allow, such as ",
                   subject->total.forbidden, subject->total.instances);
    sw_state_print(subject->test, most->state, reason);
}

static bool blame_control(const sw_subject *subject, sw_text *reason)
{
    for (size_t i = 0; i < subject->control_count; i++) {
        const sw_subject *control = subject->controls[i].subject;
        if (control->is_test || !atomic_load(&control->built) ||
            !(control->failed || sw_subject_violated(control)))
            continue;
        sw_text_format(reason, "its control %s failed: %s", control->test->name,
                       control->failed ? control->failed : "");
        name_forbidden(control, reason);
        sw_text_put(reason, "\n");
        sw_test_print(control->test, reason);
        return true;
    }
    return false;
}

static bool is_error(const sw_subject *subject, sw_text *reason)
{
    if (sw_subject_violated(subject)) /* a later fault must not hide it */
        return false;
    if (subject->failed) {
        sw_text_put(reason, subject->failed);
        return true;
    }
    if (sw_judge_stalled(subject) && !subject->allowed.undefined) {
        sw_text_put(reason,
                    "the model says that every execution ends, but no instance did, even with longer bounds");
        return true;
    }
    return blame_control(subject, reason);
}

static bool in_one_block(const sw_test *test)
{
    for (int t = 1; t < test->thread_count; t++)
        if (!sw_scope_includes(test, SW_SCOPE_CTA, 0, t))
            return false;
    return true;
}

/* Says why a forbidden target that did not show proves nothing, unless it does. */
static bool is_unexercised(const sw_subject *subject, sw_text *reason)
{
    const sw_allowed *allowed = &subject->allowed;
    if (allowed->separate)
        sw_text_format(reason, "%s", allowed->separate);
    else if (allowed->incomplete)
        sw_text_format(reason, "the model cannot say that the target is forbidden: %s", allowed->incomplete);
    else if (!sw_yield_counted(&subject->total))
        sw_text_put(reason, subject->total.filtered ? "no instance passed the filter" : "no instance ended");
    else if (!subject->control_count)
        sw_text_put(reason, "no weakening of its orders, scopes, fences or barriers allows the target, so "
                            "there is no control");
    else if (!sw_judge_control(subject))
        sw_text_format(reason, "no control was observed, so a fault might not have shown either%s",
                       in_one_block(subject->test) ? "; this is normal for threads of one block" : "");
    return allowed->separate || allowed->incomplete || !sw_judge_control(subject);
}

static sw_verdict decide(const sw_subject *subject, sw_text *reason)
{
    const sw_allowed *allowed = &subject->allowed;
    if (subject->skipped) {
        sw_text_put(reason, subject->skipped);
        return SW_VERDICT_SKIPPED;
    }
    if (is_error(subject, reason))
        return SW_VERDICT_ERROR;
    if (allowed->undefined) {
        sw_text_format(reason, "%s%s", allowed->undefined, subject->total.forbidden ? "; " : "");
        name_forbidden(subject, reason);
        return SW_VERDICT_UNDEFINED;
    }
    if (sw_subject_violated(subject)) {
        name_forbidden(subject, reason);
        return SW_VERDICT_VIOLATION;
    }
    if (!allowed->can_end && !allowed->incomplete && subject->total.instances == subject->total.timeouts) {
        sw_text_put(reason, allowed->separate ? allowed->separate
                            : allowed->hang   ? allowed->hang
                                              : "no execution ends");
        return SW_VERDICT_DEADLOCK;
    }
    if (subject->total.targets) {
        if (allowed->incomplete)
            sw_text_format(reason, "states that the model did not find are not judged: %s",
                           allowed->incomplete);
        return SW_VERDICT_SEEN;
    }
    if (allowed->target_allowed) {
        sw_text_put(reason, "the model allows the target; not seeing it does not make the test safe");
        return SW_VERDICT_UNSEEN;
    }
    return is_unexercised(subject, reason) ? SW_VERDICT_UNEXERCISED : SW_VERDICT_HELD;
}

sw_verdict sw_judge(const sw_subject *subject, sw_text *reason)
{
    sw_text unwanted = { .failed = true }; /* takes nothing, and allocates nothing */
    sw_verdict verdict = decide(subject, reason ? reason : &unwanted);
    bool hung = subject->total.timeouts && subject->allowed.hang && verdict > SW_VERDICT_DEADLOCK;
    if (reason && hung)
        sw_text_format(reason,
                       "%s%" PRIu64 " instances timed out, and the model says that some may never end: %s",
                       reason->size ? "; " : "", subject->total.timeouts, subject->allowed.hang);
    return verdict;
}
