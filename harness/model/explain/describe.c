#include "model/explain/describe.h"

#include "ir/barriers.h"
#include "ir/mbarrier.h"
#include "syntax/print.h"

#include <inttypes.h>

void sw_describe_event(const sw_test *test, const sw_event *event, sw_text *out)
{
    sw_text_format(out, "P%d's `", event->thread);
    sw_instruction_print(test, event->thread, event->instruction, out);
    sw_text_put(out, "`");
}

void sw_describe_cell(const sw_test *test, const sw_event *access, sw_text *out)
{
    sw_text_put(out, test->locations[access->location].name);
    if (sw_cell_offset(access->cell))
        sw_text_format(out, "+%" PRIu32, sw_cell_offset(access->cell));
}

void sw_describe_value(const sw_test *test, const sw_event *access, sw_value value, sw_text *out)
{
    unsigned width = test->locations[access->location].width;
    if (access->is_mbarrier) {
        sw_text_put(out, "(");
        sw_mbarrier_describe(value, out);
        sw_text_put(out, ")");
    } else if (test->locations[access->location].object == SW_OBJECT_TENSORMAP && value >= 0 &&
               value < test->location_count) {
        sw_text_format(out, "the address of %s", test->locations[value].name);
    } else if (!access->unit_size && 8 * access->size > width) {
        for (unsigned bit = 0; bit < 8 * access->size && bit < 64; bit += width)
            sw_text_format(out, "%s%" PRId64, bit ? ", " : "{",
                           sw_value_wrap((sw_value)((uint64_t)value >> bit), width));
        sw_text_put(out, access->size > 8 ? ", ...}" : "}");
    } else {
        sw_text_format(out, "%" PRId64, value);
    }
}

void sw_describe_sentence(const sw_execution *x, const char *sentence, const int *events, sw_text *out)
{
    for (; *sentence; sentence++) {
        if (*sentence != '$')
            sw_text_append(out, sentence, 1);
        else if (*++sentence == 'x')
            sw_describe_cell(x->test, &x->events[events[0]], out);
        else if (*sentence == 'B')
            sw_text_format(out, "%d", x->test->threads[x->events[events[1]].thread].cta);
        else
            sw_describe_event(x->test, &x->events[events[*sentence - 'a']], out);
    }
}

const char *sw_event_noun(const sw_event *event)
{
    return sw_ops[event->instruction->op].noun;
}

const char *sw_event_preposition(const sw_event *event)
{
    if (event->is_mbarrier)
        return "on";
    if (event->is_async)
        return event->reads ? "from" : "to";
    return sw_op_is_atomic(event->instruction->op) ? "on" : "of";
}

bool sw_describe_out_of_reach(const sw_test *test, const sw_event *event, const char *role, int thread,
                              sw_text *out)
{
    static const struct {
        const char *scope, *outside;
    } scopes[] = { { "block", "in another block" },
                   { "cluster", "in another cluster" },
                   { "device", "on another GPU" },
                   { "system", "" } };
    if (sw_event_reaches(test, event, thread))
        return false;
    sw_text_format(out, "P%d's %s ", event->thread, role);
    if (event->order == SW_ORDER_WEAK) {
        sw_text_format(out, "of %s is %s", test->locations[event->location].name,
                       event->instruction->is_volatile ? "volatile, which is not atomic in C++"
                                                       : "weak (not atomic)");
        return true;
    }
    const char *outside = scopes[event->scope].outside;
    if (sw_thread_is_host(&test->threads[thread]) != sw_thread_is_host(&test->threads[event->thread]))
        outside = sw_thread_is_host(&test->threads[thread]) ? "on the host" : "on a GPU";
    else if (sw_thread_is_host(&test->threads[thread]))
        outside = "another host thread";
    sw_text_format(out, "has %s scope, and P%d is %s", scopes[event->scope].scope, thread, outside);
    return true;
}

bool sw_describe_not_strong(const sw_test *test, const sw_event *a, const sw_event *b, sw_text *out)
{
    if (sw_morally_strong(test, a, b))
        return false;
    if (a->proxy != b->proxy)
        sw_text_format(out, "one uses the %s proxy and the other the %s proxy", sw_proxy_name(a->proxy),
                       sw_proxy_name(b->proxy));
    else if (a->address != b->address && a->cell == b->cell)
        sw_text_format(out, "%s and %s are different addresses of one location",
                       test->locations[a->location].name, test->locations[b->location].name);
    else if (a->unit_size && b->unit_size && a->unit_size != b->unit_size)
        sw_text_format(out, "one is of %d bytes and the other of %d", a->unit_size, b->unit_size);
    else if (a->is_async && b->is_async && sw_op_is(a->instruction->op, SW_COPIES))
        sw_text_format(out, "%scopies are not ordered with each other",
                       sw_op_is(a->instruction->op, SW_IS_BULK) ? "bulk " : "");
    else if (a->thread == b->thread)
        sw_text_put(out, "an asynchronous operation is outside program order");
    else if (!sw_describe_out_of_reach(test, a, sw_event_noun(a), b->thread, out))
        sw_describe_out_of_reach(test, b, sw_event_noun(b), a->thread, out);
    return true;
}

