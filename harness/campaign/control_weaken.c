/* Controls that lack some of the test's orders, scopes, fences, waits or edges between tasks. */
#include "campaign/controls.h"

#include "ir/streams.h"
#include "ir/weaken.h"

#include <string.h>

enum {
    NO_SC = 1 << 0,
    NARROW = 1 << 1,
    RELAX = 1 << 2,
    TO_DEVICE = 1 << 3,
    NO_BARRIERS = 1 << 4,
    NO_PROXY_FENCES = 1 << 5,
    NO_RESTRICTED_FENCES = 1 << 6,
    ONLY_READS = 1 << 7,
    NO_WAITS = 1 << 8,
    OWN_STREAMS = 1 << 9,
};

/* What a row's steps apply to: the whole test, or each thread or each wait for a task in turn. */
typedef enum { ALL_THREADS, ONE_THREAD, ONE_EDGE } extent_of_step;

static bool is_edge(sw_op op)
{
    return sw_op_is(op, SW_AWAITS_TASKS) || op == SW_OP_STREAM_WAIT;
}

/* Whether it is a wait that does not block, but says in a register whether it is over. */
static bool is_poll(const sw_instruction *instruction)
{
    return sw_op_is(instruction->op, SW_TESTS_PHASE) || sw_call_is_query(instruction);
}

static bool is_dropped(sw_op op, unsigned steps)
{
    if (sw_op_is_barrier(op))
        return steps & NO_BARRIERS;
    unsigned dropped =
        (steps & RELAX ? SW_IS_FENCE : 0U) | (steps & NO_PROXY_FENCES ? SW_IS_PROXY_FENCE : 0U) |
        (steps & NO_RESTRICTED_FENCES ? SW_IS_RESTRICTED_FENCE : 0U) | (steps & NO_WAITS ? SW_WAITS : 0U);
    return sw_op_is(op, dropped) || (steps & NO_WAITS && is_edge(op)) ||
           (steps & OWN_STREAMS && op == SW_OP_EVENT_RECORD);
}

/* The loop around the wait stays, and ends at once. */
static sw_instruction succeed_at_once(const sw_instruction *wait)
{
    sw_instruction move = sw_instruction_make(SW_OP_COMPUTE);
    move.result = wait->result;
    move.b.constant = 1;
    move.line = wait->line;
    return move;
}

static sw_instruction weaken(sw_instruction instruction, unsigned steps, bool on_host)
{
    if (steps & NO_WAITS && is_poll(&instruction))
        return succeed_at_once(&instruction);
    instruction.reads_only |= steps & ONLY_READS && sw_op_takes(instruction.op, SW_TAKES_READ);
    if (instruction.order == SW_ORDER_WEAK)
        return instruction;
    sw_test_order order = instruction.order;
    sw_test_scope scope = instruction.scope;
    if (steps & RELAX)
        order = SW_ORDER_RELAXED;
    if (steps & NO_SC && order == SW_ORDER_SC)
        order = SW_ORDER_ACQ_REL;
    /* Eight updates that are no longer atomic take the model seconds. */
    bool is_long_vector = instruction.vector > 2 && instruction.flags & SW_FLAG_PACKED;
    if (steps & NARROW && !on_host && !is_long_vector)
        scope = SW_SCOPE_CTA;
    if (steps & TO_DEVICE && !on_host && scope == SW_SCOPE_SYS)
        scope = SW_SCOPE_GPU;
    bool differs = order != instruction.order || scope != instruction.scope;
    return differs ? sw_instruction_with(instruction, order, scope) : instruction;
}

/* A thread that arrives at the cluster's barrier again before it has waited could hang the card (PTX ISA,
 * "barrier.cluster"). So the wait is not dropped, but put off until the next barrier or the thread's end. */
static bool put_off_cluster_waits(sw_thread *thread)
{
    bool moved = false;
    for (int from = thread->code_count - 1; from >= 0; from--) {
        sw_instruction wait = thread->code[from];
        if (wait.op != SW_OP_CLUSTER_WAIT || sw_is_jumped_over(thread, from))
            continue;
        int to = from;
        while (to + 1 < thread->code_count && !sw_op_is_barrier(thread->code[to + 1].op) &&
               !sw_op_is(thread->code[to + 1].op, SW_EXITS))
            to++;
        while (to > from && to + 1 < thread->code_count && sw_is_jumped_over(thread, to + 1))
            to--;
        memmove(&thread->code[from], &thread->code[from + 1], (size_t)(to - from) * sizeof wait);
        thread->code[to] = wait;
        moved |= to != from;
    }
    return moved;
}

static bool is_weaker(const sw_instruction *now, const sw_instruction *was)
{
    return now->op != was->op || now->order != was->order || now->scope != was->scope ||
           now->reads_only != was->reads_only;
}

