/* Finds what is missing from an allowed execution. No interleaving can give it, so it has a cycle of program
 * order and communication; each line says why one part of that cycle does not order anything. */

#include "model/axioms/ptx_async.h"
#include "model/explain/cycle.h"
#include "model/explain/describe.h"

typedef struct {
    const sw_execution *x;
    const sw_cycle *cycle;
    sw_text *out;
} finder;

static const sw_step *step_at(const finder *f, int i)
{
    return &f->cycle->steps[(i + f->cycle->count) % f->cycle->count];
}

static bool communicates(const sw_step *step)
{
    return step->edge != SW_EDGE_PO && step->edge != SW_EDGE_AWAITED_BY && step->edge != SW_EDGE_API;
}

/* "store of x" */
static void describe_access(const finder *f, int e)
{
    const sw_event *event = &f->x->events[e];
    sw_text_put(f->out, sw_event_noun(event));
    if (event->location != SW_NONE)
        sw_text_format(f->out, " %s %s", sw_event_preposition(event),
                       f->x->test->locations[event->location].name);
}

static void describe_owned(const finder *f, int e)
{
    sw_text_format(f->out, "P%d's ", f->x->events[e].thread);
    describe_access(f, e);
}

static bool check_reach(const finder *f, int e, const char *role, int thread)
{
    const sw_event *event = &f->x->events[e];
    if (event->thread == thread || !sw_describe_out_of_reach(f->x->test, event, role, thread, f->out))
        return true;
    sw_text_put(f->out, "\n");
    return false;
}

static const char *role_of(const sw_event *event, bool as_writer)
{
    if (as_writer ? sw_event_releases(event) : sw_event_acquires(event))
        return as_writer ? "release" : "acquire";
    return sw_event_noun(event);
}

/* An mbarrier.init or a copy is no signal, and can have no order. */
static bool is_no_signal(const finder *f, int e)
{
    const sw_event *event = &f->x->events[e];
    return event->instruction->op == SW_OP_MBARRIER_INIT ||
           (event->is_async && event->order == SW_ORDER_WEAK);
}

static void check_strong(const finder *f, const sw_step *step)
{
    if (is_no_signal(f, step->from) || is_no_signal(f, step->to))
        return;
    const sw_event *from = &f->x->events[step->from], *to = &f->x->events[step->to];
    bool is_rf = step->edge == SW_EDGE_RF;
    check_reach(f, step->from, is_rf ? role_of(from, true) : sw_event_noun(from), to->thread);
    check_reach(f, step->to, is_rf ? role_of(to, false) : sw_event_noun(to), from->thread);
}

/* The events with those effects on the way between two accesses. */
static sw_set between(const sw_execution *x, int earlier, int later, unsigned effects)
{
    sw_set found = 0;
    SW_EACH(e, sw_preimage(x->base, x->base[earlier], sw_only(later)))
        found |= sw_op_is(x->events[e].instruction->op, effects) ? sw_only(e) : 0;
    return found;
}

/* PTX ISA, "membar/fence": an edit is released, and then acquired in the block that uses the map. */
static void check_tensormap_fences(const finder *f, int earlier, int later)
{
    const sw_execution *x = f->x;
    sw_set fences = between(x, earlier, later, SW_USES_TENSORMAP) & x->fences;
    sw_set releases = fences & x->releases, acquires = fences & ~x->releases;
    if (!acquires && sw_has(sw_image(x->base, x->api_order[earlier]), later))
        releases |= x->api_order[earlier]; /* the end of a kernel releases */
    if (!releases || !acquires) {
        sw_text_format(f->out, "the way between them lacks %s%s%s\n",
                       releases ? "" : "a fence.proxy.tensormap::generic.release after the edit",
                       releases || acquires ? "" : ", and ",
                       acquires ? "" : "a fence.proxy.tensormap::generic.acquire in the block of the copy");
        return;
    }
    int release = sw_first(releases), acquire = sw_first(acquires);
    if (check_reach(f, release, "tensor-map release", x->events[acquire].thread) &&
        check_reach(f, acquire, "tensor-map acquire", x->events[release].thread))
        sw_text_put(f->out, "the tensor-map acquire must name that map, follow the release, and be in the "
                            "block of the copy\n");
}

