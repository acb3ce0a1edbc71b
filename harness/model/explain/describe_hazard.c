/* Hazards in plain words. */

#include "ir/mbarrier.h"
#include "model/explain/describe.h"

/* As sw_describe_sentence takes them, with the witness's events. */
static const struct {
    const char *sentence, *remedy;
} causes[] = {
    [SW_BY_RACE] = { "$b decides whether a loop or a wait ends, and races with $a, so it need never see the "
                     "write",
                     "make both accesses relaxed or stronger, at a scope that includes both threads" },
    [SW_BY_NON_COHERENT_READ] = { "$a is non-coherent, so $x must not change while the kernel runs, but $b "
                                  "writes it",
                                  "drop .nc" },
    [SW_BY_STRAY_ADDRESS] = { "$a may get an index that is outside its array, or is not aligned",
                              "bound the index, or order its load after the write that gives it" },
    [SW_BY_EARLY_ACCESS] = { "$a uses $x in the shared memory of block $B, which may not have started: "
                             "nothing puts $b first",
                             "put a cluster barrier before the first use of another block's shared memory" },
    [SW_BY_LATE_ACCESS] = { "$a uses $x in the shared memory of block $B, which may have ended: nothing "
                            "orders it before $b",
                            "put a cluster barrier between the last use of another block's shared memory and "
                            "that block's exit" },
    [SW_BY_MBARRIER] = { NULL, "make the mbarrier's count agree with the arrivals of one phase" },
    [SW_BY_OWN_MASK] = { "$a has a mask that leaves out its own lane",
                         "give every lane one mask, which names them all" },
    [SW_BY_COUNTS] = { "$a and $b meet at one barrier with different counts",
                       "give every use the count of all the threads that meet there" },
    [SW_BY_DIVERGENCE] = { "$a and $b are lanes of one warp that reach an aligned barrier on different "
                           "branches",
                           "move the barrier out of the branch, or write `barrier` without .aligned" },
    [SW_BY_SECOND_ARRIVAL] = { "$b may come while the phase that $a arrived in is still open, and be counted "
                               "in it",
                               "wait for that phase to end before arriving again" },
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

const char *sw_hazard_remedy(sw_execution *x, sw_hazard hazard, const sw_hazard_witness *witness)
{
    const sw_event *a = &x->events[witness->a],
                   *b = &x->events[witness->b == SW_NONE ? witness->a : witness->b];
    if (witness->cause == SW_BY_RACE && a->unit_size && b->unit_size && a->unit_size != b->unit_size)
        return "give the accesses one size, or order them";
    if (hazard == SW_HAZARD_BARRIER && a->instruction->flags & SW_FLAG_NO_COMPLETE)
        return "drop .noComplete, or make sure that another arrival is the last";
    if (witness->cause == SW_BY_MBARRIER && hazard == SW_HAZARD_LIFETIME)
        return "order every use after the mbarrier.init, with a barrier, and before any mbarrier.inval";
    if (witness->cause == SW_BY_LATE_ACCESS &&
        x->test->threads[a->thread].cta == x->test->threads[b->thread].cta)
        return "wait for the copy before its block exits";
    return causes[witness->cause].remedy;
}

void sw_describe_hazard(sw_execution *x, sw_hazard hazard, const sw_hazard_witness *witness, sw_text *out)
{
    const int events[] = { witness->a, witness->b == SW_NONE ? witness->a : witness->b };
    const sw_event *a = &x->events[events[0]], *b = &x->events[events[1]];
    const char *sentence = hazard == SW_HAZARD_MIXED_SIZE
                               ? "$a and $b race on $x, where the PTX ISA's axioms do not apply (8.7.2)"
                           : witness->cause == SW_BY_MBARRIER ? mbarrier_sentence(x, a)
                                                              : causes[witness->cause].sentence;
    sw_describe_sentence(x, sentence, events, out);
    if (witness->cause == SW_BY_RACE) {
        sw_text_put(out, ": ");
        sw_describe_not_strong(x->test, b, a, out);
    }
}
