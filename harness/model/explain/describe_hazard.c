/* Hazards in plain words. */

#include "ir/mbarrier.h"
#include "model/explain/describe.h"

/* In a sentence, $a and $b are the witness's events, $x what the first accesses and $B the second's block. */
static const char *const sentences[] = {
    [SW_BY_RACE] =
        "$b decides whether a loop or a wait ends, and races with $a, so it need never see the write",
    [SW_BY_NON_COHERENT_READ] =
        "$a is non-coherent, so $x must not change while the kernel runs, but $b writes it",
    [SW_BY_STRAY_ADDRESS] = "$a may get an index that is outside its array, or is not aligned",
    [SW_BY_EARLY_ACCESS] =
        "$a uses $x in the shared memory of block $B, which may not have started: nothing puts $b first",
    [SW_BY_LATE_ACCESS] =
        "$a uses $x in the shared memory of block $B, which may have ended: nothing orders it before $b",
    [SW_BY_OWN_MASK] = "$a has a mask that leaves out its own lane",
    [SW_BY_COUNTS] = "$a and $b meet at one barrier with different counts",
    [SW_BY_DIVERGENCE] =
        "$a and $b are lanes of one warp that reach an aligned barrier on different branches",
    [SW_BY_SECOND_ARRIVAL] =
        "$b may come while the phase that $a arrived in is still open, and be counted in it",
};

static const char *mbarrier_sentence(sw_execution *x, const sw_event *event)
{
    static const char *const faults[] = {
        [SW_MBARRIER_INVALID] = "$a may find that $x is not initialised, or no longer valid",
        [SW_MBARRIER_REINITIALISED] =
            "$a initialises $x while it is still valid: mbarrier.inval must come first",
        [SW_MBARRIER_OUT_OF_RANGE] =
            "$a takes a count of $x out of its range, as when more arrive than are pending",
        [SW_MBARRIER_COMPLETED] = "$a may complete a phase of $x",
    };
    sw_value state = 0;
    bool has_fault = event->writes && sw_value_of(x, event->stored, &state) && sw_mbarrier_fault_of(state);
    return faults[has_fault ? sw_mbarrier_fault_of(state) : SW_MBARRIER_INVALID];
}

void sw_describe_hazard(sw_execution *x, sw_hazard hazard, const sw_hazard_witness *witness, sw_text *out)
{
    const sw_event *a = &x->events[witness->a], *b = witness->b == SW_NONE ? a : &x->events[witness->b];
    const char *sentence = hazard == SW_HAZARD_MIXED_SIZE
                               ? "$a and $b race on $x, where the PTX ISA's axioms do not apply (8.7.2)"
                           : witness->cause == SW_BY_MBARRIER ? mbarrier_sentence(x, a)
                                                              : sentences[witness->cause];
    for (; *sentence; sentence++) {
        if (*sentence != '$')
            sw_text_append(out, sentence, 1);
        else if (*++sentence == 'x')
            sw_describe_cell(x->test, a, out);
        else if (*sentence == 'B')
            sw_text_format(out, "%d", x->test->threads[b->thread].cta);
        else
            sw_describe_event(x->test, *sentence == 'a' ? a : b, out);
    }
    if (witness->cause == SW_BY_RACE) {
        sw_text_put(out, ": ");
        sw_describe_not_strong(x->test, b, a, out);
    }
}