/* Why a proxy fence that is there does not serve. */
static void describe_idle_fence(const finder *f, int earlier, int later, sw_proxy missing)
{
    const sw_execution *x = f->x;
    const sw_event *access = &x->events[later];
    SW_EACH(e, between(x, earlier, later, SW_IS_PROXY_FENCE)) {
        const sw_instruction *fence = x->events[e].instruction;
        if (fence->proxy == missing && !sw_space_covers(x->test, fence->space, x->events[e].thread,
                                                        access->location, sw_cell_copy(access->cell))) {
            sw_describe_sentence(x, "; $b is for another state space than that of $x", (int[]){ later, e },
                                 f->out);
            return;
        }
    }
    if (missing != SW_PROXY_ALIAS && missing != SW_PROXY_ASYNC)
        sw_text_put(f->out,
                    "; PTX has no such fence, so use a generic access, or end the kernel between them");
}

/* The two ends of a communication are in base causality order the other way, but in different proxies. */
static bool check_proxies(const finder *f, const sw_step *step)
{
    const sw_execution *x = f->x;
    int earlier = step->to, later = step->from;
    if (!communicates(step) || !sw_has(x->proxied, earlier) || !sw_has(x->base[earlier], later))
        return true;
    sw_proxy missing = sw_missing_proxy_fence(x, earlier, later);
    if (missing == SW_PROXY_GENERIC)
        return true;
    describe_owned(f, earlier);
    sw_text_put(f->out, " comes before ");
    describe_owned(f, later);
    sw_text_put(f->out, ", but ");
    if (missing == SW_PROXY_NON_COHERENT) {
        sw_text_put(
            f->out,
            "nothing orders a non-coherent load with a write that is made while its kernel runs: drop .nc\n");
        return false;
    }
    if (missing == SW_PROXY_TENSORMAP) {
        check_tensormap_fences(f, earlier, later);
        return false;
    }
    if (sw_has(x->same_address_and_proxy[earlier], later))
        sw_text_put(f->out, "they are in different blocks");
    else
        sw_describe_not_strong(x->test, &x->events[earlier], &x->events[later], f->out);
    sw_text_format(f->out, ", and the way between them lacks a fence.proxy.%s", sw_proxy_name(missing));
    if (missing == SW_PROXY_ASYNC)
        sw_text_put(f->out, sw_place_is_shared(x->test->locations[x->events[later].location].place)
                                ? " for shared memory"
                                : " for global memory");
    if (missing != SW_PROXY_ALIAS)
        sw_text_format(f->out, " in the block of the %s access", sw_proxy_name(missing));
    bool needs_several = (x->events[earlier].proxy != SW_PROXY_GENERIC) +
                             (x->events[later].proxy != SW_PROXY_GENERIC) +
                             (x->events[earlier].address != x->events[later].address) >
                         1;
    sw_text_put(f->out,
                needs_several ? " (the order is: out of the first proxy, alias, into the second)" : "");
    describe_idle_fence(f, earlier, later, missing);
    sw_text_put(f->out, "\n");
    return false;
}

/* One of `patterns`, the releases or acquires that could serve the access `e`, must include the thread. */
static void check_pattern(const finder *f, int e, sw_set patterns, bool is_release, int thread)
{
    const sw_execution *x = f->x;
    const char *kind = is_release ? "release" : "acquire";
    SW_EACH(pattern, patterns)
        if (sw_event_reaches(x->test, &x->events[pattern], thread))
            return;
    if (patterns) {
        int pattern = sw_first(patterns);
        if (pattern != e) /* else check_strong has said it */
            check_reach(f, pattern, sw_has(x->fences, pattern) ? "fence" : kind, thread);
        return;
    }
    if (x->events[e].order == SW_ORDER_WEAK)
        return;
    describe_owned(f, e);
    if (!is_release && x->events[e].acquires_nothing)
        sw_text_put(f->out, " cannot acquire, even with a fence after it: only a load or atom can\n");
    else
        sw_text_format(
            f->out, " does not %s (it is %s), and no %s fence comes between it and what it should %s\n", kind,
            sw_test_order_name(x->events[e].order), kind, is_release ? "publish" : "protect");
}

