/* Tells real dependencies from fake ones (PTX ISA 8.10.4: an implementation may use "any chain of reasoning"
 * to find that a store does not depend on a load). It runs the thread alone many times, with other values for
 * the reads in doubt, and sees whether the event ever changes. To miss a change can only allow more. */

#include "model/enumerate/dependencies.h"
#include "base/random.h"

enum { MAX_PROBES = 256, MIXED_TRIALS = 400, SPARE_STEPS = 256 };

typedef struct {
    sw_execution *x;
    int event, t;
    sw_set known;
    sw_value probes[MAX_PROBES];
    int probe_count, plain_count; /* the first are the thread's constants as written */
    int trial;
    sw_random random;
} prober;

static void add_probe(prober *p, uint64_t bits)
{
    for (int i = 0; i < p->probe_count; i++)
        if (p->probes[i] == (sw_value)bits)
            return;
    if (p->probe_count < MAX_PROBES)
        p->probes[p->probe_count++] = (sw_value)bits;
}

/* The values that a comparison is likely to turn on: the constants at hand, their sums, differences and
 * quotients, and a few that have nothing to do with the test. */
static void choose_probes(prober *p)
{
    const sw_thread *thread = &p->x->test->threads[p->t];
    add_probe(p, 0);
    add_probe(p, 1);
    for (int pc = 0; pc < thread->code_count; pc++) {
        add_probe(p, (uint64_t)thread->code[pc].a.constant);
        add_probe(p, (uint64_t)thread->code[pc].b.constant);
    }
    for (int r = 0; r < thread->register_count; r++)
        add_probe(p, (uint64_t)thread->registers[r].initial);
    SW_EACH(read, p->known & sw_thread_events(p->x, p->t)) {
        sw_value value;
        if (sw_value_of(p->x, p->x->events[read].loaded, &value))
            add_probe(p, (uint64_t)value);
    }
    p->plain_count = p->probe_count;
    add_probe(p, 0x5bd1e9955bd1e995U);
    add_probe(p, 0xa42e166aa42e166aU);
    for (int i = 0; i < p->plain_count; i++)
        for (int j = 0; j < p->plain_count; j++) {
            uint64_t a = (uint64_t)p->probes[i], b = (uint64_t)p->probes[j];
            add_probe(p, a + b);
            add_probe(p, a - b);
            add_probe(p, a ^ b);
            add_probe(p, a * b);
            add_probe(p, b ? a / b : 0);
        }
}

/* The first trials give every read in doubt one probe; the rest mix them. */
static sw_value draw(prober *p)
{
    if (p->trial < p->probe_count)
        return p->probes[p->trial];
    int among = sw_random_below(&p->random, 4) ? p->plain_count : p->probe_count;
    return p->probes[sw_random_below(&p->random, (uint32_t)among)];
}

/* Whether one could stand for the other, as when both arms of a branch make the same store. */
static bool alike(const sw_instruction *a, const sw_instruction *b)
{
    return a->op == b->op && a->address.base == b->address.base && a->source.base == b->source.base &&
           a->order == b->order && a->scope == b->scope && a->proxy == b->proxy &&
           (!sw_op_is_barrier(a->op) || a->a.constant == b->a.constant);
}

/* How often each instruction has run in a trial. */
typedef struct {
    int runs[SW_MAX_INSTRUCTIONS];
} tally;

/* The event among `among` that the next run of instruction `pc` repeats: the same run of the same
 * instruction, or, if not `exact`, the one with as many like it before. SW_NONE if there is none. */
static int counterpart(const prober *p, const tally *so_far, int pc, sw_set among, bool exact)
{
    const sw_thread *thread = &p->x->test->threads[p->t];
    const sw_instruction *instruction = &thread->code[pc];
    int before = exact ? so_far->runs[pc] : 0;
    for (int other = 0; !exact && other < thread->code_count; other++)
        before += alike(instruction, &thread->code[other]) ? so_far->runs[other] : 0;
    SW_EACH(e, among & sw_thread_events(p->x, p->t)) {
        const sw_instruction *made_by = p->x->events[e].instruction;
        if ((exact ? made_by == instruction : alike(made_by, instruction)) && before-- == 0)
            return e;
    }
    return SW_NONE;
}

static sw_value load(prober *p, const tally *so_far, int pc)
{
    sw_execution *x = p->x;
    int read = counterpart(p, so_far, pc, x->reads, true);
    if (read == SW_NONE)
        read = counterpart(p, so_far, pc, x->reads, false);
    sw_value value;
    if (read != SW_NONE && sw_has(p->known, read) && sw_value_of(x, x->events[read].loaded, &value))
        return value;
    return sw_value_wrap(draw(p), x->test->threads[p->t].code[pc].width);
}

/* Whether the event happens in one trial, and with what value. */
static bool happens(prober *p, sw_value *value)
{
    sw_execution *x = p->x;
    const sw_thread *thread = &x->test->threads[p->t];
    const sw_event *event = &x->events[p->event];
    sw_set among = ~(x->async & x->reads);
    sw_value registers[SW_MAX_REGISTERS];
    for (int r = 0; r < thread->register_count; r++)
        registers[r] = thread->registers[r].initial;
    tally so_far = { { 0 } };
    bool found = false;
    for (int pc = 0, left = 2 * x->paths[p->t]->steps + SPARE_STEPS; pc < thread->code_count && left;
         left--) {
        const sw_instruction *instruction = &thread->code[pc];
        x->program->work -= 20;
        bool reads = instruction->address.base != SW_NONE && instruction->op != SW_OP_STORE;
        sw_step_result effect = sw_instruction_run(instruction, registers, reads ? load(p, &so_far, pc) : 0);
        if (effect.waits)
            break;
        if (alike(instruction, event->instruction) && effect.writes == event->writes) {
            bool exact = counterpart(p, &so_far, pc, among, true) == p->event;
            if (exact || counterpart(p, &so_far, pc, among, false) == p->event) {
                *value = effect.stored;
                found = true;
            }
            if (exact)
                break;
        }
        so_far.runs[pc]++;
        pc = effect.jumps ? x->program->threads[p->t].target[pc] : pc + 1;
    }
    return found;
}

bool sw_event_is_certain(sw_execution *x, int e, sw_set known, sw_value *value)
{
    prober p = { .x = x, .event = e, .t = x->events[e].thread, .known = known };
    choose_probes(&p);
    x->program->work -= 20 * (int64_t)p.probe_count * p.plain_count;
    sw_set doubted = x->reads & ~known & sw_thread_events(x, p.t);
    bool is_simple = !(doubted & (doubted - 1)) && x->program->threads[p.t].path_count == 1;
    for (; p.trial < p.probe_count + (is_simple ? 0 : MIXED_TRIALS) && x->program->work >= 0; p.trial++) {
        sw_value stored = 0;
        if (!happens(&p, &stored) || (p.trial && stored != *value))
            return false;
        *value = stored;
    }
    return true;
}
