/* Random tests of streams, against a driver that is simulated with a queue for each stream. Sequential
 * consistency must allow exactly what the queues can do, and ptx no less. */

#include "model/enumerate/state_set.h"
#include "model/testing.h"

enum { KERNELS = 2, HOST = KERNELS, STREAMS = 4, EVENTS = 2, LOCATIONS = 3, MOST_CALLS = 16 };

/* Every field is an sw_value, so that a set of states can hold it. A task is named by its place in the host's
 * code. */
typedef struct {
    sw_value pc[KERNELS + 1], registers[KERNELS + 1][MOST_CALLS], memory[LOCATIONS];
    sw_value ended[MOST_CALLS], record[MOST_CALLS]; /* by task; a wait's record is its place plus 1 */
    sw_value copied[MOST_CALLS];                    /* what a memcpy has read, plus 1 */
    sw_value latest[EVENTS];
} machine;

typedef struct {
    const sw_test *test;
    const sw_instruction *calls;
    sw_state_set visited, finals;
    bool hangs;
} simulation;

static bool is_pending(const simulation *s, const machine *m, sw_value task)
{
    return task >= 0 && sw_op_is(s->calls[task].op, SW_ENQUEUES) && !m->ended[task];
}

static bool holds_up(const simulation *s, int earlier, int later)
{
    sw_stream_kind a = s->test->streams[earlier].kind, b = s->test->streams[later].kind;
    return earlier == later || (a == SW_STREAM_LEGACY && b == SW_STREAM_BLOCKING) ||
           (b == SW_STREAM_LEGACY && a == SW_STREAM_BLOCKING);
}

static bool is_at_head(const simulation *s, const machine *m, int task)
{
    for (int i = 0; i < task; i++)
        if (is_pending(s, m, i) && holds_up(s, s->calls[i].stream, s->calls[task].stream))
            return false;
    return is_pending(s, m, task);
}

static void access_memory(machine *m, int t, const sw_instruction *at)
{
    if (at->op == SW_OP_LOAD)
        m->registers[t][at->result] = m->memory[at->address.base];
    else
        m->memory[at->address.base] = at->a.constant;
}

/* Take one step of the task. False if it cannot. */
static bool step_task(const simulation *s, machine *m, int task)
{
    const sw_instruction *call = &s->calls[task];
    int t = call->grid - 1;
    if (!is_at_head(s, m, task) || (call->op == SW_OP_EVENT_WAIT && is_pending(s, m, m->record[task] - 1)) ||
        (call->op == SW_OP_STREAM_WAIT && m->memory[call->address.base] < call->a.constant))
        return false;
    if (call->op == SW_OP_LAUNCH && m->pc[t] < s->test->threads[t].code_count) {
        access_memory(m, t, &s->test->threads[t].code[m->pc[t]++]);
    } else if (call->op == SW_OP_MEMCPY && !m->copied[task]) {
        m->copied[task] = 1 + m->memory[call->source.base];
    } else {
        if (sw_op_is(call->op, SW_WRITES))
            m->memory[call->address.base] = call->op == SW_OP_MEMCPY ? m->copied[task] - 1 : call->a.constant;
        m->ended[task] = true;
    }
    return true;
}

static bool step_host(const simulation *s, machine *m)
{
    if (m->pc[HOST] == s->test->threads[HOST].code_count)
        return false;
    sw_value pc = m->pc[HOST]++;
    const sw_instruction *call = &s->calls[pc];
    for (int i = 0; i < pc; i++)
        if (is_pending(s, m, i) && (call->op == SW_OP_DEVICE_SYNC ||
                                    (call->op == SW_OP_STREAM_SYNC && call->stream == s->calls[i].stream) ||
                                    (call->op == SW_OP_EVENT_SYNC && m->latest[call->event] == i + 1)))
            return false;
    if (call->op == SW_OP_EVENT_RECORD)
        m->latest[call->event] = pc + 1;
    else if (call->op == SW_OP_EVENT_WAIT)
        m->record[pc] = m->latest[call->event];
    else if (!sw_op_is(call->op, SW_IS_API))
        access_memory(m, HOST, call);
    return true;
}

static void explore(simulation *s, const machine *now)
{
    size_t before = s->visited.count;
    sw_state_set_add(&s->visited, (const sw_value *)now);
    if (s->visited.count == before)
        return;
    bool moved = false, is_over = now->pc[HOST] == s->test->threads[HOST].code_count;
    for (int task = -1; task < now->pc[HOST]; task++) {
        machine next = *now;
        is_over &= !is_pending(s, now, task);
        if (task < 0 ? step_host(s, &next) : step_task(s, &next, task)) {
            moved = true;
            explore(s, &next);
        }
    }
    s->hangs |= !moved && !is_over;
    sw_value state[SW_MAX_COLUMNS];
    for (int c = 0; is_over && c < s->test->state_width; c++) {
        const sw_column *column = &s->test->columns[c];
        state[c] = column->thread == SW_NONE ? now->memory[column->index]
                                             : now->registers[column->thread][column->index];
    }
    if (is_over)
        sw_state_set_add(&s->finals, state);
}