static void check_restricted(const finder *f, int e, int access)
{
    const sw_instruction *instruction = f->x->events[e].instruction;
    const char *sentence =
        sw_has(f->x->async, e)                ? (sw_has(f->x->async, access)
                                                     ? ""
                                                     : "the completion of $a orders only its own accesses, and not $b\n")
        : instruction->op == SW_OP_INIT_FENCE ? "$a orders only mbarrier.init, and not $b\n"
        : sw_op_is(instruction->op, SW_USES_TENSORMAP)
            ? "$a orders only accesses to tensor maps, and not $b\n"
            : "$a orders only the shared memory that it names, and not $b\n";
    sw_describe_sentence(f->x, sentence, (int[]){ e, access }, f->out);
}

/* Steps `first` to `last` are a chain of reads-from that should carry an order from one thread to another. */
static void check_handoff(const finder *f, int first, int last)
{
    const sw_execution *x = f->x;
    const sw_step *into = step_at(f, first - 1), *onward = step_at(f, last + 1);
    int write = step_at(f, first)->from, read = step_at(f, last)->to;
    if (communicates(into) || communicates(onward) || sw_has(x->base[into->from], onward->to))
        return;
    /* A thread that signals with a reduction may then load what that wrote. */
    SW_EACH(load, x->events[read].acquires_nothing ? x->rf[read] & x->po[read] : 0)
        read = sw_has(x->po[load], onward->to) && !x->events[load].acquires_nothing ? load : read;
    if (read != step_at(f, last)->to)
        check_reach(f, read, role_of(&x->events[read], false), x->events[write].thread);
    sw_set releases = sw_preimage(x->release, x->releases & x->base[into->from], sw_only(write));
    sw_set acquires = sw_preimage(x->base, x->acquire[read], sw_only(onward->to));
    acquires |= x->acquire[read] & sw_only(onward->to);
    size_t start = f->out->size;
    check_pattern(f, write, releases, true, x->events[read].thread);
    check_pattern(f, read, acquires, false, x->events[write].thread);
    sw_set releasing = sw_preimage(x->sync, releases, acquires);
    if (f->out->size != start || !releasing)
        return;
    if (!(releases & ~x->restricted))
        check_restricted(f, sw_first(releasing), into->from);
    if (!(acquires & ~x->restricted))
        check_restricted(f, sw_first(acquires), onward->to);
}

static void check_reads(const finder *f, bool needs_handoffs)
{
    for (int i = 0; i < f->cycle->count; i++) {
        if (step_at(f, i)->edge != SW_EDGE_RF || is_no_signal(f, step_at(f, i)->from))
            continue;
        check_strong(f, step_at(f, i));
        int last = i;
        while (last < i + f->cycle->count && step_at(f, last + 1)->edge == SW_EDGE_RF)
            last++;
        if (needs_handoffs && step_at(f, i - 1)->edge != SW_EDGE_RF)
            check_handoff(f, i, last);
    }
}

static sw_set fences_within(const sw_execution *x, const sw_step *step)
{
    return step->edge == SW_EDGE_PO ? x->fences & x->po[step->from] & sw_below(step->to) : 0;
}

/* A thread of the cycle, with an order of its own to keep, that the fence does not include. */
static int left_out(const finder *f, int fence)
{
    for (int i = 0; i < f->cycle->count; i++) {
        int thread = f->x->events[step_at(f, i)->from].thread;
        if (step_at(f, i)->edge == SW_EDGE_PO && !sw_event_reaches(f->x->test, &f->x->events[fence], thread))
            return thread;
    }
    return SW_NONE;
}