/* Of the instructions from `first` to before `end`. */
static bool weaken_code(sw_thread *thread, int first, int end, unsigned steps)
{
    bool changed = false;
    int kept = 0;
    for (int i = 0; i < thread->code_count; i++) {
        unsigned own = i >= first && i < end ? steps : 0;
        sw_instruction now = weaken(thread->code[i], own, sw_thread_is_host(thread));
        bool stays = !is_dropped(now.op, own);
        changed |= !stays || is_weaker(&now, &thread->code[i]);
        if (stays)
            thread->code[kept++] = now;
    }
    thread->code_count = kept;
    return changed;
}

static bool weaken_thread(sw_thread *thread, unsigned steps)
{
    bool moved = steps & NO_WAITS && put_off_cluster_waits(thread);
    return weaken_code(thread, 0, thread->code_count, steps) || moved;
}

/* With the waits and records gone, only tasks name a stream. */
static bool separate_streams(sw_arena *arena, sw_test *test)
{
    sw_thread *host = &test->threads[sw_test_submitter(test)];
    sw_stream *streams = sw_arena_alloc(arena, SW_MAX_STREAMS, sizeof *streams);
    test->streams = streams;
    test->stream_count = test->event_count = 0;
    for (sw_instruction *task = host->code; task < host->code + host->code_count; task++) {
        if (!sw_op_is(task->op, SW_ENQUEUES))
            continue;
        const char *name = sw_arena_format(arena, "own%d", test->stream_count);
        if (!streams || !name || test->stream_count == SW_MAX_STREAMS)
            return false;
        task->flags &= ~(unsigned)SW_FLAG_PROGRAMMATIC;
        task->stream = test->stream_count++;
        streams[task->stream] = (sw_stream){ name, SW_STREAM_NON_BLOCKING };
    }
    return true;
}

static bool weaken_all(sw_control_draft *draft, unsigned steps)
{
    bool changed = false;
    if (steps & OWN_STREAMS && sw_test_submitter(draft->copy) == SW_NONE)
        return false;
    for (int t = 0; t < draft->copy->thread_count; t++)
        changed |= weaken_thread(&draft->copy->threads[t], steps);
    return steps & OWN_STREAMS ? separate_streams(draft->arena, draft->copy) : changed;
}

/* Count *number down by one for each edge, and drop the one at which it is 0. False if there is none. */
static bool drop_edge(sw_control_draft *draft, int *number)
{
    for (int t = 0; t < draft->copy->thread_count; t++) {
        sw_thread *thread = &draft->copy->threads[t];
        for (int i = 0; i < thread->code_count; i++) {
            if (is_edge(thread->code[i].op) && (*number)-- == 0) {
                snprintf(draft->how, sizeof draft->how, "P%d-no-wait-%d", t, i + 1);
                return weaken_code(thread, i, i + 1, NO_WAITS);
            }
        }
    }
    return false;
}

bool sw_control_weaken(sw_control_draft *draft, int number)
{
    static const struct {
        const char *how;
        unsigned steps;
        bool is_slight;
        extent_of_step extent;
    } rows[] = {
        { "device-scope", TO_DEVICE, true, ALL_THREADS },
        { "no-sc", NO_SC, true, ALL_THREADS },
        { "read-wait", ONLY_READS, true, ALL_THREADS },
        { "no-proxy-fence", NO_PROXY_FENCES, true, ALL_THREADS },
        { "no-restricted-fence", NO_RESTRICTED_FENCES, true, ALL_THREADS },
        { "no-wait", NO_WAITS, true, ONE_EDGE },
        { "relaxed", RELAX, true, ONE_THREAD },
        { "no-wait", NO_WAITS, true, ONE_THREAD },
        { "block-scope", NARROW, false, ALL_THREADS },
        { "relaxed", RELAX | NO_BARRIERS, false, ALL_THREADS },
        { "no-wait", NO_WAITS, false, ALL_THREADS },
        { "own-streams", NO_WAITS | OWN_STREAMS, false, ALL_THREADS },
        { "relaxed-block-scope", RELAX | NO_BARRIERS | NARROW, false, ALL_THREADS },
    };
    for (size_t row = 0; row < SW_COUNT(rows); row++) {
        draft->is_slight = rows[row].is_slight;
        draft->is_spare = rows[row].steps == (RELAX | NO_BARRIERS);
        if (rows[row].extent == ONE_EDGE && drop_edge(draft, &number))
            return true;
        if (rows[row].extent == ONE_THREAD && number < draft->copy->thread_count) {
            snprintf(draft->how, sizeof draft->how, "P%d-%s", number, rows[row].how);
            return weaken_thread(&draft->copy->threads[number], rows[row].steps);
        }
        if (rows[row].extent == ALL_THREADS && number-- == 0) {
            snprintf(draft->how, sizeof draft->how, "%s", rows[row].how);
            return weaken_all(draft, rows[row].steps);
        }
        number -= rows[row].extent == ONE_THREAD ? draft->copy->thread_count : 0;
    }
    draft->is_last = true;
    return false;
}
