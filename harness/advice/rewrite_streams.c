/* Rewritings that add an edge between kernels, copies and the host (PTX ISA 8.9.4, "API synchronization").
 * Each kind has a cost of its own, and its latest position comes first, as a wait holds up least there. */

#include "advice/patch.h"
#include "ir/streams.h"

enum {
    OTHER_OPERAND = 1,
    MOVED_SIGNAL = 2,
    NEW_LOOP = 3,
    SAME_STREAM = 6,
    NO_OVERLAP = 10,
    MOVED_WORK = 12,
    ONE_STREAM = 20
}; /* costs */

static sw_instruction call_of(sw_op op, int stream, int event)
{
    sw_instruction call = sw_instruction_make(op);
    call.stream = stream;
    call.event = event;
    return call;
}

static bool is_task(const sw_instruction *instruction)
{
    return sw_op_is(instruction->op, SW_ENQUEUES);
}

/* Whether it, or its kernel, may touch memory. */
static bool does_work(const sw_instruction *instruction)
{
    return instruction->address.base != SW_NONE || instruction->grid != SW_NONE;
}

static void try_replacing(sw_rewrites *list, int cost, int host, int at, sw_instruction call)
{
    sw_patch patch = sw_patch_start(list, cost);
    sw_patch_replace(&patch, host, at, call);
    sw_patch_finish(&patch, SW_NONE);
}

static void try_adding(sw_rewrites *list, int t, int at, sw_instruction instruction)
{
    sw_patch patch = sw_patch_start(list, 0);
    sw_patch_insert(&patch, t, at, instruction);
    sw_patch_finish(&patch, SW_NONE);
}

static void try_operands(sw_rewrites *list, int host, int at)
{
    const sw_instruction *old = &list->test->threads[host].code[at];
    sw_instruction call = *old;
    for (call.stream = 0; old->stream != SW_NONE && call.stream < list->test->stream_count; call.stream++)
        if (call.stream != old->stream)
            try_replacing(list, does_work(old) ? SAME_STREAM : OTHER_OPERAND, host, at, call);
    call = *old;
    for (call.event = 0; old->event != SW_NONE && call.event < list->test->event_count; call.event++)
        if (call.event != old->event)
            try_replacing(list, OTHER_OPERAND, host, at, call);
    call = *old;
    call.flags &= ~(unsigned)SW_FLAG_PROGRAMMATIC;
    if (call.flags != old->flags)
        try_replacing(list, NO_OVERLAP, host, at, call);
}

/* A wait for a value asks for one that the test writes there. */
static void try_values(sw_rewrites *list, int host, int at)
{
    sw_instruction wait = list->test->threads[host].code[at];
    for (const sw_thread *thread = list->test->threads;
         thread < list->test->threads + list->test->thread_count; thread++) {
        for (const sw_instruction *write = thread->code; write < thread->code + thread->code_count; write++) {
            if (!sw_op_is(write->op, SW_WRITES) ||
                !sw_address_overlap(list->test, write->address, wait.address) || write->a.reg != SW_NONE ||
                write->a.constant == list->test->threads[host].code[at].a.constant)
                continue;
            wait.a = write->a;
            try_replacing(list, OTHER_OPERAND, host, at, wait);
        }
    }
}

static bool only_signals(const sw_instruction *call)
{
    return !does_work(call) || call->op == SW_OP_STREAM_WRITE || call->op == SW_OP_STREAM_WAIT;
}

/* Work is moved only past other work: past a signal, it is the signal that moves. */
static bool is_useful_move(const sw_thread *thread, int from, int to)
{
    bool passes_work = false;
    for (int i = to < from ? to : from + 1; i < (to < from ? from : to); i++)
        passes_work |= !only_signals(&thread->code[i]);
    return (only_signals(&thread->code[from]) || passes_work) && !sw_is_jumped_over(thread, from) &&
           (to == thread->code_count || sw_op_is(thread->code[to].op, SW_IS_LABEL) ||
            !sw_is_jumped_over(thread, to));
}

/* Nearest first. */
static void try_moves(sw_rewrites *list, int host, int from)
{
    const sw_thread *thread = &list->test->threads[host];
    for (int distance = 1; distance < thread->code_count; distance++) {
        for (int to = from + 1 + distance; to >= from - distance; to -= 2 * distance + 1) {
            int gap = to < 0 || to > thread->code_count ? SW_NONE : sw_gap_before(thread, to);
            if (gap == SW_NONE || !is_useful_move(thread, from, gap))
                continue;
            sw_patch patch =
                sw_patch_start(list, only_signals(&thread->code[from]) ? MOVED_SIGNAL : MOVED_WORK);
            sw_patch_move(&patch, host, from, gap);
            sw_patch_finish(&patch, SW_NONE);
        }
    }
}

/* A new event stands for the task at `task`, and `wait` goes at `at`. */
static void try_new_event(sw_rewrites *list, int host, int task, int at, sw_instruction wait)
{
    sw_patch patch = sw_patch_start(list, 0);
    wait.event = sw_patch_event(&patch);
    sw_patch_insert(&patch, host, task + 1,
                    call_of(SW_OP_EVENT_RECORD, list->test->threads[host].code[task].stream, wait.event));
    sw_patch_insert(&patch, host, at + 1, wait);
    sw_patch_finish(&patch, SW_NONE);
}