typedef struct {
    sw_random random;
    sw_text text, shown;
    unsigned values;
} writer;

static void put_access(writer *w, int t)
{
    char location = "xy"[sw_random_below(&w->random, 2)];
    unsigned number = ++w->values;
    if (sw_random_below(&w->random, 2)) {
        sw_text_format(&w->text, "st %c, %u; ", location, number);
        return;
    }
    sw_text_format(&w->text, "ld r%u, %c; ", number, location);
    sw_text_format(&w->shown, "P%d:r%u; ", t, number);
}

static const char *draw_stream(writer *w)
{
    static const char *const names[STREAMS] = { "s0", "s1", "b0", "legacy" };
    return names[sw_random_below(&w->random, STREAMS)];
}

static void put_call(writer *w)
{
    static const char *const calls[] = { "event.record e0, ", "event.record e1, ",   "event.wait e0, ",
                                         "event.wait e1, ",   "event.record e0, ",   "event.wait e0, ",
                                         "stream.sync ",      "memcpy x, y, ",       "memcpy y, x, ",
                                         "memset x, 9, ",     "stream.write f, 1, ", "stream.wait f, 1, " };
    uint32_t kind = sw_random_below(&w->random, SW_COUNT(calls) + 4);
    if (kind < SW_COUNT(calls))
        sw_text_format(&w->text, "%s%s; ", calls[kind], draw_stream(w));
    else if (kind < SW_COUNT(calls) + 2)
        put_access(w, HOST);
    else
        sw_text_put(&w->text, sw_random_below(&w->random, 3) ? "event.sync e0; " : "device.sync; ");
}

static void write_test(writer *w)
{
    sw_text_put(&w->text, "x=0; y=0; f=0; x @ mapped; y @ mapped; b0 @ blocking; ");
    for (int t = 0; t < KERNELS; t++) {
        sw_text_format(&w->text, "# cta 0,grid %c: ", 'a' + t);
        for (uint32_t left = 1 + sw_random_below(&w->random, 2); left; left--)
            put_access(w, t);
    }
    sw_text_put(&w->text, "# host: ");
    for (int t = 0; t <= KERNELS; t++) {
        for (uint32_t left = sw_random_below(&w->random, t == 1 ? 5 : 3); left; left--)
            put_call(w);
        if (t < KERNELS)
            sw_text_format(&w->text, "launch %c, %s; ", 'a' + t, draw_stream(w));
    }
    sw_text_format(&w->text, "# locations [%s x; y] exists false", sw_text_string(&w->shown));
}

int main(void)
{
    unsigned hanging = 0, race_free = 0, tests = rounds(600);
    for (unsigned seed = 0; seed < tests && sw_expect_failures < 5; seed++) {
        sw_arena arena = { 0 };
        writer w = { .random = { seed } };
        write_test(&w);
        const sw_test *test = parse_brief(&arena, w.text.data);
        simulation s = { test,
                         test->threads[HOST].code,
                         { .width = sizeof(machine) / sizeof(sw_value) },
                         { .width = (size_t)test->state_width },
                         false };
        explore(&s, &(machine){ 0 });
        const sw_allowed queues = { .states = sw_state_set_sorted(&s.finals, &arena),
                                    .state_count = s.finals.count };
        sw_allowed sc = allowed_by(&arena, "sc", test), ptx = allowed_by(&arena, "ptx", test);
        if (!EXPECT(states_within(&queues, &sc, test) && sc.state_count == queues.state_count) ||
            !EXPECT_INT(sc.terminates, !s.hangs) ||
            !EXPECT(states_within(&queues, &ptx, test) &&
                    (ptx.racy || ptx.state_count == queues.state_count)) ||
            !EXPECT_INT(ptx.barrier_can_hang, s.hangs))
            fprintf(stderr, "  in: %s\n", w.text.data);
        hanging += s.hangs;
        race_free += !ptx.racy;
        sw_state_set_close(&s.visited);
        sw_state_set_close(&s.finals);
        sw_text_close(&w.text);
        sw_text_close(&w.shown);
        sw_arena_close(&arena);
    }
    printf("%u tests, of which %u hang and %u are race-free\n", tests, hanging, race_free);
    EXPECT(hanging > tests / 20 && race_free > tests / 20);
    return sw_expect_status();
}
