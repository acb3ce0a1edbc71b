/* An execution that never ends stays for ever in one strongly connected component of the graph. It is fair if
 * each thread there moves, has ended or is blocked, and if no read goes on returning a stale value. */

#include "model/liveness/interleavings.h"
#include "syntax/print.h"

enum { UNSEEN = 0 };

/* A component is named by one of its states, which also holds the threads that move inside it. */
typedef struct {
    uint32_t number, low, component, next_turn, caller, below;
    uint16_t threads;
} node;

typedef struct {
    sw_interleavings *graph;
    node *nodes;
    uint16_t *written; /* by component: the values of one cell that are written inside it, as bits */
    uint32_t numbered, top;
} analyser;

static const uint32_t NO_STATE = UINT32_MAX;

static void enter(analyser *a, uint32_t state, uint32_t caller)
{
    node *n = &a->nodes[state];
    n->number = n->low = ++a->numbered;
    n->caller = caller;
    n->below = a->top;
    a->top = state;
}

static void leave(analyser *a, uint32_t state)
{
    const node *n = &a->nodes[state];
    if (n->low == n->number)
        for (; n->component == NO_STATE; a->top = a->nodes[a->top].below)
            a->nodes[a->top].component = state;
    else if (n->low < a->nodes[n->caller].low)
        a->nodes[n->caller].low = n->low;
}

/* Tarjan's algorithm, with both of its stacks threaded through the nodes. */
static void search_from(analyser *a, uint32_t state)
{
    enter(a, state, NO_STATE);
    while (state != NO_STATE) {
        node *n = &a->nodes[state];
        const sw_transition *turn =
            n->next_turn < a->graph->transition_count ? &a->graph->transitions[n->next_turn++] : NULL;
        if (!turn || turn->from != state) {
            leave(a, state);
            state = n->caller;
            continue;
        }
        const node *to = &a->nodes[turn->to];
        if (turn->is_dead || to->component != NO_STATE)
            continue;
        if (to->number == UNSEEN) {
            enter(a, turn->to, state);
            state = turn->to;
        } else if (to->number < n->low) {
            n->low = to->number;
        }
    }
}

static void find_components(analyser *a)
{
    const sw_interleavings *graph = a->graph;
    for (size_t state = 0; state < graph->states.count; state++)
        a->nodes[state] = (node){ .component = NO_STATE, .next_turn = UINT32_MAX };
    for (size_t i = graph->transition_count; i-- > 0;)
        a->nodes[graph->transitions[i].from].next_turn = (uint32_t)i;
    a->numbered = 0;
    a->top = NO_STATE;
    for (uint32_t state = 0; state < graph->states.count; state++)
        if (a->nodes[state].number == UNSEEN)
            search_from(a, state);
}

/* The component that a turn stays in, or NO_STATE. */
static uint32_t home_of(const analyser *a, const sw_transition *turn)
{
    uint32_t component = a->nodes[turn->from].component;
    return !turn->is_dead && a->nodes[turn->to].component == component ? component : NO_STATE;
}

/* In the long run, a read of the loose cell returns a value that goes on being written, or a last one. */
static bool drop_stale_reads(analyser *a, int cell)
{
    sw_interleavings *graph = a->graph;
    sw_transition *end = graph->transitions + graph->transition_count;
    bool dropped = false;
    memset(a->written, 0, graph->states.count * sizeof *a->written);
    for (const sw_transition *turn = graph->transitions; turn < end; turn++)
        if (turn->cell == cell && turn->written != SW_NONE && home_of(a, turn) != NO_STATE)
            a->written[home_of(a, turn)] |= (uint16_t)(1U << turn->written);
    for (sw_transition *turn = graph->transitions; turn < end; turn++) {
        if (turn->cell != cell || turn->read == SW_NONE || home_of(a, turn) == NO_STATE)
            continue;
        if (!((a->written[home_of(a, turn)] | sw_interleavings_last_values(graph, turn->from, cell)) >>
                  turn->read &
              1))
            dropped = turn->is_dead = true;
    }
    return dropped;
}

static void describe_livelock(const analyser *a, uint32_t component, sw_text *out)
{
    const sw_interleavings *graph = a->graph;
    const sw_test *test = graph->program->test;
    const char *separator = "";
    for (int t = 0; t < test->thread_count; t++) {
        int pc = sw_interleavings_pc(graph, component, t);
        if (pc == SW_NONE)
            continue;
        for (size_t i = 0; i < graph->transition_count; i++) {
            const sw_transition *turn = &graph->transitions[i];
            if (turn->threads == 1U << t && home_of(a, turn) == component &&
                !graph->program->threads[t].waits[pc] &&
                test->threads[t].code[turn->pc].address.base != SW_NONE)
                pc = turn->pc;
        }
        sw_text_format(out, "%sP%d %s for ever at `", separator, t,
                       a->nodes[component].threads >> t & 1 ? "goes round its loop" : "waits");
        sw_instruction_print(test, t, &test->threads[t].code[pc], out);
        sw_text_put(out, "`");
        separator = "; ";
    }
}

static void judge_component(const analyser *a, uint32_t component, sw_livelock *out, sw_text *words)
{
    unsigned moving = a->nodes[component].threads, blocked = 0;
    for (int t = 0; t < a->graph->program->test->thread_count; t++) {
        if ((moving >> t & 1) || sw_interleavings_pc(a->graph, component, t) == SW_NONE)
            continue;
        if (!sw_interleavings_blocked(a->graph, component, t))
            return;
        blocked |= 1U << t;
    }
    if (!moving && !blocked)
        return;
    if (words && !out->unending)
        describe_livelock(a, component, words);
    out->unending |= moving | blocked;
    out->blocked |= blocked;
}

static sw_status analyse(analyser *a, sw_livelock *out, sw_text *words, sw_diag *diag)
{
    sw_interleavings *graph = a->graph;
    for (bool dropped = true; dropped;) {
        if ((graph->program->work -= 50 * (int64_t)graph->transition_count) < 0)
            return sw_fail_work(diag);
        find_components(a);
        dropped = false;
        SW_EACH(cell, graph->loose)
            dropped |= drop_stale_reads(a, cell);
    }
    for (size_t i = 0; i < graph->transition_count; i++)
        if (home_of(a, &graph->transitions[i]) != NO_STATE)
            a->nodes[home_of(a, &graph->transitions[i])].threads |= graph->transitions[i].threads;
    for (uint32_t state = 0; state < graph->states.count; state++)
        if (a->nodes[state].component == state)
            judge_component(a, state, out, words);
    return SW_OK;
}

sw_status sw_interleavings_livelock(sw_interleavings *graph, sw_livelock *out, sw_text *words, sw_diag *diag)
{
    sw_arena arena = { 0 };
    analyser a = { .graph = graph,
                   .nodes = sw_arena_alloc(&arena, graph->states.count, sizeof(node)),
                   .written = sw_arena_alloc(&arena, graph->states.count, sizeof(uint16_t)) };
    *out = (sw_livelock){ 0 };
    sw_status status = a.nodes && a.written ? analyse(&a, out, words, diag) : sw_fail_nomem(diag);
    sw_arena_close(&arena);
    return status;
}