/* What may make `next`, a task or an access of the host, wait. */
static void try_waits_before(sw_rewrites *list, int host, int next)
{
    const sw_thread *thread = &list->test->threads[host];
    int at = sw_gap_before(thread, next),
        stream = is_task(&thread->code[next]) ? thread->code[next].stream : SW_NONE;
    sw_op wait = stream == SW_NONE ? SW_OP_EVENT_SYNC : SW_OP_EVENT_WAIT;
    for (int event = 0; event < list->test->event_count; event++)
        try_adding(list, host, at, call_of(wait, stream, event));
    for (int task = 0; task < at && stream != SW_NONE; task++)
        if (is_task(&thread->code[task]) && does_work(&thread->code[task]) &&
            thread->code[task].stream != stream)
            try_new_event(list, host, task, at, call_of(wait, stream, SW_NONE));
    for (int other = 0; other < list->test->stream_count; other++)
        try_adding(list, host, at, call_of(SW_OP_STREAM_SYNC, other, SW_NONE));
    try_adding(list, host, at, sw_instruction_make(SW_OP_DEVICE_SYNC));
}

/* A wait or query that is there may lack only its record, or its loop. */
static void try_completing(sw_rewrites *list, int host, int at)
{
    const sw_thread *thread = &list->test->threads[host];
    const sw_instruction *wait = &thread->code[at];
    for (int task = 0; task < at && wait->event != SW_NONE; task++)
        if (is_task(&thread->code[task]) && does_work(&thread->code[task]))
            try_adding(list, host, task + 1,
                       call_of(SW_OP_EVENT_RECORD, thread->code[task].stream, wait->event));
    if (sw_call_is_query(wait) && !sw_is_in_loop(thread, at)) {
        sw_patch patch = sw_patch_start(list, NEW_LOOP);
        sw_patch_loop(&patch, host, at);
        sw_patch_finish(&patch, SW_NONE);
    }
}

/* Where a thread of a dependent kernel first may touch memory. */
static int first_gap(const sw_thread *thread)
{
    int at = 0;
    while (at < thread->code_count && sw_gap_before(thread, at) == SW_NONE)
        at++;
    return sw_gap_before(thread, at);
}

/* In one thread, at each position; and at the start of all its threads. */
static void try_grid_waits(sw_rewrites *list, int grid)
{
    const sw_test *test = list->test;
    const sw_instruction wait = sw_instruction_make(SW_OP_GRID_WAIT);
    sw_patch everywhere = sw_patch_start(list, 0);
    int threads = 0;
    for (int t = 0; t < test->thread_count; t++) {
        const sw_thread *thread = &test->threads[t];
        if (thread->agent.grid != grid || first_gap(thread) == SW_NONE)
            continue;
        for (int i = thread->code_count; i >= 0; i--)
            if (sw_gap_before(thread, i) != SW_NONE)
                try_adding(list, t, sw_gap_before(thread, i), wait);
        sw_patch_insert(&everywhere, t, first_gap(thread), wait);
        threads++;
    }
    if (threads > 1)
        sw_patch_finish(&everywhere, SW_NONE);
}

void sw_rewrite_streams(sw_rewrites *list)
{
    int host = sw_test_submitter(list->test);
    const sw_thread *thread = &list->test->threads[host];
    for (int i = thread->code_count - 1; i >= 0; i--) {
        const sw_instruction *call = &thread->code[i];
        if (does_work(call))
            try_waits_before(list, host, i);
        if (!sw_op_is(call->op, SW_IS_API))
            continue;
        try_operands(list, host, i);
        if (call->op == SW_OP_STREAM_WAIT)
            try_values(list, host, i);
        try_moves(list, host, i);
        if (sw_op_is(call->op, SW_AWAITS_TASKS))
            try_completing(list, host, i);
        if (call->flags & SW_FLAG_PROGRAMMATIC)
            try_grid_waits(list, call->grid);
    }
}

void sw_rewrite_one_stream(sw_rewrites *list)
{
    int host = sw_test_submitter(list->test), added = 0;
    const sw_thread *thread = &list->test->threads[host];
    sw_patch patch = sw_patch_start(list, ONE_STREAM);
    bool is_pending = false;
    for (int i = 0; i < thread->code_count && list->test->stream_count; i++) {
        sw_instruction call = thread->code[i];
        if (call.stream > 0 || call.flags & SW_FLAG_PROGRAMMATIC) {
            call.stream = 0;
            call.flags &= ~(unsigned)SW_FLAG_PROGRAMMATIC;
            sw_patch_replace(&patch, host, i + added, call);
        }
        if (is_pending && !is_task(&call) && does_work(&call)) {
            sw_patch_insert(&patch, host, sw_gap_before(thread, i) + added++,
                            call_of(SW_OP_STREAM_SYNC, 0, SW_NONE));
            is_pending = false;
        }
        is_pending |= is_task(&call);
    }
    sw_patch_finish(&patch, SW_NONE);
}