void sw_describe_race(const sw_execution *x, sw_text *out)
{
    int a, b;
    if (!sw_execution_race(x, &a, &b))
        return;
    sw_text_put(out, "data race between ");
    sw_describe_event(x->test, &x->events[a], out);
    sw_text_put(out, " and ");
    sw_describe_event(x->test, &x->events[b], out);
    sw_text_put(out, ": nothing orders them, and ");
    sw_describe_not_strong(x->test, &x->events[a], &x->events[b], out);
}

static void describe_place(const sw_execution *x, const sw_event *event, sw_text *out)
{
    sw_text_format(out, "P%d waits for ever at `", event->thread);
    sw_instruction_print(x->test, event->thread, event->instruction, out);
    sw_text_put(out, "`");
}

static int arrived_warps(const sw_execution *x, const sw_event *barrier)
{
    uint32_t threads = 0;
    SW_EACH(e, x->arrivals)
        if (x->events[e].phase == barrier->phase && sw_same_barrier(x->test, &x->events[e], barrier))
            threads |= 1U << x->events[e].thread;
    return sw_warp_count(x->test, threads);
}

static void describe_blocked(const sw_execution *x, int t, sw_text *out)
{
    const sw_event *event = &x->events[x->first[t + 1] - 1];
    describe_place(x, event, out);
    if (event->instruction->op == SW_OP_MBARRIER_WAIT) {
        sw_text_put(out, " for a copy that is never issued");
        return;
    }
    bool awaits_tasks = sw_op_is(event->instruction->op, SW_AWAITS_TASKS);
    if (awaits_tasks && x->absent[t] == 1U << x->program->submitter) {
        sw_text_put(out, " for a stream that is held up");
        return;
    }
    if (x->absent[t] == 1U << t) {
        if (event->instruction->count)
            sw_text_format(out, ", which counts %" PRIu32 " threads, and only %d come",
                           event->instruction->count, SW_WARP_LANES * arrived_warps(x, event));
        else
            sw_text_put(out, ", as it has not arrived itself");
        return;
    }
    const char *separator = " for";
    SW_EACH(u, x->absent[t]) {
        sw_text_format(out, "%s P%d", separator, u);
        separator = " and";
    }
    sw_text_format(out, ", which %s not %s", x->absent[t] & (x->absent[t] - 1) ? "do" : "does",
                   awaits_tasks ? "end" : "arrive");
}

static void describe_staying(sw_execution *x, int read, sw_text *out)
{
    sw_value value = 0;
    sw_value_of(x, x->events[read].loaded, &value);
    sw_describe_cell(x->test, &x->events[read], out);
    sw_text_put(out, " stays ");
    sw_describe_value(x->test, &x->events[read], value, out);
    if (x->source[read] >= 0)
        sw_text_format(out, " after P%d's %s", x->events[x->source[read]].thread,
                       sw_event_noun(&x->events[x->source[read]]));
}

static void describe_spinning(sw_execution *x, int t, sw_text *out)
{
    const sw_thread *thread = &x->test->threads[t];
    sw_set waits = 0;
    SW_EACH(read, x->reads & ~x->async & sw_thread_events(x, t))
        if (x->events[read].spins && x->program->threads[t].waits[x->events[read].instruction - thread->code])
            waits |= sw_only(read);
    if (!waits) {
        sw_text_format(out, "P%d is in a loop that it never leaves", t);
        return;
    }
    describe_place(x, &x->events[sw_first(waits)], out);
    const char *separator = ", as";
    SW_EACH(read, waits) {
        sw_text_format(out, "%s ", separator);
        describe_staying(x, read, out);
        separator = " and";
    }
}

void sw_describe_hang(sw_execution *x, sw_text *out)
{
    const char *separator = "";
    SW_EACH(wait, x->stuck_events) {
        const sw_event *event = &x->events[wait];
        sw_text_format(out, "%sthe stream %s waits for ever at `", separator,
                       x->test->streams[event->instruction->stream].name);
        sw_instruction_print(x->test, event->thread, event->instruction, out);
        sw_text_put(out, "`, as ");
        describe_staying(x, wait, out);
        separator = "; ";
    }
    for (int t = 0; t < x->test->thread_count; t++) {
        if (x->unstarted >> t & 1 || (!x->absent[t] && x->paths[t]->end != SW_PATH_SPINS))
            continue;
        sw_text_put(out, separator);
        separator = "; ";
        if (x->absent[t])
            describe_blocked(x, t, out);
        else if (x->paths[t]->stalls)
            sw_text_format(out,
                           x->program->progress == SW_PROGRESS_LAUNCH
                               ? "P%d's block does not start until another has ended"
                               : "P%d stands still while another lane of its warp spins",
                           t);
        else
            describe_spinning(x, t, out);
    }
    SW_EACH(t, x->unstarted)
        sw_text_format(out, "; P%d never starts", t);
}

void sw_describe_weak_waits(const sw_execution *x, sw_text *out)
{
    SW_EACH(read, x->reads) {
        int source = x->source[read];
        if (!x->events[read].spins || source < 0)
            continue;
        sw_set rivals = x->same_cell[source] & x->writes & ~x->strong[source];
        rivals &= ~sw_preimage(x->chosen, rivals, sw_only(source));
        if (!rivals)
            continue;
        const sw_event *rival = &x->events[sw_first(rivals)];
        sw_text_format(out, "P%d need never see ", x->events[read].thread);
        sw_describe_event(x->test, rival, out);
        sw_text_put(out, ", which is not ordered with the write that it reads: ");
        sw_describe_not_strong(x->test, rival, &x->events[source], out);
        sw_text_put(out, ".\n");
    }
}