static void check_sc_fence(const finder *f, const sw_step *step)
{
    const sw_execution *x = f->x;
    sw_set fences = fences_within(x, step), strongest = fences & x->sc_fences;
    SW_EACH(fence, strongest)
        if (left_out(f, fence) == SW_NONE)
            return;
    if (strongest) {
        check_reach(f, sw_first(strongest), "sc fence", left_out(f, sw_first(strongest)));
        return;
    }
    sw_text_format(f->out, "P%d has no fence.sc between its ", x->events[step->from].thread);
    describe_access(f, step->from);
    sw_text_put(f->out, " and its ");
    describe_access(f, step->to);
    if (fences)
        sw_text_format(f->out, ", and fence.%s is not enough",
                       sw_test_order_name(x->events[sw_first(fences)].order));
    else if (sw_event_releases(&x->events[step->from]) || sw_event_acquires(&x->events[step->from]) ||
             sw_event_releases(&x->events[step->to]) || sw_event_acquires(&x->events[step->to]))
        sw_text_put(f->out, ", and release and acquire are not enough");
    sw_text_put(f->out, "\n");
}

/* On one location no fence is needed: morally strong accesses keep their order by themselves. */
static void check_one_location(const finder *f)
{
    sw_set said = 0;
    for (int i = 0; i < f->cycle->count; i++) {
        const sw_step *step = step_at(f, i);
        sw_set ends = sw_only(step->from) | sw_only(step->to);
        if (communicates(step) && !sw_has(f->x->strong[step->from], step->to) && !(said & ends)) {
            check_strong(f, step);
            said |= ends;
        }
    }
}

static int count_overwrites(const finder *f)
{
    int overwrites = 0;
    for (int i = 0; i < f->cycle->count; i++)
        overwrites += communicates(step_at(f, i)) && step_at(f, i)->edge != SW_EDGE_RF &&
                      !communicates(step_at(f, i - 1));
    return overwrites;
}

static bool is_on_one_location(const finder *f)
{
    for (int i = 0; i < f->cycle->count; i++)
        if (!sw_has(f->x->same_cell[step_at(f, i)->from], step_at(f, i)->to))
            return false;
    return true;
}

static void check_cycle(const finder *f)
{
    int overwrites = count_overwrites(f);
    for (int i = 0; i < f->cycle->count; i++)
        if (!check_proxies(f, step_at(f, i)))
            return;
    if (is_on_one_location(f)) {
        check_one_location(f);
        return;
    }
    /* Release and acquire order only what a read has seen, so they close a cycle with one other link at most.
     */
    check_reads(f, overwrites < 2);
    for (int i = 0; overwrites >= 2 && i < f->cycle->count; i++)
        if (step_at(f, i)->edge == SW_EDGE_PO && communicates(step_at(f, i - 1)) &&
            communicates(step_at(f, i + 1)))
            check_sc_fence(f, step_at(f, i));
}

void sw_describe_missing_sync(sw_execution *x, sw_cycle *cycle, sw_text *out)
{
    enum {
        ORDERS =
            1 << SW_EDGE_PO | 1 << SW_EDGE_AWAITED_BY | 1 << SW_EDGE_API | 1 << SW_EDGE_RF | SW_VIA_WAITS,
        OVERWRITES = 1 << SW_EDGE_CO | 1 << SW_EDGE_FR | 1 << SW_EDGE_LAST
    };
    const finder f = { x, cycle, out };
    size_t start = out->size;
    sw_cycle_shortest(x, x->accesses, ORDERS | OVERWRITES, cycle);
    /* Where a signal or a barrier already stands between two accesses, it is at fault, and not the lack of
     * fence.sc. */
    if (count_overwrites(&f) >= 2 && !is_on_one_location(&f)) {
        sw_cycle handoff;
        sw_cycle_closed_by(x, ORDERS, OVERWRITES, &handoff);
        *cycle = handoff.count ? handoff : *cycle;
    }
    check_cycle(&f);
    int a, b; /* writes that race are in no order, so they close no cycle by themselves */
    if (!cycle->count && sw_execution_race(x, &a, &b) &&
        (sw_cycle_between(x, a, b, ORDERS, cycle) || sw_cycle_between(x, b, a, ORDERS, cycle)))
        check_cycle(&f);
    if (out->size == start)
        sw_describe_missing_wait(x, out);
    if (out->size != start)
        return;
    sw_describe_race(x, out);
    sw_text_put(out, out->size != start
                         ? "\n"
                         : "no release, acquire or fence orders the accesses of this execution\n");
}
